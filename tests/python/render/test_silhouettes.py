"""The edges that every shape gives, judged by rays."""

import numpy as np
import pytest
from backlight import jit as dr
from backlight import render as mi
from shape_zoo import (
    CORNERS,
    FACES,
    NAMES,
    aimed_rays,
    as_ray,
    curve_file,
    describe,
    filled_mesh,
    rows,
    scene_of,
)

ALL = mi.DiscontinuityFlags.AllTypes
EYE = np.array([1.5, 2, 4.5])


def soup():
    """No two faces share a vertex, and every other one is wound backwards."""
    faces = np.arange(FACES.size, dtype=np.uint32).reshape(-1, 3)
    faces[::2] = faces[::2, ::-1]
    return filled_mesh(CORNERS[FACES.ravel()], faces)


def tangle():
    """A hole, a fin on a closed edge, a face that is there twice, and faces without area."""
    extra = np.array([[1, 1.2, 0.3], [0.5, 0, 0.5]], np.float32)
    faces = np.vstack([FACES[1:], [[0, 2, 6], [2, 0, 6], [1, 1, 3], [0, 7, 4]]]).astype(np.uint32)
    return filled_mesh(np.vstack([CORNERS, extra]), faces)


def sheared(name):
    return {
        "type": name,
        "to_world": mi.ScalarTransform4f([[1, 0.3, 0.2, 0], [0, 0.5, 0, 0], [0, 0.2, 1, -0.5], [0, 0, 0, 1]]),
    }


def spindle(folder):
    """It tapers to both ends, and points almost at the viewpoint."""
    along = np.array([-1, -1, -1, -0.4, 0.3, 1, 1, 1])[:, None]
    points = along * unit(EYE) + along**2 * [0.3, 0, 0]
    radii = [0, 0, 0, 0.5, 0.4, 0, 0, 0]
    return {"type": "bsplinecurve", "filename": curve_file(folder / "spindle.txt", [np.c_[points, radii]])}


ODD = {
    "soup": soup,
    "tangle": tangle,
    "ellipse": lambda: sheared("disk"),
    "oval": lambda: sheared("cylinder"),
}
# The meshes from files are the same as "mesh".
LEFT_OUT = ("sdfgrid", "instance", "obj", "ply", "serialized", "stl", "gltf")
EDGED = [*(name for name in NAMES if name not in LEFT_OUT), *ODD, "spindle"]


@pytest.fixture(params=EDGED)
def scene(request, tmp_path):
    if request.param == "spindle":
        return scene_of(spindle(tmp_path))
    return scene_of(ODD[request.param]() if request.param in ODD else describe(request.param, tmp_path))


def unit(v):
    return v / np.linalg.norm(v, axis=-1, keepdims=True)


def dot(a, b):
    return (a * b).sum(-1)


def blocked(scene, origins, directions, reach=np.inf):
    ray = as_ray(*(np.float32(each) for each in np.broadcast_arrays(origins, directions)))
    ray.maxt = dr.opaque(mi.Float, reach)
    return np.array(scene.ray_test(ray))


class Lines:
    """The valid lanes of a sample."""

    def __init__(self, ss):
        dr.eval(ss)
        self.valid = np.array(ss.is_valid())
        self.p, self.d, self.n, self.t = (rows(x)[self.valid] for x in (ss.p, ss.d, ss.n, ss.silhouette_d))
        numbers = ss.pdf, ss.foreshortening, ss.offset
        self.pdf, self.foreshortening, self.offset = (
            np.broadcast_to(x, self.valid.shape)[self.valid] for x in numbers
        )
        self.beside = self.p + self.n * self.offset[:, None]

    def assert_that_they_graze(self, scene):
        assert np.allclose([dot(self.n, self.d), dot(self.n, self.t), dot(self.n, self.n) - 1], 0, atol=1e-3)
        assert blocked(scene, self.p - 1e-4 * self.n - 0.2 * self.d, self.d, 0.4).mean() > 0.9
        assert blocked(scene, self.beside - 0.003 * self.d, self.d, 0.006).mean() < 0.02


def drawn(scene, count):
    u = np.random.default_rng(1).random((3, count), np.float32)
    return u, scene.shapes()[0].sample_silhouette(u, scene.shapes()[0].silhouette_discontinuity_types())


def test_lines_graze_and_give_their_numbers_back(scene):
    u, ss = drawn(scene, 2000)
    lines = Lines(ss)
    assert lines.valid.mean() > 0.4
    lines.assert_that_they_graze(scene)
    back = np.array(scene.shapes()[0].invert_silhouette_sample(ss))
    assert np.quantile(abs(back - u)[:, lines.valid].max(0), 0.99) < 1e-4


def test_lines_bound_those_that_meet_the_shape(scene):
    """Their measure grows with the square of the shape's size, and all of that growth is at the edges."""
    count, rng, reach = 150_000, np.random.default_rng(2), 2
    lines = Lines(drawn(scene, count)[1])
    free = ~blocked(scene, lines.beside - 4 * lines.d, lines.d)
    growth = (free * lines.foreshortening * dot(lines.n, lines.p) / lines.pdf).sum() / count
    directions = unit(rng.normal(size=(count, 3)))
    across = unit(np.cross(rng.normal(size=(count, 3)), directions)) * reach * np.sqrt(rng.random((count, 1)))
    measure = 4 * np.pi**2 * reach**2 * blocked(scene, across - 4 * directions, directions).mean()
    assert np.isclose(growth, 2 * measure, rtol=0.03)


def test_pieces_enclose_what_a_viewpoint_sees(scene):
    """By the divergence theorem, in the plane of a picture."""
    shape, count, axis = scene.shapes()[0], 6000, -unit(EYE)
    indices, weights = map(np.array, shape.precompute_silhouette(EYE))
    assert np.all(weights > 0)
    u = np.tile((np.arange(count, dtype="f") + 0.5) / count, len(indices))
    lines = Lines(shape.sample_precomputed_silhouette(EYE, np.repeat(indices, count), u))
    assert np.allclose(lines.d, unit(lines.p - EYE), atol=1e-4)
    lines.assert_that_they_graze(scene)
    depth = dot(lines.p - EYE, axis)[:, None]
    flat = (lines.p - EYE) / depth
    along = np.linalg.norm((lines.t - flat * dot(lines.t, axis)[:, None]) / depth, axis=1)
    outward = unit(lines.n - axis * dot(lines.n, axis)[:, None])
    free = ~blocked(scene, EYE, unit(lines.p + 1e-4 * lines.n - EYE))
    area = (free * along * dot(flat, outward) / lines.pdf).sum() / count / 2

    side = unit(np.cross(axis, [0, 0, 1]))
    x, y = (np.random.default_rng(3).random((2, 400, 400)) + np.indices((400, 400))).reshape(
        2, -1, 1
    ) / 400 - 0.5
    assert np.isclose(
        area, blocked(scene, EYE, unit(axis + x * side + y * np.cross(axis, side))).mean(), rtol=0.015
    )


@pytest.mark.parametrize("scene", [name for name in EDGED if name != "spindle"], indirect=True)
def test_hits_are_projected_onto_the_silhouette(scene):
    targets = aimed_rays(600)[0] * np.random.default_rng(4).random((600, 1)) / 4
    si = scene.ray_intersect(as_ray(np.tile(np.float32(EYE), (600, 1)), np.float32(unit(targets - EYE))))
    u = np.random.default_rng(5).random(600, np.float32)
    shape = scene.shapes()[0]
    kinds = shape.silhouette_discontinuity_types()
    lines = Lines(shape.primitive_silhouette_projection(EYE, si, kinds, u, si.is_valid()))
    assert lines.valid.sum() > 0.6 * np.array(si.is_valid()).sum() > 30
    assert np.allclose(lines.d, unit(lines.p - EYE), atol=1e-4)
    lines.assert_that_they_graze(scene)


def test_points_of_edges_move_with_the_shape(scene):
    params, amount = mi.traverse(scene), dr.opaque(mi.Float, 0)
    dr.enable_grad(amount)
    if "it.to_world" in params:
        params["it.to_world"] = mi.Transform4f().scale(1 + amount) @ params["it.to_world"]
    else:
        params["it.control_points" if "it.control_points" in params else "it.vertex_positions"] *= 1 + amount
    params.update()
    ss = scene.sample_silhouette(np.random.default_rng(6).random((3, 100), np.float32), ALL)
    si = dr.zeros(mi.SurfaceInteraction3f, 100)
    si.p, si.uv, si.prim_index = ss.p, ss.uv, ss.prim_index
    p = ss.shape.differential_motion(si, ss.is_valid())
    dr.forward(amount)
    valid = np.array(ss.is_valid())
    assert valid.sum() > 30 and np.allclose(rows(dr.grad(p))[valid], rows(ss.p)[valid], atol=1e-4)


def outline_of(mesh):
    return len(mesh.precompute_silhouette(EYE)[0])


def test_edges_follow_the_edits_of_a_mesh():
    mesh = soup()
    params, closed = mi.traverse(mesh), outline_of(filled_mesh(CORNERS, FACES))
    assert outline_of(mesh) == closed < 12
    params["vertex_positions"] += np.random.default_rng(7).normal(size=FACES.size * 3).astype("f") / 100
    params.update()
    assert outline_of(mesh) == FACES.size
    params["vertex_positions"], params["faces"] = CORNERS.ravel(), FACES[:1].ravel()
    params.update()
    assert outline_of(mesh) == 3
    params["faces"] = FACES.ravel()
    params.update()
    assert outline_of(mesh) == closed


def test_a_box_seen_along_an_axis_has_four_edges():
    """From a point in the plane of one side, whose far edge hides exactly behind its near one."""
    box = mi.load_dict({"type": "cube"})
    indices, _ = box.precompute_silhouette([1, 0.3, 5])
    lines = Lines(box.sample_precomputed_silhouette([1, 0.3, 5], indices, 0.5))
    assert sorted(lines.p.tolist()) == [[-1, 0, 1], [0, -1, 1], [0, 1, 1], [1, 0, 1]]


def test_a_mesh_can_draw_directions_over_the_whole_sphere():
    scene, u = scene_of({"type": "cube"}), np.random.default_rng(9).random((3, 2000), np.float32)
    ss = scene.shapes()[0].sample_silhouette(u, ALL | mi.DiscontinuityFlags.DirectionSphere)
    lines = Lines(ss)
    lines.assert_that_they_graze(scene)
    assert abs(lines.valid.mean() - 0.5) < 0.04 and np.allclose(lines.pdf, 1 / (24 * 4 * np.pi), rtol=1e-4)
    assert np.allclose(scene.shapes()[0].invert_silhouette_sample(ss), u, atol=1e-4)


def test_a_mesh_without_area_has_no_edges():
    for mesh in mi.Mesh("empty", 0, 0), mi.Mesh("point", 3, 1):
        assert not dr.any(mesh.sample_silhouette([0.3, 0.4, 0.5], ALL).is_valid())


def test_opposite_sides_have_the_same_vertices():
    sides = np.arange(FACES[1:].size)
    others = np.array(filled_mesh(CORNERS, FACES[1:]).opposite_dedge(mi.UInt32(sides)))
    starts, ends = FACES[1:].ravel(), np.roll(FACES[1:], -1, 1).ravel()
    paired = others != 2**32 - 1
    assert (~paired).sum() == 3
    assert np.array_equal(starts[others[paired]], ends[paired]) and np.array_equal(
        ends[others[paired]], starts[paired]
    )


def test_a_scene_draws_the_shapes_that_move_by_their_weights():
    ball = {"type": "sphere", "silhouette_sampling_weight": 3}
    scene = scene_of(ball, disk={"type": "disk"}, still={"type": "cube"})
    params = mi.traverse(scene)
    dr.enable_grad(params["it.to_world"], params["disk.to_world"])
    params.update()
    assert {shape.id() for shape in scene.silhouette_shapes()} == {"it", "disk"}
    u = np.random.default_rng(8).random((3, 1000), np.float32)
    ss = scene.sample_silhouette(u, ALL)
    smooth = np.array(ss.discontinuity_type) == mi.DiscontinuityFlags.InteriorType
    assert abs(smooth.mean() - 0.75) < 0.05
    assert np.allclose(ss.pdf, np.where(smooth, 0.75, 0.25) / (8 * np.pi**2), rtol=1e-4)
    assert np.allclose(scene.invert_silhouette_sample(ss), u, atol=1e-4)


def test_a_scalar_variant_gives_plain_numbers():
    mi.set_variant("scalar_rgb")
    ss = mi.load_dict({"type": "sphere", "radius": 2}).sample_silhouette([0.1, 0.2, 0.3], ALL)
    assert ss.is_valid() is True and ss.foreshortening == 0.5
    assert not mi.load_dict({"type": "disk"}).sample_silhouette([0.1, 0.2, 0.3], 2).is_valid()
