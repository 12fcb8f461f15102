"""Tests between segments and between triangles, which are kernel C."""

from .._ir import F32, F64, I32, Reg, call
from .algebra import Vec, formula
from .patterns import FLOAT32, VEC3, of

_POINT = of("vector", shape=(3,), holding=F32)


@formula(_POINT, _POINT, _POINT, _POINT, FLOAT32)
def closest_point_edge_edge(p1: Vec, q1: Vec, p2: Vec, q2: Vec, epsilon: Reg) -> Vec:
    """How far along each edge the closest points are, and their distance."""
    return Vec(call("builtin.proximity.edges", [*p1, *q1, *p2, *q2, epsilon], [F32] * 3))


@formula(*[VEC3] * 6)
def intersect_tri_tri(v0: Vec, v1: Vec, v2: Vec, u0: Vec, u1: Vec, u2: Vec) -> Reg:
    corners = [reg.cast(F64) for point in (v0, v1, v2, u0, u1, u2) for reg in point]
    return call("builtin.proximity.triangles", corners, [I32])[0]
