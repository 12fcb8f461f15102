"""PCG32: the XSH RR generator of O'Neill, "PCG: A Family of Simple Fast Space-Efficient Statistically
Good Algorithms for Random Number Generation", 2014."""

import math
from collections.abc import Callable
from typing import Any, ClassVar

from backlight import jit as dr

from ._random_numbers import Numbers, float_bits

__all__: list[str] = []

_MULTIPLIER = 6364136223846793005
_INVERSE = pow(_MULTIPLIER, -1, 2**64)
_STATE = 0x853C49E6748FEA9B
_SEQUENCE = 0xDA3E39CB94B95BDB


class PCG32:
    """One stream of random numbers a lane. Lanes whose `mask` is false keep their state.

    Each `prev_` method steps back, and gives what its `next_` twin gave from there.
    """

    DRJIT_STRUCT: ClassVar[dict[str, Any]]
    _as: ClassVar[Numbers]
    state: Any
    inc: Any

    def __init_subclass__(cls, backend: str | None = None) -> None:
        if backend:
            cls._as = Numbers(backend)
            cls.DRJIT_STRUCT = dict.fromkeys(("state", "inc"), cls._as.types.UInt64)

    def __init__(self, size: "int | PCG32" = 1, initstate: Any = _STATE, initseq: Any = _SEQUENCE) -> None:
        """Lane i is seeded with `initstate + i` and `initseq + i`. Given a generator, copies it."""
        u64 = self._as.u64
        if isinstance(size, PCG32):
            self.state, self.inc = u64(size.state), u64(size.inc)
        elif size == 1:
            self.seed(initstate, initseq)
        elif self._as.is_scalar:
            raise ValueError(f"a scalar PCG32 has one lane, not {size}")
        else:
            lane = dr.arange(self._as.types.UInt64, size)
            self.seed(u64(initstate) + lane, u64(initseq) + lane)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in ("state", "inc") and type(value) is not self._as.u64:
            value = self._as.u64(value)
        super().__setattr__(name, value)

    def __repr__(self) -> str:
        return f"PCG32(state={self.state}, inc={self.inc})"

    def seed(self, initstate: Any = _STATE, initseq: Any = _SEQUENCE) -> None:
        u64 = self._as.u64
        self.inc = u64((u64(initseq) << 1) | 1)
        self.state = u64((self.inc + u64(initstate)) * _MULTIPLIER + self.inc)

    def _move(self, state: Any, mask: Any) -> None:
        state = self._as.u64(state)
        self.state = state if mask is True else dr.select(self._as.mask(mask), state, self.state)

    def _output(self) -> Any:
        u32, state = self._as.u32, self.state
        word, turn = u32(((state >> 18) ^ state) >> 27), u32(state >> 59)
        return u32((word >> turn) | (word << ((32 - turn) & 31)))

    def next_uint32(self, mask: Any = True) -> Any:
        word = self._output()
        self._move(self.state * _MULTIPLIER + self.inc, mask)
        return word

    def prev_uint32(self, mask: Any = True) -> Any:
        self._move((self.state - self.inc) * _INVERSE, mask)
        return self._output()

    def next_uint64(self, mask: Any = True) -> Any:
        low = self.next_uint32(mask)
        return self._as.join(low, self.next_uint32(mask))

    def prev_uint64(self, mask: Any = True) -> Any:
        high = self.prev_uint32(mask)
        return self._as.join(self.prev_uint32(mask), high)

    def next_uint32_bounded(self, bound: int, mask: Any = True) -> Any:
        """Uniform on [0, bound), without bias. Masked lanes give 0."""
        return self._bounded(PCG32.next_uint32, 32, bound, mask)

    def next_uint64_bounded(self, bound: int, mask: Any = True) -> Any:
        """Uniform on [0, bound), without bias. Masked lanes give 0."""
        return self._bounded(PCG32.next_uint64, 64, bound, mask)

    def _bounded(self, draw: Callable[["PCG32", Any], Any], bits: int, bound: int, mask: Any) -> Any:
        if not 0 < bound < 2**bits:
            raise ValueError(f"the bound must be positive and fit in {bits} bits, unlike {bound}")
        # Without the words below this one, each remainder is equally common.
        least = 2**bits % bound
        word, mask = draw(self, mask), self._as.mask(mask)

        def redraw(state: Any, _: Any) -> tuple[Any, Any]:
            stream = type(self)(self)
            stream.state = state
            word = draw(stream, True)
            return stream.state, word

        if least:
            self.state, word = dr.while_loop((self.state, word), lambda _, w: mask & (w < least), redraw)
        return dr.select(mask, word % bound, 0)

    def _uniform(self, word: Any, bits: int) -> Any:
        if bits == 64:
            return self._as.f64(word) * 2.0**-32
        return self._as.unit_f32(word) if bits == 32 else self._as.unit_f16(word)

    def _normal(self, word: Any, bits: int) -> Any:
        # Zero would give minus infinity, so it stands for half a step.
        unit = dr.maximum(self._uniform(word, max(bits, 32)), 2.0**-33 if bits == 64 else 2.0**-24)
        cast = {16: self._as.f16, 32: self._as.f32, 64: self._as.f64}[bits]
        return cast(math.sqrt(2) * dr.erfinv(2 * unit - 1))

    def next_float(self, dtype: Any, mask: Any = True) -> Any:
        """Uniform on [0, 1), in the precision of `dtype`."""
        bits = float_bits(dtype)
        return self._uniform(self.next_uint32(mask), bits)

    def prev_float(self, dtype: Any, mask: Any = True) -> Any:
        bits = float_bits(dtype)
        return self._uniform(self.prev_uint32(mask), bits)

    def next_float_normal(self, dtype: Any, mask: Any = True) -> Any:
        """Standard normal, in the precision of `dtype`."""
        bits = float_bits(dtype)
        return self._normal(self.next_uint32(mask), bits)

    def prev_float_normal(self, dtype: Any, mask: Any = True) -> Any:
        bits = float_bits(dtype)
        return self._normal(self.prev_uint32(mask), bits)

    def next_float16(self, mask: Any = True) -> Any:
        return self._uniform(self.next_uint32(mask), 16)

    def prev_float16(self, mask: Any = True) -> Any:
        return self._uniform(self.prev_uint32(mask), 16)

    def next_float32(self, mask: Any = True) -> Any:
        return self._uniform(self.next_uint32(mask), 32)

    def prev_float32(self, mask: Any = True) -> Any:
        return self._uniform(self.prev_uint32(mask), 32)

    def next_float64(self, mask: Any = True) -> Any:
        return self._uniform(self.next_uint32(mask), 64)

    def prev_float64(self, mask: Any = True) -> Any:
        return self._uniform(self.prev_uint32(mask), 64)

    def next_float16_normal(self, mask: Any = True) -> Any:
        return self._normal(self.next_uint32(mask), 16)

    def prev_float16_normal(self, mask: Any = True) -> Any:
        return self._normal(self.prev_uint32(mask), 16)

    def next_float32_normal(self, mask: Any = True) -> Any:
        return self._normal(self.next_uint32(mask), 32)

    def prev_float32_normal(self, mask: Any = True) -> Any:
        return self._normal(self.prev_uint32(mask), 32)

    def next_float64_normal(self, mask: Any = True) -> Any:
        return self._normal(self.next_uint32(mask), 64)

    def prev_float64_normal(self, mask: Any = True) -> Any:
        return self._normal(self.prev_uint32(mask), 64)

    def _leaps(self) -> list[tuple[int, Any]]:
        """For each k, the factor and the addend that take the state 2**k steps on."""
        leaps, factor, incs = [], _MULTIPLIER, 1
        for _ in range(64):
            leaps.append((factor, self.inc * incs))
            factor, incs = factor * factor % 2**64, (factor + 1) * incs % 2**64
        return leaps

    def _advance(self, steps: Any) -> None:
        """After Brown, "Random Number Generation with Arbitrary Strides", 1994."""
        steps = steps % 2**64 if isinstance(steps, int) else self._as.u64(steps)
        for bit, (factor, addend) in enumerate(self._leaps()):
            taken = (steps >> bit) & 1 == 1
            if taken is not False:
                self._move(self.state * factor + addend, taken)

    def _steps_from(self, other: "PCG32") -> Any:
        # A leap of 2**k steps flips bit k of the state and no lower one.
        walker, steps = type(self)(other), self._as.u64(0)
        for bit, (factor, addend) in enumerate(self._leaps()):
            difference = (walker.state ^ self.state) & (1 << bit)
            walker._move(walker.state * factor + addend, difference != 0)
            steps = steps | difference
        return self._as.i64(steps)

    def __iadd__(self, steps: Any) -> "PCG32":
        self._advance(steps)
        return self

    def __isub__(self, steps: Any) -> Any:
        if isinstance(steps, PCG32):
            return self._steps_from(steps)
        self._advance(-steps if isinstance(steps, int) else -self._as.i64(steps))
        return self

    def __add__(self, steps: Any) -> "PCG32":
        """A generator that is `steps` words ahead."""
        return type(self)(self).__iadd__(steps)

    def __sub__(self, steps: Any) -> Any:
        """A generator that is `steps` words behind or, given one on the same stream, its distance."""
        return type(self)(self).__isub__(steps)
