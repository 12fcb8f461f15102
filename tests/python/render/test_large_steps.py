"""LargeSteps against dense linear algebra."""

import numpy as np
import pytest
from backlight import jit as dr
from backlight import render as mi


def grid(side):
    at = np.arange(side * side).reshape(side, side)
    a, b, c, d = at[:-1, :-1], at[:-1, 1:], at[1:, :-1], at[1:, 1:]
    return side * side, np.stack([a, b, c, b, d, c], -1).reshape(-1, 3)


def fan(spokes):
    rim = np.arange(spokes)
    return spokes + 1, np.stack([rim * 0 + spokes, rim, (rim + 1) % spokes], -1)


def scraps(count):
    """Several components, loose vertices, and faces that repeat a corner."""
    return count, np.random.default_rng(1).integers(0, count, (count // 4, 3)).repeat(2, 0) // 2


class Case:
    """Each face has its own copies of its vertices, as after a cut along every edge."""

    def __init__(self, count, faces, weight=19.0):
        self.rng = np.random.default_rng(0)
        points = np.unique(self.rng.random((count, 3), np.float32), axis=0)
        owners = np.concatenate([faces.ravel(), np.arange(count)])
        self.positions = points[owners]
        self.steps = mi.ad.LargeSteps(
            mi.Float(self.positions.ravel()), mi.UInt(np.arange(faces.size)), weight
        )
        joined = np.zeros((count, count))
        joined[faces, np.roll(faces, 1, 1)] = joined[np.roll(faces, 1, 1), faces] = 1
        matrix = np.eye(count) + weight * (np.diag(joined.sum(1)) - joined)
        first = np.unique(owners, return_index=True)[1]
        self.matrices = {
            "to_differential": matrix @ np.eye(len(owners))[first],
            "from_differential": np.linalg.inv(matrix)[owners],
        }

    def random(self, rows):
        return self.rng.standard_normal((rows, 3)).astype(np.float32)


def assert_rows(array, expected):
    np.testing.assert_allclose(array.numpy().reshape(-1, 3), expected, atol=1e-6 * abs(expected).max())


@pytest.mark.parametrize(
    "mesh", [grid(2), grid(15), fan(100), scraps(120)], ids=["quad", "grid", "fan", "scraps"]
)
@pytest.mark.parametrize("method", ["to_differential", "from_differential"])
def test_values_and_derivatives_are_the_matrix(mesh, method):
    case = Case(*mesh)
    assert case.steps.n_verts == mesh[0]
    matrix, convert = case.matrices[method], getattr(case.steps, method)
    values, tangent, adjoint = (case.random(n) for n in (matrix.shape[1], matrix.shape[1], matrix.shape[0]))
    x = mi.Float(values.ravel())
    dr.enable_grad(x)
    y, z = convert(x), convert(x)
    del convert, case.steps
    assert_rows(y, matrix @ values)
    dr.backward(y * mi.Float(adjoint.ravel()))
    assert_rows(dr.grad(x), matrix.T @ adjoint)
    dr.set_grad(x, mi.Float(tangent.ravel()))
    assert_rows(dr.forward_to(z), matrix @ tangent)


@pytest.mark.parametrize("mesh", [grid(150), fan(50_000)], ids=["grid", "fan"])
def test_a_large_mesh_comes_back_in_double_precision(mesh):
    """A dense factor of either would not fit in memory."""
    positions = np.random.default_rng(0).random((mesh[0], 3))
    steps = mi.ad.LargeSteps(mi.Float64(positions.ravel()), mesh[1])
    back = steps.from_differential(steps.to_differential(mi.Float64(positions.ravel())))
    np.testing.assert_allclose(back.numpy(), positions.ravel(), atol=1e-8)


def test_bad_meshes_and_sizes_are_refused():
    triangle = [0, 0, 0, 1, 0, 0, 0, 1, 0]
    for positions, faces, weight, complaint in [
        (triangle, [0, 1, 3], 1, "face 0 uses vertex 3 of 3"),
        (triangle, [0, 1], 1, "three numbers"),
        ([np.nan, *triangle[1:]], [0, 1, 2], 1, "vertex 0 is not finite"),
        (triangle, [0, 1, 2], -1, "lambda"),
        ([], [], 1, "0 vertices"),
    ]:
        with pytest.raises((RuntimeError, ValueError), match=complaint):
            mi.ad.LargeSteps(mi.Float(positions), mi.UInt(faces), weight)
    with pytest.raises(RuntimeError, match="take 9 numbers, not 3"):
        mi.ad.LargeSteps(triangle, [0, 1, 2]).from_differential(mi.Float(1, 2, 3))
