"""Orthonormal frames, and the angles of a direction inside one."""

from typing import Any

from ... import jit as dr
from .._types import types
from .formulas import formula
from .struct import Struct, field

__all__ = ["Frame3f", "coordinate_system", "dir_to_sph", "sph_to_dir"]

_AT_POLE = 4 * 2.0**-24


def coordinate_system(n: Any) -> tuple[Any, Any]:
    """Two vectors that make a right-handed orthonormal basis with the unit vector `n`."""
    s, t = formula("maths.frame_around", "Vector3f Vector3f", types.Vector3f(n))
    return s, t


def sph_to_dir(theta: Any, phi: Any) -> Any:
    return types.Vector3f(dr.sphdir(types.Float(theta), types.Float(phi)))


def dir_to_sph(v: Any) -> Any:
    """The angles θ from the z axis and φ round it."""
    x, y, z = types.Vector3f(v)
    return types.Point2f(dr.atan2(dr.sqrt(x * x + y * y), z), dr.atan2(y, x))


def _over(a: Any, b: Any) -> Any:
    """Python's own numbers would raise at zero."""
    return a * dr.rcp(b)


class Frame3f(Struct):
    """Made from its three axes, or from the normal alone. The static methods take local unit vectors."""

    s = field("Vector3f")
    t = field("Vector3f")
    n = field("Normal3f")

    def __init__(self, *values: Any, **named: Any) -> None:
        if len(values) == 1 and not isinstance(values[0], Struct):
            values = (*coordinate_system(values[0]), values[0])
        super().__init__(*values, **named)

    def to_local(self, v: Any) -> Any:
        v = self.types.Vector3f(v)
        return v._of([dr.dot(v, axis) for axis in (self.s, self.t, self.n)])

    def to_world(self, v: Any) -> Any:
        x, y, z = self.types.Vector3f(v)
        return self.n * z + self.t * y + self.s * x

    def __eq__(self, other: object) -> Any:
        if not isinstance(other, Frame3f):
            return NotImplemented
        return dr.all((self.s == other.s) & (self.t == other.t) & (self.n == other.n))

    def __ne__(self, other: object) -> Any:
        same = self == other
        return not same if isinstance(same, bool) else ~same

    @staticmethod
    def cos_theta(v: Any) -> Any:
        return types.Float(v[2])

    @staticmethod
    def cos_theta_2(v: Any) -> Any:
        return dr.square(Frame3f.cos_theta(v))

    @staticmethod
    def sin_theta_2(v: Any) -> Any:
        return types.Float(v[0] * v[0] + v[1] * v[1])

    @staticmethod
    def sin_theta(v: Any) -> Any:
        return dr.safe_sqrt(Frame3f.sin_theta_2(v))

    @staticmethod
    def tan_theta(v: Any) -> Any:
        return _over(Frame3f.sin_theta(v), Frame3f.cos_theta(v))

    @staticmethod
    def tan_theta_2(v: Any) -> Any:
        return _over(Frame3f.sin_theta_2(v), Frame3f.cos_theta_2(v))

    @staticmethod
    def sincos_phi(v: Any) -> tuple[Any, Any]:
        """At the poles φ is 0."""
        square = Frame3f.sin_theta_2(v)
        at_pole, scale = square <= _AT_POLE, dr.rsqrt(dr.maximum(square, _AT_POLE))
        sine, cosine = (dr.clip(x * scale, -1, 1) for x in (v[1], v[0]))
        return dr.select(at_pole, 0.0, sine), dr.select(at_pole, 1.0, cosine)

    @staticmethod
    def sincos_phi_2(v: Any) -> tuple[Any, Any]:
        sine, cosine = Frame3f.sincos_phi(v)
        return sine * sine, cosine * cosine

    @staticmethod
    def sin_phi(v: Any) -> Any:
        return Frame3f.sincos_phi(v)[0]

    @staticmethod
    def cos_phi(v: Any) -> Any:
        return Frame3f.sincos_phi(v)[1]

    @staticmethod
    def sin_phi_2(v: Any) -> Any:
        return dr.square(Frame3f.sin_phi(v))

    @staticmethod
    def cos_phi_2(v: Any) -> Any:
        return dr.square(Frame3f.cos_phi(v))
