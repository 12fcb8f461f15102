"""Runs the arms of a branch, each in the lanes of its own mask.

Each traced arm is a branch of its own, and selections join them. So an arm need not know what the later ones
will assign, and is traced only once.
"""

from collections.abc import Sequence

from .. import _native
from . import _masks
from ._base import Flat

_COMPUTED = (_native.PENDING, _native.SYMBOLIC)


class Arms:
    def __init__(self, masks: Sequence[Flat], symbolic: bool, exhaustive: bool) -> None:
        self.masks, self.symbolic, self.exhaustive = masks, symbolic, exhaustive
        self.flow: _native.Flow | None = None
        self.masking = False
        # A traversal in one arm must leave the edges outside it for the others.
        _native.grad_enter(_native.GRAD_ISOLATE, None)

    def begin(self, arm: int) -> None:
        mask = _masks.restrict(self.masks[arm])
        if self.symbolic:
            self.flow = _native.flow_begin_branch(mask, None, 2)
        else:
            _masks.push(mask)
            self.masking = True

    def end(self, results: Sequence[Flat]) -> None:
        """Ends an arm, and changes its `results` in place into arrays that can be used outside it."""
        if self.flow is not None:
            inner = [array for array in results if self._is_inner(array)]
            _native.flow_end_arm(self.flow, inner)
            _native.flow_end_arm(self.flow, [_native.literal(type(array), 0) for array in inner])
            for array, outer in zip(inner, _native.flow_end_branch(self.flow), strict=True):
                _native.assign(array, outer)
        self._leave()

    def _is_inner(self, array: Flat) -> bool:
        width = len(self.masks[0])
        fits = len(array) in (1, width) or (width == 1 and len(array) > 0)
        # A gather that needs nothing symbolic is only pending, yet must stay under the arm's mask.
        return fits and (_native.state(array) in _COMPUTED or _native.grad_id(array) != 0)

    def _leave(self) -> None:
        flow, self.flow = self.flow, None
        if flow is not None:
            _native.flow_release(flow)
        if self.masking:
            self.masking = False
            _masks.pop()

    def select(self, row: Sequence[Flat]) -> Flat:
        """Of one value for each arm, that of the arm which each lane took, or zero if it took none."""
        result = row[-1] if self.exhaustive else _native.literal(type(row[0]), 0)
        for arm in range(len(row) - self.exhaustive):
            result = _native.apply("select", self.masks[arm], row[arm], result)
        return result

    def close(self, finished: bool) -> None:
        self._leave()
        _native.grad_leave(finished)
