"""Examples of every BSDF and texture, and what their tests share. A plugin not listed gets its defaults."""

import numpy as np
from backlight import jit as dr
from backlight import render as mi
from backlight.render._objects import plugins


def rgb(*value):
    return {"type": "rgb", "value": list(value)}


def picture(*channels, seed=0, **more):
    """Each channel wanders about its given value."""
    noise = np.random.default_rng(seed).uniform(-0.1, 0.1, (3, 4, len(channels)))
    return {"type": "bitmap", "raw": True, "data": np.float32(noise + channels), **more}


def grid(channels, **more):
    return {
        "type": "gridvolume",
        "data": np.random.default_rng(1).random((2, 3, 4, channels), np.float32),
        **more,
    }


COLOUR, MATTE = rgb(0.7, 0.3, 0.2), {"type": "diffuse", "reflectance": rgb(0.2, 0.4, 0.7)}
METAL = {"type": "roughconductor", "material": "Cu", "alpha": 0.3, "distribution": "ggx"}
TINTS = {"specular_reflectance": COLOUR, "specular_transmittance": rgb(0.4, 0.8, 0.6)}
DISNEY = {"base_color": COLOUR, "roughness": 0.6, "anisotropic": 0.4, "spec_trans": 0.4, "spec_tint": 0.3}
DISNEY |= {"sheen": 0.5, "sheen_tint": 0.6, "flatness": 0.3}

BSDFS = {
    "blendbsdf": [{"weight": 0.3, "a": MATTE, "b": {"type": "plastic"}}],
    "bumpmap": [{"heights": picture(0.5), "scale": 0.7, "a": MATTE}],
    "conductor": [{"material": "Au", "specular_reflectance": COLOUR}],
    "dielectric": [TINTS],
    "mask": [{"opacity": 0.6, "a": METAL}],
    "normalmap": [{"normalmap": rgb(0.6, 0.45, 0.9), "a": METAL}],
    "plastic": [
        {"diffuse_reflectance": COLOUR},
        {"nonlinear": True, "specular_reflectance": COLOUR, "int_ior": 0.8},
    ],
    "pplastic": [{"alpha": 0.3, "diffuse_reflectance": COLOUR, "specular_reflectance": 0.8}],
    "principled": [
        DISNEY | {"metallic": 0.3, "clearcoat": 0.7, "clearcoat_gloss": 0.2},
        {"roughness": 0.5, "metallic": 0.5, "eta": 0.8},
    ],
    "principledthin": [DISNEY | {"diff_trans": 0.8}],
    "roughconductor": [
        {"material": "Au", "alpha_u": 0.2, "alpha_v": 0.4, "specular_reflectance": COLOUR},
        {"alpha_u": 0.4, "alpha_v": 0.25, "sample_visible": False},
    ],
    "roughdielectric": [
        TINTS | {"alpha": 0.4, "distribution": "ggx"},
        {"alpha": 0.5, "distribution": "ggx", "sample_visible": False},
    ],
    "roughplastic": [
        {"alpha": 0.3, "diffuse_reflectance": COLOUR, "distribution": "ggx"},
        {"alpha": 0.25, "specular_reflectance": COLOUR, "nonlinear": True},
    ],
    "thindielectric": [TINTS],
    "twosided": [{"a": MATTE, "b": {"type": "plastic"}}],
}

TEXTURES = {
    "bitmap": [picture(0.5), picture(0.7, 0.3, 0.2, wrap_mode="mirror")],
    "blackbody": [{"temperature": 3000}],
    "checkerboard": [{"color0": COLOUR, "color1": picture(0.5)}],
    "d65": [{"color": COLOUR, "scale": 2.0}],
    "irregular": [{"wavelengths": "400, 500, 700", "values": "0.2, 0.5, 0.3"}],
    "mesh_attribute": [],  # it needs a mesh, and is tested with those
    "rawconstant": [{"value": -2.5}],
    "regular": [{"wavelength_min": 400, "wavelength_max": 700, "values": "0.2, 0.5, 0.3"}],
    "srgb": [{"color": [0.7, 0.3, 0.2]}],
    "uniform": [{"value": 0.3}],
    "volume": [{"volume": grid(3)}, {"volume": {"type": "constvolume", "value": COLOUR}}],
}


def examples(kind, most=None):
    """By a name for pytest."""
    known = {"bsdf": BSDFS, "texture": TEXTURES}[kind]
    names = [plugin.name for plugin in plugins(kind)]
    return {
        f"{name}{i}": each | {"type": name}
        for name in names
        for i, each in enumerate(known.get(name, [{}])[:most])
    }


def direction(cosine):
    sine = np.sqrt(1 - cosine * cosine)
    return [0.6 * sine, -0.8 * sine, cosine]


def directions(count, seed):
    points = np.random.default_rng(seed).normal(size=(3, count))
    return mi.Vector3f(points / np.linalg.norm(points, axis=0))


def uniforms(count, seed):
    """The two arguments of `sample`."""
    u = np.random.default_rng(seed).random((3, count), np.float32)
    return mi.Float(u[0]), mi.Point2f(u[1:])


def hit(wi=(0, 0, 1), uv=(0.3, 0.6)):
    """On the plane z = 0, where uv is xy. It is no literal, so that hits share their kernels."""
    si = dr.zeros(mi.SurfaceInteraction3f)
    si.wi, si.uv, si.n, si.dp_du, si.dp_dv = wi, uv, [0, 0, 1], [1, 0, 0], [0, 1, 0]
    si.p, si.sh_frame = [si.uv.x, si.uv.y, 0.4], mi.Frame3f([1, 0, 0], [0, 1, 0], [0, 0, 1])
    dr.make_opaque(si.wi, si.uv)
    return si


def slopes(params, keys, score, step):
    """For each key, the slope of `score()` along a random edit: by one backward pass, and by differences."""
    rng, start = np.random.default_rng(5), {key: dr.detach(type(params[key])(params[key])) for key in keys}
    along = {key: type(start[key])(np.float32(rng.uniform(0.5, 1, np.shape(start[key])))) for key in keys}
    amounts = {key: dr.opaque(mi.Float, 0) for key in keys}
    for key in keys:
        dr.enable_grad(amounts[key])
        params[key] = start[key] + along[key] * amounts[key]
    params.update()
    total = score()
    if dr.grad_enabled(total):
        dr.backward(total)
    params.update(start)

    def moved(key, amount):
        params.update({key: start[key] + along[key] * dr.opaque(mi.Float, amount)})
        found = np.array(score(), float).item()
        params.update({key: start[key]})
        return found

    return {
        key: (dr.grad(amounts[key])[0], (moved(key, step) - moved(key, -step)) / (2 * step)) for key in keys
    }


def differentiable(params):
    return [key for key, _ in params if not params.flags(key) & mi.ParamFlags.NonDifferentiable]
