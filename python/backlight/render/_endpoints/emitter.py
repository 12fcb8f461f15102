"""Emitters, and arrays of them."""

from collections.abc import Mapping
from math import nan
from typing import Any

from ... import jit as dr
from .._calls import Reader
from .._core.colour import sample_shifted
from .._core.flags import EmitterFlags
from .._core.packing import pack_light, pack_light_sample
from .._core.stokes import depolarizer
from .._types import types
from .adapters import EmitterAdapters
from .endpoint import Drawn, Endpoint, EndpointPointers, draw_evenly, read_weighted_light, read_weighted_ray


class _EmitterMethods:
    """Those of one emitter and of an array of them alike."""

    __slots__ = ()

    def _call(self, method: str, *args: Any, active: Any = True, wavelengths: Any = 550) -> Reader:
        raise NotImplementedError

    def eval(self, si: Any, active: Any = True) -> Any:
        """The radiance that a ray gets where it ends."""
        frame = si.sh_frame.s, si.sh_frame.t, si.sh_frame.n
        r = self._call("eval", si.t, si.p, frame, si.uv, si.wi, active=active, wavelengths=si.wavelengths)
        return depolarizer(r.spectrum())

    def sample_direction(self, it: Any, sample: Any, active: Any = True) -> tuple[Any, Any]:
        """A point of the light as seen from `it`, and its radiance over its density."""
        ds, weight = read_weighted_light(
            self._call(
                "sample_direction", it.p, types.Point2f(sample), active=active, wavelengths=it.wavelengths
            ),
            it,
        )
        ds.emitter = self
        if isinstance(self, Emitter) and self.class_name() == "directionalarea":
            ds.time = 0  # it has no samples at all
        return ds, weight

    def pdf_direction(self, it: Any, ds: Any, active: Any = True) -> Any:
        return self._call("pdf_direction", it.p, pack_light(ds), active=active).float()

    def eval_direction(self, it: Any, ds: Any, active: Any = True) -> Any:
        """The radiance of a sample, or for a delta the irradiance."""
        r = self._call(
            "eval_direction", it.p, pack_light_sample(ds), active=active, wavelengths=it.wavelengths
        )
        return depolarizer(r.spectrum())

    def sample_ray(
        self, time: Any, sample1: Any, sample2: Any, sample3: Any, active: Any = True
    ) -> tuple[Any, Any]:
        """A ray that leaves the light, and its power over its density."""
        drawn = self._draw_wavelengths(sample1)
        r = self._call(
            "sample_ray", types.Point2f(sample2), types.Point2f(sample3), active=active, wavelengths=drawn[0]
        )
        return read_weighted_ray(r, time, drawn)

    def _draw_wavelengths(self, sample: Any) -> Drawn:
        return draw_evenly(sample)

    def _on_point(self, time: Any, active: Any) -> Any:
        ds = self.sample_direction(types.Interaction3f(), 0.5, active)[0]
        return types.PositionSample3f(p=ds.p, n=ds.n, uv=0.5, time=time, pdf=1, delta=True)


def _on_shape(shape: Any, time: Any, sample: Any, active: Any) -> tuple[Any, Any]:
    ps = types.PositionSample3f() if shape is None else shape.sample_position(time, sample, active)
    return ps, dr.select(ps.pdf > 0, dr.rcp(ps.pdf), 0.0)


class Emitter(_EmitterMethods, Endpoint):
    """A subclass sets `m_flags`, and has `sample_direction`. Unless it is a delta it has `eval` and
    `pdf_direction` too."""

    _kind = "emitter"
    _call = Endpoint._call
    m_flags: int = 0
    m_needs_sample_2 = m_needs_sample_3 = True

    def _traced(self) -> Mapping[str, Any]:
        return EmitterAdapters(self).methods()

    def _settle(self) -> None:
        super()._settle()
        self._set_traits(self.m_flags)

    def flags(self, active: Any = True) -> int:
        return int(self.m_flags) if self._is_plugin() else self._flags()

    def is_environment(self) -> bool:
        return self.flags() & (EmitterFlags.Infinite | EmitterFlags.Delta) == EmitterFlags.Infinite

    def sampling_weight(self) -> float:
        return float(self._read("sampling_weight", float))

    def _spectrum(self) -> Any:
        """The texture that gives its light, or None."""
        names = () if self._is_plugin() else filter(self._has_field, ("radiance", "intensity", "irradiance"))
        return next(map(self._child, names), None)

    def _draw_wavelengths(self, sample: Any) -> Drawn:
        texture = self._spectrum() if types.spectral else None
        if texture is None:
            return draw_evenly(sample)
        si = types.SurfaceInteraction3f(wavelengths=texture._draw(sample_shifted(sample)))
        density = texture.pdf_spectrum(si)
        return si.wavelengths, dr.select(density > 0, 1 / density, 0)

    def sample_wavelengths(self, si: Any, sample: Any, active: Any = True) -> tuple[Any, Any]:
        """And its spectrum there over their density."""
        if self._is_plugin():
            self._lacks("sample_wavelengths")
        if (texture := self._spectrum()) is not None:
            return texture.sample_spectrum(si, sample_shifted(sample), active)  # type: ignore[no-any-return]
        si = types.SurfaceInteraction3f(si)
        si.wavelengths, weight = draw_evenly(sample)
        return si.wavelengths, self.eval(si, active) * weight

    def needs_sample_2(self) -> bool:
        return self.m_needs_sample_2

    def needs_sample_3(self) -> bool:
        return self.m_needs_sample_3 and not self.flags() & EmitterFlags.DeltaDirection

    def bbox(self) -> Any:
        return (
            self._origin_box()
            if self.flags() & EmitterFlags.DeltaPosition and not self._is_plugin()
            else super().bbox()
        )

    def sample_position(self, time: Any, sample: Any, active: Any = True) -> tuple[Any, Any]:
        """A point of the light, and one over its density."""
        if self.flags() & EmitterFlags.DeltaPosition:
            return self._on_point(time, active), types.Float(1)
        if not self.flags() & EmitterFlags.Surface:
            self._lacks("sample_position")
        return _on_shape(self.get_shape(), time, sample, active)


class EmitterPtr(_EmitterMethods, EndpointPointers):
    __slots__ = ()
    kind = "emitter"
    _call = EndpointPointers._call

    def flags(self) -> Any:
        return self._flags()

    def is_environment(self) -> Any:
        return self.flags() & (EmitterFlags.Infinite | EmitterFlags.Delta) == int(EmitterFlags.Infinite)

    def sampling_weight(self) -> Any:
        return self._call("sampling_weight").float()

    def sample_position(self, time: Any, sample: Any, active: Any = True) -> tuple[Any, Any]:
        """As in Mitsuba, the weight is NaN for a light that has no position."""
        flags = self.flags()
        is_point, is_far = (
            flags & int(flag) != 0 for flag in (EmitterFlags.DeltaPosition, EmitterFlags.Infinite)
        )
        ps, weight = _on_shape(self.get_shape(), time, sample, active)
        ps[is_point] = self._on_point(time, active)
        return ps, dr.select(active, dr.select(is_point, 1, dr.select(is_far, nan, weight)), 0)
