"""The methods of media on arrays, and integrators and media that are written with them."""

import numpy as np
import pytest
from backlight import jit as dr
from backlight import render as mi
from devices import BACKEND
from materials import rgb

SIGMA, ALBEDO = np.array([0.5, 1.0, 2.0]), 0.6
FOG = {
    "type": "homogeneous",
    "sigma_t": rgb(*SIGMA / 2),
    "scale": 2.0,
    "albedo": ALBEDO,
    "phase": {"type": "hg"},
}


def boxed(medium, **more):
    cube = {"type": "cube", "bsdf": {"type": "null"}, "interior": medium}
    return mi.load_dict({"type": "scene", "cube": cube, **more})


def test_a_flight_follows_its_channel(variant):
    fog, ray = mi.load_dict(FOG), mi.Ray3f([0, 0, 0], [0, 1, 0], 1.0, 0.0, [])
    assert fog.is_homogeneous() and fog.use_emitter_sampling() and fog.phase_function().class_name() == "hg"
    mei, distance = fog.sample_interaction(ray, 0.7, 2), -np.log(0.3) / 2
    assert np.allclose(mei.t, distance) and np.allclose(np.ravel(mei.p), [0, distance, 0])
    for found, expected in [(mei.sigma_t, SIGMA), (mei.sigma_s, ALBEDO * SIGMA), (mei.sigma_n, 0)]:
        assert np.allclose(np.ravel(found), expected)
    assert dr.all(mei.medium == fog) and not dr.any(fog.sample_interaction(ray, 0.7, 0).is_valid())
    for wall, length, rate in [(0.25, 0.25, 1), (9.0, distance, SIGMA)]:
        left, pdf = map(np.ravel, fog.transmittance_eval_pdf(mei, mi.SurfaceInteraction3f(t=wall)))
        assert np.allclose(left, np.exp(-SIGMA * length)) and np.allclose(pdf, left * rate)


def test_shapes_and_sensors_know_their_media(variant):
    scene = boxed(FOG, eye={"type": "perspective", "medium": {"type": "homogeneous"}})
    fog = scene.shapes()[0].interior_medium()
    assert scene.shapes()[0].exterior_medium() is None and scene.sensors()[0].get_medium() not in (None, fog)
    si = scene.ray_intersect(mi.Ray3f([0, 0, 5], [0, 0, -1]))
    assert dr.all(si.is_medium_transition() & (si.target_medium([0, 0, -1]) == fog))
    assert dr.all(si.target_medium(0.5) == None)  # noqa: E711
    assert not dr.any(scene.ray_intersect(mi.Ray3f([0, 0, 5], [0, 0, 1])).is_medium_transition())


def test_each_lane_has_its_own_medium_or_none():
    fog, smoke = (
        mi.load_dict(FOG),
        mi.load_dict({"type": "homogeneous", "sigma_t": 4.0, "sample_emitters": False}),
    )
    media = mi.MediumPtr([fog, None, smoke])
    mei = media.sample_interaction(mi.Ray3f([0, 0, 0], [0, 1, 0]), 1 - np.exp(-1), 0)
    assert np.allclose(mei.t, [2, np.inf, 0.25]) and list(media.use_emitter_sampling()) == [
        True,
        False,
        False,
    ]
    phases = mei.medium.phase_function()
    assert list(phases.flags()) == [2, 0, 1] and list(phases.component_count()) == [1, 0, 1]
    value = phases.eval_pdf(mi.PhaseFunctionContext(), mei, [0, 1, 0])[0].x
    assert np.allclose(value * 4 * np.pi, [45, 0, 1], rtol=1e-4)


class Walk(mi.SamplingIntegrator):
    """Delta tracking in grey media between null surfaces, under a white sky."""

    @dr.syntax
    def sample(self, scene, sampler, ray, medium=None, active=True):
        ray, medium, weight, going = mi.Ray3f(ray), dr.zeros(mi.MediumPtr), mi.Spectrum(1), mi.Bool(active)
        while going:
            si = scene.ray_intersect(ray)
            ray.maxt = si.t
            mei = medium.sample_interaction(ray, sampler.next_1d(), 0)
            real = sampler.next_1d() * mei.combined_extinction.x < mei.sigma_t.x
            phase = medium.phase_function()
            wo, turned, _ = phase.sample(mi.PhaseFunctionContext(), mei, sampler.next_1d(), sampler.next_2d())
            if mei.is_valid():
                weight[real] *= turned * mei.sigma_s / mei.sigma_t
                ray = mei.spawn_ray(dr.select(real, wo, ray.d))
            else:
                going &= si.is_valid()
                medium = si.target_medium(ray.d)
                ray = si.spawn_ray(ray.d)
        return weight, mi.Bool(True), []


class Ramp(mi.Medium):
    """Its extinction rises along z from 0 to `top`, across the cube."""

    def __init__(self, props):
        super().__init__(props)
        self.top, self.albedo = mi.Float(props["top"]), props["albedo"]

    def traverse(self, callback):
        super().traverse(callback)
        callback.put("top", self.top, mi.ParamFlags.Differentiable)

    def intersect_aabb(self, ray):
        return mi.BoundingBox3f(-1, 1).ray_intersect(ray)

    def get_majorant(self, mei, active=True):
        return mi.UnpolarizedSpectrum(self.top)

    def get_scattering_coefficients(self, mei, active=True):
        sigma_t = mi.UnpolarizedSpectrum(self.top * (mei.p.z + 1) / 2)
        return sigma_t * self.albedo, self.top - sigma_t, sigma_t


def seen_through(medium):
    mi.register_medium("ramp", Ramp)
    film = {"type": "hdrfilm", "width": 1, "height": 1, "filter": {"type": "box"}}
    eye = {"type": "radiancemeter", "origin": [0.1, 0.2, 5], "direction": [0, 0, -1], "film": film}
    return boxed(medium, eye=eye, sky={"type": "constant"})


@pytest.mark.parametrize("albedo", [0.0, 1.0])
@pytest.mark.parametrize("medium", [{"type": "homogeneous", "sigma_t": 0.6}, {"type": "ramp", "top": 1.2}])
def test_an_integrator_in_python_absorbs_or_keeps_the_light(medium, albedo):
    scene = seen_through(medium | {"albedo": albedo, "phase": {"type": "hg", "g": 0.3}})
    image = mi.render(scene, integrator=Walk(mi.Properties()), spp=20_000)
    assert np.allclose(image.numpy(), albedo or np.exp(-1.2), atol=0.01)


class Onwards(mi.PhaseFunction):
    """Hardly turns light, and keeps only a part of it."""

    def __init__(self, props):
        super().__init__(props)
        self.lobe, self.kept = mi.load_dict({"type": "hg", "g": 0.99}), mi.Float(0.5)

    def traverse(self, callback):
        callback.put("kept", self.kept, mi.ParamFlags.Differentiable)

    def eval_pdf(self, ctx, mei, wo, active=True):
        value, pdf = self.lobe.eval_pdf(ctx, mei, wo)
        return value * self.kept, pdf

    def sample(self, ctx, mei, sample1, sample2, active=True):
        wo, _, pdf = self.lobe.sample(ctx, mei, sample1, sample2)
        return wo, self.kept, pdf


@pytest.mark.many_samples
def test_a_medium_and_a_phase_function_in_python_join_a_picture_and_its_gradient():
    """The picture is exp(-top (1 - kept))."""
    mi.register_phase("onwards", Onwards)
    scene = seen_through({"type": "ramp", "top": 1.2, "albedo": 1.0, "phase": {"type": "onwards"}})
    params, keys = (
        mi.traverse(scene),
        ["cube.interior_medium.top", "cube.interior_medium.phase_function.kept"],
    )
    params.keep(keys)
    dr.enable_grad(params[keys[0]], params[keys[1]])
    params.update()
    integrator = mi.load_dict({"type": "prbvolpath", "max_depth": 20})
    mean = dr.mean(mi.render(scene, params, integrator=integrator, spp=100_000), axis=None)
    dr.backward(mean)
    found = [mean.numpy(), *(dr.grad(params[key])[0] for key in keys)]
    assert np.allclose(found, np.exp(-0.6) * np.array([1, -0.5, 1.2]), rtol=0.04)


@pytest.mark.parametrize("name", ["mono", "spectral", "rgb_polarized", "rgb_double"])
def test_media_work_in_other_variants(name):
    mi.set_variant(f"{BACKEND}_ad_{name}")
    mi.register_medium("ramp", Ramp)
    ray = mi.Ray3f([0, 0, -3], [0, 0, 1])
    ray.wavelengths = 550
    ramp = mi.load_dict({"type": "ramp", "top": 2.0, "albedo": 0.5, "phase": {"type": "hg", "g": 0.5}})
    mei = mi.MediumPtr(ramp).sample_interaction(ray, 1 - np.exp(-1), 0)
    assert np.allclose(mei.t, 2.5) and np.allclose(mei.sigma_s, 0.25)
    value, _ = mei.medium.phase_function().eval_pdf(mi.PhaseFunctionContext(), mei, ray.d)
    assert type(value) is mi.Spectrum and np.allclose(mi.unpolarized_spectrum(value), 1.5 / np.pi)
