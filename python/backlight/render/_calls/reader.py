"""Scalars, as kernel C's structs flatten to them, in both directions."""

import builtins
from collections.abc import Callable
from typing import Any

from ... import _native
from ... import jit as dr
from .._types import Family, family_of, types


def array_family() -> Family:
    """The family whose arrays do the work: scalar variants borrow one."""
    return types.family if types.jit else family_of("llvm", types.light)


def flatten(value: Any, into: list[Any]) -> list[Any]:
    """Appends flat arrays and plain numbers. An object counts as its id, and None as that of no object."""
    if isinstance(value, (_native.Flat, float, int)):
        into.append(value)
    elif isinstance(value, (tuple, list)) or (isinstance(value, dr.ArrayBase) and not dr.is_tensor_v(value)):
        for entry in value:
            flatten(entry, into)
    elif value is None:
        into.append(0)
    elif hasattr(value, "_handle"):
        into.append(_native.publish(value._handle))
    elif hasattr(value, "tolist"):
        flatten(value.tolist(), into)
    elif dr.is_tensor_v(value):
        into.append(value.array)
    else:
        raise TypeError(f"the renderer cannot compute with a {type(value).__name__}")
    return into


def _is_plain_zero(value: Any) -> bool:
    if not dr.is_jit_v(value):
        return bool(value == 0)
    return value.state == dr.VarState.Literal and not dr.grad_enabled(value) and value[0] == 0


def _intensity_alone(matrix: Any) -> Any:
    rest = flatten([(matrix[0][k], matrix[k][0]) for k in (1, 2, 3)], [])
    if not all(map(_is_plain_zero, rest)):
        raise NotImplementedError("only a BSDF can polarise: this plugin's light must be unpolarised")
    return matrix[0][0]


def pack_spectrum(value: Any) -> list[Any]:
    """As a `bl_spectrum`."""
    channels = list(types.UnpolarizedSpectrum(_intensity_alone(value) if dr.is_matrix_v(value) else value))
    return channels + channels[:1] * (4 - len(channels))


def pack_mueller(value: Any) -> list[Any]:
    """As a `bl_mueller`."""
    return [channel for row in types.Spectrum(value) for entry in row for channel in pack_spectrum(entry)]


class Reader:
    """Takes scalars in order, as a family's types. `take` gets the class that is expected.

    Pointers keep the `owner` alive.
    """

    def __init__(self, take: Callable[[Any], Any], family: Family, owner: Any = None, nm: Any = ()) -> None:
        self._take, self._types, self._owner, self._nm = take, family, owner, nm

    def float(self) -> Any:
        return self._take(self._types.Float)

    def uint(self) -> Any:
        return self._take(self._types.UInt32)

    def bool(self) -> Any:
        return self._take(self._types.Bool)

    def vector(self, cls: Any) -> Any:
        entry = dr.value_t(cls)
        return cls(*(self._take(entry) for _ in range(dr.size_v(cls))))

    def spectrum(self) -> Any:
        """A `bl_spectrum`, without the channels that do not count."""
        cls, channels = self._types.UnpolarizedSpectrum, [self.float() for _ in range(4)]
        return cls(*channels[: dr.size_v(cls)])

    def mueller(self, columns: builtins.int = 4) -> Any:
        """A `bl_mueller`, or with one column a `bl_stokes`."""
        rows = [[self.spectrum() if j < columns else 0 for j in range(4)] for _ in range(4)]
        return self._types.Spectrum(rows)

    def wavelengths(self) -> Any:
        """Those of the call, or of the path on which a traced method runs. They take up no scalars."""
        return self._types.Wavelength(*self._nm)

    def pointer(self, name: str) -> Any:
        """An array of that class of pointers, or in a scalar variant the object or None."""
        cls = getattr(array_family(), name)
        return cls(self.uint())._keeping(self._owner) if self._types.jit else cls._object(self.uint())

    def skip(self, count: builtins.int) -> None:
        """Passes over that many floats."""
        for _ in range(count):
            self.float()


def reader_of(results: list[Any], family: Family, owner: Any = None, nm: Any = ()) -> Reader:
    if not family.jit:
        dr.eval(results)
        results = [each[0] for each in results]
    rest = iter(results)

    def take(cls: Any) -> Any:
        value = next(rest)
        return value if type(value) is cls else cls(value)

    return Reader(take, family, owner, nm)
