"""`dist.steps`: the loop of a fit."""

import operator
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from .. import render as mi
from ..jit.opt import Optimizer
from . import _group, _lockstep
from ._checkpoint import Checkpoint
from ._lockstep import Lockstep

_WHAT = "the start of steps()"


def _check(count: int, optimizers: Sequence[Optimizer], params: Any, every: int, state: Any) -> None:
    if operator.index(count) < 0 or operator.index(every) < 1:
        raise ValueError(
            f"steps() needs a count of at least 0 and `every` at least 1, not {count} and {every}"
        )
    if not optimizers:
        raise TypeError("steps() needs an optimiser")
    for optimizer in optimizers:
        if not isinstance(optimizer, Optimizer):
            raise TypeError(
                f"steps() takes optimisers of dr.opt or mi.ad, not {type(optimizer).__qualname__}"
            )
    if len({*optimizers, *(each.optimizer for each in _lockstep.running)}) < len(optimizers) + len(
        _lockstep.running
    ):
        raise ValueError("steps() got an optimiser twice, or one that an enclosing loop has")
    if params is not None and not isinstance(params, mi.SceneParameters):
        raise TypeError(f"steps() needs the result of traverse() as `params`, not {type(params).__name__}")
    if state is not None and type(state) is not dict:
        raise TypeError(f"steps() needs a dict as `state`, not {type(state).__name__}")


def _begin(count: int, locksteps: list[Lockstep], file: Checkpoint | None) -> int:
    """Gives the first step."""
    with ExitStack() as stack:
        for lockstep in locksteps:
            _group.gather(_WHAT, None, _lockstep.layout(lockstep.optimizer))
            stack.enter_context(lockstep.replacing())
        if file and (done := file.resume(count)):
            return done
        for lockstep in locksteps:
            _lockstep.align(_WHAT, lockstep.optimizer)
        # A first run does all that a restart will need, so that what is wrong shows at once.
        if file:
            file.save(0)
            for lockstep in locksteps:
                _lockstep.renew(lockstep.optimizer)
    return 0


def steps(
    count: int,
    /,
    *optimizers: Optimizer,
    params: Any = None,
    checkpoint: str | os.PathLike[str] | None = None,
    every: int = 10,
    state: dict[str, Any] | None = None,
) -> Iterator[int]:
    """`range(count)`, during which the optimisers have the same parameters on all ranks.

    With `checkpoint`, they and `state`, a dict of plain data, are saved in that file after `every` steps, and
    the loop resumes from it if it exists. Their values are applied to `params` before the first step.
    """
    _check(count, optimizers, params, every, state)
    same = {"count": int(count), "every": int(every), "checkpoint": checkpoint is not None}
    _group.gather(_WHAT, None, {**same, "the number of optimisers": len(optimizers)})
    locksteps = [Lockstep(optimizer) for optimizer in optimizers]
    file = (
        None
        if checkpoint is None
        else Checkpoint(Path(checkpoint), optimizers, {} if state is None else state)
    )
    first = _begin(count, locksteps, file)
    if params is not None:
        params.update({key: value for optimizer in optimizers for key, value in optimizer.items()})
    with ExitStack() as stack:
        for lockstep in locksteps:
            stack.enter_context(lockstep.watching())
        for step in range(first, count):
            # Never after the last step: what follows the loop may need what its body defines.
            if file and step > first and (step % every == 0 or step == count - 1):
                file.save(step)
            yield step
