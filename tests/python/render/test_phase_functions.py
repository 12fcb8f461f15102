"""What every phase function must do. A new one is tested unasked."""

import numpy as np
import pytest
from backlight import jit as dr
from backlight import render as mi
from backlight.render._objects import plugins
from materials import differentiable, direction, directions, slopes, uniforms

FLAKES = [0.9, 0.3, 0.5, 0.2, -0.25, 0.1]
GRID = {"type": "gridvolume", "data": np.tile(np.float32(FLAKES), (2, 1, 1, 1))}
TABLE = {"type": "tabphase", "values": "0.5, 0.1, 1 2.5,1.5"}
GIVEN = {
    "blendphase": {"weight": 0.3, "a": {"type": "hg", "g": -0.4}, "b": TABLE},
    "hg": {"g": 0.6},
    "sggx": {"S": GRID},
    "tabphase": TABLE,
}
ALL = {plugin.name: {"type": plugin.name} | GIVEN.get(plugin.name, {}) for plugin in plugins("phase")}
every_phase = pytest.mark.parametrize("name", ALL)


def speck(wi=(0, 0, 1)):
    mei = mi.MediumInteraction3f(p=[0.3, 0.4, 0.5], wi=wi)
    dr.make_opaque(mei.wi)
    return mei


def value_of(phase, wi, wo, ctx=None):
    return phase.eval_pdf(ctx or mi.PhaseFunctionContext(), speck(wi), wo)[0][0]


@every_phase
def test_samples_follow_the_pdf(name):
    sample, pdf = mi.chi2.PhaseFunctionAdapter(name, ALL[name], wi=direction(-0.4))
    assert mi.chi2.ChiSquareTest(mi.chi2.SphericalDomain(), sample, pdf, 3, 100_000, res=20, ires=12).run(
        1e-4, quiet=True
    )


@every_phase
def test_a_weight_is_the_value_over_the_pdf_and_keeps_all_light(name):
    phase, ctx, mei = mi.load_dict(ALL[name]), mi.PhaseFunctionContext(), speck(directions(200, 1))
    wo, weight, drawn = phase.sample(ctx, mei, *uniforms(200, 2))
    value, pdf = phase.eval_pdf(ctx, mei, wo)
    assert np.allclose(dr.norm(wo), 1, atol=1e-5) and np.allclose(drawn, pdf, rtol=1e-3)
    assert np.allclose(value / pdf, weight) and np.allclose(weight, 1)


@every_phase
def test_light_scatters_alike_both_ways(name):
    phase, a, b = mi.load_dict(ALL[name]), directions(50, 3), directions(50, 4)
    there, back = (value_of(phase, wi, wo) * phase.projected_area(speck(wi)) for wi, wo in [(a, b), (b, a)])
    assert np.allclose(there, back, rtol=1e-4)


@every_phase
def test_gradients_match_differences(name):
    phase, wi, wo = mi.load_dict(ALL[name]), directions(30, 5), directions(30, 6)
    params = mi.traverse(phase)

    def score():
        return dr.sum(value_of(phase, wi, wo) * (1 + phase.projected_area(speck(wi))))

    assert differentiable(params) == [key for key, _ in params]
    for key, (found, expected) in slopes(params, differentiable(params), score, 2e-3).items():
        assert found == pytest.approx(expected, rel=0.01, abs=2e-3), key


def test_values_are_the_formulas(variant):
    wi, wo = np.array(direction(0.3)), np.array([0.0, 0.6, 0.8])
    mu, half = -wi @ wo, (wi + wo) / np.linalg.norm(wi + wo)
    s = np.array(FLAKES)[[[0, 3, 4], [3, 1, 5], [4, 5, 2]]]
    normals = 1 / (np.pi * np.sqrt(np.linalg.det(s)) * (half @ np.linalg.inv(s) @ half) ** 2)
    table = np.interp(mu, np.linspace(-1, 1, 5), [0.5, 0.1, 1, 2.5, 1.5]) / (2.3 * 2 * np.pi)

    def hg(g):
        return (1 - g * g) / (4 * np.pi * (1 + g * g - 2 * g * mu) ** 1.5)

    expected = {"hg": hg(0.6), "rayleigh": 3 * (1 + mu * mu) / (16 * np.pi), "tabphase": table}
    expected |= {"blendphase": 0.7 * hg(-0.4) + 0.3 * table, "sggx": normals / (4 * np.sqrt(wi @ s @ wi))}
    for name, value in expected.items():
        assert np.allclose(value_of(mi.load_dict(ALL[name]), wi, wo), value, rtol=1e-5), name
    assert np.allclose(mi.sggx_pdf(half, FLAKES), normals, rtol=1e-5)
    assert np.allclose(mi.sggx_projected_area(wi, FLAKES), np.sqrt(wi @ s @ wi))


def test_a_mixture_has_its_parts_as_components():
    blend, wi, wo, ctx = (
        mi.load_dict(ALL["blendphase"]),
        [0, 0, 1],
        directions(9, 7),
        mi.PhaseFunctionContext(),
    )
    assert blend.component_count() == 2
    for ctx.component, (share, part) in enumerate([(0.7, "a"), (0.3, "b")]):
        alone = mi.load_dict(GIVEN["blendphase"][part])
        assert np.allclose(value_of(blend, wi, wo, ctx), share * value_of(alone, wi, wo))
        drawn = [each.sample(ctx, speck(), *uniforms(9, 8))[0] for each in (blend, alone)]
        assert np.allclose(*drawn)


@pytest.mark.parametrize("in_mixture", [False, True])
def test_a_fitted_zero_is_still_sampled(in_mixture):
    """All light goes on. The slope is that of the share which turns back by more than 120 degrees."""
    onward = {"type": "tabphase", "values": "0 0 0 0 1"}
    blend = {"type": "blendphase", "weight": 0.0, "a": onward, "b": {"type": "isotropic"}}
    phase = mi.load_dict(blend if in_mixture else onward)
    params, key = mi.traverse(phase), "weight.value.value" if in_mixture else "values"
    dr.enable_grad(params[key])
    params.update()
    wo, weight, _ = phase.sample(mi.PhaseFunctionContext(), speck(), *uniforms(400_000, 9))
    dr.backward(dr.mean(dr.select(wo.z > 0.5, weight.x, 0)))
    assert dr.grad(params[key])[0] == pytest.approx(0.25 if in_mixture else 1, rel=0.06)


@pytest.mark.parametrize(
    ("description", "complaint"),
    [
        ({"type": "hg", "g": 1.0}, "between -1 and 1"),
        ({"type": "tabphase", "values": "1"}, "from 2"),
        ({"type": "tabphase"}, "from 2"),
        ({"type": "tabphase", "values": "1 x"}, "finite numbers"),
        ({"type": "tabphase", "values": "1 -1"}, "negative"),
        ({"type": "tabphase", "values": "0 0"}, "all zero"),
        ({"type": "blendphase", "weight": 0.5, "a": TABLE}, "two phase functions"),
        (ALL["blendphase"] | {"third": TABLE}, "third"),
        ({"type": "sggx", "S": 1.0}, "six channels"),
    ],
)
def test_bad_descriptions_are_refused(description, complaint):
    with pytest.raises(RuntimeError, match=complaint):
        mi.load_dict(description)


class Tilted(mi.PhaseFunction):
    """(1 + k μ) / 4π, sampled evenly."""

    def __init__(self, props):
        super().__init__(props)
        self.k, self.m_flags = mi.Float(props.get("k", 0.5)), mi.PhaseFunctionFlags.Anisotropic

    def traverse(self, callback):
        callback.put("k", self.k, mi.ParamFlags.Differentiable)

    def eval_pdf(self, ctx, mei, wo, active=True):
        return (1 - self.k * dr.dot(mei.wi, wo)) * dr.inv_four_pi, dr.inv_four_pi

    def sample(self, ctx, mei, sample1, sample2, active=True):
        wo = mei.to_world(mi.warp.square_to_uniform_sphere(sample2))
        return wo, 1 - self.k * dr.dot(mei.wi, wo), dr.inv_four_pi


TILTED_IN_C = """
#include "plugins/phases/phase.h"
#define FIELDS(X) X(BL_VALUE, float, k, 0.5, "The tilt")
BL_RECORD(tilted_c, FIELDS);
static bl_phase_value eval(const tilted_c *m, const bl_speck *at, bl_vec3 wo) {
    return (bl_phase_value){(1 + m->k * bl_turn_cosine(at, wo)) * BL_INV_PI / 4, BL_INV_PI / 4};
}
static bl_phase_sample sample(const tilted_c *m, const bl_speck *at, bl_vec3 u) {
    return (bl_phase_sample){bl_turned_by(at, 2 * u.y - 1, u.z), 1 + m->k * (2 * u.y - 1), BL_INV_PI / 4};
}
BL_PHASE_METHODS(tilted_c, eval, sample)
BL_PLUGIN(phase, tilted_c, .doc = "Tilted");
"""


@pytest.mark.parametrize("language", ["python", "c"])
def test_a_plugin_joins_a_built_in_mixture(language, tmp_path):
    if language == "c":
        (tmp_path / "tilted.c").write_text(TILTED_IN_C)
        mi.load_plugin(tmp_path / "tilted.c")
    else:
        mi.register_phase("tilted_python", Tilted)
    parts = {"a": {"type": "isotropic"}, "b": {"type": f"tilted_{language}", "k": 0.8}}
    blend = mi.load_dict({"type": "blendphase", "weight": 0.5, **parts})
    params = mi.traverse(blend)
    dr.enable_grad(params["phase_1.k"])
    params.update()
    wo, weight, _ = mi.PhaseFunctionPtr(blend).sample(mi.PhaseFunctionContext(), speck(), *uniforms(20, 1))
    assert np.allclose(weight.x, 1 - 0.4 * wo.z, atol=1e-5)
    dr.backward(weight.x)
    assert np.allclose(dr.grad(params["phase_1.k"]), dr.sum(-0.5 * wo.z), atol=1e-4)
