"""Small scenes for the tests of media."""

import numpy as np
from backlight import render as mi
from transport_scenes import camera, load, pose

WHITE = {"type": "constant", "radiance": 1.0}


def grid(voxels, to_world=None, **more):
    """By default it fills the cube from -1 to 1."""
    data = mi.TensorXf(np.asarray(voxels, np.float32))
    return {"type": "gridvolume", "data": data, "to_world": to_world or pose().translate(-1).scale(2), **more}


def cloud(medium, size=1.0):
    return {"type": "cube", "to_world": pose().scale(size), "bsdf": {"type": "null"}, "interior": medium}


def straight_on(**film):
    """Every ray crosses the cube along z."""
    view = pose().look_at([0, 0, 3], [0, 0, 0], [0, 1, 0]).scale([0.8, 0.8, 1])
    return {"type": "orthographic", "to_world": view, "film": camera(**film)["film"]}


def furnace(medium, integrator="volpath", **film):
    return load(integrator, straight_on(**film), cloud=cloud(medium), sky=WHITE)


def edit(scene, **values):
    """Each name is the end of one key, with __ for a dot."""
    params = mi.traverse(scene)
    for end, value in values.items():
        (key,) = (key for key, _ in params if key.endswith(end.replace("__", ".")))
        params[key] = mi.TensorXf(value.astype(np.float32)) if isinstance(value, np.ndarray) else value
    params.update()
    return params


def trilinear(voxels, points):
    """At points of the unit cube, or clamped to it."""
    sizes = np.array(voxels.shape[2::-1])
    at = np.clip(points * sizes - 0.5, 0, sizes - 1)
    low = np.minimum(at.astype(int), sizes - 2)
    total = 0
    for corner in np.ndindex(2, 2, 2):
        x, y, z = (low + corner).T
        total = total + voxels[z, y, x] * np.prod(np.where(corner, at - low, 1 - at + low), axis=1)[:, None]
    return total
