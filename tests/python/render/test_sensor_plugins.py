"""Each built-in sensor against its closed form."""

import numpy as np
import pytest
from backlight import jit as dr
from backlight import render as mi

PIXEL = {"type": "hdrfilm", "width": 1, "height": 1, "rfilter": {"type": "box"}}


def film(width, height, **more):
    return {"type": "hdrfilm", "width": width, "height": height, "rfilter": {"type": "box"}} | more


def looking_from(*origin):
    return mi.ScalarTransform4f().look_at(origin, [0, 0, 0], [0, 1, 0])


def ray_at(sensor, position, aperture=0.5):
    return sensor.sample_ray(0, 0, position, aperture)[0]


def square(count, seed=0):
    return mi.Point2f(np.random.default_rng(seed).random((2, count), np.float32))


def near(found, expected, atol=1e-5):
    return np.allclose(np.array(found).T, expected, rtol=1e-5, atol=atol)


@pytest.mark.parametrize(
    ("angle", "size", "edge", "degrees"),
    [
        ({"fov": 50}, (30, 20), (0, 0.5), 50),
        ({"fov": 50, "fov_axis": "y"}, (30, 20), (0.5, 0), 50),
        ({"fov": 50, "fov_axis": "diagonal"}, (30, 20), (0, 0), 50),
        ({"fov": 50, "fov_axis": "smaller"}, (30, 20), (0.5, 0), 50),
        ({"fov": 50, "fov_axis": "smaller"}, (20, 30), (0, 0.5), 50),
        ({"fov": 50, "fov_axis": "larger"}, (30, 20), (0, 0.5), 50),
        ({"fov": 50, "fov_axis": "larger"}, (20, 30), (0.5, 0), 50),
        ({"focal_length": "18mm"}, (36, 24), (0, 0.5), 90),
    ],
)
def test_the_field_of_view_spans_its_axis(angle, size, edge, degrees):
    camera = mi.load_dict({"type": "perspective", "film": film(*size)} | angle)
    assert near(ray_at(camera, edge).d.z, np.cos(np.radians(degrees / 2)))


def test_rays_start_at_the_top_left_and_run_between_the_clip_planes(variant):
    clips = {"near_clip": 2, "far_clip": 10}
    camera = mi.load_dict(
        {"type": "perspective", "fov": 90, "film": film(20, 10), "to_world": looking_from(0, 0, 5)} | clips
    )
    ray = ray_at(camera, 0)
    assert near(dr.norm(ray.d), 1) and near(ray.o, [-2, 1, 3]) and near(ray(ray.maxt), [-10, 5, -5])
    assert (camera.near_clip(), camera.far_clip(), camera.focus_distance()) == (2, 10, 10)
    assert near(camera.projection_transform() @ mi.Point3f(2, 1, 2), [0, 0, 0])


def test_the_principal_point_shifts_the_film():
    camera = mi.load_dict(
        {"type": "perspective", "principal_point_offset_x": 0.25, "principal_point_offset_y": -0.125}
    )
    assert near(ray_at(camera, [0.25, 0.625]).d, [0, 0, 1])


def test_positions_and_differentials_refer_to_the_crop_window():
    whole = mi.load_dict({"type": "perspective", "film": film(20, 10)})
    window = film(20, 10, crop_offset_x=5, crop_offset_y=2, crop_width=10, crop_height=4)
    ray = mi.load_dict({"type": "perspective", "film": window}).sample_ray_differential(0, 0, [0.2, 0.5], 0)[
        0
    ]
    assert ray.has_differentials
    for direction, pixel in (ray.d, [7, 4]), (ray.d_x, [8, 4]), (ray.d_y, [7, 5]):
        assert dr.allclose(direction, ray_at(whole, [pixel[0] / 20, pixel[1] / 10]).d)


@pytest.mark.parametrize(
    "camera",
    [
        {"type": "perspective"},
        {"type": "orthographic"},
        {"type": "thinlens", "aperture_radius": 0.3, "focus_distance": 2},
    ],
)
def test_a_point_of_a_ray_is_sighted_in_its_pixel(camera):
    sensor = mi.load_dict(
        camera | {"to_world": looking_from(1, 2, 3), "film": film(20, 10, crop_offset_x=5, crop_width=8)}
    )
    position, aperture = square(50, 1), square(50, 2)
    ray = ray_at(sensor, position, aperture)
    ds, _ = sensor.sample_direction(mi.Interaction3f(p=ray(3)), aperture)
    assert dr.allclose(ds.uv, position * [8, 10], atol=1e-4) and dr.allclose(ds.d, -ray.d, atol=1e-5)
    assert near(sensor.sample_direction(mi.Interaction3f(p=ray(-3)), aperture)[1], 0)


def test_a_thin_lens_brings_a_pixels_rays_together_at_its_focus():
    lens = {"type": "thinlens", "fov": 90, "aperture_radius": 0.5, "focus_distance": 4, "film": film(2, 2)}
    ray = ray_at(mi.load_dict(lens), [0.25, 0.5], square(200))
    assert near(ray((4 - ray.o.z) / ray.d.z), [2, 0, 4])
    assert 0.48 < np.max(dr.norm(ray(-ray.o.z / ray.d.z))) < 0.5001


def test_an_orthographic_camera_takes_its_size_from_its_transform():
    camera = mi.load_dict(
        {
            "type": "orthographic",
            "to_world": looking_from(0, 0, 5).scale([3, 3, 1]),
            "near_clip": 1,
            "film": film(4, 2),
        }
    )
    ray = ray_at(camera, 0)
    assert near(ray.o, [-3, 1.5, 4]) and near(ray.d, [0, 0, -1])


@pytest.mark.parametrize("count", [1, 3])
def test_a_batch_shows_its_views_side_by_side(count):
    kinds = [{"type": "perspective"}, {"type": "orthographic"}, {"type": "perspective", "fov": 20}]
    views = [
        mi.load_dict(kind | {"to_world": looking_from(i, 1, 4), "film": film(9, 9)})
        for i, kind in enumerate(kinds[:count])
    ]
    batch = mi.load_dict(
        {"type": "batch", "film": film(6 * count, 4)} | {f"v{i}": view for i, view in enumerate(views)}
    )
    assert [list(view.film().size()) for view in views] == [[6, 4]] * count
    u = square(20)
    for i, view in enumerate(views):
        found, expected = ray_at(batch, [(u.x + i) / count, u.y]), ray_at(view, u)
        assert dr.allclose(found.o, expected.o, atol=1e-5) and dr.allclose(found.d, expected.d, atol=1e-5)
    scene = mi.load_dict(
        {
            "type": "scene",
            "path": {"type": "path"},
            "ball": {"type": "sphere", "radius": 0.6, "glow": {"type": "area"}},
        }
    )
    apart = np.hstack([mi.render(scene, sensor=view, spp=512) for view in views[:2]])
    assert (
        np.allclose(np.array(mi.render(scene, sensor=batch, spp=512))[:, :12], apart, atol=0.15)
        and apart.max() > 0.9
    )


def test_a_view_of_a_batch_can_be_moved():
    batch = mi.load_dict(
        {"type": "batch", "film": film(4, 2), "a": {"type": "perspective"}, "b": {"type": "perspective"}}
    )
    params = mi.traverse(batch)
    params["b.to_world"] = looking_from(5, 0, 0)
    params.update()
    assert near(ray_at(batch, [[0.25, 0.75], 0.5]).d, [[0, 0, 1], [-1, 0, 0]])


def measured(sensor, **things):
    return np.array(
        mi.render(
            mi.load_dict({"type": "scene", "integrator": {"type": "path"}, "sensor": sensor} | things),
            spp=4096,
        )
    ).mean()


@pytest.mark.parametrize(
    ("target", "covered"),
    [
        ({}, 2 / np.pi * 0.8),
        ({"target": [0.5, 0, 0]}, 1),
        ({"target": {"type": "disk", "to_world": 2}}, 1 / np.pi),
    ],
)
def test_a_distant_sensor_averages_over_its_target(target, covered):
    if isinstance(target.get("target"), dict):
        target = {"target": target["target"] | {"to_world": mi.ScalarTransform4f().scale(2)}}
    sensor = {"type": "distant", "direction": [3, 0, -4], "film": PIXEL} | target
    assert measured(sensor, panel={"type": "rectangle", "glow": {"type": "area"}}) == pytest.approx(
        covered, abs=0.03
    )


def test_a_radiancemeter_measures_along_its_ray():
    sensor = {"type": "radiancemeter", "origin": [3, 0, 4], "direction": [-3, 0, -4], "film": PIXEL}
    speck = {"type": "sphere", "radius": 0.01, "glow": {"type": "area", "radiance": 7}}
    assert measured(sensor, speck=speck) == pytest.approx(7)


@pytest.mark.parametrize("integrator", ["path", "ptracer"])
def test_an_irradiancemeter_measures_the_light_on_its_shape(integrator):
    meter = {
        "type": "rectangle",
        "to_world": mi.ScalarTransform4f().scale(0.01),
        "meter": {"type": "irradiancemeter", "film": PIXEL},
    }
    ball = {"type": "sphere", "center": [0, 0, 2], "glow": {"type": "area"}}
    assert measured(meter, ball=ball, integrator={"type": integrator}) == pytest.approx(np.pi / 4, rel=0.12)


@pytest.mark.parametrize(
    ("description", "message"),
    [
        ({"type": "thinlens"}, "aperture_radius"),
        ({"type": "perspective", "shutter_open": 2, "shutter_close": 1}, "shutter_close"),
        ({"type": "orthographic", "near_clip": 2, "far_clip": 1}, "must be less than"),
        ({"type": "distant"}, "1 x 1 pixels"),
        ({"type": "distant", "film": PIXEL, "direction": [0, 0, 0]}, "is zero"),
        ({"type": "radiancemeter", "film": PIXEL, "origin": [0, 0, 0]}, "both"),
        ({"type": "batch"}, "at least one"),
        (
            {"type": "batch", "film": film(5, 1), "a": {"type": "perspective"}, "b": {"type": "perspective"}},
            "divisible",
        ),
        ({"type": "batch", "a": {"type": "batch", "b": {"type": "perspective"}}}, "batch"),
        ({"type": "batch", "a": {"type": "sphere"}}, "holds a sensor"),
    ],
)
def test_a_faulty_sensor_is_refused(description, message):
    with pytest.raises(RuntimeError, match=message):
        mi.load_dict(description)
