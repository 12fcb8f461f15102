"""Backlight in one process with packages that bring an LLVM or a C++ runtime of their own.

Each works first or second, and then once more at another size, which makes those that trace compile again.
"""

import os
import subprocess
import sys
from importlib.util import find_spec

import pytest

FURNACE = """
    mi.set_variant("llvm_ad_rgb")
    ball = {"type": "sphere", "radius": 50, "center": [0, 0, 52], "bsdf": {"type": "diffuse"}}
    camera = {"type": "perspective", "film": {"type": "hdrfilm", "width": n // 1000, "height": 8}}
    scene = mi.load_dict({"type": "scene", "ball": ball, "sky": {"type": "constant"}, "camera": camera,
                          "integrator": {"type": "path"}})
    assert abs(np.array(mi.render(scene, spp=64)).mean() - 0.5) < 0.02
    x = dr.arange(mi.Float, n) / n
    dr.enable_grad(x)
    dr.backward(dr.sin(x) if n % 2 else -dr.sin(-x))
    return x.grad.numpy()
"""

# Each gives the derivative of the sine at n points of [0, 1).
WORK = {
    "backlight": "\n    from backlight import jit as dr, render as mi" + FURNACE,
    "mitsuba": "\n    import drjit as dr, mitsuba as mi\n    assert 'backlight' not in mi.__name__" + FURNACE,
    "torch": """
    import importlib.util, torch
    if importlib.util.find_spec("triton"):  # which holds PyTorch's LLVM
        import triton
    x = (torch.arange(n) / n).requires_grad_()
    torch.sin(x).sum().backward()
    return x.grad.numpy()
    """,
    "jax": """
    import jax, jax.numpy as jnp
    return jax.jit(jax.grad(lambda x: jnp.sin(x).sum()))(jnp.arange(n) / n)
    """,
    "numba": """
    import numba
    return numba.njit(lambda x: np.cos(x))(np.arange(n) / n)
    """,
}
OTHERS = [name for name in WORK if name != "backlight"]


def work_in_turn(names):
    lines = ["import numpy as np", *(f"def with_{name}(n):{WORK[name]}" for name in names)]
    for n in 20_000, 30_001:
        lines += [
            f"assert np.allclose(with_{name}({n}), np.cos(np.arange({n}) / {n}), atol=1e-5)" for name in names
        ]
    # Without a cache, Backlight has to run its LLVM.
    environment = {**os.environ, "BACKLIGHT_CACHE": "", "JAX_PLATFORMS": "cpu"}
    command = [sys.executable, "-c", "\n".join(lines)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("order", ["before", "after"])
@pytest.mark.parametrize("other", OTHERS)
def test_backlight_works_beside(other, order):
    if not find_spec(other):
        pytest.skip(f"{other} is not installed")
    work_in_turn(["backlight", other] if order == "before" else [other, "backlight"])
