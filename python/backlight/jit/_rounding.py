"""Fits Python numbers to the entries of the scalar types, which hold them as Python numbers."""

import math
import struct
from collections.abc import Callable
from typing import Any

from ._enums import VarType
from ._spec import ELEMENTS, Element

__all__: list[str] = []


def _wrapper(element: Element) -> Callable[[Any], int]:
    span = 1 << 8 * element.size
    low = -span // 2 if element.signed else 0
    return lambda value: (int(value) - low) % span + low


def _rounder(code: str) -> Callable[[Any], float]:
    packed = struct.Struct(code)

    def nearest(value: Any) -> float:
        try:
            result: float = packed.unpack(packed.pack(value))[0]
        except OverflowError:
            return math.copysign(math.inf, value)
        return result

    return nearest


ROUNDERS: dict[VarType, Callable[[Any], Any]] = {
    **{key: _wrapper(element) for key, element in ELEMENTS.items() if element.python is int},
    VarType.Bool: bool,
    VarType.Float16: _rounder("e"),
    VarType.Float32: _rounder("f"),
    VarType.Float64: float,
}
"""For the result of an operation: floats round, and integers wrap."""


def stored(element: VarType, value: Any) -> Any:
    """A number from the user. An integer that does not fit is refused."""
    if not isinstance(value, (int, float)):
        if getattr(value, "shape", None) != ():
            raise TypeError(f"an entry must be a number, not {type(value).__name__}")
        value = value.item()
    result = ROUNDERS[element](value)
    if type(result) is int and isinstance(value, int) and result != value:
        raise OverflowError(f"{value} does not fit {ELEMENTS[element].dtype}")
    return result
