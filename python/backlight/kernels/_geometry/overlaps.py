"""Built-ins that go through the items of a tree that a box, a sphere or a ray touches."""

import math
from typing import Any

from .._builtins.patterns import FLOAT32, INT32
from .._builtins.registry import builtin
from .._ir import F32, I32, Reg, call, constant, maths, select
from .._types import Type, float32, int32, record
from .._value import Value, scalar
from .lookup import POINT, advance, ask, detached, find, find_rooted, i32, is_a, is_id, reg_of
from .objects import BOXES, MESH
from .trees import vec3

BOX, SPHERE, BALL, RAY = range(4)  # the kinds of probe in src/array/launch/builtins/overlaps.c


def _next(query: Value, limit: Reg | None = None) -> tuple[Reg, Value, Value]:
    """Only the last two registers, the place in the tree, change."""
    arguments = [*query.regs, constant(F32, math.inf) if limit is None else maths("detach", limit)]
    *place, item = call("builtin.overlaps.next", arguments, [I32] * 3)
    return item >= 0, scalar(item), Value(query.type, [*query.regs[:-2], *place])


def _query_type(name: str) -> Any:
    made: Any = record(
        name,
        _object=int32,
        _root=int32,
        _kind=int32,
        _a=vec3,
        _b=vec3,
        _radius=float32,
        _branch=int32,
        _leaf=int32,
    )
    made._next_ = staticmethod(_next)
    return made


BvhQuery, MeshQuery = _query_type("BvhQuery"), _query_type("MeshQuery")
MeshQueryAABB = MeshQuery


def _begin(
    type_: Type, id_: Value, root: Value | int, kind: int, a: Value, b: Value, radius: Value | None = None
) -> Value:
    kinds, what = (MESH, "Mesh") if type_ is MeshQuery else (MESH | BOXES, "Bvh")
    found, start = find_rooted(id_, kinds, what, root)
    reach = constant(F32, 0) if radius is None else select(radius.reg > 0, detached(radius)[0], 0)
    place = call("builtin.overlaps.begin", [found], [I32] * 2)
    return Value(type_, [found, start, i32(kind), *detached(a, b), reach, *place])


@builtin(is_id, INT32)
def bvh_get_group_root(id: Value, group: Value) -> Value:
    return scalar(ask("spatial.group_root", I32, find(id, MESH | BOXES, "Bvh"), group.reg))


@builtin(is_id, POINT, POINT, INT32)
def bvh_query_aabb(id: Value, low: Value, high: Value, root: Value | int = -1) -> Value:
    return _begin(BvhQuery, id, root, BOX, low, high)


@builtin(is_id, POINT, POINT, INT32)
def bvh_query_ray(id: Value, start: Value, dir: Value, root: Value | int = -1) -> Value:
    return _begin(BvhQuery, id, root, RAY, start, dir)


@builtin(is_id, POINT, POINT, FLOAT32, INT32)
def bvh_query_capsule(id: Value, start: Value, dir: Value, radius: Value, root: Value | int = -1) -> Value:
    """A ray against boxes grown by the radius, so it may give more than the capsule touches."""
    return _begin(BvhQuery, id, root, RAY, start, dir, radius)


@builtin(is_id, POINT, FLOAT32, INT32)
def bvh_query_sphere(id: Value, center: Value, radius: Value, root: Value | int = -1) -> Value:
    return _begin(BvhQuery, id, root, SPHERE, center, center, radius)


@builtin(is_a(BvhQuery), INT32, FLOAT32, updates=True)
def bvh_query_next(query: Value, index: Value, max_dist: Value | float = math.inf) -> Value:
    return advance(query, index, *_next(query, reg_of(max_dist, F32)))


@builtin(is_id, POINT, POINT)
def mesh_query_aabb(id: Value, low: Value, high: Value) -> Value:
    return _begin(MeshQuery, id, -1, BOX, low, high)


@builtin(is_id, POINT, FLOAT32)
def mesh_query_sphere(id: Value, center: Value, radius: Value) -> Value:
    return _begin(MeshQuery, id, -1, BALL, center, center, radius)


@builtin(is_a(MeshQuery), INT32, updates=True)
@builtin(is_a(MeshQuery), INT32, name="mesh_query_aabb_next", updates=True)
def mesh_query_next(query: Value, index: Value) -> Value:
    return advance(query, index, *_next(query))
