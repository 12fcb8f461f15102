"""Making arrays."""

from typing import Any

import numpy as np

from .._types import Type, canonical, matrix, type_of, vector
from . import elements
from .array import array
from .base import Array
from .copying import copy
from .devices import DeviceLike
from .recording import active


def empty(
    shape: Any = None,
    dtype: Type = float,
    device: DeviceLike = None,
    requires_grad: bool = False,
    pinned: bool = False,
    n: int | None = None,
    **options: Any,
) -> array:
    """The memory is cleared all the same, so that no result depends on what was there."""
    shape = n if n is not None else 0 if shape is None else shape
    return array(None, dtype, shape, device=device, requires_grad=requires_grad, pinned=pinned, **options)


def zeros(shape: Any = None, dtype: Type = float, *args: Any, **options: Any) -> array:
    made = empty(shape, dtype, *args, **options)
    if active.graph is not None:  # each replay starts afresh
        made.zero_()
    return made


zeros._builtin_ = "zeros"  # type: ignore[attr-defined]


def full(shape: Any = None, value: Any = 0, dtype: Type = Any, *args: Any, **options: Any) -> array:
    made = empty(shape, _type_for(value) if dtype in (Any, None) else dtype, *args, **options)
    made.fill_(value)
    return made


def ones(shape: Any = None, dtype: Type = float, *args: Any, **options: Any) -> array:
    return full(shape, 1, dtype, *args, **options)


def _type_for(value: Any) -> Type:
    if found := type_of(value):
        return found
    data = np.asarray(value)
    if data.dtype.kind not in "bif" and not isinstance(value, np.ndarray):
        raise ValueError(f"Invalid value type for Warp array: {type(value)}")
    python = {"b": bool, "i": int, "f": float}
    scalar = elements.scalar_for(data.dtype) if value is data else canonical(python[data.dtype.kind])
    return _shaped(data.shape, scalar)


def _shaped(shape: tuple[int, ...], scalar: Type) -> Type:
    if len(shape) > 2:
        raise ValueError(f"an element is a number, a vector or a matrix, and cannot have the shape {shape}")
    return scalar if not shape else vector(shape[0], scalar) if len(shape) == 1 else matrix(shape, scalar)


def _like(
    src: Array,
    device: DeviceLike = None,
    requires_grad: bool | None = None,
    pinned: bool | None = None,
    retain_grad: bool = False,
) -> dict[str, Any]:
    return {
        "shape": src.shape,
        "dtype": src.dtype,
        "device": src.device if device is None else device,
        "requires_grad": getattr(src, "requires_grad", False) if requires_grad is None else requires_grad,
        "pinned": src.pinned if pinned is None else pinned,
        "retain_grad": retain_grad,
    }


def empty_like(src: Array, *args: Any, **options: Any) -> array:
    return empty(**_like(src, *args, **options))


def zeros_like(src: Array, *args: Any, **options: Any) -> array:
    return zeros(**_like(src, *args, **options))


def ones_like(src: Array, *args: Any, **options: Any) -> array:
    return ones(**_like(src, *args, **options))


def full_like(src: Array, value: Any, *args: Any, **options: Any) -> array:
    return full(value=value, **_like(src, *args, **options))


def clone(src: Array, *args: Any, **options: Any) -> array:
    made = empty_like(src, *args, **options)
    copy(made, src)
    return made


def from_numpy(
    arr: Any, dtype: Type = None, shape: Any = None, device: DeviceLike = None, **options: Any
) -> array:
    """Copies. Without a `dtype`, two axes make an array of vectors, and three one of matrices."""
    if dtype is None:
        dtype = _shaped(arr.shape[1:] if arr.ndim <= 3 else (), elements.scalar_for(arr.dtype))
    return array(arr, dtype, shape, device=device, **options)


def from_ptr(
    ptr: int, length: int, dtype: Type = None, shape: Any = None, device: DeviceLike = None
) -> array:
    return array(None, dtype, length if shape is None else shape, ptr=ptr, device=device)
