"""Elementwise functions and the algebra of vectors, matrices, complex numbers and quaternions."""

import math

import numpy as np
import pytest
from backlight import jit as dr
from backlight.jit import scalar
from backlight.jit.auto import ad

BACKENDS = pytest.mark.parametrize("m", [scalar, ad], ids=["scalar", "jit"])
ANALYTIC = "sqrt exp exp2 log log2 sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh".split()  # noqa: SIM905


def numpy_function(name):
    return getattr(np, name.replace("a", "arc", 1) if name[0] == "a" else name)


def lane(array):
    values = np.asarray(array)
    return values[..., 0] if dr.is_jit_v(array) else values


def close(ours, expected, tolerance=1e-9):
    np.testing.assert_allclose(ours, expected, rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize("name", [*ANALYTIC, "cbrt", "expm1", "log1p", "floor", "ceil", "trunc", "round"])
def test_a_function_gives_the_same_for_every_kind_of_argument(name):
    values = np.array([-0.6, 0.3, 1.5])
    with np.errstate(invalid="ignore"):
        expected = numpy_function(name)(values)
    function = getattr(dr, name)
    for kind in (np.array, list, ad.Float64, scalar.Array3f64, ad.TensorXf64):
        result = function(kind(values))
        assert type(result) is type(kind(values))
        close(np.asarray(result), expected)
    close(lane(function(ad.Array3f64(values))), expected)


def test_numbers_follow_ieee_where_python_would_raise():
    assert dr.rcp(0) == dr.exp(1e9) == -dr.log(0) == math.inf
    assert math.isnan(dr.maximum(math.nan, 1)) and dr.fmax(math.nan, 1) == 1
    close(math.erf(dr.erfinv(0.3)), 0.3)
    assert (dr.lzcnt(1), dr.log2i(100), dr.sign(-2), dr.clip(5, 0, 3)) == (31, 6, -1, 3)


@pytest.mark.parametrize("exponent", [0, 1, 2, 7, -3, 2.0, 2.5])
def test_powers_and_their_derivatives(exponent):
    x = ad.Float64(0.5, 3)
    dr.enable_grad(x)
    close((x**exponent).numpy(), x.numpy() ** exponent)
    dr.backward(x**exponent + x)
    close(x.grad.numpy(), exponent * x.numpy() ** (exponent - 1) + 1)


def test_safe_functions_have_finite_derivatives_at_their_ends():
    x = ad.Float64(-2, -1, 0, 0.25, 1)
    dr.enable_grad(x)
    dr.backward(dr.safe_sqrt(x) + dr.safe_asin(x))
    close(x.grad.numpy(), [0, 0, 1, 1 + 1 / math.sqrt(1 - 0.25**2), 0.5])


@pytest.mark.parametrize(
    "cls, dtype", [(ad.Float16, np.float16), (ad.Float, np.float32), (ad.Float64, np.float64)]
)
def test_limits_are_those_of_the_format(cls, dtype):
    info = np.finfo(dtype)
    assert (dr.epsilon(cls), dr.smallest(cls), dr.largest(cls)) == (info.epsneg, info.tiny, info.max)


@pytest.mark.parametrize("name", ANALYTIC)
def test_complex_functions_match_numpy_in_every_quadrant(name):
    rng = np.random.default_rng(0)
    z = rng.normal(size=40) * 2 + 2j * rng.normal(size=40)
    close(getattr(dr, name)(ad.Complex2f64(z)).numpy(), numpy_function(name)(z))
    close(complex(*getattr(dr, name)(scalar.Complex2f64(z[0]))), numpy_function(name)(z[0]))


def test_the_complex_square_root_is_differentiable_on_the_real_axis():
    z = ad.Complex2f64(4, 0)
    dr.enable_grad(z)
    root = dr.sqrt(z)
    dr.backward(root.real + 3 * root.imag)
    close([z.grad.x[0], z.grad.y[0]], [0.25, 0.75])


@BACKENDS
@pytest.mark.parametrize("size", [2, 3, 4])
def test_matrix_algebra_matches_numpy(m, size):
    rng = np.random.default_rng(size)
    a, b, v = rng.normal(size=(size, size)), rng.normal(size=(size, size)), rng.normal(size=size)
    matrix = getattr(m, f"Matrix{size}f64")
    A, B, V = matrix(a), matrix(b), dr.value_t(matrix)(v)
    close(lane(A * B + 2), a @ b + 2 * np.eye(size))
    close(lane(A / B), a @ np.linalg.inv(b))
    close(lane(A**3 / 2), a @ a @ a / 2)
    close(lane(A @ V), a @ v)
    close(lane(V @ A.T), v @ a.T)
    close(lane(dr.det(A)), np.linalg.det(a))
    close(lane(dr.diag(dr.diag(A))), np.diag(np.diag(a)))
    u, s, vt = np.linalg.svd(a)
    q, p = dr.polar_decomp(A)
    close(lane(q), u @ vt)
    close(lane(p), vt.T * s @ vt)


@pytest.mark.parametrize(
    "left, right",
    [((3, 70), (70, 2)), ((4,), (4,)), ((2, 1, 3, 4), (5, 4, 2)), ((4,), (2, 4, 3)), ((3, 4), (4,))],
)
def test_tensor_products_match_numpy(left, right):
    rng = np.random.default_rng(2)
    a, b = rng.normal(size=left), rng.normal(size=right)
    product = ad.TensorXf64(a) @ ad.TensorXf64(b)
    assert product.shape == np.shape(a @ b)
    close(product.numpy(), a @ b)


def rodrigues(axis, angle):
    k = np.cross(np.eye(3), axis)
    return np.eye(3) + math.sin(angle) * k + (1 - math.cos(angle)) * k @ k


@BACKENDS
@pytest.mark.parametrize("seed", range(6))
def test_rotations_agree_with_rodrigues_formula(m, seed):
    rng = np.random.default_rng(seed)
    axis, v, angle = dr.normalize(rng.normal(size=3)), rng.normal(size=3), 0.6 * seed + 0.1
    turn, q = rodrigues(axis, angle), dr.rotate(m.Quaternion4f64, m.Array3f64(axis), angle)

    def matrix(quaternion):
        return lane(dr.quat_to_matrix(m.Matrix3f64, quaternion))

    close(lane(dr.quat_apply(q, m.Array3f64(v))), turn @ v)
    close(matrix(q * q), turn @ turn)
    close(matrix(1 / q), turn.T)
    close(matrix(dr.sqrt(q)), rodrigues(axis, angle / 2))
    close(matrix(dr.matrix_to_quat(m.Matrix3f64(turn))), turn)
    close(matrix(dr.euler_to_quat(dr.quat_to_euler(q))), turn)
    close(matrix(dr.slerp(m.Quaternion4f64(1), q, 0.25)), rodrigues(axis, angle / 4))


@BACKENDS
def test_a_mirroring_transform_comes_apart_and_together(m):
    affine = np.vstack([np.random.default_rng(3).normal(size=(3, 4)), [0, 0, 0, 1]])
    affine[0] *= -np.sign(np.linalg.det(affine))
    s, q, t = dr.transform_decompose(m.Matrix4f64(affine))
    close(lane(dr.norm(q)), 1)
    close(lane(dr.transform_compose(s, q, t)), affine)


def test_spherical_harmonics_are_orthonormal_and_start_as_tabulated():
    z, weights = np.polynomial.legendre.leggauss(8)
    theta, phi = np.meshgrid(np.arccos(z), np.arange(16) * math.pi / 8)
    d = dr.sphdir(ad.Float64(theta.ravel()), ad.Float64(phi.ravel()))
    basis = np.array([y.numpy() for y in dr.sh_eval(d, 5)])
    close(basis * np.tile(weights, 16) * math.pi / 8 @ basis.T, np.eye(36))
    close(basis[1:4], math.sqrt(3 / (4 * math.pi)) * np.array([-d.y.numpy(), d.z.numpy(), -d.x.numpy()]))


def test_allclose_sees_each_kind_of_difference():
    assert dr.allclose(ad.Float(1, math.inf), [1.0005, math.inf])
    assert not dr.allclose(ad.Float64(1), 1.0005)
    square = np.arange(4.0).reshape(2, 2)
    assert dr.allclose(square[..., None], square) and not dr.allclose(square[..., None], square.T)
    assert not dr.allclose(ad.Float(1), math.inf)
    assert not dr.allclose(ad.UInt(1), ad.UInt(2))
    assert not dr.allclose([[1, 2], [3, 4]], np.array([[1, 2], [3, 5]]))
    assert not dr.allclose(math.nan, math.nan) and dr.allclose(math.nan, math.nan, equal_nan=True)
    with pytest.raises(AssertionError, match="1 / 6"):
        dr.assert_allclose(ad.Array3f([1, 2], 0, 0), ad.Array3f(1, 0, 0))
