"""`mi.render` as an operation on the tape."""

import gc
import os
import signal
import threading

import backlight
import numpy as np
import pytest
from backlight import jit as dr
from backlight import render as mi
from devices import ON_CARD
from transport_scenes import LAMP, WALL, Knob, camera, corner, picture, weights_for

PRB = {"type": "prb", "max_depth": 3}


def attached(scene, key=WALL):
    params, leaf = mi.traverse(scene), mi.Color3f(0.7, 0.5, 0.3)
    dr.enable_grad(leaf)
    params[key] = leaf
    params.update()
    return params, leaf


def gradient(leaf, image):
    dr.clear_grad(leaf)
    dr.backward(image * mi.TensorXf(weights_for(image.shape)))
    return np.ravel(dr.grad(leaf))


def test_the_picture_is_a_tensor_that_the_film_keeps(variant):
    scene = corner(PRB, camera(width=5, height=3))
    image = mi.render(scene)
    assert type(image) is mi.TensorXf and image.shape == (3, 5, 3)
    assert np.array_equal(scene.sensors()[0].film().develop(), image)


def test_seeds_and_counts():
    scene = corner(PRB)
    assert np.array_equal(picture(scene), picture(scene, seed=mi.UInt32(0), spp=4))
    assert not np.array_equal(picture(scene), picture(scene, seed=1))
    params, leaf = attached(scene)
    hashed = mi.sample_tea_32(5, 1)[0]
    expected = gradient(leaf, mi.render(scene, params, seed=9, seed_grad=hashed, spp=1, spp_grad=8))
    assert np.array_equal(gradient(leaf, mi.render(scene, params, seed=5, spp=8)), expected)
    assert not np.array_equal(gradient(leaf, mi.render(scene, params, seed=6, spp=8)), expected)


def test_only_params_attach_it_but_then_all_of_them_count():
    scene = corner(PRB)
    params, leaf = attached(scene)
    assert not dr.grad_enabled(mi.render(scene))
    with dr.suspend_grad():
        suspended = mi.render(scene, params)
    assert not dr.grad_enabled(suspended)
    params.keep(LAMP)
    assert gradient(leaf, mi.render(scene, params)).all()


def test_the_derivative_is_of_the_scene_as_it_was():
    scene = corner(PRB)
    params, leaf = attached(scene)
    expected = gradient(leaf, mi.render(scene, params))
    image = mi.render(scene, params, sensor=mi.load_dict(camera()), integrator=mi.load_dict(PRB))
    params[LAMP], params[WALL] = 100, 0.1
    params["floor.to_world"] = mi.Transform4f().translate([0, 0, 1])
    params.update()
    del scene, params
    gc.collect()
    assert np.array_equal(gradient(leaf, image), expected)


def test_a_refused_parameter_is_named_once_its_derivative_is_wanted():
    scene = corner(PRB)
    params, leaf = attached(scene)
    near = mi.Float(0.01)
    dr.enable_grad(near)
    params["sensor.near_clip"] = near
    params.update()
    image = mi.render(scene, params)
    dr.forward(leaf)
    assert np.array(dr.grad(image)).any()
    attached(scene)
    with pytest.raises(RuntimeError, match="near_clip"):
        dr.backward(mi.render(scene, params))
    image = mi.render(scene, params)
    with pytest.raises(RuntimeError, match="near_clip"):
        dr.forward(near)


def test_the_integrators_own_methods_agree_with_it():
    scene = corner(PRB)
    params, leaf = attached(scene)
    weights, integrator = mi.TensorXf(weights_for((6, 6, 3))), scene.integrator()
    expected = gradient(leaf, mi.render(scene, params, seed_grad=3))
    dr.clear_grad(leaf)
    integrator.render_backward(scene, params, weights, seed=3)
    assert np.array_equal(np.ravel(dr.grad(leaf)), expected)
    dr.set_grad(leaf, [1, 0, 0])
    tangent = integrator.render_forward(scene, params, seed=3)
    assert np.sum(np.array(tangent * weights)) == pytest.approx(expected[0], rel=1e-5)


@pytest.mark.parametrize(
    "film", [{"pixel_format": "luminance_alpha"}, {"rfilter": {"type": "lanczos", "lobes": 5}}]
)
def test_slopes_pass_through_any_film(film):
    knob = Knob(corner(PRB, camera(**film)), WALL, spp=16)
    assert [knob.by_reverse(), knob.by_forward()] == pytest.approx([knob.by_differences()] * 2, rel=2e-3)


def test_a_large_texture_has_one_slope_in_both_modes_and_the_same_bits_on_request():
    scene = corner(
        PRB, camera(width=40), sky={"type": "envmap", "bitmap": mi.Bitmap(weights_for((64, 128, 3)))}
    )
    params, threads = mi.traverse(scene), dr.thread_count()
    leaf = params["sky.data"]
    dr.enable_grad(leaf)
    params.update()
    found = gradient(leaf, mi.render(scene, params))
    direction = weights_for(leaf.shape)
    dr.set_grad(leaf, mi.TensorXf(direction))
    tangent = dr.forward_to(mi.render(scene, params))
    assert np.sum(np.array(tangent) * weights_for(tangent.shape)) == pytest.approx(
        found @ direction.ravel(), rel=1e-4
    )
    if ON_CARD:
        return
    backlight.set_deterministic(True)
    try:
        exact = [dr.set_thread_count(count) or gradient(leaf, mi.render(scene, params)) for count in (1, 3)]
    finally:
        backlight.set_deterministic(False)
        dr.set_thread_count(threads)
    assert np.array_equal(*exact) and np.allclose(exact[0], found, atol=1e-5)


def test_its_kernels_are_in_the_history_and_values_compile_none():
    scene = corner(PRB)
    mi.render(scene)
    dr.kernel_history_clear()
    with dr.scoped_set_flag(dr.JitFlag.KernelHistory):
        mi.render(corner(PRB, colour=(0.1, 0.2, 0.3)), spp=5, seed=8)
    (launch,) = [each for each in dr.kernel_history([dr.KernelType.JIT]) if each["size"] == 6 * 6 * 5]
    assert launch["cache_hit"]


@pytest.mark.parametrize("counts", [{"spp": 2**30}, {"spp_grad": 2**30}])
def test_ctrl_c_stops_it(counts):
    scene = corner(PRB)
    params, _ = attached(scene)
    before = picture(scene)
    dr.backward(mi.render(scene, params))
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
    try:
        with pytest.raises(KeyboardInterrupt):
            dr.backward(mi.render(scene, params, **counts))
    finally:
        signal.signal(signal.SIGINT, handler)
    assert np.array_equal(picture(scene), before)


def test_mistakes_are_named():
    scene = corner(PRB)
    for error, words, options in [
        (IndexError, "no sensor 1", {"sensor": 1}),
        (TypeError, "params", {"params": {}}),
        (TypeError, "integrator", {"integrator": "path"}),
        (ValueError, "seed_grad", {"seed": 4, "seed_grad": 4}),
        (ValueError, "spp", {"spp": -1}),
    ]:
        with pytest.raises(error, match=words):
            mi.render(scene, **options)


def paint():
    class Paint(mi.SamplingIntegrator):
        def sample(self, scene, sampler, ray, medium=None, active=True):
            si = scene.ray_intersect(ray, active)
            return dr.square(si.bsdf().eval_diffuse_reflectance(si)), si.is_valid(), []

    return Paint(mi.Properties())


def test_a_python_integrator_is_differentiated_as_it_stands():
    knob = Knob(corner(PRB), WALL, integrator=paint())
    slope = knob.by_differences()
    assert slope > 10
    assert [knob.by_reverse(), knob.by_forward()] == pytest.approx([slope] * 2, rel=1e-3)


def test_a_python_integrator_refuses_a_scene_that_has_changed():
    scene = corner(PRB)
    params, _ = attached(scene)
    image = mi.render(scene, params, integrator=paint())
    params[LAMP] = 1
    params.update()
    with pytest.raises(RuntimeError, match="edited"):
        dr.backward(image)


def test_a_python_integrator_is_refused_within_another():
    with pytest.raises(RuntimeError, match="by itself"):
        mi.load_dict({"type": "aov", "aovs": "d:depth", "inner": paint()})
