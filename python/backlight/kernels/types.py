"""Makes vector, matrix, quaternion and transform types, and tells types and values apart."""

import ctypes
from collections.abc import Callable
from typing import Any

from ._runtime.base import Array
from ._types import FLOAT_TYPES, INT_TYPES, ArrayType, canonical, is_generic, name_of
from ._types.shaped import (
    Matrix,
    Quaternion,
    Transformation,
    Vector,
    matrix,
    quaternion,
    transformation,
    vector,
)

__all__ = [
    "Matrix", "Quaternion", "Transformation", "Vector", "is_array", "is_composite", "is_float", "is_int",
    "is_matrix", "is_quaternion", "is_scalar", "is_struct", "is_tile", "is_transformation", "is_value",
    "is_vector", "matrix", "quaternion", "transformation", "type_ctype", "type_is_array", "type_is_composite",
    "type_is_float", "type_is_int", "type_is_matrix", "type_is_quaternion", "type_is_scalar",
    "type_is_struct", "type_is_tile", "type_is_transformation", "type_is_value", "type_is_vector",
    "type_repr", "type_size", "type_size_in_bytes", "types_equal", "vector",
]  # fmt: skip

_Test = Callable[[Any], bool]
_COMPOSITE = ("vector", "matrix", "quaternion", "transform")


def _tests(of_class: _Test) -> tuple[_Test, _Test]:
    """A test of types, and the same test of values."""
    return lambda t: isinstance(t, type) and of_class(canonical(t)), lambda x: of_class(canonical(type(x)))


def _family(*families: str) -> tuple[_Test, _Test]:
    return _tests(lambda t: getattr(t, "_family_", None) in families)


type_is_int, is_int = _tests(lambda t: t in INT_TYPES)
type_is_float, is_float = _tests(lambda t: t in FLOAT_TYPES)
type_is_scalar, is_scalar = _tests(lambda t: t in INT_TYPES + FLOAT_TYPES)
type_is_vector, is_vector = _family("vector")
type_is_matrix, is_matrix = _family("matrix")
type_is_quaternion, is_quaternion = _family("quaternion")
type_is_transformation, is_transformation = _family("transform")
type_is_composite, is_composite = _family(*_COMPOSITE)
type_is_value, is_value = _family("scalar", *_COMPOSITE)
type_is_struct, is_struct = _family("struct")
type_is_tile, is_tile = _family()  # there are none


def type_is_array(t: Any) -> bool:
    return isinstance(t, type) and issubclass(t, Array)


def is_array(x: Any) -> bool:
    return isinstance(canonical(x), ArrayType)


def types_equal(a: Any, b: Any) -> bool:
    return bool(canonical(a) == canonical(b))


def type_repr(t: Any) -> str:
    return name_of(t if t in (int, float) else canonical(t))


def type_size(dtype: Any) -> int:
    """How many scalars it has. A struct counts as one."""
    return 1 if type_is_struct(dtype) else int(canonical(dtype)._length_)


def type_size_in_bytes(dtype: Any) -> int:
    if getattr(dtype, "__module__", None) == "ctypes":
        return ctypes.sizeof(dtype)
    if is_generic(canonical(dtype)) or not hasattr(canonical(dtype), "_layout_"):
        raise TypeError(f"{name_of(dtype)} is not a concrete type of kernels")
    return int(canonical(dtype)._layout_.size)


def type_ctype(dtype: Any) -> Any:
    """The `ctypes` type with the same layout."""
    dtype = canonical(dtype)
    return dtype._type_ * dtype._length_ if type_is_composite(dtype) else dtype._type_
