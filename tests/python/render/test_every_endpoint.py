"""What every emitter and sensor in the plugin list must satisfy. One without an example gets its defaults."""

import numpy as np
import pytest
from backlight import jit as dr
from backlight import render as mi
from backlight.render._objects import plugins as plugins_of

COUNT = 1 << 16
PROBE = 0.8  # the radius of a ball at the origin, through which light is counted


def pose(origin=(0.5, 1, 3)):
    return mi.ScalarTransform4f().look_at(origin, [0.1, 0, 0], [0.2, 1, 0])


def picture(height, width):
    texels = np.random.default_rng(1).random((height, width, 3), np.float32) + 0.1
    texels[1:3, 2:4] = 0
    return mi.Bitmap(texels)


def examples(name):
    film = {"type": "hdrfilm", "width": 12, "height": 8}
    crop = film | {"crop_offset_x": 3, "crop_offset_y": 1, "crop_width": 7, "crop_height": 5}
    pixel = {"type": "hdrfilm", "width": 1, "height": 1, "rfilter": {"type": "box"}}
    slide = {"type": "bitmap", "bitmap": picture(4, 6), "raw": True}
    colour = {"type": "rgb", "value": [1, 2, 3]}
    stretched = pose().scale([1, 1.3, 0.8])
    camera = {"to_world": pose(), "fov": 35, "film": crop}
    views = {f"view{i}": camera | {"type": "perspective", "to_world": pose([i, 1, 3])} for i in range(3)}
    return {
        "area": {"radiance": slide},
        "directional": {"irradiance": colour, "to_world": pose()},
        "envmap": {"bitmap": picture(6, 8), "scale": 2, "to_world": stretched},
        "point": {"intensity": colour, "position": [0.5, 1, 1.5]},
        "projector": {"irradiance": slide, "scale": 2, "fov": 30, "to_world": stretched},
        "spot": {"intensity": colour, "cutoff_angle": 16, "beam_width": 5, "to_world": stretched},
        "perspective": camera | {"principal_point_offset_x": 0.1, "principal_point_offset_y": -0.05},
        "thinlens": camera | {"aperture_radius": 0.4, "focus_distance": 2},
        "orthographic": {"to_world": stretched, "film": crop},
        "batch": views | {"film": crop},
        "distant": {"to_world": pose(), "film": pixel},
        "radiancemeter": {"to_world": pose(), "film": pixel},
        "irradiancemeter": {"film": pixel},
    }.get(name, {}) | {"type": name}


def stage(plugin):
    """A scene that holds it, on a panel if it needs a shape. Two specks give the scene its size."""
    thing = examples(plugin.name)
    if any(field.name == "shape" for field in plugin.fields):
        thing = {"type": "rectangle", "to_world": pose([0.3, 0.5, 1.5]).scale(0.6), "it": thing}
    specks = {f"speck{x}": {"type": "sphere", "center": [x, 0, 0], "radius": 1e-3} for x in (-1, 1)}
    scene = mi.load_dict({"type": "scene", "thing": thing} | specks)
    return scene, (scene.emitters() if plugin.kind == "emitter" else scene.sensors())[0]


def every(*kinds):
    plugins = [plugin for kind in kinds for plugin in plugins_of(kind)]
    return pytest.mark.parametrize("plugin", plugins, ids=lambda plugin: plugin.name)


def square(seed, count=COUNT):
    return mi.Point2f(np.random.default_rng(seed).random((2, count), np.float32))


def at(points):
    return mi.Interaction3f(p=mi.Point3f(points))


def on_probe(seed, count=COUNT):
    normals = np.random.default_rng(seed).normal(size=(3, count))
    return (PROBE * normals / np.linalg.norm(normals, axis=0)).astype(np.float32)


def wide(value, count=COUNT):
    return np.broadcast_to(np.array(value, np.float64), (*np.shape(value)[:-1], count))


def histogram(points, weights):
    """The mean weight that lands on each of 64 parts of the probe, and the variance of that mean."""
    parts = np.ravel_multi_index(np.clip((points / PROBE + 1) * 2, 0, 3).astype(int), (4, 4, 4))
    mean, squares = (np.bincount(parts, weights**power, 64) / COUNT for power in (1, 2))
    return mean, (squares - mean**2) / COUNT


def counted_by_rays(endpoint):
    ray, weight = endpoint.sample_ray(0, 0, square(1), square(2))
    o, d = wide(ray.o), wide(ray.d)
    middle = -np.sum(o * d, axis=0)
    chord = PROBE**2 - np.sum((o + middle * d) ** 2, axis=0)
    t = middle - np.sqrt(np.maximum(chord, 0))
    return histogram(o + t * d, np.where((chord > 0) & (t > 0), wide(weight).mean(axis=0), 0))


def counted_by_samples(endpoint):
    points = on_probe(3)
    ds, weight = endpoint.sample_direction(at(points), square(4))
    cosine = np.maximum(np.sum(wide(ds.d) * points, axis=0) / PROBE, 0)
    return histogram(points, wide(weight).mean(axis=0) * cosine * 4 * np.pi * PROBE**2)


def assert_carries_what_is_sampled(endpoint):
    """A chi-square test between two weighted histograms, and a sharper one of their totals."""
    (first, first_variance), (second, second_variance) = (
        counted_by_rays(endpoint),
        counted_by_samples(endpoint),
    )
    variance = first_variance + second_variance
    used = second > second.sum() / 500
    assert used.sum() >= 4
    chi_square = np.sum((first - second)[used] ** 2 / variance[used])
    assert chi_square < used.sum() + 5 * np.sqrt(2 * used.sum())
    assert abs(first.sum() - second.sum()) < 4 * np.sqrt(variance.sum()) < 0.15 * second.sum()


NEVER_SAMPLED = {"directionalarea", "distant", "radiancemeter"}  # these have closed forms in the other files


@every("emitter", "sensor")
def test_rays_carry_what_samples_of_directions_find(plugin):
    _scene, endpoint = stage(plugin)
    if plugin.name not in NEVER_SAMPLED:
        assert_carries_what_is_sampled(endpoint)
    elif plugin.kind == "emitter":
        assert not counted_by_samples(endpoint)[0].any() and counted_by_rays(endpoint)[0].any()
    else:
        with pytest.raises(RuntimeError, match="sample_direction"):
            counted_by_samples(endpoint)


@every("emitter")
def test_directions_follow_the_pdf(plugin):
    scene, emitter = stage(plugin)
    origin = at([0.1, -0.2, 0.3])

    def sample(u):
        ds = emitter.sample_direction(origin, u)[0]
        return ds.d, dr.select(ds.pdf > 0, 1.0, 0.0)

    def pdf(direction):
        si = scene.ray_intersect(mi.Ray3f(origin.p, direction))
        return scene.pdf_emitter_direction(origin, mi.DirectionSample3f(scene, si, origin))

    if mi.has_flag(emitter.flags(), mi.EmitterFlags.Delta):
        assert not np.any(pdf(sample(square(5, 16))[0]))
    else:
        test = mi.chi2.ChiSquareTest(mi.chi2.SphericalDomain(), sample, pdf, 2, COUNT, res=11, ires=32)
        assert test.run(quiet=True), test.messages


@every("emitter")
def test_a_sample_agrees_with_eval_and_pdf(plugin):
    scene, emitter = stage(plugin)
    it = at(on_probe(6, 256))
    ds, weight = emitter.sample_direction(it, square(7, 256))
    found = wide(ds.pdf, 256) > 0
    radiance = wide(weight * ds.pdf, 256)[:, found]
    assert np.allclose(wide(emitter.eval_direction(it, ds), 256)[:, found], radiance, rtol=1e-3, atol=1e-4)
    if not mi.has_flag(emitter.flags(), mi.EmitterFlags.Delta):
        met = emitter.eval(scene.ray_intersect(it.spawn_ray(ds.d)))
        assert np.allclose(wide(met, 256)[:, found], radiance, rtol=1e-3, atol=1e-4)
        assert np.allclose(emitter.pdf_direction(it, ds), ds.pdf, rtol=2e-3)


def nudged(value, amount):
    if isinstance(value, mi.Transform4f):
        return value @ mi.Transform4f().translate(amount * mi.Vector3f(1, 2, 3)).rotate(
            [0.6, 0, 0.8], 20 * amount
        )
    return value * (1 + amount) + 0.3 * amount


def outputs(plugin, endpoint, it, ds, key):
    """What should change smoothly with that parameter, and is meant to have its derivative."""
    found = [endpoint.eval_direction(it, ds)] if plugin.kind == "emitter" else []
    if key in ("data", "cutoff_angle"):  # samples follow these, but are held fixed under differentiation
        return found
    ray, weight = endpoint.sample_ray(0, 0, square(8, 32), square(9, 32))
    sample, value = endpoint.sample_direction(it, square(10, 32))
    return [*found, ray.o, ray.d, weight, sample.d, sample.uv, value]


@every("emitter", "sensor")
def test_gradients_match_finite_differences(plugin):
    _scene, endpoint = stage(plugin)
    params = mi.traverse(endpoint)
    idle = ("sampling_weight", "shutter_open", "shutter_open_time", "size", "offset", "to_uv", "far_clip")
    start = {key: type(value)(value) for key, value in params if not key.endswith(idle)}
    if not start:
        pytest.skip("it has no parameter with a gradient")
    it = at(on_probe(11, 32) * 0.6)
    ds = endpoint.sample_direction(it, square(10, 32))[0]

    def evaluate(key, amount):
        params[key] = nudged(start[key], amount)
        params.update()
        return outputs(plugin, endpoint, it, ds, key)

    for key in start:
        step, amount = 2e-3, mi.Float(0)
        above, below = ([wide(value, 32) for value in evaluate(key, side)] for side in (step, -step))
        dr.enable_grad(amount)
        values = evaluate(key, amount)
        dr.set_grad(amount, 1)
        for tangent, high, low in zip(dr.forward_to(values), above, below, strict=True):
            noise = 1e-3 * (1e-2 + abs(high).max())
            agrees = np.isclose(wide(tangent, 32), (high - low) / (2 * step), rtol=0.03, atol=noise)
            assert agrees.mean() > 0.9, key  # a few points cross a kink or an edge within the step
        assert not all(map(np.array_equal, above, below)), key
        evaluate(key, 0)
