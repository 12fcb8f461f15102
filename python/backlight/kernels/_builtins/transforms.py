"""Rigid transforms, and spatial vectors (Featherstone, "Rigid Body Dynamics Algorithms"), angular first."""

from .._ir import select
from .._value import Value
from .algebra import Mat, Quat, Transform, Vec, formula
from .matrices import times_column, transpose
from .patterns import MAT33, MAT44, QUAT, TRANSFORM, VEC3, VEC6, same_kind
from .quaternions import composed, quat_from_matrix, quat_inverse, quat_rotate, quat_to_matrix
from .registry import builtin
from .vectors import cross, dot, length


@formula(TRANSFORM)
def transform_get_translation(xform: Transform) -> Vec:
    return xform.p


@formula(TRANSFORM)
def transform_get_rotation(xform: Transform) -> Quat:
    return xform.q


@builtin(TRANSFORM, VEC3, updates=True)
def transform_set_translation(xform: Value, p: Value) -> None:
    same_kind(xform, p)
    xform.regs = p.regs + xform.regs[3:]


@builtin(TRANSFORM, QUAT, updates=True)
def transform_set_rotation(xform: Value, q: Value) -> None:
    same_kind(xform, q)
    xform.regs = xform.regs[:3] + q.regs


@formula(TRANSFORM, VEC3)
def transform_vector(xform: Transform, vec: Vec) -> Vec:
    return quat_rotate(xform.q, vec)


@formula(TRANSFORM, VEC3)
def transform_point(xform: Transform, point: Vec) -> Vec:
    return xform.p + quat_rotate(xform.q, point)


@formula(TRANSFORM, TRANSFORM)
@formula(TRANSFORM, TRANSFORM, name="mul")
def transform_multiply(a: Transform, b: Transform) -> Transform:
    return Transform([*transform_point(a, b.p), *composed(a.q, b.q)])


@formula(TRANSFORM)
def transform_inverse(xform: Transform) -> Transform:
    back = quat_inverse(xform.q)
    return Transform([*-quat_rotate(back, xform.p), *back])


# --- As 4x4 matrices, which act on columns ---


def _linear_part(mat: Mat) -> Mat:
    return Mat(row[:3] for row in mat[:3])


def _translation(mat: Mat) -> Vec:
    return Vec(row[3] for row in mat[:3])


def _affine(linear: Mat, translation: Vec) -> Mat:
    rows = [[*row, shift] for row, shift in zip(linear, translation, strict=True)]
    return Mat.of([*rows, map(translation[0].like, (0, 0, 0, 1))])


@formula(MAT44, VEC3, name="transform_vector")
def _mapped_vector(mat: Mat, vec: Vec) -> Vec:
    return times_column(_linear_part(mat), vec)


@formula(MAT44, VEC3, name="transform_point")
def _mapped_point(mat: Mat, point: Vec) -> Vec:
    return _mapped_vector(mat, point) + _translation(mat)


@formula(TRANSFORM)
def transform_to_matrix(xform: Transform) -> Mat:
    return _affine(quat_to_matrix(xform.q), xform.p)


@formula(MAT44, wide=True)
def transform_from_matrix(mat: Mat) -> Transform:
    return Transform([*_translation(mat), *quat_from_matrix(mat)])


@formula(VEC3, QUAT, VEC3)
def transform_compose(position: Vec, rotation: Quat, scale: Vec) -> Mat:
    columns = Mat(c * s for c, s in zip(transpose(quat_to_matrix(rotation)), scale, strict=True))
    return _affine(transpose(columns), position)


@formula(MAT44, wide=True)
def transform_decompose(m: Mat) -> tuple[Vec, Vec, Vec]:
    """Position, rotation and scale, which is never negative."""
    columns = transpose(_linear_part(m))
    scale = Vec(map(length, columns))
    axes = Mat(c / select(s.eq(0), 1, s) for c, s in zip(columns, scale, strict=True))
    return _translation(m), quat_from_matrix(transpose(axes)), scale


# --- Spatial vectors ---

formula(VEC6, VEC6, name="spatial_dot")(dot)


@formula(VEC6)
def spatial_top(svec: Vec) -> Vec:
    return Vec(svec[:3])


@formula(VEC6)
def spatial_bottom(svec: Vec) -> Vec:
    return Vec(svec[3:])


@formula(VEC6, VEC6)
def spatial_cross(a: Vec, b: Vec) -> Vec:
    return Vec([*cross(a[:3], b[:3]), *(cross(a[3:], b[:3]) + cross(a[:3], b[3:]))])


@formula(VEC6, VEC6)
def spatial_cross_dual(a: Vec, b: Vec) -> Vec:
    return Vec([*(cross(a[:3], b[:3]) + cross(a[3:], b[3:])), *cross(a[:3], b[3:])])


@formula(MAT33, MAT33)
def spatial_adjoint(r: Mat, s: Mat) -> Mat:
    """The blocks [[r, 0], [s, r]]."""
    zeros = [r[0][0].like(0)] * 3
    return Mat.of([*([*row, *zeros] for row in r), *([*a, *b] for a, b in zip(s, r, strict=True))])


@formula(VEC6, VEC3)
def velocity_at_point(qd: Vec, r: Vec) -> Vec:
    return spatial_bottom(qd) + cross(spatial_top(qd), r)


@formula(TRANSFORM, VEC6)
def transform_twist(t: Transform, x: Vec) -> Vec:
    angular = quat_rotate(t.q, x[:3])
    return Vec([*angular, *(quat_rotate(t.q, x[3:]) + cross(t.p, angular))])


@formula(TRANSFORM, VEC6)
def transform_wrench(t: Transform, x: Vec) -> Vec:
    force = quat_rotate(t.q, x[3:])
    return Vec([*(quat_rotate(t.q, x[:3]) + cross(t.p, force)), *force])
