"""Matrix algebra. Matrices are row-major: `m[i]` is a row."""

from collections.abc import Callable
from functools import cache
from math import prod
from typing import Any

from .. import _native, jit
from ._base import ArrayBase, Tensor
from ._classes import array_type
from ._complex import scale
from ._layout import broadcast_steps, joint_shape, shape, strided_index
from ._promote import coerce, common_entries, common_type
from ._spec import Kind
from ._vectors import dot, sum_of_products

__all__ = ["det", "diag", "frob", "inverse", "matmul", "polar_decomp", "trace"]

_TERMS_PER_KERNEL = 32


def _is_matrix(value: Any) -> bool:
    return isinstance(value, ArrayBase) and value._spec.kind is Kind.MATRIX


def _size(matrix: Any) -> int:
    if not _is_matrix(matrix):
        raise TypeError(f"expected a matrix, not {type(matrix).__name__}")
    return len(matrix)


def _product_operand(value: Any, matrix: Any) -> tuple[int, Any]:
    """The other operand of a product with `matrix`, and its rank: 0 for a factor, 1 for a vector, or 2."""
    dims, entries = matrix._spec.dims, common_entries((value, matrix))
    if isinstance(value, ArrayBase):
        own = value._spec.dims
        rank = 0 if own in ((), dims[2:]) else 2 if _is_matrix(value) or own == dims else 1
    else:
        rank = min(len(shape(value)) if not isinstance(value, (tuple, list)) else _list_rank(value), 2)
    if rank == 0:
        return 0, value
    if len(value) != len(matrix):
        raise RuntimeError(f"Incompatible arguments: a {type(matrix).__name__} and {len(value)} components")
    if isinstance(value, ArrayBase):
        return rank, value
    return rank, array_type(entries.with_dims(dims[2 - rank :]))(value)


def _list_rank(value: Any) -> int:
    return 2 if isinstance(value[0], (tuple, list)) else 1


def _matrix_product(a: Any, b: Any) -> Any:
    matrix = a if _is_matrix(a) else b
    (rank_a, a), (rank_b, b) = _product_operand(a, matrix), _product_operand(b, matrix)
    if not (rank_a and rank_b):
        return scale("mul", a, b) if rank_a else scale("mul", b, a)
    entries = common_entries((a, b))
    inner = max(a._spec.dims[rank_a:], b._spec.dims[rank_b:], key=len)
    vector = array_type(entries.with_dims((len(a), *inner)))
    if rank_b == 1:
        return vector([sum_of_products(row, b) for row in a])
    columns = list(zip(*b, strict=True))
    if rank_a == 1:
        return vector([sum_of_products(a, column) for column in columns])
    cls = array_type(entries._replace(kind=Kind.MATRIX, dims=(len(a), len(a), *inner)))
    return cls([[sum_of_products(row, column) for column in columns] for row in a])


def _tensor_product(a: Any, b: Any) -> Any:
    """As NumPy's: a vector stands for a row or a column, and leading axes broadcast."""
    cls = common_type((a, b))
    a, b = coerce(cls, a), coerce(cls, b)
    left, right = (1, *a.shape)[a.ndim > 1 :], (*b.shape, 1)[: max(b.ndim, 2)]
    if not (a.ndim and b.ndim) or left[-1] != right[-2]:
        raise RuntimeError(f"matmul(): operands have incompatible shapes: {a.shape} and {b.shape}.")
    batch, (rows, terms), columns = joint_shape((left[:-2], right[:-2])), left[-2:], right[-1]
    sizes = (*batch, rows, columns)
    total = _native.literal(cls._flat, 0, prod(sizes))
    i = strided_index(cls, sizes, [*broadcast_steps(left, sizes)[:-2], terms, 0])
    j = strided_index(cls, sizes, [*broadcast_steps(right, sizes)[:-2], 0, 1])
    for k in range(terms if len(total) else 0):
        total = jit.fma(_native.gather(a.array, i + k), _native.gather(b.array, j + k * columns), total)
        if (k + 1) % _TERMS_PER_KERNEL == 0:
            _native.eval([total])
    return cls._of(total, (*batch, *(rows,)[: a.ndim - 1], *(columns,)[: b.ndim - 1]))


def matmul(A: Any, B: Any, At: bool = False, Bt: bool = False) -> Any:
    """`A @ B`, for matrices, vectors, factors and tensors. `At` and `Bt` transpose an operand first."""
    a, b = A.mT if At else A, B.mT if Bt else B
    if isinstance(a, Tensor) or isinstance(b, Tensor):
        return _tensor_product(a, b)
    if _is_matrix(a) or _is_matrix(b):
        return _matrix_product(a, b)
    if jit.matrix_t(a) and len(a._spec.dims) > 1:
        result = _matrix_product(jit.matrix_t(a)(a), b)
        return result.array
    return dot(a, b)


def diag(value: Any, /) -> Any:
    """A matrix's diagonal, or the matrix that has a vector as its diagonal."""
    if _is_matrix(value):
        return value._value([row[i] for i, row in enumerate(value)])
    if not jit.is_vector_v(value) or jit.size_v(value) < 2:
        raise TypeError(f"diag() takes a matrix or a vector of fixed size, not {type(value).__name__}")
    cls = array_type(value._spec._replace(kind=Kind.MATRIX, dims=(len(value), *value._spec.dims)))
    return cls([[x if i == j else 0 for j in range(len(value))] for i, x in enumerate(value)])


def trace(matrix: Any, /) -> Any:
    return sum(matrix[i][i] for i in range(_size(matrix)))


def frob(matrix: Any, /) -> Any:
    """The sum of the entries' squares."""
    return sum(dot(matrix[i], matrix[i]) for i in range(_size(matrix)))


def _minors(matrix: Any) -> Callable[[tuple[int, ...], tuple[int, ...]], Any]:
    """Gives determinants of chosen rows and columns, by Laplace's expansion, each only once."""

    @cache
    def minor(rows: tuple[int, ...], columns: tuple[int, ...]) -> Any:
        top = [matrix[rows[0]][j] for j in columns]
        if len(rows) == 1:
            return top[0]
        below = (minor(rows[1:], columns[:k] + columns[k + 1 :]) for k in range(len(columns)))
        return sum_of_products((-x if k % 2 else x for k, x in enumerate(top)), below)

    return minor


def det(matrix: Any, /) -> Any:
    everything = tuple(range(_size(matrix)))
    return _minors(matrix)(everything, everything)


def inverse(matrix: Any, /) -> Any:
    span, minor = range(_size(matrix)), _minors(matrix)
    others = [tuple(k for k in span if k != i) for i in span]
    factor = jit.rcp(minor(tuple(span), tuple(span)))
    signed = factor, -factor
    return type(matrix)([[minor(others[j], others[i]) * signed[(i + j) % 2] for j in span] for i in span])


def polar_decomp(matrix: Any, it: int = 10) -> tuple[Any, Any]:
    """An orthogonal Q and a symmetric P whose product is the matrix.

    It takes `it` steps of the scaled Newton iteration in Higham, "Computing the Polar Decomposition, with
    Applications" (1986).
    """
    cls = type(matrix)
    wide = jit.float32_array_t(cls)(matrix) if jit.is_half_v(cls) else matrix
    q = wide
    for _ in range(it):
        dual = inverse(q).T
        balance = jit.sqrt(jit.sqrt(frob(dual) / frob(q)))
        q = q * (0.5 * balance) + dual * (0.5 / balance)
    return cls(q), cls(q.T @ wide)
