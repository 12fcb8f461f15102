"""The `_double` variants, judged by NumPy and by differences with a step that floats could not take."""

import numpy as np
import pytest
from backlight import jit as dr
from backlight import render as mi
from devices import BACKEND
from materials import hit
from transport_scenes import WALL, Knob, camera, corner, load, picture, pose, rgb

FINE = 1e-13


@pytest.fixture(autouse=True)
def double_variant(differentiable_variant):
    mi.set_variant(f"{BACKEND}_ad_rgb_double")


def test_the_types_have_64_bits():
    assert mi.Float is dr.auto.ad.Float64 and mi.Float32 is dr.auto.ad.Float and mi.TensorXf is mi.TensorXd
    types = mi.Point3f, mi.Spectrum, mi.ScalarVector2f, mi.Matrix4f, type(mi.Ray3f().o), type(pose().matrix)
    assert {dr.type_v(each) for each in types} == {dr.VarType.Float64}
    mi.set_variant("scalar_spectral_polarized_double")
    assert dr.type_v(mi.Spectrum) == dr.type_v(mi.Wavelength) == dr.VarType.Float64


@pytest.mark.parametrize("name", [f"{BACKEND}_ad_rgb_double", "scalar_rgb_double"])
def test_methods_take_and_give_doubles(name):
    mi.set_variant(name)
    value = mi.load_dict({"type": "diffuse", "reflectance": 0.3}).eval(mi.BSDFContext(), hit(), [0.6, 0, 0.8])
    assert np.allclose(value, 0.3 * 0.8 / np.pi, rtol=FINE, atol=0)
    z, ring = 1 - 2 * 0.7, 2 * np.sqrt(0.7 * 0.3)
    expected = [ring * np.cos(0.2 * np.pi), ring * np.sin(0.2 * np.pi), z]
    assert np.allclose(np.ravel(mi.warp.square_to_uniform_sphere([0.1, 0.7])), expected, rtol=FINE, atol=0)
    assert np.allclose(mi.fresnel(1, 1.3)[0], (0.3 / 2.3) ** 2, rtol=FINE, atol=0)


@pytest.mark.parametrize("crowd", [0, 10])
def test_hits_are_refined(crowd):
    """With a crowd there is a tree."""
    others = {
        f"c{k}": {"type": "cube", "to_world": pose().translate([9 + 3 * k, 0, 0])} for k in range(crowd)
    }
    ball = {"type": "sphere", "to_world": pose().translate([0, 0, -5.1]).scale(0.7)}
    scene = load("depth", camera(width=1, height=1), wall={"type": "rectangle"}, ball=ball, **others)
    slant = np.array([0.1, 0.2, -1]) / np.sqrt(1.05)
    si = scene.ray_intersect(mi.Ray3f([0.1, 0.1, 1.3], slant.tolist()))
    assert np.allclose(np.ravel(si.p), [0.23, 0.36, 0], atol=FINE)
    assert scene.ray_intersect(mi.Ray3f([0.3, 0, -1], [0, 0, -1])).t[0] == pytest.approx(
        4.1 - 0.4**0.5, abs=FINE
    )


def test_parameters_keep_their_digits():
    bsdf = mi.load_dict({"type": "diffuse", "reflectance": rgb(0.1, 0.2, 0.3)})
    assert np.allclose(np.ravel(mi.traverse(bsdf)["reflectance.value"]), [0.1, 0.2, 0.3], rtol=FINE, atol=0)
    mi.traverse(bsdf).update({"reflectance.value": [0.1 + 1e-10, 0.2, 0.3]})
    assert mi.traverse(bsdf)["reflectance.value"].x[0] - 0.1 == pytest.approx(1e-10, rel=1e-4)
    assert bsdf.eval_diffuse_reflectance(hit()).x[0] - 0.1 == pytest.approx(1e-10, rel=1e-4)


def test_a_value_that_loading_rewrites_has_nothing_left_of_the_old_one():
    ball = mi.load_dict({"type": "sphere", "to_world": pose().scale(1000.1), "radius": 1e-6})
    assert mi.traverse(ball)["to_world"].matrix[0, 0][0] == pytest.approx(1000.1e-6, rel=1e-6)


def test_a_picture_is_summed_in_double():
    scene = load("path", camera(rfilter={"type": "gaussian"}), sky={"type": "constant", "radiance": 0.1})
    image = mi.render(scene, spp=300)
    assert type(image) is mi.TensorXd and np.allclose(image, 0.1, rtol=FINE, atol=0)


def test_it_is_the_picture_of_single_precision():
    found = picture(corner("path"), spp=16)
    mi.set_variant(f"{BACKEND}_ad_rgb")
    assert np.median(abs(found / picture(corner("path"), spp=16) - 1)) < 1e-5


@pytest.mark.parametrize(
    ("variant_name", "integrator", "key"),
    [
        ("rgb", "prb", WALL),
        ("rgb", "ptracer", WALL),
        ("rgb", "path", "spark.position"),
        ("mono_polarized", "path", "ball.bsdf.k.value"),
        ("spectral", "direct", "ball.bsdf.k.value"),
    ],
)
def test_differences_with_a_tiny_step_match_the_gradients(variant_name, integrator, key):
    mi.set_variant(f"{BACKEND}_ad_{variant_name}_double")
    ball = {"type": "sphere", "radius": 0.4, "bsdf": {"type": "roughconductor", "eta": 0.8, "k": 1.2}}
    spark = {"type": "point", "position": [0.3, 0.4, 2]}
    scene = corner(
        {"type": integrator} | ({} if integrator == "direct" else {"max_depth": 3}), ball=ball, spark=spark
    )
    knob = Knob(scene, key, 1.0, spp=4)
    expected = knob.by_differences(1e-6)
    assert abs(expected) > 1e-2
    assert knob.by_reverse() == pytest.approx(expected, rel=1e-6)
    assert knob.by_forward() == pytest.approx(expected, rel=1e-6)


def test_a_python_bsdf_computes_in_double():
    class Glass(mi.BSDF):
        def __init__(self, props):
            super().__init__(props)
            self.m_flags = mi.BSDFFlags.Null | mi.BSDFFlags.FrontSide
            self.m_components, self.clarity = [self.m_flags], dr.opaque(mi.Float, 0.7)

        def sample(self, ctx, si, sample1, sample2, active):
            bs = mi.BSDFSample3f(-si.wi)
            bs.pdf, bs.eta, bs.sampled_type = 1, 1, mi.BSDFFlags.Null
            return bs, mi.Spectrum(self.clarity / 3)

        def eval_pdf(self, ctx, si, wo, active):
            return mi.Spectrum(0), mi.Float(0)

    mi.register_bsdf("dim_glass", Glass)
    scene = load("path", sky={"type": "constant"}, pane={"type": "rectangle", "bsdf": {"type": "dim_glass"}})
    assert np.allclose(mi.render(scene, spp=2), 0.7 / 3, rtol=FINE, atol=0)


def test_a_scene_keeps_the_precision_that_it_was_loaded_with():
    scene = corner("path")
    mi.set_variant(f"{BACKEND}_ad_rgb")
    with pytest.raises(RuntimeError, match="loaded under"):
        mi.render(scene, spp=1)
