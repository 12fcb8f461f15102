"""A scene's emitters, taken together."""

import numpy as np
import pytest
from backlight import jit as dr
from backlight import render as mi


def bulbs(weights, **more):
    lights = {
        f"bulb{i:03}": {"type": "point", "position": [i, 0, 1], "sampling_weight": w}
        for i, w in enumerate(weights)
    }
    return mi.load_dict({"type": "scene"} | lights | more)


def evenly(count):
    return (dr.arange(mi.Float, count) + 0.5) / count


@pytest.mark.parametrize("count", [1, 2, 7, 60])
def test_lights_are_chosen_by_their_weights(count):
    weights = np.exp(np.random.default_rng(count).uniform(-3, 3, count)) * (np.arange(count) % 3 != 1)
    scene, chances, draws = bulbs(weights.tolist()), weights / weights.sum(), 1 << 16
    ds, _ = scene.sample_emitter_direction(mi.Interaction3f(), [evenly(draws), 0], False)
    chosen = np.array(ds.p.x).astype(int)
    assert np.allclose(np.bincount(chosen, minlength=count) / draws, chances, atol=count / draws)
    assert np.allclose(ds.pdf, chances[chosen]) and chances[chosen].all()
    assert dr.all(ds.emitter == dr.gather(mi.EmitterPtr, scene.emitters_dr(), mi.UInt32(chosen)))
    assert np.allclose(ds.emitter.sampling_weight(), weights[chosen])
    assert np.allclose(scene.pdf_emitter(dr.arange(mi.UInt32, count)), chances)


def test_an_index_comes_with_its_weight_and_the_rest_of_its_number(variant):
    index, weight, rest = bulbs([1, 0, 3]).sample_emitter(0.625)
    assert index == 2 and dr.allclose(weight, 4 / 3) and dr.allclose(rest, 0.5)


def test_a_scene_without_lights_gives_zeros(variant):
    scene = bulbs([], ball={"type": "sphere"})
    ds, weight = scene.sample_emitter_direction(mi.Interaction3f(), 0.5)
    assert (
        ds.pdf == 0
        and dr.allclose(weight, 0)
        and dr.allclose(scene.sample_emitter_ray(0, 0.5, 0.5, 0.5)[1], 0)
    )
    assert scene.environment() is None and scene.sample_emitter(0.5)[0] == 0xFFFFFFFF


@pytest.mark.parametrize(
    "light", [{"type": "point", "position": [0, 0, 500]}, {"type": "directional", "direction": [0, 0, -1]}]
)
def test_a_shadow_takes_away_the_weight_and_the_density(light):
    scene = bulbs([], light=light, cloud={"type": "sphere", "center": [0, 0, 400]})
    ground = mi.Interaction3f(p=[[0, 10], 0, 0], n=[0, 0, 1])
    ds, weight = scene.sample_emitter_direction(ground, 0.5)
    assert list(ds.pdf) == [0, 1] and list(weight.x > 0) == [False, True]
    assert dr.all(scene.sample_emitter_direction(ground, 0.5, test_visibility=False)[1].x > 0)


def test_rays_carry_the_power_of_all_the_lights():
    scene = bulbs(
        [1], panel={"type": "rectangle", "glow": {"type": "area", "radiance": 2, "sampling_weight": 3}}
    )
    ray, weight, emitter = scene.sample_emitter_ray(0, evenly(64), 0.5, 0.5)
    assert dr.allclose(dr.mean(weight.x), 4 * np.pi + 8 * np.pi)
    assert dr.all((ray.o.z == 1) == mi.has_flag(emitter.flags(), mi.EmitterFlags.DeltaPosition))
    ps, area = emitter.sample_position(0, 0.5)
    assert dr.allclose(area, dr.select(ps.delta, 1.0, 4.0)) and dr.allclose(ps.p, ray.o, atol=1e-3)


def test_a_sample_taken_without_gradients_is_evaluated_with_them():
    scene = bulbs([1], sky={"type": "constant"})
    params, point = mi.traverse(scene), mi.Interaction3f(p=[0, 0, -1])
    ds, _ = scene.sample_emitter_direction(point, [[0.25, 0.75], 0.5])
    keys = "bulb000.position", "bulb000.intensity.value", "sky.radiance.value"
    dr.enable_grad(point.p, [params[key] for key in keys])
    params.update()
    dr.backward(scene.eval_emitter_direction(point, ds).x)
    position, intensity, radiance = (dr.grad(params[key]) for key in keys)
    assert dr.allclose(position, [0, 0, -0.25]) and dr.allclose(dr.grad(point.p), [0, 0, 0.25])
    assert dr.allclose(intensity, 0.25) and dr.allclose(radiance, 1)
