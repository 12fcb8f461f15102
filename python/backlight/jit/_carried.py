"""The state of a loop, from the objects that the user gave, through each trip, to the results.

The body gets a stand-in for each array, so variables that start as one object can part. At the end an array
that the body changed in place is changed in place, and one that it replaced is left as it was.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from .. import _native
from . import _state
from ._base import ArrayBase, Flat, Tensor


class _Slot:
    """One place in the state. As it stands it holds a plain value, which a loop cannot vary."""

    def __init__(self, owner: "Carried", original: Any, path: str) -> None:
        self.original = self.given = self.latest = original
        self.path = path
        self.replaced = False

    def enter(self, owner: "Carried", values: Iterator[Flat]) -> Any:
        """What the body finds here."""
        self.given = _state.plain_value(self.latest)
        return self.latest

    def leave(self, owner: "Carried", found: Any) -> None:
        """Notes what the body left here."""
        if owner.strict:
            _state.check_type(self.path, self.given, found)
            _state.check_plain(self.path, self.given, found)
        elif _state.is_traced(found):
            _state.check_type(self.path, self.given, found)
        self.latest = found

    def commit(self, owner: "Carried", values: Iterator[Flat]) -> Any:
        return self.latest

    def restore(self) -> None:
        """Takes the stand-ins out of the user's containers."""


class Lanes(_Slot):
    """A flat array."""

    def __init__(self, owner: "Carried", original: Flat, path: str) -> None:
        super().__init__(owner, original, path)
        self.start = self.next = _native.alias(original)
        self.changed = self.scattered = False
        owner.lanes.append(self)

    def enter(self, owner: "Carried", values: Iterator[Flat]) -> Any:
        self.start = next(values)
        self.given = _native.alias(self.start)
        return self.given

    def leave(self, owner: "Carried", found: Any) -> None:
        _state.check_type(self.path, self.original, found)
        self.next = _native.alias(found)
        self.replaced |= found is not self.given
        self.scattered |= found is self.given and found.scatters > 0
        self.changed |= not _native.same(self.start, found)

    def forget(self) -> None:
        """Undoes what a trace that was abandoned has noted."""
        self.changed = self.scattered = False

    @property
    def assigned(self) -> bool:
        """Whether the last trip gave it a value that only its running lanes may take."""
        return not (self.scattered and not self.replaced) and not _native.same(self.start, self.next)

    def commit(self, owner: "Carried", values: Iterator[Flat]) -> Any:
        final = next(values)
        if self.replaced or (self.changed and not owner.claim(self.original)):
            return _native.alias(final)
        if self.changed:
            _native.assign(self.original, final)
        self.original.scatters += self.scattered
        return self.original


class _Group(_Slot):
    """A container, a nested array or a tensor."""

    def __init__(self, owner: "Carried", original: Any, path: str, parts: dict[Any, Any]) -> None:
        super().__init__(owner, original, path)
        self.is_array = isinstance(original, ArrayBase)
        # The body works in the user's own container, which other code may refer to.
        self.lent = not self.is_array and owner.claim(original)
        self.slots = {
            key: owner.slot(part, _state.member_path(path, original, key)) for key, part in parts.items()
        }
        if isinstance(original, Tensor):
            owner.shapes.append(original._shape)

    def _shaped(self, owner: "Carried", node: Any) -> Any:
        if isinstance(node, Tensor):
            _state.fit_shape(node, [self.original._shape, *owner.shapes, self.latest._shape])
        return node

    def enter(self, owner: "Carried", values: Iterator[Flat]) -> Any:
        parts = {key: slot.enter(owner, values) for key, slot in self.slots.items()}
        self.given = self._shaped(
            owner, (_state.refill if self.lent else _state.remake)(self.original, parts)
        )
        return self.given

    def leave(self, owner: "Carried", found: Any) -> None:
        _state.check_type(self.path, self.original, found)
        parts = _state.members(found) or {}
        _state.check_members(self.path, self.slots, parts)
        self.latest = found
        self.replaced |= found is not self.given
        for key, slot in self.slots.items():
            slot.leave(owner, parts[key])

    def commit(self, owner: "Carried", values: Iterator[Flat]) -> Any:
        parts = {key: slot.commit(owner, values) for key, slot in self.slots.items()}
        if isinstance(self.original, tuple):
            return _state.refill(self.original, parts)
        if not self.replaced and all(parts[key] is slot.original for key, slot in self.slots.items()):
            return self._shaped(owner, self.original)
        if not self.replaced and owner.claim(self.original):
            return self._shaped(owner, _state.refill(self.original, parts))
        if not self.replaced and not self.is_array:
            raise RuntimeError(
                f"'{self.path}' is in the loop's state twice, and the body changes it both ways"
            )
        if self.is_array:
            # No two arrays may share a cell.
            parts = {key: _unshared(part) for key, part in parts.items()}
        return self._shaped(owner, _state.remake(self.latest, parts))

    def restore(self) -> None:
        for slot in self.slots.values():
            slot.restore()
        if self.lent and not isinstance(self.original, tuple):
            _state.refill(self.original, {key: slot.original for key, slot in self.slots.items()})


def _unshared(array: Any) -> Any:
    if isinstance(array, Flat):
        return _native.alias(array)
    return array._of([_unshared(item) for item in array._items])


class Carried:
    def __init__(self, variables: dict[str, Any], strict: bool, shapes: list[_state.Shape]) -> None:
        self.strict = strict
        self.shapes = shapes
        """Those that a tensor of one entry may grow into."""
        self.lanes: list[Lanes] = []
        self._claimed: set[int] = set()
        self.slots = {name: self.slot(value, name) for name, value in variables.items()}

    def slot(self, value: Any, path: str) -> _Slot:
        if _state.has_lanes(value):
            return Lanes(self, value, path)
        parts = _state.members(value)
        return _Slot(self, value, path) if parts is None else _Group(self, value, path, parts)

    def claim(self, original: object) -> bool:
        """True for the first slot that asks for this object."""
        free = id(original) not in self._claimed
        self._claimed.add(id(original))
        return free

    def enter(self, values: Sequence[Flat]) -> dict[str, Any]:
        """The variables for a trip that starts with these values in `lanes`."""
        remaining = iter(values)
        return {name: slot.enter(self, remaining) for name, slot in self.slots.items()}

    def leave(self, variables: dict[str, Any], width: int) -> None:
        """Reads and checks what a trip over `width` lanes has left."""
        for name, slot in self.slots.items():
            if name not in variables:
                raise RuntimeError(f"the loop deleted its state variable '{name}'")
            slot.leave(self, variables[name])
        for slot in self.lanes:
            if slot.assigned:
                width = _state.joint_width(slot.path, width, (slot.start, slot.next))

    def restore(self) -> dict[str, Any]:
        """The variables as they were before the loop."""
        for slot in self.slots.values():
            slot.restore()
        return {name: slot.original for name, slot in self.slots.items()}

    def commit(self, values: Sequence[Flat]) -> dict[str, Any]:
        """The variables after a loop that ended with these values in `lanes`."""
        self.restore()
        self._claimed.clear()
        remaining = iter(values)
        return {name: slot.commit(self, remaining) for name, slot in self.slots.items()}
