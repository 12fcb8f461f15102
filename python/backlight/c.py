"""The functions of a C file, as operations on arrays: vectorised, fused, bounds-checked and differentiable.

model = backlight.c.load("model.c")     # float energy(float x, const float *table)
dr.backward(model.energy(x, table))
"""

import os
from collections.abc import Iterator
from functools import cache
from types import SimpleNamespace
from typing import Any

from . import _native
from . import jit as dr
from .jit._classes import array_type
from .jit._promote import check_devices
from .jit._spec import Spec
from .jit.llvm import ad

__all__ = ["Function", "load"]

_TYPES = "Bool", "Int8", "Int16", "Int32", "Int64", "Float16", "Float32", "Float64"


@cache
def _result_classes(classes: tuple[Any, ...]) -> tuple[Any, ...]:
    """Those of the device of arguments with these classes."""
    specs: list[Spec] = [cls._spec for cls in classes if issubclass(cls, _native.Flat) and cls._spec.jit]
    for spec in specs:
        check_devices(specs[0], spec)
    like = ad.Float._spec._replace(backend=specs[0].backend if specs else dr.JitBackend.LLVM)
    return tuple(array_type(like._replace(type=dr.VarType[name])) for name in _TYPES)


def _as_array(value: Any) -> Any:
    if isinstance(value, _native.Flat):
        return value
    return (ad.Bool if isinstance(value, bool) else ad.Int64 if isinstance(value, int) else ad.Float64)(value)


def _scalars(value: Any) -> Iterator[Any]:
    if isinstance(value, (_native.Flat, bool, int, float)):
        yield value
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
        scalars = list(_scalars(args))
        classes = _result_classes(tuple(map(type, scalars)))
        results = _native.c_call(self._file, self._number, list(map(_as_array, scalars)), classes)
        return tuple(results) if len(results) > 1 else results[0] if results else None

    def __repr__(self) -> str:
        return f"<C function {self.__name__}>"


def load(path: str | os.PathLike[str]) -> SimpleNamespace:
    """Compiles a file of kernel C, and gives its external functions as attributes. It needs clang."""
    file, names = _native.c_load(path)
    return SimpleNamespace(**{name: Function(file, number, name) for number, name in enumerate(names)})
