"""A point of a medium, and what a phase function is asked for there."""

from enum import IntEnum
from typing import Any

from .._calls import Reader
from .._core import Interaction3f, TransportMode
from .._core.records import EVERY_COMPONENT
from .._core.struct import describe, field
from .._types import types


class PhaseFunctionFlags(IntEnum):
    Empty = 0
    Isotropic = 0x1
    Anisotropic = 0x2
    Microflake = 0x4


class PhaseFunctionContext:
    """The built-in phase functions look only at `component`."""

    def __init__(self, sampler: Any = None, mode: TransportMode = TransportMode.Radiance) -> None:
        self.sampler, self.mode = sampler, mode
        self.type_mask, self.component = sum(PhaseFunctionFlags), EVERY_COMPONENT

    def reverse(self) -> None:
        self.mode = TransportMode(1 - self.mode.value)

    def __repr__(self) -> str:
        component = "all" if self.component == EVERY_COMPONENT else self.component
        return describe("PhaseFunctionContext", mode=self.mode.name.lower(), component=component)


class MediumInteraction3f(Interaction3f):
    """Unlike a surface's, its `wi` is in the world."""

    medium = field("MediumPtr")
    sh_frame = field("Frame3f")
    wi = field("Vector3f")
    sigma_s = field("UnpolarizedSpectrum")
    sigma_n = field("UnpolarizedSpectrum")
    sigma_t = field("UnpolarizedSpectrum")
    combined_extinction = field("UnpolarizedSpectrum")
    mint = field("Float")

    def to_local(self, v: Any) -> Any:
        return self.sh_frame.to_local(v)

    def to_world(self, v: Any) -> Any:
        return self.sh_frame.to_world(v)


def pack_speck(mei: Any, ctx: PhaseFunctionContext | None = None) -> tuple[Any, ...]:
    """As a `bl_speck`."""
    return mei.p, mei.wi, 0 if ctx is None else (ctx.component + 1) & EVERY_COMPONENT


def read_speck(r: Reader) -> tuple[Any, Any]:
    """The interaction, and one more than the component that is asked for."""
    p, wi, only = r.vector(types.Point3f), r.vector(types.Vector3f), r.uint()
    mei = types.MediumInteraction3f(t=0, p=p, wi=wi, sh_frame=types.Frame3f(wi), wavelengths=r.wavelengths())
    return mei, only
