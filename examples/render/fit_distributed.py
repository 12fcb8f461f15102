"""Recovers a ball's texture from six views. Only the three lines with `dist` know of other processes.

    python fit_distributed.py
    torchrun --standalone --nproc_per_node=2 --max_restarts=3 fit_distributed.py

Stop it at any time, and it resumes with any number of them. Delete fit.checkpoint to start afresh.
"""

from backlight import distributed as dist
from backlight import jit as dr
from backlight import render as mi
from studio import studio

mi.set_variant("llvm_ad_rgb")

film = {"type": "hdrfilm", "width": 64, "height": 64}
front = mi.ScalarTransform4f().look_at([0, -5, 1.5], [0, 0, 0], [0, 0, 1])
poses = [mi.ScalarTransform4f().rotate([0, 0, 1], angle) @ front for angle in range(0, 360, 60)]
sensors = [mi.load_dict({"type": "perspective", "fov": 32, "to_world": pose, "film": film}) for pose in poses]

checks = {"type": "checkerboard", "to_uv": mi.ScalarTransform3f().scale([4, 2]), "color0": 0.1, "color1": 0.8}
truth = studio({"type": "diffuse", "reflectance": checks})
goals = [mi.render(truth, sensor=sensor, spp=32) for sensor in sensors]

grey = {"type": "bitmap", "data": dr.full(mi.TensorXf, 0.3, (16, 32, 3)), "raw": True}
scene = studio({"type": "diffuse", "reflectance": grey})
before = dr.mean(dr.square(mi.render(scene, sensor=sensors[0], spp=32) - goals[0]), axis=None).array[0]

key = "ball.bsdf.reflectance.data"
params = mi.traverse(scene)
adam = mi.ad.Adam(lr=0.03, params={key: params[key]})
params.update(adam)
for step in dist.steps(40, adam, params=params, checkpoint="fit.checkpoint"):
    for sensor, goal in dist.split(zip(sensors, goals, strict=True)):
        image = mi.render(scene, params, sensor=sensor, spp=2, seed=step)
        dr.backward(dr.mean(dr.square(image - goal), axis=None))
    adam.step()
    adam[key] = dr.clip(adam[key], 0, 1)
    params.update(adam)

after = dr.mean(dr.square(mi.render(scene, sensor=sensors[0], spp=32) - goals[0]), axis=None).array[0]
print(f"the squared error fell from {before:.5f} to {after:.5f}")
