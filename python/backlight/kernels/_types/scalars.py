"""The scalar types."""

import ctypes
import numbers
import operator
from collections.abc import Callable
from typing import Any, ClassVar, Self

import numpy as np

from .. import _ir, config
from .layout import Layout
from .operators import Operators, Powers


def _comparison(test: Callable[[Any, Any], bool]) -> Callable[["Scalar", Any], Any]:
    def compare(self: "Scalar", other: Any) -> Any:
        other = other.value if isinstance(other, Scalar) else other
        return bool(test(self.value, other)) if isinstance(other, numbers.Real | np.bool_) else NotImplemented

    return compare


class Scalar(Operators):
    """A number with a type. `value` is rounded or wrapped only when it is stored or computed with."""

    __slots__ = ("value",)

    _family_ = "scalar"
    _shape_ = ()
    _length_ = 1
    _kind_: ClassVar[_ir.Kind]
    _type_: ClassVar[Any]  # of ctypes
    _layout_: ClassVar[Layout]
    _wp_scalar_type_: ClassVar[type["Scalar"]]

    def __init__(self, x: Any = 0) -> None:
        self.value: Any = x.value if isinstance(x, Scalar) else x

    def __bool__(self) -> bool:
        return bool(self.value)

    def __int__(self) -> int:
        return int(self.value)

    def __float__(self) -> float:
        return float(self.value)

    def __abs__(self) -> Self:
        return type(self)(abs(self.value))

    def __round__(self, digits: int | None = None) -> Self:
        return type(self)(round(self.value, digits))

    def __hash__(self) -> int:
        return hash(self.value)

    def __str__(self) -> str:
        return str(self.value if self._kind_.is_float else self._kind_.fit(self.value))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self})"

    def __format__(self, specification: str) -> str:
        return format(self.value, specification) if specification else str(self)

    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)


class _Integer(Scalar):
    __slots__ = ()

    def __index__(self) -> int:
        return int(self._kind_.fit(self.value))


SCALAR_OF: dict[_ir.Kind, type[Scalar]] = {}


def _scalar(kind: _ir.Kind) -> type[Scalar]:
    ctype = ctypes.c_uint16 if kind is _ir.F16 else np.ctypeslib.as_ctypes_type(np.dtype(kind.name))
    members = {"__slots__": (), "_kind_": kind, "_type_": ctype, "_layout_": Layout.packed(kind)}
    bases = (_Integer,) if kind.is_int else (Scalar, Powers) if kind.is_float else (Scalar,)
    made = SCALAR_OF[kind] = type(kind.name, bases, members)
    SCALAR_OF[kind]._wp_scalar_type_ = made
    return made


bool_ = _scalar(_ir.BOOL)
int8, int16, int32, int64 = map(_scalar, (_ir.I8, _ir.I16, _ir.I32, _ir.I64))
uint8, uint16, uint32, uint64 = map(_scalar, (_ir.U8, _ir.U16, _ir.U32, _ir.U64))
float16, float32, float64 = map(_scalar, (_ir.F16, _ir.F32, _ir.F64))

INT_TYPES = (int8, uint8, int16, uint16, int32, uint32, int64, uint64)
FLOAT_TYPES = (float16, float32, float64)
PYTHON_TYPES: dict[Any, type[Scalar]] = {bool: bool_, int: int32, float: float32}
_AS_PYTHON = frozenset(PYTHON_TYPES.values())


def stored(dtype: type[Scalar], value: Any) -> float:
    """The number as memory of this type holds it. Raises TypeError for a float where an integer is due."""
    kind = dtype._kind_
    if isinstance(value, str | bytes) or not hasattr(value, "__index__" if kind.is_int else "__float__"):
        if not isinstance(value, bool_ | np.bool_):
            raise TypeError(f"`{kind}` cannot hold a value of type `{type(value).__name__}`")
        value = bool(value)
    return kind.fit(float(value) if kind.is_float else value)


def shown(dtype: type[Scalar], number: float) -> Any:
    """As Python scope sees a result: `int32`, `float32` and `bool` are Python's own types."""
    return number if dtype in _AS_PYTHON or config.legacy_scalar_return_types else dtype(number)
