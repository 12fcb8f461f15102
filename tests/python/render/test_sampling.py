"""The warps and tabulated distributions, judged by χ² tests; and the formulas, by closed forms."""

from functools import partial

import numpy as np
import pytest
from backlight import jit as dr
from backlight import render as mi

SPHERE = mi.chi2.SphericalDomain()
TILTED = [0.6, 0, 0.8]


def plane(low, high):
    return mi.chi2.PlanarDomain(mi.ScalarBoundingBox2f(low, high))


def follows(domain, sample, pdf, dimensions=2, ires=16):
    return mi.chi2.ChiSquareTest(domain, sample, pdf, dimensions, 30_000, 16, ires).run(test_count=30)


WARPS = [
    ("uniform_disk", plane(-1, 1), {}),
    ("uniform_disk_concentric", plane(-1, 1), {}),
    ("uniform_triangle", plane(0, 1), {}),
    ("tent", plane(-1, 1), {}),
    ("std_normal", plane(-6, 6), {}),
    ("uniform_sphere", SPHERE, {}),
    ("uniform_hemisphere", SPHERE, {}),
    ("cosine_hemisphere", SPHERE, {}),
    ("uniform_cone", SPHERE, {"cos_cutoff": 0.25}),
    ("beckmann", SPHERE, {"alpha": 0.7}),
    ("von_mises_fisher", SPHERE, {"kappa": 3}),
    ("uniform_spherical_lune", SPHERE, {"n1": TILTED, "n2": [0, 1, 0]}),
]
SUPPORTS = {
    **dict.fromkeys(["uniform_disk", "uniform_disk_concentric"], lambda p: dr.norm(p) <= 1),
    **dict.fromkeys(["uniform_hemisphere", "cosine_hemisphere"], lambda v: v.z >= 0),
    "uniform_triangle": lambda p: p.x + p.y <= 1,
    "uniform_cone": lambda v: v.z >= 0.25,
    "uniform_spherical_lune": lambda v: dr.dot(v, TILTED) * v.y <= 0,
}


@pytest.mark.parametrize("name, domain, options", WARPS, ids=[row[0] for row in WARPS])
def test_a_warp_follows_its_density_and_has_an_inverse(name, domain, options):
    sample, pdf = (partial(getattr(mi.warp, f"square_to_{name}{end}"), **options) for end in ("", "_pdf"))
    inside = SUPPORTS.get(name, lambda p: True)
    assert follows(domain, sample, lambda p: dr.select(inside(p), pdf(p), 0), ires=64)
    if name != "std_normal":
        inverse = (name + "_to_square").replace("concentric_to_square", "to_square_concentric")
        u = mi.Point2f(np.random.default_rng(0).uniform(0.01, 0.99, (2, 20)))
        assert dr.allclose(getattr(mi.warp, inverse)(sample(u), **options), u, atol=1e-4)


def test_a_rough_fibre_follows_its_density():
    options = {"wi": TILTED, "tangent": [1, 0, 0], "kappa": 15}
    pdf = partial(mi.warp.square_to_rough_fiber_pdf, **options)
    assert follows(SPHERE, partial(mi.warp.square_to_rough_fiber, **options), pdf, 3)


def test_the_chi_square_test_rejects_a_slightly_wrong_density():
    pdf = partial(mi.warp.square_to_von_mises_fisher_pdf, kappa=2.7)
    assert not follows(SPHERE, partial(mi.warp.square_to_von_mises_fisher, kappa=3), pdf)
    assert mi.math.rlgamma(2, 3) == pytest.approx(1 - 4 * np.exp(-3))


def test_a_warp_gives_plain_numbers_or_gradients():
    cosine = mi.Float(0.5)
    dr.enable_grad(cosine)
    dr.backward(mi.warp.square_to_uniform_cone([0.75, 0.5], cosine).z)
    assert dr.allclose(cosine.grad, 0.25)
    mi.set_variant("scalar_rgb")
    assert mi.warp.square_to_cosine_hemisphere_pdf([0, 0, 1]) == pytest.approx(1 / np.pi)
    with pytest.raises(TypeError, match="cos_cutoff"):
        mi.warp.square_to_uniform_cone([0, 0])


@pytest.mark.parametrize("visible", [False, True])
@pytest.mark.parametrize("kind", list(mi.MicrofacetType))
def test_facets_follow_their_density(kind, visible):
    facets = mi.MicrofacetDistribution(kind, 0.6, 0.9, visible)
    assert follows(SPHERE, lambda u: facets.sample(TILTED, u)[0], partial(facets.pdf, TILTED))


def test_a_discrete_distribution_skips_what_has_no_weight(variant):
    table = mi.DiscreteDistribution([0, 1, 0, 3, 0])
    for u, expected in [(0, (1, 0, 0.25)), (0.625, (3, 0.5, 0.75)), (1, (3, 1, 0.75))]:
        assert dr.allclose(table.sample_reuse_pmf(u), expected)
    assert dr.allclose(mi.DiscreteDistribution2D([[1, 0], [1, 2]]).sample([0.5, 0.5])[1], 0.5)
    with pytest.raises(RuntimeError, match="non-negative"):
        mi.DiscreteDistribution([2, -1])


def test_a_continuous_distribution_follows_its_table():
    table = mi.IrregularContinuousDistribution([1, 2, 2.5, 5], [1, 3, 0, 1])
    assert follows(mi.chi2.LineDomain([1, 5]), lambda u: table.sample(u.x), table.eval_pdf_normalized, 1)
    assert dr.allclose(mi.ContinuousDistribution([0, 2], [0, 1, 2]).eval_cdf([-1, 1.5, 3]), [0, 1.125, 2])


@pytest.mark.parametrize("name", ["MarginalDiscrete2D1", "MarginalContinuous2D1"])
def test_a_bilinear_distribution_follows_its_table(name):
    table = getattr(mi, name)(np.random.default_rng(0).uniform(size=(2, 3, 5)), [[0, 1]])
    assert follows(plane(0, 1), lambda u: table.sample(u, [0.3])[0], lambda p: table.eval(p, [0.3]))
    assert dr.allclose(table.invert(table.sample([0.2, 0.7], [0.3])[0], [0.3])[0], [0.2, 0.7])


def test_refraction_obeys_snell_and_brewster(variant):
    sine, cosine = np.array([1.5, 1]) / np.hypot(1.5, 1)
    reflectance, beyond, _, inverse_eta = mi.fresnel(cosine, 1.5)
    assert dr.allclose(reflectance, ((1.5**2 - 1) / (1.5**2 + 1)) ** 2 / 2)
    assert dr.allclose(mi.refract([sine, 0, cosine], beyond, inverse_eta), [-cosine, 0, -sine])
    assert dr.allclose(mi.reflect([0, 0, 1], TILTED), [0.96, 0, 0.28])
    assert dr.allclose([mi.fresnel(-0.1, 1.5)[0], mi.fresnel_conductor(1, 2 + 3j)], [1, 10 / 18])
    assert dr.allclose(mi.fresnel_diffuse_reflectance(1 / 1.5), 0.5963, atol=2e-4)


def test_white_has_a_luminance_of_one(variant):
    assert dr.allclose(mi.luminance(1), 1) and dr.allclose(
        mi.xyz_to_srgb(mi.srgb_to_xyz(TILTED)), TILTED, atol=1e-6
    )


def test_tea_is_the_same_for_numbers_and_arrays():
    lanes = mi.sample_tea_64(mi.UInt32(1, 2**32 - 1), 7)
    assert list(lanes) == [mi.sample_tea_64(v, 7) for v in (1, 2**32 - 1)]
    assert abs(dr.mean(mi.sample_tea_float(dr.arange(mi.UInt32, 10_000), 0))[0] - 0.5) < 0.01


@pytest.mark.parametrize(
    "rule, degree",
    [("gauss_legendre", 12), ("gauss_lobatto", 10), ("composite_simpson", 2), ("composite_simpson_38", 2)],
)
def test_a_rule_integrates_polynomials(variant, rule, degree):
    nodes, weights = map(np.array, getattr(mi.quad, rule)(7))
    assert weights @ nodes**degree == pytest.approx(2 / (degree + 1), rel=1e-5)


def test_small_helpers_agree_with_closed_forms(variant):
    assert dr.allclose(mi.math.solve_quadratic(1, -1e4, 1)[1:], [1e-4, 1e4])
    assert dr.allclose(mi.math.legendre_p(3, 2, mi.Float(0.5)), 15 * 0.5 * 0.75)
    assert dr.all(mi.math.morton_decode3(mi.math.morton_encode3([5, 0, 1000])) == [5, 0, 1000], axis=None)
