"""Each adapter gives the `sample_func` and `pdf_func` of an object.

`extra` is its whole dictionary, or the XML of its properties with a % format for any further arguments.
"""

from collections.abc import Callable
from functools import cache
from math import cos, radians, sin
from typing import Any

from ... import jit as dr
from .._types import types

Pair = tuple[Callable[..., Any], Callable[..., Any]]


def _loader(tag: str, plugin: str, extra: str | dict[str, Any]) -> Callable[..., Any]:
    @cache
    def load(*args: Any) -> Any:
        if isinstance(extra, dict):
            return types.load_dict({"type": plugin} | extra)
        return types.load_string(f'<{tag} version="3.0.0" type="{plugin}">{extra % args}</{tag}>')

    if isinstance(extra, dict) and extra.get("type", plugin) != plugin:
        raise ValueError(f"the dictionary describes a {extra['type']!r}, not a {plugin!r}")
    return load


def BSDFAdapter(
    bsdf_type: str, extra: str | dict[str, Any], wi: Any = (0, 0, 1), uv: Any = (0.5, 0.5), ctx: Any = None
) -> Pair:
    """It takes three numbers a sample."""
    load, context = _loader("bsdf", bsdf_type, extra), ctx or types.BSDFContext()

    def sample(u: Any, *args: Any) -> tuple[Any, Any]:
        bs, weight = load(*args).sample(context, types.SurfaceInteraction3f(wi=wi, uv=uv), u[0], [u[1], u[2]])
        return bs.wo, types.Float(dr.any(weight != 0))

    def pdf(wo: Any, *args: Any) -> Any:
        return load(*args).pdf(context, types.SurfaceInteraction3f(wi=wi, uv=uv), wo)

    return sample, pdf


def PhaseFunctionAdapter(
    phase_type: str, extra: str | dict[str, Any], wi: Any = (0, 0, 1), ctx: Any = None
) -> Pair:
    """It takes three numbers a sample."""
    load, context = _loader("phase", phase_type, extra), ctx or types.PhaseFunctionContext()

    def place() -> Any:
        return types.MediumInteraction3f(wi=wi, sh_frame=types.Frame3f(types.Vector3f(wi)))

    def sample(u: Any, *args: Any) -> tuple[Any, Any]:
        wo, _, density = load(*args).sample(context, place(), u[0], [u[1], u[2]])
        return wo, types.Float(density != 0)

    def pdf(wo: Any, *args: Any) -> Any:
        return load(*args).eval_pdf(context, place(), wo)[1]

    return sample, pdf


def EmitterAdapter(emitter_type: str, extra: str | dict[str, Any]) -> Pair:
    """For the directions in which the origin sees it."""
    load = _loader("emitter", emitter_type, extra)

    def sample(u: Any, *args: Any) -> Any:
        return load(*args).sample_direction(types.Interaction3f(), u)[0].d

    def pdf(d: Any, *args: Any) -> Any:
        return load(*args).pdf_direction(types.Interaction3f(), types.DirectionSample3f(d=d))

    return sample, pdf


def MicrofacetAdapter(md_type: Any, alpha: Any, sample_visible: bool = False) -> Pair:
    """A further argument is the angle of incidence, in degrees."""
    normals = types.MicrofacetDistribution(md_type, alpha, sample_visible)

    def incident(angle: float) -> list[float]:
        return [sin(radians(angle)), 0, cos(radians(angle))]

    return (
        lambda u, angle=0: normals.sample(incident(angle), u)[0],
        lambda m, angle=0: normals.pdf(incident(angle), m),
    )


def SpectrumAdapter(value: Any) -> Pair:
    """For the first wavelength of a texture, or of its XML with a % format for any further arguments."""

    @cache
    def load(*args: Any) -> Any:
        return types.load_string(value % args) if isinstance(value, str) else value

    def sample(u: Any, *args: Any) -> Any:
        return types.Vector1f(load(*args).sample_spectrum(types.SurfaceInteraction3f(), u[0])[0][0])

    def pdf(nm: Any, *args: Any) -> Any:
        return load(*args).pdf_spectrum(types.SurfaceInteraction3f(wavelengths=nm[0]))[0]

    return sample, pdf
