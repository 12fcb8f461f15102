"""Joining tensors and cutting them apart."""

import itertools
import operator
from collections.abc import Callable, Sequence
from typing import Any

from backlight import jit as dr

from .. import _native
from ._axes import expand_dims
from ._slicing import get_item
from ._views import around, checked_axis, contents, like, places, tensor_shape

__all__ = [
    "array_split",
    "column_stack",
    "concat",
    "dstack",
    "hstack",
    "row_stack",
    "split",
    "stack",
    "vstack",
]

_SHORT_ROW = 16


def _of_one_type(name: str, arrays: Sequence[Any]) -> list[Any]:
    arrays = list(arrays)
    if not arrays:
        raise RuntimeError(f"{name}(): needs at least one array")
    for array in arrays:
        if type(array) is not type(arrays[0]):
            raise TypeError(
                f"{name}(): the inputs must have one type, not {type(arrays[0])} and {type(array)}"
            )
    return arrays


def _write_records(result: Any, rows: list[tuple[Any, int]], count: int) -> None:
    """Joins `count` rows of each (data, row length), a row a lane: one kernel, and no division."""
    row = dr.arange(dr.uint32_array_t(result), count)
    record = [entry for data, run in rows for entry in _native.gather_packet(data, run, row)]
    _native.scatter_packet(result, _native.REDUCE_NONE, record, row)


def _write_runs(result: Any, rows: list[tuple[Any, int]], count: int) -> None:
    """The same, an entry a lane."""
    start = 0
    for data, run in rows:
        dr.scatter(
            result, data, places(dr.uint32_array_t(result), [(count, len(result) // count), (run, 1)], start)
        )
        start += run


def concat(arrays: Sequence[Any], /, axis: int | None = 0) -> Any:
    """Tensors or flat arrays of one type, joined along an axis. With None, each is first flattened."""
    arrays = _of_one_type("concat", arrays)
    pieces = [contents("concat", array) for array in arrays]
    if axis is None:
        axis, pieces = 0, [(data, (len(data),)) for data, _ in pieces]
    flat, first = type(pieces[0][0]), pieces[0][1]
    axis = checked_axis("concat", axis, len(first))
    before, after = first[:axis], first[axis + 1 :]
    for _, shape in pieces:
        if len(shape) != len(first) or (shape[:axis], shape[axis + 1 :]) != (before, after):
            raise TypeError(f"concat(): the shapes {first} and {shape} differ outside axis {axis}")
    joined = (*before, sum(shape[axis] for _, shape in pieces), *after)
    outer, length, inner = around(joined, axis)
    rows = [(data, shape[axis] * inner) for data, shape in pieces if len(data)]
    result = dr.empty(flat, outer * length * inner)
    if rows:
        (_write_records if length * inner <= _SHORT_ROW < outer else _write_runs)(result, rows, outer)
    return like(arrays[0], result, joined)


def _tensors(name: str, arrays: Sequence[Any]) -> list[Any]:
    for array in arrays:
        if not dr.is_array_v(array):
            raise TypeError(f"{name}(): expected a tensor or an array, not {type(array).__name__}")
    return _of_one_type(name, [x if dr.is_tensor_v(x) else dr.tensor_t(type(x))(x) for x in arrays])


def stack(arrays: Sequence[Any], /, axis: int = 0) -> Any:
    """Tensors of one shape, joined along a new axis. Arrays count as tensors, here and in its relatives."""
    tensors = _tensors("stack", arrays)
    shapes = {tuple(tensor.shape) for tensor in tensors}
    if len(shapes) > 1:
        raise TypeError(f"stack(): the inputs must have the same shape, not {sorted(shapes)}")
    axis = checked_axis("stack", axis, len(tensors[0].shape) + 1)
    return concat([expand_dims(tensor, axis) for tensor in tensors], axis)


def _raised(name: str, arrays: Sequence[Any], new_axes: Callable[[int], Sequence[int]]) -> list[Any]:
    return [expand_dims(tensor, new_axes(len(tensor.shape))) for tensor in _tensors(name, arrays)]


def vstack(arrays: Sequence[Any], /) -> Any:
    """Joins along the first axis, taking vectors as rows."""
    return concat(_raised("vstack", arrays, lambda rank: range(2 - rank)), 0)


row_stack = vstack


def hstack(arrays: Sequence[Any], /) -> Any:
    """Joins along the second axis, or vectors end to end."""
    tensors = _raised("hstack", arrays, lambda rank: range(1 - rank))
    return concat(tensors, min(len(tensors[0].shape) - 1, 1))


def column_stack(arrays: Sequence[Any], /) -> Any:
    """Joins along the second axis, taking vectors as columns."""
    return concat(_raised("column_stack", arrays, lambda rank: range(rank, 2)), 1)


def dstack(arrays: Sequence[Any], /) -> Any:
    """Joins along the third axis. Shape (N,) counts as (1, N, 1), and (M, N) as (M, N, 1)."""
    return concat(_raised("dstack", arrays, lambda rank: (0, 2) if rank == 1 else range(rank, 3)), 2)


def _cut(name: str, value: Any, cuts: int | Sequence[int], axis: int, evenly: bool) -> list[Any]:
    shape = tensor_shape(name, value)
    axis = checked_axis(name, axis, len(shape))
    if not isinstance(cuts, Sequence):
        if operator.index(cuts) < 1:
            raise ValueError(f"{name}(): cannot make {cuts} sections")
        size, spare = divmod(shape[axis], cuts)
        if spare and evenly:
            raise RuntimeError(f"{name}(): {shape[axis]} entries cannot be equally split into {cuts}")
        cuts = [k * size + min(k, spare) for k in range(1, cuts)]
    ends = itertools.pairwise([0, *cuts, shape[axis]])
    return [get_item(value, (*[slice(None)] * axis, slice(start, stop))) for start, stop in ends]


def split(value: Any, indices_or_sections: int | Sequence[int], /, axis: int = 0) -> list[Any]:
    """A tensor cut into so many equal parts, or before each of the given places."""
    return _cut("split", value, indices_or_sections, axis, True)


def array_split(value: Any, sections: int | Sequence[int], /, axis: int = 0) -> list[Any]:
    """As `split`, but where the axis does not divide, the first parts are longer by one."""
    return _cut("array_split", value, sections, axis, False)
