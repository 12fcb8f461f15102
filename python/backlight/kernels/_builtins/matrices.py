"""Products of matrices, and other functions of them."""

import functools
from collections.abc import Callable
from typing import Any

from .._ir import F64, Reg, select
from .algebra import Mat, Vec, formula, paired, total, with_outputs
from .library import routines
from .patterns import MAT22, MAT33, MAT44, MATRIX, VECTOR, is_square, of
from .vectors import dot


@formula(of("matrix", holding="anything"))
def transpose(a: Mat) -> Mat:
    return Mat.of(zip(*a, strict=True))


@formula(MATRIX, VECTOR, name="mul")
def times_column(a: Mat, b: Vec) -> Vec:
    return Vec(dot(row, b) for row in a)


@formula(VECTOR, MATRIX, name="mul")
def row_times(a: Vec, b: Mat) -> Vec:
    result: Vec = total(row * x for x, row in paired(a, b))
    return result


@formula(MATRIX, MATRIX, name="mul")
def product(a: Mat, b: Mat) -> Mat:
    return Mat(row_times(row, b) for row in a)


@formula(MATRIX, MATRIX)
def ddot(a: Mat, b: Mat) -> Reg:
    result: Reg = total(dot(x, y) for x, y in paired(a, b))
    return result


@formula(VECTOR)
def diag(vec: Vec) -> Mat:
    return Mat.of([x if i == j else x.like(0) for j in range(len(vec))] for i, x in enumerate(vec))


@formula(is_square)
def get_diag(mat: Mat) -> Vec:
    return Vec(row[k] for k, row in enumerate(mat))


@formula(is_square)
def trace(a: Mat) -> Reg:
    result: Reg = total(get_diag(a))
    return result


# --- Inverses ---


def _is_small(argument: Any) -> bool:
    return MAT22(argument) or MAT33(argument) or MAT44(argument)


def _without(indices: tuple[int, ...], k: int) -> tuple[int, ...]:
    return indices[:k] + indices[k + 1 :]


def _minors(a: Mat) -> Callable[[tuple[int, ...], tuple[int, ...]], Reg]:
    """The determinant of any rows and columns, by Laplace's expansion. Each is written once.

    The 24 terms of a 4x4 matrix cancel heavily, so its minors are in double precision.
    """
    if len(a) == 4:
        a = Mat.of([reg.cast(F64) for reg in row] for row in a)

    @functools.cache
    def minor(rows: tuple[int, ...], columns: tuple[int, ...]) -> Reg:
        result: Reg = a[rows[0]][columns[0]]
        if len(rows) > 1:
            result = result * minor(rows[1:], columns[1:])
        for k in range(1, len(columns)):
            term = a[rows[0]][columns[k]] * minor(rows[1:], _without(columns, k))
            result = result - term if k % 2 else result + term
        return result

    return minor


@formula(_is_small, wide=True)
def determinant(a: Mat) -> Reg:
    every = tuple(range(len(a)))
    return _minors(a)(every, every).cast(a[0][0].kind)


@formula(_is_small, wide=True)
@formula(_is_small, wide=True, name="inverse_approx")
def inverse(a: Mat) -> Mat:
    """That of a singular matrix is zero."""
    minor, every = _minors(a), tuple(range(len(a)))
    det = minor(every, every)
    scale = select(det.ne(0), 1 / det, 0)
    signed, kind = (scale, -scale), a[0][0].kind

    def element(i: int, j: int) -> Reg:
        return (minor(_without(every, j), _without(every, i)) * signed[(i + j) % 2]).cast(kind)

    return Mat.of([element(i, j) for j in every] for i in every)


# --- Decompositions ---


def _decomposed(name: str, a: Mat, *parts: type[Vec]) -> tuple[Vec, ...]:
    """The results of that kernel C: square matrices and vectors, all of the size of `a`."""
    n = len(a)
    count = sum(n * n if part is Mat else n for part in parts)
    regs = routines(f"builtin.decompose.{name}", [reg for row in a for reg in row], count)
    rows = (Vec(regs[k : k + n]) for k in range(0, count, n))
    return tuple(Mat([next(rows) for _ in range(n)]) if part is Mat else next(rows) for part in parts)


@formula(MAT22)
def svd2(A: Mat) -> tuple[Vec, ...]:
    return _decomposed("svd2", A, Mat, Vec, Mat)


@formula(MAT33)
def svd3(A: Mat) -> tuple[Vec, ...]:
    return _decomposed("svd3", A, Mat, Vec, Mat)


@formula(MAT33)
def qr3(A: Mat) -> tuple[Vec, ...]:
    return _decomposed("qr3", A, Mat, Mat)


@formula(MAT33)
def eig3(A: Mat) -> tuple[Vec, ...]:
    return _decomposed("eig3", A, Mat, Vec)


with_outputs("svd2", "A", "U", "sigma", "V")
with_outputs("svd3", "A", "U", "sigma", "V")
with_outputs("qr3", "A", "Q", "R")
with_outputs("eig3", "A", "Q", "d")
