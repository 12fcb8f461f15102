"""Derivatives of several launches, judged by closed forms."""

import tracemalloc

import backlight
import numpy as np
import pytest
from backlight import kernels as wp

X = np.array([1.0, -2.0, 3.0], np.float32)


def leaf(values):
    return wp.array(values, dtype=float, requires_grad=True)


@wp.kernel
def square(x: wp.array[float], y: wp.array[float]):
    y[wp.tid()] = x[wp.tid()] * x[wp.tid()]


@wp.kernel
def add_up(x: wp.array[float], total: wp.array[float]):
    wp.atomic_add(total, 0, x[wp.tid()])


def sum_of(x):
    total = leaf([0])
    wp.launch(add_up, len(x), [x, total])
    return total


OVERWRITES = {
    "launch": lambda x: wp.launch(square, 3, [wp.ones(3), x]),
    "fill": lambda x: x.fill_(7),
    "view": lambda x: x[1:].zero_(),
    "assign": lambda x: x.assign([4, 5, 6]),
    "twin": lambda x: wp.from_dlpack(x).zero_(),
}


@pytest.mark.parametrize("how", OVERWRITES)
@pytest.mark.parametrize("on_tape", [True, False])
def test_what_is_overwritten_is_kept(how, on_tape):
    x, y = leaf(X), leaf(0 * X)
    with wp.Tape() as tape:
        wp.launch(square, 3, [x, y])
        if on_tape:
            OVERWRITES[how](x)
        total = sum_of(y)
    if not on_tape:
        OVERWRITES[how](x)
    after = x.numpy().copy()
    tape.backward(total)
    assert np.array_equal(x.grad.numpy(), 2 * X) and np.array_equal(x.numpy(), after)


def test_both_modes_pass_launches_in_place():
    x = leaf(X)
    with wp.Tape() as tape:
        for _ in range(3):
            wp.launch(square, 3, [x, x])
        total = sum_of(x)
    for _ in range(2):
        tape.backward(total)
        assert np.array_equal(x.grad.numpy(), 8 * X**7)
        tape.zero()
    tape.forward({x: wp.array([1, 2, 0], dtype=float)})
    assert total.grad.numpy()[0] == 8 * X**7 @ [1, 2, 0]
    assert np.array_equal(x.numpy(), X**8) and total.numpy()[0] == np.sum(X**8)


def test_a_fill_cuts_off_the_gradient_but_first_values_do_not():
    x, y = leaf(0 * X), leaf(0 * X)
    with wp.Tape() as tape:
        x.assign(X)
        wp.launch(square, 3, [x, y])
        y[1:2].fill_(1)
        total = sum_of(y)
    tape.backward(total)
    assert total.numpy()[0] == 11 and x.grad.numpy().tolist() == [2, 0, 6]


def test_copies_are_recorded_even_if_they_overlap_or_repeat_indices():
    x, y = leaf(X), leaf([0, 0])
    with wp.Tape() as tape:
        z = wp.clone(x)
        wp.copy(z, z, dest_offset=1, count=2)
        y[wp.array([0, 1, 1], dtype=int)].assign(z)
    tape.backward(grads={y: wp.array([10, 100], dtype=float)})
    assert y.numpy().tolist() == [1, -2] and x.grad.numpy().tolist() == [10, 100, 0]


def test_of_threads_that_store_to_one_place_the_last_gets_the_gradient():
    @wp.kernel
    def multiply(x: wp.array[float], out: wp.array[float]):
        out[0] = out[0] * x[wp.tid()]
        out[1] = x[wp.tid()]

    x, out = leaf(X), leaf([1, 0])
    with wp.Tape() as tape:
        wp.launch(multiply, 3, [x, out])
    tape.backward(grads={out: wp.array([1, 100], dtype=float)})
    assert x.grad.numpy().tolist() == [-6, 3, 98]


def test_arguments_count_as_they_were_at_the_launch():
    @wp.struct
    class Line:
        x: wp.array[float]
        slope: wp.vec2

    @wp.kernel
    def rise(line: Line, total: wp.array[float]):
        total[0] += line.slope[1] * line.x[wp.tid()]

    line, total = Line(), leaf([0])
    line.x = leaf(X)
    with wp.Tape() as tape:
        for slope in (1.0, 10.0):
            line.slope[1] = slope
            wp.launch(rise, 3, [line, total])
    tape.backward(total)
    assert tape.gradients[line].x.numpy().tolist() == [11, 11, 11]


@pytest.mark.cpu_only
def test_an_array_that_is_filled_row_by_row_is_kept_about_once():
    @wp.kernel
    def advance(path: wp.array2d[float], t: int):
        path[t + 1, wp.tid()] = 1.01 * path[t, wp.tid()]

    path = wp.ones((41, 1 << 14), requires_grad=True)
    tracemalloc.start()
    with wp.Tape() as tape:
        for t in range(40):
            wp.launch(advance, path.shape[1], [path, t])
    kept = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    path.grad[40].fill_(1)
    tape.backward()
    assert np.allclose(path.grad.numpy()[0], 1.01**40) and kept < 3 * path.capacity


def test_a_gradient_can_be_retained_and_a_function_recorded():
    x, y, z = leaf(X), wp.zeros(3, requires_grad=True, retain_grad=True), leaf(0 * X)
    with wp.Tape() as tape:
        wp.launch(square, 3, [x, y])
        tape.record_func(lambda: y.grad.assign(5 * z.grad.numpy()), [y, z])
        total = sum_of(z)
    tape.backward(total)
    assert np.array_equal(x.grad.numpy(), 10 * X) and y.grad.numpy().tolist() == [5, 5, 5]
    with pytest.raises(NotImplementedError, match="record_func"):
        tape.forward({x: wp.ones(3)})
    tape.reset()
    assert not tape.launches and not x.grad.numpy().any()


def test_a_kernel_without_an_adjoint_warns():
    x, y = leaf(X), leaf(0 * X)
    with wp.Tape() as tape:
        wp.launch(wp.kernel(square.func, enable_backward=False), 3, [x, y])
    with pytest.warns(UserWarning, match="square.*enable_backward"):
        tape.backward(grads={y: wp.ones(3)})


def test_check_gradients_accepts_a_right_gradient_and_names_a_wrong_one():
    def right(x, scale):
        wp.launch(square, 3, [x, x])
        return sum_of(x * scale)

    def wrong(x):
        between = wp.zeros(3)
        wp.launch(square, 3, [x, between])
        return sum_of(between)

    x = leaf(X)
    assert backlight.check_gradients(right, [x, 0.5]).excess <= 1
    assert np.array_equal(x.numpy(), X)
    with pytest.raises(backlight.GradientError, match=r"inputs\[0\]"):
        backlight.check_gradients(wrong, x)


@pytest.mark.cpu_only
def test_deterministic_sums_have_the_same_bits_at_any_thread_count(run_script):
    source = """
        import sys, zlib, numpy as np, warp as wp, backlight, drjit
        drjit.set_thread_count(int(sys.argv[1]))
        backlight.set_deterministic()

        @wp.kernel
        def weigh(x: wp.array[float], w: wp.array[float], total: wp.array[float]):
            i = wp.tid()
            wp.atomic_add(total, 0, wp.sin(x[i // 3] * w[i % 7] + x[i // 3 + 1]))

        x = wp.array(np.random.default_rng(0).normal(size=200_000), dtype=float, requires_grad=True)
        w, total = wp.ones(7, requires_grad=True), wp.zeros(1, requires_grad=True)
        with wp.Tape() as tape:
            wp.launch(weigh, 500_000, [x, w, total])
        tape.backward(total)
        print([(zlib.crc32(a.numpy()), a.numpy().any()) for a in (total, w.grad, x.grad)])
    """
    alone, together = (run_script(source, threads).stdout for threads in "13")
    assert alone == together and alone.count("True") == 3
