"""Tests of arguments, by which overloads are chosen."""

from typing import Any

from .._ir import BOOL, F32, I32, U32, Kind
from .._value import Value
from .registry import Mismatch, Pattern

COMPOSITE = ("vector", "matrix", "quaternion", "transform")


def kind_of(value: Value) -> Kind:
    """That of its elements."""
    kind: Kind = value.type._wp_scalar_type_._kind_
    return kind


def of(*families: str, shape: tuple[int, ...] | None = None, holding: str | Kind = "numbers") -> Pattern:
    """`holding` is a kind, or "floats", "ints", "numbers" or "anything"."""

    def holds(kind: Kind) -> bool:
        if holding == "numbers":
            return kind is not BOOL
        if holding in ("floats", "ints"):
            return kind.is_float if holding == "floats" else kind.is_int
        return holding in ("anything", kind)

    return lambda argument: (
        isinstance(argument, Value)
        and argument.type._family_ in families
        and shape in (None, argument.type._shape_)
        and holds(kind_of(argument))
    )


def is_square(argument: Any) -> bool:
    return MATRIX(argument) and len(set(argument.type._shape_)) == 1


NUMBER, FLOAT = of("scalar"), of("scalar", holding="floats")
INT32, UINT32, FLOAT32 = (of("scalar", holding=kind) for kind in (I32, U32, F32))
VECTOR, MATRIX, QUAT, TRANSFORM = map(of, COMPOSITE)
FLOAT_VECTOR = of("vector", holding="floats")
VEC2, VEC3, VEC6 = (of("vector", shape=(n,), holding="floats") for n in (2, 3, 6))
MAT22, MAT33, MAT44 = (of("matrix", shape=(n, n), holding="floats") for n in (2, 3, 4))


def same_type(first: Value, *others: Value) -> None:
    if any(other.type is not first.type for other in others):
        raise Mismatch("the types must be the same")


def same_kind(first: Value, *others: Value) -> None:
    if any(kind_of(other) is not kind_of(first) for other in others):
        raise Mismatch("the scalar types must be the same")
