"""Times the same work on the CPU and on the card, and fails unless their results agree.

A step ends when its result is on the host. The first step includes compiling, and the driver's assembling.
"""

import argparse
import sys
import time
import traceback
from collections.abc import Callable
from typing import Any

import numpy as np
from backlight import jit as dr
from backlight import kernels as wp
from backlight import render as mi

Step = Callable[[], Any]
TOLERANCE = 2e-3


def array_types(device: str) -> Any:
    return dr.cuda.ad if device == "cuda" else dr.llvm.ad


def arrays(device: str, scale: float) -> Step:
    """The gradient of six rounds of arithmetic on 2²⁴ floats."""
    x = dr.linspace(array_types(device).Float, 0, 1, int(scale * 2**24))
    dr.enable_grad(x)

    def step() -> Any:
        dr.clear_grad(x)
        y = x
        for _ in range(6):
            y = dr.sin(y) * dr.exp(-x * y) + dr.sqrt(y * y + 1)
        dr.backward(dr.sum(y))
        return dr.sum(dr.square(dr.grad(x))).numpy()

    return step


def gathers(device: str, scale: float) -> Step:
    """The gradient of 2²⁴ scattered reads from a table of 2¹⁸."""
    types = array_types(device)
    table = dr.linspace(types.Float, 0, 1, 2**18)
    index = dr.arange(types.UInt32, int(scale * 2**24)) * 2654435761 >> 14
    dr.enable_grad(table)

    def step() -> Any:
        dr.clear_grad(table)
        dr.backward(dr.sum(dr.square(dr.gather(types.Float, table, index))))
        return dr.grad(table).numpy()

    return step


def small_steps(device: str, scale: float) -> Step:
    """1,000 Adam steps on 100 numbers."""
    floats = array_types(device).Float
    goal = dr.linspace(floats, 0, 0.8, 100)

    def step() -> Any:
        adam = dr.opt.Adam(lr=0.01, params={"x": dr.zeros(floats, 100)})
        for _ in range(max(10, int(scale * 1000))):
            dr.backward(dr.mean(dr.square(dr.sin(adam["x"]) - goal)))
            adam.step()
        return adam["x"].numpy()

    return step


@wp.kernel
def wave(before: wp.array2d[float], now: wp.array2d[float], after: wp.array2d[float]) -> None:
    i, j = wp.tid()
    around = now[i, j + 1] + now[i + 2, j + 1] + now[i + 1, j] + now[i + 1, j + 2]
    after[i + 1, j + 1] = now[i + 1, j + 1] - before[i + 1, j + 1] + 0.25 * around


def warp_kernel(device: str, scale: float) -> Step:
    """100 steps of a wave on 1024² cells."""
    side = int(scale**0.5 * 1024)
    start = np.random.default_rng(1).random((side + 2, side + 2), np.float32)

    def step() -> Any:
        fields = [wp.array(start, dtype=float, device=device) for _ in range(3)]
        for _ in range(100):
            wp.launch(wave, dim=(side, side), inputs=fields, device=device)
            fields = fields[1:] + fields[:1]
        return fields[1].numpy()

    return step


def terrain(cells: int) -> Any:
    x, y = np.meshgrid(*[np.linspace(-4, 4, cells + 1)] * 2)
    corner = (np.arange(cells)[:, None] * (cells + 1) + np.arange(cells)).reshape(-1, 1)
    faces = corner + np.array([0, 1, cells + 2, 0, cells + 2, cells + 1])
    mesh = mi.Mesh("terrain", x.size, faces.size // 3)
    params = mi.traverse(mesh)
    params["vertex_positions"] = mi.Float(
        np.stack([x, y, 0.2 * np.sin(5 * x) * np.cos(4 * y) - 1], -1).ravel()
    )
    params["faces"] = mi.UInt32(faces.ravel().astype(np.uint32))
    params.update()
    return mesh


def landscape(device: str, scale: float) -> Any:
    mi.set_variant("cuda_ad_rgb" if device == "cuda" else "llvm_ad_rgb")
    pose, side = mi.ScalarTransform4f, max(16, int(scale**0.5 * 512))
    paint = {"type": "bitmap", "data": dr.full(mi.TensorXf, 0.5, (64, 64, 3)), "raw": True}
    return mi.load_dict({
        "type": "scene",
        "integrator": {"type": "prb", "max_depth": 6},
        "camera": {
            "type": "perspective",
            "to_world": pose().look_at([0, -5, 1.5], [0, 0, 0], [0, 0, 1]),
            "film": {"type": "hdrfilm", "width": side, "height": side},
        },
        "ball": {"type": "sphere", "bsdf": {"type": "principled", "base_color": paint, "roughness": 0.4}},
        "ground": terrain(256),
        "lamp": {
            "type": "rectangle",
            "to_world": pose().look_at([3, -4, 5], [0, 0, 0], [0, 0, 1]),
            "emitter": {"type": "area", "radiance": 25.0},
        },
        "sky": {"type": "constant", "radiance": 0.3},
    })  # fmt: skip


def picture(device: str, scale: float) -> Step:
    """A principled ball on 131,072 triangles, 512² pixels of 32 samples."""
    scene = landscape(device, scale)
    return lambda: mi.render(scene, spp=32).numpy()


def texture_gradient(device: str, scale: float) -> Step:
    """That picture at 8 samples, and the gradient of the ball's texture."""
    scene = landscape(device, scale)
    params, key = mi.traverse(scene), "ball.bsdf.base_color.data"
    dr.enable_grad(params[key])
    params.update()

    def step() -> Any:
        dr.clear_grad(params[key])
        dr.backward(dr.mean(dr.square(mi.render(scene, params, spp=8)), axis=None))
        return dr.grad(params[key]).numpy()

    return step


WORKLOADS = {w.__name__: w for w in (arrays, picture, texture_gradient, warp_kernel, gathers, small_steps)}


def measure(step: Step, repeats: int) -> tuple[Any, float, float]:
    """The result, the first time, and the best of the others."""
    times = []
    for _ in range(1 + repeats):
        start = time.perf_counter()
        result = np.array(step(), np.float64)
        times.append(time.perf_counter() - start)
    return result, times[0], min(times[1:])


def compare(name: str, scale: float, repeats: int) -> bool:
    expected, _, cpu = measure(WORKLOADS[name]("cpu", scale), repeats)
    result, first, card = measure(WORKLOADS[name]("cuda", scale), repeats)
    error = np.abs(result - expected).sum() / np.abs(expected).sum()
    agrees = bool(error <= TOLERANCE)
    times = f"{1e3 * cpu:.1f} | {1e3 * card:.1f} | {cpu / card:.2g} | {first:.2f}"
    print(f"| {name} | {times} | {error:.0e}{'' if agrees else ' WRONG'} |", flush=True)
    return agrees


def main() -> int:
    described = "\n".join(f"{name}: {workload.__doc__}" for name, workload in WORKLOADS.items())
    parser = argparse.ArgumentParser(
        description=__doc__, epilog=described, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("names", nargs="*", metavar="WORKLOAD", default=list(WORKLOADS))
    parser.add_argument("--scale", type=float, default=1, help="the share of the work to do")
    parser.add_argument("--repeats", type=int, choices=range(1, 10), default=3)
    options = parser.parse_args()
    if unknown := set(options.names) - set(WORKLOADS):
        parser.error(f"no such workload: {', '.join(unknown)}")
    # Without a card the types of `cuda` would fall back to the CPU, which would agree with itself.
    if not wp.is_cuda_available():
        sys.exit("There is no card.")
    print("| Workload | CPU, ms | Card, ms | Ratio | Card's first step, s | Relative difference |")
    print("|---" * 6 + "|", flush=True)
    failures = 0
    for name in options.names:
        try:
            failures += not compare(name, options.scale, options.repeats)
        except Exception:
            traceback.print_exc()
            failures += 1
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
