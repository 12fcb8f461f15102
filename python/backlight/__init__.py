"""A differentiable compiler and renderer: see `jit`, `render`, `kernels`, `distributed` and `c`."""

from importlib import import_module
from typing import Any

from . import _native
from ._diagnostics import MemoryReport, MemoryUse, find_nans, memory_report, set_deterministic
from ._gradient_check import GradientError, GradientMatch, check_gradients
from ._profile import Compile, Profile, StageTime, profile

__all__ = [
    "Compile",
    "GradientError",
    "GradientMatch",
    "MemoryReport",
    "MemoryUse",
    "Profile",
    "StageTime",
    "check_gradients",
    "find_nans",
    "memory_report",
    "profile",
    "set_deterministic",
]

__version__: str = _native.VERSION


def __getattr__(name: str) -> Any:
    if name not in ("c", "distributed", "jit", "kernels", "render"):
        raise AttributeError(f"module 'backlight' has no attribute {name!r}")
    return import_module("." + name, __name__)
