"""BSDFs and textures written in Python."""

import numpy as np
import pytest
from backlight import jit as dr
from backlight import render as mi
from materials import MATTE, direction, hit
from test_bsdf_pictures import brightness, plane, slope_in


class Glaze(mi.BSDF):
    """A mirror of reflectance `shine`, sampled with that chance, over a matte grey."""

    def __init__(self, props):
        super().__init__(props)
        self.shine = mi.Float(0.3)
        self.m_components = [
            lobe | mi.BSDFFlags.FrontSide
            for lobe in (mi.BSDFFlags.DeltaReflection, mi.BSDFFlags.DiffuseReflection)
        ]
        self.m_flags = self.m_components[0] | self.m_components[1]

    def pdf(self, ctx, si, wo, active=True):
        return (
            (1 - self.shine) * dr.maximum(wo.z, 0) / dr.pi * ctx.is_enabled(mi.BSDFFlags.DiffuseReflection, 1)
        )

    def eval(self, ctx, si, wo, active=True):
        return self.pdf(ctx, si, wo) * (0.5 if ctx.mode == mi.TransportMode.Radiance else 0.25)

    def sample(self, ctx, si, sample1, sample2, active=True):
        mirror = sample1 < self.shine
        bs = mi.BSDFSample3f(
            dr.select(mirror, mi.reflect(si.wi), mi.warp.square_to_cosine_hemisphere(sample2))
        )
        bs.pdf = dr.select(mirror, self.shine, self.pdf(ctx, si, bs.wo))
        bs.sampled_type = dr.select(
            mirror, +mi.BSDFFlags.DeltaReflection, mi.UInt32(+mi.BSDFFlags.DiffuseReflection)
        )
        return bs, dr.select(mirror, 1, mi.Float(0.5))

    def traverse(self, cb):
        cb.put("shine", self.shine, mi.ParamFlags.Differentiable)


class Prism(mi.BSDF):
    def __init__(self, props):
        super().__init__(props)
        self.bend, self.tint, self.m_flags = mi.Float(0.1), mi.Float(0.5), mi.BSDFFlags.DeltaTransmission

    def eval_pdf(self, ctx, si, wo, active=True):
        return 0, 0

    def sample(self, ctx, si, sample1, sample2, active=True):
        bs = mi.BSDFSample3f(dr.normalize(self.bend - si.wi))
        bs.pdf, bs.sampled_type = 1, +self.m_flags
        return bs, self.tint

    def traverse(self, cb):
        cb.put("bend", self.bend, mi.ParamFlags.Differentiable)
        cb.put("tint", self.tint, mi.ParamFlags.Differentiable)


class Dimmed(mi.BSDF):
    """Half of the BSDF within it."""

    def __init__(self, props):
        super().__init__(props)
        self.inner = props["inner"]
        self.m_flags, self.m_components = self.inner.m_flags, self.inner.m_components

    def eval_pdf(self, ctx, si, wo, active=True):
        value, pdf = self.inner.eval_pdf(ctx, si, wo, active)
        return value / 2, pdf

    def sample(self, ctx, si, sample1, sample2, active=True):
        bs, weight = self.inner.sample(ctx, si, sample1, sample2, active)
        return bs, weight / 2

    def traverse(self, cb):
        cb.put("inner", self.inner, mi.ParamFlags.Differentiable)


class Ramp(mi.Texture):
    def __init__(self, props):
        super().__init__(props)
        self.gain = mi.Float(0.75)

    def eval_1(self, si, active=True):
        return self.gain * si.uv.x

    def traverse(self, cb):
        cb.put("gain", self.gain, mi.ParamFlags.Differentiable)


@pytest.fixture(autouse=True)
def registered(differentiable_variant):
    mi.register_bsdf("glaze", Glaze)
    mi.register_bsdf("prism", Prism)
    mi.register_bsdf("dimmed", Dimmed)
    mi.register_texture("ramp", Ramp)


def test_both_kinds_of_lobe_have_their_gradient():
    scene = plane({"type": "twosided", "a": {"type": "glaze"}})
    assert brightness(scene)[0] == pytest.approx(0.3 + 0.7 * 0.5, abs=0.01)
    assert slope_in(scene, "plane.bsdf.brdf_0.shine") == pytest.approx(1 - 0.5, abs=0.03)


def test_a_parameter_that_bends_rays_is_refused():
    assert slope_in(plane({"type": "prism"}), "plane.bsdf.tint") == pytest.approx(1, abs=1e-3)
    with pytest.raises(RuntimeError, match="Prism bends rays"):
        slope_in(plane({"type": "prism"}), "plane.bsdf.bend")


def test_a_gradient_reaches_a_built_in_bsdf_within():
    scene = plane({"type": "dimmed", "inner": {"type": "diffuse", "reflectance": 0.0}})
    assert slope_in(scene, "plane.bsdf.inner.reflectance.value") == pytest.approx(0.5, abs=0.01)


def test_a_nested_bsdf_sees_the_context_of_the_call():
    blend, si = (
        mi.load_dict({"type": "blendbsdf", "weight": 1.0, "a": MATTE, "b": {"type": "glaze"}}),
        hit(direction(0.5)),
    )
    assert blend.component_count() == 3 and mi.has_flag(blend.flags(), mi.BSDFFlags.DeltaReflection)
    for context, expected in [
        ({}, 0.5),
        ({"mode": mi.TransportMode.Importance}, 0.25),
        ({"type_mask": mi.BSDFFlags.Delta}, 0),
        ({"component": 1}, 0),
        ({"component": 2}, 0.5),
    ]:
        assert dr.allclose(blend.eval(mi.BSDFContext(**context), si, [0, 0, 1]), 0.7 * expected / np.pi), (
            context
        )


def test_a_texture_needs_only_one_method():
    bumpy = mi.load_dict(
        {"type": "bumpmap", "h": {"type": "ramp"}, "a": MATTE | {"reflectance": {"type": "ramp"}}}
    )
    assert dr.allclose(bumpy.sh_frame(hit()).n, [-0.6, 0, 0.8], atol=1e-4)
    assert dr.allclose(bumpy.eval_diffuse_reflectance(hit()), 0.75 * 0.3)
    scene = plane(MATTE | {"reflectance": {"type": "ramp"}})
    assert slope_in(scene, "plane.bsdf.reflectance.gain") == pytest.approx(0.55, abs=0.01)


def test_a_missing_method_is_named():
    class Empty(mi.BSDF):
        pass

    mi.register_bsdf("empty", Empty)
    with pytest.raises((NotImplementedError, RuntimeError), match=r"Empty.*eval"):
        mi.render(plane({"type": "empty"}))
