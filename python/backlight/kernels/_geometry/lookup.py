"""What the built-ins share: from an id to an object's resources, and from arguments to registers."""

from typing import Any

from .._builtins.patterns import of
from .._builtins.registry import Pattern
from .._ir import BOOL, F32, I32, U64, Kind, Reg, call, constant, maths, select
from .._language.program import fault
from .._types import Type
from .._value import Value, scalar
from .objects import RESOURCES

NOWHERE = 1 << 30  # an object whose resources are all empty

POINT = of("vector", shape=(3,), holding=F32)
_UINT64, _INTEGER = of("scalar", holding=U64), of("scalar", holding="ints")


def is_id(argument: Any) -> bool:
    """An id that a kernel takes from Python's scope is a literal."""
    return _UINT64(argument) or (_INTEGER(argument) and argument.number is not None)


def is_a(type_: Type) -> Pattern:
    return lambda argument: isinstance(argument, Value) and argument.type is type_


def ask(name: str, result: Kind, *arguments: Reg) -> Reg:
    return call(f"builtin.{name}", arguments, [result])[0]


def i32(number: int) -> Reg:
    return constant(I32, number)


def reg_of(argument: Value | float, kind: Kind) -> Reg:
    """Of a scalar argument, or of its default."""
    return argument.reg if isinstance(argument, Value) else constant(kind, argument)


def detached(*values: Value) -> list[Reg]:
    return [maths("detach", reg) for value in values for reg in value.regs]


def find(id_: Value, kinds: int, what: str) -> Reg:
    """The number of the object's first resource."""
    number = id_.reg.cast(U64)
    is_live = ask("spatial.is_live", BOOL, number, i32(kinds))
    fault(is_live ^ True, f"the id is not that of a {what} that still exists on this device")
    return select(is_live, number.cast(I32) * RESOURCES, NOWHERE)


def find_rooted(id_: Value, kinds: int, what: str, root: Value | int) -> tuple[Reg, Reg]:
    found, start = find(id_, kinds, what), reg_of(root, I32)
    if start.number == -1:
        return found, start
    has_root = ask("spatial.has_root", BOOL, found, start)
    fault(has_root ^ True, f"the root is not that of one of the {what}'s groups")
    return select(has_root, found, NOWHERE), start


def give(found: Reg, outputs: list[Value], results: list[Value]) -> None:
    """Output arguments stay as they are unless something is found."""
    for output, result in zip(outputs, results, strict=True):
        output.regs = tuple(
            select(found, new, old) for new, old in zip(result.regs, output.regs, strict=True)
        )


def advance(query: Value, index: Value, found: Reg, item: Value, after: Value) -> Value:
    """A step of a `while` over a query, from the results of its `_next_`."""
    query.regs = after.regs
    give(found, [index], [item])
    return scalar(found)
