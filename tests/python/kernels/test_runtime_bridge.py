"""Gradients between kernels and array code, judged by closed forms."""

import numpy as np
import pytest
from backlight import jit as dr
from backlight import kernels as wp
from backlight import render as mi
from backlight.jit.auto.ad import Array3f, Float, TensorXf
from devices import BACKEND

POINTS = np.random.default_rng(0).normal(size=(5, 3)).astype(np.float32)


@wp.kernel
def weigh(points: wp.array[wp.vec3], weights: wp.array[float], out: wp.array[float]):
    i = wp.tid()
    out[i] = weights[i] * wp.length_sq(points[i])


def weighed(points, weights):
    out = wp.zeros_like(weights)
    wp.launch(weigh, len(out), [points, weights, out])
    return out


def test_kernels_within_array_code_in_both_modes():
    points, weight = Array3f(POINTS.T), Float(2)
    dr.enable_grad(points, weight)
    y = wp.as_jit(weighed)(points, weight * dr.arange(Float, 5))
    dr.backward(dr.sum(3 * y))
    assert np.allclose(points.grad.numpy().T, 12 * np.arange(5)[:, None] * POINTS)
    assert np.isclose(weight.grad[0], 3 * np.arange(5) @ np.sum(POINTS**2, 1))
    dr.clear_grad(points, weight)
    y = wp.as_jit(weighed)(points, weight * dr.arange(Float, 5))
    dr.forward(weight)
    assert np.allclose(y.grad.numpy(), np.arange(5) * np.sum(POINTS**2, 1))


def test_array_code_among_kernels_in_both_modes():
    points, weights = wp.array(POINTS, dtype=wp.vec3), wp.ones(5, requires_grad=True)
    with wp.Tape() as tape:
        y = wp.as_launch(lambda x, k: dr.sum(dr.sin(k * x)))(weighed(points, weights), 0.5)
    squares = np.sum(POINTS**2, 1)
    expected = 0.5 * squares * np.cos(0.5 * squares)
    for _ in range(2):
        tape.zero()
        tape.backward(y)
        assert np.allclose(weights.grad.numpy(), expected, atol=1e-5)
    tape.forward({weights: wp.ones(5)})
    assert np.isclose(y.grad.numpy()[0], expected.sum(), atol=1e-5)


def test_a_gradient_passes_the_renderer_and_then_a_kernel():
    mi.set_variant(f"{BACKEND}_ad_rgb")
    film = {"type": "hdrfilm", "width": 2, "height": 2, "rfilter": {"type": "box"}}
    sky = {"type": "constant", "radiance": {"type": "rgb", "value": 1}}
    scene = mi.load_dict({"type": "scene", "sensor": {"type": "perspective", "film": film}, "sky": sky})
    params = mi.traverse(scene)

    @wp.as_launch
    def brightness(colour):
        params["sky.radiance.value"] = dr.unravel(mi.Color3f, colour.array)
        params.update()
        return dr.mean(mi.render(scene, params, integrator=mi.load_dict({"type": "prb"}), spp=1), axis=None)

    weights = wp.ones(3, requires_grad=True)
    with wp.Tape() as tape:
        loss = brightness(weighed(wp.array(POINTS, dtype=wp.vec3), weights))
    tape.backward(loss)
    assert np.allclose(weights.grad.numpy(), np.sum(POINTS[:3] ** 2, 1) / 3)


def test_a_constructor_copies_an_array_of_kernels():
    source = wp.array(POINTS, dtype=wp.vec3)
    tensor = TensorXf(source)
    source.zero_()
    assert np.array_equal(tensor.numpy(), POINTS)
    with pytest.warns(UserWarning, match="loses its gradient: use as_jit"):
        assert list(Float(wp.ones(2, requires_grad=True))) == [1, 1]


def test_a_result_that_would_lose_its_gradient_is_refused():
    with pytest.raises(ValueError, match="requires_grad"):
        wp.as_jit(lambda x: wp.clone(x, requires_grad=False))(Float(1))
