"""Takes a reduction along the axes of an array, a tensor or a Python iterable."""

from collections.abc import Callable, Iterable, Sequence
from math import prod
from numbers import Number
from operator import index
from types import EllipsisType
from typing import Any, NamedTuple, TypeAlias

from ._base import ArrayBase, Flat, Nested, Tensor
from ._classes import array_type

__all__: list[str] = []

Axis: TypeAlias = int | Sequence[int] | EllipsisType | None
Blocks: TypeAlias = tuple[int, int, int, int]


class Reducer(NamedTuple):
    """A reduction that may take one axis after another. Both functions give a fresh value."""

    items: Callable[[list[Any]], Any]
    """Combines numbers or arrays, entry by entry."""
    lanes: Callable[[Any, Blocks | None], Any]
    """Reduces a flat array, as `_native.reduce` does."""


def checked_axes(axis: Axis, ndim: int) -> list[int]:
    """The axes named, each once, rising and not negative. None and `...` name them all."""
    if axis is None or axis is ...:
        return list(range(ndim))
    named = [index(a) for a in axis] if isinstance(axis, Sequence) else [index(axis)]
    # As in NumPy, an array without axes accepts 0 and -1.
    limit = max(ndim, 1)
    for a in named:
        if not -limit <= a < limit:
            raise RuntimeError(f"out-of-bounds axis {a}: there are {ndim} axes")
    return sorted({a % ndim for a in named}) if ndim else []


def blocks_along(shape: Sequence[int], first: int, end: int) -> Blocks:
    """Row-major data of this shape, with axes `first` to `end - 1` as one block."""
    length = prod(shape[first:end])
    return prod(shape[:first]), length, prod(shape[end:]), max(length, 1)


def without_axes(shape: Sequence[int], axes: Sequence[int], keepdims: bool) -> tuple[int, ...]:
    if keepdims:
        return tuple(1 if a in axes else size for a, size in enumerate(shape))
    return tuple(size for a, size in enumerate(shape) if a not in axes)


def is_number(value: Any) -> bool:
    return isinstance(value, Number) or (getattr(value, "ndim", 1) == 0 and not isinstance(value, ArrayBase))


def reduce_axes(reducer: Reducer, value: Any, axis: Axis, keepdims: bool) -> Any:
    if isinstance(value, Flat):
        if axis is not ... and not checked_axes(axis, 1):
            return type(value)(value)
        return _reduce_flat(reducer, value)
    if isinstance(value, Tensor):
        return _reduce_tensor(reducer, value, checked_axes(axis, value.ndim), keepdims)
    if isinstance(value, Nested):
        axes = [0] if axis is ... else checked_axes(axis, value.ndim)
        if keepdims and axes and axes[0] < len(value._spec.dims):
            raise RuntimeError(f"keepdims=True cannot keep an axis of {type(value).__name__}; use a tensor")
        return _reduce_nested(reducer, value, axes)
    if is_number(value):
        return value
    if keepdims:
        raise RuntimeError(f"keepdims=True cannot keep an axis of {type(value).__name__}; use a tensor")
    return _reduce_iterable(reducer, value, axis)


def _reduce_flat(reducer: Reducer, array: Flat) -> Any:
    result = reducer.lanes(array, None)
    return result if array._spec.jit else result[0]


def _reduce_tensor(reducer: Reducer, tensor: Tensor, axes: list[int], keepdims: bool) -> Any:
    array, shape, left = tensor._array, list(tensor._shape), list(axes)
    if not axes:
        array = type(array)(array)
    while left:
        # Neighbouring axes go together.
        first = left.pop()
        end = first + 1
        while left and left[-1] == first - 1:
            first = left.pop()
        blocks = blocks_along(shape, first, end)
        array = reducer.lanes(array, None if blocks[0] == blocks[2] == 1 else blocks)
        del shape[first:end]
    return tensor._of(array, without_axes(tensor._shape, axes, keepdims))


def _reduce_nested(reducer: Reducer, value: Any, axes: list[int]) -> Any:
    """Goes from the outside in, so components of width 1 broadcast before the lanes are reduced."""
    if not isinstance(value, ArrayBase):
        return value
    if not axes:
        return type(value)(value)
    if isinstance(value, Flat):
        return _reduce_flat(reducer, value)
    inner = [a - 1 for a in axes if a]
    if axes[0] == 0:
        combined = reducer.items(list(value))
        return _reduce_nested(reducer, combined, inner) if inner else combined
    items = [_reduce_nested(reducer, item, inner) for item in value]
    dims = without_axes(value._spec.dims, axes, False)
    cls: Any = type(value) if dims == value._spec.dims else array_type(value._spec.with_dims(dims))
    return cls(items) if issubclass(cls, Flat) else cls._of([cls._item(item) for item in items])


def _reduce_iterable(reducer: Reducer, value: Any, axis: Axis) -> Any:
    if not isinstance(value, Iterable) or isinstance(value, str):
        raise TypeError(f"cannot reduce {type(value).__name__}: it is no array, iterable or number")
    if axis is None:
        rows = [_reduce_iterable(reducer, row, None) if _is_row(row) else row for row in value]
        return reduce_axes(reducer, _combine_rows(reducer, rows), None, False)
    if axis is not ... and axis not in (0, (0,), [0]):
        raise RuntimeError(f"the axis of a {type(value).__name__} is 0 or None, not {axis}; use a tensor")
    return _combine_rows(reducer, list(value))


def _is_row(item: Any) -> bool:
    return isinstance(item, (list, tuple))


def _combine_rows(reducer: Reducer, rows: list[Any]) -> Any:
    # Python's own + would join lists end to end.
    if rows and all(map(_is_row, rows)):
        return [_combine_rows(reducer, list(column)) for column in zip(*rows, strict=True)]
    try:
        return reducer.items(rows)
    except TypeError as error:
        raise RuntimeError(f"cannot combine the items of this sequence: {error}") from error
