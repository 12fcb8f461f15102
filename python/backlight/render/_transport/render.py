"""`mi.render`."""

from typing import Any, NamedTuple

from ... import jit as dr
from .._calls.pointers import focus
from .._core import sample_tea_32
from .._types import types
from .built_in import BuiltIn
from .integrator import Integrator
from .picture import Samples, seed_number, sensor_of, take_picture
from .survey import Survey


def render(
    scene: Any,
    params: Any = None,
    sensor: Any = 0,
    integrator: Any = None,
    seed: Any = 0,
    seed_grad: Any = 0,
    spp: int = 0,
    spp_grad: int = 0,
) -> Any:
    """A picture, as a tensor by row, column and channel.

    With `params`, the result of `traverse`, it depends on every attached parameter. Its derivative is a
    second render with `seed_grad` and `spp_grad`, which default to a hash of `seed` and to `spp`. `sensor` is
    an object or a number, and an `spp` of 0 leaves the count to its sampler.
    """
    return Request.of(
        scene, params, sensor, integrator, Samples(seed, spp), Samples(seed_grad, spp_grad)
    ).run()


class Request(NamedTuple):
    """The arguments of `render`, checked and with their defaults."""

    scene: Any
    params: Any
    sensor: Any
    integrator: Any
    own: Samples
    derivative: Samples

    @staticmethod
    def of(scene: Any, params: Any, sensor: Any, integrator: Any, own: Samples, grad: Samples) -> "Request":
        _require("scene", scene, types.Scene)
        if params is not None:
            _require("params", params, types.SceneParameters)
        if integrator is None and (integrator := scene.integrator()) is None:
            raise RuntimeError("No integrator specified! Add one to the scene, or pass one.")
        sensor = sensor_of(scene, sensor)
        _require("integrator", integrator, Integrator)
        _require("sensor", sensor, types.Sensor)
        grad = Samples(_other_seed(seed_number(own.seed), seed_number(grad.seed)), grad.spp or own.spp)
        return Request(scene, params, sensor, integrator, own, grad)

    def run(self, share: tuple[int, int] | None = None) -> Any:
        """Only a built-in integrator takes a `share`."""
        scene, params, sensor, integrator, own, derivative = self
        if isinstance(integrator, BuiltIn):
            return take_picture(integrator, scene, sensor, own, None if params is None else derivative, share)
        job = Job(scene, params, sensor, integrator)
        return dr.custom(RenderOp, job.survey.attached, job, own, derivative)


def _require(name: str, value: Any, cls: type) -> None:
    if not isinstance(value, cls):
        raise TypeError(f"render() needs an mi.{cls.__name__} as `{name}`, not a {type(value).__name__}")


def _other_seed(seed: int, seed_grad: int) -> Any:
    if seed_grad == 0:
        return sample_tea_32(seed, 1)[0]
    if seed_grad == seed:
        raise ValueError("seed and seed_grad should be different, or the gradient of a loss is biased")
    return seed_grad


class Job:
    """A render by an integrator written in Python, and the state of the scene that it saw."""

    def __init__(self, scene: Any, params: Any, sensor: Any, integrator: Any) -> None:
        self.scene, self.params, self.sensor, self.integrator = scene, params, sensor, integrator
        self.survey = Survey(scene, sensor, integrator) if params is not None and types.diff else Survey()

    def require_unedited(self) -> None:
        if not Survey(self.scene, self.sensor, self.integrator).follows(self.survey):
            raise RuntimeError(
                f"the scene was edited after {type(self.integrator).__name__} rendered it. An integrator "
                "written in Python differentiates the scene as it is now, so do that before params.update()."
            )


class RenderOp(dr.CustomOp):
    def eval(self, attached: Any, job: Job, own: Samples, derivative: Samples) -> Any:
        self.job, self.derivative = job, derivative
        with focus(job.scene), dr.suspend_grad():
            return job.integrator.render(
                scene=job.scene, sensor=job.sensor, seed=own.seed, spp=own.spp, develop=True, evaluate=False
            )

    def forward(self) -> None:
        job = self.job
        job.require_unedited()
        with focus(job.scene):
            self.set_grad_out(
                job.integrator.render_forward(job.scene, job.params, job.sensor, *self.derivative)
            )

    def backward(self) -> None:
        job = self.job
        job.require_unedited()
        with focus(job.scene):
            job.integrator.render_backward(
                job.scene, job.params, self.grad_out(), job.sensor, *self.derivative
            )

    def name(self) -> str:
        return "RenderOp"
