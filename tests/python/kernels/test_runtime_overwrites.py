"""Gradients where one place is stored to more than once, judged by NumPy."""

import numpy as np
import pytest
from backlight import kernels as wp


def leaf(values, dtype=float, **options):
    return wp.array(np.asarray(values, np.float32), dtype=dtype, requires_grad=True, **options)


@wp.kernel
def scatter(x: wp.array[float], ids: wp.array[int], y: wp.array[wp.vec2]):
    k = wp.tid()
    y[ids[k]] = wp.vec2(x[k], x[k] * x[k])


@pytest.mark.parametrize("how", ["tape", "adjoint launch", "graph"])
@pytest.mark.parametrize("size", [20, 50_001])
@pytest.mark.parametrize("repeats", [False, True])
def test_only_the_last_store_to_a_place_has_its_gradient(how, size, repeats):
    rng = np.random.default_rng(0)
    values = rng.integers(1, 9, size)
    places = rng.integers(0, size // 4, size) if repeats else rng.permutation(size)
    x, ids, y = leaf(values), wp.array(places, dtype=int), leaf(np.zeros((size, 2)), wp.vec2)

    def differentiate():
        with wp.Tape() as tape:
            wp.launch(scatter, size, [x, ids, y])
        tape.backward(grads={y: wp.ones_like(y)})

    if how == "tape":
        differentiate()
    elif how == "graph":
        with wp.ScopedCapture(capture_mode=wp.CaptureMode.RELAXED) as capture:
            differentiate()
        wp.capture_launch(capture.graph)
    else:
        y.grad.fill_(1.0)
        wp.launch(scatter, size, [x, ids, y], adjoint=True)
    winners = list({place: k for k, place in enumerate(places)}.values())
    gradient, stored = np.zeros(size), np.zeros(size)
    gradient[winners], stored[places[winners]] = 1 + 2 * values[winners], values[winners]
    assert np.array_equal(x.grad.numpy(), gradient)
    assert np.array_equal(y.numpy()[:, 0], 0 * stored if how == "adjoint launch" else stored)


def test_a_value_that_every_row_stores_counts_once(capsys):
    @wp.kernel
    def columns(x: wp.array[float], y: wp.array[float]):
        i, j = wp.tid()
        y[j] = x[j] * x[j]
        if i + j == 0:
            print("once")

    x, y = leaf([1, 2, 3]), leaf([0, 0, 0])
    with wp.Tape() as tape:
        wp.launch(columns, (5000, 3), [x, y])
    tape.backward(grads={y: wp.ones(3)})
    assert x.grad.numpy().tolist() == [2, 4, 6] and capsys.readouterr().out == "once\n"


def test_a_stray_store_outside_still_names_its_kernel():
    with wp.Tape(), pytest.raises(IndexError, match=r"scatter.*index 7"):
        wp.launch(scatter, 1, [leaf([1]), wp.array([7], dtype=int), leaf([[0, 0]], wp.vec2)])


def test_a_retained_gradient_does_not_reach_the_values_before():
    x, y = leaf([1, 2, 3]), leaf([0, 0, 0], retain_grad=True)
    with wp.Tape() as tape:
        y.assign(x)
        y.assign(x * x)
        z = y * y
    tape.backward(grads={z: wp.ones(3)})
    assert x.grad.numpy().tolist() == [4, 32, 108] and y.grad.numpy().tolist() == [2, 8, 18]


def test_a_kernel_may_read_back_an_array_that_has_no_gradient():
    @wp.kernel
    def advance(x: wp.array[float], scratch: wp.array[float], peak: wp.array[float], y: wp.array[float]):
        k = wp.tid()
        scratch[k] = scratch[k] + x[k] * x[k]
        wp.atomic_max(peak, 0, x[k])
        y[k] = scratch[k] * x[k]

    x, y = leaf([1, 2, 3]), leaf([0, 0, 0])
    with wp.Tape() as tape:
        wp.launch(advance, 3, [x, wp.ones(3), wp.zeros(1), y])
    tape.backward(grads={y: wp.ones(3)})
    assert x.grad.numpy().tolist() == [4, 13, 28]
    tape.forward({x: wp.ones(3)})
    assert y.grad.numpy().tolist() == [4, 13, 28]
