"""Rotations as unit quaternions, matrices and Euler angles, and the parts of an affine transform."""

import math
from typing import Any

from ._classes import array_type
from ._formulas import lerp, mulsign, safe_asin, select
from ._math import abs, atan2, cos, rsqrt, sin
from ._matrix import det, polar_decomp
from ._promote import common_entries
from ._spec import Kind
from ._vectors import cross, dot, normalize, unit_angle

__all__ = [
    "euler_to_quat", "matrix_to_quat", "quat_apply", "quat_to_euler", "quat_to_matrix", "rotate", "slerp",
    "transform_compose", "transform_decompose",
]  # fmt: skip


def _like(kind: Kind, dims: tuple[int, ...], *args: Any) -> Any:
    return array_type(common_entries(args)._replace(kind=kind, dims=dims))


def rotate(dtype: Any, axis: Any, angle: Any) -> Any:
    """The quaternion that turns by `angle` radians about a unit axis."""
    sine = sin(angle * 0.5)
    return dtype(*(component * sine for component in axis), cos(angle * 0.5))


def quat_apply(q: Any, v: Any, /) -> Any:
    """The vector turned by a unit quaternion."""
    twice = 2 * cross(q.imag, v)
    return v + twice * q.w + cross(q.imag, twice)


def quat_to_matrix(dtype: Any, q: Any = None, *, size: int = 4) -> Any:
    """A unit quaternion's matrix, of the 3x3 or 4x4 type `dtype`. Without that type, it has `size` rows."""
    if q is None:
        dtype, q = _like(Kind.MATRIX, (size, size), dtype), dtype
    x, y, z, w = q
    rows = [
        [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
        [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
        [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
    ]
    if dtype._spec.kind is not Kind.MATRIX or dtype._spec.dims[0] < 3:
        raise TypeError(f"a rotation needs a 3x3 or 4x4 matrix, not {dtype.__name__}")
    return dtype(_like(Kind.MATRIX, (3, 3), q)(rows))


def matrix_to_quat(m: Any, /) -> Any:
    """The quaternion of a rotation matrix.

    Each row of 4 q qᵀ is a multiple of q. The one with the greatest diagonal entry is the most accurate
    (Shepperd, "Quaternion from Rotation Matrix", 1978).
    """
    (a, b, c), (d, e, f), (g, h, i) = (tuple(row)[:3] for row in tuple(m)[:3])
    rows = [
        (1 + a - e - i, b + d, c + g, h - f),
        (b + d, 1 - a + e - i, f + h, c - g),
        (c + g, f + h, 1 - a - e + i, d - b),
        (h - f, c - g, d - b, 1 + a + e + i),
    ]
    best, weight = rows[3], rows[3][3]
    for k, row in enumerate(rows[:3]):
        best, weight = select(row[k] > weight, (row, row[k]), (best, weight))
    return _like(Kind.QUATERNION, (4,), m)(best) * (0.5 * rsqrt(weight))


def quat_to_euler(q: Any, /) -> Any:
    """The angles about x, then y, then z. Where the first and last axes coincide, the last angle is 0."""
    x, y, z, w = q
    sine = 2 * (w * y - z * x)
    locked = abs(sine) > 1 - 5e-7
    roll = select(locked, 2 * atan2(x, w), atan2(2 * (w * x + y * z), 1 - 2 * (x * x + y * y)))
    pitch = select(locked, mulsign(math.pi / 2, sine), safe_asin(sine))
    yaw = select(locked, 0.0, atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z)))
    return _like(Kind.VECTOR, (3,), q)(roll, pitch, yaw)


def euler_to_quat(angles: Any, /) -> Any:
    """The quaternion that turns about x, then y, then z."""
    cls = _like(Kind.QUATERNION, (4,), angles)
    axes = (1, 0, 0), (0, 1, 0), (0, 0, 1)
    roll, pitch, yaw = (rotate(cls, axis, angle) for axis, angle in zip(axes, angles, strict=True))
    return yaw * pitch * roll


def slerp(a: Any, b: Any, t: Any) -> Any:
    """The rotation that is a fraction t of the shorter way from a to b."""
    start, end = a.array, mulsign(b.array, dot(a, b))
    angle = unit_angle(start, end)
    near = angle < 1e-3
    angle = select(near, 1.0, angle)
    arc = (start * sin((1 - t) * angle) + end * sin(t * angle)) / sin(angle)
    return _like(Kind.QUATERNION, (4,), a, b, t)(select(near, normalize(lerp(start, end, t)), arc))


def transform_decompose(a: Any, it: int = 10) -> tuple[Any, Any, Any]:
    """A 4x4 affine transform as a symmetric 3x3 scale, then a quaternion, then a translation."""
    turn, stretch = polar_decomp(_like(Kind.MATRIX, (3, 3), a)(a), it)
    mirror = mulsign(1.0, det(turn))  # A quaternion cannot reflect, so the scale must.
    shift = _like(Kind.VECTOR, (3,), a)([a[i][3] for i in range(3)])
    return type(stretch)(stretch * mirror), matrix_to_quat(type(turn)(turn * mirror)), shift


def transform_compose(s: Any, q: Any, t: Any, /) -> Any:
    """Undoes `transform_decompose`."""
    linear = quat_to_matrix(q, size=3) @ s
    rows = [[*row, shift] for row, shift in zip(linear, t, strict=True)]
    return _like(Kind.MATRIX, (4, 4), s, q, t)([*rows, [0, 0, 0, 1]])
