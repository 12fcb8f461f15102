"""Reading and searching tables, alike for arrays and for plain numbers."""

from collections.abc import Callable
from typing import Any

from ... import jit as dr
from .._types import types

Column = Callable[[Any], Any]
"""Gives the entry at an index."""


def table_of(values: Any) -> Any:
    return (types.Float if types.jit else types.ArrayXf)(values)


def read(table: Any, index: Any, active: Any = True) -> Any:
    if not types.jit:
        return table[index] if active else 0.0
    return dr.gather(types.Float, table, types.UInt32(index), active)


def running_sum(values: Any, axis: int = 0) -> Any:
    """Rounded only at the end, so that it never falls."""
    return type(values)(dr.cumsum(dr.float64_array_t(values)(values), axis=axis))


def ratio(a: Any, b: Any) -> Any:
    """It is 0 where `b` is."""
    return dr.select(b != 0, a / dr.select(b != 0, b, 1.0), 0.0)


def before(sums: Column, index: Any) -> Any:
    return dr.select(index > 0, sums(dr.maximum(index, 1) - 1), 0.0)


def pick(sums: Column, count: int, u: Any) -> tuple[Any, Any]:
    """The bin that a uniform number chooses, by the running sums of the weights, and a fresh number."""
    goal = dr.clip(u, 0, 1) * sums(count - 1)

    def is_short(index: Any) -> Any:
        reached = sums(index)
        return (reached < goal) | (reached == 0)

    index = types.UInt32(dr.binary_search(0, count - 1, is_short))
    low = before(sums, index)
    return index, ratio(goal - low, sums(index) - low)


def unpick(sums: Column, count: int, index: Any, u: Any) -> Any:
    """Undoes `pick`."""
    return ratio(dr.lerp(before(sums, index), sums(index), u), sums(count - 1))


def locate(nodes: Any, x: Any) -> tuple[Any, Any]:
    """The interval of rising nodes that is nearest to `x`, and how far along it that lies."""
    index = types.UInt32(dr.binary_search(1, len(nodes) - 1, lambda i: read(nodes, i) <= x)) - 1
    left = read(nodes, index)
    return index, dr.clip((x - left) / (read(nodes, index + 1) - left), 0, 1)


def require(holds: Any, owner: object, fault: str) -> None:
    if not dr.all(holds, axis=None):
        raise RuntimeError(f"{type(owner).__name__}: {fault}")
