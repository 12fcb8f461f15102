"""Quaternions, stored as (x, y, z, w), and the rotations that unit ones stand for."""

import math

from .._ir import Reg, maths, select
from .algebra import Mat, Quat, Vec, choose, formula, with_outputs
from .matrices import transpose
from .patterns import FLOAT, INT32, MAT33, MAT44, QUAT, VEC3
from .scalars import acos, asin, atan2, magnitude, sign
from .vectors import cross, dot, length, normalize


@formula(QUAT, QUAT, name="mul")
def composed(a: Quat, b: Quat) -> Quat:
    u, v = a[:3], b[:3]
    return Quat([*(v * a[3] + u * b[3] + cross(u, v)), a[3] * b[3] - dot(u, v)])


@formula(QUAT)
def quat_inverse(quat: Quat) -> Quat:
    return Quat([*-quat[:3], quat[3]])


@formula(QUAT, VEC3)
def quat_rotate(quat: Quat, vec: Vec) -> Vec:
    u, w = quat[:3], quat[3]
    result: Vec = vec * (2 * w * w - 1) + u * (2 * dot(u, vec)) + cross(u, vec) * (2 * w)
    return result


@formula(QUAT, VEC3)
def quat_rotate_inv(quat: Quat, vec: Vec) -> Vec:
    return quat_rotate(quat_inverse(quat), vec)


@formula(QUAT, QUAT, FLOAT, wide=True)
def quat_slerp(a: Quat, b: Quat, t: Reg) -> Quat:
    """Goes the shorter way. Between equal rotations it takes the limit, and so keeps its gradient."""
    between = composed(quat_inverse(a), b)
    sine, cosine = length(between[:3]), magnitude(between[3])
    half = t * atan2(sine, cosine)
    stretch = select(sine > 0, maths("sin", half) / sine, select(cosine > 0, t / cosine, 0))
    return composed(a, Quat([*between[:3] * (stretch * sign(between[3])), maths("cos", half)]))


# --- Axes and angles ---


@formula(VEC3, FLOAT)
def quat_from_axis_angle(axis: Vec, angle: Reg) -> Quat:
    half = angle * 0.5
    return Quat([*axis * maths("sin", half), maths("cos", half)])


@formula(QUAT)
def quat_to_axis_angle(quat: Quat) -> tuple[Vec, Reg]:
    """The angle is in [0, π]."""
    return normalize(quat[:3]) * sign(quat[3]), 2 * atan2(length(quat[:3]), magnitude(quat[3]))


with_outputs("quat_to_axis_angle", "quat", "axis", "angle")


@formula(VEC3, VEC3, wide=True)
def quat_between_vectors(a: Vec, b: Vec) -> Vec:
    """The least rotation that turns `a` towards `b`. If they are opposite, any half turn does."""
    a, b = normalize(a), normalize(b)
    halfway = a + b
    x, y, z = a
    across = choose(magnitude(x) > magnitude(z), Vec([-y, x, x.like(0)]), [0, -z, y])
    turn = Quat([*cross(a, b), 1 + dot(a, b)])
    return normalize(choose(dot(halfway, halfway) > 1e-12, turn, [*across, 0]))


@formula(VEC3, QUAT)
def quat_twist(axis: Vec, q: Quat) -> Vec:
    """The part of the rotation that is about the axis."""
    return normalize(Quat([*axis * dot(axis, q[:3]), q[3]]))


@formula(VEC3, QUAT)
def quat_twist_angle(axis: Vec, q: Quat) -> Reg:
    return 2 * atan2(magnitude(dot(axis, q[:3])), q[3])


@formula(VEC3, QUAT)
def quat_twist_angle_signed(axis: Vec, q: Quat) -> Reg:
    return 2 * atan2(dot(axis, q[:3]), q[3])


# --- Matrices ---


@formula(QUAT)
def quat_to_matrix(quat: Quat) -> Mat:
    """The matrix of `quat_rotate`, also for a quaternion that is not of unit length."""
    x, y, z, w = quat
    x2, y2, z2, c = x + x, y + y, z + z, 2 * w * w - 1
    columns = [
        (c + x * x2, x * y2 + w * z2, x * z2 - w * y2),
        (x * y2 - w * z2, c + y * y2, y * z2 + w * x2),
        (x * z2 + w * y2, y * z2 - w * x2, c + z * z2),
    ]
    return transpose(Mat.of(columns))


@formula(MAT33, wide=True)
@formula(MAT44, wide=True)
def quat_from_matrix(mat: Mat) -> Vec:
    """Shepperd, "Quaternion from Rotation Matrix", 1978: each row of 4 q qᵀ is a multiple of q."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = (row[:3] for row in mat[:3])
    trace = xx + yy + zz
    by_x = Quat([xx - yy - zz + 1, xy + yx, xz + zx, zy - yz])
    by_y = Quat([xy + yx, yy - zz - xx + 1, yz + zy, xz - zx])
    by_z = Quat([xz + zx, yz + zy, zz - xx - yy + 1, yx - xy])
    by_w = Quat([zy - yz, xz - zx, yx - xy, trace + 1])
    largest = choose((zz > xx) & (zz > yy), by_z, choose(yy > xx, by_y, by_x))
    return normalize(choose(trace >= 0, by_w, largest))


# --- Euler angles ---


@formula(FLOAT, FLOAT, FLOAT)
def quat_rpy(roll: Reg, pitch: Reg, yaw: Reg) -> Quat:
    """About the fixed axes x, y and z, in that order."""
    (sx, cx), (sy, cy), (sz, cz) = (
        (maths("sin", a * 0.5), maths("cos", a * 0.5)) for a in (roll, pitch, yaw)
    )
    cc, cs, sc, ss = cz * cx, cz * sx, sz * cx, sz * sx
    return Quat([cs * cy - sc * sy, cc * sy + ss * cy, sc * cy - cs * sy, cc * cy + ss * sy])


@formula(QUAT)
def quat_to_rpy(q: Quat) -> Vec:
    x, y, z, w = q
    roll = atan2(2 * (w * x + y * z), 1 - 2 * (x * x + y * y))
    yaw = atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z))
    return Vec([roll, asin(2 * (w * y - z * x)), yaw])


def _along(v: Vec, axis: Reg) -> Reg:
    return select(axis.eq(0), v[0], select(axis.eq(1), v[1], v[2]))


@formula(VEC3, INT32, INT32, INT32, mixed=True)
def quat_from_euler(e: Vec, i: Reg, j: Reg, k: Reg) -> Quat:
    """About the fixed axes i, j and k, in that order. `e` has the angles by axis."""

    def about(axis: Reg) -> Quat:
        return quat_from_axis_angle(Vec(axis.eq(n).cast(e[0].kind) for n in range(3)), _along(e, axis))

    return composed(about(k), composed(about(j), about(i)))


@formula(QUAT, INT32, INT32, INT32, mixed=True, wide=True)
def quat_to_euler(q: Quat, i: Reg, j: Reg, k: Reg) -> Vec:
    """Bernardes and Viollet, "Quaternion to Euler angles conversion", 2022. The angles are given by axis.

    If i is k, the place of the axis that is not named gets the last angle.
    """
    proper = i.eq(k)
    k = select(proper, 3 - i - j, k)
    parity = ((i - j) * (j - k) * (k - i) / 2).cast(q[0].kind)
    a, b, c, d = q[3], _along(q, i), _along(q, j), _along(q, k) * parity
    a, b, c, d = choose(proper, Vec([a, b, c, d]), [a - c, b + d, c + a, d - b])
    second = acos(2 * (a * a + b * b) / (a * a + b * b + c * c + d * d) - 1)
    half_sum, half_difference = atan2(b, a), atan2(d, c)
    # In gimbal lock only a sum or a difference is determined, and the last angle takes all of it.
    at_zero, at_pi = second < 1e-6, second > math.pi - 1e-6
    first = select(at_zero | at_pi, 0, half_sum - half_difference)
    third = select(at_zero, 2 * half_sum, select(at_pi, 2 * half_difference, half_sum + half_difference))
    second, third = choose(proper, Vec([second, third]), [second - math.pi / 2, third * parity])
    return Vec(select(i.eq(n), first, select(j.eq(n), second, third)) for n in range(3))
