"""Reductions along axes.

`axis` is an int, a sequence of ints, or None for all axes. Left out, it is all the axes of a tensor and the
outermost one of anything else. The lanes of a traced array reduce to one lane, not to a Python number.
"""

import functools
import operator
from collections.abc import Callable, Iterable
from math import inf
from typing import Any

from .. import _native
from ._base import ArrayBase, Flat
from ._classes import retyped
from ._enums import ReduceOp, VarType
from ._math import fmax, fmin
from ._reduce_axes import Axis, Blocks, Reducer, is_number, reduce_axes
from ._tree import copy

__all__ = [
    "all", "all_nested", "any", "any_nested", "count", "count_nested", "max", "max_nested", "min",
    "min_nested", "none", "none_nested", "prod", "prod_nested", "reduce", "sum", "sum_nested",
]  # fmt: skip

# For each operation, how two values combine, and what no values combine to.
PAIRWISE: dict[ReduceOp, tuple[Callable[[Any, Any], Any], Any]] = {
    ReduceOp.Add: (operator.add, 0),
    ReduceOp.Mul: (operator.mul, 1),
    ReduceOp.Min: (fmin, inf),
    ReduceOp.Max: (fmax, -inf),
    ReduceOp.And: (operator.and_, True),
    ReduceOp.Or: (operator.or_, False),
}


def check_request(op: ReduceOp, mode: str | None = None) -> None:
    if op not in PAIRWISE:
        raise RuntimeError(f"{op} is no reduction")
    if mode not in (None, "evaluated", "symbolic"):
        raise RuntimeError(f'mode is "symbolic", "evaluated" or None, not {mode!r}')


def identity(op: ReduceOp, cls: type[Flat]) -> Any:
    """What no entries of this class combine to, as a Python number."""
    return _native.reduce(op.value, cls())[0]


def reduce_items(op: ReduceOp, items: list[Any]) -> Any:
    combine, empty = PAIRWISE[op]
    if len(items) > 1:
        return functools.reduce(combine, items)
    return copy(items[0]) if items else empty


def reduce_lanes(op: ReduceOp, array: Any, blocks: Blocks | None, mode: str | None = None) -> Any:
    if mode == "symbolic" and _native.state(array) == _native.SYMBOLIC:
        return _scatter_lanes(op, array, blocks or (1, len(array), 1, len(array)))
    if blocks and blocks[1] == 0:
        return _native.literal(type(array), identity(op, type(array)), blocks[0] * blocks[2])
    return _native.reduce(op.value, array, blocks)


def _scatter_lanes(op: ReduceOp, array: Flat, blocks: Blocks) -> Any:
    """What belongs to a loop or a branch cannot be evaluated, but each lane can add its share."""
    outer, length, inner, block = blocks
    count, cls = -(-length // block), type(array)
    lane = _native.counter(retyped(cls, VarType.UInt32), len(array))
    row = lane // inner
    result = _native.literal(cls, identity(op, cls), outer * count * inner)
    _native.scatter(
        result, op.value, array, (row // length * count + row % length // block) * inner + lane % inner
    )
    return result


@functools.cache
def _reducer(op: ReduceOp, mode: str | None) -> Reducer:
    check_request(op, mode)
    return Reducer(
        functools.partial(reduce_items, op), lambda array, blocks: reduce_lanes(op, array, blocks, mode)
    )


def reduce(
    op: ReduceOp, value: Any, axis: Axis = ..., mode: str | None = None, keepdims: bool = False
) -> Any:
    """Combines the entries along `axis`.

    `mode="symbolic"` lets a traced loop or branch reduce its lanes, for use after it has ended.
    """
    return reduce_axes(_reducer(op, mode), value, axis, keepdims)


def sum(value: Any, axis: Axis = ..., mode: str | None = None, keepdims: bool = False) -> Any:
    """The sum along `axis`."""
    return reduce_axes(_reducer(ReduceOp.Add, mode), value, axis, keepdims)


def prod(value: Any, axis: Axis = ..., mode: str | None = None, keepdims: bool = False) -> Any:
    """The product along `axis`."""
    return reduce(ReduceOp.Mul, value, axis, mode, keepdims)


def min(value: Any, axis: Axis = ..., mode: str | None = None, keepdims: bool = False) -> Any:
    """The least entry along `axis`, passing over NaN."""
    return reduce(ReduceOp.Min, value, axis, mode, keepdims)


def max(value: Any, axis: Axis = ..., mode: str | None = None, keepdims: bool = False) -> Any:
    """The greatest entry along `axis`, passing over NaN."""
    return reduce(ReduceOp.Max, value, axis, mode, keepdims)


def _mask(value: Any) -> Any:
    if isinstance(value, ArrayBase) and value._spec.type is not VarType.Bool:
        raise RuntimeError(f"this reduction takes a mask, not {type(value).__name__}")
    return value


def all(value: Any, axis: Axis = ..., keepdims: bool = False) -> Any:
    """Whether every entry along `axis` is true."""
    return reduce(ReduceOp.And, _mask(value), axis, None, keepdims)


def any(value: Any, axis: Axis = ..., keepdims: bool = False) -> Any:
    """Whether some entry along `axis` is true."""
    return reduce(ReduceOp.Or, _mask(value), axis, None, keepdims)


def none(value: Any, axis: Axis = ..., keepdims: bool = False) -> Any:
    """Whether no entry along `axis` is true."""
    return _negated(any(value, axis, keepdims))


def _negated(mask: Any) -> Any:
    if isinstance(mask, list):
        return [_negated(item) for item in mask]
    return not mask if is_number(mask) else ~mask


def count(value: Any, axis: Axis = ..., keepdims: bool = False) -> Any:
    """How many entries along `axis` are true."""
    return sum(_as_counts(value), axis, None, keepdims)


def _as_counts(mask: Any) -> Any:
    if isinstance(mask, ArrayBase):
        return retyped(type(_mask(mask)), VarType.UInt32)(mask)
    if is_number(mask):
        return int(bool(mask))
    return (
        [_as_counts(item) for item in mask]
        if isinstance(mask, Iterable) and not isinstance(mask, str)
        else mask
    )


def over_all_axes(function: Callable[..., Any]) -> Callable[[Any], Any]:
    """The spelling of Dr.Jit 0.4 for `axis=None`."""
    return functools.partial(function, axis=None)


all_nested, any_nested, none_nested, count_nested = map(over_all_axes, (all, any, none, count))
sum_nested, prod_nested, min_nested, max_nested = map(over_all_axes, (sum, prod, min, max))
