"""The methods of a scene that concern its emitters and sensors."""

from functools import cached_property
from typing import Any

from ... import jit as dr
from .._calls import Reader, call
from .._core.packing import pack_light, pack_light_sample
from .._core.stokes import depolarizer
from .._objects import SceneBase
from .._types import types
from .endpoint import Endpoint, EndpointPointers, draw_evenly, read_weighted_light, read_weighted_ray

_DIGITS = 4096


class SceneLights(SceneBase):
    ray_test: Any

    @cached_property
    def _emitters(self) -> list[Any]:
        return self._objects("emitter")

    @cached_property
    def _environment(self) -> Any:
        return next((emitter for emitter in self._emitters if emitter.is_environment()), None)

    @cached_property
    def _sensors(self) -> list[Any]:
        """Kept, as their films hold the last pictures."""
        return self._objects("sensor")

    def _hand_out(self, endpoint: Any) -> Any:
        """Tells one, an array of them or None, round which scene rays start."""
        EndpointPointers._come_from(self)
        if isinstance(endpoint, Endpoint):
            Endpoint.set_scene(endpoint, self)
        return endpoint

    def _ask_lights(self, entry: str, *args: Any, active: Any, wavelengths: Any = 550) -> Reader:
        return call(entry, *args, scene=self, parts="emitter", active=active, wavelengths=wavelengths)

    def emitters(self) -> list[Any]:
        return [*map(self._hand_out, self._emitters)]

    def emitters_dr(self) -> Any:
        return types.EmitterPtr(self.emitters())._keeping(self) if types.jit else self.emitters()

    def environment(self) -> Any:
        return self._hand_out(self._environment)

    def sensors(self) -> list[Any]:
        return [*map(self._hand_out, self._sensors)]

    def sensors_dr(self) -> Any:
        return types.SensorPtr(self.sensors())._keeping(self) if types.jit else self.sensors()

    def sample_emitter(self, sample: Any, active: Any = True) -> tuple[Any, Any, Any]:
        """A place in `emitters()`, one over its chance, and what is left of the random number."""
        r = self._ask_lights("lights.sample_index", types.Float(sample), active=active)
        return r.uint(), r.float(), r.float()

    def pdf_emitter(self, index: Any, active: Any = True) -> Any:
        return self._ask_lights("lights.chance", types.UInt32(index), active=active).float()

    def sample_emitter_direction(
        self, ref: Any, sample: Any, test_visibility: bool = True, active: Any = True
    ) -> tuple[Any, Any]:
        """A point of a light as seen from `ref`, and radiance over density. Both are 0 in shadow."""
        r = self._ask_lights(
            "lights.sample_direction",
            ref.p,
            types.Point2f(sample),
            active=active,
            wavelengths=ref.wavelengths,
        )
        ds, weight = read_weighted_light(r, ref)
        ds.emitter = self._hand_out(r.pointer("EmitterPtr"))
        if test_visibility and (types.jit or ds.pdf > 0):
            blocked = self.ray_test(ref.spawn_ray_to(ds.p), active=ds.pdf > 0)
            ds.pdf, weight = dr.select(blocked, 0.0, ds.pdf), dr.select(blocked, 0.0, weight)
        return ds, weight

    def pdf_emitter_direction(self, ref: Any, ds: Any, active: Any = True) -> Any:
        return self._ask_lights(
            "lights.pdf_direction", ds.emitter, ref.p, pack_light(ds), active=active
        ).float()

    def eval_emitter_direction(self, ref: Any, ds: Any, active: Any = True) -> Any:
        r = self._ask_lights(
            "emitter.eval_direction",
            ds.emitter,
            ref.p,
            pack_light_sample(ds),
            active=active,
            wavelengths=ref.wavelengths,
        )
        return depolarizer(r.spectrum())

    def sample_emitter_ray(
        self, time: Any, sample1: Any, sample2: Any, sample3: Any, active: Any = True
    ) -> tuple[Any, Any, Any]:
        """A ray that leaves some light, its power over its density, and that light."""
        samples = types.Float(sample1), types.Point2f(sample2), types.Point2f(sample3)
        # The light's own choice leaves no number for the wavelengths but the lower digits of this one.
        drawn = draw_evenly(samples[0] * _DIGITS - dr.floor(samples[0] * _DIGITS))
        r = self._ask_lights("lights.sample_ray", *samples, active=active, wavelengths=drawn[0])
        return *read_weighted_ray(r, time, drawn), self._hand_out(r.pointer("EmitterPtr"))
