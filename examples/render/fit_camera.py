"""Recovers a camera's pose from one picture. Saves the first guess, the result and the goal side by side."""

from typing import Any

from backlight import jit as dr
from backlight import render as mi

mi.set_variant("llvm_ad_rgb")


def paint(red: float, green: float, blue: float) -> dict[str, Any]:
    return {"type": "plastic", "diffuse_reflectance": {"type": "rgb", "value": [red, green, blue]}}


pose = mi.ScalarTransform4f
tiles = {"type": "checkerboard", "color0": 0.25, "color1": 0.6, "to_uv": mi.ScalarTransform3f().scale(2)}
floor = {"type": "diffuse", "reflectance": tiles}
box = pose().translate([-0.9, 0.3, 0.7]).scale(0.7)
scene = mi.load_dict({
    "type": "scene",
    "integrator": {"type": "direct"},
    "camera": {"type": "perspective", "fov": 45, "film": {"type": "hdrfilm", "width": 96, "height": 96}},
    "floor": {"type": "rectangle", "to_world": pose().scale(4), "bsdf": floor},
    "box": {"type": "cube", "to_world": box, "bsdf": paint(0.7, 0.1, 0.1)},
    "ball": {"type": "sphere", "center": [1, -0.5, 0.7], "radius": 0.7, "bsdf": paint(0.1, 0.3, 0.7)},
    "sun": {"type": "directional", "direction": [-1, 1, -2], "irradiance": 2.0},
    "sky": {"type": "constant", "radiance": 0.4},
})  # fmt: skip
params = mi.traverse(scene)


def picture(eye: Any, target: Any, **options: int) -> Any:
    params["camera.to_world"] = mi.Transform4f().look_at(eye, target, [0, 0, 1])
    params.update()
    return mi.render(scene, params, **options)


true_eye, first_eye = mi.Point3f(1, -6, 3), mi.Point3f(2.5, -6.5, 4)
goal = picture(true_eye, [0, 0, 0.5], spp=64)
guess = picture(first_eye, [0.4, 0, 0.8], spp=64)

STEPS = 100
adam = mi.ad.Adam(lr=0.1, beta_1=0.8, params={"eye": first_eye, "target": mi.Point3f(0.4, 0, 0.8)})
for step in range(STEPS):
    adam.set_learning_rate(0.1 * (1 - step / STEPS))
    dr.backward(dr.mean(dr.square(picture(adam["eye"], adam["target"], spp=2, seed=step) - goal), axis=None))
    adam.step()

result = picture(dr.detach(adam["eye"]), dr.detach(adam["target"]), spp=64)
before, after = (dr.norm(eye - true_eye)[0] for eye in (first_eye, adam["eye"]))
print(f"the camera's distance from its true place fell from {before:.3f} to {after:.3f}")
mi.util.write_bitmap("fit_camera.png", dr.concat([guess, result, goal], axis=1))
