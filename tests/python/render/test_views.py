"""A parameter serves any number of traversals, although the library reads it through a value of its own."""

import numpy as np
from backlight import jit as dr
from backlight import render as mi


def colour():
    texture = mi.load_dict({"type": "rgb", "value": [0.25, 0.5, 0.75]})
    return mi.traverse(texture), lambda: dr.square(texture.eval(dr.zeros(mi.SurfaceInteraction3f)))


def test_a_parameter_goes_forward_and_backward_again_and_again():
    params, squared = colour()
    dr.enable_grad(params["value"])
    for _ in range(2):
        result = squared()
        dr.forward(params["value"])
        assert np.ravel(dr.grad(result)).tolist() == [0.5, 1, 1.5]
    for times in (1, 2):
        dr.backward(squared(), dr.ADFlag.ClearEdges)
        assert np.ravel(dr.grad(params["value"])).tolist() == [0.5 * times, times, 1.5 * times]


def test_a_tangent_waits_at_a_parameter_that_nothing_has_used():
    params, squared = colour()
    theta = mi.Float(0.5)
    dr.enable_grad(theta)
    params["value"] = mi.Color3f(theta, 2 * theta, 3 * theta) * 0.5
    params.update()
    dr.forward(theta)
    assert np.ravel(dr.grad(params["value"])).tolist() == [0.5, 1, 1.5]
    assert np.ravel(dr.forward_to(squared())).tolist() == [0.25, 1, 2.25]
