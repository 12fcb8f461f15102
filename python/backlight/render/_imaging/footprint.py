"""The pixels that a filter reaches from samples."""

from collections.abc import Callable
from math import ceil
from typing import Any

from ... import jit as dr

_LONGEST_UNROLLED = 6  # pixels a side

_Visit = Callable[[Any, Any, Any, Any], Any]
"""From a state, a pixel's number, its weight and whether it is there, to the next state."""


class Axis:
    """The pixels that samples reach along one axis."""

    def __init__(self, position: Any, length: int, rfilter: Any) -> None:
        """`position` counts from the edge of the first pixel."""
        radius = rfilter.radius() if rfilter else 0.5
        self.rfilter, self.length, self.count = rfilter, length, ceil(2 * radius)
        first = dr.floor(dr.detach(position) + (0.5 - radius))
        self.first, self.distance = dr.int32_array_t(type(position))(first), position - 0.5 - first

    def tap(self, step: Any) -> tuple[Any, Any, Any]:
        """The pixel, its weight, and whether it exists."""
        pixel = dr.uint32_array_t(type(self.first))(self.first + step)
        weight = self.rfilter._weights(self.distance - step) if self.rfilter else 1.0
        return pixel, weight, pixel < self.length

    def walker(self) -> Callable[[Any, _Visit], Any]:
        """A function that folds a state over the taps."""
        taps = [self.tap(step) for step in range(self.count)] if self.count <= _LONGEST_UNROLLED else []

        def unrolled(state: Any, visit: _Visit) -> Any:
            for tap in taps:
                state = visit(state, *tap)
            return state

        def looped(state: Any, visit: _Visit) -> Any:
            start = type(self.first)(0), state
            return dr.while_loop(
                start, lambda i, _: i < self.count, lambda i, s: (i + 1, visit(s, *self.tap(i)))
            )[1]

        return unrolled if taps else looped

    def total(self) -> Any:
        """Of the weights, also those of pixels that do not exist."""
        return self.walker()(type(self.distance)(0), lambda total, _, weight, __: total + weight)


def fold(x: Axis, y: Axis, active: Any, state: Any, visit: _Visit) -> Any:
    """Visits each pixel of the samples' footprint."""
    along_row = x.walker()

    def visit_row(state: Any, row: Any, row_weight: Any, row_there: Any) -> Any:
        def visit_pixel(state: Any, column: Any, weight: Any, there: Any) -> Any:
            return visit(state, row * x.length + column, row_weight * weight, row_there & there & active)

        return along_row(state, visit_pixel)

    return y.walker()(state, visit_row)
