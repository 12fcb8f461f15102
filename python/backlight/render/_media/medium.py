"""Media: `src/plugins/interfaces/medium.h` as Mitsuba's classes."""

from collections.abc import Mapping
from enum import IntEnum
from functools import partial
from math import inf
from typing import Any

from ... import jit as dr
from .._calls import Pointers, Reader, call, pack_spectrum
from .._core.packing import pack_ray, read_ray
from .._materials.entries import missing
from .._objects import Object, Properties
from .._types import types
from .phase import trace_eval, trace_sample
from .records import pack_speck, read_speck


class _Flags(IntEnum):
    """See `bl_medium_flags`."""

    HOMOGENEOUS = 1
    SPECTRAL = 2
    SAMPLES_LIGHTS = 4


class _Methods:
    """Of one medium, or an array of them."""

    __slots__ = ()

    def _flags(self) -> Any:
        raise NotImplementedError

    def _call(self, name: str, method: str, *args: Any, **options: Any) -> Reader:
        """`method` is what a plugin in Python has in place of the entry."""
        return call("medium." + name, *args, on=self, **options)

    def _lanes(self, active: Any) -> Any:
        return active

    def is_homogeneous(self) -> Any:
        return self._flags() & int(_Flags.HOMOGENEOUS) != 0

    def has_spectral_extinction(self) -> Any:
        return self._flags() & int(_Flags.SPECTRAL) != 0

    def use_emitter_sampling(self) -> Any:
        return self._flags() & int(_Flags.SAMPLES_LIGHTS) != 0

    def intersect_aabb(self, ray: Any) -> tuple[Any, Any, Any]:
        """Whether the ray's line meets its box, and between which distances."""
        r = self._call("stretch", "intersect_aabb", pack_ray(ray))
        return r.bool(), r.float(), r.float()

    def get_majorant(self, mi: Any, active: Any = True) -> Any:
        """A bound on the extinction in the whole medium."""
        return self._call(
            "majorant", "get_majorant", pack_speck(mi), active=active, wavelengths=mi.wavelengths
        ).spectrum()

    def get_scattering_coefficients(self, mi: Any, active: Any = True) -> tuple[Any, Any, Any]:
        """Scattering, what extinction lacks of the majorant, and extinction."""
        r = self._call(
            "coefficients",
            "get_scattering_coefficients",
            pack_speck(mi),
            active=active,
            wavelengths=mi.wavelengths,
        )
        return r.spectrum(), r.spectrum(), r.spectrum()

    def sample_interaction(self, ray: Any, sample: Any, channel: Any, active: Any = True) -> Any:
        """The next collision, real or null, by one channel of the majorant. Invalid if there is none."""
        mei = types.MediumInteraction3f(
            p=ray.o, wi=-ray.d, time=ray.time, wavelengths=ray.wavelengths, medium=self
        )
        mei.sh_frame, mei._owner = types.Frame3f(mei.wi), self
        meets, near, far = self.intersect_aabb(ray)
        active = self._lanes(active) & meets
        mei.combined_extinction = self.get_majorant(mei, active)
        span = types.Float(near), types.Float(far), ray.maxt
        rates = pack_spectrum(mei.combined_extinction)
        r = call("medium.flight", span, rates, types.Float(sample), types.UInt32(channel), active=active)
        mei.mint, distance, collides = r.float(), r.float(), r.bool()
        mei.t, mei.p = dr.select(collides, distance, inf), ray(distance)
        mei.sigma_s, mei.sigma_n, mei.sigma_t = self.get_scattering_coefficients(mei, collides)
        return mei

    def transmittance_eval_pdf(self, mi: Any, si: Any, active: Any = True) -> tuple[Any, Any]:
        """The majorant's transmittance as far as the nearer of the two, and the density of stopping there."""
        rates = pack_spectrum(mi.combined_extinction)
        r = call("medium.transmittance", mi.mint, mi.t, si.t, rates, active=self._lanes(active))
        return r.spectrum(), r.spectrum()


class Medium(_Methods, Object):
    """A subclass has `intersect_aabb`, `get_majorant` and `get_scattering_coefficients`."""

    _kind = "medium"

    def __init__(self, props: Properties | None = None) -> None:
        super().__init__(props)
        self.m_is_homogeneous, self.m_has_spectral_extinction = False, True
        self.m_sample_emitters = True if props is None else props.get("sample_emitters", True)

    def _flags(self) -> int:
        if not self._is_plugin():
            return self._about().flags
        traits = self.m_is_homogeneous, self.m_has_spectral_extinction, self.m_sample_emitters
        return sum(flag for flag, has in zip(_Flags, traits, strict=True) if has)

    def _call(self, name: str, method: str, *args: Any, **options: Any) -> Reader:
        if self._is_plugin():
            raise missing(self, method)
        return super()._call(name, method, *args, **options)

    def phase_function(self) -> Any:
        return self._child("phase_function")

    def _settle(self) -> None:
        super()._settle()
        self._set_traits(self._flags())

    def _traced(self) -> Mapping[str, Any]:
        def coefficient(which: int, r: Reader) -> Any:
            return pack_spectrum(self.get_scattering_coefficients(read_speck(r)[0], types.Bool(True))[which])

        def stretch(r: Reader) -> Any:
            meets, near, far = self.intersect_aabb(read_ray(r))
            return dr.select(types.Bool(meets), types.Float(near), inf), dr.select(
                meets, types.Float(far), -inf
            )

        return {
            "scattering": partial(coefficient, 0),
            "extinction": partial(coefficient, 2),
            "majorant": lambda r: pack_spectrum(self.get_majorant(read_speck(r)[0], types.Bool(True))),
            "stretch": stretch,
            "eval_phase": partial(trace_eval, self.phase_function()),
            "sample_phase": partial(trace_sample, self.phase_function()),
            "samples_lights": lambda r: bool(self.m_sample_emitters),
        }


class MediumPtr(_Methods, Pointers):
    __slots__ = ()
    kind = "medium"
    _flags = Pointers._flags

    def _lanes(self, active: Any) -> Any:
        return (self != None) & active  # noqa: E711

    def intersect_aabb(self, ray: Any) -> tuple[Any, Any, Any]:
        meets, near, far = super().intersect_aabb(ray)
        return self._lanes(meets), near, far

    def phase_function(self) -> Any:
        return self._related("phase", "PhaseFunctionPtr")
