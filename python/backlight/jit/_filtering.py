"""A weighted sum over a sliding window along one axis: what resampling and convolution share."""

import dataclasses
import math
from typing import Any

from backlight import jit as dr

from ._layout import Shape
from ._views import around, places, view

__all__: list[str] = []

BOUNDARIES = ("zero", "nearest", "wrap", "reflect", "mirror")

# A lane sums at most this many taps, which bounds the size of the kernel.
_TAPS_A_LANE = 32


@dataclasses.dataclass
class Window:
    """Output i is the sum over k of weights[i * taps + k] * input[first[i] + k - margin]."""

    outputs: int
    taps: int
    margin: int  # no tap of any weight lies further outside the input
    first: Any  # None: first[i] is i, and all outputs share one row of weights
    weights: Any


def _inside(place: Any, size: int, boundary: str) -> Any:
    """The entry that a signed place stands for."""
    if boundary in ("zero", "nearest") or size == 1:
        return dr.clip(place, 0, size - 1)
    period = {"wrap": size, "reflect": 2 * size, "mirror": 2 * size - 2}[boundary]
    place = (place % period + period) % period
    return dr.select(place < size, place, period - place - (boundary == "reflect"))


def _padded(data: Any, block: tuple[int, int, int], margin: int, boundary: str) -> Any:
    if margin == 0:
        return data
    outer, size, inner = block
    unsigned, length = dr.uint32_array_t(type(data)), size + 2 * margin
    place = dr.arange(dr.int32_array_t(unsigned), length) - margin
    index = places(
        unsigned,
        [(outer, size * inner), (length, unsigned(_inside(place, size, boundary)) * inner), (inner, 1)],
    )
    if boundary != "zero":
        return dr.gather(type(data), data, index)
    along = places(unsigned, [(outer, 0), (length, 1), (inner, 0)])
    return dr.gather(type(data), data, index, (along >= margin) & (along < margin + size))


def _sums(data: Any, block: tuple[int, int, int], window: Window, boundary: str) -> Any:
    outer, size, inner = block
    real, unsigned = type(data), dr.uint32_array_t(type(data))
    padded, weights = _padded(data, block, window.margin, boundary), real(window.weights)
    dr.eval(padded, weights)
    groups = math.ceil(window.taps / _TAPS_A_LANE)
    span = math.ceil(window.taps / groups)

    def counter(steps: tuple[Any, Any, int, int]) -> Any:
        return places(unsigned, zip((outer, window.outputs, inner, groups), steps, strict=True))

    sliding = window.first is None
    start = counter(
        ((size + 2 * window.margin) * inner, inner if sliding else window.first * inner, 1, span * inner)
    )
    row = 0 if sliding and groups == 1 else counter((0, 0 if sliding else window.taps, 0, span))
    total = real(0)
    for k in range(span):
        used = True if (groups - 1) * span + k < window.taps else counter((0, 0, 0, span)) + k < window.taps
        weight = dr.gather(real, weights, row + k, used)
        # Short rows are filled with zeros, which may lie out of range, and must not spread an infinity.
        total = dr.fma(
            dr.gather(real, padded, start + k * inner, used if sliding else weight != 0), weight, total
        )
    return total if groups == 1 else dr.block_sum(total, groups)


def nonzero(totals: Any) -> Any:
    """Sums of weights, checked for use as divisors."""
    if dr.any(totals == 0):
        raise RuntimeError("the filter's weights for some output sum to zero, so they cannot be normalized")
    return totals


def filter_axis(data: Any, shape: Shape, axis: int, window: Window, boundary: str, normalize: bool) -> Any:
    """The filtered entries, for which `axis` has the size `window.outputs`."""
    outer, size, inner = block = around(shape, axis)
    result = _sums(data, block, window, boundary)
    if not normalize:
        return result
    total = _sums(dr.ones(type(data), size), (1, size, 1), window, boundary)
    return result / view(nonzero(total), [(outer, 0), (window.outputs, 1), (inner, 0)])
