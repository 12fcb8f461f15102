"""Changes to an element that other threads may change too.

The IR adds atomically. Any other such change is a load and a store, in a kernel whose threads take turns."""

import operator
from collections.abc import Callable
from typing import Any

from .._builtins import Mismatch, builtin, of_family
from .._builtins.scalars import maximum, minimum
from .._ir import Reg, select
from .._value import Value
from .arrays import Array
from .elements import Element
from .objects import conform
from .program import program
from .references import SHAPED, Reference

# A tie goes to the new value, which so has the gradient even if the element already holds the outcome.
_EXCHANGES: dict[str, Callable[..., Reg]] = {
    "min": minimum,
    "max": maximum,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "exch": lambda old, new: new,
    "cas": lambda old, expected, new: select(old.eq(expected), new, old),
}
_OPERANDS = {"cas": ("compare", "value")}


def update(place: Reference, op: str, operand: Any) -> bool:
    """Does `place op= operand` if that is an atomic addition. Notes if the threads must take turns for it."""
    if not isinstance(place.holder, Element) or not _is_numeric(place):
        return False
    program().serial |= op.startswith("bit_")
    if op not in ("add", "sub"):
        return False
    regs = place.conform(operand).regs
    place.holder.add(place.picks, regs if op == "add" else [-reg for reg in regs])
    return True


def _is_numeric(place: Reference) -> bool:
    kinds = place.type._layout_.kinds
    return place.type._family_ in ("scalar", *SHAPED) and all(kind.is_int or kind.is_float for kind in kinds)


def _atomic(op: str, arr: Value, *args: Any, **named: Any) -> Value | None:
    array, operands = Array.of(arr), _OPERANDS.get(op, ("value",))
    names = [*"ijkl"[: len(array.axes)], *operands]
    if len(args) > len(names) or named.keys() != set(names[len(args) :]):
        raise Mismatch(f"for this array it takes {', '.join(names)}")
    given = [*args, *[named[name] for name in names[len(args) :]]]
    element = array.element(given[: len(array.axes)])
    place = Reference.to(element, array.dtype)
    if not _is_numeric(place) or (op in ("and", "or", "xor") and array.dtype._layout_.kinds[0].is_float):
        raise Mismatch("it does not work on elements of this type")
    values = [
        conform(held, array.dtype, f"The operand of atomic_{op}").regs for held in given[len(array.axes) :]
    ]
    if op in _EXCHANGES:
        program().serial, old = True, place.read()
        place.write(Value(array.dtype, map(_EXCHANGES[op], old.regs, *values)))
        return old
    regs = values[0] if op == "add" else [-reg for reg in values[0]]
    if program().wants_result:
        return Value(array.dtype, element.fetch_add(place.picks, regs))
    element.add(place.picks, regs)
    return None


def _register(op: str) -> None:
    @builtin(of_family("array"), name=f"atomic_{op}")
    def atomic(arr: Value, *args: Any, **named: Any) -> Value | None:
        return _atomic(op, arr, *args, **named)


for _op in ("add", "sub", *_EXCHANGES):
    _register(_op)
