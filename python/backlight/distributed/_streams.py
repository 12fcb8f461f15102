"""Shared pictures of integrators written in Python, which cannot take part of a seed's samples.

So each rank renders a picture of its own from an independent stream, and those are averaged.
"""

from typing import Any

from .. import jit as dr
from ..render._core import sample_tea_32
from ..render._transport.picture import Samples, seed_number
from ..render._transport.render import Job, RenderOp, Request
from . import _arrays, _group
from ._gradients import Tally
from ._machine import fair_share

_WHAT = "the picture of an integrator in Python"


def _own_part(samples: Samples, sensor: Any) -> tuple[Samples, float]:
    """This rank's samples, and their weight. Every rank takes at least one."""
    rank, size = _group.rank(), _group.size()
    total = max(samples.spp or sensor.sampler().sample_count(), size)
    count = fair_share(total, rank, size)
    # The hashes with 0 and 1 are other streams' already.
    return Samples(sample_tea_32(seed_number(samples.seed) % 2**32, rank + 2)[0], count), count / total


def _summed(picture: Any) -> Any:
    return type(picture)(_arrays.add(_WHAT, [picture.array])[0], picture.shape)


class _Render(RenderOp):
    def eval(self, attached: Any, job: Job, own: Samples, derivative: Samples) -> Any:
        own, weight = _own_part(own, job.sensor)
        derivative, self.weight = _own_part(derivative, job.sensor)
        picture = _summed(super().eval(attached, job, own, derivative) * weight)
        job.sensor.film()._show(picture)
        return picture

    def set_grad_out(self, gradient: Any, /) -> None:
        super().set_grad_out(_summed(gradient * self.weight))

    def grad_out(self) -> Any:
        # For a mean rather than a sum: an optimiser's step takes one too, and so catches what is overlooked.
        return super().grad_out() * (self.weight * _group.size())

    def backward(self) -> None:
        with dr.isolate_grad():
            tally = Tally(self.job.survey.attached)
            try:
                super().backward()
                tally.combine(f"the derivative of {_WHAT}", mean=True)
            finally:
                tally.close()


def render(request: Request) -> Any:
    job = Job(*request[:4])
    return dr.custom(_Render, job.survey.attached, job, request.own, request.derivative)
