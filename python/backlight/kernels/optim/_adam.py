"""Adam (Kingma and Ba 2015)."""

from collections.abc import Sequence
from typing import Any

from .._builtins import BUILTINS
from .._language import kernel
from .._runtime import array
from ._optimizer import Numbers, Optimizer, state_for

tid, sqrt = BUILTINS["tid"], BUILTINS["sqrt"]


@kernel
def adam_step(
    x: Numbers,
    g: Numbers,
    m: Numbers,
    v: Numbers,
    count: Numbers,
    rate: Any,
    beta1: Any,
    beta2: Any,
    eps: Any,
) -> None:
    i = tid()
    one, t, slope = m.dtype(1.0), m.dtype(count[0]), m.dtype(g[i])
    mean = beta1 * m[i] + (one - beta1) * slope
    square = beta2 * v[i] + (one - beta2) * slope * slope
    m[i] = mean
    v[i] = square
    spread = sqrt(square / (one - beta2 ** (t + one))) + eps
    x[i] = x.dtype(m.dtype(x[i]) - rate / (one - beta1 ** (t + one)) * mean / spread)


class Adam(Optimizer):
    def __init__(
        self,
        params: Sequence[array] | None = None,
        lr: float = 0.001,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
    ) -> None:
        super().__init__()
        self.lr, (self.beta1, self.beta2), self.eps = lr, betas, eps
        self.m: list[array] = []
        self.v: list[array] = []
        self.set_params(params)

    def set_params(self, params: Sequence[array] | None) -> None:
        self.params = list(params or ())
        self.m, self.v = state_for(self.params, self.m), state_for(self.params, self.v)

    def reset_internal_state(self) -> None:
        for moment in self.m + self.v:
            moment.zero_()
        self.t = 0

    def step(self, grad: Sequence[array]) -> None:
        self._step(adam_step, grad, [self.m, self.v], self.lr, self.beta1, self.beta2, self.eps)
