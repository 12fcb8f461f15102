"""The lanes that are running, inside loops and branches that are evaluated rather than traced."""

import threading

from .. import _native
from ._base import Flat


class _Stack(threading.local):
    def __init__(self) -> None:
        self.masks: list[Flat] = []


_stack = _Stack()


def restrict(mask: Flat) -> Flat:
    """`mask`, off in the lanes that are not running."""
    for outer in _stack.masks[-1:]:
        if len(mask) in (1, len(outer)) or len(outer) == 1:
            return _native.cast(type(mask), _native.apply("and", mask, outer))
    return _native.alias(mask)


def push(mask: Flat) -> None:
    _native.flow_push_mask(mask)
    _stack.masks.append(mask)


def pop() -> None:
    _stack.masks.pop()
    _native.flow_pop_mask()
