"""Loads velvet.c, which has no derivative code, and recovers its roughness. Saves the guess and result."""

from pathlib import Path

from backlight import jit as dr
from backlight import render as mi
from studio import studio

mi.set_variant("llvm_ad_rgb")
mi.load_plugin(Path(__file__).with_name("velvet.c"))

cloth = {"type": "velvet", "base": {"type": "rgb", "value": [0.2, 0.01, 0.04]}}
goal = mi.render(studio(cloth | {"roughness": 0.25}), spp=64)
scene = studio(cloth | {"roughness": 0.8})
guess = mi.render(scene, spp=64)

key = "ball.bsdf.roughness"
params = mi.traverse(scene)
adam = mi.ad.Adam(lr=0.03, params={key: params[key]})
params.update(adam)
for step in range(80):
    dr.backward(dr.mean(dr.square(mi.render(scene, params, spp=4, seed=step) - goal), axis=None))
    adam.step()
    adam[key] = dr.clip(adam[key], 0.05, 1)
    params.update(adam)

print(f"the roughness went from 0.8 to {params[key][0]:.2f}; the goal's is 0.25")
mi.util.write_bitmap("c_bsdf.png", dr.concat([guess, mi.render(scene, spp=64)], axis=1))
