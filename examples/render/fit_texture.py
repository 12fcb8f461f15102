"""Recovers a ball's texture from one picture. Saves the first guess, the result and the goal side by side."""

from backlight import jit as dr
from backlight import render as mi
from studio import studio

mi.set_variant("llvm_ad_rgb")

checks = {"type": "checkerboard", "to_uv": mi.ScalarTransform3f().scale([4, 2])}
checks |= {"color0": {"type": "rgb", "value": [0.8, 0.2, 0.1]}, "color1": 0.8}
goal = mi.render(studio({"type": "diffuse", "reflectance": checks}), spp=64)

grey = {"type": "bitmap", "data": dr.full(mi.TensorXf, 0.3, (32, 64, 3)), "raw": True}
scene = studio({"type": "diffuse", "reflectance": grey})
guess = mi.render(scene, spp=64)

key = "ball.bsdf.reflectance.data"
params = mi.traverse(scene)
adam = mi.ad.Adam(lr=0.02, params={key: params[key]})
params.update(adam)
for step in range(80):
    dr.backward(dr.mean(dr.square(mi.render(scene, params, spp=4, seed=step) - goal), axis=None))
    adam.step()
    adam[key] = dr.clip(adam[key], 0, 1)
    params.update(adam)

result = mi.render(scene, spp=64)
before, after = (dr.mean(dr.square(image - goal), axis=None).array[0] for image in (guess, result))
print(f"the squared error fell from {before:.5f} to {after:.5f}")
mi.util.write_bitmap("fit_texture.png", dr.concat([guess, result, goal], axis=1))
