"""Emitters and sensors written with Mitsuba's methods, as the methods of `plugins/interfaces`."""

from math import inf
from typing import Any

from ... import jit as dr
from .._calls import Reader, pack_spectrum
from .._calls.reader import array_family
from .._calls.tracing import Adapter
from .._core.flags import EmitterFlags
from .._core.packing import pack_light_sample, pack_ray, read_light
from .._types import types


def _works(plugin: Any, method: str, *args: Any) -> bool:
    """Whether it has a working version of a method that it can do without.

    Mitsuba runs such a method only when an integrator asks for it, so plugins often leave a stub that fails.
    """
    known = vars(plugin).setdefault("_working", {})
    if method not in known:
        try:
            known[method] = getattr(plugin, method)(*args, types.Bool(True)) is not None
        except Exception:
            known[method] = False
    return bool(known[method])


def _middle() -> Any:
    return types.Point2f(0.5)


def _at(p: Any, wavelengths: Any = 550) -> Any:
    return types.Interaction3f(t=0, p=p, wavelengths=wavelengths)


class EmitterAdapters:
    def __init__(self, emitter: Any) -> None:
        self.emitter, self.flags = emitter, emitter.flags()
        self.weight = dr.opaque(array_family().Float, emitter.sampling_weight())

    def methods(self) -> dict[str, Adapter]:
        found: dict[str, Adapter] = {"sampling_weight": lambda r: self.weight}
        zero, is_delta = types.Float(0), self.flags & EmitterFlags.Delta
        # Its own rays would have wavelengths of their own.
        emits = not types.spectral and _works(self.emitter, "sample_ray", zero, zero, _middle(), _middle())
        if emits:
            found["emit"] = self.emit
        if is_delta and emits and not _works(self.emitter, "sample_direction", _at(0), _middle()):
            return found
        found["illuminate"] = self.illuminate
        found["eval"] = self.eval
        found["meet"] = self.miss if is_delta else self.meet
        return found

    def radiance(self, ds: Any, r: Reader) -> Any:
        si = types.SurfaceInteraction3f(ds, r.wavelengths())
        if self.flags & EmitterFlags.Infinite:
            si.t, si.wi = inf, -ds.d
        else:
            si.t, si.wi, si.shape = ds.dist, si.to_local(-ds.d), self.emitter.get_shape()
        return pack_spectrum(self.emitter.eval(si, types.Bool(True)))

    def sample(self, it: Any, u: Any) -> tuple[Any, Any]:
        ds, weight = self.emitter.sample_direction(it, u, types.Bool(True))
        return ds, pack_spectrum(weight * ds.pdf)

    def illuminate(self, r: Reader) -> Any:
        ds, radiance = self.sample(_at(r.vector(types.Point3f), r.wavelengths()), r.vector(types.Point2f))
        ds = types.DirectionSample3f(ds)
        if self.flags & EmitterFlags.Infinite:
            ds.dist = inf
        return pack_light_sample(ds), radiance

    def meet(self, r: Reader) -> Any:
        it, ds = _at(r.vector(types.Point3f), r.wavelengths()), read_light(r)
        ds.emitter = self.emitter
        return self.radiance(ds, r), types.Float(self.emitter.pdf_direction(it, ds, types.Bool(True)))

    def miss(self, r: Reader) -> Any:
        r.vector(types.Point3f), read_light(r)
        return pack_spectrum(0), 0.0

    def eval(self, r: Reader) -> Any:
        """It serves both for what rays meet and for samples, so a light that can be met uses its `eval`."""
        ds, emitter = read_light(r), self.emitter
        is_delta = bool(self.flags & EmitterFlags.Delta)
        if not is_delta and (emitter.is_environment() or emitter.get_shape() is not None):
            return self.radiance(ds, r)
        ds.pdf, ds.delta, ds.emitter = 1, is_delta, emitter
        it = _at(ds.p if self.flags & EmitterFlags.Infinite else ds.p - ds.d * ds.dist, r.wavelengths())
        if _works(emitter, "eval_direction", it, ds):
            return pack_spectrum(emitter.eval_direction(it, ds, types.Bool(True)))
        return self.sample(it, _middle())[1] if is_delta else self.radiance(ds, r)

    def emit(self, r: Reader) -> Any:
        samples = types.Float(0), types.Float(0), r.vector(types.Point2f), r.vector(types.Point2f)
        ray, weight = self.emitter.sample_ray(*samples, types.Bool(True))
        return pack_ray(ray), pack_spectrum(weight)


class SensorAdapters:
    """The plugin's positions span the crop window, and the interface's the film."""

    def __init__(self, sensor: Any) -> None:
        self.sensor, film = sensor, sensor.film()
        pairs = film.size(), film.crop_size(), film.crop_offset()
        self.window = [dr.opaque(array_family().Point2u, list(pair)) for pair in pairs]

    def can_sight(self) -> bool:
        return _works(self.sensor, "sample_direction", _at(0), _middle())

    def methods(self, sights: bool) -> dict[str, Adapter]:
        if getattr(self.sensor, "_tinted", False):
            raise NotImplementedError(
                f"a built-in integrator needs the rays of {self.sensor.class_name()} to have the "
                "wavelengths and the weight of Sensor.sample_wavelengths(), and to be the same at all of them"
            )
        found: dict[str, Adapter] = {"ray": self.ray, "window": lambda r: self.window}
        if types.polarised:
            found["up"] = lambda r: self.sensor.world_transform() @ types.Vector3f(0, 1, 0)
        return found | {"sight": self.sight} if sights else found

    def ray(self, r: Reader) -> Any:
        size, crop_size, crop_offset = map(types.Point2f, self.window)
        position = (r.vector(types.Point2f) * size - crop_offset) / crop_size
        ray, weight = self.ray_at(0.5 if types.spectral else 0, position, r.vector(types.Point2f))
        return pack_ray(ray), pack_spectrum(weight)

    def ray_at(self, sample: float, position: Any, aperture: Any) -> tuple[Any, Any]:
        """Kernels choose the wavelengths, so its weight loses the factor that its own choice brought."""
        inherits = type(self.sensor).sample_ray_differential is types.Sensor.sample_ray_differential
        method = self.sensor.sample_ray if inherits else self.sensor.sample_ray_differential
        time = types.Float(self.sensor.shutter_open())
        ray, weight = method(time, types.Float(sample), position, aperture, types.Bool(True))
        weight = types.UnpolarizedSpectrum(pack_spectrum(weight)[: dr.size_v(types.UnpolarizedSpectrum)])
        return ray, weight / self.sensor._draw_wavelengths(sample)[1] if types.spectral else weight

    def check_wavelengths(self) -> None:
        """Notes whether that is right: whether its rays are the same at any wavelengths."""
        place = types.Point2f(0.3, 0.6)
        try:
            (ray, weight), (other, other_weight) = (self.ray_at(u, place, place) for u in (0.1, 0.4))
        except NotImplementedError:
            return
        own = dr.allclose(ray.wavelengths, self.sensor._draw_wavelengths(0.1)[0])
        self.sensor._tinted = not (own and dr.allclose(ray.d, other.d) and dr.allclose(weight, other_weight))

    def sight(self, r: Reader) -> Any:
        size, crop_size, crop_offset = map(types.Point2f, self.window)
        it, aperture = _at(r.vector(types.Point3f), r.wavelengths()), r.vector(types.Point2f)
        ds, weight = self.sensor.sample_direction(it, aperture, types.Bool(True))
        ds = types.DirectionSample3f(ds)
        ds.uv = (ds.uv + crop_offset) / size
        return pack_light_sample(ds), pack_spectrum(weight * dr.prod(crop_size / size))
