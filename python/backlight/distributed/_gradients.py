"""Sums over the ranks of what a piece of the script adds to some gradients."""

from collections.abc import Iterable, Sequence

from .. import _native
from .. import jit as dr
from ..jit._base import Flat
from . import _arrays, _group


def _take(array: Flat) -> Flat | None:
    gradient = _native.grad_get(array) if _native.grad_present(array) else None
    _native.grad_clear(array)
    return gradient


def add_to(arrays: Sequence[Flat], gradients: Iterable[Flat | None]) -> None:
    with dr.resume_grad():
        for array, gradient in zip(arrays, gradients, strict=True):
            if gradient is not None:
                _native.grad_add(array, gradient)


def take_all(arrays: Sequence[Flat]) -> list[Flat | None]:
    """Clears the gradients, and gives them."""
    with dr.resume_grad():
        return [_take(array) for array in arrays]


class Tally:
    """Sets the arrays' gradients aside: all ranks have those, and they must count only once."""

    def __init__(self, arrays: Iterable[Flat]) -> None:
        by_node = {_native.grad_id(array): _native.alias(array) for array in arrays}
        self.arrays = [array for node, array in by_node.items() if node]
        self._earlier = take_all(self.arrays)

    def combine(self, what: str, mean: bool = False) -> bool:
        """Replaces what has been added since by its sum. Gives whether any rank has added anything."""
        own = [_native.grad_present(array) for array in self.arrays]
        rows = _group.gather(what, own, {"the number of attached arrays": len(own)})
        reached = [array for array, *present in zip(self.arrays, *rows, strict=True) if any(present)]
        with dr.resume_grad():
            sums = (_arrays.mean if mean else _arrays.add)(what, dr.grad(reached))
        take_all(reached)
        add_to(reached, sums)
        return bool(reached)

    def close(self) -> None:
        add_to(self.arrays, self._earlier)
