"""Questions that can be asked of any type, and the flattening of host values."""

from collections.abc import Sequence
from typing import Any, TypeAlias

from .arrays import ArrayType
from .scalars import Scalar, bool_, float32, int32
from .shaped import Shaped

# A class with `_family_` and `_layout_`, or an ArrayType.
Type: TypeAlias = Any

_PYTHON_TYPES = {bool: bool_, int: int32, float: float32}


def canonical(annotation: Any) -> Type:
    """The one object that stands for this type. What is no type of ours comes back as it is."""
    if isinstance(annotation, type):
        return _PYTHON_TYPES.get(annotation, annotation)
    return getattr(annotation, "_array_type_", annotation)


def type_of(value: Any) -> Type | None:
    """Of a host value; None if kernels have no such values."""
    found = getattr(value, "_array_type_", None) or canonical(type(value))
    return found if hasattr(found, "_layout_") else None


def name_of(type_: Type) -> str:
    return str(getattr(type_, "__name__", type_))


def is_generic(type_: Type) -> bool:
    if isinstance(type_, ArrayType):
        return type_.ndim is Any or is_generic(type_.dtype)
    return type_ is Any


def matches(pattern: Type, type_: Type) -> bool:
    """Whether a concrete type is the canonical `pattern`, or one of those that it stands for."""
    if isinstance(pattern, ArrayType) and isinstance(type_, ArrayType):
        alike = pattern.indexed == type_.indexed and pattern.ndim in (Any, type_.ndim)
        return alike and matches(pattern.dtype, type_.dtype)
    return pattern is Any or pattern is type_


def scalars_of(type_: Type, value: Any) -> list[float]:
    """Converts a host value to a scalar or shaped type, and flattens it. Raises TypeError or ValueError."""
    if isinstance(value, Shaped):
        return value._numbers
    return [value.value if isinstance(value, Scalar) else value]


def value_from(type_: Type, numbers: Sequence[float]) -> Any:
    """The reverse."""
    return type_(*numbers)
