"""Changes to an element that other threads may change too.

The IR adds atomically. Any other such change is a load and a store, in a kernel whose threads take turns;
or, on the card and with no gradient at stake, a loop that swaps the new value in if the old one still holds.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from .._builtins import Mismatch, builtin, of_family
from .._builtins.scalars import maximum, minimum
from .._ir import I8, I16, I32, I64, Reg, compare_swap, load, loop, select
from .._value import Value
from .arrays import Array
from .elements import Element
from .objects import conform, family_of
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
_BITS = {kind.size: kind for kind in (I8, I16, I32, I64)}


def _swap(op: str, memory: Reg, index: Reg, mask: Reg, operands: Sequence[Reg], wants_old: bool) -> Reg:
    kind = operands[0].kind
    if op == "cas" and kind.is_int:
        return compare_swap(memory, index, operands[0], operands[1], mask)
    bits = _BITS[kind.size]

    def attempt(guess: Reg) -> tuple[Reg, list[Reg]]:
        new = _EXCHANGES[op](guess.bitcast(kind), *operands).bitcast(bits)
        # A bound only tightens, so one that stands against a stale value stands against the true one.
        tries = mask & new.ne(guess) if op in ("min", "max") and not wants_old else mask
        found = compare_swap(memory, index, guess, new, tries)
        return tries & found.ne(guess), [found]

    return loop(load(memory, index, [bits], mask), attempt)[0].bitcast(kind)


def _exchange(op: str, place: Reference, values: Sequence[Sequence[Reg]], wants_old: bool) -> Value:
    p, element = program(), place.holder
    assert isinstance(element, Element)
    p.shows_order |= wants_old or op in ("exch", "cas")
    if not p.variant.swaps:
        p.serial, old = True, place.read()
        place.write(Value(place.type, map(_EXCHANGES[op], old.regs, *values)))
        return old
    if wants_old and p.loops and op not in ("min", "max"):
        p.awaited.update(spot.memory.text for spot in element.spots)

    def swap(memory: Reg, index: Reg, mask: Reg, k: int) -> Reg:
        return _swap(op, memory, index, mask, [regs[k] for regs in values], wants_old)

    return Value(place.type, element.exchange(place.picks, swap))


def update(place: Reference, op: str, operand: Any) -> bool:
    """Does `place op= operand` if that is atomic in the IR. Notes if the threads must take turns for it."""
    if not isinstance(place.holder, Element) or not _is_numeric(place):
        return False
    if op.startswith("bit_") and program().variant.swaps:
        _exchange(op.removeprefix("bit_"), place, [_spread(operand, place)], False)
        return True
    program().serial |= op.startswith("bit_")
    if op not in ("add", "sub"):
        return False
    regs = place.conform(operand).regs
    place.holder.add(place.picks, regs if op == "add" else [-reg for reg in regs])
    return True


def _spread(operand: Any, place: Reference) -> Sequence[Reg]:
    """A scalar operand is that of each component."""
    if family_of(operand) != "scalar":
        return place.conform(operand).regs
    return conform(operand, place.type._wp_scalar_type_, "The operand").regs * len(place.picks.scalars)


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
        return _exchange(op, place, values, program().wants_result)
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
