"""Bounding boxes and spheres."""

import re
from math import inf
from typing import Any

from ... import jit as dr
from .struct import Struct, field

__all__ = ["BoundingBox2f", "BoundingBox3f", "BoundingSphere3f"]


def _within(a: Any, b: Any, strict: bool = False) -> Any:
    return dr.all(a < b if strict else a <= b)


class _Bounds(Struct):
    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Struct) or other.DRJIT_STRUCT.keys() != self.DRJIT_STRUCT.keys():
            return NotImplemented
        return all(
            dr.all(getattr(self, name) == getattr(other, name), axis=None) for name in self.DRJIT_STRUCT
        )

    def _text(self, fault: str | None) -> str:
        rows = ",\n".join(
            f"  {name} = {re.sub(r'[.]0$', '', str(getattr(self, name)))}" for name in self.DRJIT_STRUCT
        )
        return type(self).__name__.removeprefix("Scalar") + (f"[{fault}]" if fault else f"[\n{rows}\n]")


class _Box(_Bounds):
    """Made from its two corners or from one point. A new one is invalid, until it is expanded."""

    min: Any
    max: Any

    def __init__(self, *values: Any, **named: Any) -> None:
        values = (named.pop("p"),) if "p" in named else values
        is_point = len(values) == 1 and not named and not isinstance(values[0], Struct)
        super().__init__(*(values * 2 if is_point else values), **named)

    def __repr__(self) -> str:
        return self._text(None if dr.all(self.valid()) else "invalid")

    def _corners(self, other: Any) -> tuple[Any, Any]:
        if isinstance(other, _Box):
            return other.min, other.max
        point = other if dr.is_jit_v(other) and dr.depth_v(other) == 2 else type(self.min)(other)
        return point, point

    def valid(self) -> Any:
        return _within(self.min, self.max)

    def collapsed(self) -> Any:
        return dr.any(self.min == self.max)

    def center(self) -> Any:
        return (self.min + self.max) * 0.5

    def extents(self) -> Any:
        return getattr(self.types, f"Vector{len(self.min)}f")(self.max - self.min)

    def _first_axis(self, extent: Any) -> Any:
        found = self.types.UInt32(0)
        for axis, length in reversed(list(enumerate(self.extents()))):
            found = dr.select(length == extent, axis, found)
        return found

    def major_axis(self) -> Any:
        return self._first_axis(dr.max(self.extents()))

    def minor_axis(self) -> Any:
        return self._first_axis(dr.min(self.extents()))

    def corner(self, index: int) -> Any:
        """Bit k of the index chooses the upper end of axis k."""
        return type(self.min)([(self.max if index >> k & 1 else self.min)[k] for k in range(len(self.min))])

    def volume(self) -> Any:
        return dr.prod(self.extents())

    def contains(self, p: Any, strict: bool = False) -> Any:
        """For a point or a box. With `strict` the boundary is outside."""
        low, high = self._corners(p)
        return _within(self.min, low, strict) & _within(high, self.max, strict)

    def overlaps(self, bbox: Any, strict: bool = False) -> Any:
        return _within(bbox.min, self.max, strict) & _within(self.min, bbox.max, strict)

    def squared_distance(self, other: Any) -> Any:
        low, high = self._corners(other)
        return dr.squared_norm(dr.maximum(dr.maximum(self.min - high, low - self.max), 0))

    def distance(self, other: Any) -> Any:
        return dr.sqrt(self.squared_distance(other))

    def reset(self) -> None:
        self.min, self.max = inf, -inf

    def clip(self, bbox: Any) -> None:
        self.min, self.max = dr.maximum(self.min, bbox.min), dr.minimum(self.max, bbox.max)

    def expand(self, other: Any) -> None:
        """To hold a point or a box."""
        low, high = self._corners(other)
        self.min, self.max = dr.minimum(self.min, low), dr.maximum(self.max, high)

    def merge(self, other: Any) -> Any:
        merged = type(self)(self)
        merged.expand(other)
        return merged


class BoundingBox2f(_Box):
    min = field("Point2f", inf)
    max = field("Point2f", -inf)

    def surface_area(self) -> Any:
        return 2 * dr.sum(self.extents())


class BoundingBox3f(_Box):
    min = field("Point3f", inf)
    max = field("Point3f", -inf)

    def surface_area(self) -> Any:
        x, y, z = self.extents()
        return 2 * (x * y + y * z + z * x)

    def bounding_sphere(self) -> Any:
        return self.types.BoundingSphere3f(self.center(), dr.norm(self.max - self.center()))

    def ray_intersect(self, ray: Any) -> tuple[Any, Any, Any]:
        """Whether the ray's whole line meets it, and the distances at which that enters and leaves."""
        moves, slowness = ray.d != 0, dr.rcp(ray.d)
        a, b = (self.min - ray.o) * slowness, (self.max - ray.o) * slowness
        near = dr.max(dr.select(moves, dr.minimum(a, b), -inf))
        far = dr.min(dr.select(moves, dr.maximum(a, b), inf))
        return dr.all(moves | ((self.min <= ray.o) & (ray.o <= self.max))) & (near <= far), near, far


class BoundingSphere3f(_Bounds):
    center = field("Point3f")
    radius = field("Float")

    def __repr__(self) -> str:
        return self._text("empty" if dr.all(self.empty()) else None)

    def empty(self) -> Any:
        return self.radius <= 0

    def contains(self, p: Any, strict: bool = False) -> Any:
        square, limit = dr.squared_norm(self.center - p), dr.square(self.radius)
        return square < limit if strict else square <= limit

    def expand(self, p: Any) -> None:
        self.radius = dr.maximum(self.radius, dr.norm(self.center - p))

    def ray_intersect(self, ray: Any) -> tuple[Any, Any, Any]:
        """As for a box."""
        offset, slowness = self.center - ray.o, dr.rcp(dr.squared_norm(ray.d))
        middle = dr.dot(offset, ray.d) * slowness
        square = (dr.square(self.radius) - dr.squared_norm(offset - ray.d * middle)) * slowness
        half = dr.safe_sqrt(square)
        return square >= 0, middle - half, middle + half
