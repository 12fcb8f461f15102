"""Reflection and refraction."""

from typing import Any

from ... import jit as dr
from .._types import types
from .formulas import formula

__all__ = [
    "fresnel", "fresnel_conductor", "fresnel_diffuse_reflectance", "fresnel_polarized", "reflect", "refract",
]  # fmt: skip


def fresnel(cos_theta_i: Any, eta: Any) -> Any:
    """A dielectric's reflectance, the refracted cosine, and the relative index along the ray and against it.

    `eta` is the index inside over that outside, and a negative cosine arrives from inside.
    """
    return formula("maths.fresnel", "Float Float Float Float", types.Float(cos_theta_i), types.Float(eta))


def fresnel_conductor(cos_theta_i: Any, eta: Any) -> Any:
    return formula("maths.fresnel_conductor", "Float", types.Float(cos_theta_i), types.Complex2f(eta))


def fresnel_polarized(cos_theta_i: Any, eta: Any) -> Any:
    """The complex amplitudes of the reflected s and p waves, and then the last three results of `fresnel`."""
    results = "Complex2f Complex2f Float Complex2f Complex2f"
    return formula("mueller.fresnel", results, types.Float(cos_theta_i), types.Complex2f(eta))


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
