"""The ways to run the trips of a loop: traced once, or evaluated one by one."""

from typing import ClassVar, Protocol
from weakref import WeakKeyDictionary

from .. import _native, jit
from . import _masks
from ._base import Flat
from ._carried import Lanes


class Trips(Protocol):
    active: Flat
    """The lanes of the trip under way."""
    values: list[Flat]
    """The state with which the last trip ended."""

    def begin(self) -> list[Flat] | None:
        """The state for another trip, or None when the loop is over."""

    def end(self, lanes: list[Lanes], cond: Flat) -> None: ...
    def close(self, finished: bool) -> None: ...


class Traced:
    """Traces the body into a kernel, carrying only the arrays that it changes.

    Those are found by tracing it, and again with more of them, until no other changes. What was found at one
    place in the program is tried first the next time, so a loop that runs often is traced once each time.
    The condition is computed before the loop and at the end of the body, as in Python, so it is carried too.
    """

    _found: ClassVar[WeakKeyDictionary[object, set[str]]] = WeakKeyDictionary()

    def __init__(self, cond: Flat, lanes: list[Lanes], site: object) -> None:
        self.active, self.lanes, self.site = cond, lanes, site
        self.values = [slot.start for slot in lanes]
        self.flow: _native.Flow | None = None
        paths = self._found.get(site, ())
        self.carried = [i for i, slot in enumerate(lanes) if slot.path in paths and len(slot.start)]
        self.guessing = bool(self.carried)

    def begin(self) -> list[Flat] | None:
        if self.flow is not None:
            return None
        for slot in self.lanes:
            slot.forget()
        self.flow, state = _native.flow_begin_loop([self.active, *(self.values[i] for i in self.carried)])
        _native.flow_test(self.flow, state[0])
        return self._with(self.values, state[1:])

    def _with(self, values: list[Flat], carried: list[Flat]) -> list[Flat]:
        replaced = dict(zip(self.carried, carried, strict=True))
        return [replaced.get(i, value) for i, value in enumerate(values)]

    def end(self, lanes: list[Lanes], cond: Flat) -> None:
        assert self.flow is not None
        # A gather sees what earlier trips scattered only if that array is carried.
        changed = {i for i, slot in enumerate(lanes) if slot.assigned or slot.scattered}
        needed = sorted(changed if self.guessing else changed.union(self.carried))
        if needed != self.carried:
            self.close(False)
            self.carried, self.guessing = needed, False
            return
        self._found[self.site] = {lanes[i].path for i in needed}
        finals = _native.flow_end_loop(self.flow, [cond, *(lanes[i].next for i in needed)])
        self.values = self._with([slot.next for slot in lanes], finals[1:])

    def close(self, finished: bool) -> None:
        flow, self.flow = self.flow, None
        if flow is not None:
            _native.flow_release(flow)


class Masked:
    """Each trip computes all lanes, and those that have finished keep what they had."""

    def __init__(self, cond: Flat, values: list[Flat]) -> None:
        self.active, self.values = cond, values
        self.masking = False
        # A traversal in the body must leave the edges outside it for the later trips.
        _native.grad_enter(_native.GRAD_ISOLATE, None)

    def begin(self) -> list[Flat] | None:
        _native.schedule(self.active)
        _native.eval()
        if not _native.reduce(_native.REDUCE_OR, self.active)[0]:
            return None
        self._mask(self.active)
        return self.values

    def _mask(self, mask: Flat) -> None:
        _masks.push(mask)
        self.masking = True

    def _unmask(self) -> None:
        if self.masking:
            self.masking = False
            _masks.pop()

    def end(self, lanes: list[Lanes], cond: Flat) -> None:
        self._unmask()
        for i, slot in enumerate(lanes):
            self.values[i] = slot.next
            if slot.assigned:
                self.values[i] = _native.cast(type(slot.next), self._merge(slot))
                _native.schedule(self.values[i])
        self.active = _native.apply("and", self.active, cond)

    def _merge(self, slot: Lanes) -> Flat:
        merged: Flat = _native.apply("select", self.active, slot.next, slot.start)
        return merged

    def close(self, finished: bool) -> None:
        self._unmask()
        _native.grad_leave(finished)


class Compressed(Masked):
    """Each trip computes only the lanes that still run. All state of the loop's width counts as lanes."""

    def __init__(self, cond: Flat, values: list[Flat]) -> None:
        super().__init__(cond, values)
        self.all_active = cond
        self.index: Flat | None = None

    def begin(self) -> list[Flat] | None:
        self.active, self.index = self.all_active, None
        width = len(self.active)
        if width == 1:
            return super().begin()
        index = self.index = _native.compress(jit.uint32_array_t(type(self.active)), self.active)
        if len(index) == 0:
            return None
        values = [_native.gather(value, index) if len(value) == width else value for value in self.values]
        self.active = _native.literal(type(self.active), True, len(index))
        self._mask(self.active)
        return values

    def end(self, lanes: list[Lanes], cond: Flat) -> None:
        if self.index is None:
            super().end(lanes, cond)
            self.all_active = self.active
            return
        self._unmask()
        width = len(self.all_active)
        for i, slot in enumerate(lanes):
            if slot.assigned:
                self.values[i] = _native.resize(self.values[i], width)
                _native.scatter(self.values[i], _native.REDUCE_NONE, slot.next, self.index)
            elif slot.scattered and len(self.values[i]) == width:
                raise RuntimeError(
                    f"a compressed loop cannot scatter into '{slot.path}': exclude it from the state"
                )
            elif slot.scattered:
                self.values[i] = slot.next
        _native.scatter(self.all_active, _native.REDUCE_NONE, cond, self.index)
        _native.eval()
