"""Short ways through the common operators of vectors and tensors, chosen once for each pair of classes.

Tracing is mostly such calls, and promotion would cost several times what the C library does for them.
"""

import operator
from collections.abc import Callable
from typing import Any

from ._base import ArrayBase, Nested, Tensor
from ._spec import Kind

__all__: list[str] = []

Operator = Callable[[Any, Any], Any]

_ARITHMETIC = ("add", "sub", "mul", "truediv")
_COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge")


def _for_vectors(function: Operator, make: Callable[[list[Any]], Any], left: bool, right: bool) -> Operator:
    """`left` and `right` say which operands are vectors."""
    if left and right:
        return lambda a, b: make(list(map(function, a._items, b._items)))
    if left:
        return lambda a, b: make([function(item, b) for item in a._items])
    return lambda a, b: make([function(a, item) for item in b._items])


def _for_tensors(function: Operator, result: Any, left: bool, right: bool, general: Operator) -> Operator:
    make = result._of
    if left and right:
        return lambda a, b: (
            make(function(a._array, b._array), a._shape) if a._shape == b._shape else general(a, b)
        )
    if left:
        return lambda a, b: make(function(a._array, b), a._shape)
    return lambda a, b: make(function(a, b._array), b._shape)


def choose(name: str, a: Any, b: Any, general: Operator) -> Operator:
    """What does the same as `general`, the operator `name`, for operands of the classes `a` and `b`."""
    cls: Any = a if issubclass(a, (Nested, Tensor)) else b
    if issubclass(a, Nested) and issubclass(b, Nested) and a._spec == b._spec:
        cls = a = b  # As in promotion, the later of two subclasses wins.
    if (
        name not in _ARITHMETIC + _COMPARISONS
        or not issubclass(cls, ArrayBase)
        or cls._flat._value is not float
    ):
        return general
    function, result = getattr(operator, name), cls if name in _ARITHMETIC else cls._mask
    if issubclass(cls, Tensor) and {a, b} <= {cls, int, float}:
        return _for_tensors(function, result, a is cls, b is cls, general)
    if cls._spec.kind is not Kind.VECTOR or len(cls._spec.dims) > 1 or cls._spec.dims[0] < 1:
        return general
    if cls._spec.jit and {a, b} <= {cls, cls._flat, int, float}:
        return _for_vectors(function, result._of, a is cls, b is cls)
    if a is b and name != "truediv":  # Python's own division would raise at zero.
        return _for_vectors(function, lambda items: result._of(list(map(result._item, items))), True, True)
    return general
