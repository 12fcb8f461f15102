"""A launch with its arguments bound: running it, and its derivatives."""

import copy
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple, TypeGuard

from ... import _native
from .. import _card
from .._types import type_of
from . import resources, surveys
from .array import array
from .base import Array
from .checks import check_device, check_writable
from .devices import Device
from .elements import is_struct
from .kept import Kept, Past, keep, keep_all, will_write
from .resources import Shadow
from .shadows import Shadows
from .snapshots import Span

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
    """On the card its threads run in no order, unless a gradient is at stake that the order decides."""

    def __init__(
        self, kernel: Any, shape: tuple[int, ...], args: Sequence[Any], device: Device, is_taped: bool = False
    ) -> None:
        self.kernel, self.shape, self.args, self.device, self.is_taped = kernel, shape, args, device, is_taped
        self._on_card, self._keeps_order = device.is_cuda, True
        self.resources: Sequence[resources.Entry] = ()
        self.kept: list[Kept] = []
        self._collides = False
        if self._on_card:
            self._bind_on_card()
        else:
            self._take(kernel.bind(args, shape))

    def _bind_on_card(self) -> None:
        _card.start(self.device.ordinal)
        self._take(self._bind(unordered=True))
        matters = self.is_taped or self.call.plan.shows_order
        self._keeps_order = matters and any(each.requires_grad for each in self.arrays())
        if self._keeps_order:
            self._take(self._bind())

    def _bind(self, **options: bool) -> Any:
        return self.kernel.bind(self.args, self.shape, on_card=self._on_card, **options)

    def _take(self, call: Any) -> None:
        self.call, self.native = call, _native_of(call)
        self._arguments = call.arguments.copy()
        self._read: list[Span] = []
        self._written: list[Span] = []
        for i, uses in self.native.uses.items():
            memory = self._arguments[i]
            self._arguments[i] = memory.address, memory.size, 0
            if memory.array is not None and memory.array.device is not self.device:
                check_device(self.kernel, memory, self.device)
            if uses and memory.size:
                self._note(memory, uses)

    def _table(self) -> Sequence[resources.Entry]:
        return resources.TABLES[self._on_card]

    def _launch_on_card(self, call: Any, mode: int, arguments: Any, table: Any) -> None:
        in_order = (self._keeps_order or mode != PRIMAL) and (
            call.plan.shows_order or call.translation.serial
        )
        _card.launch(_native_of(call).handle, mode, call.extents, arguments, table, in_order)

    def _note(self, memory: Any, uses: int) -> None:
        span = memory.address, memory.address + memory.size
        if uses & READS:
            self._read.append(span)
        if uses & WRITES:
            check_writable(self.kernel, memory)
            self._written.append(span)

    def arrays(self, use: int = READS | WRITES) -> list[array]:
        """Those that it uses so. It reads all whose derivatives a resource stands for."""
        memories = (self.call.arguments[i] for i, uses in self.native.uses.items() if uses & use)
        found = [memory.array for memory in memories if memory.array is not None]
        if self.native.has_resources and use & READS:
            found += [entry.array for entry in self.resources or self._table() if isinstance(entry, Shadow)]
        return found

    def forget(self) -> None:
        """Before a graph's replay, which would otherwise copy what the last one read."""
        self.kept = []

    def run(self) -> None:
        table: Any = []
        if self.native.has_resources:
            self.resources = tuple(self._table())
            table = _without_derivatives(self.resources)
        call, native = self.call, self.native
        if self.is_taped:
            self._collides = bool(call.plan.strays) and self._strays_vary() and self._stores_collide()
            if self._collides:
                call = self._bind(serial=True)
                native = _native_of(call)
            self.kept = keep_all(self._read, self._written, self._on_card)
            self.kept += [keep(entry._span, self._on_card) for entry in self.resources if _can_change(entry)]
        for span in self._written:
            will_write(span)
        with self.call:
            if self._on_card:
                self._launch_on_card(call, PRIMAL, self._arguments, table)
            else:
                _native.kernel_launch(native.handle, PRIMAL, call.extents, self._arguments, table)

    def derive(self, mode: int, given: Sequence[Any] = ()) -> None:
        """Leaves the arrays as they are."""
        if not self.is_taped:
            self._collides = self._stores_collide()
        call = self._bind_for(mode)
        if not self._keeps_order and self.call.plan.shows_order and call.plan.shows_order:
            raise NotImplementedError(_ORDER_IS_LOST.format(self.kernel.key))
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
        table = []
        if native.has_resources:
            entries = self.resources or self._table()
            sources = [_derivatives(each.array) if isinstance(each, Shadow) else each for each in entries]
            table = [(past.address_of(start), size, 0) for start, size, _ in map(_whole, sources)]
        self._launch(call, mode, arguments, table)
        shadows.write_back()

    def _launch(self, call: Any, mode: int, arguments: Any, table: Any) -> None:
        with call:
            if self._on_card:
                self._launch_on_card(call, mode, arguments, table)
            else:
                _native.kernel_launch(_native_of(call).handle, mode, call.extents, arguments, table)

    def _meets_in_order(self, native: Native) -> bool:
        """The CPU puts threads that meet in order by itself. For the card, the count of stores decides."""
        return native.threads_meet and not self._on_card

    def _strays_vary(self) -> bool:
        strays = (self.call.arguments[i].array for i in self.call.plan.strays)
        return any(each and each.requires_grad for each in strays)

    def _stores_collide(self) -> bool:
        """Threads that store to one place side by side would each take its whole adjoint."""
        if not self.call.plan.strays or self.call.translation.serial or self._meets_in_order(self.native):
            return False
        call = self._bind(counts_stores=True)
        arguments = [
            each if isinstance(each, int) else _with_shadow(each, None, Past(())) for each in call.arguments
        ]
        table = _without_derivatives(self._table() if self.native.has_resources else ())
        # A derivative with no tangents runs the kernel and changes no array. Faults are reported later.
        with suppress(IndexError):
            call.is_silent = True
            self._launch(call, FORWARD, arguments, table)
        if self._on_card:
            return any(map(surveys.exceeds_one, call.counts))
        return any(counts.max(initial=0) > 1 for counts in call.counts)

    def _bind_for(self, mode: int) -> Any:
        call = self.kernel.bind(
            self.args, self.shape, mode == REVERSE, not self.is_taped, self._collides, on_card=self._on_card
        )
        if call.translation.serial or not self._meets_in_order(_native_of(call)):
            return call
        call.translation.serial = True  # its reverse is then one thread that loops
        return self._bind_for(mode)


_ORDER_IS_LOST = (
    "the gradient of kernel '{}' depends on the order of its atomics, which the card did not keep: "
    "give one of its arrays requires_grad=True before the launch, or use a func_replay"
)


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
    return of.grad if of.requires_grad else of._zeros_alike()


def _without_derivatives(entries: Sequence[resources.Entry]) -> Any:
    return [_whole(entry if isinstance(entry, array) else None) for entry in entries]


def _whole(of: array | None) -> tuple[int, int, int]:
    return (0, 0, 0) if of is None else (of._span[0], of.capacity, 0)
