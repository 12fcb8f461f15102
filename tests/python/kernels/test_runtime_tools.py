"""Utilities and optimisers, judged by NumPy."""

import numpy as np
import pytest
from backlight import kernels as wp

DATA = np.random.default_rng(0).normal(size=(4, 5, 3)).astype(np.float32)


def test_sums_and_inner_products():
    x = wp.array(DATA, dtype=wp.vec3)
    assert np.allclose(wp.utils.array_sum(x), DATA.sum((0, 1)), atol=1e-5)
    assert np.allclose(
        wp.utils.array_sum(x, value_count=2, axis=1).numpy(), DATA[:, :2].sum(1, keepdims=True)
    )
    assert np.isclose(wp.utils.array_inner(x, x, count=7), np.sum(DATA.reshape(-1, 3)[:7] ** 2))
    assert np.allclose(wp.utils.array_inner(x, x, axis=0).numpy(), np.sum(DATA**2, (0, 2)))


def test_scans_casts_and_runs():
    x, out, lengths = wp.array([3, 3, 1, 4, 4], dtype=int), wp.zeros(5, dtype=int), wp.zeros(5, dtype=int)
    for inclusive, expected in ((True, [3, 6, 7, 11, 15]), (False, [0, 3, 6, 7, 11])):
        wp.utils.array_scan(x, out, inclusive)
        assert out.numpy().tolist() == expected
    assert wp.utils.runlength_encode(x, out, lengths) == 3
    assert out.numpy()[:3].tolist() == [3, 1, 4] and lengths.numpy()[:3].tolist() == [2, 1, 2]
    pairs = wp.zeros(2, dtype=wp.vec2d)
    wp.utils.array_cast(x, pairs, count=3)
    assert pairs.numpy().tolist() == [[3, 3], [1, 0]]


@pytest.mark.parametrize("bits", [(0, None), (1, 3)])
def test_sorts_are_stable(bits):
    data = np.random.default_rng(1).integers(-20, 20, 200).astype(np.int32)
    keys, values = wp.array(data), wp.array(np.arange(200), dtype=int)
    wp.utils.radix_sort_pairs(keys, values, 100, *bits)
    order = [*np.argsort(data[:100] >> 1 & 3 if bits[1] else data[:100], kind="stable"), *range(100, 200)]
    assert values.numpy().tolist() == order and np.array_equal(keys.numpy(), data[order])


def test_segments_are_sorted_apart():
    keys, values = wp.array([9, 8, 7, 6, 5, 4, 3], dtype=float), wp.array(np.arange(7), dtype=int)
    wp.utils.segmented_sort_pairs(keys, values, 7, wp.array([4, 1], dtype=int), wp.array([7, 3], dtype=int))
    assert values.numpy().tolist() == [0, 2, 1, 3, 6, 5, 4]


def test_a_utility_on_a_tape_refuses_to_lose_a_gradient():
    x = wp.ones(3, requires_grad=True)
    with wp.Tape(), pytest.raises(NotImplementedError, match="array_sum"):
        wp.utils.array_sum(x, out=wp.zeros(1, requires_grad=True))


def test_adam_follows_the_paper_also_in_a_graph():
    x = wp.array(DATA, dtype=wp.vec3)
    adam = wp.optim.Adam([x], lr=0.1, betas=(0.8, 0.9))
    with wp.ScopedCapture() as capture:
        adam.step([x])
    expected, m, v = DATA.astype(float), 0, 0
    for t in (1, 2, 3):
        wp.capture_launch(capture.graph)
        m, v = 0.8 * m + 0.2 * expected, 0.9 * v + 0.1 * expected**2
        expected = expected - 0.1 * m / (1 - 0.8**t) / (np.sqrt(v / (1 - 0.9**t)) + 1e-8)
    assert adam.t == 3 and np.allclose(x.numpy(), expected, atol=1e-5)


@pytest.mark.parametrize("nesterov", [False, True])
def test_descent_with_momentum_updates_a_strided_view(nesterov):
    whole = wp.array(DATA, dtype=wp.float64)
    x, expected = whole[:, 1], DATA.astype(float)
    sgd = wp.optim.SGD([x], lr=0.1, momentum=0.5, dampening=0.25, weight_decay=0.125, nesterov=nesterov)
    velocity = None
    for _ in range(3):
        sgd.step([wp.ones_like(x)])
        slope = 1 + 0.125 * expected[:, 1]
        velocity = slope if velocity is None else 0.5 * velocity + 0.75 * slope
        expected[:, 1] -= 0.1 * (slope + 0.5 * velocity if nesterov else velocity)
    assert np.allclose(whole.numpy(), expected, rtol=1e-12)
