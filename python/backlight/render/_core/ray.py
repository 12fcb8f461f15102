"""Rays."""

from typing import Any, Self

from ... import jit as dr
from .struct import Struct, field

__all__ = ["Ray2f", "Ray3f", "RayDifferential3f"]

LARGEST = (2 - 2.0**-23) * 2.0**127
RAY_EPSILON = 1500 * 2.0**-24
SHADOW_EPSILON = 10 * RAY_EPSILON


class _Ray(Struct):
    """Made as `(o, d, time=0, wavelengths=())`, `(o, d, maxt, time, wavelengths)` or `(other, maxt)`."""

    o: Any
    d: Any

    def __init__(self, *values: Any, **named: Any) -> None:
        if "other" in named:
            values = (named.pop("other"), *values)
        if len(values) == 2 and isinstance(values[0], _Ray):
            named["maxt"] = values[-1]
            values = values[:1]
        elif len(values) + len(named) < 5 and "time" not in named:
            named |= zip(("time", "wavelengths"), values[2:], strict=False)
            values = values[:2]
        super().__init__(*values, **named)

    def __call__(self, t: Any) -> Any:
        """The point at that distance."""
        return type(self.o)(dr.fma(self.d, t, self.o))

    def reverse(self) -> Self:
        return type(self)(self, d=-self.d)


class Ray2f(_Ray):
    o = field("Point2f")
    d = field("Vector2f")
    maxt = field("Float", LARGEST)
    time = field("Float")
    wavelengths = field("Wavelength")


class Ray3f(_Ray):
    o = field("Point3f")
    d = field("Vector3f")
    maxt = field("Float", LARGEST)
    time = field("Float")
    wavelengths = field("Wavelength")


class RayDifferential3f(Ray3f):
    """A ray and its neighbours one pixel away in x and y."""

    o_x = field("Point3f")
    o_y = field("Point3f")
    d_x = field("Vector3f")
    d_y = field("Vector3f")
    has_differentials = False

    def assign(self, other: Struct) -> None:
        super().assign(other)
        self.has_differentials = getattr(other, "has_differentials", False)

    def scale_differential(self, amount: Any) -> None:
        self.o_x, self.o_y = (dr.lerp(self.o, o, amount) for o in (self.o_x, self.o_y))
        self.d_x, self.d_y = (dr.lerp(self.d, d, amount) for d in (self.d_x, self.d_y))
