"""What the picture of an integrator written in Python may depend on."""

from collections.abc import Iterable
from types import ModuleType
from typing import Any

from ... import _native
from ... import jit as dr
from ...jit._tree import children, leaves
from .._calls.reader import array_family
from .._objects import Object, sync
from .._objects.parameters import own_entries
from .._objects.values import Snapshot

_DEPTH = 4
"""How far below a plugin's attributes arrays are looked for, such as a network's weights."""


class Survey:
    """The parameters of some objects and of all within them, at one moment."""

    def __init__(self, *roots: Object) -> None:
        sync()
        self.attached: list[Any] = []
        self._stamps: dict[int, int] = {}
        self._own: dict[tuple[int, str], Snapshot] = {}
        self._seen: set[int] = set()
        for root in roots:
            self._add_object(root)

    def follows(self, earlier: "Survey") -> bool:
        """Whether no parameter that both know of was edited in between."""
        stamps = all(self._stamps.get(key, stamp) == stamp for key, stamp in earlier._stamps.items())
        return stamps and all(old.holds(self._own.get(key, old).value) for key, old in earlier._own.items())

    def _is_new(self, value: Any) -> bool:
        known = id(value) in self._seen
        self._seen.add(id(value))
        return not known

    def _add_object(self, node: Object) -> None:
        if not self._is_new(node):
            return
        if node._handle is not None:
            sources, stamp = _native.survey_params(array_family().Float32, node._handle)
            self.attached += sources
            self._stamps[node._handle.address] = stamp
        for within in node._kept:
            if isinstance(within, Object) and within._is_plugin():
                self._add_object(within)
        if node._is_plugin():
            listed = own_entries(node)
            self._own |= {(id(node), name): Snapshot(x) for name, x in listed if not isinstance(x, Object)}
            self._search((value for _, value in listed), _DEPTH)
            self._search((x for name, x in vars(node).items() if not hasattr(Object, name)), _DEPTH)

    def _search(self, values: Iterable[Any], depth: int) -> None:
        for value in values:
            if isinstance(value, Object):
                self._add_object(value)
            elif isinstance(value, dr.ArrayBase):
                self.attached += filter(_is_input, leaves(value))
            elif depth and not isinstance(value, (type, ModuleType)) and self._is_new(value):
                self._search((children(value) or getattr(value, "__dict__", {})).values(), depth - 1)


def _is_input(array: Any) -> bool:
    """A plugin may have kept a value from one of its traces."""
    return dr.grad_enabled(array) and array.state != dr.VarState.Symbolic
