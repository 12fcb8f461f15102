"""Reflection, refraction and colour."""

from typing import Any

from ... import jit as dr
from .._types import SCALAR, types
from .formulas import formula

__all__ = [
    "depolarizer", "fresnel", "fresnel_conductor", "fresnel_diffuse_reflectance", "luminance", "reflect",
    "refract", "srgb_to_xyz", "unpolarized_spectrum", "xyz_to_srgb",
]  # fmt: skip

_TO_XYZ = (0.412453, 0.357580, 0.180423), (0.212671, 0.715160, 0.072169), (0.019334, 0.119193, 0.950227)


def fresnel(cos_theta_i: Any, eta: Any) -> Any:
    """A dielectric's reflectance, the refracted cosine, and the relative index along the ray and against it.

    `eta` is the index inside over that outside, and a negative cosine arrives from inside.
    """
    return formula("maths.fresnel", "Float Float Float Float", types.Float(cos_theta_i), types.Float(eta))


def fresnel_conductor(cos_theta_i: Any, eta: Any) -> Any:
    return formula("maths.fresnel_conductor", "Float", types.Float(cos_theta_i), types.Complex2f(eta))


def fresnel_diffuse_reflectance(eta: Any) -> Any:
    """The mean of `fresnel` over diffuse light from outside."""
    return formula("maths.fresnel_diffuse", "Float", types.Float(eta))


def reflect(wi: Any, m: Any = (0, 0, 1)) -> Any:
    """The mirror image of `wi` about the normal `m`."""
    return formula("maths.reflect", "Vector3f", types.Vector3f(wi), types.Vector3f(m))


def refract(wi: Any, *args: Any, **named: Any) -> Any:
    """`(wi, cos_theta_t, eta_ti)` or `(wi, m, cos_theta_t, eta_ti)`, with what `fresnel` gave."""
    normal = () if len(args) + len(named) > 2 else ((0, 0, 1),)
    return _refract(types.Vector3f(wi), *normal, *args, **named)


def _refract(wi: Any, m: Any, cos_theta_t: Any, eta_ti: Any) -> Any:
    m = types.Vector3f(m)
    return m * cos_theta_t - (wi - m * dr.dot(wi, m)) * eta_ti


def luminance(c: Any, wavelengths: Any = None, active: Any = True) -> Any:
    """The Y of a linear sRGB colour."""
    return formula("maths.luminance", "Float", types.Color3f(c))


def srgb_to_xyz(rgb: Any, active: Any = True) -> Any:
    return types.Color3f(SCALAR.Matrix3f(_TO_XYZ) @ types.Color3f(rgb))


def xyz_to_srgb(rgb: Any, active: Any = True) -> Any:
    return types.Color3f(dr.inverse(SCALAR.Matrix3f(_TO_XYZ)) @ types.Color3f(rgb))


def unpolarized_spectrum(value: Any, /) -> Any:
    """In RGB a spectrum has no polarisation to lose."""
    return types.Spectrum(value)


depolarizer = unpolarized_spectrum
