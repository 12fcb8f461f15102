"""One row of the benchmark, in the peers' own API: `work.py NAME STEPS FILE`.

Each function prepares, and gives a step, which takes a seed. FILE gets the steps' times and results,
and the peak memory.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

Step = Callable[[int], Any]

if sys.argv[1].startswith("kernel"):
    import warp as wp
else:
    import drjit as dr
    import mitsuba as mi

    mi.set_variant("llvm_ad_rgb")
    from scenes import Description, beach, colour, pebble, room

random = np.random.default_rng(7)


def pictures(description: "Description", samples: int) -> Step:
    scene = mi.load_dict(description)
    return lambda seed: mi.render(scene, spp=samples, seed=seed)


def descents(description: "Description", keys: list[str], samples: int) -> Step:
    """A step gives the gradient of the first key. Adam barely moves, so that the steps can be compared."""
    scene = mi.load_dict(description)
    params = mi.traverse(scene)
    adam = mi.ad.Adam(lr=1e-7, params={key: params[key] for key in keys})
    params.update(adam)

    def step(seed: int) -> Any:
        dr.backward(dr.sum(dr.square(mi.render(scene, params, spp=samples, seed=seed) + 1), axis=None))
        gradient = dr.grad(adam[keys[0]])
        adam.step()
        params.update(adam)
        return gradient

    return step


def render_room() -> Step:
    return pictures(room(256), 16)


def render_pebble() -> Step:
    stone = pebble(128, {"type": "roughplastic", "alpha": 0.1, "diffuse_reflectance": colour(0.6, 0.2, 0.1)})
    return pictures(beach({"type": "path", "max_depth": 8}, 256, 3.5, stone=stone), 12)


def render_pebbles() -> Step:
    stones = {}
    for k in range(36):
        finish = {"roughness": random.uniform(0.2, 0.6), "metallic": random.uniform(0.1, 0.9)}
        bsdf = {"type": "principled", "base_color": colour(*random.uniform(0.2, 0.9, 3)), **finish}
        stones[f"stone{k}"] = pebble(132, bsdf, (2.5 * (k % 6) - 6.25, 0, 2.5 * (k // 6) - 6.25), 3 + k % 7)
    return pictures(beach({"type": "path", "max_depth": 6}, 256, 16, **stones), 8)


def fit_colour() -> Step:
    return descents(room(192), ["green.reflectance.value"], 8)


def fit_textures() -> Step:
    maps = {
        name: {"type": "bitmap", "raw": True, "data": dr.full(mi.TensorXf, 0.4, (512, 512, channels))}
        for name, channels in (("base_color", 3), ("roughness", 1))
    }
    scene = beach({"type": "prb", "max_depth": 6}, 256, 3.5, stone=pebble(32, {"type": "principled", **maps}))
    return descents(scene, [*(f"stone.bsdf.{name}.data" for name in maps), "sky.data"], 4)


def fit_smoke() -> Step:
    density = mi.VolumeGrid(mi.TensorXf(random.random((64, 64, 64, 1), np.float32) ** 2))
    grid = {"type": "gridvolume", "grid": density, "to_world": mi.ScalarTransform4f().translate(-1).scale(2)}
    medium = {"type": "heterogeneous", "sigma_t": grid, "scale": 5.0, "albedo": 0.8}
    smoke = {"type": "cube", "bsdf": {"type": "null"}, "interior": medium}
    scene = beach({"type": "prbvolpath", "max_depth": 12}, 128, 4.5, smoke=smoke)
    return descents(scene, ["smoke.interior_medium.sigma_t.data"], 4)


def fit_shape() -> Step:
    stone = pebble(48, {"type": "diffuse", "reflectance": colour(0.7, 0.3, 0.1)})
    return descents(beach({"type": "direct_projective"}, 96, 4, stone=stone), ["stone.vertex_positions"], 8)


def gradients(values: Any, loss: Callable[[Any], Any]) -> Step:
    start = mi.Float(values)

    def step(seed: int) -> Any:
        x = mi.Float(start)
        dr.enable_grad(x)
        dr.backward(dr.sum(loss(x)))
        return dr.grad(x)

    return step


def array_formula() -> Step:
    def pendulum(angle: Any) -> Any:
        speed = 0 * angle
        for _ in range(8):
            speed = speed * dr.exp(-0.1 * speed * speed) - 0.2 * dr.sin(angle)
            angle = angle + 0.2 * speed
        return angle * angle

    return gradients(random.random(1 << 22, np.float32), pendulum)


def array_lookups() -> Step:
    places = mi.UInt32(random.integers(0, 1 << 18, 1 << 23, np.uint32))
    return gradients(random.random(1 << 18, np.float32), lambda x: (dr.gather(mi.Float, x, places) + 1) ** 2)


def array_steps() -> Step:
    def step(seed: int) -> Any:
        adam = mi.ad.Adam(lr=1e-4, params={"x": dr.linspace(mi.Float, 1, 2, 100)})
        for _ in range(1000):
            dr.backward(dr.sum(dr.square(dr.log(adam["x"]) + 1)))
            adam.step()
        return adam["x"]

    return step


def adjoints(kernel: Any, dim: Any, unknown: Any) -> Step:
    energy = wp.zeros(1, dtype=float, requires_grad=True)

    def step(seed: int) -> Any:
        with wp.Tape() as tape:
            wp.launch(kernel, dim=dim, inputs=[unknown, energy])
        unknown.grad.zero_()
        tape.backward(energy)
        return unknown.grad.numpy()

    return step


def kernel_pairs() -> Step:
    @wp.kernel
    def repulsion(points: wp.array(dtype=wp.vec3), energy: wp.array(dtype=float)) -> None:
        own, total = points[wp.tid()], wp.float32(0)
        for k in range(points.shape[0]):
            total += 1.0 / (wp.length_sq(points[k] - own) + 0.05)
        wp.atomic_add(energy, 0, total)

    points = wp.array(random.random((4096, 3), np.float32), dtype=wp.vec3, requires_grad=True)
    return adjoints(repulsion, 4096, points)


def kernel_stencil() -> Step:
    @wp.kernel
    def bending(z: wp.array2d(dtype=float), energy: wp.array(dtype=float)) -> None:
        i, j = wp.tid()
        curve = z[i, j + 1] + z[i + 2, j + 1] + z[i + 1, j] + z[i + 1, j + 2] - 4.0 * z[i + 1, j + 1]
        wp.atomic_add(energy, 0, curve * curve)

    return adjoints(
        bending, (2046, 2046), wp.array(random.random((2048, 2048), np.float32), requires_grad=True)
    )


def peak_mebibytes() -> float:
    """getrusage would count what the parent held when it forked."""
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def main(name: str, steps: str, file: str) -> None:
    step, seconds, results = globals()[name](), [], []
    for seed in range(int(steps)):
        start = time.perf_counter()
        result = step(seed)
        if not name.startswith("kernel"):
            dr.eval(result)
            dr.sync_thread()
        seconds.append(time.perf_counter() - start)
        values = np.asarray(result, np.float32).ravel()
        results.append(values[:: 1 + values.size // 200_000].copy())
    np.savez(file, seconds=seconds, results=results, mebibytes=peak_mebibytes())


if __name__ == "__main__":
    main(*sys.argv[1:])
