"""Where samples lie. `map_forward` takes a rectangle there and keeps areas; `map_backward` undoes it."""

from collections.abc import Sequence
from math import pi
from typing import Any

from ... import jit as dr
from .._types import SCALAR, types


class PlanarDomain:
    def __init__(self, bounds: Any = None) -> None:
        self._bounds = SCALAR.BoundingBox2f(-1, 1) if bounds is None else bounds

    def bounds(self) -> Any:
        return self._bounds

    def aspect(self) -> float | None:
        """Rows for each column of the table, or None for a single row."""
        width, height = self._bounds.extents()
        return float(width / height)

    def map_forward(self, p: Any) -> Any:
        return p

    def map_backward(self, p: Any) -> Any:
        return p


class LineDomain(PlanarDomain):
    def __init__(self, bounds: Sequence[float] = (-1, 1)) -> None:
        super().__init__(SCALAR.BoundingBox2f((bounds[0], -0.5), (bounds[1], 0.5)))

    def aspect(self) -> None:
        return None

    def map_forward(self, p: Any) -> Any:
        return p.x

    def map_backward(self, p: Any) -> Any:
        return types.Vector2f(p.x if dr.depth_v(p) == 2 else p, 0)


class SphericalDomain(PlanarDomain):
    """The unit sphere, by φ and -cos θ."""

    def __init__(self) -> None:
        super().__init__(SCALAR.BoundingBox2f((-pi, -1), (pi, 1)))

    def aspect(self) -> float:
        return 2

    def map_forward(self, p: Any) -> Any:
        radius = dr.safe_sqrt((1 - p.y) * (1 + p.y))
        return types.Vector3f(radius * dr.cos(p.x), radius * dr.sin(p.x), -p.y)

    def map_backward(self, p: Any) -> Any:
        return types.Vector2f(dr.atan2(p.y, p.x), -p.z)
