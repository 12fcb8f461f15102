"""Sending gradients through the tape, and the scopes that limit it."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from .. import _native
from . import _tree
from ._base import Flat
from ._enums import ADFlag, ADMode
from ._grad import grad

__all__ = [
    "backward",
    "backward_from",
    "backward_to",
    "enqueue",
    "forward",
    "forward_from",
    "forward_to",
    "isolate_grad",
    "resume_grad",
    "suspend_grad",
    "traverse",
]

_FORWARD, _BACKWARD = _native.GRAD_FORWARD, _native.GRAD_BACKWARD
_CLEARING, _ALLOW_NO_GRAD = int(ADFlag.Default), int(ADFlag.AllowNoGrad)


def _direction(mode: ADMode) -> int:
    if mode not in (ADMode.Forward, ADMode.Backward):
        raise ValueError(f"the mode must be ADMode.Forward or ADMode.Backward, not {mode!r}")
    return _FORWARD if mode is ADMode.Forward else _BACKWARD


def _attached(tree: object, flags: int, caller: str) -> list[Flat]:
    leaves = [leaf for leaf in _tree.leaves(tree) if _native.grad_enabled(leaf)]
    if not leaves and not int(flags) & _ALLOW_NO_GRAD:
        raise RuntimeError(
            f"{caller}(): the argument does not depend on the input being differentiated. Call enable_grad() "
            "on that first, or pass ADFlag.AllowNoGrad."
        )
    return leaves


def _run(leaves: list[Flat], reach: int, mode: int, flags: int) -> None:
    for leaf in leaves:
        _native.grad_enqueue(reach, leaf)
    _native.grad_traverse(mode, int(flags) & _CLEARING)


def enqueue(mode: ADMode, *args: object) -> None:
    """Queues what can be reached from `args` in that direction, for the next `traverse`."""
    direction = _direction(mode)
    for leaf in _tree.leaves(args):
        _native.grad_enqueue(direction, leaf)


def traverse(mode: ADMode, flags: ADFlag | int = ADFlag.Default) -> None:
    """Sends the stored gradients along what is queued."""
    _native.grad_traverse(_direction(mode), int(flags) & _CLEARING)


def forward_from(arg: object, flags: ADFlag | int = ADFlag.Default) -> None:
    """Sends the gradient of `arg`, or ones if it has none, to all that was computed from it."""
    leaves = _attached(arg, flags, "forward_from")
    for leaf in leaves:
        if not _native.grad_present(leaf):
            _native.grad_set(leaf, 1)
    _run(leaves, _FORWARD, _FORWARD, flags)


def backward_from(arg: object, flags: ADFlag | int = ADFlag.Default) -> None:
    """Sends the gradient of `arg`, or ones if it has none, to all that it was computed from."""
    leaves = _attached(arg, flags, "backward_from")
    # Components may share a node, which then gets a seed from each.
    for leaf in [leaf for leaf in leaves if not _native.grad_present(leaf)]:
        _native.grad_add(leaf, 1)
    _run(leaves, _BACKWARD, _BACKWARD, flags)


def forward(arg: object, flags: ADFlag | int = ADFlag.Default) -> None:
    """`forward_from` with a gradient of ones, whatever `arg` held."""
    leaves = _attached(arg, flags, "forward")
    for leaf in leaves:
        _native.grad_set(leaf, 1)
    _run(leaves, _FORWARD, _FORWARD, flags)


def backward(arg: object, flags: ADFlag | int = ADFlag.Default) -> None:
    """`backward_from` with a gradient of ones, whatever `arg` held."""
    leaves = _attached(arg, flags, "backward")
    for leaf in leaves:
        _native.grad_clear(leaf)
    backward_from(leaves, flags)


def _gradients_at(args: tuple[object, ...], flags: int, reach: int, mode: int, caller: str) -> Any:
    if args and isinstance(last := args[-1], ADFlag):
        args, flags = args[:-1], last
    _run(_attached(args, flags, caller), reach, mode, flags)
    return grad(args[0] if len(args) == 1 else args)


def forward_to(*args: object, flags: ADFlag | int = ADFlag.Default) -> Any:
    """Brings the gradients stored upstream to `args`, and returns what they then hold."""
    return _gradients_at(args, flags, _BACKWARD, _FORWARD, "forward_to")


def backward_to(*args: object, flags: ADFlag | int = ADFlag.Default) -> Any:
    """Brings the gradients stored downstream to `args`, and returns what they then hold."""
    return _gradients_at(args, flags, _FORWARD, _BACKWARD, "backward_to")


@contextmanager
def _scope(kind: int, args: tuple[object, ...], when: bool) -> Iterator[None]:
    if not when:
        yield
        return
    _native.grad_enter(kind, _tree.leaves(args) if args else None)
    finished = False
    try:
        yield
        finished = True
    finally:
        _native.grad_leave(finished)


def suspend_grad(*args: object, when: bool = True) -> AbstractContextManager[None]:
    """A scope in which `args`, or with none all arrays, count as detached."""
    return _scope(_native.GRAD_SUSPEND, args, when)


def resume_grad(*args: object, when: bool = True) -> AbstractContextManager[None]:
    """A scope that lifts a suspension from `args`, or with none from all arrays."""
    return _scope(_native.GRAD_RESUME, args, when)


def isolate_grad(when: bool = True) -> AbstractContextManager[None]:
    """A scope in which going backward stops at older arrays. It carries on from them when the scope ends."""
    return _scope(_native.GRAD_ISOLATE, (), when)
