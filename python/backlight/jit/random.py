"""Arrays and tensors of random numbers."""

import math
import operator
import sys
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

from backlight import jit as dr

from ._random_numbers import float_bits
from ._views import as_shape, assemble, static_shape, storage_type

__all__ = ["Generator", "rng"]

_UNIFORM = {16: "next_float16x4", 32: "next_float32x4", 64: "next_float64x2"}

Sizes = int | Sequence[int]


class Generator:
    """Draws from Philox4x32, whose counters are the number of the call and the lane. Make one with `rng`."""

    DRJIT_STRUCT: ClassVar[dict[str, Any]] = {"_seed": object, "_calls": object}

    def __init__(self, seed: Any = 0) -> None:
        if not isinstance(seed, int) and not (dr.is_array_v(seed) and dr.is_integral_v(seed)):
            seed = operator.index(seed)
        # A loop can carry the count only as an array.
        self._calls: Any = 0 if isinstance(seed, int) else dr.uint32_array_t(seed)(0)
        self._seed: Any = dr.copy(seed)

    def clone(self) -> "Generator":
        """A generator that will draw the same numbers."""
        twin = Generator(self._seed)
        twin._calls = dr.copy(self._calls)
        return twin

    def _stream(self, flat: Any, width: int, method: str) -> Iterator[Any]:
        """Endless flat arrays of random numbers."""
        symbolic = dr.flag(dr.JitFlag.SymbolicScope)
        if symbolic and isinstance(self._calls, int):
            raise RuntimeError(
                "inside a traced loop or branch this generator would repeat itself: "
                "seed it with an array, as in rng(seed=UInt32(0)), and make it part of the state"
            )
        types = sys.modules[(flat if dr.is_jit_v(flat) else dr.llvm.Float).__module__]
        seed, calls = types.UInt64(self._seed), types.UInt32(self._calls)
        if not symbolic:
            dr.make_opaque(seed, calls)
        self._calls = self._calls + 1 if isinstance(self._calls, int) else type(self._calls)(calls + 1)
        philox = types.Philox4x32(seed, calls, dr.arange(types.UInt32, width))
        while True:
            yield from map(flat, list(getattr(philox, method)())[::-1])

    def _draw(self, dtype: Any, shape: Sizes, method: str) -> Any:
        if dtype in (float, int):
            return next(self._stream(dr.llvm.Float64 if dtype is float else dr.llvm.UInt32, 1, method))[0]
        shape, flat = as_shape(shape), storage_type(dtype)
        if dr.is_tensor_v(dtype):
            return dtype(next(self._stream(flat, math.prod(shape), method)), shape)
        levels, has_lanes = static_shape(dtype)
        sizes = shape[: len(levels)]
        if len(shape) != len(levels) + has_lanes or any(
            n not in (-1, m) for n, m in zip(levels, sizes, strict=True)
        ):
            raise RuntimeError(f"{dtype.__name__} cannot have the shape {shape}")
        stream = self._stream(flat, shape[-1] if has_lanes else 1, method)
        return assemble(dtype, sizes, stream if has_lanes else (part[0] for part in stream))

    def random(self, dtype: Any, shape: Sizes) -> Any:
        """Uniform on [0, 1)."""
        return self._draw(dtype, shape, _UNIFORM[float_bits(dtype)])

    def uniform(self, dtype: Any, shape: Sizes, low: Any = 0.0, high: Any = 1.0) -> Any:
        """Uniform between `low` and `high`."""
        return _as(dtype, self.random(_plain(dtype), shape) * (high - low) + low)

    def normal(self, dtype: Any, shape: Sizes, loc: Any = 0.0, scale: Any = 1.0) -> Any:
        """Normal, with mean `loc` and standard deviation `scale`."""
        plain = _plain(dtype)
        return _as(dtype, self._draw(plain, shape, _UNIFORM[float_bits(dtype)] + "_normal") * scale + loc)

    def integers(
        self, dtype: Any, shape: Sizes, low: Any = 0, high: Any = None, endpoint: bool = False
    ) -> Any:
        """32-bit integers from [low, high), or from [0, low) if `high` is None. `endpoint` adds the end."""
        if not dr.is_array_v(dtype) or dr.type_v(dtype) not in (dr.VarType.Int32, dr.VarType.UInt32):
            raise TypeError(f"integers(): needs an array type of 32-bit integers, not {dtype!r}")
        if high is None:
            low, high = 0, low
        signed, unsigned = dr.int64_array_t(dtype), dr.uint64_array_t(dtype)
        if isinstance(low, int) and isinstance(high, int):
            least = -(2**31) if dr.is_signed_v(dtype) else 0
            if not least <= low < high + endpoint <= least + 2**32:
                raise ValueError(f"integers(): {dtype.__name__} has no range from {low} to {high}")
        count = unsigned(signed(high) - signed(low) + int(endpoint))
        words = unsigned(self._draw(dr.uint32_array_t(dtype), shape, "next_uint32x4"))
        return dtype(signed((words * count) >> 32) + signed(low))

    def permutation(self, x: Any, n: int | None = None, /, axis: int = 0) -> Any:
        """An array or tensor shuffled along `axis`; or, given a type and n, the indices below n."""
        if isinstance(x, type):
            if n is None or n < 0:
                raise ValueError(f"permutation(): cannot shuffle {n} indices")
            return dr.argsort(self.random(dr.float32_array_t(storage_type(x)), n))
        axis = axis if n is None else n
        order = self.permutation(type(x), x.shape[axis])
        return dr.take(x, order, axis) if len(order) > 1 else type(x)(x)


def _plain(dtype: Any) -> Any:
    """Matrices, complex numbers and quaternions are scaled and shifted entry by entry."""
    return dr.array_t(dtype) if dr.is_special_v(dtype) else dtype


def _as(dtype: Any, values: Any) -> Any:
    return dtype(values) if dr.is_special_v(dtype) else values


def rng(seed: Any = 0, method: str = "philox4x32", symbolic: bool = False) -> Generator:
    """A generator. To draw inside a traced loop it needs an array as its seed.

    `symbolic` changes no result: the seed and the count are always data, so a new one compiles nothing.
    """
    if method != "philox4x32":
        raise RuntimeError(f"rng(): the only method is 'philox4x32', not {method!r}")
    return Generator(seed)
