"""Philox4x32, from Salmon et al., "Parallel Random Numbers: As Easy as 1, 2, 3", SC 2011."""

import math
from typing import Any, ClassVar

from backlight import jit as dr

from ._random_numbers import Numbers

__all__: list[str] = []

_MULTIPLIERS = 0xD2511F53, 0xCD9E8D57
_KEY_STEPS = 0x9E3779B9, 0xBB67AE85


def _box_muller(radial: Any, angular: Any) -> tuple[Any, Any]:
    radius = dr.sqrt(-2 * dr.log(1 - radial))
    sine, cosine = dr.sincos(2 * math.pi * angular)
    return radius * cosine, radius * sine


class Philox4x32:
    """Random numbers as a function of a 64-bit seed and four counters, 128 bits at a time.

    Each draw raises the fourth counter, in the lanes whose `mask` is true.
    """

    DRJIT_STRUCT: ClassVar[dict[str, Any]]
    _as: ClassVar[Numbers]
    seed: Any
    counter: Any
    iterations: int

    def __init_subclass__(cls, backend: str | None = None) -> None:
        if backend:
            cls._as = Numbers(backend)
            types = cls._as.types
            cls.DRJIT_STRUCT = {"seed": types.Array2u, "counter": types.Array4u, "iterations": int}

    def __init__(
        self, seed: Any = 0, counter_0: Any = 0, counter_1: Any = 0, counter_2: Any = 0, iterations: int = 7
    ) -> None:
        """Given a generator in place of the seed, copies it."""
        u32, types = self._as.u32, self._as.types
        if isinstance(seed, Philox4x32):
            key, counter, iterations = seed.seed, seed.counter, seed.iterations
        else:
            seed = self._as.u64(seed)
            key, counter = [u32(seed >> 32), u32(seed)], [u32(counter_0), u32(counter_1), u32(counter_2), 0]
        if iterations < 1:
            raise ValueError(f"Philox needs at least one round, not {iterations}")
        self.seed, self.counter, self.iterations = types.Array2u(*key), types.Array4u(*counter), iterations

    def _words(self, mask: Any) -> list[Any]:
        u32, u64 = self._as.u32, self._as.u64
        (a, b, c, d), key = self.counter, list(self.seed)
        following = self._as.types.Array4u(a, b, c, u32(d + u32(self._as.mask(mask))))
        for _ in range(self.iterations):
            first, second = u64(a) * _MULTIPLIERS[0], u64(c) * _MULTIPLIERS[1]
            a, b, c, d = (
                u32(second >> 32) ^ b ^ key[0],
                u32(second),
                u32(first >> 32) ^ d ^ key[1],
                u32(first),
            )
            key = [u32(half + step) for half, step in zip(key, _KEY_STEPS, strict=True)]
        self.counter = following
        return [a, b, c, d]

    def next_uint32x4(self, mask: Any = True) -> Any:
        return self._as.types.Array4u(*self._words(mask))

    def next_uint64x2(self, mask: Any = True) -> Any:
        a, b, c, d = self._words(mask)
        return self._as.types.Array2u64(self._as.join(a, b), self._as.join(c, d))

    def next_float16x4(self, mask: Any = True) -> Any:
        return self._as.types.Array4f16(*map(self._as.unit_f16, self._words(mask)))

    def next_float32x4(self, mask: Any = True) -> Any:
        return self._as.types.Array4f(*map(self._as.unit_f32, self._words(mask)))

    def next_float64x2(self, mask: Any = True) -> Any:
        units = [self._as.f64(word >> 12) * 2.0**-52 for word in self.next_uint64x2(mask)]
        return self._as.types.Array2f64(*units)

    def next_float16x4_normal(self, mask: Any = True) -> Any:
        return self._as.types.Array4f16(self.next_float32x4_normal(mask))

    def next_float32x4_normal(self, mask: Any = True) -> Any:
        a, b, c, d = self.next_float32x4(mask)
        return self._as.types.Array4f(*_box_muller(c, a), *_box_muller(d, b))

    def next_float64x2_normal(self, mask: Any = True) -> Any:
        return self._as.types.Array2f64(*_box_muller(*self.next_float64x2(mask)))
