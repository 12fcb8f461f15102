"""Meshes: their normals, their edits, their attributes and their files."""

import numpy as np
import pytest
from backlight import _native
from backlight import jit as dr
from backlight import render as mi
from shape_zoo import CORNERS, FACES, aimed_rays, as_ray, filled_mesh, rows, scene_of

FOLD = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv -3 0 2\nf 1 2 3\nf 1 3 4\n"
LEANING = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvn 0 3 4\nf 1//1 2//1 3//1\n"
SPLIT = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 0\nv 0 1 0\nv -3 0 2\nf 1 2 3\nf 4 5 6\n"
FLAT, FLIPPED = {"face_normals": True}, {"flip_normals": True}
UP, DOWN, BENT = np.array([0, 0, 1]), np.array([0, 0, -1]), np.array([0.255226, 0, 0.966881])
BALL = np.array([0.2, 0.3, 0.932738])


def top_of(shape):
    return scene_of(shape).ray_intersect(mi.Ray3f([0.2, 0.3, 5], [0, 0, -1]))


# With a scale of 1 or -1 on each axis, the figures are what Mitsuba 3.9.1 gives for the same ray.
@pytest.mark.parametrize(
    ("kind", "more", "scale", "n", "shading_normal", "uv"),
    [
        (FOLD, {}, 1, UP, BENT, (0.2, 0.3)),
        (FOLD, FLIPPED, 1, DOWN, -BENT, (0.2, 0.3)),
        (FOLD, {}, (1, 1, -1), UP, BENT * (-1, 1, 1), (0.2, 0.3)),
        (FOLD, FLAT, 1, UP, UP, (0.2, 0.3)),
        (FOLD, FLAT | FLIPPED, 1, DOWN, DOWN, (0.2, 0.3)),
        (SPLIT, {}, 1, UP, UP, (0.2, 0.3)),
        (LEANING, {}, 1, UP, (0, 0.6, 0.8), (0.2, 0.3)),
        (LEANING, {}, (1, 1, -1), UP, (0, 0.6, -0.8), (0.2, 0.3)),
        (LEANING, {}, (1, 3, 4), UP, (0, 0.707107, 0.707107), (0.2, 0.1)),
        (LEANING.replace("0 3 4", "0 0 0"), {}, 1, UP, UP, (0.2, 0.3)),
        ("rectangle", {}, 1, UP, UP, (0.6, 0.65)),
        ("rectangle", {}, (-1, 1, 1), DOWN, UP, (0.4, 0.65)),
        ("rectangle", FLIPPED, (1, 1, -1), DOWN, UP, (0.6, 0.65)),
        ("rectangle", {}, (2, 2, 0), UP, UP, (0.55, 0.575)),
        ("cube", {}, 1, UP, UP, (0.65, 0.6)),
        ("cube", {}, (1, 1, -1), DOWN, UP, (0.35, 0.6)),
        ("sphere", {}, 1, BALL, BALL, (0.156416, 0.117413)),
        ("sphere", FLIPPED, 1, -BALL, -BALL, (0.156416, 0.117413)),
        ("sphere", {}, -1, -BALL, -BALL, (0.656416, 0.882587)),
    ],
)
def test_normals_and_uv_follow_mitsubas_conventions(kind, more, scale, n, shading_normal, uv, tmp_path):
    shape = {"type": kind, "to_world": mi.ScalarTransform4f().scale(scale), **more}
    if "\n" in kind:
        (tmp_path / "a.obj").write_text(kind)
        shape |= {"type": "obj", "filename": str(tmp_path / "a.obj")}
    si = top_of(shape)
    assert np.allclose(np.ravel([*si.n, *si.sh_frame.n, *si.uv]), [*n, *shading_normal, *uv], atol=1e-5)


def test_split_vertices_share_a_normal_if_they_are_one_point(tmp_path):
    (tmp_path / "a.obj").write_text(SPLIT)
    mesh = mi.load_dict({"type": "obj", "filename": str(tmp_path / "a.obj")})
    mesh._edit(points=[0, 1, 2, 0, 2, 3], vertex_normals=np.ones(18))
    mesh.recompute_vertex_normals()
    assert np.allclose(np.ravel(top_of(mesh).sh_frame.n), BENT, atol=1e-5)


def test_a_large_meshs_normals_weigh_faces_by_angle():
    x, y = np.meshgrid(np.arange(200), np.arange(200))
    points = np.stack([x, y, np.random.default_rng(0).random(x.shape)], -1).reshape(-1, 3).astype(np.float32)
    a = (200 * y + x)[:-1, :-1].ravel().astype(np.uint32)
    faces = np.concatenate([np.stack([a, a + 1, a + 200], 1), np.stack([a + 1, a + 201, a + 200], 1)])
    wanted = np.zeros((len(points), 3))
    for k in range(3):
        one, other = (points[faces[:, (k + step) % 3]] - points[faces[:, k]] for step in (1, 2))
        normal = np.cross(one, other)
        area = np.linalg.norm(normal, axis=1)
        np.add.at(wanted, faces[:, k], normal * (np.arctan2(area, (one * other).sum(1)) / area)[:, None])
    got = mi.traverse(filled_mesh(points, faces, has_vertex_normals=True))["vertex_normals"]
    assert np.allclose(np.reshape(got, (-1, 3)), wanted / np.linalg.norm(wanted, axis=1)[:, None], atol=1e-5)


def test_a_cube_is_closed_and_faces_outward():
    si = scene_of({"type": "cube"}).ray_intersect(mi.Ray3f(0, mi.Vector3f(aimed_rays(200)[1].T)))
    assert (
        np.allclose(dr.dot(si.p, si.n), 1)
        and np.allclose(si.sh_frame.n, si.n)
        and len(set(si.prim_index)) == 12
    )


def test_a_far_sphere_keeps_its_outline():
    ray = mi.Ray3f(mi.Point3f([0.999, 1.001], 0, -1e4), [0, 0, 1])
    assert list(scene_of({"type": "sphere"}).ray_test(ray)) == [True, False]


def test_a_face_without_area_is_never_sampled():
    strips = np.array([[x, y, 0] for x in (0, 1, 1, 4) for y in (0, 1)], "f")
    mesh = filled_mesh(strips, [[k, k + 1, k + 2] for k in range(6)])
    x = np.array(mesh.sample_position(0, np.random.default_rng(0).random((2, 40_000), "f")).p.x)
    assert np.allclose(np.histogram(x, 8, (0, 4))[0], 5000, rtol=0.05)


def test_an_update_may_change_every_size(variant):
    mesh = mi.Mesh("growing", 3, 1, has_vertex_normals=True, has_vertex_texcoords=True)
    mesh.add_attribute("face_weight", 1, [7])
    scene = scene_of(mesh)
    params = mi.traverse(scene)
    params["it.vertex_positions"], params["it.faces"] = CORNERS.ravel(), FACES.ravel()
    params.update()
    assert (mesh.vertex_count(), mesh.face_count()) == (6, 8)
    assert list(params["it.vertex_texcoords"]) == [0] * 12 and list(params["it.face_weight"]) == [0] * 8
    assert np.all((np.reshape(params["it.vertex_normals"], (6, 3)) * CORNERS).sum(1) > 0)
    assert np.allclose(scene.ray_intersect(mi.Ray3f([0.2, 0.3, 5], [0, 0, -1])).t, 4.4)
    assert np.allclose(np.ravel(mesh.vertex_position(2)), CORNERS[2])
    assert np.array_equal(np.ravel(mesh.face_indices(5)), FACES[5])


def test_normals_that_come_with_positions_are_kept():
    params = mi.traverse(filled_mesh(CORNERS, FACES, has_vertex_normals=True))
    params["vertex_positions"], params["vertex_normals"] = 2 * CORNERS.ravel(), np.tile([0, 1, 0], 6)
    params.update()
    assert list(params["vertex_normals"]) == [0, 1, 0] * 6


def test_the_same_positions_written_without_their_normals_take_their_gradient():
    mesh = filled_mesh([[0, 0, 0], [1, 0, 0], [0, 1, 0]], [[0, 1, 2]], has_vertex_normals=True)
    params = mi.traverse(mesh)
    positions = params["vertex_positions"]
    dr.enable_grad(positions, params["vertex_normals"])
    params.update()
    params.set_dirty("vertex_positions")
    params.update()
    dr.backward(top_of(mesh).sh_frame.n.x)
    np.testing.assert_allclose(dr.grad(positions), [0, 0, 1, 0, 0, -1, 0, 0, 0], atol=1e-6)


@pytest.mark.parametrize(
    ("key", "values", "words"),
    [
        ("faces", [0, 1, 2, 0, 1, 99], "face 1 uses vertex 99 of 6"),
        ("faces", [0, 1], "2 values"),
        ("vertex_positions", CORNERS[:5].ravel(), "uses vertex 5 of 5"),
        ("vertex_positions", np.where(np.arange(18) == 7, np.nan, 1), r"\b7\b"),
        ("vertex_normals", [0, 0, 1], "3 values"),
    ],
)
def test_a_bad_update_says_where_and_changes_nothing(key, values, words):
    mesh = filled_mesh(CORNERS, FACES, has_vertex_normals=True)
    params = mi.traverse(mesh)
    before = list(params[key])
    params[key] = values
    with pytest.raises(RuntimeError, match=words):
        params.update()
    assert list(params[key]) == before and np.allclose(top_of(mesh).t, 4.4)


def painted():
    props = mi.Properties()
    props["bsdf"] = mi.load_dict(
        {"type": "diffuse", "reflectance": {"type": "mesh_attribute", "name": "vertex_color"}}
    )
    mesh = filled_mesh(CORNERS, FACES, props=props)
    mesh.add_attribute("face_code", 4, np.arange(32))
    mesh.add_attribute("vertex_color", 3, CORNERS / 4 + 0.5)
    return mesh


def test_attributes_are_interpolated_and_differentiable():
    mesh = painted()
    colours = mi.traverse(mesh)["vertex_color"]
    dr.enable_grad(colours)
    si = scene_of(mesh).ray_intersect(as_ray(*aimed_rays(100)))
    hit, colour = np.array(si.is_valid()), si.shape.eval_attribute("vertex_color", si)
    assert np.allclose(rows(colour), (rows(si.p) / 4 + 0.5) * hit[:, None], atol=1e-5)
    assert np.allclose(
        rows(mesh.eval_attribute_x("face_code", si)), 4 * np.array(si.prim_index)[:, None] + np.arange(4)
    )
    assert np.array_equal(si.shape.has_attribute("face_code"), hit) and not dr.any(
        si.shape.has_attribute("face_x")
    )
    dr.backward(dr.sum(colour.y))
    weights = np.reshape(dr.grad(colours), (6, 3))
    assert np.isclose(weights[:, 1].sum(), hit.sum()) and not weights[:, ::2].any()
    assert np.allclose(weights[:, 1] @ CORNERS, rows(si.p).sum(0), atol=1e-3)


def studio(mesh):
    film = {"type": "hdrfilm", "width": 8, "height": 8}
    look = mi.ScalarTransform4f().look_at([0, 0, 3], [0, 0, 0], [0, 1, 0])
    camera = {"type": "perspective", "to_world": look, "film": film}
    return scene_of(mesh, camera=camera, sky={"type": "constant"}, integrator={"type": "prb", "max_depth": 2})


def test_a_picture_has_gradients_for_colours_but_refuses_them_for_geometry():
    scene = studio(painted())
    params = mi.traverse(scene)
    dr.enable_grad(params["it.vertex_color"])
    params.update()
    total = dr.sum(mi.render(scene, params, spp=4, seed=1, seed_grad=2), axis=None)
    dr.backward(total)
    slope = np.dot(dr.grad(params["it.vertex_color"]), params["it.vertex_color"])
    bright = np.sum(mi.render(scene, spp=4, seed=2).numpy())
    params["it.vertex_color"] = dr.zeros(mi.Float, 18)
    params.update()
    assert slope > 5 and np.isclose(
        slope, bright - np.sum(mi.render(scene, spp=4, seed=2).numpy()), rtol=1e-3
    )


def test_texture_coordinates_and_area_have_gradients():
    cube = mi.load_dict({"type": "cube"})
    params = mi.traverse(cube)
    dr.enable_grad(params["vertex_texcoords"], params["vertex_positions"])
    params.update()
    dr.backward(top_of(cube).uv.x, flags=dr.ADFlag.ClearInterior)
    assert np.isclose(np.dot(dr.grad(params["vertex_texcoords"]), params["vertex_texcoords"]), 0.65)
    dr.clear_grad(params["vertex_positions"])
    dr.backward(cube.surface_area())
    assert np.isclose(np.dot(dr.grad(params["vertex_positions"]), params["vertex_positions"]), 2 * 24)


def test_attributes_come_and_go_by_name():
    mesh = painted()
    for name, size, count, words in [
        ("face_code", 1, 8, "already exists"),
        ("vertex_normals", 3, 18, "already exists"),
        ("colour", 1, 6, "must start with"),
        ("face_short", 2, 15, "not 15"),
    ]:
        with pytest.raises(RuntimeError, match=words):
            mesh.add_attribute(name, size, np.zeros(count))
    mesh.remove_attribute("face_code")
    keys = set(mi.traverse(mesh).keys())
    assert "vertex_color" in keys and "face_code" not in keys
    for k in range(7):
        mesh.add_attribute(f"face_{k}", 1, np.full(8, k))
    assert np.allclose(mesh.eval_attribute_1("face_6", top_of(mesh)), 6)
    with pytest.raises(RuntimeError, match="at most 8"):
        mesh.add_attribute("face_more", 1, np.zeros(8))


def test_a_ply_file_holds_all_that_a_mesh_has(tmp_path):
    cube = mi.load_dict({"type": "cube"})
    cube.add_attribute("vertex_color", 3, np.linspace(0, 1, 72))
    cube.add_attribute("face_weight", 1, np.arange(12))
    cube.write_ply(tmp_path / "a.ply")
    before, after = (
        mi.traverse(cube),
        mi.traverse(mi.load_dict({"type": "ply", "filename": str(tmp_path / "a.ply")})),
    )
    assert set(before.keys()) == set(after.keys()) >= {"vertex_color", "face_weight"}
    for key, values in before.items():
        assert np.array_equal(values, after[key]), key


def test_merged_meshes_have_the_faces_of_both():
    paint = mi.load_dict({"type": "diffuse"})
    one, other = (
        mi.load_dict({"type": "cube", "bsdf": paint, "to_world": mi.ScalarTransform4f().scale(k)})
        for k in (1, 2)
    )
    merged = one.merge(other)
    assert merged.face_count() == 24 and np.allclose(merged.surface_area(), 24 + 96)
    with pytest.raises(RuntimeError, match="incompatible"):
        one.merge(mi.load_dict({"type": "cube"}))


def test_a_texture_warns_if_its_attribute_is_missing(capfd):
    top_of(painted())
    assert "no attribute" not in "".join(capfd.readouterr())
    top_of({"type": "cube", "bsdf": painted().bsdf()})
    _native.flush_log()
    assert "no attribute of that name" in "".join(capfd.readouterr())


def test_a_merge_hands_its_shapes_to_the_scene():
    both = {"type": "merge", "box": {"type": "cube"}, "inner": {"type": "merge", "ball": {"type": "sphere"}}}
    scene = mi.load_dict({"type": "scene", "both": both})
    assert [shape.id() for shape in scene.shapes()] == ["box", "ball"] and "box.faces" in mi.traverse(scene)
    with pytest.raises(RuntimeError, match='has no property "radius"'):
        mi.load_dict({"type": "scene", "both": both | {"radius": 1.0}})
    with pytest.raises(RuntimeError, match="only directly within a scene"):
        mi.load_dict(both)


def test_a_subclass_of_mesh_can_be_registered():
    class Card(mi.Mesh):
        def __init__(self, props):
            height = props.get("height", 0.0)
            super().__init__("card", 3, 1, props)
            params = mi.traverse(self)
            params["vertex_positions"] = [-1, -1, height, 1, -1, height, 0, 1, height]
            params["faces"] = [0, 1, 2]
            params.update()

    mi.register_shape("card", Card)
    card = '<shape type="card" id="it"><float name="height" value="2"/><bsdf type="conductor"/></shape>'
    scene = mi.load_string(f'<scene version="3.0.0">{card}</scene>')
    assert np.allclose(scene.ray_intersect(mi.Ray3f([0, 0, 5], [0, 0, -1])).t, 3)
    assert "it.bsdf.eta.value" in mi.traverse(scene)
    with pytest.raises(RuntimeError, match="hieght"):
        mi.load_dict({"type": "card", "hieght": 1.0})
