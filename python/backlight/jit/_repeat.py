"""Repeating entries: tile, repeat and meshgrid."""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

from backlight import jit as dr

from .. import _native
from ._base import Flat, Nested
from ._layout import Shape
from ._search import binary_search
from ._tree import arrays, map_arrays, map_leaves
from ._views import around, as_shape, axes_of, checked_axis, contents, like, view

__all__ = ["meshgrid", "repeat", "tile"]


def _map_lanes(function: Callable[[Any], Any], tree: Any) -> Any:
    """A new PyTree. A vector's components of size 1 are first widened, or it would become ragged."""

    def visit(array: Any) -> Any:
        if not isinstance(array, Nested):
            return function(array)
        width = dr.width(array)
        return map_leaves(lambda x: function(_native.resize(x, width) if len(x) == 1 else x), array)

    return map_arrays(visit, tree)


def _tiled(array: Any, counts: Shape) -> Any:
    data, shape = contents("tile", array)
    rank = max(len(shape), len(counts))
    shape, counts = ((1,) * (rank - len(sizes)) + sizes for sizes in (shape, counts))
    axes: list[tuple[int, int]] = []
    for count, axis in zip(counts, axes_of(shape), strict=True):
        axes += [(count, 0), axis]
    return like(array, view(data, axes), list(map(operator.mul, counts, shape)))


def tile(value: Any, reps: int | Sequence[int]) -> Any:
    """Each array of a PyTree laid end to end `reps` times; given several counts, along as many last axes."""
    counts = as_shape(reps)
    if min(counts, default=0) < 0:
        raise ValueError(f"tile(): cannot repeat {reps} times")
    if counts == (1,):
        return value
    if len(counts) > 1 and any(isinstance(array, Nested) for array in arrays(value)):
        raise TypeError("tile(): a nested array has one axis to tile; make it a tensor for more")
    return _map_lanes(lambda array: _tiled(array, counts), value)


def _owners(counts: Any, unsigned: Any) -> Any:
    """0 as often as counts[0] says, then 1, and so on."""
    if not dr.is_integral_v(counts) or dr.any(counts < 0):
        raise ValueError("repeat(): the counts must be integers, and not negative")
    if len(counts) == 0:
        return unsigned()
    ends = dr.cumsum(dr.uint64_array_t(unsigned)(counts))
    lane = dr.arange(type(ends), ends[-1])
    found = binary_search(0, len(ends) - 1, lambda at: dr.gather(type(ends), ends, at) <= lane)
    return dr.zeros(unsigned, len(lane)) + unsigned(found) if len(lane) else unsigned()


def _repeated(array: Any, repeats: Any, axis: int | None) -> Any:
    data, shape = contents("repeat", array)
    if axis is None:
        axis, shape = 0, (len(data),)
    axis = checked_axis("repeat", axis, len(shape))
    outer, size, inner = around(shape, axis)
    middle: list[tuple[int, Any]]
    if isinstance(repeats, int):
        middle = [(size, inner), (repeats, 0)]
    elif len(repeats) == size:
        owners = _owners(repeats, dr.uint32_array_t(type(data)))
        middle = [(len(owners), owners * inner)]
    else:
        raise RuntimeError(f"repeat(): got {len(repeats)} counts for {size} entries")
    longer = (*shape[:axis], math.prod(count for count, _ in middle), *shape[axis + 1 :])
    return like(array, view(data, [(outer, size * inner), *middle, (inner, 1)]), longer)


def repeat(value: Any, repeats: Any, axis: int | None = None) -> Any:
    """Each entry of each array of a PyTree `repeats` times in a row. An array gives each entry its own count.

    A tensor repeats its slices along `axis`, or with None is first flattened.
    """
    if dr.is_array_v(repeats):
        repeats = dr.ravel(repeats)
    elif (repeats := operator.index(repeats)) < 0:
        raise ValueError(f"repeat(): cannot repeat {repeats} times")
    elif repeats == 1 and axis is None and not dr.is_tensor_v(value):
        return value
    return _map_lanes(lambda array: _repeated(array, repeats, axis), value)


def meshgrid(*args: Any, indexing: str = "xy") -> Any:
    """NumPy's meshgrid of flat arrays, flattened: of two, "xy" varies the first fastest and "ij" the last."""
    if indexing not in ("xy", "ij"):
        raise ValueError(f"meshgrid(): the indexing must be 'xy' or 'ij', not {indexing!r}")
    if not all(isinstance(array, Flat) for array in args):
        raise TypeError("meshgrid(): expected flat arrays")
    if len(args) == 1:
        return args[0]
    order = list(range(len(args)))
    if indexing == "xy":
        order[:2] = order[1::-1]
    return tuple(
        view(array, [(len(args[k]), int(k == own)) for k in order]) for own, array in enumerate(args)
    )
