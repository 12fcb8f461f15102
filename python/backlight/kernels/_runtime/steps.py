"""A launch with its arguments bound: running it, and its derivatives."""

import copy
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeGuard

import numpy as np

from ... import _native
from .._types import type_of
from . import resources
from .array import array
from .base import Array
from .copying import plain
from .elements import allocate, is_struct
from .kept import Kept, Past, Span, keep, keep_all, will_write
from .resources import Shadow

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


def _span(memory: Any) -> Span:
    return memory.address, memory.address + memory.size


def member(args: Sequence[Any], path: tuple[Any, ...]) -> Any:
    found = args[path[0]]
    for name in path[1:]:
        found = getattr(found, name, None)
    return found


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

    def memories(self, use: int = READS | WRITES) -> list[Any]:
        return [self.call.arguments[i] for i, uses in self.native.uses.items() if uses & use]

    def arrays(self) -> list[array]:
        """Those whose derivatives it may touch."""
        given = [memory.array for memory in self.memories() if memory.array is not None]
        table = resources.TABLE if self.native.has_resources else ()
        return given + [entry.array for entry in self.resources or table if isinstance(entry, Shadow)]

    def run(self) -> None:
        if self.native.has_resources:
            self.resources = tuple(resources.TABLE)
        written = self.memories(WRITES)
        if self.is_taped:
            self.kept = keep_all([*map(_span, self.memories(READS))], [*map(_span, written)])
            self.kept += [keep(entry._span) for entry in self.resources if _can_change(entry)]
        for memory in written:
            _check_writable(self.kernel, memory)
            will_write(_span(memory))
        arguments = self.call.arguments.copy()
        for i in self.native.uses:
            arguments[i] = arguments[i].address, arguments[i].size, 0
        table: Any = [_whole(entry if isinstance(entry, array) else None) for entry in self.resources]
        with self.call:
            _native.kernel_launch(self.native.handle, PRIMAL, self.call.extents, arguments, table)

    def derive(self, mode: int, given: Sequence[Any] = ()) -> None:
        """Leaves the arrays as they are. `given` has a shadow for each argument; None means its `grad`."""
        call = self._bind_for(mode)
        native, past = _native_of(call), Past(self.kept)
        shadows = {i: _shadow_for(call.arguments[i], uses, mode, given) for i, uses in native.uses.items()}
        arguments = call.arguments.copy()
        for i, shadow in shadows.items():
            memory, (start, size, _) = arguments[i], _whole(shadow)
            will_write((start, start + size))
            primal: Any = past.address_of(memory.address), memory.size, start
            if memory.lasts:
                primal = memory.address, memory.size, None
            arguments[i] = (start, size, None) if memory.is_adjoint else primal
        entries = self.resources or (resources.TABLE if native.has_resources else ())
        sources = [_derivatives(each.array) if isinstance(each, Shadow) else each for each in entries]
        table: Any = [(past.address_of(start), size, 0) for start, size, _ in map(_whole, sources)]
        with call:
            _native.kernel_launch(native.handle, mode, call.extents, arguments, table)

    def _bind_for(self, mode: int) -> Any:
        call = self.kernel.bind(self.args, self.shape, reverse=mode == REVERSE, replay=not self.is_taped)
        if call.translation.serial or not _native_of(call).threads_meet:
            return call
        call.translation.serial = True  # its reverse is then one thread that loops
        return self._bind_for(mode)


def _check_writable(kernel: Any, memory: Any) -> None:
    if memory.size and memory.array is not None and not memory.array._data.flags.writeable:
        name = ".".join([kernel.names[memory.path[0]], *memory.path[1:]])
        raise RuntimeError(f"kernel '{kernel.key}' writes to '{name}', whose memory is read-only")


def _shadow_for(memory: Any, uses: int, mode: int, given: Sequence[Any]) -> array | None:
    if memory.array is None or not memory.size:
        return None
    shadow = member(given, memory.path) if given else None
    if shadow is None or (isinstance(shadow, Array) and not shadow.device):
        shadow = memory.array.grad
    else:
        shadow = plain(shadow) if isinstance(shadow, Array) else shadow
        memory.array._check_gradient(shadow)
    retains = mode == REVERSE and uses == WRITES and memory.array.retain_grad and not memory.is_adjoint
    return _spare_copy(shadow) if retains else shadow


def _spare_copy(of: array) -> array:
    data = allocate(of.dtype, of.shape, of.strides)
    np.copyto(data, of._data)
    return array._over(data, of.dtype)


def _can_change(entry: resources.Entry) -> TypeGuard[array]:
    return isinstance(entry, array) and entry.size > 0 and entry._data.flags.writeable


def _derivatives(of: array) -> array:
    return of.grad if of.requires_grad else array(None, of.dtype, of.shape)


def _whole(of: array | None) -> tuple[int, int, int]:
    return (0, 0, 0) if of is None else (of._span[0], of.capacity, 0)
