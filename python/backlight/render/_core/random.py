"""Hashes that turn counters into random numbers."""

from typing import Any

from ... import jit as dr
from .._types import types

__all__ = ["sample_tea_32", "sample_tea_64", "sample_tea_float", "sample_tea_float32", "sample_tea_float64"]

_DELTA = 0x9E3779B9
_KEYS = (0xA341316C, 0xC8013EA4), (0xAD90777D, 0x7E95761E)
_WORD = 0xFFFFFFFF


def sample_tea_32(v0: Any, v1: Any, rounds: int = 4) -> tuple[Any, Any]:
    """Scrambles two words, as Zafar et al., "GPU Random Numbers via the Tiny Encryption Algorithm", HPG 2010.

    Python's integers give Python's integers.
    """
    word = types.UInt32 if dr.is_jit_v(v0) or dr.is_jit_v(v1) else int
    a, b = word(v0) & _WORD, word(v1) & _WORD
    for step in range(1, rounds + 1):
        for low, high in _KEYS:
            a, b = b, (a + (((b << 4) + low) ^ (b + (step * _DELTA & _WORD)) ^ ((b >> 5) + high))) & _WORD
    return a, b


def sample_tea_64(v0: Any, v1: Any, rounds: int = 4) -> Any:
    low, high = sample_tea_32(v0, v1, rounds)
    long = int if isinstance(low, int) else types.UInt64
    return long(low) | (long(high) << 32)


def sample_tea_float32(v0: Any, v1: Any, rounds: int = 4) -> Any:
    """Uniform in [0, 1)."""
    bits = sample_tea_32(v0, v1, rounds)[1] >> 9
    return (bits if isinstance(bits, int) else types.Float(bits)) * 2.0**-23


def sample_tea_float64(v0: Any, v1: Any, rounds: int = 4) -> Any:
    bits = sample_tea_64(v0, v1, rounds) >> 12
    return (bits if isinstance(bits, int) else types.Float64(bits)) * 2.0**-52


sample_tea_float = sample_tea_float32
