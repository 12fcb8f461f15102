"""Recovers a ball's colour on an NVIDIA card. Without one it warns, and runs on the CPU.

python fit_on_card.py [PIXELS ALONG A SIDE]
"""

import sys

from backlight import jit as dr
from backlight import render as mi
from studio import studio

mi.set_variant("cuda_ad_rgb")

size = int(sys.argv[1]) if len(sys.argv) > 1 else 256
scene = studio({"type": "diffuse", "reflectance": {"type": "rgb", "value": [0.8, 0.2, 0.1]}}, size)
goal = mi.render(scene, spp=64)

key = "ball.bsdf.reflectance.value"
params = mi.traverse(scene)
adam = mi.ad.Adam(lr=0.03, params={key: mi.Color3f(0.5)})
params.update(adam)
for step in range(60):
    dr.backward(dr.mean(dr.square(mi.render(scene, params, spp=4, seed=step) - goal), axis=None))
    adam.step()
    adam[key] = dr.clip(adam[key], 0, 1)
    params.update(adam)

print(f"{mi.variant()} found the colour", *(f"{channel[0]:.2f}" for channel in adam[key]))
