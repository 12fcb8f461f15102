"""What every BSDF must do. A new one is tested unasked."""

import numpy as np
import pytest
from backlight import jit as dr
from backlight import render as mi
from materials import MATTE, differentiable, direction, directions, examples, hit, slopes, uniforms

ALL = examples("bsdf")
every_bsdf = pytest.mark.parametrize("name", ALL)


def is_delta(bs):
    return (bs.sampled_type & int(mi.BSDFFlags.Delta)) != 0


def samples_fit(bsdf, si, twist=0):
    ctx = mi.BSDFContext()

    def sample(u):
        bs, _ = bsdf.sample(ctx, si, u.x, [u.y, u.z])
        return bs.wo, mi.Float((bs.pdf > 0) & ~is_delta(bs))

    def pdf(wo):
        return bsdf.pdf(ctx, si, wo) * (1 + twist * wo.x)

    return mi.chi2.ChiSquareTest(mi.chi2.SphericalDomain(), sample, pdf, 3, 60_000, res=20, ires=12).run(
        1e-4, quiet=True
    )


@every_bsdf
def test_samples_follow_the_pdf(name):
    bsdf = mi.load_dict(ALL[name])
    for cosine in (0.8, -0.4):
        si = hit(direction(cosine))
        if dr.any(bsdf.pdf(mi.BSDFContext(), si, directions(50, 1)) > 0):
            assert samples_fit(bsdf, si), cosine
        else:
            bs, _ = bsdf.sample(mi.BSDFContext(), si, *uniforms(50, 2))
            assert dr.all((bs.pdf == 0) | is_delta(bs))


def test_the_judge_sees_a_pdf_that_is_a_tenth_off():
    assert not samples_fit(mi.load_dict(MATTE), hit(direction(0.8)), twist=0.1)


@every_bsdf
def test_a_weight_is_the_value_over_the_pdf(name):
    bsdf, ctx, si, wo = mi.load_dict(ALL[name]), mi.BSDFContext(), hit(directions(200, 3)), directions(200, 4)
    bs, weight = bsdf.sample(ctx, si, *uniforms(200, 5))
    value, pdf = bsdf.eval_pdf(ctx, si, bs.wo)
    drawn, smooth = np.array(bs.pdf > 0), np.array((bs.pdf > 0) & ~is_delta(bs))
    assert drawn.any() and np.isfinite(weight).all() and not np.array(weight)[:, ~drawn].any()
    assert np.allclose(np.array(dr.norm(bs.wo))[drawn], 1, atol=1e-4)
    assert np.allclose(np.array(pdf)[smooth], np.array(bs.pdf)[smooth], rtol=2e-3)
    assert np.allclose(np.array(value / pdf)[:, smooth], np.array(weight)[:, smooth], rtol=2e-3)
    for component, lobe in set(
        zip(np.array(bs.sampled_component)[drawn], np.array(bs.sampled_type)[drawn], strict=True)
    ):
        assert bsdf.flags(int(component)) & int(mi.BSDFFlags.All) == lobe
    together = bsdf.eval_pdf_sample(ctx, si, wo, *uniforms(200, 5))
    assert np.allclose(together[0], bsdf.eval(ctx, si, wo), rtol=1e-4) and np.allclose(
        together[3], weight, rtol=1e-4
    )


@every_bsdf
def test_components_add_up_and_are_sampled_alone(name):
    bsdf, si, wo = mi.load_dict(ALL[name]), hit(directions(40, 6)), directions(40, 7)
    parts = 0
    for component in range(bsdf.component_count()):
        ctx = mi.BSDFContext(mi.TransportMode.Radiance, mi.BSDFFlags.All, component)
        value, _, bs, _ = bsdf.eval_pdf_sample(ctx, si, wo, *uniforms(40, 8))
        assert set(np.array(bs.sampled_component)[np.array(bs.pdf > 0)]) == {component}
        parts += np.array(value)
    assert np.allclose(parts, bsdf.eval(mi.BSDFContext(), si, wo), rtol=1e-4, atol=1e-7)
    value, pdf, bs, _ = bsdf.eval_pdf_sample(
        mi.BSDFContext(mi.TransportMode.Radiance, 0), si, wo, *uniforms(40, 8)
    )
    assert not np.any(value) and not np.any(pdf) and not np.any(bs.pdf)


@every_bsdf
def test_importance_is_the_adjoint_of_radiance(name):
    if name.startswith(("normalmap", "bumpmap", "principled")):
        pytest.skip("the model is not reciprocal")
    bsdf, a, b = mi.load_dict(ALL[name]), directions(40, 9), directions(40, 10)
    there = bsdf.eval(mi.BSDFContext(), hit(a), b) / abs(b.z)
    back = bsdf.eval(mi.BSDFContext(mi.TransportMode.Importance), hit(b), a) / abs(a.z)
    assert np.allclose(there, back, rtol=1e-3, atol=1e-6)


@every_bsdf
def test_gradients_on_arrays_match_differences(name):
    bsdf, si, wo = mi.load_dict(ALL[name]), hit(directions(24, 11)), directions(24, 12)

    def score():
        value, _, bs, weight = bsdf.eval_pdf_sample(mi.BSDFContext(), si, wo, *uniforms(24, 13))
        return dr.sum(dr.sum(value + dr.select(is_delta(bs), weight * bs.pdf, 0)))

    # A rough coat's integrals are sums, which have small kinks.
    params, step = mi.traverse(bsdf), 0.02 if name.startswith("roughplastic") else 1e-3
    for key, (found, expected) in slopes(params, differentiable(params), score, step).items():
        assert found == pytest.approx(expected, rel=0.02, abs=0.01), key


@every_bsdf
@pytest.mark.parametrize("scale", [1, 0])
def test_degenerate_cases_stay_finite(name, scale):
    """Along the axes, at the corners of the sample's cube, and with all the colours and amounts at zero."""
    bsdf, axes = (
        mi.load_dict(ALL[name]),
        np.vstack([np.eye(3), -np.eye(3), direction(0.6), -np.array(direction(0.6))]),
    )
    wi, wo, corner = np.mgrid[:8, :8, :8].reshape(3, -1)
    u = [mi.Float((corner >> bit & 1) * (1 - 2.0**-24)) for bit in range(3)]
    params = mi.traverse(bsdf)
    keys = differentiable(params)
    for key in keys:
        params[key] = params[key] * (1 if key.startswith(("eta", "normalmap")) else scale)
        dr.enable_grad(params[key])
    params.update()
    value, pdf, bs, weight = bsdf.eval_pdf_sample(mi.BSDFContext(), hit(axes[wi].T), axes[wo].T, u[0], u[1:])
    assert all(np.isfinite(each).all() for each in (value, pdf, bs.pdf, weight))
    total = value + dr.select(is_delta(bs), weight * bs.pdf, 0)
    if dr.grad_enabled(total):
        dr.backward(total)
    assert [key for key in keys if not np.isfinite(dr.grad(params[key])).all()] == []
