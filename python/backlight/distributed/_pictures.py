"""`dist.render`: one picture from the samples of all ranks."""

from typing import Any

import numpy as np

from .. import _native
from .. import jit as dr
from ..render._transport.built_in import BuiltIn
from ..render._transport.picture import Samples
from ..render._transport.render import Request
from ..render._variants import variant
from . import _arrays, _group, _streams

_WHAT = "dist.render()"
_BACKWARD = "the derivative of dist.render()"


def _add_sums(memory: memoryview, dtype: str) -> None:
    _arrays.add_in_place("the film of dist.render()", memory, dtype)


def _add_gradients(gradients: list[Any]) -> list[Any]:
    return _arrays.add(_BACKWARD, gradients)


_native.set_sharing(_add_sums, _add_gradients)


class _Shared(dr.CustomOp):
    """A rank differentiates only its own samples, so it must do so for the losses of all ranks."""

    def eval(self, picture: Any) -> Any:
        return picture

    def forward(self) -> None:
        self.set_grad_out(self.grad_in("picture"))

    def backward(self) -> None:
        adjoint = [self.grad_out().array]
        if _arrays.differing(_BACKWARD, adjoint):
            adjoint = _arrays.mean(_BACKWARD, adjoint)
        self.set_grad_in("picture", adjoint[0])


def _require_same(request: Request) -> None:
    sensor, own, derivative = request.sensor, request.own.numbers(), request.derivative.numbers()
    same = {
        "the variant": variant(),  # A card and the CPU divide the samples differently.
        "the sensor": next(
            (i for i, each in enumerate(request.scene.sensors()) if each is sensor), "its own"
        ),
        "the film's size": list(sensor.film().crop_size()),
        "the integrator": request.integrator.class_name(),
        "seed": own[0],
        "seed_grad": derivative[0],
        "spp": own[1] or sensor.sampler().sample_count(),
        "spp_grad": derivative[1],
        "params": request.params is not None,
    }
    poses = np.array(_group.gather(_WHAT, np.ravel(sensor.world_transform().matrix).tolist(), same))
    # Processors of different kinds may round a pose differently.
    if np.ptp(poses, axis=0).max() > 1e-4 * np.abs(poses).max():
        raise RuntimeError("the ranks disagree on the sensor's pose in dist.render()")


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
    """`mi.render`, with its samples split between the ranks, all of which must call it alike.

    Each gets the whole picture, and later its whole derivative. Inside a loop over `split` a rank is on its
    own, and there this is just `mi.render`.
    """
    request = Request.of(scene, params, sensor, integrator, Samples(seed, spp), Samples(seed_grad, spp_grad))
    if _group.size() == 1 or _group.Place.apart:
        return request.run()
    _require_same(request)
    if isinstance(request.integrator, BuiltIn):
        return dr.custom(_Shared, request.run((_group.rank(), _group.size())))
    return dr.custom(_Shared, _streams.render(request))
