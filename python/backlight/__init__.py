"""Backlight, a differentiable compiler and renderer. `backlight.jit` has its arrays."""

from . import _native
from ._diagnostics import MemoryReport, MemoryUse, find_nans, memory_report, set_deterministic
from ._gradient_check import GradientError, GradientMatch, check_gradients

__all__ = [
    "GradientError",
    "GradientMatch",
    "MemoryReport",
    "MemoryUse",
    "check_gradients",
    "find_nans",
    "memory_report",
    "set_deterministic",
]

__version__: str = _native.VERSION
