"""The elementwise operations on Python's own numbers, which the scalar types hold too."""

import math
import operator
from collections.abc import Callable
from typing import Any

from .. import _native
from ._classes import array_type
from ._enums import JitBackend, VarType
from ._spec import Dynamic, Kind, Spec

__all__: list[str] = []

TESTS = frozenset({"eq", "ne", "lt", "le", "gt", "ge"})
ROUNDINGS = frozenset({"floor", "ceil", "trunc", "round"})
ON_INTEGERS = TESTS | ROUNDINGS | {
    "copy", "select", "neg", "abs", "add", "sub", "mul", "div", "mod", "fma", "mul_hi", "minimum", "maximum",
    "fmin", "fmax", "not", "and", "or", "xor", "shl", "shr", "popcnt", "lzcnt", "tzcnt", "brev",
}  # fmt: skip

_EXACT: dict[str, Callable[..., Any]] = {
    **{name: getattr(operator, name) for name in (*TESTS, "add", "sub", "mul", "neg", "abs")},
    "select": lambda mask, a, b: a if mask else b,
    "minimum": lambda a, b: a if a <= b or a != a else b,
    "maximum": lambda a, b: a if a >= b or a != a else b,
}
_FROM_MATH = "sqrt sin cos tan asin acos atan atan2 exp log log2 pow tanh sinh cosh asinh acosh atanh expm1"
_REAL: dict[str, Callable[..., Any]] = {
    **_EXACT,
    **{
        name: getattr(math, name) for name in (*_FROM_MATH.split(), "log1p", "erf", "erfc", "lgamma", "hypot")
    },
    "div": operator.truediv,
    "copysign": math.copysign,
    "rcp": lambda x: 1 / x,
    "rsqrt": lambda x: 1 / math.sqrt(x),
}
_FLOATS = (VarType.Float16, VarType.Float32, VarType.Float64)


def compute(op: str, element: VarType, *values: Any) -> Any:
    """One operation on numbers of type `element`. The result may still need rounding to that type."""
    python = (_REAL if element in _FLOATS else _EXACT).get(op)
    if python:
        try:
            return python(*values)
        except (ArithmeticError, ValueError):
            pass  # Python raises where IEEE 754, and so C, gives an infinity or NaN.
    cls = array_type(Spec(Kind.VECTOR, (Dynamic,), element, JitBackend.Invalid, False))
    return _native.apply(op, *map(cls, values))[0]


def _integer_type(values: tuple[int, ...]) -> VarType:
    """Bit operations see 32 bits, if that is enough."""
    low, high = min(values), max(values)
    if low < 0:
        return VarType.Int32 if low >= -(2**31) and high < 2**31 else VarType.Int64
    return VarType.UInt32 if high < 2**32 else VarType.UInt64


def on_numbers(op: str, *values: Any) -> Any:
    """Floats are doubles, and integers become floats for an operation that has no integer form."""
    if op not in ON_INTEGERS or op in ROUNDINGS or not all(isinstance(value, int) for value in values):
        return compute(op, VarType.Float64, *map(float, values))
    if op == "fma":
        return values[0] * values[1] + values[2]
    return compute(op, _integer_type(values), *values)
