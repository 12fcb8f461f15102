"""The mathematical built-ins, against NumPy and finite differences."""

import math

import backlight.kernels as wp
import numpy as np
import pytest
from builtin_checks import Launched, to_host, to_numpy


def rotation(q):
    """By Rodrigues' formula."""
    angle, axis = 2 * math.atan2(np.linalg.norm(q[:3]), q[3]), q[:3] / np.linalg.norm(q[:3])
    return about(axis, angle)


def about(axis, angle):
    k = np.cross(np.eye(3), axis)
    return np.eye(3) + math.sin(angle) * k + (1 - math.cos(angle)) * k @ k


def affine(t):
    return np.block([[rotation(t[3:]), t[:3, None]], [np.zeros(3), 1]])


def motion(t):
    r = rotation(t[3:])
    return np.block([[r, np.zeros((3, 3))], [np.cross(np.eye(3), t[:3]) @ r, r]])


def motion_cross(a):
    w, v = np.cross(np.eye(3), a[:3]), np.cross(np.eye(3), a[3:])
    return np.block([[w, np.zeros((3, 3))], [v, w]])


def slerp(a, b, t):
    b = b * np.sign(a @ b)
    angle = math.acos(a @ b)
    return (a * math.sin((1 - t) * angle) + b * math.sin(t * angle)) / math.sin(angle)


def unit(x):
    return x / np.linalg.norm(x)


def argument(code, rng):
    """x: any number; p: one in (0, 1); u: a unit vector; q, t: a rotation, a transform; digits: a shape."""
    if code == "q":
        return to_host(unit(rng.normal(size=4)), wp.quatd)
    if code == "t":
        return to_host([*rng.normal(size=3), *unit(rng.normal(size=4))], wp.transformd)
    if code == "u":
        return to_host(unit(rng.normal(size=3)))
    if code in "xp":
        return to_host(3 * rng.normal() if code == "x" else rng.uniform(0.1, 0.9))
    return to_host(rng.normal(size=[int(digit) for digit in code]))


X, Y, Z = np.eye(3)
SAME_AS_NUMPY = "sin cos tan sinh cosh tanh exp cbrt floor ceil trunc rint abs sign degrees radians"
SAME_AS_MATH = "asin acos atan sqrt log log2 log10 erf erfc"

# Name, arguments, reference. A quaternion or a transform that results is compared as a matrix.
FORMULAS = [
    *((name, "x", getattr(np, name)) for name in SAME_AS_NUMPY.split()),
    *((name, "p", getattr(math, name)) for name in SAME_AS_MATH.split()),
    ("atan2", "x x", math.atan2),
    ("pow", "p x", math.pow),
    ("mod", "x p", math.fmod),
    ("floordiv", "x p", lambda a, b: a // b),
    ("frac", "x", lambda x: math.modf(x)[0]),
    ("copysign", "x x", math.copysign),
    ("min", "5 5", np.minimum),
    ("max", "5", np.max),
    ("clamp", "x p p", lambda x, low, high: min(max(x, low), high)),
    ("lerp", "23 23 x", lambda a, b, t: a + (b - a) * t),
    ("cw_div", "4 4", np.divide),
    ("div", "x 22", np.divide),
    ("dot", "5 5", np.dot),
    ("ddot", "23 23", np.tensordot),
    ("cross", "3 3", np.cross),
    ("outer", "2 5", np.outer),
    ("skew", "3", lambda v: np.cross(np.eye(3), v)),
    ("length", "5", np.linalg.norm),
    ("normalize", "4", unit),
    ("norm_l1", "4", lambda v: np.abs(v).sum()),
    ("norm_huber", "4 p", lambda v, d: d * (np.linalg.norm(v) - d / 2)),
    ("smooth_normalize", "3 p", lambda v, d: v / np.hypot(np.linalg.norm(v), d)),
    *(("mul", shapes, np.matmul) for shapes in ("23 34", "23 3", "2 23")),
    ("transpose", "25", np.transpose),
    ("trace", "55", np.trace),
    ("diag", "3", np.diag),
    ("matrix_from_cols", "3 3", lambda a, b: np.stack([a, b], 1)),
    *(("determinant", shape, np.linalg.det) for shape in ("22", "33", "44")),
    *(("inverse", shape, np.linalg.inv) for shape in ("22", "33", "44")),
    ("mul", "q q", lambda a, b: rotation(a) @ rotation(b)),
    ("quat_to_matrix", "q", rotation),
    ("quat_rotate", "q 3", lambda q, v: rotation(q) @ v),
    ("quat_rotate_inv", "q 3", lambda q, v: v @ rotation(q)),
    ("quat_from_axis_angle", "u x", about),
    ("quat_rpy", "x x x", lambda r, p, y: about(Z, y) @ about(Y, p) @ about(X, r)),
    ("quat_slerp", "q q p", lambda a, b, t: rotation(slerp(a, b, t))),
    ("mul", "t t", lambda a, b: affine(a) @ affine(b)),
    ("transform_inverse", "t", lambda t: np.linalg.inv(affine(t))),
    ("transform_to_matrix", "t", affine),
    ("transform_point", "t 3", lambda t, p: (affine(t) @ [*p, 1])[:3]),
    ("transform_point", "44 3", lambda m, p: (m @ [*p, 1])[:3]),
    ("transform_vector", "44 3", lambda m, v: m[:3, :3] @ v),
    ("transform_compose", "3 q 3", lambda p, q, s: affine(np.r_[p, q]) @ np.diag([*s, 1])),
    ("transform_twist", "t 6", lambda t, x: motion(t) @ x),
    ("transform_wrench", "t 6", lambda t, x: np.linalg.inv(motion(t)).T @ x),
    ("spatial_cross", "6 6", lambda a, b: motion_cross(a) @ b),
    ("spatial_cross_dual", "6 6", lambda a, b: -motion_cross(a).T @ b),
    ("spatial_adjoint", "33 33", lambda r, s: np.block([[r, 0 * r], [s, r]])),
]


@pytest.mark.parametrize(("name", "codes", "reference"), FORMULAS, ids=[f"{f[0]} {f[1]}" for f in FORMULAS])
def test_value_and_gradient(name, codes, reference):
    rng = np.random.default_rng(3)
    args = [argument(code, rng) for code in codes.split()]
    result = getattr(wp, name)(*args)
    as_matrix = {wp.quatd: rotation, wp.transformd: affine}.get(type(result), np.asarray)
    np.testing.assert_allclose(as_matrix(to_numpy(result)), reference(*map(to_numpy, args)), atol=1e-12)
    launched = Launched(getattr(wp, name), args, type(result))
    np.testing.assert_allclose(launched.value(), to_numpy(result), atol=1e-12)
    launched.check_gradients()


@pytest.mark.parametrize("b", [(3, -1, 2), (2, 4, 6), (-2, -4, -6)])
def test_the_rotation_between_vectors_turns_one_to_the_other(b):
    a = wp.vec3d(1, 2, 3)
    turned = wp.quat_rotate(wp.quat_between_vectors(a, wp.vec3d(b)), a)
    np.testing.assert_allclose(unit(to_numpy(turned)), unit(np.array(b)), atol=1e-12)


def test_rotations_convert_back():
    rng = np.random.default_rng(4)
    for _ in range(30):
        q = argument("q", rng)
        expected = rotation(to_numpy(q))
        back = [
            wp.quat_from_matrix(to_host(expected)),
            wp.quat_from_axis_angle(*wp.quat_to_axis_angle(q)),
            wp.quat_rpy(*wp.quat_to_rpy(q)),
            wp.transform_decompose(wp.transform_compose(wp.vec3d(1), q, wp.vec3d(2, 3, 4)))[1],
            *(wp.quat_from_euler(wp.quat_to_euler(q, *axes), *axes) for axes in [(0, 1, 2), (1, 0, 2)]),
        ]
        for found in back:
            np.testing.assert_allclose(rotation(to_numpy(found)), expected, atol=1e-9)


@pytest.mark.parametrize("dtype", [wp.float16, wp.float32, wp.float64])
def test_remainders_are_exact(dtype):
    rng, as_numpy = np.random.default_rng(6), wp.dtype_to_numpy(dtype)
    span = np.finfo(as_numpy).maxexp - 4
    pairs = (rng.normal(size=(200, 2)) * 2.0 ** rng.integers(-span, span, (200, 2))).astype(as_numpy)
    special = np.array([[1, 0], [np.inf, 2], [-3, np.inf], [-4, 2], [1, 0.1], [np.nan, 1]], as_numpy)
    with np.errstate(invalid="ignore"):
        for a, b in np.concatenate([pairs, special]):
            np.testing.assert_equal(as_numpy(float(wp.mod(a, b))), np.fmod(a, b))


@pytest.mark.parametrize("y", [1e-300, 1e-20, 0.009, 0.3, 1.5, 1.999])
def test_erfcinv_inverts_erfc_in_the_tails(y):
    assert math.erfc(wp.erfcinv(wp.float64(y))) == pytest.approx(y, rel=1e-12, abs=0)


def test_conventions_at_the_edges():
    assert [wp.round(x) for x in (0.5, -2.5, 0.49999997, 8388609.0)] == [1, -3, 0, 8388609]
    assert (wp.floordiv(-7, 2), wp.mod(-7, 2), wp.floordiv(-7.0, 2.0)) == (-3, -1, -4)
    assert (wp.sign(0.0), wp.step(-1.0), wp.step(0.0), wp.acos(1.5), wp.log10(1000.0)) == (1, 1, 0, 0, 3)
    assert (wp.min(math.nan, 1.0), wp.max(1.0, math.nan), wp.argmax(wp.vec4(math.nan, 2, 2, 1))) == (1, 1, 1)
    assert [wp.smoothstep(1.0, 3.0, x) for x in (0.0, 1.5, 4.0)] == [0, 0.15625, 1]
    assert wp.normalize(wp.vec3()) == (0, 0, 0)
    assert wp.normalize(wp.quat()) == (0, 0, 0, 1)
    assert wp.inverse(wp.mat22(1, 2, 2, 4)) == wp.mat22()


@pytest.mark.parametrize(
    ("name", "point", "expected"),
    [
        ("length", [[0, 0, 0]], 0),
        ("length", [[1e-200, 0, 0]], 0),
        ("normalize", [[0, 0, 0]], 0),
        ("inverse", [[[1, 2], [2, 4]]], 0),
        ("acos", [1], 0),
        ("asin", [-2], 0),
        ("cbrt", [0], 0),
        ("atan2", [0, 0], 0),
        ("clamp", [0, 0, 1], 1),
        ("clamp", [1, 0, 1], 1),
        ("mod", [0, 2], 1),
    ],
)
def test_gradients_at_singular_points(name, point, expected):
    args, function = list(map(to_host, point)), getattr(wp, name)
    launched = Launched(function, args, type(function(*args)))
    np.testing.assert_array_equal(launched.gradients(np.ones_like(launched.value()))[0], expected)


def test_slerp_between_equal_rotations_keeps_its_gradient():
    q = wp.quatd(0, 0, 0, 1)
    Launched(wp.quat_slerp, [q, q, wp.float64(0.3)], wp.quatd).check_gradients()


@pytest.mark.parametrize(
    ("name", "args"),
    [
        ("add", (1.0, 1)),
        ("sin", (1,)),
        ("dot", (wp.vec2(), wp.vec3())),
        ("cross", (wp.vec3(), wp.vec3d())),
        ("mul", (wp.vec3(), wp.vec3())),
        ("mul", (wp.mat33(), wp.vec2())),
        ("inverse", (wp.spatial_matrix(),)),
        ("lshift", (1.0, 1.0)),
    ],
)
def test_wrong_arguments_are_named(name, args):
    with pytest.raises(RuntimeError, match=f"no overload of '{name}' takes"):
        getattr(wp, name)(*args)
