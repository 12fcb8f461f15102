"""The ways to name a shaped type, concrete or generic. Equal types are the same class."""

import operator
from collections.abc import Callable, Sequence
from typing import Any, TypeVar, get_args

from .scalars import FLOAT_TYPES, INT_TYPES, PYTHON_TYPES, SCALAR_OF
from .values import Shaped, shaped

Int = TypeVar("Int")
Float = TypeVar("Float")
Scalar = TypeVar("Scalar")

# The scalar types that each of those stands for.
CHOICES: dict[Any, tuple[type, ...]] = dict(
    zip((Int, Float, Scalar), (INT_TYPES, FLOAT_TYPES, INT_TYPES + FLOAT_TYPES), strict=True)
)

Maker = TypeVar("Maker", bound=Callable[..., Any])


def _also_builtin(make: Maker) -> Maker:
    """In a kernel the same name makes a value."""
    make.__dict__["_builtin_"] = make.__name__
    return make


def _element(dtype: Any) -> Any:
    dtype = PYTHON_TYPES.get(dtype, dtype)
    if dtype is Any or isinstance(dtype, TypeVar) or dtype in SCALAR_OF.values():
        return dtype
    raise TypeError(f"the elements must be of a scalar type, not {dtype!r}")


def _extent(extent: Any) -> Any:
    if extent is Any or isinstance(extent, TypeVar):
        return Any
    if operator.index(extent) < 0:
        raise ValueError(f"an extent cannot be {extent}")
    return operator.index(extent)


@_also_builtin
def vector(length: Any, dtype: Any) -> type[Shaped]:
    return shaped("vector", (_extent(length),), _element(dtype))


@_also_builtin
def matrix(shape: Sequence[Any], dtype: Any) -> type[Shaped]:
    if len(shape) != 2:
        raise ValueError(f"a matrix has two extents, not {len(shape)}")
    return shaped("matrix", tuple(map(_extent, shape)), _element(dtype))


@_also_builtin
def quaternion(dtype: Any = Any) -> type[Shaped]:
    return shaped("quaternion", (4,), _element(dtype))


@_also_builtin
def transformation(dtype: Any = Any) -> type[Shaped]:
    return shaped("transform", (7,), _element(dtype))


def _subscripts(name: str, given: Any, count: int) -> list[Any]:
    """A scalar type, then `count` extents."""
    dtype, *extents = given if isinstance(given, tuple) else (given,)
    extents = [x for extent in extents for x in get_args(extent) or [extent]]  # of a `Literal`
    fit = [x is Any or isinstance(x, TypeVar) or (isinstance(x, int) and x > 0) for x in extents]
    if len(extents) != count or not all(fit):
        raise TypeError(f"{name}[...] takes a scalar type and {count} positive integers, not {given!r}")
    return [dtype, *extents]


class Vector:
    """`Vector[float, Literal[3]]`"""

    def __class_getitem__(cls, given: Any) -> type[Shaped]:
        dtype, length = _subscripts("Vector", given, 1)
        return vector(length, dtype)


class Matrix:
    """`Matrix[float, Literal[3], Literal[3]]`"""

    def __class_getitem__(cls, given: Any) -> type[Shaped]:
        dtype, *shape = _subscripts("Matrix", given, 2)
        return matrix(shape, dtype)


class Quaternion:
    def __class_getitem__(cls, dtype: Any) -> type[Shaped]:
        return quaternion(dtype)


class Transformation:
    def __class_getitem__(cls, dtype: Any) -> type[Shaped]:
        return transformation(dtype)
