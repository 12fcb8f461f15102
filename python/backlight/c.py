"""The functions of a C file, as operations on arrays: vectorised, fused, bounds-checked and differentiable.

model = backlight.c.load("model.c")     # float energy(float x, const float *table)
dr.backward(model.energy(x, table))
"""

import os
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

from . import _native
from . import jit as dr
from .jit._classes import retyped
from .jit.llvm import ad

__all__ = ["Function", "load"]

_TYPES = "Bool", "Int8", "Int16", "Int32", "Int64", "Float16", "Float32", "Float64"
_CLASSES = tuple(retyped(ad.Float, dr.VarType[name]) for name in _TYPES)


def _scalars(value: Any) -> Iterator[Any]:
    if isinstance(value, _native.Flat):
        yield value
    elif isinstance(value, (bool, int, float)):
        yield (ad.Bool if isinstance(value, bool) else ad.Int64 if isinstance(value, int) else ad.Float64)(
            value
        )
    elif dr.is_tensor_v(value):
        yield value.array
    elif isinstance(value, (tuple, list, dr.ArrayBase)):
        for entry in value:
            yield from _scalars(entry)
    else:
        raise TypeError(f"a C function takes arrays and numbers, and not a {type(value).__name__}")


class Function:
    """Runs once in each lane.

    A number takes an array or a Python number, and a struct a vector or a tuple of its members. A pointer
    takes a flat array or a tensor, which all lanes share, and writing through it is a scatter. A struct
    comes back as a flat tuple, and an integer as a signed one.
    """

    def __init__(self, file: Any, number: int, name: str) -> None:
        self._file, self._number, self.__name__ = file, number, name

    def __call__(self, *args: Any) -> Any:
        results = _native.c_call(self._file, self._number, list(_scalars(args)), _CLASSES)
        return tuple(results) if len(results) > 1 else results[0] if results else None

    def __repr__(self) -> str:
        return f"<C function {self.__name__}>"


def load(path: str | os.PathLike[str]) -> SimpleNamespace:
    """Compiles a file of kernel C, and gives its external functions as attributes. It needs clang."""
    file, names = _native.c_load(path)
    return SimpleNamespace(**{name: Function(file, number, name) for number, name in enumerate(names)})
