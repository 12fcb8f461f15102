"""One kernel while it is translated: its memories, and what its launches must know of it."""

import ast
import enum
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from .._ir import HANDLE, I32, MEM, Builder, Kind, Reg, accumulate, constant, current, quoted, when
from .._types import Type


class Variant(NamedTuple):
    """All that the text depends on, besides the kernel itself."""

    forms: tuple[Any, ...]  # of its arrays; see arguments.py
    dimensions: int
    debug: bool
    reverse: bool = False
    replay: bool = False
    as_one_thread: bool = False
    counts_stores: bool = False  # how often each place gets a stray one
    swaps: bool = False  # atomics that do not add use compare_swap, so that threads need not take turns


class Role(enum.Enum):
    """Of the code being written. Only plain code prints, since the rest has run before."""

    PLAIN = enum.auto()
    DIFFERENTIATED = enum.auto()
    REPEAT = enum.auto()  # of a function that has its own gradient


class Bank(NamedTuple):
    """A memory that arrays can lie in."""

    memory: Reg
    dtype: Type
    argument: int | None = None  # its place among the flat arguments
    whole: str = ""  # the extent of a 1-D array of scalars that fills it
    twin: Reg | None = None  # is written too: the caller's own bytes, where `memory` is reverse mode's copy
    resources: int = 0  # if not 0, `memory` is unused: 1 is a resource, and 2 one whose shadow follows it


class Check(NamedTuple):
    """A test of an index, for the message if it fails."""

    what: str
    extent: int | str | None  # a number, or the text of its register; None if `what` is the whole message


class Message(NamedTuple):
    """What a record in the log means."""

    kinds: tuple[Kind, ...]
    format: Callable[..., str]
    is_failure: bool = False


class Program(Builder):
    def __init__(self, variant: Variant, outer: dict[object, Any]) -> None:
        super().__init__()
        self.variant = variant
        self.outer = outer  # what the kernel's variants have looked up, so that all see the same
        self.has_rules = False  # it calls a function with its own gradient or replay
        self.coordinates = [Reg(I32, f"%c{axis}") for axis in range(4)]
        self.banks: dict[int, Bank] = {}  # by handle; 0 is no memory
        self.extras: dict[tuple[str, int], Reg] = {}  # the parameters after the arguments; see call.py
        self.checks: list[Check] = []
        self.messages: list[Message] = []
        self.scatters: set[int] = set()  # the flat arguments that are the indices of a store
        self.strays: set[int] = set()  # those in which several threads might store a float to one place
        self.fetches_floats = False  # it uses what a float's `atomic_add` returns
        self.serial = False
        self.shows_order = False  # its outcome depends on the order of its atomics
        self.changes: dict[str, set[str]] = {}  # the places that change each memory
        self.awaited: set[str] = set()  # memories that a loop exchanges with, and then looks at the old value
        self.role = Role.DIFFERENTIATED if variant.reverse else Role.PLAIN
        self.file, self.line = "", 0
        self.calls: list[object] = []  # the functions being inlined
        self.carried: dict[ast.AST, set[tuple[str, int]]] = {}  # what each loop was found to change
        self.loops = 0  # around this point
        self.copies = 1  # that unrolling makes of it
        self.wants_result = True  # of the built-in being called
        self.tid_count = 0  # how many coordinates the call of `tid` being translated is unpacked into

    def takes_turns(self) -> bool:
        """Memory that one place spins on and another changes may be a lock, and the IR has no fence."""
        return self.serial or any(len(self.changes[memory]) > 1 for memory in self.awaited)

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """For text that is thrown away, and may fail halfway."""
        saved = self.serial, self.loops, self.copies, set(self.scatters)
        yield
        self.serial, self.loops, self.copies, self.scatters = saved

    @contextmanager
    def acting_as(self, role: Role) -> Iterator[None]:
        outer, self.role = self.role, role
        try:
            yield
        finally:
            self.role = outer

    def look_up(self, owner: object, name: str, find: Callable[[], Any]) -> Any:
        if (id(owner), name) not in self.outer:
            self.outer[id(owner), name] = owner, find()
        return self.outer[id(owner), name][1]

    def move_to(self, file: str, line: int) -> None:
        self.file, self.line, self.place = file, line, f" at {quoted(file)}:{line}"

    def parameter(self, kind: Kind) -> Reg:
        made = Reg(kind, self.new_parameter(kind))
        made.axes = 0
        return made

    def extra(self, role: str, which: int = 0, kind: Kind = MEM) -> Reg:
        if (role, which) not in self.extras:
            self.extras[role, which] = self.parameter(kind)
        return self.extras[role, which]

    def add_bank(self, bank: Bank) -> Reg:
        self.banks[len(self.banks) + 1] = bank
        return constant(HANDLE, len(self.banks))

    def fault(self, condition: Reg, index: Reg, extent: Reg | None, what: str) -> None:
        """Fails the launch, by touching empty memory at that index. The place names the check."""
        if condition.number == 0:
            return
        place, self.place = self.place, f" at {quoted(f'{self.file}?{len(self.checks)}')}:{self.line}"
        size = None if extent is None else extent.text if extent.number is None else int(extent.number)
        self.checks.append(Check(what, size))
        with when(condition):
            accumulate(self.extra("nowhere"), index, [constant(I32, 1)])
        self.place = place


def program() -> Program:
    found = current()
    if not isinstance(found, Program):
        raise RuntimeError("This function can only be called in a kernel")
    return found


def fault(condition: Reg, message: str) -> None:
    """Where this holds, the launch raises an IndexError with the message, the kernel and the line."""
    program().fault(condition, constant(I32, 0), None, message)
