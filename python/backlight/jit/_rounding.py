"""Fits Python numbers to the entries of the scalar types, which hold them as Python numbers."""

import math
import struct
from typing import Any

from ._enums import VarType
from ._spec import ELEMENTS

__all__: list[str] = []

_PACKED = {VarType.Float16: struct.Struct("e"), VarType.Float32: struct.Struct("f")}


def rounded(element: VarType, value: Any) -> Any:
    """The result of an operation: floats round, and integers wrap."""
    row = ELEMENTS[element]
    if row.python is bool:
        return bool(value)
    if row.python is int:
        span = 1 << 8 * row.size
        low = -span // 2 if row.signed else 0
        return (int(value) - low) % span + low
    if element is VarType.Float64:
        return float(value)
    packed = _PACKED[element]
    try:
        return packed.unpack(packed.pack(value))[0]
    except OverflowError:
        return math.copysign(math.inf, value)


def stored(element: VarType, value: Any) -> Any:
    """A number from the user. An integer that does not fit is refused."""
    if not isinstance(value, (int, float)):
        if getattr(value, "shape", None) != ():
            raise TypeError(f"an entry must be a number, not {type(value).__name__}")
        value = value.item()
    result = rounded(element, value)
    if type(result) is int and isinstance(value, int) and result != value:
        raise OverflowError(f"{value} does not fit {ELEMENTS[element].dtype}")
    return result
