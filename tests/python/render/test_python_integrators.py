"""Integrators written in Python, against finite differences and the built-in ones."""

import numpy as np
import pytest
from backlight import jit as dr
from backlight import render as mi
from backlight.render._imaging import sampling
from replay import Replay

KEYS = "red.reflectance.value", "light.emitter.radiance.value"
ADJOINT = np.random.default_rng(1).uniform(0.5, 1, (5, 6, 3)).astype("f")


def box(**film):
    scene = mi.cornell_box()
    scene["sensor"]["film"] |= {"width": 6, "height": 5, "rfilter": {"type": "tent"}, **film}
    scene["light"]["to_world"] = scene["light"]["to_world"].scale(4)
    del scene["small-box"], scene["large-box"]
    return mi.load_dict(scene)


def make(cls, **settings):
    mi.register_integrator("mine", cls)
    return mi.load_dict({"type": "mine", **settings})


def scaled(scene, factors):
    params = mi.traverse(scene)
    params.update({key: dr.detach(params[key]) * factor for key, factor in zip(KEYS, factors, strict=True)})
    return params


def slopes(integrator, spp):
    """Of the loss, for a factor on each parameter."""
    scene, factors = box(), [mi.Float(1), mi.Float(1)]
    dr.enable_grad(factors)
    image = mi.render(scene, scaled(scene, factors), integrator=integrator, seed_grad=7, spp=spp)
    dr.backward(image * mi.TensorXf(ADJOINT))
    return np.array(image), np.ravel(dr.grad(factors))


def tangent(integrator, spp):
    """Of the picture, for a factor on the wall."""
    scene, factor = box(), mi.Float(1)
    dr.enable_grad(factor)
    image = mi.render(scene, scaled(scene, [factor, 1]), integrator=integrator, seed_grad=7, spp=spp)
    dr.forward(factor)
    return np.array(dr.grad(image))


def difference(integrator, spp, direction):
    def picture(step):
        scene = box()
        scaled(scene, [1 + step * x for x in direction])
        return np.array(mi.render(scene, integrator=integrator, seed=7, spp=spp))

    return (picture(0.05) - picture(-0.05)) / 0.1


def check_against_differences(integrator, spp):
    wall, light = (difference(integrator, spp, direction) for direction in ([1, 0], [0, 1]))
    assert wall.max() > 0.01
    np.testing.assert_allclose(tangent(integrator, spp), wall, atol=2e-3 * wall.max())
    np.testing.assert_allclose(
        slopes(integrator, spp)[1], [np.sum(x * ADJOINT) for x in (wall, light)], rtol=2e-3
    )


class Albedo(mi.ad.common.ADIntegrator):
    """With the results and only some of the keywords of older releases."""

    def sample(self, scene, sampler, ray, active):
        si = scene.ray_intersect(ray, active)
        seen = si.bsdf().eval_diffuse_reflectance(si) + si.emitter(scene).eval(si)
        return seen * sampler.next_1d(), si.is_valid(), None


def test_replay_in_python_differentiates_its_own_picture():
    check_against_differences(make(Replay, max_depth=3), 8)


def test_replay_in_python_agrees_with_the_built_in():
    image, gradient = slopes(make(Replay, max_depth=3), 2048)
    wanted_image, wanted_gradient = slopes(mi.load_dict({"type": "prb", "max_depth": 3}), 2048)
    np.testing.assert_allclose(image.mean(0), wanted_image.mean(0), rtol=0.05)
    np.testing.assert_allclose(gradient, wanted_gradient, rtol=0.02)


@pytest.mark.parametrize("cls", [Albedo, Replay])
def test_many_samples_go_in_passes(cls, monkeypatch):
    integrator = make(cls, max_depth=3)
    whole = np.array(mi.render(box(), integrator=integrator, spp=200))
    monkeypatch.setattr(sampling, "MOST_LANES", 30 * 70)
    assert [count for _, count, _ in sampling.passes(box().sensors()[0], 0, 200)] == [64, 64, 64, 8]
    assert np.mean(np.array(mi.render(box(), integrator=integrator, spp=200))) == pytest.approx(
        whole.mean(), 0.1
    )
    check_against_differences(integrator, 72)


def test_a_sampling_integrator_sees_what_the_built_in_camera_sees():
    class Depth(mi.SamplingIntegrator):
        def sample(self, scene, sampler, ray, medium=None, active=True):
            si = scene.ray_intersect(ray, active)
            return mi.Color3f(dr.select(si.is_valid(), si.t, 0)), si.is_valid(), [si.p.x]

        def aov_names(self):
            return ["x"]

    scene = box(crop_offset_x=1, crop_width=2, sample_border=True, pixel_format="rgba")
    image = np.array(mi.render(scene, integrator=make(Depth), spp=4096))
    assert [field.name for field in scene.sensors()[0].film().bitmap().struct_()] == [*"RGBAx"]
    wanted = np.array(mi.render(scene, integrator=mi.load_dict({"type": "depth"}), spp=4096))
    np.testing.assert_allclose(image[..., :4], wanted, rtol=0.03)
    assert (image[:, 0, 4] < image[:, 1, 4]).all()


def test_a_subclass_of_prb_can_wrap_its_sample():
    class Doubled(mi.ad.integrators.prb.PRBIntegrator):
        def sample(self, δL=None, **others):
            value, *rest = super().sample(δL=None if δL is None else 2 * δL, **others)
            return 2 * value, *rest

    check_against_differences(make(Doubled, max_depth=2), 8)


def test_a_film_written_in_python_develops_the_picture():
    class Negative(mi.Film):
        def develop(self, raw=False):
            return -super().develop(raw)

    mi.register_film("negative", Negative)
    plain, negative = (
        mi.render(box(type=x), integrator=make(Albedo), spp=2) for x in ("hdrfilm", "negative")
    )
    assert np.array(plain).max() > 0
    np.testing.assert_allclose(negative, -np.array(plain), rtol=1e-5)


def test_the_built_in_replay_counts_as_an_rb_integrator():
    bases = mi.ad.common.ADIntegrator, mi.ad.common.RBIntegrator
    found = [isinstance(mi.load_dict({"type": name}), base) for name in ("prb", "path") for base in bases]
    assert found == [True, True, False, False]
