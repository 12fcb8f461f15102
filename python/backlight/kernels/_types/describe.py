"""Questions that can be asked of any type, and the flattening of host values."""

from collections.abc import Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np

from .arrays import ArrayType
from .scalars import PYTHON_TYPES, SCALAR_OF, Scalar, shown, stored
from .shaped import CHOICES
from .values import Shaped

# A class with `_family_` and `_layout_`, or an ArrayType.
Type: TypeAlias = Any

_FROM_NUMPY = {np.dtype(kind.name): dtype for kind, dtype in SCALAR_OF.items()}


def canonical(annotation: Any) -> Type:
    """The one object that stands for this type. What is no type of ours comes back as it is."""
    if isinstance(annotation, type):
        return PYTHON_TYPES.get(annotation) or getattr(annotation, "_canonical_", annotation)
    return getattr(annotation, "_array_type_", annotation)


def type_of(value: Any) -> Type | None:
    """Of a host value; None if kernels have no such values."""
    if isinstance(value, np.generic):
        return _FROM_NUMPY.get(value.dtype)
    if isinstance(value, type):
        return None
    found = getattr(value, "_array_type_", None) or canonical(type(value))
    if hasattr(found, "_layout_"):
        return found
    return next((dtype for base, dtype in PYTHON_TYPES.items() if isinstance(value, base)), None)


def name_of(type_: Type) -> str:
    return str(getattr(type_, "__name__", type_))


def _is_shaped(type_: Type) -> bool:
    return isinstance(type_, type) and issubclass(type_, Shaped)


def is_generic(type_: Type) -> bool:
    if isinstance(type_, ArrayType):
        return type_.ndim is Any or is_generic(type_.dtype)
    return (
        type_ is Any or isinstance(type_, TypeVar) or (_is_shaped(type_) and not hasattr(type_, "_layout_"))
    )


def matches(pattern: Type, type_: Type) -> bool:
    """Whether a concrete type is the canonical `pattern`, or one of those that it stands for."""
    if pattern is type_ or pattern is Any:
        return True
    if isinstance(pattern, TypeVar):
        return pattern not in CHOICES or type_ in CHOICES[pattern]
    if isinstance(pattern, ArrayType) and isinstance(type_, ArrayType):
        alike = pattern.indexed == type_.indexed and pattern.ndim in (Any, type_.ndim)
        return alike and matches(pattern.dtype, type_.dtype)
    return (
        _is_shaped(pattern)
        and pattern._family_ == getattr(type_, "_family_", None)
        and all(
            wanted in (Any, extent) for wanted, extent in zip(pattern._shape_, type_._shape_, strict=True)
        )
        and matches(pattern._wp_scalar_type_, type_._wp_scalar_type_)
    )


def scalars_of(type_: Type, value: Any) -> list[float]:
    """Converts a host value to a scalar or shaped type, and flattens it. Raises TypeError or ValueError."""
    if type_._family_ == "scalar":
        return [stored(type_, value)]
    converted: Shaped = value if isinstance(value, type_) else type_(value)
    return list(converted._numbers)


def value_from(type_: Type, numbers: Sequence[float]) -> Any:
    """The reverse, for numbers that the type holds exactly."""
    return shown(type_, numbers[0]) if type_._family_ == "scalar" else type_._holding(numbers)


def dtype_from_numpy(numpy_dtype: Any) -> type[Scalar]:
    is_numpy = isinstance(numpy_dtype, type) and issubclass(numpy_dtype, np.generic)
    found = _FROM_NUMPY.get(np.dtype(numpy_dtype) if is_numpy else numpy_dtype)
    if found is None:
        raise TypeError(f"kernels have no type for NumPy's {numpy_dtype}")
    return found


def dtype_to_numpy(warp_dtype: Any) -> type[np.generic]:
    if canonical(warp_dtype) not in SCALAR_OF.values():
        raise TypeError(f"NumPy has no scalar type for {name_of(warp_dtype)}")
    found: type[np.generic] = np.dtype(canonical(warp_dtype)._kind_.name).type
    return found
