"""Brings the index, the mask and the value of a memory access into the types that C takes."""

from typing import Any

from backlight import jit as dr

from ._base import ArrayBase, Flat
from ._promote import check_devices

__all__: list[str] = []


def as_index(array: Flat, index: Any) -> Any:
    if isinstance(index, Flat) and index._value is int:
        if index._mask is not array._mask:
            check_devices(array._spec, index._spec)
        return index
    if isinstance(index, int) and not 0 <= index < 2**32:
        raise IndexError(f"index {index} is out of bounds for an array of size {len(array)}")
    return converted(dr.uint32_array_t(type(array)), index)


def as_mask(array: Flat, active: Any) -> Any:
    if active is True:
        return None
    return active if type(active) is array._mask else converted(array._mask, active)


def converted(cls: Any, value: Any) -> Any:
    """`cls(value)`, unless that would drop a gradient or change the device unasked."""
    if isinstance(value, ArrayBase):
        check_devices(cls._spec, value._spec)
    if not cls._spec.diff and cls._flat._value is float and dr.is_diff_v(value) and dr.grad_enabled(value):
        raise TypeError(f"{cls.__module__}.{cls.__name__} is not differentiable, and would lose a gradient")
    return cls(value)


def as_value(target: Flat, value: Any) -> Any:
    return value if type(value) is type(target) else converted(type(target), value)


def check_mode(mode: Any) -> None:
    """Every mode is only a hint, and gives the same result."""
    if not isinstance(mode, dr.ReduceMode):
        raise TypeError(f"the mode must be a ReduceMode, not {mode!r}")
