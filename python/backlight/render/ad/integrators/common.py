"""The bases of differentiable integrators written in Python. A subclass supplies `sample`."""

from abc import ABCMeta
from collections.abc import Sequence
from inspect import Parameter, signature
from typing import Any, NamedTuple

from .... import jit as dr
from ..._core.formulas import formula
from ..._imaging import sampling
from ..._transport.built_in import Replay
from ..._transport.integrator import CppADIntegrator, _read_depths
from ..._transport.picture import sensor_of
from ..._types import types

__all__ = ["ADIntegrator", "RBIntegrator", "mis_weight", "solid_angle_to_area_jacobian"]


def mis_weight(pdf_a: Any, pdf_b: Any) -> Any:
    """The power heuristic's weight for a sample of the first strategy, without a gradient."""
    return formula("paths.mis_weight", "Float", dr.detach(pdf_a), dr.detach(pdf_b))


def solid_angle_to_area_jacobian(o: Any, p: Any, n: Any, active: Any = True) -> Any:
    """The solid angle at `o` of a unit of area at `p`, whose normal is `n`. It is 1 where not `active`."""
    return dr.select(active, formula("paths.solid_angle_per_area", "Float", o, p, n), 1)


class _Camera(NamedTuple):
    """The samples of one pass, before they are traced."""

    film: Any
    sampler: Any
    ray: Any
    weight: Any
    pos: Any

    def expose(self, value: Any, valid: Any, aovs: Sequence[Any]) -> Any:
        return sampling.expose(self.film, self.pos, self.ray, value * self.weight, valid, aovs)


class _Estimate(NamedTuple):
    value: Any
    valid: Any
    aovs: Sequence[Any]
    state: Any


class ADIntegrator(CppADIntegrator, metaclass=ABCMeta):
    """Differentiates `sample` as it stands, by the arrays' own rules."""

    max_depth: int
    rr_depth: int

    def __init__(self, props: Any) -> None:
        super().__init__(props)
        _read_depths(self, props)
        if "max_depth" not in props:
            self.max_depth = 6

    def to_string(self) -> str:
        return f"{type(self).__name__}[max_depth = {self.max_depth}, rr_depth = {self.rr_depth}]"

    def sample(self, *args: Any, **options: Any) -> Any:
        """Gives the rays' radiance, whether they met anything, a list of AOVs, and a state.

        It is called with those of these keywords that it takes: `mode` (an `ADMode`), `scene`, `sampler`,
        `ray`, `depth`, `δL`, `δaovs`, `state_in` and `active`. It may leave out the AOVs.
        """
        raise NotImplementedError(f"{type(self).__name__} must define sample()")

    # --- Steps that a subclass may use or replace ---

    def prepare(self, sensor: Any, seed: Any = 0, spp: int = 0, aovs: Sequence[str] = ()) -> tuple[Any, int]:
        """Empties the film, and gives a seeded sampler and its samples a pixel."""
        return sampling.prepare(sensor, seed, spp, aovs)

    def sample_rays(self, scene: Any, sensor: Any, sampler: Any) -> tuple[Any, Any, Any]:
        """Camera rays, their weights, and their places on the film."""
        return sampling.sample_rays(sensor, sampler)

    _splat_to_block = staticmethod(sampling.splat)

    def _begin_pass(self, scene: Any, sensor: Any, seed: Any, spp: int) -> _Camera:
        with dr.suspend_grad():
            sampler, _ = self.prepare(sensor, seed, spp, self.aov_names())
            return _Camera(sensor.film(), sampler, *self.sample_rays(scene, sensor, sampler)[:3])

    def _estimate(self, mode: dr.ADMode, scene: Any, camera: _Camera, **more: Any) -> _Estimate:
        given = {"mode": mode, "scene": scene, "sampler": camera.sampler, "ray": camera.ray}
        given |= {"depth": types.UInt32(0), "active": types.Bool(True)}
        given |= {"δL": None, "δaovs": None, "state_in": None, **more}
        taken = signature(self.sample).parameters
        if not any(parameter.kind is Parameter.VAR_KEYWORD for parameter in taken.values()):
            given = {name: value for name, value in given.items() if name in taken}
        if "reparam" in taken:  # Before Mitsuba 3.5, None asked for no reparameterisation.
            given["reparam"] = None
        value, valid, *aovs, state = self.sample(**given)
        if not aovs and self.aov_names():
            return _Estimate(value, valid, state, None)
        return _Estimate(value, valid, aovs[0] if aovs else [], state)

    # --- Pictures and their derivatives ---

    def render(
        self,
        scene: Any,
        sensor: Any = 0,
        seed: Any = 0,
        spp: int = 0,
        develop: bool = True,
        evaluate: bool = True,
    ) -> Any:
        sensor = sensor_of(scene, sensor)

        def picture(seed: Any, spp: int) -> Any:
            camera = self._begin_pass(scene, sensor, seed, spp)
            return camera.expose(*self._estimate(dr.ADMode.Primal, scene, camera)[:3])

        with dr.suspend_grad():
            image = sampling.mean_of_passes(sensor, seed, spp, picture)
        return image if develop else types.TensorXf()

    def render_forward(self, scene: Any, params: Any, sensor: Any = 0, seed: Any = 0, spp: int = 0) -> Any:
        """The picture's derivative along the gradients that the parameters hold."""
        sensor = sensor_of(scene, sensor)

        def derivative(seed: Any, spp: int) -> Any:
            return self._forward_pass(scene, self._begin_pass(scene, sensor, seed, spp))

        return sampling.mean_of_passes(sensor, seed, spp, derivative)

    def render_backward(
        self, scene: Any, params: Any, grad_in: Any, sensor: Any = 0, seed: Any = 0, spp: int = 0
    ) -> None:
        """Adds to the parameters' gradients, given that of the picture."""
        sensor = sensor_of(scene, sensor)
        with dr.isolate_grad():  # What lies before the parameters is traversed once, after all the passes.
            for own_seed, count, share in sampling.passes(sensor, seed, spp):
                camera = self._begin_pass(scene, sensor, own_seed, count)
                self._backward_pass(scene, camera, dr.detach(types.TensorXf(grad_in)) * share)
                dr.eval()

    def _forward_pass(self, scene: Any, camera: _Camera) -> Any:
        with dr.resume_grad():
            image = camera.expose(*self._estimate(dr.ADMode.Forward, scene, camera)[:3])
            # The next pass needs the same gradients and edges.
            return dr.forward_to(image, flags=dr.ADFlag.ClearInterior | dr.ADFlag.AllowNoGrad)

    def _backward_pass(self, scene: Any, camera: _Camera, adjoint: Any) -> None:
        with dr.resume_grad():
            _pull_back(camera.expose(*self._estimate(dr.ADMode.Backward, scene, camera)[:3]), adjoint)


class RBIntegrator(ADIntegrator):
    """Replays paths (Vicini, Speierer and Jakob, "Path Replay Backpropagation using Constant Memory and
    Linear Time", 2021).

    A derivative calls `sample` twice with the same random numbers and gradients suspended. The first call is
    primal, and its state is the second's `state_in`. That one differentiates by itself: going forward it
    gives the radiance's derivative, and going backward it sends the adjoint `δL` on to the parameters.
    """

    def _replay(self, mode: dr.ADMode, scene: Any, camera: _Camera, **adjoints: Any) -> _Estimate:
        with dr.suspend_grad():
            twin = camera._replace(sampler=camera.sampler.clone(), ray=dr.copy(camera.ray))
            first = self._estimate(dr.ADMode.Primal, scene, twin)
            return self._estimate(mode, scene, camera, state_in=first.state, **adjoints)

    def _forward_pass(self, scene: Any, camera: _Camera) -> Any:
        tangent = self._replay(dr.ADMode.Forward, scene, camera)
        with dr.suspend_grad():
            return camera.expose(tangent.value, False, tangent.aovs)

    def _backward_pass(self, scene: Any, camera: _Camera, adjoint: Any) -> None:
        # A film is linear in its samples, so any values will do to find their adjoints.
        lanes = dr.width(camera.pos)
        with dr.resume_grad():
            value, aovs = (
                dr.ones(types.Spectrum, lanes),
                [dr.ones(types.Float, lanes) for _ in self.aov_names()],
            )
            dr.enable_grad(value, aovs)
            image = camera.expose(value, True, aovs)
            dr.eval(image)  # Or the filter's weights would be stored for each sample, and not found again.
            _pull_back(image, adjoint)
            adjoints = {"δL": dr.grad(value), "δaovs": dr.grad(aovs)}
        camera.film.clear()
        self._replay(dr.ADMode.Backward, scene, camera, **adjoints)


RBIntegrator.register(Replay)  # scripts ask whether a loaded `prb` is one


def _pull_back(image: Any, adjoint: Any) -> None:
    if dr.grad_enabled(image):
        dr.set_grad(image, adjoint)
        dr.backward_from(image)
