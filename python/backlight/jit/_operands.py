"""Brings the index, the mask and the value of a memory access into the types that C takes."""

import functools
from typing import Any

from backlight import jit as dr

from ._base import Flat

__all__: list[str] = []


@functools.cache
def _is_integral(cls: type) -> bool:
    return issubclass(cls, Flat) and bool(dr.is_integral_v(cls))


def as_index(array: Flat, index: Any) -> Any:
    if _is_integral(type(index)):
        return index
    if isinstance(index, int) and not 0 <= index < 2**32:
        raise IndexError(f"index {index} is out of bounds for an array of size {len(array)}")
    return dr.uint32_array_t(type(array))(index)


def as_mask(array: Flat, active: Any) -> Any:
    return None if active is True else dr.mask_t(type(array))(active)


def as_value(target: Flat, value: Any) -> Any:
    cls = type(target)
    if type(value) is cls:
        return value
    if dr.is_float_v(cls) and not dr.is_diff_v(cls) and dr.is_diff_v(value) and dr.grad_enabled(value):
        raise TypeError(f"{cls.__module__}.{cls.__name__} is not differentiable, and would lose a gradient")
    return cls(value)


def check_mode(mode: Any) -> None:
    """Every mode is only a hint, and gives the same result."""
    if not isinstance(mode, dr.ReduceMode):
        raise TypeError(f"the mode must be a ReduceMode, not {mode!r}")
