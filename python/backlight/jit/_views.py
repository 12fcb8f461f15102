"""Shapes, the flat arrays of a nested one, and the places that a strided view reads."""

import math
import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from backlight import jit as dr

from .. import _native
from ._base import Flat, Nested
from ._layout import Shape, strides
from ._tree import map_arrays, map_leaves

__all__: list[str] = []


def is_flat_type(cls: Any) -> bool:
    return isinstance(cls, type) and issubclass(cls, Flat)


def storage_type(dtype: Any) -> Any:
    """The flat array type that holds the entries of an array or tensor type."""
    return dtype._flat


def map_data(function: Callable[[Any], Any], tree: Any) -> Any:
    """A new PyTree, with `function` applied to each tensor and each flat array, nested or not."""

    def visit(array: Any) -> Any:
        return map_leaves(function, array) if isinstance(array, Nested) else function(array)

    return map_arrays(visit, tree)


def static_shape(dtype: Any) -> tuple[Shape, bool]:
    """The sizes of a type's levels above its flat arrays or numbers, -1 if free; and whether it has lanes."""
    sizes = []
    while dr.is_array_v(dtype) and not is_flat_type(dtype):
        sizes.append(dr.size_v(dtype))
        dtype = dr.value_t(dtype)
    return tuple(sizes), is_flat_type(dtype)


def parts_of(value: Any, depth: int) -> list[Any]:
    """What lies `depth` levels down a nested array, in row-major order."""
    parts = [value]
    for _ in range(depth):
        parts = [item for part in parts for item in part]
    return parts


def assemble(dtype: Any, sizes: Sequence[int], parts: Iterator[Any]) -> Any:
    """The inverse of `parts_of`. It adopts the parts, which must be fresh and of the right type."""
    if not sizes:
        return next(parts)
    inner = dr.value_t(dtype)
    return dtype._of([assemble(inner, sizes[1:], parts) for _ in range(sizes[0])])


def as_shape(shape: int | Iterable[int]) -> Shape:
    return tuple(map(operator.index, shape)) if isinstance(shape, Iterable) else (operator.index(shape),)


def checked_axis(name: str, axis: int, rank: int) -> int:
    if not -rank <= operator.index(axis) < rank:
        raise RuntimeError(f"{name}(): axis {axis} is out of bounds for {rank} dimensions")
    return axis % rank


def checked_axes(name: str, axes: int | Iterable[int], rank: int) -> list[int]:
    found = [checked_axis(name, axis, rank) for axis in as_shape(axes)]
    if len(set(found)) != len(found):
        raise RuntimeError(f"{name}(): duplicate axis in {axes}")
    return found


def tensor_shape(name: str, value: Any) -> Shape:
    if isinstance(value, type) or not dr.is_tensor_v(value):
        raise TypeError(f"{name}(): expected a tensor, not {type(value).__name__}")
    return tuple(value.shape)


def contents(name: str, value: Any) -> tuple[Any, Shape]:
    """The entries and the shape of a tensor or a flat array."""
    if isinstance(value, Flat):
        return value, (len(value),)
    shape = tensor_shape(name, value)
    return value.array, shape


def like(model: Any, data: Any, shape: Sequence[int]) -> Any:
    """The inverse of `contents`. A flat model gives a tensor only where the shape needs one."""
    if not isinstance(model, Flat):
        return type(model)(data, tuple(shape))
    return type(model)(data) if len(shape) == 1 else dr.tensor_t(type(model))(data, tuple(shape))


def axes_of(shape: Sequence[int]) -> list[tuple[int, int]]:
    """The count and the stride of each axis of row-major data."""
    return list(zip(shape, strides(tuple(shape)), strict=True))


def around(shape: Sequence[int], axis: int) -> tuple[int, int, int]:
    """A shape as three axes: all before `axis`, that one, and all after it."""
    return math.prod(shape[:axis]), shape[axis], math.prod(shape[axis + 1 :])


def merged(axes: Iterable[tuple[int, Any]]) -> list[tuple[int, Any]]:
    """The same view in the fewest axes, as each costs a division."""
    kept: list[tuple[int, Any]] = []
    for count, step in axes:
        if isinstance(step, int):
            if count == 1:
                continue
            if kept and isinstance(kept[-1][1], int) and kept[-1][1] == count * step:
                count *= kept.pop()[0]
        kept.append((count, step))
    return kept


def places(unsigned: Any, axes: Iterable[tuple[int, Any]], start: int = 0) -> Any:
    """The place of each entry of a view, in row-major order.

    An axis is a count with either a stride, which may be negative, or an array of that many offsets.
    """
    axes = merged(axes)
    total = math.prod(count for count, _ in axes)
    if total >= 2**32:
        raise MemoryError(f"a view of {total} entries is too large for 32-bit indices")
    rest = _native.counter(unsigned, total)
    if total == 0:
        return rest
    place = _native.literal(unsigned, start, total)
    while axes:
        count, step = axes.pop()
        digit = rest
        if axes:
            rest = rest // count
            digit = digit - rest * count
        if not isinstance(step, int):
            place = place + (step if count == total else _native.gather(step, digit))
        elif step:
            place = place + digit * (step % 2**32)
    return place


def is_whole(axes: Sequence[tuple[int, Any]], start: int, size: int) -> bool:
    """Whether a view is the array itself."""
    view = merged(axes) or [(1, 1)]
    return start == 0 and len(view) == 1 and isinstance(view[0][1], int) and view[0] == (size, 1)


def view(data: Any, axes: Sequence[tuple[int, Any]], start: int = 0) -> Any:
    """The entries of a flat array at `places(axes, start)`."""
    if is_whole(axes, start, len(data)):
        return type(data)(data)
    return _native.gather(data, places(dr.uint32_array_t(type(data)), axes, start))
