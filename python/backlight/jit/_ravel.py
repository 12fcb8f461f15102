"""Changing between nested arrays, tensors and flat arrays: ravel, unravel and reshape."""

import math
from collections.abc import Sequence
from typing import Any

from backlight import jit as dr

from .. import _native
from ._base import Flat
from ._join import concat
from ._layout import Shape
from ._operands import converted
from ._tree import map_arrays
from ._views import (
    as_shape,
    assemble,
    axes_of,
    map_data,
    parts_of,
    static_shape,
    storage_type,
    view,
)

__all__ = ["ravel", "reshape", "unravel"]


def _is_column_major(order: str, of_tensor: bool) -> bool:
    if order not in ("A", "C", "F"):
        raise RuntimeError(f"the order parameter must equal 'A', 'C' or 'F', not {order!r}")
    return order == "F" or (order == "A" and not of_tensor)


def _reversed_axes(shape: Sequence[int]) -> list[tuple[int, int]]:
    return axes_of(shape)[::-1]


def _transposed(parts: Sequence[Any], sizes: Sequence[int]) -> list[Any]:
    """Row-major parts in column-major order."""
    order = [0]
    for count, stride in _reversed_axes(sizes):
        order = [at + i * stride for at in order for i in range(count)]
    return [parts[at] for at in order]


def ravel(array: Any, order: str = "A") -> Any:
    """The entries of an array as a flat one: xyzxyz for "F", xxyyzz for "C".

    "A" means "F" for nested arrays and "C" for tensors. A number or a flat array is returned as it is.
    """
    column_major = _is_column_major(order, dr.is_tensor_v(array))
    if isinstance(array, Flat | int | float):
        return array
    if not dr.is_array_v(array):
        array = dr.scalar.TensorXf(array)
    if dr.is_tensor_v(array):
        return view(array.array, _reversed_axes(array.shape)) if column_major else array.array
    shape = dr.shape(array)
    if shape is None:
        raise RuntimeError("ravel(): the array is ragged")
    flat = storage_type(type(array))
    if 0 in shape:
        return flat()
    levels, has_lanes = static_shape(type(array))
    parts = parts_of(array, len(levels))
    if column_major:
        parts = _transposed(parts, shape[: len(levels)])
    if not has_lanes:
        return flat(parts)
    if not column_major:
        return concat([part if len(part) == shape[-1] else _native.resize(part, shape[-1]) for part in parts])
    result = dr.empty(flat, math.prod(shape))
    _native.scatter_packet(result, _native.REDUCE_NONE, parts, dr.arange(dr.uint32_array_t(flat), shape[-1]))
    return result


def _unravel(dtype: Any, data: Any, sizes: Shape, width: int | None, column_major: bool) -> Any:
    if not sizes:
        return data
    count = math.prod(sizes)
    if width is None:
        parts = list(data)
    elif column_major:
        parts = _native.gather_packet(data, count, dr.arange(dr.uint32_array_t(type(data)), width))
    else:
        parts = [view(data, [(width, 1)], k * width) for k in range(count)]
    return assemble(dtype, sizes, iter(_transposed(parts, sizes[::-1]) if column_major else parts))


def unravel(dtype: Any, array: Any, order: str = "A") -> Any:
    """The inverse of `ravel`: a flat array as vectors, matrices or the like, of type `dtype`."""
    column_major = _is_column_major(order, False)
    if not isinstance(dtype, type) or not dr.is_array_v(dtype) or dr.is_tensor_v(dtype):
        raise TypeError(f"unravel(): {dtype!r} is not a flat or nested array type")
    flat = storage_type(dtype)
    if not isinstance(array, Flat):
        raise TypeError(f"unravel(): expected array of type {flat.__name__}, not {type(array).__name__}")
    sizes, has_lanes = static_shape(dtype)
    if -1 in sizes:
        raise TypeError(f"unravel(): {dtype.__name__} leaves several sizes open; give them to reshape()")
    count = math.prod(sizes)
    if len(array) % count if has_lanes else len(array) != count:
        raise RuntimeError(f"unravel(): {len(array)} values are not divisible into one {dtype.__name__}")
    data = array if type(array) is flat else converted(flat, array)
    return _unravel(dtype, data, sizes, len(array) // count if has_lanes else None, column_major)


def _resolved(shape: Shape, size: int) -> Shape:
    """The shape with its -1 worked out, checked against the number of entries."""
    if shape.count(-1) > 1:
        raise RuntimeError("reshape(): only a single 'shape' entry may be equal to -1")
    known = math.prod(n for n in shape if n != -1)
    if min(shape, default=0) < -1 or (-1 in shape and (known == 0 or size % known)):
        raise RuntimeError(f"reshape(): cannot infer a compatible shape from {shape} for {size} entries")
    if -1 not in shape and known != size:
        raise RuntimeError(f"reshape(): mismatched array sizes (input: {size}, target: {known})")
    return tuple(size // known if n == -1 else n for n in shape)


def _reshape_array(dtype: Any, value: Any, shape: Shape, order: str) -> Any:
    column_major = _is_column_major(order, dr.is_tensor_v(value) or dr.is_tensor_v(dtype))
    data = converted(storage_type(dtype), ravel(value, "F" if column_major else "C"))
    shape = _resolved(shape, len(data))
    if dr.is_tensor_v(dtype):
        return dtype(view(data, _reversed_axes(shape[::-1])) if column_major else data, shape)
    levels, has_lanes = static_shape(dtype)
    sizes = shape[: len(levels)]
    if len(shape) != len(levels) + has_lanes or any(
        n not in (-1, m) for n, m in zip(levels, sizes, strict=True)
    ):
        raise RuntimeError(f"reshape(): {dtype.__name__} cannot have the shape {shape}")
    return _unravel(dtype, data, sizes, shape[-1] if has_lanes else None, column_major)


def _shrunk(array: Any, shape: Shape) -> Any:
    data = array.array if dr.is_tensor_v(array) else array
    if (data is array and len(shape) != 1) or min(shape, default=0) < 0 or math.prod(shape) > len(data):
        raise RuntimeError(f"reshape(): cannot shrink {len(data)} entries to the shape {shape}")
    kept = _native.resize(data, math.prod(shape))
    return kept if data is array else type(array)(kept, shape)


def _reshape(
    dtype: Any, value: Any, shape: int | Sequence[int], order: str = "A", shrink: bool = False
) -> Any:
    sizes = as_shape(shape)
    if shrink:
        if dtype is not None and not isinstance(value, dtype):
            raise TypeError("reshape(): shrinking cannot change the type")
        return map_data(lambda array: _shrunk(array, sizes), value)
    if dtype is not None and dr.is_array_v(dtype):
        return _reshape_array(dtype, value, sizes, order)
    return map_arrays(lambda array: _reshape_array(type(array), array, sizes, order), value)


def reshape(*args: Any, **kwargs: Any) -> Any:
    """reshape([dtype,] value, shape, order="A", shrink=False)

    The same entries in another shape, one of whose sizes may be -1, and perhaps as another type. "A" means
    "C" if either side is a tensor, and otherwise "F". PyTrees are reshaped array by array. With `shrink`,
    each flat array or tensor keeps only as many entries, from its start, as the shape has.
    """
    if args and isinstance(args[0], type):
        return _reshape(*args, **kwargs)
    return _reshape(kwargs.pop("dtype", None), *args, **kwargs)
