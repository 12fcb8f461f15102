"""Order along an axis of a flat array or a tensor. Sorts are stable, and take NaN as the greatest value."""

from collections.abc import Sequence
from math import prod
from operator import index
from typing import Any

from .. import _native
from ._base import ArrayBase, Flat, Tensor
from ._classes import retyped
from ._enums import ReduceOp, VarType
from ._reduce import reduce_lanes
from ._reduce_axes import Axis, blocks_along, checked_axes, is_number, without_axes

__all__ = ["argmax", "argmin", "argsort", "median", "sort"]


def _entries(value: Any) -> Flat:
    if isinstance(value, Tensor):
        return value._array
    if not isinstance(value, Flat):
        raise TypeError(f"only flat arrays and tensors have an order, not {type(value).__name__}")
    return value


def _index_class(array: Flat) -> Any:
    return retyped(type(array), VarType.UInt32)


def _like(value: Any, array: Any, shape: tuple[int, ...]) -> Any:
    """The flat result as a tensor, if `value` is one."""
    return retyped(type(value), array._spec.type)._of(array, shape) if isinstance(value, Tensor) else array


def _permuted(array: Flat, shape: Sequence[int], order: Sequence[int]) -> Flat:
    """Row-major data whose axis k is axis `order[k]` of the old."""
    if list(order) == sorted(order) or not len(array):
        return array
    rest, source = _native.counter(_index_class(array), len(array)), 0
    for axis in reversed(order):
        source += rest % shape[axis] * prod(shape[axis + 1 :])
        rest //= shape[axis]
    return _native.gather(array, source)


def _axes_last(ndim: int, axes: list[int]) -> list[int]:
    return [a for a in range(ndim) if a not in axes] + axes


def _sort(value: Any, axis: int, descending: bool, indices: bool) -> Any:
    array, shape = _entries(value), value.shape
    axes = checked_axes(index(axis), len(shape))
    order, block = _axes_last(len(shape), axes), max(prod(shape[a] for a in axes), 1)
    rows = _permuted(array, shape, order)
    if indices:
        rows = _native.argsort(_index_class(array), rows, block, descending)
        rows = rows % block if block < len(rows) else rows
    else:
        rows = _native.sort(rows, block, descending)
    back = [order.index(a) for a in range(len(shape))]
    return _like(value, _permuted(rows, [shape[a] for a in order], back), shape)


def sort(value: Any, /, axis: int = -1, descending: bool = False) -> Any:
    """A copy that is sorted along `axis`."""
    return _sort(value, axis, descending, False)


def argsort(value: Any, /, axis: int = -1, descending: bool = False) -> Any:
    """The positions along `axis` from which `sort` takes its entries."""
    return _sort(value, axis, descending, True)


def _find_extreme(op: ReduceOp, value: Any, axis: int | None, keepdims: bool) -> Any:
    array, shape = _native.grad_detach(_entries(value)), value.shape
    axes = checked_axes(None if axis is None else index(axis), len(shape))
    blocks = blocks_along(shape, axes[0], axes[-1] + 1) if axes else (1, 1, 1, 1)
    _, length, inner, _ = blocks
    if length == 0:
        raise RuntimeError("an empty axis has no least or greatest entry")
    found = lane = _native.counter(_index_class(array), len(array))
    if len(array):
        row = lane // inner
        extreme = _native.gather(reduce_lanes(op, array, blocks), row // length * inner + lane % inner)
        found = reduce_lanes(
            ReduceOp.Min, _native.apply("select", array == extreme, row % length, length - 1), blocks
        )
    return (
        found if axis is None and not keepdims else _like(value, found, without_axes(shape, axes, keepdims))
    )


def argmin(value: Any, /, axis: int | None = None, keepdims: bool = False) -> Any:
    """The first position of the least entry along `axis`, or in the flattened array, passing over NaN."""
    return _find_extreme(ReduceOp.Min, value, axis, keepdims)


def argmax(value: Any, /, axis: int | None = None, keepdims: bool = False) -> Any:
    """The first position of the greatest entry along `axis`, or in the flattened array, passing over NaN."""
    return _find_extreme(ReduceOp.Max, value, axis, keepdims)


def median(value: Any, /, axis: Axis = -1, keepdims: bool = False, return_index: bool = False) -> Any:
    """The middle entry along `axis`, or the lower of the middle two. `return_index` adds its position."""
    if isinstance(value, (Flat, Tensor)):
        result = _median_of_array(value, axis, keepdims)
    elif isinstance(value, ArrayBase) and value.ndim > 1:
        raise TypeError(f"only flat arrays and tensors have an order, not {type(value).__name__}")
    else:
        checked_axes(axis, 1)
        result = _median_of_numbers([value] if is_number(value) else list(value), keepdims)
    return result if return_index else result[0]


def _middle(count: int) -> int:
    if count == 0:
        raise RuntimeError("an empty axis has no median")
    return (count - 1) // 2


def _median_of_numbers(numbers: list[Any], keepdims: bool) -> tuple[Any, Any]:
    if keepdims or not all(map(is_number, numbers)):
        raise RuntimeError("the median of a sequence takes plain numbers and no keepdims; use a tensor")
    order = sorted(range(len(numbers)), key=lambda i: (numbers[i] != numbers[i], numbers[i]))
    position = order[_middle(len(numbers))]
    return numbers[position], position


def _median_of_array(value: Flat | Tensor, axis: Axis, keepdims: bool) -> tuple[Any, Any]:
    array, shape = _entries(value), value.shape
    axes = checked_axes(axis, len(shape))
    block, cls = prod(shape[a] for a in axes), _index_class(array)
    middle = _middle(block)
    rows = _permuted(array, shape, _axes_last(len(shape), axes))
    order = _native.argsort(cls, rows, block, False)
    chosen = _native.gather(order, _native.counter(cls, len(array) // block) * block + middle)
    kept = without_axes(shape, axes, keepdims)
    return _like(value, _native.gather(rows, chosen), kept), _like(value, chosen % block, kept)
