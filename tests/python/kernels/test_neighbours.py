"""Trees of boxes and hash grids, against brute force."""

from typing import Any

import backlight.kernels as wp
import numpy as np
import pytest

RNG = np.random.default_rng


def vectors(values, dtype=wp.vec3, grad=False):
    return wp.array(np.asarray(values), dtype=dtype, requires_grad=grad)


@wp.kernel
def probe(
    tree: wp.uint64, kind: int, group: int, a: wp.array[wp.vec3], b: wp.array[wp.vec3], out: wp.array2d[int]
):
    i = wp.tid()
    root = wp.bvh_get_group_root(tree, group)
    query = wp.bvh_query_aabb(tree, a[i], a[i] + wp.abs(b[i]), root)
    if kind == 1:
        query = wp.bvh_query_sphere(tree, a[i], 0.75, root)
    elif kind == 2:
        query = wp.bvh_query_ray(tree, a[i], b[i], root)
    elif kind == 3:
        query = wp.bvh_query_capsule(tree, a[i], b[i], 0.25, root)
    item = 0
    while wp.bvh_query_next(query, item, 2.0):
        out[i, item] += 1


def touched(kind, lowers, uppers, a, b):
    a, b = a[:, None], b[:, None]
    if kind == 0:
        return ((a <= uppers) & (lowers <= a + abs(b))).all(-1)
    if kind == 1:
        return ((np.clip(a, lowers, uppers) - a) ** 2).sum(-1) <= 0.75**2
    lowers, uppers = lowers - 0.25 * (kind == 3), uppers + 0.25 * (kind == 3)
    ends = np.stack([lowers - a, uppers - a]) / np.where(b == 0, 1, b)
    near, far = np.where(b == 0, 0, ends.min(0)).max(-1), np.where(b == 0, 2, ends.max(0)).min(-1)
    return (np.maximum(near, 0) <= np.minimum(far, 2)) & ((b != 0) | (lowers <= a) & (a <= uppers)).all(-1)


def boxes(seed):
    """On a lattice, so that many only just touch. One has no end."""
    lowers = RNG(seed).integers(-12, 12, (150, 3)) / 4
    uppers = lowers + RNG(seed + 1).integers(0, 5, (150, 3)) / 4
    lowers[0, :2], uppers[0, :2] = -np.inf, np.inf
    return lowers, uppers


def check_tree(tree, lowers, uppers, group=-99, among=True):
    a, b = RNG(5).integers(-12, 12, (64, 3)) / 4, RNG(6).choice([-2, -1, 0, 0.5, 1], (64, 3))
    for kind in range(4):
        out = wp.zeros((64, len(lowers)), dtype=int)
        wp.launch(probe, 64, [tree.id, kind, group, vectors(a), vectors(b), out])
        expected = touched(kind, lowers, uppers, a, b) & among
        assert expected.sum() > 10
        np.testing.assert_array_equal(out.numpy(), expected)


@pytest.mark.parametrize("update", ["refit", "rebuild"])
def test_every_probe_finds_what_it_touches_before_and_after_an_update(update):
    tree = wp.Bvh(*map(vectors, boxes(0)))
    check_tree(tree, *boxes(0))
    tree.lowers.assign(boxes(2)[0])
    tree.uppers.assign(boxes(2)[1])
    getattr(tree, update)()
    check_tree(tree, *boxes(2))


def test_a_root_confines_probes_to_its_group():
    groups = RNG(1).choice([3, 900], 150)
    tree = wp.Bvh(*map(vectors, boxes(0)), groups=wp.array(groups, dtype=int))
    check_tree(tree, *boxes(0))
    for group in (3, 900):
        check_tree(tree, *boxes(0), group, groups == group)


def test_a_root_that_is_made_up_is_an_error():
    @wp.kernel
    def first(tree: wp.uint64, root: int, out: wp.array[int]):
        for item in wp.bvh_query_aabb(tree, wp.vec3(-9.0), wp.vec3(9.0), root):
            out[0] = item

    tree = wp.Bvh(*map(vectors, boxes(0)))
    for root in (0, -2, 2**31 - 1):
        with pytest.raises(IndexError, match="root"):
            wp.launch(first, 1, [tree.id, root, wp.zeros(1, dtype=int)])


@wp.kernel
def gather(grid: wp.uint64, points: wp.array[Any], radius: Any, out: wp.array2d[int]):
    i = wp.hash_grid_point_id(grid, wp.tid())
    count = 0
    for other in wp.hash_grid_query(grid, points[i], radius):
        count = count + 1
        out[i, other] += count


@pytest.mark.parametrize(
    ("scalar", "vector", "radius"),
    [
        (wp.float32, wp.vec3, 0.3),
        (wp.float32, wp.vec3, 50),
        (wp.float64, wp.vec3d, 0.7),
        (wp.float16, wp.vec3h, 0.3),
    ],
)
def test_neighbours_come_by_cell_and_then_by_number(scalar, vector, radius):
    points, cells = vectors(RNG(0).uniform(-2, 2, (120, 3)), vector), np.array([5, 7, 4])
    grid, out = wp.HashGrid(*cells, dtype=scalar), wp.zeros((120, 120), dtype=int)
    grid.build(points, 0.4)
    wp.launch(gather, 120, [grid.id, points, scalar(radius), out])
    p, number = points.numpy(), points.numpy().dtype.type
    cubes = [np.floor((p + number(r)) * (1 / number(0.4))).astype(int) for r in (0, -radius, radius)]
    for i, (low, high) in enumerate(zip(*cubes[1:], strict=True)):
        steps = (cubes[0] - low) % cells
        found = [k for k in np.lexsort(steps.T) if (steps[k] <= high - low).all()]
        assert out.numpy()[i, found].tolist() == list(range(1, len(found) + 1))
        assert np.count_nonzero(out.numpy()[i]) == len(found)


@wp.kernel
def energy(grid: wp.uint64, points: wp.array[wp.vec3], groups: wp.array[int], out: wp.array[float]):
    i = wp.tid()
    query, other = wp.hash_grid_query(grid, points[i], 0.5, groups[i]), 0
    total = 0.0
    while wp.hash_grid_query_next(query, other):
        gap = wp.max(0.25 - wp.length_sq(points[other] - points[i]), 0.0)
        total += gap * gap
    out[i] = total


def test_a_sum_over_a_group_of_neighbours_has_its_gradient():
    p, groups = RNG(1).uniform(-1, 1, (200, 3)), RNG(2).choice([-1, 0, 5], 200)
    points, given = vectors(p, grad=True), wp.array(groups, dtype=int)
    grid, out = wp.HashGrid(4, 4, 4), wp.zeros(200, requires_grad=True)
    grid.build(points, 0.5, given)
    with wp.Tape() as tape:
        wp.launch(energy, 200, [grid.id, points, given, out])
    grid.build(points[::2], 0.1)
    tape.backward(grads={out: wp.ones(200)})
    apart = p[:, None] - p
    gap = np.maximum(0.25 - (apart**2).sum(-1), 0) * (groups[:, None] == groups)
    np.testing.assert_allclose(out.numpy(), (gap**2).sum(1), atol=1e-6)
    np.testing.assert_allclose(points.grad.numpy(), -8 * (gap[..., None] * apart).sum(1), atol=1e-5)


def test_a_grid_that_is_empty_or_misused():
    @wp.kernel
    def order(grid: wp.uint64, out: wp.array[int]):
        out[wp.tid()] = wp.hash_grid_point_id(grid, wp.tid())

    grid, out = wp.HashGrid(8, 8, 8), wp.zeros(4, dtype=int)
    wp.launch(order, 4, [grid.id, out])
    assert out.list() == [-1] * 4
    points = vectors([[0, 0, 1.5], [np.nan] * 3, [1.5, 0, 0], [0, 1.5, 0]])
    grid.build(points, 1.0)
    wp.launch(order, 4, [grid.id, out])
    assert out.list() == [1, 2, 3, 0]
    with pytest.raises(IndexError, match="no point at that index"):
        wp.launch(order, 5, [grid.id, wp.zeros(5, dtype=int)])
    with pytest.raises(IndexError, match="HashGrid of float64"):
        wp.launch(
            gather,
            4,
            [grid.id, vectors(np.zeros((4, 3)), wp.vec3d), wp.float64(1), wp.zeros((4, 4), dtype=int)],
        )
    with pytest.raises(TypeError, match="should have type"):
        grid.build(vectors(np.zeros((4, 3)), wp.vec3d), 1.0)
    with pytest.raises(RuntimeError, match="wide"):
        grid.build(points, 1e-60)
