"""The number types that a generator computes in, so that one formula serves arrays and Python numbers."""

import struct
import sys
from collections.abc import Callable
from typing import Any

from backlight import jit as dr

__all__: list[str] = []

Cast = Callable[[Any], Any]

_HALF_BELOW_ONE = 1 - 2.0**-11


def _rounding(code: str) -> Cast:
    layout = struct.Struct(code)
    return lambda x: layout.unpack(layout.pack(x))[0]


class Numbers:
    """Casts to each type. On the scalar backend they wrap and round as the array types would."""

    u32: Cast
    u64: Cast
    i64: Cast
    f16: Cast
    f32: Cast
    f64: Cast
    mask: Cast

    def __init__(self, backend: str) -> None:
        self.types = types = sys.modules[backend]
        self.is_scalar = backend.endswith(".scalar")
        if self.is_scalar:
            self.u32 = lambda x: int(x) % 2**32
            self.u64 = lambda x: int(x) % 2**64
            self.i64 = lambda x: (int(x) + 2**63) % 2**64 - 2**63
            self.f16, self.f32, self.f64, self.mask = _rounding("e"), _rounding("f"), float, bool
        else:
            self.u32, self.u64, self.i64, self.mask = types.UInt32, types.UInt64, types.Int64, types.Bool
            self.f16, self.f32, self.f64 = types.Float16, types.Float32, types.Float64

    def join(self, low: Any, high: Any) -> Any:
        """Two 32-bit words as one of 64."""
        return self.u64(low) | (self.u64(high) << 32)

    def unit_f32(self, word: Any) -> Any:
        """The top 23 bits of a word, as a fraction of one."""
        return self.f32(word >> 9) * 2.0**-23

    def unit_f16(self, word: Any) -> Any:
        return self.f16(dr.minimum(self.unit_f32(word), _HALF_BELOW_ONE))


def float_bits(dtype: Any) -> int:
    """The precision that a float type asks a generator for."""
    if dtype is float:
        return 64
    if not dr.is_float_v(dtype):
        raise TypeError(f"random floats need a floating-point type, not {dtype!r}")
    return {dr.VarType.Float16: 16, dr.VarType.Float32: 32, dr.VarType.Float64: 64}[dr.type_v(dtype)]
