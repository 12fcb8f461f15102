"""A copy from one device to another, on a tape."""

from typing import Any

from .array import array
from .copying import copy, plain
from .creation import clone
from .devices import Device
from .recording import active, listening
from .tape import Rule


class _Move(Rule):
    """Nothing else uses the source, and so its gradient is this step's alone."""

    def __init__(self, source: array, moved: array) -> None:
        self.source, self.moved = source, moved

    def backward(self) -> None:
        copy(self.source.grad, self.moved.grad)
        self.moved.grad.zero_()

    def forward(self) -> None:
        copy(self.moved.grad, self.source.grad)


def moved_to(device: Device, source: Any) -> array:
    """A contiguous copy there, which the active tape follows back."""
    varies = plain(source).requires_grad
    staged = clone(source) if varies else source
    with listening(graph=active.graph):
        moved = clone(staged, device)
    if varies:
        active.tape._record(_Move(staged, moved), [staged, moved])
    return moved
