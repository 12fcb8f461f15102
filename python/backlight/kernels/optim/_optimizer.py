"""What the optimisers share. Their kernels see each array as one run of numbers."""

from collections.abc import Sequence
from typing import Any

from .._ir import F64
from .._runtime import array, clone, copy, launch, zeros
from .._runtime.devices import CPU
from .._runtime.recording import active, listening, submit
from .._types import SCALAR_OF, float32

Numbers: Any = array(dtype=Any)


def state_for(params: Sequence[array], old: list[array]) -> list[array]:
    """Zeros for each parameter, unless what it had still fits. Halves get floats, lest moments vanish."""
    made = []
    for i, param in enumerate(params):
        if not param.dtype._layout_.kinds[0].is_float or not hasattr(param.dtype, "_shape_"):
            raise RuntimeError(f"Unsupported dtype for an optimizer: {param!r}")
        dtype, shape = param.dtype, param.shape
        if param._data.itemsize == 2:
            dtype, shape = float32, (param._data.size,) if dtype._shape_ else shape
        fits = len(old) == len(params) and old[i].dtype is dtype and old[i].shape == shape
        made.append(old[i].to(param.device) if fits else zeros(shape, dtype, param.device))
    return made


class Optimizer:
    params: list[array]

    def __init__(self) -> None:
        # In memory, so that it also advances when a graph is replayed.
        self._count = zeros(1, SCALAR_OF[F64], CPU)

    @property
    def t(self) -> int:
        """The number of steps taken."""
        return int(self._count.numpy()[0])

    @t.setter
    def t(self, count: int) -> None:
        self._count.fill_(count)

    def _step(self, kernel: Any, grads: Sequence[array], states: list[list[array]], *settings: float) -> None:
        if [(each.shape, each.dtype) for each in grads] != [(each.shape, each.dtype) for each in self.params]:
            raise ValueError(f"the gradients {list(grads)} do not match the parameters {self.params}")
        with listening(graph=active.graph):
            counts = {device: self._count.to(device) for device in {each.device for each in self.params}}
            for param, grad, *state in zip(self.params, grads, *states, strict=True):
                dense = param if param.is_contiguous else clone(param, requires_grad=False)
                runs = [each._scalars() for each in (dense, grad.contiguous(), *state)]
                numbers = map(runs[-1].dtype, settings)
                launch(kernel, runs[0].size, [*runs, counts[param.device], *numbers], device=param.device)
                if dense is not param:
                    copy(param, dense)
            submit(self._advance)

    def _advance(self) -> None:
        self._count._data[0] += 1
