"""Queries of meshes, against brute force in double precision and against differences."""

import gc

import backlight.kernels as wp
import numpy as np
import pytest

RNG = np.random.default_rng


def torus(rings=12, sides=8):
    """Closed, facing outwards, with both convex and saddle vertices."""
    i, j = np.mgrid[:rings, :sides].reshape(2, -1)
    a, b = 2 * np.pi * i / rings, 2 * np.pi * j / sides
    points = np.stack(
        [(1 + 0.45 * np.cos(b)) * np.cos(a), (1 + 0.45 * np.cos(b)) * np.sin(a), 0.45 * np.sin(b)], 1
    )
    points += RNG(0).normal(0, 0.01, points.shape)
    quad = [(i + di) % rings * sides + (j + dj) % sides for di, dj in [(0, 0), (1, 0), (1, 1), (0, 1)]]
    return points.astype(np.float32), np.stack([quad[k] for k in (0, 1, 2, 0, 2, 3)], 1).reshape(-1, 3)


POINTS, FACES = torus()


def vectors(values, grad=False):
    return wp.array(np.asarray(values, np.float32), dtype=wp.vec3, requires_grad=grad)


def mesh_of(points=POINTS, faces=FACES, grad=False, **options):
    return wp.Mesh(vectors(points, grad), wp.array(faces.ravel(), dtype=int), **options)


def dot(a, b):
    return (a * b).sum(-1)


def crossings(points, starts, directions):
    """t for each ray and face, infinite for a miss."""
    a, b, c = (points[FACES[:, k]].astype(float) - starts[:, None] for k in range(3))
    d = directions[:, None].astype(float)
    sides = np.stack([dot(d, np.cross(p, q)) for p, q in [(b, c), (c, a), (a, b)]])
    t = dot(a, np.cross(b, c)) / sides.sum(0)
    return np.where(((sides >= 0).all(0) | (sides <= 0).all(0)) & (t >= 0), t, np.inf)


def feet(points, places):
    """The nearest point of each face to each place."""
    a, b, c = (points[FACES[:, k]].astype(float) for k in range(3))
    p, n = places[:, None].astype(float), np.cross(b - a, c - a)
    best, edges = p - n * (dot(p - a, n) / dot(n, n))[..., None], [(a, b), (b, c), (c, a)]
    best[~np.all([dot(np.cross(y - x, p - x), n) >= 0 for x, y in edges], 0)] = 1e9
    for x, y in edges:
        foot = x + (y - x) * np.clip(dot(p - x, y - x) / dot(y - x, y - x), 0, 1)[..., None]
        best = np.where((dot(foot - p, foot - p) < dot(best - p, best - p))[..., None], foot, best)
    return best


def distances(points, places):
    return np.linalg.norm(feet(points, places) - places[:, None], axis=-1)


def rays(count, seed):
    starts, targets = RNG(seed).uniform(-1.5, 1.5, (2, count, 3)).astype(np.float32)
    return starts, targets * np.float32([1, 1, 0.3]) - starts


@wp.kernel
def trace(
    mesh: wp.uint64,
    starts: wp.array[wp.vec3],
    directions: wp.array[wp.vec3],
    group: int,
    out: wp.array2d[float],
):
    i = wp.tid()
    root = wp.mesh_get_group_root(mesh, group)
    hit = wp.mesh_query_ray(mesh, starts[i], directions[i], 1.25, root)
    if hit.result:
        place = wp.mesh_eval_position(mesh, hit.face, hit.u, hit.v)
        out[i, 0], out[i, 1], out[i, 2] = hit.t, float(hit.face), wp.sign(hit.sign)
        for k in range(3):
            out[i, 3 + k], out[i, 6 + k] = place[k], hit.normal[k]
    out[i, 9] = float(wp.mesh_query_ray_anyhit(mesh, starts[i], directions[i], 1.25, root))
    out[i, 10] = float(wp.mesh_query_ray_count_intersections(mesh, starts[i], directions[i], root))


def traced(mesh, starts, directions, group=-99):
    out = wp.zeros((len(starts), 11))
    wp.launch(trace, len(starts), [mesh.id, vectors(starts), vectors(directions), group, out])
    return out.numpy()


def check_rays(mesh, points, group=-99, among=slice(None)):
    starts, directions = rays(200, 1)
    out, every = traced(mesh, starts, directions, group), crossings(points, starts, directions)
    t = np.full_like(every, np.inf)
    t[:, among] = every[:, among]
    hit, face = t.min(1) < 1.25, t.argmin(1)
    assert 20 < hit.sum() < 190
    a, b, c = points[FACES[face]].transpose(1, 0, 2)
    normal = np.cross(b - a, c - a)
    normal /= np.linalg.norm(normal, axis=1, keepdims=True)
    reach = np.where(hit, t.min(1), 0)
    expected = np.c_[
        reach, face, -np.sign(dot(normal, directions)), starts + reach[:, None] * directions, normal
    ]
    np.testing.assert_allclose(out[:, :9], expected * hit[:, None], atol=1e-4)
    np.testing.assert_array_equal(out[:, 9:], np.c_[hit, np.isfinite(t).sum(1)])


def test_rays_find_what_brute_force_does_and_follow_a_refit():
    mesh = mesh_of()
    check_rays(mesh, POINTS)
    moved = POINTS[:, [1, 2, 0]] * np.float32(0.9)
    mesh.points.assign(moved)
    mesh.refit()
    check_rays(mesh, moved)
    mesh.points = vectors(POINTS)
    check_rays(mesh, POINTS)


def test_a_root_confines_rays_to_its_group():
    groups = RNG(2).choice([-4, 0, 7], len(FACES))
    mesh = mesh_of(groups=wp.array(groups, dtype=int))
    check_rays(mesh, POINTS)
    for group in (-4, 0, 7):
        check_rays(mesh, POINTS, group, groups == group)


def test_a_ray_that_starts_on_a_face_hits_it():
    mesh = mesh_of([[0, 0, 0], [1, 0, 0], [0, 1, 0]], np.arange(3))
    out = traced(mesh, [[0.25, 0.5, 0]], [[0, 0, 1]])
    assert out[0].tolist() == [0, 0, -1, 0.25, 0.5, 0, 0, 0, 1, 1, 1]


@wp.kernel
def locate(mesh: wp.uint64, places: wp.array[wp.vec3], reach: float, out: wp.array2d[float]):
    i = wp.tid()
    p = places[i]
    near, far = (
        wp.mesh_query_point_sign_normal(mesh, p, reach),
        wp.mesh_query_furthest_point_no_sign(mesh, p, 2.5),
    )
    if near.result:
        out[i, 0] = near.sign * wp.length(wp.mesh_eval_position(mesh, near.face, near.u, near.v) - p)
    if far.result:
        out[i, 1] = wp.length(wp.mesh_eval_position(mesh, far.face, far.u, far.v) - p)
    out[i, 2] = wp.mesh_query_point_sign_winding_number(mesh, p, reach).sign
    sign, face, u, v = 0.0, 0, 0.0, 0.0
    wp.mesh_query_point_sign_parity(mesh, p, reach, sign, face, u, v, 3)
    out[i, 3] = sign


def located(mesh, places, reach):
    out = wp.zeros((len(places), 4))
    wp.launch(locate, len(places), [mesh.id, vectors(places), reach, out])
    return out.numpy()


PLACES = (RNG(3).uniform(-1.6, 1.6, (300, 3)) * [1, 1, 0.4]).astype(np.float32)
SIGNS = 1 - 2 * (np.isfinite(crossings(POINTS, PLACES, np.ones_like(PLACES))).sum(1) % 2)


@pytest.mark.parametrize("winding", [True, False])
def test_nearest_and_furthest_points_and_every_sign(winding):
    nearest = distances(POINTS, PLACES).min(1)
    furthest = np.linalg.norm(PLACES[:, None] - POINTS, axis=-1).max(1)
    signs = SIGNS * (nearest < 0.4)
    assert min((signs == s).sum() for s in (-1, 0, 1)) > 20
    out = located(mesh_of(support_winding_number=winding), PLACES, 0.4)
    np.testing.assert_allclose(
        out, np.c_[signs * nearest, furthest * (furthest > 2.5), signs, signs], atol=1e-5
    )


def test_the_winding_number_sees_through_holes():
    kept = RNG(4).random(len(FACES)) > 0.1
    deep = distances(POINTS, PLACES).min(1) > 0.15
    out = located(mesh_of(faces=FACES[kept], support_winding_number=True), PLACES[deep], 9.0)
    np.testing.assert_array_equal(out[:, 2], SIGNS[deep])
    assert (out[:, 3] != SIGNS[deep]).any() or (np.sign(out[:, 0]) != SIGNS[deep]).any()


def test_an_empty_mesh_has_nothing():
    mesh = mesh_of(np.zeros((0, 3)), np.zeros(0, int), support_winding_number=True)
    assert not located(mesh, PLACES[:4], np.inf).any()
    assert not traced(mesh, *rays(4, 1)).any()


@wp.kernel
def overlap(mesh: wp.uint64, places: wp.array[wp.vec3], out: wp.array2d[int]):
    i = wp.tid()
    for face in wp.mesh_query_sphere(mesh, places[i], 0.3):
        out[i, face] += 1
    query, face = wp.mesh_query_aabb(mesh, places[i], places[i] + wp.vec3(0.3)), 0
    while wp.mesh_query_aabb_next(query, face):
        out[i, face] += 10


def test_spheres_and_boxes_give_each_face_once():
    mesh, out = mesh_of(), wp.zeros((len(PLACES), len(FACES)), dtype=int)
    wp.launch(overlap, len(PLACES), [mesh.id, vectors(PLACES), out])
    lower, corners = PLACES[:, None], POINTS[FACES]
    boxed = ((lower <= corners.max(1)) & (corners.min(1) <= lower + np.float32(0.3))).all(-1)
    np.testing.assert_array_equal(out.numpy(), (distances(POINTS, PLACES) <= 0.3) + 10 * boxed)


@wp.kernel
def read(mesh: wp.uint64, corner: int, out: wp.array[wp.vec3]):
    whole = wp.mesh_get(mesh)
    out[0] = wp.mesh_get_point(mesh, corner)
    out[1] = whole.points[wp.mesh_get_index(mesh, corner)] * float(whole.indices.shape[0])
    out[2] = wp.mesh_get_velocity(mesh, corner)
    out[3] = wp.mesh_eval_velocity(mesh, corner // 3, 0.5, 0.25)
    out[4] = wp.mesh_eval_face_normal(mesh, corner // 3)


def test_reading_points_and_velocities_has_gradients():
    mesh, out = mesh_of(grad=True), wp.zeros(5, dtype=wp.vec3, requires_grad=True)
    wp.launch(read, 1, [mesh.id, 7, out])
    assert not out.numpy()[2:4].any()
    mesh.velocities = vectors(2 * POINTS, grad=True)
    with wp.Tape() as tape:
        wp.launch(read, 1, [mesh.id, 7, out])
    a, b, c = POINTS[FACES[2]]
    normal = np.cross(b - a, c - a)
    expected = [b, b * FACES.size, 2 * b, a + (b + c) / 2, normal / np.linalg.norm(normal)]
    np.testing.assert_allclose(out.numpy(), expected, rtol=1e-5)
    tape.backward(grads={out: vectors([[1, 1, 1]] * 4 + [[0, 0, 0]])})
    assert mesh.points.grad.numpy()[FACES[2], 0].tolist() == [0, 1 + FACES.size, 0]
    assert mesh.velocities.grad.numpy()[FACES[2], 0].tolist() == [0.5, 1.25, 0.25]


@wp.kernel
def measure(mesh: wp.uint64, starts: wp.array[wp.vec3], directions: wp.array[wp.vec3], loss: wp.array[float]):
    i = wp.tid()
    hit = wp.mesh_query_ray(mesh, starts[i], directions[i], 9.0)
    near = wp.mesh_query_point(mesh, starts[i], 9.0)
    loss[0] += hit.t + 0.3 * hit.u - 0.7 * hit.v + hit.normal[0]
    loss[0] += wp.dot(wp.mesh_eval_position(mesh, near.face, near.u, near.v), wp.vec3(1.0, 2.0, 3.0))


def loss_in_numpy(points, starts, directions):
    t = crossings(points, starts, directions)
    a, b, c = points[FACES[t.argmin(1)]].transpose(1, 0, 2)
    p, n = starts + t.min(1)[:, None] * directions, np.cross(b - a, c - a)
    u, v = (dot(np.cross(x - p, y - p), n) / dot(n, n) for x, y in [(b, c), (c, a)])
    near = feet(points, starts)[np.arange(len(starts)), distances(points, starts).argmin(1)]
    return (t.min(1) + 0.3 * u - 0.7 * v + n[:, 0] / np.sqrt(dot(n, n)) + near @ [1, 2, 3]).sum()


@wp.kernel
def shift(points: wp.array[wp.vec3]):
    points[wp.tid()] += wp.vec3(5.0)


def test_gradients_match_differences_though_the_mesh_moves_on():
    starts, directions = rays(40, 5)
    hit = np.isfinite(crossings(POINTS, starts, directions).min(1))
    values = [POINTS, starts[hit], directions[hit]]
    mesh, loss = mesh_of(grad=True), wp.zeros(1, requires_grad=True)
    inputs = [mesh.points, *(vectors(v, grad=True) for v in values[1:])]
    with wp.Tape() as tape:
        wp.launch(measure, hit.sum(), [mesh.id, *inputs[1:], loss])
        wp.launch(shift, len(POINTS), [mesh.points])
        mesh.refit()
    tape.backward(loss)
    assert loss.numpy()[0] == pytest.approx(loss_in_numpy(*values), abs=1e-3)
    for k, given in enumerate(inputs):
        step = RNG(k).normal(size=values[k].shape)
        ends = [
            loss_in_numpy(*(v + h * step if j == k else v for j, v in enumerate(values)))
            for h in (1e-6, -1e-6)
        ]
        assert (given.grad.numpy() * step).sum() == pytest.approx((ends[0] - ends[1]) / 2e-6, rel=2e-3)


def test_forward_mode_agrees_with_differences():
    starts, directions = rays(40, 5)
    hit = np.isfinite(crossings(POINTS, starts, directions).min(1))
    starts, directions, step = starts[hit], directions[hit], RNG(0).normal(size=POINTS.shape)
    mesh, loss = mesh_of(grad=True), wp.zeros(1, requires_grad=True)
    with wp.Tape() as tape:
        wp.launch(measure, hit.sum(), [mesh.id, vectors(starts), vectors(directions), loss])
    tape.forward({mesh.points: vectors(step)})
    ends = [loss_in_numpy(POINTS + h * step, starts, directions) for h in (1e-6, -1e-6)]
    assert loss.grad.numpy()[0] == pytest.approx((ends[0] - ends[1]) / 2e-6, rel=2e-3)


def test_each_thread_may_ask_another_mesh():
    @wp.kernel
    def height(ids: wp.array[wp.uint64], out: wp.array[float]):
        out[wp.tid()] = wp.mesh_query_ray(
            ids[wp.tid()], wp.vec3(0.25, 0.5, 0.0), wp.vec3(0.0, 0.0, 1.0), 9.0
        ).t

    meshes = [mesh_of([[0, 0, z], [1, 0, z], [0, 1, z]], np.arange(3), grad=z != 2) for z in (1, 2, 3)]
    which, out = np.arange(3000) % 3, wp.zeros(3000, requires_grad=True)
    with wp.Tape() as tape:
        wp.launch(height, 3000, [wp.array([meshes[k].id for k in which], dtype=wp.uint64), out])
    np.testing.assert_array_equal(out.numpy(), which + 1)
    tape.backward(grads={out: wp.ones(3000)})
    for mesh in meshes[::2]:
        assert mesh.points.grad.numpy().tolist() == [[0, 0, 250], [0, 0, 250], [0, 0, 500]]


def test_a_graph_refits_at_each_replay():
    mesh = mesh_of(POINTS - 10)
    with wp.ScopedCapture() as capture:
        wp.launch(shift, len(POINTS), [mesh.points])
        mesh.refit()
    for _ in range(2):
        wp.capture_launch(capture.graph)
    check_rays(mesh, mesh.points.numpy())


def test_an_id_that_is_stale_or_made_up_is_an_error():
    mesh, grid = mesh_of(), wp.HashGrid(2, 2, 2)
    stale = mesh.id
    del mesh
    gc.collect()
    mesh = mesh_of()

    class Other:
        id = 0

    for Other.id in (stale, 0, 12345, 2**64 - 1, grid.id, mesh.id + 2**31):
        with pytest.raises(IndexError, match="not that of a Mesh"):
            traced(Other, *rays(40, 1))
        with pytest.raises(IndexError, match="not that of a Mesh"):
            located(Other, PLACES, 9.0)
    check_rays(mesh, POINTS)


def test_bad_indices_are_refused():
    with pytest.raises(RuntimeError, match="triangle 1 uses point -1 of 96"):
        mesh_of(faces=np.array([0, 1, 2, 3, -1, 5]))
    with pytest.raises(RuntimeError, match="three a triangle"):
        mesh_of(faces=np.arange(4))
    mesh = mesh_of()
    with pytest.raises(RuntimeError, match="96 elements"):
        mesh.points = vectors(POINTS[:5])
    for corner in (-1, FACES.size, 2**30):
        with pytest.raises(IndexError, match="read"):
            wp.launch(read, 1, [mesh.id, corner, wp.zeros(5, dtype=wp.vec3)])


def test_a_refit_brings_back_triangles_that_were_not_numbers():
    broken = np.where(np.arange(len(POINTS))[:, None] < 40, np.nan, POINTS)
    mesh = mesh_of(broken)
    check_rays(mesh, POINTS, among=(FACES >= 40).all(1))
    mesh.points = vectors(POINTS)
    check_rays(mesh, POINTS)
