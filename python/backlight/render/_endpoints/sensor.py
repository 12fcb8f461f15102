"""Sensors, and arrays of them."""

from collections.abc import Mapping
from enum import IntEnum
from fractions import Fraction
from functools import cached_property
from typing import Any

from ... import jit as dr
from .._calls import Reader
from .._core.colour import sample_rgb_spectrum, sample_shifted
from .._core.flags import FilmFlags
from .._core.projection import orthographic_projection, perspective_projection
from .._core.stokes import unpolarized_spectrum
from .._objects import load_dict
from .._types import types
from .adapters import SensorAdapters
from .endpoint import Drawn, Endpoint, EndpointPointers, field_names, read_weighted_light, read_weighted_ray


class _Flags(IntEnum):
    """See `bl_sensor_flags`."""

    USES_POSITION = 1
    USES_APERTURE = 2
    SIGHTS = 4


def _keeping_polarisation(sample: Any, weight: Any) -> tuple[Any, Any]:
    return sample, types.Spectrum(unpolarized_spectrum(weight))


class _SensorMethods:
    """Those of one sensor and of an array of them alike. Positions run from 0 to 1 across the crop window."""

    __slots__ = ()

    def _call(self, method: str, *args: Any, active: Any = True, wavelengths: Any = 550) -> Reader:
        raise NotImplementedError

    def _has_differentials(self) -> bool:
        return True

    def _ray_beside(
        self, step: Any, time: Any, sample1: Any, sample2: Any, sample3: Any, active: Any
    ) -> tuple[Any, Any]:
        """`step` is in pixels."""
        r = self._call("sample_ray", types.Point2f(sample2), types.Point2f(sample3), step, active=active)
        return _keeping_polarisation(*read_weighted_ray(r, time, self._draw_wavelengths(sample1)))

    def sample_ray(
        self, time: Any, sample1: Any, sample2: Any, sample3: Any, active: Any = True
    ) -> tuple[Any, Any]:
        """The ray through the position `sample2` and the point `sample3` of the aperture, and its weight."""
        return self._ray_beside((0.0, 0.0), time, sample1, sample2, sample3, active)

    def sample_ray_differential(
        self, time: Any, sample1: Any, sample2: Any, sample3: Any, active: Any = True
    ) -> tuple[Any, Any]:
        """The same, with the rays of the next pixel across and down."""
        ray, weight = self.sample_ray(time, sample1, sample2, sample3, active)
        ray = types.RayDifferential3f(ray)
        if not self._has_differentials():
            return ray, weight
        across, down = (
            self._ray_beside(step, time, sample1, sample2, sample3, active)[0]
            for step in [(1.0, 0.0), (0.0, 1.0)]
        )
        ray.o_x, ray.o_y, ray.d_x, ray.d_y, ray.has_differentials = across.o, down.o, across.d, down.d, True
        return ray, weight

    def sample_direction(self, it: Any, sample: Any, active: Any = True) -> tuple[Any, Any]:
        """A point of the aperture as seen from `it`, with the pixel in `uv`, and importance over density."""
        r = self._call("sample_direction", it.p, types.Point2f(sample), active=active)
        return _keeping_polarisation(*read_weighted_light(r, it))

    def sample_wavelengths(self, si: Any, sample: Any, active: Any = True) -> tuple[Any, Any]:
        """And its response there over their density."""
        wavelengths, weight = self._draw_wavelengths(sample)
        return types.Wavelength(wavelengths), types.UnpolarizedSpectrum(weight)

    def _draw_wavelengths(self, sample: Any) -> Drawn:
        return sample_rgb_spectrum(sample_shifted(sample)) if types.spectral else ((), 1)


class Sensor(_SensorMethods, Endpoint):
    """A subclass has `sample_ray` or `sample_ray_differential`, and for `ptracer` also `sample_direction`."""

    _kind = "sensor"
    _call = Endpoint._call
    _shutter = 0.0, 0.0
    m_needs_sample_2 = m_needs_sample_3 = True

    def __init__(self, props: Any = None) -> None:
        super().__init__(props)
        if props is not None:
            opens = props.get("shutter_open", 0.0)
            self._shutter = opens, props.get("shutter_close", 0.0) - opens
        if self._shutter[1] < 0:
            raise RuntimeError('"shutter_close" must not come before "shutter_open"')

    @classmethod
    def _class_for(cls, about: Any) -> Any:
        return ProjectiveCamera if "near_clip" in field_names("sensor", about.plugin) else Sensor

    def _traced(self) -> Mapping[str, Any]:
        return SensorAdapters(self).methods(sights=bool(self._flags() & _Flags.SIGHTS))

    def _settle(self) -> None:
        super()._settle()
        uses = _Flags.USES_POSITION * self.m_needs_sample_2 | _Flags.USES_APERTURE * self.m_needs_sample_3
        if types.spectral:
            SensorAdapters(self).check_wavelengths()
        self._set_traits(uses | _Flags.SIGHTS * SensorAdapters(self).can_sight())

    def _draw_wavelengths(self, sample: Any) -> Drawn:
        drawn: Drawn
        if types.spectral and self.film().flags() & FilmFlags.Spectral:
            drawn = self.film()._draw_wavelengths(sample)
        elif types.spectral and (response := self._child("texture")) is not None:
            drawn = response.sample_spectrum(types.SurfaceInteraction3f(), sample_shifted(sample))
        else:
            drawn = super()._draw_wavelengths(sample)
        return drawn

    def _has_differentials(self) -> bool:
        return self._about().plugin not in ("batch", "distant", "irradiancemeter", "radiancemeter")

    def _ray_beside(
        self, step: Any, time: Any, sample1: Any, sample2: Any, sample3: Any, active: Any
    ) -> tuple[Any, Any]:
        if not self._is_plugin() or not any(step):
            return super()._ray_beside(step, time, sample1, sample2, sample3, active)
        position = types.Point2f(sample2) + types.Point2f(step) / types.Point2f(self.film().crop_size())
        return self.sample_ray(time, sample1, position, sample3, active)

    def sample_direction(self, it: Any, sample: Any, active: Any = True) -> tuple[Any, Any]:
        if not self._flags() & _Flags.SIGHTS:
            self._lacks("sample_direction")
        return super().sample_direction(it, sample, active)

    def eval(self, si: Any, active: Any = True) -> Any:
        self._lacks("eval")

    def pdf_direction(self, it: Any, ds: Any, active: Any = True) -> Any:
        self._lacks("pdf_direction")

    def eval_direction(self, it: Any, ds: Any, active: Any = True) -> Any:
        self._lacks("eval_direction")

    @cached_property
    def m_film(self) -> Any:
        """Kept, as it holds the last picture."""
        return self._child("film")

    @cached_property
    def m_sampler(self) -> Any:
        return self._child("sampler")

    def film(self) -> Any:
        return self.m_film

    def sampler(self) -> Any:
        return self.m_sampler

    def shutter_open(self) -> Any:
        return self._shutter[0] if self._is_plugin() else self._read("shutter_open", float)

    def shutter_open_time(self) -> Any:
        return self._shutter[1] if self._is_plugin() else self._read("shutter_open_time", float)

    def needs_sample_2(self) -> bool:
        return bool(self.m_needs_sample_2 if self._is_plugin() else self._flags() & _Flags.USES_POSITION)

    def needs_sample_3(self) -> bool:
        return bool(self.m_needs_sample_3 if self._is_plugin() else self._flags() & _Flags.USES_APERTURE)

    needs_aperture_sample = needs_sample_3

    def bbox(self) -> Any:
        box = super().bbox()
        for member in self._members():
            box.expand(member.bbox())
        return box


class ProjectiveCamera(Sensor):
    def near_clip(self) -> Any:
        return self._read("near_clip", float)

    def far_clip(self) -> Any:
        return self._read("far_clip", float)

    def focus_distance(self) -> Any:
        return self._read("focus_distance", types.Float)

    def bbox(self) -> Any:
        return self._origin_box()

    def projection_transform(self) -> Any:
        """From its own space to the unit cube of its crop window and depth."""
        film, clips = self.film(), (self.near_clip(), self.far_clip())
        window = film.size(), film.crop_size(), film.crop_offset()
        if not self._has_field("x_fov"):
            return orthographic_projection(*window, *clips)
        return perspective_projection(*window, self._read("x_fov", types.Float), *clips)


class SensorPtr(_SensorMethods, EndpointPointers):
    __slots__ = ()
    kind = "sensor"
    _call = EndpointPointers._call

    def _draw_wavelengths(self, sample: Any) -> Drawn:
        drawn = super()._draw_wavelengths(sample)
        places, sensors = self.instances() if types.spectral else (None, [])
        for place, sensor in enumerate(sensors):
            drawn = dr.select(places == place, sensor._draw_wavelengths(sample), drawn)
        return drawn

    def sample_direction(self, it: Any, sample: Any, active: Any = True) -> tuple[Any, Any]:
        """The weight is NaN for a sensor that has no such method."""
        ds, weight = super().sample_direction(it, sample, active)
        lacks = (self != None) & (self._flags() & int(_Flags.SIGHTS) == 0)  # noqa: E711
        return ds, dr.select(lacks & active, dr.nan, weight)


def parse_fov(props: Any, aspect: float) -> Any:
    """The angle across a film of that width over height, in degrees, as a camera would read it."""
    names = ["focal_length", "fov", "fov_axis"] if "fov" in props else ["focal_length"]
    ratio = Fraction(aspect).limit_denominator(int(0xFFFF / max(aspect, 1)))
    film = {"type": "hdrfilm", "width": ratio.numerator, "height": ratio.denominator}
    camera = {"type": "perspective", "film": film} | {name: props[name] for name in names if name in props}
    return load_dict(camera)._read("x_fov", float)
