"""Particular BSDFs, against closed forms."""

import numpy as np
import pytest
from backlight import jit as dr
from backlight import render as mi
from materials import COLOUR, MATTE, METAL, direction, directions, hit, picture, rgb, uniforms

UP = [0, 0, 1]
VACUUM = {"ext_ior": "vacuum"}


def fresnel(c, index):
    """From the amplitudes, in complex arithmetic."""
    t = np.sqrt(1 - (1 - c * c) / (index * index) + 0j)
    return (abs((c - index * t) / (c + index * t)) ** 2 + abs((index * c - t) / (index * c + t)) ** 2) / 2


def sample(bsdf, wi, u=0.99, **context):
    return mi.load_dict(bsdf).sample(mi.BSDFContext(**context), hit(wi), u, [0.3, 0.4])


def albedo(bsdf, cosine):
    """The part of the power that leaves again."""
    _, weight = mi.load_dict(bsdf).sample(
        mi.BSDFContext(mi.TransportMode.Importance),
        hit(direction(cosine)),
        dr.linspace(mi.Float, 0, 1, 20_000, False),
        uniforms(20_000, 3)[1],
    )
    return dr.mean(weight.x)[0]


@pytest.mark.parametrize("cosine", [1, 0.05, -0.4, -0.95])
def test_clear_surfaces_neither_make_nor_lose_energy(cosine):
    for name in ("dielectric", "thindielectric", "null"):
        assert albedo({"type": name}, cosine) == pytest.approx(1, abs=1e-4)
    for white in ({"type": "conductor"}, {"type": "diffuse", "reflectance": 1.0}):
        assert albedo(white, cosine) == pytest.approx(float(cosine > 0), abs=1e-4)


@pytest.mark.parametrize(
    ("index", "error"),
    [(0.7, 0.01), (1, 1e-3), (1.49, 0.01), (1.9, 0.03), (2.5, 0.06), (2.6, 0.01), (5, 0.01)],
)
def test_a_white_plastic_keeps_its_energy(index, error):
    """Mitsuba's fit for the coat is some per cent off between 1.9 and 2.5."""
    assert albedo({"type": "plastic", "int_ior": index, "diffuse_reflectance": 1.0}, 0.9) == pytest.approx(
        1, abs=error
    )


def test_a_nearly_smooth_coat_is_like_a_smooth_one():
    rough, smooth = {"type": "roughplastic", "alpha": 0.01}, {"type": "plastic"}
    assert albedo(rough, 0.7) == pytest.approx(albedo(smooth, 0.7), rel=0.04)


def test_a_black_lobe_is_still_sampled():
    ctx = mi.BSDFContext()
    assert dr.allclose(mi.load_dict({"type": "diffuse", "reflectance": 0.0}).pdf(ctx, hit(), UP), 1 / np.pi)
    assert mi.load_dict({"type": "plastic", "diffuse_reflectance": 0.0}).pdf(ctx, hit(), UP)[0] > 0.1
    bs, _ = sample({"type": "plastic", "specular_reflectance": 0.0}, UP, 0.001)
    assert bs.sampled_type[0] == mi.BSDFFlags.DeltaReflection and bs.pdf[0] > 0.001


def test_fresnel_terms_match_the_complex_amplitudes():
    rng, c = np.random.default_rng(4), np.linspace(0.01, 1, 30)
    for eta, k in zip(rng.uniform(0.05, 3, 8), 5 * rng.random(8) ** 2, strict=True):
        _, weight = sample({"type": "conductor", "eta": eta, "k": k}, direction(c))
        assert np.allclose(weight.x, fresnel(c, eta + 1j * k), atol=1e-4)
        bs, _ = sample({"type": "dielectric", "int_ior": eta} | VACUUM, direction(c), 0)
        assert np.allclose(bs.pdf, fresnel(c, eta), atol=2e-4)
    assert np.isfinite(sample({"type": "conductor", "k": 0.0}, UP)[1]).all()


def test_a_mirror_is_smooth_in_its_index():
    """At normal incidence R = ((η - 1)² + k²) / ((η + 1)² + k²), whose slope at a mirror is -2."""
    mirror = mi.load_dict({"type": "conductor"})
    params = mi.traverse(mirror)
    dr.enable_grad(params["eta.value"])
    params.update()
    dr.backward(mirror.sample(mi.BSDFContext(), hit(), 0, [0, 0])[1].x)
    assert dr.allclose(dr.grad(params["eta.value"]), -2, atol=1e-3)


def test_glass_obeys_snell_and_reflects_totally(variant):
    water, wi = {"type": "dielectric", "int_ior": "Water"} | VACUUM, direction(0.6)
    bs, weight = sample(water, wi)
    assert dr.allclose(bs.wo, [-wi[0] / 1.333, -wi[1] / 1.333, -np.sqrt(1 - (0.8 / 1.333) ** 2)])
    assert dr.allclose(bs.pdf, 1 - fresnel(0.6, 1.333)) and dr.allclose(bs.eta, 1.333)
    assert dr.allclose(weight, 1.333**-2) and dr.allclose(sample(water, bs.wo)[0].wo, wi)
    trapped, _ = sample(water, direction(-0.6), 1 - 2**-24)
    assert dr.allclose([trapped.pdf, trapped.wo.z, trapped.eta], [1, -0.6, 1])


def test_what_passes_straight_through():
    def through(bsdf):
        return mi.load_dict(bsdf).eval_null_transmission(hit(direction(0.6))).x[0]

    pane, f = {"type": "thindielectric", "int_ior": 1.5} | VACUUM, fresnel(0.6, 1.5)
    passed = sum((1 - f) ** 2 * f ** (2 * bounces) for bounces in range(9))
    assert through(pane) == pytest.approx(passed)
    assert through({"type": "mask", "opacity": 0.3, "a": pane}) == pytest.approx(0.7 + 0.3 * passed)
    assert through({"type": "blendbsdf", "weight": 0.2, "a": MATTE, "b": {"type": "null"}}) == pytest.approx(
        0.2
    )


def test_named_metals_have_their_colours():
    gold, silver = (np.ravel(sample({"type": "conductor", "material": name}, UP)[1]) for name in ("Au", "Ag"))
    assert gold[0] > 0.9 > gold[1] > 0.5 > gold[2] and silver.min() > 0.85


def test_twosided_shows_each_side_its_own_bsdf():
    both, ctx = mi.load_dict({"type": "twosided", "a": MATTE, "b": {"type": "diffuse"}}), mi.BSDFContext()
    front, back, down = hit(direction(0.5)), hit(direction(-0.5)), [0, 0, -1]
    assert dr.allclose(both.eval(ctx, front, UP) * np.pi, [0.2, 0.4, 0.7])
    assert dr.allclose(both.eval(ctx, back, down) * np.pi, 0.5) and dr.allclose(both.eval(ctx, back, UP), 0)
    assert dr.allclose(both.eval_diffuse_reflectance(back), 0.5)
    assert dr.allclose(both.eval_attribute("reflectance", back), 0.5)
    assert dr.allclose(mi.load_dict(MATTE).eval(ctx, back, down), 0)


def test_a_ramp_of_heights_tilts_the_normal():
    ramp = {"type": "bitmap", "data": np.float32([[[0], [1], [2], [3]]] * 2) / 4, "raw": True}
    bumpy = mi.load_dict({"type": "bumpmap", "heights": ramp, "scale": 0.75, "a": MATTE})
    mapped = mi.load_dict({"type": "normalmap", "normalmap": rgb(0.2, 0.5, 0.9), "a": MATTE})
    for bsdf in (bumpy, mapped):
        assert dr.allclose(bsdf.sh_frame(hit()).n, [-0.6, 0, 0.8])


def test_a_principled_lobe_appears_when_it_is_edited():
    bsdf, given = (mi.load_dict({"type": "principled", "clearcoat": amount}) for amount in (0.0, 0.5))
    assert bsdf.component_count() == 2
    mi.traverse(bsdf).update({"clearcoat.value": 0.5})
    si, wo = hit(directions(20, 1)), directions(20, 2)
    assert bsdf.component_count() == 3
    assert dr.allclose(bsdf.eval(mi.BSDFContext(), si, wo), given.eval(mi.BSDFContext(), si, wo))


def test_keys_follow_what_was_given():
    def keys(**bsdf):
        return set(mi.traverse(mi.load_dict(bsdf)).keys())

    assert keys(**METAL) == {"alpha.value", "eta.value", "k.value"}
    assert keys(type="roughdielectric", alpha_u=0.1, alpha_v=0.2) == {"alpha_u.value", "alpha_v.value", "eta"}
    assert keys(type="principled", eta=1.4) ^ keys(type="principled") == {"eta", "specular"}


def test_pointers_reach_each_lanes_own_bsdf():
    bsdfs = [mi.load_dict(each) for each in (MATTE, METAL, MATTE | {"reflectance": picture(0.5)})]
    pointers, ctx, si = mi.BSDFPtr([*bsdfs, None]), mi.BSDFContext(), hit(direction(0.9))
    expected = [np.ravel(bsdf.eval(ctx, si, UP)) for bsdf in bsdfs] + [np.zeros(3)]
    assert np.allclose(np.transpose(pointers.eval(ctx, si, UP)), expected)
    assert list(pointers.flags()) == [bsdf.flags() for bsdf in bsdfs] + [0]
    assert list(pointers.has_attribute("alpha")) == [False, True, False, False]
    assert dr.allclose(pointers.eval_attribute_1("alpha", si), [0, 0.3, 0, 0])


@pytest.mark.parametrize(
    ("bsdf", "message"),
    [
        ({"type": "conductor", "material": "Gold"}, "unknown material"),
        ({"type": "roughconductor", "alpha_u": 0.1}, "both"),
        ({"type": "roughconductor", "alpha": 0.1, "alpha_u": 0.1, "alpha_v": 0.1}, "not both"),
        ({"type": "roughdielectric", "int_ior": 1.3, "ext_ior": 1.3}, "differ"),
        ({"type": "principled", "eta": 1.4, "specular": 0.5}, "not both"),
        ({"type": "blendbsdf", "weight": 0.5, "a": MATTE}, "bsdf_1"),
        ({"type": "blendbsdf", "a": MATTE, "b": METAL}, "weight"),
        ({"type": "bumpmap", "a": MATTE}, "texture"),
        (
            {"type": "twosided", "a": {"type": "principled", "base_color": COLOUR, "spec_trans": 0.1}},
            "lets light",
        ),
    ],
)
def test_bad_input_is_named(bsdf, message):
    with pytest.raises(RuntimeError, match=message):
        mi.load_dict(bsdf)
