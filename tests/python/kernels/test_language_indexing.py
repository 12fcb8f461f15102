"""Indices into arrays and into local values: their meaning, their checks and their gradients."""

import inspect

import numpy as np
import pytest
from backlight import kernels as wp
from language_support import Doubles, Floats, Ints, assert_gradient_matches_differences, gradient, run

GRID = np.arange(120, dtype=np.float32).reshape(2, 3, 4, 5)


@pytest.mark.parametrize("view", [np.s_[:], np.s_[:, ::-1, 1:, ::2], np.s_[::-1, :, :, ::-1]])
def test_negative_indices_count_from_the_end(view):
    @wp.kernel
    def rolled(grid: wp.array4d[float], out: wp.array4d[float]):
        i, j, k, m = wp.tid()
        out[i, j, k, m - 2] = grid[i - 1][j, -1 - k][m - 1]

    values = GRID[view]
    found = run(rolled, values.shape, wp.array(GRID)[view])
    np.testing.assert_array_equal(found, np.roll(values[:, :, ::-1], (1, -1), axis=(0, 3)))


def test_slices_follow_pythons_rules():
    @wp.kernel
    def sliced(values: Floats, bounds: wp.array[wp.vec3i], out: wp.array2d[float]):
        b = bounds[wp.tid()]
        part = values[b.x : b.y : b.z]
        for k in range(len(part)):
            out[wp.tid(), k] = part[k]

    values = np.arange(1, 8, dtype=np.float32)
    bounds = [(a, b, c) for a in range(-9, 10, 2) for b in range(-9, 10, 3) for c in (-3, -1, 1, 2)]
    found = run(
        sliced, len(bounds), wp.array(values), wp.array(bounds, dtype=wp.vec3i), shape=(len(bounds), 7)
    )
    for row, bound in zip(found, bounds, strict=True):
        assert row[row > 0].tolist() == values[slice(*bound)].tolist(), bound


@wp.kernel
def poke(i: wp.int64, j: int, out: wp.array2d[float]):
    out[i, j + wp.tid()] = 1.0


@pytest.mark.parametrize(
    ("i", "j", "axis", "size"), [(0, 4, 1, 4), (1, -5, 1, 4), (3, 0, 0, 3), (2**32, 0, 0, 3)]
)
def test_each_axis_is_checked_although_the_memory_is_there(i, j, axis, size):
    out, line = wp.zeros((3, 4)), inspect.getsourcelines(poke.func)[1] + 2
    with pytest.raises(
        IndexError, match=rf"'poke'.*indexing.py:{line}: .* axis {axis} of `out`, of size {size}"
    ):
        wp.launch(poke, 1, [i, j, out])
    assert not out.numpy().any()


def test_an_index_into_a_vector_is_checked():
    @wp.kernel
    def component(k: int, out: wp.array[wp.vec3]):
        out[0][k] = wp.vec2(1.0, 2.0)[k - 2]

    assert run(component, 1, 2, shape=2, dtype=wp.vec3).tolist() == [[0, 0, 1], [0, 0, 0]]
    with pytest.raises(IndexError, match="index 3 is out of range"):
        run(component, 1, 3, shape=2, dtype=wp.vec3)


def test_a_slice_with_constant_bounds_can_be_unpacked():
    @wp.kernel
    def spread(values: Floats, out: wp.array[wp.vec4]):
        out[0] = wp.vec4(*values[1:5:2], *wp.vec3(7.0, 8.0, 9.0)[1:])

    assert run(spread, 1, wp.array([0, 1, 2, 3], dtype=float), dtype=wp.vec4).tolist() == [[1, 3, 8, 9]]
    with pytest.raises(IndexError):
        run(spread, 1, wp.zeros(3), dtype=wp.vec4)


def test_an_array_that_is_none_is_empty_and_false():
    @wp.kernel
    def optional(values: Floats, careful: bool, out: Floats):
        if values or not careful:
            out[0] = values[0]

    assert run(optional, 1, None, True) == 0 and run(optional, 1, wp.ones(1), True) == 1
    with pytest.raises(IndexError):
        run(optional, 1, None, False)


def test_arrays_can_be_chosen_and_swapped_at_run_time():
    @wp.kernel
    def ping_pong(a: Ints, b: Ints, rounds: int):
        for _ in range(rounds):
            b[wp.tid()] = 2 * a[wp.tid()] + 1
            a, b = b, a

    a, b = wp.array([0, 1], dtype=int), wp.zeros(2, dtype=int)
    wp.launch(ping_pong, 2, [a, b, 3])
    assert (a.numpy().tolist(), b.numpy().tolist()) == ([3, 7], [7, 15])


def test_gradient_of_components_that_are_assigned_again_and_again():
    @wp.kernel
    def stir(x: wp.array[wp.vec3d], rounds: int, out: Doubles):
        v, m = x[wp.tid()], wp.mat33d()
        for k in range(rounds):
            v[k % 3] = wp.sin(v[(k + 1) % 3]) * v[k % 3]
            m[k % 3] += v
            m[k % 2, -1] *= v.x
        v[1:] = m[0, ::2]
        out[wp.tid()] = wp.dot(m * v, x[0])

    values = np.random.default_rng(0).uniform(0.5, 1.5, (3, 3))
    assert_gradient_matches_differences(stir, 3, values, 5, size=3, dtype=wp.vec3d)


def test_gradient_through_a_local_array():
    @wp.kernel
    def buckets(x: Doubles, rounds: int, out: Doubles):
        for r in range(rounds):
            sums = wp.zeros((2, 2), dtype=wp.float64)
            for k in range(len(x)):
                sums[k % 2, (k + r) // 2 % 2] += x[k] * x[wp.tid()]
            out[wp.tid()] += sums[0, 1] * sums[1][r % 2]

    x = np.linspace(0.5, 1.5, 5)
    first = run(buckets, 5, wp.array(x), 1, dtype=wp.float64)
    np.testing.assert_allclose(first, x**2 * x[2] * x[1])
    assert_gradient_matches_differences(buckets, 5, x, 3, size=5)


def test_indexed_arrays_read_and_check_both_levels():
    @wp.kernel
    def gather(picked: wp.indexedarray(dtype=float, ndim=3), out: wp.array3d[float]):
        i, j, k = wp.tid()
        out[i, j, k] = picked[i][j, k]

    def picked(last):
        return wp.indexedarray(
            wp.array(GRID[0]), [wp.array([2, 0], dtype=int), None, wp.array(last, dtype=int)]
        )

    np.testing.assert_array_equal(run(gather, (2, 4, 3), picked([4, 4, 1])), GRID[0][[2, 0]][:, :, [4, 4, 1]])
    with pytest.raises(IndexError, match="index 5 is out of range for the data"):
        run(gather, (2, 4, 1), picked([5]))


def test_the_last_store_through_a_repeated_index_has_the_gradient():
    @wp.kernel
    def scatter(x: Floats, out: wp.indexedarray[float]):
        out[wp.tid()] = x[wp.tid()] * x[wp.tid()]

    x, out = wp.array([1.0, 2.0, 3.0, 4.0], dtype=float, requires_grad=True), wp.zeros(3, requires_grad=True)
    with wp.Tape() as tape:
        wp.launch(scatter, 4, [x, wp.indexedarray(out, [wp.array([2, 0, 2, 0], dtype=int)])])
    assert out.numpy().tolist() == [16, 0, 9]
    tape.backward(grads={out: wp.array([1.0, 10.0, 100.0], dtype=float)})
    assert x.grad.numpy().tolist() == [0, 0, 600, 8]


def test_atomics_agree_with_numpy():
    @wp.kernel
    def combine(values: Ints, order: Ints, out: wp.array2d[int]):
        v = values[wp.tid()]
        order[wp.atomic_add(out, 0, 0, 1)] = v
        wp.atomic_sub(out, 0, 1, v)
        wp.atomic_min(out, 1, 0, v)
        wp.atomic_max(out, 1, 1, value=v)
        wp.atomic_xor(out, 2, 0, v)
        out[2, 1] |= v & 0x5050

    values, order = np.random.default_rng(0).integers(-9999, 9999, 3000, np.int32), wp.zeros(3000, dtype=int)
    found = run(combine, 3000, wp.array(values), order, shape=(3, 2), dtype=int)
    bits = [np.bitwise_xor.reduce(values), np.bitwise_or.reduce(values & 0x5050)]
    assert found.tolist() == [[3000, -values.sum()], [values.min(), values.max()], bits]
    assert sorted(order.numpy()) == sorted(values)


def test_a_kernel_that_spins_on_a_lock_ends():
    @wp.kernel
    def locked(out: Ints):
        while wp.atomic_cas(out, 0, 0, 1) == 1:
            pass
        out[1] = (3 * out[1] + 1) % 1009
        wp.atomic_exch(out, 0, 0)

    assert run(locked, 5000, shape=2, dtype=int).tolist() == [0, (3**5000 - 1) // 2 % 1009]


def test_only_the_winner_of_an_atomic_maximum_has_a_gradient():
    @wp.kernel
    def greatest(x: wp.array2d[float], out: Floats):
        i, j = wp.tid()
        wp.atomic_max(out, i, 2.0 * x[i, j])

    found = gradient(greatest, (2, 3), [[1, 5, 3], [2, 4, 6]], weights=[1, 10])
    assert found.tolist() == [[0, 2, 0], [0, 0, 20]]


def test_lower_bound_agrees_with_numpy():
    @wp.kernel
    def search(values: Ints, out: Ints):
        out[wp.tid()] = wp.lower_bound(values, wp.tid())

    values = np.array([1, 3, 3, 4, 8, 9], np.int32)
    expected = np.minimum(np.searchsorted(values, range(12)), 5)
    np.testing.assert_array_equal(run(search, 12, wp.array(values), dtype=int), expected)
