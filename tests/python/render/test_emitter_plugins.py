"""Each built-in emitter against its closed form."""

import numpy as np
import pytest
from backlight import jit as dr
from backlight import render as mi

WIDTH, HEIGHT = 8, 6


def at(*point):
    return mi.Interaction3f(p=mi.Point3f(*point))


def square(count, seed=0):
    return mi.Point2f(np.random.default_rng(seed).random((2, count), np.float32))


def grid(side):
    return mi.Point2f((np.mgrid[:side, :side].reshape(2, -1).astype(np.float32) + 0.5) / side)


def near(found, expected, rtol=1e-5):
    return np.allclose(np.array(found).T, expected, rtol=rtol, atol=1e-6)


def sky(texels, **more):
    return mi.load_dict({"type": "envmap", "bitmap": mi.Bitmap(np.float32(texels))} | more)


def weather():
    """Noise with black patches, and a sun at the seam."""
    texels = np.random.default_rng(5).random((HEIGHT, WIDTH, 3))
    texels[1:3, 3:6], texels[2, 0, 1] = 0, 20
    return texels


def seen(emitter, directions):
    return emitter.eval(mi.SurfaceInteraction3f(wi=-mi.Vector3f(np.float32(directions))))


def test_a_point_light_falls_off_with_the_square(variant):
    bulb = mi.load_dict(
        {"type": "point", "position": [1, 2, 3], "intensity": {"type": "rgb", "value": [25, 50, 0]}}
    )
    ds, weight = bulb.sample_direction(at(1, -1, -1), 0.5)
    assert ds.delta and ds.pdf == 1 and ds.dist == 5 and ds.emitter == bulb
    assert near(ds.d, [0, 0.6, 0.8]) and near(weight, [1, 2, 0])
    ds, weight = bulb.sample_direction(at(1, 2, 3), 0.5)
    assert ds.pdf == 0 and near(weight, 0)
    assert near(bulb.sample_position(0, 0.5)[0].p, [1, 2, 3]) and near(bulb.bbox().max, [1, 2, 3])


def test_a_directional_light_comes_from_beyond_the_scene():
    sun = {"type": "directional", "irradiance": 3, "direction": [0, -3, 4]}
    scene = mi.load_dict({"type": "scene", "sun": sun, "ball": {"type": "sphere", "radius": 10}})
    for emitter in scene.emitters()[0], scene.emitters_dr():
        ds, weight = emitter.sample_direction(at(0, 0, 0), 0.5)
        assert ds.delta and ds.pdf == 1 and near(ds.d, [0, 0.6, -0.8]) and near(weight, 3)
        assert ds.dist > 20 and near(emitter.sample_ray(0, 0, 0.5, 0.5)[1], 3 * np.pi * 300, 1e-3)


def test_a_spot_fades_evenly_with_the_angle():
    spot = mi.load_dict({"type": "spot", "cutoff_angle": 40, "intensity": 8})
    theta = np.radians([0, 29, 32, 35, 41, 170], dtype=np.float32)
    weight = spot.sample_direction(at(2 * np.sin(theta), 0, 2 * np.cos(theta)), 0.5)[1]
    assert near(weight.x, [2, 2, 1.6, 1, 0, 0], 1e-4)


def test_a_spot_with_a_hard_edge_refuses_the_gradient_of_its_cutoff():
    params = mi.traverse(mi.load_dict({"type": "spot", "cutoff_angle": 20, "beam_width": 20}))
    dr.enable_grad(params["cutoff_angle"])
    with pytest.raises(RuntimeError, match='"cutoff_angle" has no gradient'):
        params.update()


def test_a_projector_throws_its_picture_on_a_wall_at_depth_1():
    texels = np.random.default_rng(2).random((2, 4, 3), np.float32)
    slide = {"type": "bitmap", "bitmap": mi.Bitmap(texels), "raw": True, "filter_type": "nearest"}
    projector = mi.load_dict({"type": "projector", "fov": 90, "scale": 2, "irradiance": slide})
    y, x = np.mgrid[0.25:-0.5:-0.5, 0.75:-1:-0.5].reshape(2, -1).astype(np.float32)
    ds, weight = projector.sample_direction(at(x, y, 1), 0.5)
    assert near(weight * -ds.d.z / np.pi, 2 * texels.reshape(-1, 3))
    assert near(projector.sample_direction(at(0, [0.6, 0], [1, -1]), 0.5)[1], 0)


def test_a_directional_area_shines_its_power_along_its_normal():
    panel = mi.load_dict({"type": "rectangle", "glow": {"type": "directionalarea", "radiance": 3}})
    ray, weight = panel.emitter().sample_ray(0, 0, grid(8), square(64))
    assert near(ray.d, [0, 0, 1]) and near(weight, 12) and dr.all(ray.o.z > 0)
    assert (np.histogram2d(ray.o.x, ray.o.y, 2, [[-1, 1], [-1, 1]])[0] == 16).all()


SQUARE = 4 / np.sqrt(5) * np.arctan(1 / np.sqrt(5))  # of side 2, from 2 along its axis


@pytest.mark.parametrize(
    ("shape", "flipped", "point", "expected"),
    [
        ("rectangle", True, [0, 0, -2], SQUARE),
        ("rectangle", False, [0, 0, -2], 0),
        ("cube", False, [0, 0, -3], SQUARE),
        ("cube", True, [0.2, 0, -0.3], np.pi),
        ("sphere", False, [0, 0, -1.5], np.pi / 2.25),
        ("sphere", False, [3, 0, -4], np.pi / 25 * 0.8),
        ("sphere", False, [0, 0, -1e5], np.pi * 1e-10),
        ("sphere", True, [0.3, 0.1, -0.4], np.pi),
        ("sphere", True, [0, 0, -1], np.pi),
    ],
)
def test_area_lights_give_the_irradiance_of_their_closed_forms(shape, flipped, point, expected):
    lamp = mi.load_dict({"type": shape, "flip_normals": flipped, "glow": {"type": "area"}})
    ds, weight = lamp.emitter().sample_direction(at(dr.opaque(mi.Point3f, point)), grid(150))
    assert np.mean(np.array(weight.x * dr.maximum(ds.d.z, 0))) == pytest.approx(expected, rel=0.01, abs=0)


def test_an_area_light_reads_its_texture_at_the_sampled_point():
    lamp = mi.load_dict({"type": "rectangle", "glow": {"type": "area", "radiance": {"type": "checkerboard"}}})
    ds, weight = lamp.emitter().sample_direction(at(1, 1, 1), square(200))
    assert near(weight.x * ds.pdf, np.where(ds.p.x * ds.p.y > 0, 0.4, 0.2))


def test_an_area_light_without_a_shape_has_no_samples():
    bare = mi.load_dict({"type": "area", "radiance": 2})
    ds, weight = bare.sample_direction(at(0, 0, 1), 0.5)
    assert ds.pdf == 0 and near(weight, 0) and near(bare.sample_ray(0, 0, 0.5, 0.5)[1], 0)
    assert near(bare.eval(mi.SurfaceInteraction3f(t=1, wi=[0, 0, [1, -1]])).x, [2, 0])


def test_an_envmap_lies_as_in_mitsuba():
    texels = weather()
    y, x = np.mgrid[1 : HEIGHT - 1, : 2 * WIDTH].reshape(2, -1)
    theta, phi = np.pi * y / (HEIGHT - 1), np.pi * (x + 1) / WIDTH
    directions = [np.sin(phi) * np.sin(theta), np.cos(theta), -np.cos(phi) * np.sin(theta)]
    expected = texels[y, x // 2] + texels[y, (x + 1) // 2 % WIDTH]
    assert np.allclose(np.array(seen(sky(texels, scale=2), directions)).T, expected, atol=1e-4)
    poles = mi.DirectionSample3f(d=[0, [1, -1], 0])
    assert np.isfinite(sky(texels).pdf_direction(at(0), poles)).all()


@pytest.mark.parametrize(
    ("texels", "compensated"), [(weather(), True), (0 * weather(), False), (0 * weather() + 1, True)]
)
def test_a_compensated_or_black_envmap_is_sampled_by_its_pdf(texels, compensated):
    emitter = sky(texels, mis_compensation=compensated)
    test = mi.chi2.ChiSquareTest(
        mi.chi2.SphericalDomain(),
        lambda u: emitter.sample_direction(at(0), u)[0].d,
        lambda d: emitter.pdf_direction(at(0), mi.DirectionSample3f(d=d)),
        sample_count=50000,
        res=11,
        ires=16,
    )
    assert test.run(quiet=True), test.messages


def test_an_envmap_is_sampled_in_proportion_to_its_luminance():
    index = np.arange(64 * 128).reshape(64, 128, 1)
    weight = np.array(sky(np.where(index % 5, 0.1, index % 97)).sample_direction(at(0), square(20000))[1].y)
    assert weight.var() < 0.01 * weight.mean() ** 2


def test_an_envmap_can_be_resized_and_never_reads_its_margin():
    emitter = sky(weather())
    params = mi.traverse(emitter)
    params["data"] = np.pad(np.full((4, 3, 3), 2, np.float32), [(0, 0), (1, 1), (0, 0)], constant_values=1e6)
    params.update()
    ds, weight = emitter.sample_direction(at(0), square(1000))
    assert near(weight * ds.pdf, 2, 1e-4) and near(seen(emitter, ds.d), 2, 1e-4)
    for shape, message in ((4, 5, 1), "has 1 channels"), ((2, 5, 3), "has the shape"):
        params["data"] = np.ones(shape, np.float32)
        with pytest.raises(RuntimeError, match=message):
            params.update()
    assert near(seen(emitter, ds.d), 2, 1e-4)


def test_light_samples_alone_give_black_texels_their_gradient():
    emitter = sky(np.minimum(weather(), 1))
    params = mi.traverse(emitter)
    dr.enable_grad(params["data"])
    params.update()
    dr.backward(dr.mean(emitter.sample_direction(at(0), grid(600))[1].x))
    step = np.pi / (HEIGHT - 1)
    tent = 2 * np.pi / WIDTH * np.sin(2 * step) * (2 - 2 * np.cos(step)) / step  # its solid angle, in row 2
    assert near(np.array(dr.grad(params["data"]))[2, 1:-1, 0], tent, 0.1)


@pytest.mark.parametrize(
    ("description", "message"),
    [
        ({"type": "spot", "texture": 0.5}, "must vary"),
        ({"type": "spot", "intensity": {"type": "checkerboard"}}, "needs one colour"),
        ({"type": "spot", "cutoff_angle": 200}, "must lie in"),
        ({"type": "projector", "fov": 30, "focal_length": "30mm"}, "focal_length"),
        ({"type": "projector", "to_world": np.diag([1.0, 0, 1, 1])}, "singular"),
        ({"type": "directional", "direction": [0, 0, 0]}, "direction is zero"),
    ],
)
def test_a_faulty_emitter_is_refused(description, message):
    if "to_world" in description:
        description = description | {"to_world": mi.ScalarTransform4f(description["to_world"].tolist())}
    with pytest.raises(RuntimeError, match=message):
        mi.load_dict(description)


def test_a_spots_angles_have_gradients_in_pictures():
    pose = mi.ScalarTransform4f().look_at([0, 0, 2], [0, 0, 0], [0, 1, 0])
    camera = {"type": "perspective", "to_world": pose, "film": {"type": "hdrfilm", "width": 8, "height": 8}}
    spot = {"type": "spot", "to_world": pose, "cutoff_angle": 18, "beam_width": 8}
    scene = mi.load_dict(
        {
            "type": "scene",
            "prb": {"type": "prb"},
            "camera": camera,
            "spot": spot,
            "wall": {"type": "rectangle"},
        }
    )
    params, keys = mi.traverse(scene), ["spot.cutoff_angle", "spot.beam_width"]

    def brightness(angles):
        params.update(dict(zip(keys, angles, strict=True)))
        return dr.mean(mi.render(scene, params, spp=256), axis=None)

    start = np.array([18.0, 8.0])
    expected = [
        np.array(brightness(start + step) - brightness(start - step)) / 0.2 for step in 0.1 * np.eye(2)
    ]
    angles = [mi.Float(angle) for angle in start]
    dr.enable_grad(angles)
    dr.backward(brightness(angles))
    assert near(np.ravel(dr.grad(angles)), expected, 0.05)
