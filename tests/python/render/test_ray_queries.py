"""Rays through whole scenes, and the objects that they find."""

import gc

import numpy as np
import pytest
from backlight import jit as dr
from backlight import render as mi
from shape_zoo import aimed_rays, as_ray, filled_mesh, nearest_triangle, rows, scene_of


def confetti(count, seed=0):
    rng = np.random.default_rng(seed)
    return (rng.uniform(-1, 1, (count, 1, 3)) + rng.normal(0, 0.15, (count, 3, 3))).astype(np.float32)


def mesh_of(corners):
    return filled_mesh(corners.reshape(-1, 3), np.arange(corners.size // 3, dtype=np.uint32).reshape(-1, 3))


def down(x=0.2, y=0.3):
    return mi.Ray3f(mi.Point3f(x, y, 5), mi.Vector3f(0, 0, -1))


def test_a_tree_finds_the_nearest_face_within_the_limit():
    corners, (origins, directions) = confetti(500), aimed_rays(400)
    scene, ray = scene_of(mesh_of(corners)), as_ray(origins, directions)
    t, face = nearest_triangle(origins, directions, corners)
    ray.maxt = 3.6
    pi = scene.ray_intersect_preliminary(ray)
    near = t < 3.6
    assert 100 < near.sum() < np.isfinite(t).sum()
    assert np.allclose(pi.t, np.where(near, t, np.inf), rtol=1e-5)
    assert np.array_equal(np.array(pi.prim_index)[near], face[near]) and np.array_equal(
        scene.ray_test(ray), near
    )
    assert np.allclose(
        rows(pi.compute_surface_interaction(ray).p)[near],
        (origins + directions * np.minimum(t, 9)[:, None])[near],
        atol=1e-4,
    )


@pytest.mark.parametrize("tilt", [0, 0.5])
def test_a_fan_of_unlike_triangles_in_one_plane(tilt):
    angles = np.array([0, 0.3, 1.5, 1.5, 2, 3.5, 4, 5, 5.5, 2 * np.pi])
    rim = np.stack([np.cos(angles), np.sin(angles), 0.25 + tilt * np.cos(angles)], -1)
    corners = np.stack([np.full_like(rim[1:], [0, 0, 0.25]), rim[:-1], rim[1:]], 1).astype(np.float32)
    corners[5] = corners[5, ::-1]  # faces the other way
    corners[7, 2, 2] += 1e-3  # leaves the plane
    origins, directions = aimed_rays(2000)
    with np.errstate(invalid="ignore"):  # one has no area
        t, face = nearest_triangle(origins, directions, corners)
    si, hit = scene_of(mesh_of(corners)).ray_intersect(as_ray(origins, directions)), np.isfinite(t)
    assert set(face[hit]) == set(range(9)) - {2}
    assert np.allclose(si.t, t, rtol=1e-5) and np.array_equal(np.array(si.prim_index)[hit], face[hit])
    assert np.allclose(rows(si.p)[hit], (origins + directions * np.minimum(t, 9)[:, None])[hit], atol=2e-5)


def test_instances_are_like_copies():
    corners, (origins, directions) = confetti(60), aimed_rays(400)
    group = mi.load_dict({"type": "shapegroup", "mesh": mesh_of(corners)})
    places = [
        mi.ScalarTransform4f().translate([k / 4, 0, 0]).rotate([0, 0, 1], 50 * k).scale([0.5, -1, 1])
        for k in range(3)
    ]
    copies = {
        f"copy{k}": {"type": "instance", "group": group, "to_world": each} for k, each in enumerate(places)
    }
    scene = mi.load_dict({"type": "scene", **copies, "own": mesh_of(confetti(60, 1))})
    matrices = [np.array(each.matrix) for each in places]
    world = np.concatenate([*(corners @ m[:3, :3].T + m[:3, 3] for m in matrices), confetti(60, 1)])
    t, face = nearest_triangle(origins, directions, world)
    si, hit = scene.ray_intersect(as_ray(origins, directions)), np.isfinite(t)
    assert np.allclose(si.t, t, rtol=1e-4) and len(set(face[hit] // 60)) == 4
    for k, shape in enumerate(scene.shapes()):
        assert np.array_equal((si.instance if k < 3 else si.shape) == shape, hit & (face // 60 == k))
    assert np.allclose((rows(si.n) * (world[face, 1] - world[face, 0])).sum(1), 0, atol=1e-4)


def test_no_ray_escapes_a_closed_mesh_by_an_edge_or_a_vertex():
    u, v = np.meshgrid(np.arange(12) / 12 * 2 * np.pi, np.arange(12) / 12 * 2 * np.pi)
    ring = 2 + np.cos(v)
    points = np.stack([ring * np.cos(u), ring * np.sin(u), np.sin(v)], -1).reshape(-1, 3).astype(
        "f"
    ) + np.float32(0.37)
    a = np.arange(144, dtype=np.uint32).reshape(12, 12)
    b, c = np.roll(a, 1, 0), np.roll(a, 1, 1)
    faces = np.concatenate([np.stack([a, b, c], -1), np.stack([b, np.roll(b, 1, 1), c], -1)]).reshape(-1, 3)
    along = np.linspace(0, 1, 200, dtype="f")[:, None, None, None]
    targets = (points[faces] * along + points[np.roll(faces, 1, 1)] * (1 - along)).reshape(-1, 3)
    origins = np.tile(np.float32([2.3, 0.4, 0.45]), (len(targets), 1))
    assert dr.all(scene_of(filled_mesh(points, faces)).ray_test(as_ray(origins, targets - origins)))


@pytest.mark.parametrize("count", [20, 200])
def test_idle_and_senseless_rays_miss(count):
    scene = scene_of(mesh_of(confetti(count)), ball={"type": "sphere", "radius": 3})
    ray = mi.Ray3f(mi.Point3f([0, 0, np.nan, np.inf, 0, 0], 0, 0), mi.Vector3f(0, [1, 1, 1, 1, 0, np.nan], 0))
    active = dr.arange(mi.UInt32, 6) != 1
    si = scene.ray_intersect(ray, active)
    assert list(si.is_valid()) == list(scene.ray_test(ray, active)) == [True] + [False] * 5
    assert list(si.shape)[1:] == [None] * 5


def test_rays_bounce_within_a_symbolic_loop():
    scene = scene_of({"type": "sphere", "flip_normals": True})

    def bounce(ray, length, trips):
        si = scene.ray_intersect(ray)
        return si.spawn_ray(si.to_world(mi.reflect(si.wi))), length + si.t, trips + 1

    ray = mi.Ray3f(mi.Point3f(0, [0, 0.6], 0), mi.Vector3f(1, 0, 0))
    state = ray, dr.zeros(mi.Float, 2), dr.zeros(mi.UInt32, 2)
    _, length, _ = dr.while_loop(state, lambda ray, length, trips: trips < 3, bounce, mode="symbolic")
    assert np.allclose(length, [5, 4], atol=2e-3)


def test_a_hit_names_its_objects(variant):
    lamp = {"type": "rectangle", "emitter": {"type": "area"}, "bsdf": {"type": "conductor"}}
    scene = scene_of(lamp, far={"type": "sphere", "center": [9, 0, 0]})
    shape, si = scene.shapes()[0], scene.ray_intersect(down())
    assert dr.all(si.shape == shape) and dr.all(si.bsdf() == shape.bsdf())
    assert dr.all(si.emitter(scene) == shape.emitter()) and dr.all(si.shape.is_emitter() & si.shape.is_mesh())
    assert np.allclose(si.shape.surface_area(), 4) and np.allclose(np.ravel(si.uv), [0.6, 0.65])
    assert np.allclose([scene.bbox().min, scene.bbox().max], [[-1, -1, -1], [10, 1, 1]])
    assert not dr.any(scene.ray_intersect(down(3)).is_valid())


def test_a_shape_can_be_asked_alone(variant):
    for description, t in ({"type": "sphere"}, 4.4), ({"type": "cube"}, 4):
        shape = mi.load_dict(description)
        si = shape.ray_intersect(down(0, 0.8))
        assert np.allclose(si.t, t) and dr.all(si.shape == shape)
        assert not dr.any(shape.ray_test(down(3)) | shape.ray_intersect(down(3)).is_valid())


def test_pending_rays_see_the_scene_as_it_was():
    scene = scene_of(mesh_of(np.float32([[[-2, -2, 1], [2, -2, 1], [0, 2, 1]]] * 100)))
    before, params = scene.ray_intersect(down()).t, mi.traverse(scene)
    params["it.vertex_positions"] *= 2
    params.update()
    after = scene.ray_intersect(down()).t
    del scene, params
    gc.collect()
    assert np.allclose([before, after], [[4], [3]])


def test_an_interaction_keeps_its_scene_alive():
    paint = {"type": "diffuse", "reflectance": 0.25}
    si = mi.SurfaceInteraction3f(scene_of({"type": "rectangle", "bsdf": paint}).ray_intersect(down()))
    dr.eval(si)
    gc.collect()
    assert np.allclose(si.bsdf().eval_diffuse_reflectance(si), 0.25)


@pytest.mark.parametrize(
    ("shape", "words"),
    [
        ({"type": "instance"}, "one shapegroup"),
        ({"type": "shapegroup", "a": {"type": "shapegroup"}}, "Nested"),
        ({"type": "shapegroup", "a": {"type": "disk", "b": {"type": "area"}}}, "emitters"),
        ({"type": "cylinder", "radius": 0}, "flattened"),
        ({"type": "sdfgrid", "grid": np.zeros((2, 2, 2, 3), "f")}, "3 channels"),
        (
            {"type": "sdfgrid", "grid": np.zeros((2, 2, 2, 1), "f"), "b": {"type": "area"}},
            "cannot be sampled",
        ),
    ],
)
def test_a_shape_that_cannot_be_is_refused(shape, words):
    with pytest.raises(RuntimeError, match=words):
        mi.load_dict(shape)


@pytest.mark.parametrize("with_tree", [False, True])
def test_shapes_may_be_empty(with_tree):
    empty = {"mesh": mi.Mesh("none", 0, 0), "grid": {"type": "sdfgrid", "grid": np.ones((2, 2, 2, 1), "f")}}
    if with_tree:
        empty["copy"] = {"type": "instance", "group": {"type": "shapegroup"}}
    assert not dr.any(mi.load_dict({"type": "scene", **empty}).ray_intersect(down()).is_valid())
    assert np.allclose(scene_of({"type": "disk"}, **empty).ray_intersect(down()).t, 5)
    assert np.allclose(empty["mesh"].sample_position(0, [0.5, 0.5]).pdf, 0)


def test_an_edit_within_a_group_reaches_its_instances():
    group = mi.load_dict({"type": "shapegroup", "id": "pair", "ball": {"type": "sphere"}})
    scene = scene_of({"type": "instance", "group": group, "to_world": mi.ScalarTransform4f().scale(2)})
    assert np.allclose(scene.ray_intersect(down(0, 0)).t, 3)
    params = mi.traverse(group)
    params["ball.to_world"] = mi.ScalarTransform4f().scale(2)
    params.update()
    assert np.allclose(scene.ray_intersect(down(0, 0)).t, 1) and np.allclose(scene.bbox().max, 4)
