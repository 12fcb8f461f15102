"""Calls in which each lane chooses its own function."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

from .. import _native
from . import _arms, _masks, _state, _tree
from ._base import Flat
from ._enums import JitFlag, VarType
from ._merge import Merger, Snapshot

__all__ = ["dispatch", "switch"]

_Targets = Sequence[Callable[..., Any]]


def _is_mask(value: object) -> bool:
    return isinstance(value, bool) or (_state.has_lanes(value) and value._spec.type is VarType.Bool)


def _take_mask(args: list[Any], kwargs: dict[str, Any]) -> Any:
    """Finds the argument that says which lanes make the call, and leaves a true one in its place."""
    holder: Any = kwargs if "active" in kwargs else args
    key = "active" if "active" in kwargs else -1
    if not holder or not _is_mask(holder[key]):
        return True
    mask = holder[key]
    holder[key] = type(mask)(True)
    return mask


def _width(index: Flat, mask: Flat) -> int:
    if len(mask) not in (1, len(index)) and len(index) != 1:
        raise RuntimeError(f"switch(): the index has size {len(index)} and the mask size {len(mask)}")
    return len(mask) if len(index) == 1 else len(index)


def _call_each(arms: _arms.Arms, targets: _Targets, arguments: Any, label: str | None) -> list[Snapshot]:
    results = []
    for arm, target in enumerate(targets):
        arms.begin(arm)
        args, kwargs = _tree.map_leaves(_native.alias, arguments)
        try:
            results.append(Snapshot(target(*args, **kwargs)))
        except Exception as error:
            _state.blame("switch", label, error)
            raise
        arms.end([flat.value for flat in results[-1].flats()])
    return results


def _switch_lanes(
    index: Flat, mask: Flat, targets: _Targets, arguments: Any, mode: _state.Mode, label: str | None
) -> Any:
    merger = Merger(_width(index, mask), True, [], None)
    mask = _masks.restrict(_native.resize(mask, merger.width))
    index = _state.checked_index(index, mask, len(targets))
    symbolic = _state.is_symbolic(mode, JitFlag.SymbolicCalls, "switch")
    arms = _arms.Arms([mask & (index == arm) for arm in range(len(targets))], symbolic, exhaustive=False)
    finished = False
    try:
        result = merger.merge("result", _call_each(arms, targets, arguments, label))
        merger.finish(arms)
        finished = True
    finally:
        arms.close(finished)
    return result


def switch(
    index: Any,
    targets: _Targets,
    *args: Any,
    mode: _state.Mode = None,
    label: str | None = None,
    **kwargs: Any,
) -> Any:
    """`targets[index](*args, **kwargs)` in each lane. The functions get copies of the arguments.

    A mask that comes last, or is called `active`, leaves lanes out: they give zeros, and the functions see it
    as true. An index past the end raises IndexError when it is evaluated. For `mode`, see `while_loop`.
    """
    _state.check_mode(mode)
    positional = list(args)
    if not _state.is_traced(index):
        if not 0 <= index < len(targets):
            raise IndexError(f"switch(): index {index} is out of range for {len(targets)} functions")
        skipped = _take_mask(positional, dict(kwargs)) is False
        return None if skipped else targets[index](*args, **kwargs)
    if not isinstance(index, Flat) or index._spec.type not in (VarType.UInt32, VarType.Int32):
        raise TypeError(f"switch(): the index must be an int or a UInt32, not {type(index).__name__}")
    if not targets:
        raise ValueError("switch(): there are no functions to choose from")
    mask = index._mask(_take_mask(positional, kwargs))
    return _switch_lanes(index, mask, targets, (positional, kwargs), mode, label)


def dispatch(inst: Any, target: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """`target(instance, *args, **kwargs)` for the instance of each lane; otherwise as `switch`.

    An array of instances has a method `instances()`, which gives a UInt32 and the objects that it indexes.
    Lanes whose index is past the last have no instance, and give zeros.
    """
    if not hasattr(inst, "instances"):
        raise TypeError(f"dispatch() takes an array of instances, not {type(inst).__name__}")
    index, objects = inst.instances()
    mode, label, positional = kwargs.pop("mode", None), kwargs.pop("label", None), list(args)
    _state.check_mode(mode)
    if not objects:
        raise ValueError("dispatch(): there are no instances to choose from")
    mask = index._mask(_take_mask(positional, kwargs)) & (index < len(objects))
    targets = [functools.partial(target, each) for each in objects]
    return _switch_lanes(index, mask, targets, (positional, kwargs), mode, label)
