"""A launch with its arguments bound: running it, and its derivatives."""

import copy
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple, TypeGuard

from ... import _native
from .._types import type_of
from . import resources
from .array import array
from .base import Array
from .elements import is_struct
from .kept import Kept, Past, Span, keep, keep_all, will_write
from .resources import Shadow
from .shadows import Shadows

PRIMAL, FORWARD, REVERSE = range(3)
READS, WRITES = 1, 2


class Native(NamedTuple):
    handle: object
    uses: dict[int, int]  # by position, for each memory
    has_resources: bool
    threads_meet: bool


def _native_of(call: Any) -> Native:
    translation = call.translation
    if translation.native is None:
        handle = _native.kernel_new(translation.text, translation.serial)
        memories = [i for i, each in enumerate(call.arguments) if not isinstance(each, int)]
        uses = {i: _native.kernel_uses(handle, i) for i in memories}
        translation.native = Native(
            handle, uses, _native.kernel_has_resources(handle), _native.kernel_threads_meet(handle)
        )
    native: Native = translation.native
    return native


def frozen(value: Any) -> Any:
    """An argument as it is now, whatever is later assigned to its fields or components."""
    if isinstance(value, int | float | Array):
        return value
    if not is_struct(type_of(value)):
        return value if callable(value) else copy.deepcopy(value)
    made = type(value)()
    for name in type(value)._members_:
        setattr(made, name, frozen(getattr(value, name)))
    return made


class Step:
    def __init__(self, kernel: Any, shape: tuple[int, ...], args: Sequence[Any]) -> None:
        self.kernel, self.shape, self.args = kernel, shape, args
        self.call = kernel.bind(args, shape)
        self.native = _native_of(self.call)
        self.resources: Sequence[resources.Entry] = ()
        self.kept: list[Kept] = []
        self.is_taped = False
        self._collides = False
        self._arguments = self.call.arguments.copy()
        self._read: list[Span] = []
        self._written: list[Span] = []
        for i, uses in self.native.uses.items():
            memory = self._arguments[i]
            self._arguments[i] = memory.address, memory.size, 0
            if uses and memory.size:
                self._note(memory, uses)

    def _note(self, memory: Any, uses: int) -> None:
        span = memory.address, memory.address + memory.size
        if uses & READS:
            self._read.append(span)
        if uses & WRITES:
            _check_writable(self.kernel, memory)
            self._written.append(span)

    def arrays(self, use: int = READS | WRITES) -> list[array]:
        """Those that it uses so. It reads all whose derivatives a resource stands for."""
        memories = (self.call.arguments[i] for i, uses in self.native.uses.items() if uses & use)
        found = [memory.array for memory in memories if memory.array is not None]
        if self.native.has_resources and use & READS:
            found += [entry.array for entry in self.resources or resources.TABLE if isinstance(entry, Shadow)]
        return found

    def forget(self) -> None:
        """Before a graph's replay, which would otherwise copy what the last one read."""
        self.kept = []

    def run(self) -> None:
        table: Any = []
        if self.native.has_resources:
            self.resources = tuple(resources.TABLE)
            table = _without_derivatives(self.resources)
        native = self.native
        if self.is_taped:
            strays = (self.call.arguments[i].array for i in self.call.plan.strays)
            self._collides = any(each and each.requires_grad for each in strays) and self._stores_collide()
            if self._collides:
                native = _native_of(self.kernel.bind(self.args, self.shape, serial=True))
            self.kept = keep_all(self._read, self._written)
            self.kept += [keep(entry._span) for entry in self.resources if _can_change(entry)]
        for span in self._written:
            will_write(span)
        with self.call:
            _native.kernel_launch(native.handle, PRIMAL, self.call.extents, self._arguments, table)

    def derive(self, mode: int, given: Sequence[Any] = ()) -> None:
        """Leaves the arrays as they are."""
        if not self.is_taped:
            self._collides = self._stores_collide()
        call = self._bind_for(mode)
        native, past, shadows = _native_of(call), Past(self.kept), Shadows(given)
        arguments = call.arguments.copy()
        found = {
            i: shadows.find(arguments[i], mode == REVERSE and uses == WRITES and not self.is_taped)
            for i, uses in native.uses.items()
        }
        for i, shadow in found.items():
            if shadow is None and native.uses[i] == READS | WRITES and not call.plan.fetches_floats:
                shadow = shadows.scratch(arguments[i])
            arguments[i] = _with_shadow(arguments[i], shadow, past)
        entries = self.resources or (resources.TABLE if native.has_resources else ())
        sources = [_derivatives(each.array) if isinstance(each, Shadow) else each for each in entries]
        table: Any = [(past.address_of(start), size, 0) for start, size, _ in map(_whole, sources)]
        with call:
            _native.kernel_launch(native.handle, mode, call.extents, arguments, table)
        shadows.write_back()

    def _stores_collide(self) -> bool:
        """Threads that store to one place side by side would each take its whole adjoint."""
        if not self.call.plan.strays or self.call.translation.serial or self.native.threads_meet:
            return False
        call = self.kernel.bind(self.args, self.shape, counts_stores=True)
        arguments = [
            each if isinstance(each, int) else _with_shadow(each, None, Past(())) for each in call.arguments
        ]
        table = _without_derivatives(resources.TABLE if self.native.has_resources else ())
        # A derivative with no tangents runs the kernel and changes no array. Faults are reported later.
        with suppress(IndexError):
            _native.kernel_launch(_native_of(call).handle, FORWARD, call.extents, arguments, table)
        return any(counts.max(initial=0) > 1 for counts in call.counts)

    def _bind_for(self, mode: int) -> Any:
        call = self.kernel.bind(
            self.args, self.shape, mode == REVERSE, replay=not self.is_taped, serial=self._collides
        )
        if call.translation.serial or not _native_of(call).threads_meet:
            return call
        call.translation.serial = True  # its reverse is then one thread that loops
        return self._bind_for(mode)


def _check_writable(kernel: Any, memory: Any) -> None:
    if memory.array is not None and not memory.array._data.flags.writeable:
        name = ".".join([kernel.names[memory.path[0]], *memory.path[1:]])
        raise RuntimeError(f"kernel '{kernel.key}' writes to '{name}', whose memory is read-only")


def _with_shadow(memory: Any, shadow: array | None, past: Past) -> tuple[int, int, int | None]:
    start, size, _ = _whole(shadow)
    if size:
        will_write((start, start + size))
    if memory.is_adjoint:
        return start, size, None
    if memory.lasts:
        return memory.address, memory.size, None
    return past.address_of(memory.address), memory.size, start


def _can_change(entry: resources.Entry) -> TypeGuard[array]:
    return isinstance(entry, array) and entry.size > 0 and entry._data.flags.writeable


def _derivatives(of: array) -> array:
    return of.grad if of.requires_grad else array(None, of.dtype, of.shape)


def _without_derivatives(entries: Sequence[resources.Entry]) -> Any:
    return [_whole(entry if isinstance(entry, array) else None) for entry in entries]


def _whole(of: array | None) -> tuple[int, int, int]:
    return (0, 0, 0) if of is None else (of._span[0], of.capacity, 0)
