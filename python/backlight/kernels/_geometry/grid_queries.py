"""Built-ins that go through the points of a hash grid's cells."""

from typing import Any

from .._builtins.patterns import FLOAT, INT32, VEC3, same_kind
from .._builtins.registry import builtin
from .._ir import F64, I32, Reg, call, maths
from .._language.program import fault
from .._types import int32, name_of, record, vector
from .._value import Value, scalar
from .grids import KIND_OF
from .lookup import advance, ask, detached, find, i32, is_a, is_id

# The `block` and the `cursor` of src/array/launch/builtins/hash_grid.c.
_BLOCK, _CURSOR = 9, 3


def _next(query: Value) -> tuple[Reg, Value, Value]:
    *cursor, point = call("builtin.hash_grid.next", query.regs, [I32] * (_CURSOR + 1))
    return point >= 0, scalar(point), Value(query.type, [*query.regs[:_BLOCK], *cursor])


HashGridQuery: Any = record("HashGridQuery", _block=vector(_BLOCK, int32), _cursor=vector(_CURSOR, int32))
HashGridQuery._next_ = staticmethod(_next)
HashGridQuery.__class_getitem__ = classmethod(lambda cls, _: cls)  # it is the same at every precision
HashGridQueryH = HashGridQueryD = HashGridQuery


@builtin(is_id, VEC3, FLOAT, INT32)
def hash_grid_query(id: Value, point: Value, max_dist: Value, group: Value | None = None) -> Value:
    """Gives every point of the cells that the box round `point` touches, so also some that are too far."""
    same_kind(point, max_dist)
    grid = find(id, KIND_OF[max_dist.type], f"HashGrid of {name_of(max_dist.type)}")
    *centre, radius = detached(point, max_dist)
    density = ask("hash_grid.density", F64, grid).cast(radius.kind)
    cells: list[Reg] = []
    for axis, middle in enumerate(centre):
        ends = [maths("floor", end * density).cast(F64) for end in (middle - radius, middle + radius)]
        cells += call("builtin.hash_grid.cover", [grid, i32(axis), *ends], [I32] * 2)
    only = [i32(0), i32(0)] if group is None else [i32(1), group.reg]
    return Value(HashGridQuery, [grid, *only, *cells, *[i32(0)] * _CURSOR])


@builtin(is_a(HashGridQuery), INT32, updates=True)
def hash_grid_query_next(query: Value, index: Value) -> Value:
    return advance(query, index, *_next(query))


@builtin(is_id, INT32)
def hash_grid_point_id(id: Value, index: Value) -> Value:
    """The point at that place in the order of cells, or -1 if there are none."""
    point = ask("hash_grid.point_id", I32, find(id, sum(KIND_OF.values()), "HashGrid"), index.reg)
    fault(point < -1, "the hash grid has no point at that index")
    return scalar(point)
