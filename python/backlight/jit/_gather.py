"""Reading arrays at computed places."""

import math
import operator
from collections.abc import Sequence
from typing import Any

from backlight import jit as dr

from .. import _native
from ._base import Flat, Nested
from ._classes import array_type
from ._enums import JitBackend, ReduceMode
from ._operands import as_index, as_mask, check_mode, converted
from ._tree import map_arrays
from ._views import assemble, map_data, static_shape, storage_type

__all__ = ["gather", "slice"]


def gather(
    dtype: Any,
    source: Any,
    index: Any,
    active: Any = True,
    mode: ReduceMode = ReduceMode.Auto,
    shape: Sequence[int] | None = None,
) -> Any:
    """`source[index]` in each lane, or 0 where `active` is false.

    A nested array or a PyTree is read member by member. From a flat source, a nested `dtype` of n entries
    reads the n values from `index * n` on; `shape` then gives the sizes that the type leaves free. An index
    out of range raises IndexError when the result is evaluated, but a source of size 1 ignores the index.
    """
    if mode is not ReduceMode.Auto:
        check_mode(mode)
    if isinstance(source, Flat):
        if dtype is type(source):
            return _native.gather(source, as_index(source, index), as_mask(source, active))
        return _gather_from_flat(dtype, source, index, active, shape)
    fits = isinstance(dtype, type) and (isinstance(source, dtype) or _alike(dtype, source))
    if not fits or (isinstance(source, Nested) and not static_shape(type(source))[1]):
        raise TypeError(f"gather(): unsupported dtype {dtype!r} for a source of type {type(source).__name__}")

    def read(array: Any) -> Any:
        if not isinstance(array, Flat):
            raise TypeError("gather(): tensors are read by slicing")
        return gather(type(array), array, index, active)

    result = map_data(read, source)
    return result if isinstance(result, dtype) else dtype(result)


def _alike(dtype: type, source: Any) -> bool:
    """Whether the types differ at most in their module or in being subclasses."""
    same_shape = isinstance(source, Nested) and static_shape(dtype) == static_shape(type(source))
    return (
        same_shape and dr.type_v(dtype) == dr.type_v(source) and dr.is_diff_v(dtype) >= dr.is_diff_v(source)
    )


def _gather_from_flat(dtype: Any, source: Flat, index: Any, active: Any, shape: Sequence[int] | None) -> Any:
    usable = isinstance(dtype, type) and dr.is_array_v(dtype) and not dr.is_tensor_v(dtype)
    sizes, has_lanes = static_shape(dtype) if usable else ((), False)
    if not has_lanes or dr.type_v(dtype) != dr.type_v(source):
        raise TypeError(f"gather(): unsupported dtype {dtype!r} for a source of type {type(source).__name__}")
    source = converted(storage_type(dtype), source)
    if not sizes:
        return gather(dtype, source, index, active)
    if -1 in sizes:
        if shape is None or len(shape) != len(sizes) + 1:
            raise TypeError(f"gather(): {dtype.__name__} needs a shape of {len(sizes) + 1} sizes")
        sizes = tuple(given if size == -1 else size for size, given in zip(sizes, shape, strict=False))
    parts = _native.gather_packet(source, math.prod(sizes), as_index(source, index), as_mask(source, active))
    return assemble(dtype, sizes, iter(parts))


def _lane(array: Any, lane: int) -> Any:
    if isinstance(array, Flat):
        return array[lane if len(array) != 1 else 0]
    if dr.is_tensor_v(array) or not static_shape(type(array))[1]:
        return array
    parts = [_lane(part, lane) for part in array]
    if -1 in array._spec.dims[1:] or isinstance(parts[0] if parts else 0, list):
        return parts
    return array_type(array._spec._replace(backend=JitBackend.Invalid, diff=False))(parts)


def slice(value: Any, index: Any = 0) -> Any:
    """Chosen lanes of each array in a PyTree. One integer gives Python numbers and scalar arrays."""
    if not dr.is_array_v(index) and hasattr(index, "__index__") and not getattr(index, "ndim", 0):
        return map_arrays(lambda array: _lane(array, operator.index(index)), value)
    return map_data(lambda x: gather(type(x), x, index) if isinstance(x, Flat) else x, value)
