"""Plugins, scenes and threads that live side by side, and what each keeps of the others."""

import gc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from backlight import jit as dr
from backlight import render as mi
from transport_scenes import WALL, Knob, load, matte, picture, pose, rgb

SUN = {"type": "directional", "direction": [0, 0, -1], "irradiance": rgb(np.pi, np.pi, np.pi)}


def sunlit(integrator, bsdf):
    """Its picture is the BSDF's albedo."""
    return load(integrator, wall={"type": "rectangle", "bsdf": bsdf}, sun=SUN)


@pytest.fixture(autouse=True)
def plugins(differentiable_variant):
    class Lit(mi.ad.common.ADIntegrator):
        def sample(self, scene, sampler, ray):
            si = scene.ray_intersect(ray)
            ds, light = scene.sample_emitter_direction(si, sampler.next_2d(), False)
            return light * si.bsdf().eval(mi.BSDFContext(), si, si.to_local(ds.d)), si.is_valid(), None

    class Tinted(mi.BSDF):
        def __init__(self, props):
            super().__init__(props)
            self.inner, self.gain = props.get("inner") or mi.load_dict(matte(1, 1, 1)), mi.Float(1)
            self.m_flags, self.tint = self.inner.flags(), lambda si: 1

        def sample(self, ctx, si, one, two, active):
            bs, weight = self.inner.sample(ctx, si, one, two)
            return bs, weight * self.gain * self.tint(si)

        def eval_pdf(self, ctx, si, wo, active=True):
            value, pdf = self.inner.eval_pdf(ctx, si, wo)
            return value * self.gain * self.tint(si), pdf

        def traverse(self, callback):
            callback.put("inner", self.inner)
            callback.put("gain", self.gain)

        def parameters_changed(self, keys):
            self.gain = dr.minimum(self.gain, 2)
            if self.gain[0] < 0:
                raise ValueError("the gain is negative")

    mi.register_integrator("lit", Lit)
    mi.register_bsdf("tinted", Tinted)


def attached(value):
    array = dr.opaque(mi.Float, value)
    dr.enable_grad(array)
    return array


def brightness(scene, params):
    return dr.mean(mi.render(scene, params, spp=1), axis=None)


def down(*xs):
    return mi.Ray3f(mi.Point3f(mi.Float(xs), 0, 3), [0, 0, -1])


def test_python_integrator_reaches_a_built_in_within_a_plugin():
    scene = sunlit("lit", {"type": "tinted", "inner": matte(0.5, 0.5, 0.5)})
    knob = Knob(scene, "wall.bsdf.inner.reflectance.value", spp=1)
    assert [knob.by_reverse(), knob.by_forward()] == pytest.approx([knob.by_differences()] * 2, rel=1e-3)


def test_python_integrator_reaches_weights_that_a_plugin_does_not_list():
    class Network:
        def __init__(self):
            self.layers = [attached(0.5)]

        def __call__(self, si):
            return self.layers[0] ** 2

    scene, network = sunlit("lit", {"type": "tinted"}), Network()
    scene.shapes()[0].bsdf().tint = network
    result = brightness(scene, mi.traverse(scene))
    dr.forward(network.layers[0])
    assert dr.grad(result).array[0] == pytest.approx(1, rel=1e-4)


def test_one_picture_is_the_texture_of_another():
    texture = {"type": "bitmap", "data": dr.ones(mi.TensorXf, (2, 2, 3))}
    first, second = sunlit("lit", matte(1, 1, 1)), sunlit("lit", {"type": "diffuse", "reflectance": texture})
    ours, theirs, shade = mi.traverse(first), mi.traverse(second), attached(0.5)
    ours.update({WALL: shade})
    theirs.update({"wall.bsdf.reflectance.data": mi.render(first, ours, spp=1) ** 2})
    dr.backward(brightness(second, theirs))
    assert dr.grad(shade)[0] == pytest.approx(1, rel=1e-4)


def test_a_broken_plugin_spoils_no_other_scene():
    broken = sunlit("lit", {"type": "tinted"})
    broken.shapes()[0].bsdf().tint = lambda si: 1 / 0
    with pytest.raises(ZeroDivisionError):
        picture(broken, spp=1)
    assert picture(sunlit("lit", matte(0.3, 0.3, 0.3)), spp=1) == pytest.approx(0.3, rel=1e-4)


def test_a_parameter_follows_an_attribute_that_is_replaced():
    scene = sunlit("direct", {"type": "tinted"})
    params = mi.traverse(scene)
    for gain, clamped in ((5, 2), (0.25, 0.25)):
        params.update({"wall.bsdf.gain": gain})
        assert picture(scene, spp=1) == pytest.approx(clamped, rel=1e-4)


def test_a_plugin_sees_how_far_the_ray_came():
    scene = sunlit("direct", {"type": "tinted"})
    scene.shapes()[0].bsdf().tint = lambda si: si.t / dr.norm(si.p - mi.Point3f(0, 0, 3))
    assert picture(scene, spp=1) == pytest.approx(1 - 0.01 / 3, rel=1e-4)  # from the near plane


def test_a_replaced_bsdf_is_seen_and_kept():
    group = {"type": "shapegroup", "wall": (wall := mi.load_dict({"type": "rectangle"}))}
    scene = load(
        "direct", group=group, copy={"type": "instance", "of": {"type": "ref", "id": "group"}}, sun=SUN
    )
    wall.set_bsdf(mi.load_dict(matte(0.2, 0.2, 0.2)))
    assert picture(scene, spp=1) == pytest.approx(0.2, rel=1e-4)
    wall.set_bsdf(mi.load_dict({"type": "tinted", "inner": matte(0.7, 0.7, 0.7)}))
    with pytest.raises(TypeError, match="BSDF"):
        wall.set_bsdf(wall)
    del wall, group
    gc.collect()
    assert picture(scene, spp=1) == pytest.approx(0.7, rel=1e-4)
    assert "group.wall.bsdf.gain" in mi.traverse(scene)


def test_pointers_keep_their_scene():
    found = sunlit("direct", matte(0.25, 0.25, 0.25)).ray_intersect(down(0, 9)).bsdf()
    gc.collect()
    assert [*found.eval_diffuse_reflectance(dr.zeros(mi.SurfaceInteraction3f)).x] == [0.25, 0]


def test_a_far_light_does_not_guess_the_size_of_a_dropped_scene():
    sun = sunlit("direct", matte(1, 1, 1)).emitters()[0]
    with pytest.raises(RuntimeError, match="gone"):
        sun.sample_ray(0, 0, [0.5, 0.5], [0.5, 0.5])


def test_pointers_to_meshes_meet_rays():
    card = {"type": "rectangle", "to_world": pose().translate([0, 0, -1])}
    scene = load("direct", ball={"type": "sphere"}, card=card)
    shapes = scene.shapes_dr()
    assert [*shapes.ray_intersect(down(0, 0)).t] == pytest.approx([2, 4])
    assert np.array(shapes.eval_parameterization([0.75, 0.5]).p)[:, 1] == pytest.approx([0.5, 0, -1])


def test_records_have_the_width_of_their_lanes():
    rays = down(0, 1, 2)
    assert dr.width(rays) == dr.width(sunlit("direct", matte(1, 1, 1)).ray_intersect(rays)) == 3


def test_a_refused_value_costs_another_scene_no_edit():
    scenes = [sunlit("direct", matte(1, 1, 1)) for _ in range(2)]
    bad, good = map(mi.traverse, scenes)
    bad[WALL], good[WALL] = float("nan"), 0.5
    with pytest.raises(ValueError, match="wall"):
        picture(scenes[0], spp=1)
    assert picture(scenes[1], spp=1) == pytest.approx(0.5, rel=1e-4)


def test_a_render_leaves_the_unfinished_edit_of_another_thread_alone():
    scene = sunlit("direct", matte(1, 1, 1))
    params = mi.traverse(scene)
    params[WALL] = 0.5
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(picture, scene, spp=1).result() == pytest.approx(1, rel=1e-4)
        params.update()
        assert pool.submit(picture, scene, spp=1).result() == pytest.approx(0.5, rel=1e-4)


def test_a_tangent_reaches_what_a_shape_derives():
    scene, shift = (
        load("lit", wall={"type": "rectangle"}, lamp={"type": "point", "position": [0, 0, 1]}),
        attached(0),
    )
    params = mi.traverse(scene)

    def moved(by):
        params.update({"wall.to_world": mi.Transform4f().translate([0, 0, by]).scale(5)})
        return dr.mean(mi.render(scene, params, spp=64), axis=None).array

    slope, result = (moved(0.01)[0] - moved(-0.01)[0]) / 0.02, moved(shift)
    dr.forward(shift)
    assert dr.grad(result)[0] == pytest.approx(slope, rel=0.05)


def test_tangents_serve_one_view_after_another():
    scene, shade = sunlit("prb", matte(1, 1, 1)), attached(0.5)
    params = mi.traverse(scene)
    params.update({WALL: shade * 3})
    dr.forward(shade, dr.ADFlag.ClearEdges)
    for _ in range(2):
        assert np.array(scene.integrator().render_forward(scene, params, spp=1)) == pytest.approx(3, rel=1e-4)


def test_parameters_have_the_types_of_the_variant_that_lists_them():
    scene = sunlit("direct", matte(1, 1, 1))
    with mi.variant_context("scalar_rgb"):
        plain = mi.traverse(scene)
        plain.update({WALL: 0.5})
    params = mi.traverse(scene)
    dr.enable_grad(params[WALL])
    dr.backward(brightness(scene, params))
    assert np.ravel([params[WALL], dr.grad(params[WALL])]) == pytest.approx([0.5] * 3 + [1 / 3] * 3, rel=1e-4)


def test_an_update_with_the_same_arrays_is_no_edit():
    scene, shade = sunlit("lit", matte(1, 1, 1)), attached(0.5)
    params, colour, total = mi.traverse(scene), mi.Color3f(shade), 0
    for _ in range(2):
        params.update({WALL: colour})
        total = total + brightness(scene, params)
    dr.backward(total)
    assert dr.grad(shade)[0] == pytest.approx(2, rel=1e-4)


def test_an_update_that_a_plugin_refuses_changes_nothing():
    scene = sunlit("direct", {"type": "tinted"})
    params = mi.traverse(scene)
    with pytest.raises(ValueError, match="negative"):
        params.update({"wall.bsdf.gain": -1, "sun.irradiance.value": 9})
    assert picture(scene, spp=1) == pytest.approx(1, rel=1e-4)


def test_a_plugin_in_double_precision_has_gradients():
    """Colours among a plugin's properties are doubles, and so is whatever they multiply."""
    scene, gain = sunlit("prb", {"type": "tinted"}), attached(0.5)
    scene.shapes()[0].bsdf().tint = lambda si: mi.ScalarColor3d(0.1, 0.2, 0.6) * gain
    dr.backward(brightness(scene, mi.traverse(scene)))
    assert dr.grad(gain)[0] == pytest.approx(0.3, rel=1e-4)


def test_a_parameter_left_over_from_forward_mode_matters_only_while_its_input_lives():
    scene, shade, power = sunlit("prb", matte(1, 1, 1)), attached(0.25), attached(np.pi)
    params = mi.traverse(scene)
    params.update({WALL: shade * 2})
    result = brightness(scene, params)
    dr.forward(shade)
    assert dr.grad(result).array[0] == pytest.approx(2, rel=1e-4)
    params.update({"sun.irradiance.value": power})
    with pytest.raises(RuntimeError, match="cleared its edges"):
        dr.backward(brightness(scene, params))
    del shade
    dr.backward(brightness(scene, params))
    assert dr.grad(power)[0] == pytest.approx(0.5 / np.pi, rel=1e-4)
