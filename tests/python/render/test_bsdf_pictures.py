"""The gradients of pictures in the BSDFs' parameters, on a plane in an even sky."""

import numpy as np
import pytest
from backlight import jit as dr
from backlight import render as mi
from materials import COLOUR, MATTE, differentiable, examples, rgb, slopes

FIRST = examples("bsdf", most=1)
MIRROR = {"type": "conductor", "specular_reflectance": 0.9}


def plane(bsdf):
    """One pixel, which sees the plane at 45°."""
    view = mi.ScalarTransform4f().look_at([0, -3, 3], [0.1, 0.2, 0], [0, 0, 1])
    film = {"type": "hdrfilm", "width": 1, "height": 1, "rfilter": {"type": "box"}}
    sensor = {"type": "perspective", "fov": 0.5, "to_world": view, "film": film}
    parts = {"plane": {"type": "rectangle", "bsdf": bsdf}, "sky": {"type": "constant"}, "sensor": sensor}
    return mi.load_dict({"type": "scene", "integrator": {"type": "prb", "max_depth": 2}, **parts})


def brightness(scene, params=None):
    return dr.mean(mi.render(scene, params, spp=1 << 16, seed=1).array)


def slope_in(scene, key):
    params = mi.traverse(scene)
    dr.enable_grad(params[key])
    params.update()
    dr.backward(brightness(scene, params))
    return np.sum(dr.grad(params[key]))


@pytest.mark.parametrize("name", FIRST)
def test_gradients_match_differences(name):
    scene = plane(FIRST[name])
    params = mi.traverse(scene)
    keys = [key for key in differentiable(params) if key.startswith("plane.bsdf")]
    for key, (found, expected) in slopes(params, keys, lambda: brightness(scene, params), 0.05).items():
        assert found == pytest.approx(expected, rel=0.05, abs=0.015), key


@pytest.mark.parametrize(
    ("bsdf", "amount"),
    [
        ({"type": "mask", "a": MATTE}, "opacity"),
        ({"type": "blendbsdf", "a": MATTE, "b": MIRROR}, "weight"),
        ({"type": "principled", "base_color": COLOUR, "roughness": 0.3}, "spec_trans"),
        ({"type": "principled", "base_color": rgb(0.9, 0.9, 0.9), "roughness": 0.8}, "metallic"),
        ({"type": "principledthin", "base_color": COLOUR, "roughness": 0.9}, "spec_trans"),
    ],
)
def test_a_lobe_that_is_absent_has_its_gradient(bsdf, amount):
    """The picture is linear in the amount."""
    none, full = (plane(bsdf | {amount: value}) for value in (0.0, 1.0))
    rise = (brightness(full) - brightness(none))[0]
    assert abs(rise) > 0.05
    for scene in (none, full):
        assert slope_in(scene, f"plane.bsdf.{amount}.value") == pytest.approx(rise, abs=0.02)
