"""Keeps an optimiser's parameters the same on all ranks, bit for bit."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .. import _native
from .. import jit as dr
from ..jit import _tree
from ..jit._base import Flat
from ..jit.opt import Optimizer
from ..jit.opt._parameter import Parameter
from . import _arrays, _gradients, _group

_STEP = "an optimiser's step"


def _parameters(optimizer: Optimizer) -> list[Parameter]:
    return [optimizer._parameters[key] for key in sorted(optimizer)]


def _values(optimizer: Optimizer) -> list[Flat]:
    return _tree.leaves([parameter.value for parameter in _parameters(optimizer)])


def layout(optimizer: Optimizer) -> dict[str, str]:
    """What must agree between the ranks, in words. Checkpoints store it."""
    forms = {f"parameter {key!r}": f"{p.cls.__name__} {p.shape}" for key, p in optimizer._parameters.items()}
    return {"the update rule": optimizer._rule, **forms}


def _adopt_first_ranks(what: str, parameters: list[Parameter]) -> None:
    arrays = _tree.leaves([(parameter.value, parameter.moments) for parameter in parameters])
    theirs = iter(_arrays.of_first_rank(what, arrays))
    for parameter in parameters:
        parameter.install([next(theirs) for _ in _tree.leaves(parameter.value)])
        parameter.moments = [[next(theirs) for _ in moments] for moments in parameter.moments]


def align(what: str, optimizer: Optimizer) -> None:
    """Where values differ, all take those of rank 0, and its averages."""
    owners = [each for each in _parameters(optimizer) for _ in _tree.leaves(each.value)]
    if _group.size() > 1 and (places := _arrays.differing(what, _values(optimizer))):
        _adopt_first_ranks(what, list(dict.fromkeys(owners[i] for i in places)))


def renew(optimizer: Optimizer) -> None:
    """Makes new arrays of the same values, as loading a checkpoint would."""
    for parameter in _parameters(optimizer):
        parameter.install(dr.detach(_tree.leaves(parameter.value)))


class Lockstep:
    def __init__(self, optimizer: Optimizer) -> None:
        self.optimizer = optimizer
        self._replaced: list[Flat] = []

    @contextmanager
    def replacing(self) -> Iterator[None]:
        """Notes the arrays that are replaced meanwhile, which the script must not go on using."""
        before = [_native.alias(array) for array in _values(self.optimizer)]
        yield
        current = set(map(_native.grad_id, _values(self.optimizer)))
        self._replaced = [array for array in before if _native.grad_id(array) not in current]
        if any(gradient is not None for gradient in _gradients.take_all(self._replaced)):
            raise RuntimeError("a parameter has a gradient from before steps(): step, or clear it first")

    def require_current(self) -> None:
        if any(map(_native.grad_present, self._replaced)):
            raise RuntimeError(
                "steps() has given the optimiser new arrays, as it must to restore a checkpoint, but the "
                "loss used the old ones: pass it `params`, or apply the values at the top of the loop"
            )

    def _prepare_step(self, active: Any) -> None:
        self.require_current()
        self._replaced = []
        _group.gather(_STEP, None, {**layout(self.optimizer), "active": active is None or bool(active)})
        if _group.size() == 1:
            return
        values = _values(self.optimizer)
        with dr.resume_grad():
            gradients = dr.grad(values)
            if places := _arrays.differing(_STEP, gradients):
                dr.set_grad([values[i] for i in places], _arrays.mean(_STEP, [gradients[i] for i in places]))

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Meanwhile the optimiser's `step` involves all ranks. A subclass may have any `step` of its own."""
        attributes, own_step = vars(self.optimizer), self.optimizer.step
        earlier = attributes.get("step")

        def step(*args: Any, **options: Any) -> Any:
            self._prepare_step(options.get("active"))
            result = own_step(*args, **options)
            align(_STEP, self.optimizer)
            return result

        attributes["step"] = step
        running.append(self)
        try:
            yield
        finally:
            running.remove(self)
            del attributes["step"]
            if earlier:
                attributes["step"] = earlier


running: list[Lockstep] = []
"""Those of the loops over `steps` that are under way."""
