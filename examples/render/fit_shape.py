"""Grows a ball into a starfish, from six pictures. Saves rows of the first guess, the result and the goal."""

from typing import Any

import numpy as np
from backlight import jit as dr
from backlight import render as mi

mi.set_variant("llvm_ad_rgb")


def ball(splits: int) -> tuple[Any, Any]:
    """An octahedron whose faces are split in four again and again."""
    points = np.vstack([np.eye(3), -np.eye(3)])
    faces = np.array([[0, 1, 2], [1, 3, 2], [3, 4, 2], [4, 0, 2], [1, 0, 5], [3, 1, 5], [4, 3, 5], [0, 4, 5]])
    for _ in range(splits):
        ends = np.sort(np.stack([faces, np.roll(faces, -1, axis=1)], axis=-1).reshape(-1, 2))
        edges, which = np.unique(ends, axis=0, return_inverse=True)
        (a, b, c), (ab, bc, ca) = faces.T, which.reshape(-1, 3).T + len(points)
        faces = np.hstack([[a, ab, ca], [b, bc, ab], [c, ca, bc], [ab, bc, ca]]).T
        points = np.vstack([points, points[edges].mean(axis=1)])
        points /= np.linalg.norm(points, axis=1, keepdims=True)
    return points, faces


def camera(*origin: float) -> dict[str, Any]:
    to_world = mi.ScalarTransform4f().look_at(origin, [0, 0, 0], [0, 1, 0])
    return {"type": "perspective", "fov": 38, "to_world": to_world}


def sun(direction: list[float], colour: list[float]) -> dict[str, Any]:
    return {"type": "directional", "direction": direction, "irradiance": {"type": "rgb", "value": colour}}


points, faces = ball(4)
mesh = mi.Mesh("blob", len(points), len(faces), has_vertex_normals=True)
mi.traverse(mesh).update({"vertex_positions": np.ravel(points), "faces": np.ravel(faces)})
origins = [(0, 0, 5), (0, 0, -5), (3, 2, 3.5), (-3, 2, -3.5), (-3, -3, 2.5), (3, -3, -2.5)]
views = {f"view{i}": camera(*origin) for i, origin in enumerate(origins)}
scene = mi.load_dict({
    "type": "scene",
    "integrator": {"type": "direct_projective", "sppi": 0},
    "cameras": {"type": "batch", "film": {"type": "hdrfilm", "width": 6 * 64, "height": 64}, **views},
    "blob": mesh,
    "warm": sun([-1, -1, -1], [5, 2.5, 1]),
    "cool": sun([1, 0, 1], [1, 2.5, 5]),
    "sky": {"type": "constant", "radiance": 0.3},
})  # fmt: skip
params = mi.traverse(scene)


def picture(positions: Any, **options: int) -> Any:
    params.update({"blob.vertex_positions": positions})
    return mi.render(scene, params, **options)


x, y, z = points.T
arms = 1 + 0.4 * np.cos(5 * np.arctan2(x, y)) * (1 - z * z) ** 2
start = mi.Float(np.ravel(points))
goal = picture(mi.Float(np.ravel(points * arms[:, None] * [1, 1, 0.5])), spp=64)
guess = picture(start, spp=64)

STEPS = 120
steps = mi.ad.LargeSteps(start, params["blob.faces"], lambda_=10)
adam = mi.ad.Adam(lr=0.1, uniform=True, params={"u": steps.to_differential(start)})
for step in range(STEPS):
    adam.set_learning_rate(0.1 * (1 - step / STEPS))
    image = picture(steps.from_differential(adam["u"]), spp=2, seed=step)
    dr.backward(dr.mean(dr.square(image - goal), axis=None))
    adam.step()

result = picture(steps.from_differential(dr.detach(adam["u"])), spp=64)
before, after = (dr.mean(dr.square(image - goal), axis=None).array[0] for image in (guess, result))
print(f"the squared error fell from {before:.5f} to {after:.5f}")
mi.util.write_bitmap("fit_shape.png", dr.concat([guess, result, goal], axis=0))
