"""The renderer's names for plain array types."""

import re
from functools import cache
from importlib import import_module
from typing import Any

_NUMBERS = {
    **dict.fromkeys(["Bool", "Mask"], bool),
    **dict.fromkeys(["Int", "Int32", "Int64", "UInt", "UInt32", "UInt64"], int),
    **dict.fromkeys(["Float", "Float16", "Float32", "Float64"], float),
}
_SYNONYMS = {"Mask": "Bool", "Float32": "Float", "Spectrum": "Array3f", "UnpolarizedSpectrum": "Array3f"}
_VECTOR = re.compile(r"(?:Vector|Point|Normal(?=3[fd])|Color(?=[013][fd]))([0-4][fdiu])")
_OTHER = re.compile(r"(?:Matrix[234]|Complex2|Quaternion4)[fd]|(?:Tensor|Array)X(?:[fdiub]|f16|[fiu]64)")


def _jit_name(name: str) -> str | None:
    if vector := _VECTOR.fullmatch(name):
        name = "Array" + vector[1]
    elif name in _SYNONYMS or name in _NUMBERS:
        return _SYNONYMS.get(name, name)
    elif not _OTHER.fullmatch(name):
        return None
    return name[:-1] + "f64" if name.endswith("d") else name


@cache
def array_type(name: str, backend: str) -> Any:
    """The type of that name for a module of `backlight.jit`, or None."""
    if name.startswith("Scalar"):
        name, backend = name.removeprefix("Scalar"), "scalar"
    if backend == "scalar" and name in _NUMBERS:
        return _NUMBERS[name]
    found = _jit_name(name)
    return found and getattr(import_module(f"..jit.{backend}", __package__), found, None)
