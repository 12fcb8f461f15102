"""Recovers a smoke ring from six views, starting from empty space. Saves the result above the goal."""

from typing import Any

from backlight import jit as dr
from backlight import render as mi

mi.set_variant("llvm_ad_rgb")
pose = mi.ScalarTransform4f


def smoke(voxels: Any) -> Any:
    grid = {"type": "gridvolume", "data": voxels, "to_world": pose().translate(-1).scale(2)}
    medium = {"type": "heterogeneous", "sigma_t": grid, "scale": 10.0, "albedo": 0.8}
    return mi.load_dict({
        "type": "scene",
        "integrator": {"type": "prbvolpath", "max_depth": 8},
        "smoke": {"type": "cube", "bsdf": {"type": "null"}, "interior": medium},
        "sun": {"type": "directional", "direction": [1, 1, -2], "irradiance": 6.0},
        "sky": {"type": "constant", "radiance": {"type": "rgb", "value": [0.05, 0.1, 0.2]}},
    })  # fmt: skip


def view(k: int) -> Any:
    place = pose().rotate([0, 0, 1], 60 * k).look_at([0, -4, 3 * (k % 3 - 1) + 1], [0, 0, 0], [0, 0, 1])
    film = {"type": "hdrfilm", "width": 48, "height": 48, "rfilter": {"type": "tent"}}
    return mi.load_dict({"type": "perspective", "fov": 28, "to_world": place, "film": film})


def pictures(scene: Any) -> Any:
    return dr.concat([mi.render(scene, sensor=sensor, spp=128) for sensor in sensors], axis=1)


z, y, x = dr.meshgrid(*[dr.linspace(mi.Float, -1, 1, 32)] * 3, indexing="ij")
off_ring = dr.square(dr.sqrt(x * x + y * y) - 0.6) + dr.square(z - 0.2 * dr.sin(3 * dr.atan2(y, x)))
sensors = [view(k) for k in range(6)]
goal = pictures(smoke(mi.TensorXf(dr.maximum(1 - 14 * off_ring, 0), (32, 32, 32, 1))))

scene, key = smoke(dr.zeros(mi.TensorXf, (12, 12, 12, 1))), "smoke.interior_medium.sigma_t.data"
guess = pictures(scene)
params = mi.traverse(scene)
adam = mi.ad.Adam(lr=0.02, params={key: params[key]})
for step in range(150):
    if step == 90:
        adam[key] = dr.upsample(adam[key], shape=(24, 24, 24))
    adam.set_learning_rate(0.02 * min(1, 2 - step / 75))
    params.update(adam)
    k = step % len(sensors)
    image = mi.render(scene, params, sensor=sensors[k], spp=32, spp_grad=8, seed=step)
    dr.backward(dr.mean(dr.square(image - goal[:, 48 * k : 48 * (k + 1)]), axis=None))
    adam.step()
    adam[key] = dr.clip(adam[key], 0, 1)

params.update(adam)
result = pictures(scene)
before, after = (dr.mean(dr.square(image - goal), axis=None).array[0] for image in (guess, result))
print(f"the squared error fell from {before:.5f} to {after:.5f}")
mi.util.write_bitmap("fit_smoke.png", dr.concat([result, goal], axis=0))
