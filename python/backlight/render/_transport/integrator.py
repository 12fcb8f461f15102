"""The classes of integrators, from which those written in Python derive."""

from typing import Any

from ... import jit as dr
from .._objects import Object
from .._objects.base import About
from .._types import types


class Integrator(Object):
    """Makes pictures of scenes. A subclass supplies `render`, and may replace its derivatives."""

    _kind = "integrator"

    def __init__(self, props: Any = None) -> None:
        super().__init__(props)
        self.hide_emitters = False if props is None else props.get("hide_emitters", False)

    @classmethod
    def _class_for(cls, about: About) -> Any:
        from .built_in import class_for

        return class_for(about)

    def render(
        self,
        scene: Any,
        sensor: Any = 0,
        seed: Any = 0,
        spp: int = 0,
        develop: bool = True,
        evaluate: bool = True,
    ) -> Any:
        """The picture, which depends on the attached parameters. Unless `develop`, only the film gets it."""
        raise NotImplementedError(f"{type(self).__name__} must define render()")

    def _attached_picture(self, scene: Any, sensor: Any, seed: Any, spp: int) -> Any:
        """One whose derivative is the picture's."""
        return self.render(scene, sensor, seed, spp, True, False)

    def render_forward(self, scene: Any, params: Any, sensor: Any = 0, seed: Any = 0, spp: int = 0) -> Any:
        """The picture's derivative along the gradients that the parameters hold."""
        with dr.resume_grad():
            image = self._attached_picture(scene, sensor, seed, spp)
            # The parameters keep their gradients, for the next view.
            return dr.forward_to(image, flags=dr.ADFlag.ClearInterior | dr.ADFlag.AllowNoGrad)

    def render_backward(
        self, scene: Any, params: Any, grad_in: Any, sensor: Any = 0, seed: Any = 0, spp: int = 0
    ) -> None:
        """Adds to the parameters' gradients, given that of the picture."""
        with dr.resume_grad():
            image = self._attached_picture(scene, sensor, seed, spp)
            if dr.grad_enabled(image):
                dr.set_grad(image, dr.detach(types.TensorXf(grad_in)))
                dr.backward_from(image)

    def aov_names(self) -> list[str]:
        """The channels that it adds to the film."""
        return []

    def skip_area_emitters(self, scene: Any, ray: Any, coherent: bool = False, active: Any = True) -> Any:
        """The first preliminary intersection along a ray with a shape that does not emit."""

        def step(ray: Any, _: Any, going: Any) -> tuple[Any, Any, Any]:
            found = scene.ray_intersect_preliminary(ray)
            si = found.compute_surface_interaction(ray)
            return si.spawn_ray(ray.d), found, si.is_valid() & (si.emitter(scene) != None)  # noqa: E711

        start = types.Ray3f(ray), dr.zeros(types.PreliminaryIntersection3f), types.Bool(active)
        return dr.while_loop(start, lambda ray, found, going: going, step)[1]


class SamplingIntegrator(Integrator):
    """Finds the radiance along the sensor's rays. A subclass supplies `sample`."""

    def __init__(self, props: Any = None) -> None:
        super().__init__(props)
        for unneeded in ("block_size", "samples_per_pass") if props is not None else ():
            props.get(unneeded, 0)

    def sample(self, scene: Any, sampler: Any, ray: Any, medium: Any = None, active: Any = True) -> Any:
        """Gives the rays' radiance, whether they met anything, and a list of the AOVs' values."""
        raise NotImplementedError(f"{type(self).__name__} must define sample()")

    def render(
        self,
        scene: Any,
        sensor: Any = 0,
        seed: Any = 0,
        spp: int = 0,
        develop: bool = True,
        evaluate: bool = True,
    ) -> Any:
        from .._imaging.sampling import render_by_samples

        return render_by_samples(self, scene, sensor, seed, spp, develop)


def _read_depths(integrator: Any, props: Any) -> None:
    given = {} if props is None else props
    max_depth, integrator.rr_depth = given.get("max_depth", -1), given.get("rr_depth", 5)
    if max_depth < -1 or integrator.rr_depth < 1:
        raise RuntimeError('"max_depth" must be at least 0, or -1 for no limit, and "rr_depth" at least 1')
    integrator.max_depth = max_depth % 2**32


class MonteCarloIntegrator(SamplingIntegrator):
    """One that has a `max_depth` and an `rr_depth`."""

    def __init__(self, props: Any = None) -> None:
        super().__init__(props)
        _read_depths(self, props)


class CppADIntegrator(SamplingIntegrator):
    """The base of `mi.ad.integrators.common.ADIntegrator`."""


class AdjointIntegrator(Integrator):
    """Follows paths from the lights. A subclass in Python supplies `render`."""

    def __init__(self, props: Any = None) -> None:
        super().__init__(props)
        _read_depths(self, props)
