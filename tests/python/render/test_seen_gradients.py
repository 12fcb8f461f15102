"""Derivatives by the camera, and by the edges that it sees, against differences of plain pictures."""

import sys

import numpy as np
import pytest
from backlight import jit as dr
from backlight import render as mi
from shape_zoo import filled_mesh

SIZE = 16
T = mi.ScalarTransform4f
POSE = T().look_at([0.5, -5, 2.5], [0, 0, 0.4], [0, 0, 1])
BOX = {"rfilter": {"type": "box"}}
CROP = {"crop_offset_x": 4, "crop_offset_y": 3, "crop_width": 8, "crop_height": 10}


def film(**settings):
    return {"type": "hdrfilm", "width": SIZE, "height": SIZE, "pixel_format": "rgba", **settings}


def camera(kind="perspective", **settings):
    own = {
        "perspective": {"fov": 40, "to_world": POSE},
        "thinlens": {"fov": 40, "to_world": POSE, "aperture_radius": 0.4, "focus_distance": 3},
        "orthographic": {"to_world": POSE.scale([2.2, 2.2, 1])},
    }[kind]
    return {"type": kind, "film": film(**settings), **own}


def batch(**settings):
    side = camera() | {"to_world": T().look_at([4, -2, 2], [0, 0, 0.4], [0, 0, 1])}
    return {"type": "batch", "left": camera(), "right": side, "film": film(width=2 * SIZE, **settings)}


def yard(sensor, ball=None, integrator="direct"):
    """Sharp tiles, hard shadows, creases, a ball sunk in the floor and in a box, and a mottled sky."""
    tiles = {"type": "checkerboard", "color0": 0.1, "color1": 0.9, "to_uv": mi.ScalarTransform3f().scale(2)}
    floor, ball = {"type": "diffuse", "reflectance": tiles}, ball or {"type": "diffuse"}
    sky = np.random.default_rng(0).random((6, 12, 3), np.float32)
    return mi.load_dict({
        "type": "scene",
        "integrator": {"type": integrator},
        "camera": sensor,
        "floor": {"type": "rectangle", "to_world": T().scale(1.8), "bsdf": floor},
        "box": {"type": "cube", "to_world": T().translate([-0.6, 0, 0.5]).rotate([0, 0, 1], 35).scale(0.55)},
        "ball": {"type": "sphere", "center": [0.6, -0.3, 0.5], "radius": 0.7, "bsdf": ball},
        "bulb": {"type": "point", "position": [3, -2, 4], "intensity": 40.0},
        "sky": {"type": "envmap", "bitmap": mi.Bitmap(sky)},
    })  # fmt: skip


def shifted(matrix, amount):
    return mi.Transform4f().translate(mi.Vector3f(1, 0.5, 0.7) * amount) @ matrix


def turned(matrix, amount):
    return mi.Transform4f().rotate([0.6, 0, 0.8], 15 * amount) @ matrix


def added(factor):
    return lambda value, amount: value + factor * amount


def slid(positions, amount):
    return dr.ravel(dr.unravel(mi.Point3f, positions) + mi.Vector3f(1, 0.5, 0.7) * amount)


def check(scene, key, change, tolerance=0.12, spp=256, step=0.04):
    """Forward mode against differences, pixel by pixel; and reverse mode, with its seed, against that."""
    params = mi.traverse(scene)
    start = type(params[key])(params[key])

    def picture(amount, spp):
        params.update({key: change(start, amount)})
        return mi.render(scene, params, spp=spp, seed=1)

    above, below = (np.array(picture(dr.opaque(mi.Float, end), 8 * spp)) for end in (step, -step))
    expected, amount = (above - below) / (2 * step), dr.opaque(mi.Float, 0)
    dr.enable_grad(amount)
    image = picture(amount, spp)
    dr.forward(amount)
    found = np.array(dr.grad(image))
    assert np.linalg.norm(found - expected) < tolerance * np.linalg.norm(expected)
    assert np.sum(found * expected) == pytest.approx(np.sum(expected**2), rel=0.04)

    dr.clear_grad(amount)
    dr.backward(dr.sum(picture(amount, spp) * mi.TensorXf(expected), axis=None))
    assert dr.grad(amount)[0] == pytest.approx(np.sum(found * expected), rel=2e-3)


@pytest.mark.parametrize(
    ("sensor", "key", "change"),
    [
        (camera(), "to_world", shifted),
        (camera(), "to_world", turned),
        (camera(sample_border=True), "to_world", shifted),
        (camera(), "x_fov", added(20)),
        (camera(), "principal_point_offset_y", added(0.2)),
        (camera("orthographic"), "to_world", turned),
        (camera("thinlens"), "to_world", shifted),
        (batch(sample_border=True), "right.to_world", shifted),
    ],
)
@pytest.mark.many_samples
def test_a_cameras_derivative_is_whole(sensor, key, change):
    check(yard(sensor), f"camera.{key}", change)


@pytest.mark.parametrize("settings", [CROP, BOX | CROP])
@pytest.mark.many_samples
def test_the_picture_drifts_through_walls(settings):
    check(yard(camera(**settings)), "camera.to_world", shifted, spp=2048, step=0.02)


@pytest.mark.many_samples
def test_a_wider_aperture_blurs():
    check(yard(camera("thinlens")), "camera.aperture_radius", added(1), tolerance=0.2, spp=512, step=0.08)


@pytest.mark.parametrize("ball", [{"type": "conductor"}, {"type": "roughconductor", "alpha": 0.2}])
@pytest.mark.many_samples
def test_reflections_move_with_the_eye(ball):
    close = camera(**CROP) | {"to_world": T().look_at([1.5, -2, 1.5], [0.6, -0.3, 0.5], [0, 0, 1])}
    orbit = T().translate([0.6, -0.3, 0.5])

    def orbited(matrix, amount):
        return mi.Transform4f(orbit) @ turned(mi.Transform4f(orbit.inverse()) @ matrix, 3 * amount)

    check(yard(close, ball), "camera.to_world", orbited, tolerance=0.2, spp=2048, step=0.02)


@pytest.mark.many_samples
def test_depth_changes_with_the_eye():
    check(yard(camera(), integrator="depth"), "camera.to_world", shifted)


def floating(sensor, thing, **settings):
    """A convex thing under two lamps has no shadows."""
    return mi.load_dict({
        "type": "scene",
        "integrator": {"type": "direct_projective", "sppi": 0, **settings},
        "camera": sensor,
        "thing": thing,
        "sun": {"type": "directional", "direction": [-1, 1, -2], "irradiance": 5.0},
        "sky": {"type": "constant", "radiance": 0.3},
    })  # fmt: skip


CUBE = {"type": "cube", "to_world": T().translate([0.7, 0, 0.5]).rotate([0, 0, 1], 35).scale(0.9)}


@pytest.mark.parametrize(
    "sensor",
    [
        camera(),
        camera(sample_border=True),
        camera(**CROP),
        camera("orthographic"),
        camera("thinlens"),
        batch(),
    ],
)
@pytest.mark.many_samples
def test_silhouettes_and_creases_move_with_a_cube(sensor):
    check(floating(sensor, CUBE), "thing.vertex_positions", slid)


@pytest.mark.many_samples
def test_a_stretched_instances_silhouette_moves_with_it():
    group = {"type": "shapegroup", "ball": {"type": "sphere"}}
    thing = {"type": "instance", "group": group, "to_world": T().rotate([0, 1, 0], 30).scale([1.5, 1, 0.7])}
    check(floating(camera(), thing), "thing.to_world", shifted)


def octahedron(folder):
    """Its smooth normals are far from its faces'."""
    corners = [f"v {x} {y} {z}" for x, y, z in 1.5 * np.vstack([np.eye(3), -np.eye(3)])]
    faces = ["f " + " ".join(face) for face in ("123", "243", "453", "513", "216", "426", "546", "156")]
    (folder / "thing.obj").write_text("\n".join(corners + faces))
    return {"type": "obj", "filename": str(folder / "thing.obj")}


@pytest.mark.many_samples
def test_each_face_of_a_smooth_mesh_takes_its_horizon_along(tmp_path):
    """The sun lights one face and not the next, whatever their common normal."""
    check(floating(camera(pixel_format="rgb"), octahedron(tmp_path)), "thing.vertex_positions", slid)


@pytest.mark.many_samples
def test_the_line_where_a_smooth_normal_turns_away_moves_too(tmp_path):
    mesh = octahedron(tmp_path) | {
        "emitter": {"type": "area"},
        "bsdf": {"type": "diffuse", "reflectance": 0.0},
    }

    def stretched(positions, amount):
        return dr.ravel(dr.unravel(mi.Point3f, positions) * (1 + mi.Vector3f(1, 0, 0.5) * amount))

    check(floating(camera(pixel_format="rgb"), mesh), "thing.vertex_positions", stretched)


def fine_ball(rows, distance):
    """Of radius 1 and albedo 0.8, under a white sky, and seen alike from any distance."""
    theta, phi = np.meshgrid(
        np.linspace(0, np.pi, rows + 1), np.arange(2 * rows) * np.pi / rows, indexing="ij"
    )
    positions = np.stack([np.sin(theta) * np.cos(phi), np.sin(theta) * np.sin(phi), np.cos(theta)], -1)
    a = np.arange(theta.size).reshape(theta.shape)
    b = np.roll(a, -1, 1)
    faces = [np.stack([a[:-2], a[1:-1], b[1:-1]], -1), np.stack([a[1:-1], b[2:], b[1:-1]], -1)]
    props = mi.Properties()
    props["bsdf"] = mi.load_dict({"type": "diffuse", "reflectance": 0.8})
    ball = filled_mesh(
        positions.reshape(-1, 3), np.reshape(faces, (-1, 3)), has_vertex_normals=True, props=props
    )
    pose = T().look_at(np.array([0.48, -0.64, 0.6]) * distance, [0, 0, 0], [0, 0, 1]).scale([2, 2, 1])
    return mi.load_dict({
        "type": "scene",
        "integrator": {"type": "direct_projective", "sppi": 0},
        "camera": camera("orthographic") | {"to_world": pose},
        "thing": ball,
        "sky": {"type": "constant"},
    })  # fmt: skip


def slope_of_growth(scene, spp):
    params, scale = mi.traverse(scene), mi.Float(1)
    dr.enable_grad(scale)
    params.update({"thing.vertex_positions": params["thing.vertex_positions"] * scale})
    dr.backward(dr.mean(mi.render(scene, params, spp=spp)[..., 1], axis=None))
    return dr.grad(scale)[0]


@pytest.mark.many_samples
@pytest.mark.parametrize(("rows", "distance"), [(24, 100), (64, 30), (64, 100), (200, 10)])
def test_a_turn_that_hugs_the_silhouette_counts_once(rows, distance):
    """The ball's disc covers π/16 of the film, and is 0.2 darker than the sky."""
    assert slope_of_growth(fine_ball(rows, distance), 2048) == pytest.approx(-0.2 * np.pi / 8, rel=0.1)


def test_faces_too_fine_for_their_distance_draw_one_warning(run_script):
    done = run_script(f"""
        import sys
        sys.path[:0] = {sys.path!r}
        from test_seen_gradients import *
        mi.set_variant("llvm_ad_rgb")
        for distance in 100, 2000, 2000:
            slope_of_growth(fine_ball(24, distance), 1)
            print(distance, flush=True)
    """)
    assert ["rounding" in line for line in done.stdout.splitlines()] == [False, True, False, False]


def alpha_slope(scene, **options):
    params = mi.traverse(scene)
    scale = mi.Float(1)
    dr.enable_grad(scale)
    params.update({"thing.to_world": params["thing.to_world"] @ mi.Transform4f().scale(scale)})
    dr.backward(dr.sum(mi.render(scene, params, **options)[..., 3], axis=None))
    return dr.grad(scale)[0]


def test_a_growing_ball_covers_the_area_that_it_should():
    ball = {"type": "sphere", "center": [0, 0, 0.4]}
    radius = SIZE / 4.4  # in pixels
    found = alpha_slope(floating(camera("orthographic", **BOX), ball), spp=4)
    assert found == pytest.approx(2 * np.pi * radius**2, rel=2e-3)
    assert alpha_slope(floating(camera("orthographic", **BOX), ball, sppp=0), spp=4) == 0


@pytest.mark.parametrize("key", ["principal_point_offset_x", "to_world"])
def test_an_edge_between_two_pixels_is_not_lost(key):
    """A card covers half of the view, which is 2 wide where it stands."""
    card = {"type": "rectangle", "to_world": T().translate([5, 0, 1]).scale(5)}
    scene = floating(camera(**BOX) | {"fov": 90, "to_world": T()}, card)
    params, amount = mi.traverse(scene), mi.Float(0)
    dr.enable_grad(amount)
    pose = mi.Transform4f().translate([-2 * amount, 0, 0])
    params.update({f"camera.{key}": pose if key == "to_world" else amount})
    dr.backward(dr.mean(mi.render(scene, params, spp=4)[..., 3], axis=None))
    assert dr.grad(amount)[0] == pytest.approx(-1, rel=0.01)


def test_a_sensor_that_is_no_camera_is_refused():
    meter = {"type": "radiancemeter", "to_world": POSE, "film": film(width=1, height=1)}
    with pytest.raises(RuntimeError, match=r"thing\.to_world.*radiancemeter.*sppp"):
        alpha_slope(floating(meter, {"type": "sphere"}))


@pytest.mark.parametrize(
    ("integrator", "key", "words"), [("ptracer", "x_fov", "ptracer"), ("direct", "near_clip", "cuts")]
)
def test_what_a_camera_lacks_is_refused(integrator, key, words):
    scene = yard(camera(), integrator=integrator)
    params = mi.traverse(scene)
    value = mi.Float(params[f"camera.{key}"])
    dr.enable_grad(value)
    params.update({f"camera.{key}": value})
    with pytest.raises(RuntimeError, match=rf"camera\.{key}.*{words}"):
        dr.backward(mi.render(scene, params, spp=1))
