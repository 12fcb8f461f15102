"""One lookup in a texture: the block of texels round each position."""

import math
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from backlight import jit as dr

from .. import _native
from ._enums import WrapMode
from ._texel_filters import blend, spline_weights, wrapped_run

__all__: list[str] = []


def coordinates(pos: Any, rank: int) -> list[Any]:
    """A position's x, y and z. A number or a flat array stands for all of them."""
    if isinstance(pos, int | float) or (dr.is_jit_v(pos) and dr.depth_v(pos) == 1):
        return [pos] * rank
    parts = list(pos)
    if len(parts) != rank:
        raise TypeError(f"a position in a {rank}D texture has {rank} coordinates, not {len(parts)}")
    return parts


def is_colour(channel: int) -> bool:
    """Every fourth channel is alpha, which sRGB leaves linear."""
    return channel % 4 != 3


class Lookup:
    """Reads `taps` texels along each axis. Results take the precision of the position."""

    def __init__(self, tensor: Any, wrap: WrapMode, srgb: bool, pos: Any, active: Any, taps: int) -> None:
        self._data = tensor.array
        *sizes, self._channels = tensor.shape
        self._sizes = sizes[::-1]
        parts = coordinates(pos, len(sizes))
        self._choose_types([pos, *parts])
        self._active = active if active is True else dr.mask_t(self._real)(active)
        self.fractions: list[Any] = []
        starts, stride = [dr.int32_array_t(self._real)(0)], 1
        for part, size in zip(parts, self._sizes, strict=True):
            run = wrapped_run(self._first_texel(part, size, taps), taps, size, wrap)
            starts = [place * stride + start for place in run for start in starts]
            stride *= size
        records = [_native.gather_packet(self._data, self._channels, at, self._active) for at in starts]
        self.texels = [
            [self._decode(record[channel], srgb and is_colour(channel)) for record in records]
            for channel in range(self._channels)
        ]

    def _choose_types(self, inputs: Sequence[Any]) -> None:
        arrays = [x for x in inputs if dr.is_array_v(x) and dr.is_float_v(x)]
        real = dr.float32_array_t(type(self._data))
        if any(dr.is_diff_v(x) for x in arrays):
            real = dr.diff_array_t(real)
        self._is_scalar = not dr.is_jit_v(real)
        if self._is_scalar and any(dr.is_jit_v(x) for x in arrays):
            raise TypeError("a scalar texture needs a scalar position")
        precision = dr.type_v(arrays[0]) if arrays else dr.VarType.Float32
        self._suffix = {dr.VarType.Float16: "f16", dr.VarType.Float64: "f64"}.get(precision, "f")
        self._types = sys.modules[real.__module__]
        # Half floats cannot tell the texels of a large texture apart.
        self._real = dr.float64_array_t(real) if precision == dr.VarType.Float64 else real

    def _first_texel(self, coordinate: Any, size: int, taps: int) -> Any:
        place = dr.fma(self._real(coordinate), size, 0.0 if taps == 1 else -0.5)
        whole = dr.floor(_native.grad_detach(place))
        self.fractions.append(place - whole)
        return (
            dr.int32_array_t(self._real)(dr.minimum(dr.maximum(whole, -(2.0**30)), 2.0**30)) - (taps - 1) // 2
        )

    def _decode(self, stored: Any, srgb: bool) -> Any:
        texel = self._real(stored)
        if stored._value is float:
            return texel
        return dr.srgb_to_linear(texel / 255) if srgb else texel / 255

    def _finish(self, value: Any) -> Any:
        # An idle lane's position may be NaN, and its weights with it.
        if self._active is not True:
            value = dr.select(self._active, value, 0)
        return value[0] if self._is_scalar else value

    def vector(self, values: Iterable[Any]) -> Any:
        parts = [self._finish(value) for value in values]
        size = len(parts) if len(parts) <= 4 else "X"
        return getattr(self._types, f"Array{size}{self._suffix}")(*parts)

    def matrix(self, rows: Sequence[Sequence[Any]]) -> Any:
        if len(rows) == 1:
            return self.vector(rows[0])
        entries = [self._finish(entry) for row in rows for entry in row]
        return getattr(self._types, f"Matrix{len(rows)}{self._suffix}")(*entries)

    def linear(self) -> list[Any]:
        """Each channel of the linear interpolant."""
        weights = [(1 - t, t) for t in self.fractions]
        return [blend(texels, weights) for texels in self.texels]

    def spline(self, *axes: int) -> list[Any]:
        """Each channel of the B-spline, differentiated by the position along each of `axes`."""
        weights = [spline_weights(t, axes.count(axis)) for axis, t in enumerate(self.fractions)]
        stretch = math.prod(self._sizes[axis] for axis in axes)
        return [blend(texels, weights) * stretch for texels in self.texels]

    def gradients(self) -> list[Any]:
        slopes = [self.spline(axis) for axis in range(len(self._sizes))]
        return [self.vector(channel) for channel in zip(*slopes, strict=True)]

    def hessians(self) -> list[Any]:
        axes = range(len(self._sizes))
        upper = {(i, j): self.spline(i, j) for i in axes for j in axes if i <= j}
        return [
            self.matrix([[upper[min(i, j), max(i, j)][channel] for j in axes] for i in axes])
            for channel in range(self._channels)
        ]
