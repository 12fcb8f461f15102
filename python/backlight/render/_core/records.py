"""What sampling a shape, a light or a BSDF gives, and what a BSDF is asked for."""

from typing import Any

from ... import jit as dr
from .flags import BSDFFlags, TransportMode
from .interaction import SurfaceInteraction3f
from .struct import Struct, describe, field

__all__ = ["BSDFContext", "BSDFSample3f", "DirectionSample3f", "PositionSample3f"]

EVERY_COMPONENT = 0xFFFFFFFF


class PositionSample3f(Struct):
    """Also made from a `SurfaceInteraction3f`, whose shading normal it takes."""

    p = field("Point3f")
    n = field("Normal3f")
    uv = field("Point2f")
    time = field("Float")
    pdf = field("Float")
    delta = field("Bool")

    def __init__(self, *values: Any, **named: Any) -> None:
        si = named.pop("si", values[0] if values else None)
        if isinstance(si, SurfaceInteraction3f):
            values = si.p, si.sh_frame.n, si.uv, si.time
        super().__init__(*values, **named)


class DirectionSample3f(PositionSample3f):
    """Also made as `(scene, si, ref)`: the point `si`, and its emitter, as seen from `ref`."""

    d = field("Vector3f")
    dist = field("Float")
    emitter = field("EmitterPtr")

    def __init__(self, *values: Any, **named: Any) -> None:
        if "ref" in named or (len(values) == 3 and isinstance(values[1], Struct)):
            self._look(*values, **named)
        else:
            super().__init__(*values, **named)

    def _look(self, scene: Any, si: Any, ref: Any) -> None:
        super().__init__(si)
        offset = si.p - ref.p
        self.dist = dr.norm(offset)
        self.d = dr.select(si.is_valid(), offset / self.dist, -si.wi)
        self.emitter = si.emitter(scene)


class BSDFSample3f(Struct):
    """Also made from `wo` alone, and then `eta` is 1."""

    wo = field("Vector3f")
    pdf = field("Float")
    eta = field("Float")
    sampled_type = field("UInt32")
    sampled_component = field("UInt32")

    def __init__(self, *values: Any, **named: Any) -> None:
        if len(values) + len(named) == 1 and not (values and isinstance(values[0], Struct)):
            named = {"eta": 1, "sampled_component": EVERY_COMPONENT} | named
        super().__init__(*values, **named)


class BSDFContext:
    """Which lobes of a BSDF are asked for, and what the path carries."""

    def __init__(
        self,
        mode: TransportMode = TransportMode.Radiance,
        type_mask: int = BSDFFlags.All,
        component: int | None = None,
    ) -> None:
        self.mode, self.type_mask = mode, int(type_mask)
        self.component = EVERY_COMPONENT if component is None else component & EVERY_COMPONENT

    def reverse(self) -> None:
        self.mode = TransportMode(1 - self.mode.value)

    def is_enabled(self, type: int, component: int = 0) -> bool:
        return self.type_mask & type == type and self.component in (EVERY_COMPONENT, component)

    def __repr__(self) -> str:
        component = "all" if self.component == EVERY_COMPONENT else self.component
        return describe(
            "BSDFContext", mode=self.mode.name, type_mask=hex(self.type_mask), component=component
        )
