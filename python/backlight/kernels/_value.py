"""What an expression in a kernel gives."""

from collections.abc import Iterable
from typing import Any

from ._ir import BOOL, F32, I32, Reg, constant
from ._types import SCALAR_OF, Type, name_of, scalars_of


class Value:
    """A type and its scalars, in the order of its layout; a matrix goes row by row."""

    __slots__ = ("regs", "type")

    def __init__(self, type_: Type, regs: Iterable[Reg]) -> None:
        self.type, self.regs = type_, tuple(regs)

    def __repr__(self) -> str:
        return f"<{name_of(self.type)} in a kernel>"

    @property
    def reg(self) -> Reg:
        """A scalar's only one."""
        (only,) = self.regs
        return only

    @property
    def number(self) -> float | None:
        """That of a constant scalar."""
        return self.regs[0].number if self.type._family_ == "scalar" else None

    def member(self, name: str) -> "Value":
        """A field of a struct or a record."""
        return Value(self.type._members_[name], self.regs[member_span(self.type, name)])


def member_span(type_: Type, name: str) -> slice:
    start = 0
    for other, member in type_._members_.items():
        count = len(member._layout_.kinds)
        if other == name:
            return slice(start, start + count)
        start += count
    raise KeyError(name)


def scalar(reg: Reg) -> Value:
    return Value(SCALAR_OF[reg.kind], (reg,))


def literal(number: float) -> Value:
    """A bool, an int32 or a float32, which keeps all its digits for a cast or a constructor."""
    kind = BOOL if isinstance(number, bool) else I32 if isinstance(number, int) else F32
    return scalar(constant(kind, number, exact=True))


def zero(type_: Type) -> Value:
    return Value(type_, [constant(kind, 0) for kind in type_._layout_.kinds])


def baked(type_: Type, host: Any) -> Value:
    """A host value of a scalar or shaped type, as a constant."""
    return Value(type_, map(constant, type_._layout_.kinds, scalars_of(type_, host)))
