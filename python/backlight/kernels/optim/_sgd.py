"""Gradient descent, with momentum as PyTorch defines it."""

from collections.abc import Sequence
from typing import Any

from .._builtins import BUILTINS
from .._language import kernel
from .._runtime import array
from ._optimizer import Numbers, Optimizer, state_for

tid = BUILTINS["tid"]


@kernel
def sgd_step(
    x: Numbers,
    g: Numbers,
    b: Numbers,
    count: Numbers,
    rate: Any,
    momentum: Any,
    gain: Any,
    decay: Any,
    ahead: Any,
) -> None:
    i = tid()
    here = b.dtype(x[i])
    slope = b.dtype(g[i]) + decay * here
    if momentum != b.dtype(0.0):
        velocity = slope if int(count[0]) == 0 else momentum * b[i] + gain * slope
        b[i] = velocity
        slope = slope + momentum * velocity if ahead != b.dtype(0.0) else velocity
    x[i] = x.dtype(here - rate * slope)


class SGD(Optimizer):
    def __init__(
        self,
        params: Sequence[array] | None = None,
        lr: float = 0.001,
        momentum: float = 0.0,
        dampening: float = 0.0,
        weight_decay: float = 0.0,
        nesterov: bool = False,
    ) -> None:
        super().__init__()
        self.lr, self.momentum, self.dampening = lr, momentum, dampening
        self.weight_decay, self.nesterov = weight_decay, nesterov
        self.b: list[array] = []
        self.set_params(params)

    def set_params(self, params: Sequence[array] | None) -> None:
        self.params = list(params or ())
        self.b = state_for(self.params, self.b)

    def reset_internal_state(self) -> None:
        for velocity in self.b:
            velocity.zero_()
        self.t = 0

    def step(self, grad: Sequence[array]) -> None:
        settings = self.lr, self.momentum, 1 - self.dampening, self.weight_decay, float(self.nesterov)
        self._step(sgd_step, grad, [self.b], *settings)
