"""The lanes that are running, inside loops and branches that are evaluated rather than traced."""

import threading

from .. import _native
from ._base import Flat


class _Stack(threading.local):
    def __init__(self) -> None:
        self.masks: list[Flat] = []
        self.seeds: list[Flat] = []


_stack = _Stack()


def running(width: int) -> Flat | None:
    """The innermost mask, if there is one and it applies to arrays of this width."""
    masks = _stack.masks
    return masks[-1] if masks and (width == 1 or len(masks[-1]) in (1, width)) else None


def restrict(mask: Flat) -> Flat:
    """`mask`, off in the lanes that are not running."""
    outer = running(len(mask))
    result: Flat = _native.alias(mask) if outer is None else _native.apply("and", mask, outer)
    return result


def push(mask: Flat) -> None:
    _native.flow_push_mask(mask)
    _stack.masks.append(mask)


def pop() -> None:
    _stack.masks.pop()
    _stack.seeds.clear()
    _native.flow_pop_mask()


def note_seed(array: Flat) -> None:
    """Remembers where a traversal under a mask may start: its gradient can be set after it is queued."""
    if _stack.masks:
        _stack.seeds.append(array)


def take_seeds() -> list[Flat]:
    seeds, _stack.seeds = _stack.seeds, []
    return seeds
