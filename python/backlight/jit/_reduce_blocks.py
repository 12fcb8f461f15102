"""Reductions of blocks of lanes, prefix reductions, and `compress`."""

from collections.abc import Callable, Iterable
from itertools import accumulate
from operator import index
from typing import Any

from .. import _native
from ._base import ArrayBase, Flat, Nested, Tensor
from ._classes import retyped
from ._enums import ReduceOp, VarType
from ._reduce import PAIRWISE, check_request, identity, reduce_lanes
from ._reduce_axes import Axis, Blocks, blocks_along, checked_axes
from ._tree import copy, map_arrays

__all__ = [
    "block_prefix_reduce", "block_prefix_sum", "block_reduce", "block_sum", "compress", "cumsum",
    "prefix_reduce", "prefix_sum",
]  # fmt: skip


def _each_row(function: Callable[[Any, Blocks], Any], tree: Any, block_size: int, keep_shape: bool) -> Any:
    """Applies `function` to the innermost axis of every array of a PyTree. A tensor counts as flat."""
    if index(block_size) < 1:
        raise RuntimeError(f"the size of a block must be at least 1, not {block_size}")

    def visit(array: Any) -> Any:
        if isinstance(array, Flat):
            return function(array, (1, len(array), 1, block_size)) if len(array) else type(array)()
        if isinstance(array, Tensor):
            flat = visit(array._array)
            return array._of(flat, array._shape if keep_shape else (len(flat),))
        if array.ndim == 1 and keep_shape:
            return type(array)(*visit(array._flat(list(array))))
        if not array._spec.jit and array._spec.dims[-1] >= 0:
            raise RuntimeError(f"the last axis of {type(array).__name__} is fixed, so it cannot shrink")
        return array._of([visit(item) for item in array])

    return map_arrays(visit, tree)


def block_reduce(op: ReduceOp, value: Any, block_size: int, mode: str | None = None) -> Any:
    """Combines each run of `block_size` lanes, of which the last may be shorter. Tensors come out flat."""
    check_request(op, mode)
    return _each_row(lambda array, blocks: reduce_lanes(op, array, blocks, mode), value, block_size, False)


def block_sum(value: Any, block_size: int, mode: str | None = None) -> Any:
    """Adds each run of `block_size` lanes."""
    return block_reduce(ReduceOp.Add, value, block_size, mode)


def block_prefix_reduce(
    op: ReduceOp, value: Any, block_size: int, exclusive: bool = True, reverse: bool = False
) -> Any:
    """As `prefix_reduce` along the lanes, starting afresh every `block_size` of them."""
    check_request(op)
    return _each_row(
        lambda array, blocks: _native.scan(op.value, array, blocks, exclusive, reverse),
        value,
        block_size,
        True,
    )


def block_prefix_sum(value: Any, block_size: int, exclusive: bool = True, reverse: bool = False) -> Any:
    """Running sums that start afresh every `block_size` lanes."""
    return block_prefix_reduce(ReduceOp.Add, value, block_size, exclusive, reverse)


def prefix_reduce(
    op: ReduceOp, value: Any, axis: Axis = 0, exclusive: bool = True, reverse: bool = False
) -> Any:
    """Gives each entry the combination of those before it along `axis`, and itself unless `exclusive`."""
    check_request(op)
    if axis is None or axis is ...:
        raise TypeError(
            "a prefix reduction needs its axes named; to run over all entries, flatten them first"
        )
    if isinstance(value, ArrayBase):
        result = copy(value)
        for a in checked_axes(axis, value.ndim):
            result = _scan_array(op, result, a, exclusive, reverse)
        return result
    if not isinstance(value, Iterable):
        raise TypeError(f"a prefix reduction takes an array or an iterable, not {type(value).__name__}")
    if axis not in (0, (0,), [0]):
        raise RuntimeError(f"the axis of a {type(value).__name__} is 0, not {axis}; use a tensor")
    return copy(_scan_items(op, list(value), PAIRWISE[op][1], exclusive, reverse))


def _scan_items(op: ReduceOp, items: list[Any], empty: Any, exclusive: bool, reverse: bool) -> list[Any]:
    step = -1 if reverse else 1
    results = list(accumulate(items[::step], PAIRWISE[op][0]))
    return ([empty, *results][:-1] if exclusive else results)[::step]


def _scan_array(op: ReduceOp, array: Any, axis: int, exclusive: bool, reverse: bool) -> Any:
    if isinstance(array, Flat):
        return _native.scan(op.value, array, None, exclusive, reverse)
    if isinstance(array, Tensor):
        blocks = blocks_along(array._shape, axis, axis + 1)
        return array._of(_native.scan(op.value, array._array, blocks, exclusive, reverse), array._shape)
    cls: type[Nested] = type(array)
    if axis:
        return cls._of([_scan_array(op, item, axis - 1, exclusive, reverse) for item in array])
    items = _scan_items(op, list(array), identity(op, cls._flat), exclusive, reverse)
    return cls._of([cls._item(item) for item in items])


def prefix_sum(value: Any, axis: Axis = 0, reverse: bool = False) -> Any:
    """For each entry, the sum of those before it along `axis`."""
    return prefix_reduce(ReduceOp.Add, value, axis, True, reverse)


def cumsum(value: Any, axis: Axis = 0, reverse: bool = False) -> Any:
    """For each entry, the sum up to and including it along `axis`."""
    return prefix_reduce(ReduceOp.Add, value, axis, False, reverse)


def compress(arg: Any, /) -> Any:
    """The indices of the true entries of a flat mask, rising."""
    if not isinstance(arg, Flat) or arg._spec.type is not VarType.Bool:
        raise RuntimeError(f"compress() takes a flat mask, not {type(arg).__name__}")
    return _native.compress(retyped(type(arg), VarType.UInt32), arg)
