"""A bitmap's metadata, to and from `bl_note`."""

from array import array
from numbers import Integral, Real
from typing import Any

from .._types import SCALAR

Note = tuple[str, int, str, bytes]
_TEXT, _INTEGER, _NUMBER, _VECTOR, _MATRIX = range(5)


def pack_note(name: str, value: Any) -> Note:
    """What is no number, vector or matrix becomes text."""
    value = getattr(value, "matrix", value)
    if isinstance(value, Real):
        kind, numbers = _INTEGER if isinstance(value, Integral) else _NUMBER, [value]
    elif getattr(value, "shape", None) == (4, 4):
        kind, numbers = _MATRIX, [value[i, j] for i in range(4) for j in range(4)]
    elif hasattr(value, "__len__") and len(value) == 3 and all(isinstance(x, Real) for x in value):
        kind, numbers = _VECTOR, list(value)
    else:
        return name, _TEXT, str(value), b""
    return name, kind, "", array("d", map(float, numbers)).tobytes()


def note_value(note: Note) -> Any:
    _, kind, text, packed = note
    numbers = array("d", packed).tolist()
    if kind == _MATRIX:
        return SCALAR.Transform4f([numbers[i : i + 4] for i in range(0, 16, 4)])
    if kind == _VECTOR:
        return SCALAR.Vector3f(numbers[:3])
    return text if kind == _TEXT else int(numbers[0]) if kind == _INTEGER else numbers[0]
