"""Gradients that outlast a reverse pass. Left in place, they would also reach the values written before."""

from collections.abc import Hashable

import numpy as np

from .array import array
from .copying import write
from .elements import Data
from .steps import REVERSE, WRITES, Step


class Retained:
    """Notes what the steps use up of the gradients of arrays with `retain_grad`, and puts it back last."""

    def __init__(self) -> None:
        self._used: dict[Hashable, tuple[array, Data]] = {}

    def reverse(self, step: Step) -> None:
        seeds = [(each.grad, each.grad.numpy().copy()) for each in step.arrays(WRITES) if each.retain_grad]
        step.derive(REVERSE)
        for grad, before in seeds:
            key = grad.ptr, grad.shape, grad.strides, grad.dtype
            _, used = self._used.setdefault(key, (grad, np.zeros_like(before)))
            np.copyto(used, before, where=_is_zero(used) & _is_zero(grad.numpy()))

    def put_back(self) -> None:
        for grad, used in self._used.values():
            write(grad, np.where(_is_zero(grad.numpy()), used, grad.numpy()))
        self._used.clear()


def _is_zero(data: Data) -> Data:
    return np.asarray(data == np.zeros((), data.dtype))
