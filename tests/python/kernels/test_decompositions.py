"""svd2, svd3, eig3 and qr3, against NumPy and finite differences."""

import backlight.kernels as wp
import numpy as np
import pytest
from builtin_checks import Launched, to_host, to_numpy

PRECISIONS = pytest.mark.parametrize(("dtype", "tolerance"), [(wp.float32, 3e-6), (wp.float64, 1e-14)])


def matrices(n):
    """Random ones, and ones with repeated, negative, zero, huge and tiny singular values."""
    rng = np.random.default_rng(2)
    yield from (np.zeros((n, n)), np.eye(n), np.eye(n)[::-1], -np.eye(n), np.ones((n, n)), np.eye(n, k=1))
    for values in ([1, 1, 1], [1, -1, 1], [2, 0, 0], [1, 1e-4, 1e-8], [3e30, 2e30, 1e30], [3e-30, 1e-30, 0]):
        for _ in range(4):
            u, v = (np.linalg.qr(rng.normal(size=(n, n)))[0] for _ in range(2))
            yield u * values[:n] @ v
    yield from rng.normal(size=(30, n, n))


def decomposed(function, a, dtype):
    return [x.astype(float) for x in to_numpy(function(wp.types.matrix(a.shape, dtype)(a)))]


def assert_rotation(q, tolerance):
    np.testing.assert_allclose(q @ q.T, np.eye(len(q)), atol=tolerance)
    assert np.linalg.det(q) > 0


@PRECISIONS
@pytest.mark.parametrize("n", [2, 3])
def test_singular_values(n, dtype, tolerance):
    for a in matrices(n):
        u, sigma, v = decomposed({2: wp.svd2, 3: wp.svd3}[n], a, dtype)
        close = {"atol": tolerance * np.abs(a).max() * n, "rtol": 0}
        np.testing.assert_allclose(u * sigma @ v.T, a, **close)
        np.testing.assert_allclose(np.abs(sigma), np.linalg.svd(a)[1], **close)
        assert_rotation(v, tolerance)
        assert_rotation(u if n == 3 else u * [1, np.sign(np.linalg.det(u))], tolerance)
        assert (sigma[:2] >= 0).all()


@PRECISIONS
def test_eigenvalues(dtype, tolerance):
    for a in (m + m.T for m in matrices(3)):
        q, values = decomposed(wp.eig3, a, dtype)
        np.testing.assert_allclose(q * values @ q.T, a, atol=3 * tolerance * np.abs(a).max(), rtol=0)
        assert_rotation(q, tolerance)


@PRECISIONS
def test_qr(dtype, tolerance):
    for a in matrices(3):
        q, r = decomposed(wp.qr3, a, dtype)
        np.testing.assert_allclose(q @ np.triu(r), a, atol=tolerance * np.abs(a).max(), rtol=0)
        assert_rotation(q, tolerance)


@wp.func
def mixed_svd2(a: wp.mat22d):
    u, sigma, v = wp.svd2(a)
    return u * wp.diag(sigma) + v


@wp.func
def mixed_svd3(a: wp.mat33d):
    u, sigma, v = wp.mat33d(), wp.vec3d(), wp.mat33d()
    wp.svd3(a, u, sigma, v)
    return u * wp.diag(sigma) + v


@wp.func
def mixed_eig3(a: wp.mat33d):
    q, values = wp.eig3(a)
    return q * wp.diag(values)


@wp.func
def mixed_qr3(a: wp.mat33d):
    q, r = wp.qr3(a)
    return q + r


@pytest.mark.parametrize("function", [mixed_svd2, mixed_svd3, mixed_eig3, mixed_qr3])
@pytest.mark.parametrize("is_diagonal", [False, True])
def test_gradients(function, is_diagonal):
    n = 2 if function is mixed_svd2 else 3
    a = to_host(np.diag([1, 3, -2][:n]) if is_diagonal else np.random.default_rng(1).normal(size=(n, n)))
    Launched(function, [a], type(a)).check_gradients()


@wp.func
def polar_rotation(a: wp.mat33d):
    u, _sigma, v = wp.svd3(a)
    return u * wp.transpose(v)


@pytest.mark.parametrize("angle", [0, 0.7])
def test_the_polar_rotation_has_its_gradient_where_singular_values_coincide(angle):
    a = wp.quat_to_matrix(wp.quat_from_axis_angle(wp.vec3d(0.6, 0.48, 0.64), wp.float64(angle)))
    Launched(polar_rotation, [a], wp.mat33d).check_gradients()
