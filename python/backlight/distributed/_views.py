"""`dist.split`: a loop whose trips are shared between the ranks."""

import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeVar

from .. import _native
from ..jit import _tree
from ..jit._base import Flat
from ..jit.opt import Optimizer
from . import _group
from ._gradients import Tally
from ._lockstep import running

T = TypeVar("T")

_WHAT = "the end of a loop over split()"


def _named_arrays(holder: Any, name: str) -> Iterator[tuple[str, Flat]]:
    if isinstance(holder, Optimizer):
        holder = {key: parameter.value for key, parameter in holder._parameters.items()}
    elif hasattr(holder, "_optimisable"):
        holder = holder._optimisable()
    if isinstance(holder, Mapping):
        for key in sorted(holder, key=str):  # Keys that came from a set have another order in each process.
            yield from _named_arrays(holder[key], f"{key!r} of {name}")
    else:
        yield from ((name, leaf) for leaf in _tree.leaves(holder) if _native.grad_id(leaf))


def _parameters(holders: list[Any]) -> list[tuple[str, Flat]]:
    return [pair for i, holder in enumerate(holders) for pair in _named_arrays(holder, f"parameters {i}")]


def _nodes(parameters: list[tuple[str, Flat]]) -> list[int]:
    return [_native.grad_id(array) for _, array in parameters]


def _require_alike(items: list[Any], parameters: list[tuple[str, Flat]]) -> None:
    same: dict[str, Any] = {"the number of items": len(items)}
    # Such as numbers of views, drawn at random.
    same |= {
        f"item {i}": str(x) for i, x in enumerate(items) if isinstance(x, str) or hasattr(x, "__index__")
    }
    same |= {f"the size of {name}": len(array) for name, array in parameters}
    _group.gather("the start of a loop over split()", None, same)
    if not parameters:
        raise ValueError(
            "split() has no gradients to sum: use it inside steps(), or pass it an optimiser or arrays"
        )


def _own_items(items: list[T]) -> Iterator[T]:
    _group.Place.apart = True
    try:
        yield from items[_group.rank() :: _group.size()]
    except GeneratorExit:
        if _group.size() > 1:
            _group.Place.left_early = True
            warnings.warn("a loop over split() was left early, so its gradients are not summed", stacklevel=3)
        raise
    finally:
        _group.Place.apart = False


def _require_sound(holders: list[Any], nodes: list[int]) -> None:
    for lockstep in running:
        lockstep.require_current()
    if _nodes(_parameters(holders)) != nodes:
        raise RuntimeError("a parameter was replaced inside a loop over split(): step after the loop")


def split(items: Iterable[T], /, *parameters: Any) -> Iterator[T]:
    """This rank's share of the items, such as views. Call `backward` inside the loop.

    When it ends, every rank has the gradients that the whole loop would have left in one process. That holds
    for the optimisers of an enclosing `steps`, and for `parameters`: optimisers, or trees of attached arrays.
    """
    if _group.Place.apart:
        yield from items
        return
    items = list(items)
    # Whatever the script may assign to a scene's keys inside the loop, an optimiser's must stay.
    optimizers = [each.optimizer for each in running] + [x for x in parameters if isinstance(x, Optimizer)]
    found = _parameters([*optimizers, *(x for x in parameters if not isinstance(x, Optimizer))])
    _require_alike(items, found)
    nodes, tally = _nodes(_parameters(optimizers)), Tally(array for _, array in found)
    try:
        yield from _own_items(items)
        _group.together(_WHAT, lambda: _require_sound(optimizers, nodes))
        if not tally.combine(_WHAT) and items:
            raise RuntimeError(
                "no gradient reached the parameters in a loop over split(): call backward() in it"
            )
    finally:
        tally.close()
