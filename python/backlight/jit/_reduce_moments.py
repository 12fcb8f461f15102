"""The mean, the variance and the standard deviation. Their arguments are those of `reduce`."""

import functools
from math import nan, prod
from typing import Any

from .. import jit
from ._base import ArrayBase, Flat, Nested
from ._classes import retyped
from ._enums import ReduceOp, VarType
from ._reduce import check_request, over_all_axes, reduce_items, reduce_lanes
from ._reduce_axes import Axis, Blocks, Reducer, checked_axes, is_number, reduce_axes

__all__ = ["mean", "mean_nested", "std", "var"]


def _mean_of_items(items: list[Any]) -> Any:
    return reduce_items(ReduceOp.Add, items) / len(items) if items else nan


def _mean_of_lanes(array: Flat, blocks: Blocks | None, mode: str | None) -> Any:
    if array._spec.type is VarType.Float16:
        # The sum and the count overflow long before the mean does.
        return type(array)(_mean_of_lanes(retyped(type(array), VarType.Float32)(array), blocks, mode))
    total, count = reduce_lanes(ReduceOp.Add, array, blocks, mode), blocks[1] if blocks else len(array)
    return total / count if count else total + nan


@functools.cache
def _reducer(mode: str | None) -> Reducer:
    check_request(ReduceOp.Add, mode)
    return Reducer(_mean_of_items, lambda array, blocks: _mean_of_lanes(array, blocks, mode))


def _divisible(value: Any) -> Any:
    """Scalar integers divide as Python's do. Traced ones need a cast."""
    if isinstance(value, ArrayBase) and not jit.is_float_v(value):
        if value._spec.jit:
            raise TypeError(f"a mean needs floats, not {type(value).__name__}; convert it first")
        return retyped(type(value), VarType.Float64)(value)
    return value


def mean(value: Any, axis: Axis = ..., mode: str | None = None, keepdims: bool = False) -> Any:
    """The mean along `axis`, or NaN if there are no entries."""
    return reduce_axes(_reducer(mode), _divisible(value), axis, keepdims)


def var(value: Any, axis: Axis = ..., mode: str | None = None, keepdims: bool = False, ddof: int = 0) -> Any:
    """The summed squares of the n deviations from the mean along `axis`, over n - `ddof`."""
    value = _divisible(value)
    if isinstance(value, ArrayBase):
        if isinstance(value, Nested):
            value, axis = value.array, 0 if axis is ... else axis
        shape = value.shape
        n = prod(shape[a] for a in checked_axes(axis, len(shape)))
        squares = jit.square(value - mean(value, axis, mode, True))
    else:
        items = [value] if is_number(value) else list(value)
        if axis is None and not all(map(is_number, items)):
            raise RuntimeError("the variance over all the axes of a nested sequence needs a tensor")
        centre = mean(items, axis, mode)
        n, squares = len(items), [(item - centre) * (item - centre) for item in items]
    result = mean(squares, axis, mode, keepdims)
    return result * (n / (n - ddof) if n > ddof else nan) if ddof else result


def std(value: Any, axis: Axis = ..., mode: str | None = None, keepdims: bool = False, ddof: int = 0) -> Any:
    """The square root of `var`."""
    return jit.sqrt(var(value, axis, mode, keepdims, ddof))


mean_nested = over_all_axes(mean)
