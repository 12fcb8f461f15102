"""The integrators that are written in C."""

from typing import Any

from ... import _native
from ... import jit as dr
from .._calls import call
from .._core.colour import pdf_rgb_spectrum, spectrum_to_srgb
from .._core.packing import pack_ray
from .._objects.base import About
from .._types import types
from .integrator import (
    AdjointIntegrator,
    CppADIntegrator,
    Integrator,
    MonteCarloIntegrator,
    SamplingIntegrator,
)
from .picture import Samples, sensor_of, take_picture

_SPREADS, _GATHERS, _ENTERS_MEDIA, _PROJECTS = 1, 2, 1 << 8, 1 << 9  # bl_integrator_flags
_EXTRA_COUNT = 28  # of a bl_estimate
_PATH_DIMENSIONS = 1 << 16  # More than any path uses.


def _colour_of(radiance: Any, wavelengths: Any) -> Any:
    return spectrum_to_srgb(
        radiance / pdf_rgb_spectrum(wavelengths) if types.spectral else radiance, wavelengths
    )


class _Setting:
    """A field, as an attribute. As in Mitsuba, a depth without a limit reads as 2^32 - 1."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, integrator: Any, owner: type) -> Any:
        if integrator is None:
            return self
        (value,) = integrator._numbers(self.name)
        return bool(value) if self.name == "hide_emitters" else value

    def __set__(self, integrator: Any, value: Any) -> None:
        integrator._edit(**{self.name: int(value) % 2**32})


class BuiltIn(Integrator):
    hide_emitters = _Setting()

    def render(
        self,
        scene: Any,
        sensor: Any = 0,
        seed: Any = 0,
        spp: int = 0,
        develop: bool = True,
        evaluate: bool = True,
    ) -> Any:
        samples = Samples(seed, spp)
        image = take_picture(self, scene, sensor_of(scene, sensor), samples, samples if develop else None)
        return image if develop else types.TensorXf()

    def _attached_picture(self, scene: Any, sensor: Any, seed: Any, spp: int) -> Any:
        return take_picture(self, scene, sensor_of(scene, sensor), None, Samples(seed, spp))

    def aov_names(self) -> list[str]:
        return [name for name, _, _ in _native.integrator_aovs(self._handle)]

    def _estimate(
        self, scene: Any, sampler: Any, ray: Any, medium: Any, active: Any
    ) -> tuple[Any, list[Any]]:
        """The radiance; and its red, green and blue, alpha and the AOVs."""
        flags = self._about().flags
        if flags & _SPREADS:
            raise NotImplementedError(
                f'"{self.class_name()}" has no radiance along a ray, only whole pictures'
            )
        if dr.grad_enabled(ray):
            raise NotImplementedError("sample() has no derivative with respect to its rays: detach them")
        members = [member._estimate(scene, sampler, ray, medium, active) for member in self._members()]
        place = sampler._take(_PATH_DIMENSIONS)
        given = {"on": self, "scene": scene, "published": "sampler", "active": active, "in_picture": True}
        entry, args = "integrator.sample", [sampler, place, pack_ray(ray)]
        if medium is not None and flags & _ENTERS_MEDIA:
            entry, args, given["published"] = "integrator.sample_within", [*args, medium], "sampler medium"
        elif medium is not None and self.class_name() == "moment":
            raise NotImplementedError('the rays of "moment" cannot start in a medium')
        r = call(entry, *args, wavelengths=ray.wavelengths, **given)
        radiance = r.spectrum()
        own = [*_colour_of(radiance, ray.wavelengths), *(r.float() for _ in range(1 + _EXTRA_COUNT))]
        if types.polarised and entry != "integrator.sample":
            raise NotImplementedError("in a polarised variant, the rays of sample() cannot start in a medium")
        if types.polarised:
            stokes = call(
                "polarised.stokes", sampler, place, pack_ray(ray), wavelengths=ray.wavelengths, **given
            )
            radiance = stokes.mueller(columns=1)
        radiance, shown = members[0] if flags & _GATHERS and members else (radiance, own)
        sources = [own, *(values for _, values in members)]
        return radiance, shown[:4] + [
            sources[member][value] for _, member, value in _native.integrator_aovs(self._handle)
        ]


class Sampling(BuiltIn, SamplingIntegrator):
    def sample(self, scene: Any, sampler: Any, ray: Any, medium: Any = None, active: Any = True) -> Any:
        radiance, (_, _, _, alpha, *aovs) = self._estimate(scene, sampler, ray, medium, active)
        return radiance, alpha > 0.5, aovs


class _Walking(BuiltIn):
    max_depth, rr_depth = _Setting(), _Setting()


class Path(_Walking, Sampling, MonteCarloIntegrator):
    pass


class Particles(_Walking, AdjointIntegrator):
    pass


class Replay(_Walking, Sampling, CppADIntegrator):
    """In Mitsuba these derive from `RBIntegrator`, and so have its methods."""

    def sample(self, *args: Any, **options: Any) -> Any:
        """Takes the arguments of either `SamplingIntegrator.sample` or `RBIntegrator.sample`."""
        has_mode = "mode" in options or (args and isinstance(args[0], dr.ADMode))
        return self._sample_in(*args, **options) if has_mode else super().sample(*args, **options)

    def _sample_in(
        self,
        mode: dr.ADMode,
        scene: Any,
        sampler: Any,
        ray: Any,
        δL: Any = None,
        state_in: Any = None,
        active: Any = True,
        **unused: Any,
    ) -> Any:
        with dr.suspend_grad() if mode is dr.ADMode.Primal else dr.resume_grad():
            radiance, valid, aovs = super().sample(scene, sampler, dr.detach(ray), None, active)
            result = dr.detach(radiance)
            if mode is dr.ADMode.Forward:
                result = dr.forward_to(radiance, flags=dr.ADFlag.ClearInterior | dr.ADFlag.AllowNoGrad)
            elif mode is dr.ADMode.Backward:
                dr.backward_from(radiance * δL, flags=dr.ADFlag.Default | dr.ADFlag.AllowNoGrad)
                result = δL
        return result, valid, aovs, dr.detach(radiance)

    def prepare(self, sensor: Any, seed: Any = 0, spp: int = 0, aovs: Any = ()) -> Any:
        from .._imaging.sampling import prepare

        return prepare(sensor, seed, spp, aovs)

    def sample_rays(self, scene: Any, sensor: Any, sampler: Any) -> Any:
        from .._imaging.sampling import sample_rays

        return sample_rays(sensor, sampler)


class _Count(_Setting):
    """None leaves it to the sampler."""

    def __get__(self, integrator: Any, owner: type) -> Any:
        value = super().__get__(integrator, owner)
        return None if value == 2**32 - 1 else value

    def __set__(self, integrator: Any, value: Any) -> None:
        super().__set__(integrator, -1 if value is None else value)


class Projective(Replay):
    sppc, sppp, sppi, guiding_rounds = _Count(), _Count(), _Count(), _Setting()


def class_for(about: About) -> type[BuiltIn]:
    if about.flags & _SPREADS:
        return Particles
    if about.flags & _PROJECTS:
        return Projective
    if about.plugin in ("path", "volpath", "volpathmis"):
        return Path
    return Replay if about.plugin in ("prb", "prb_basic", "prbvolpath") else Sampling
