"""Scalars in the text, whose operators choose instructions by their kind."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from .builder import current, quoted
from .kinds import BOOL, F16, F32, I32, Kind

Operand: TypeAlias = "Reg | float"


class Reg:
    """A scalar. Integers divide as in C, and f16 computes in f32. Compare for equality with `eq` and `ne`.

    A constant has a `number`. The rest is what indexing needs to know of an i32: that it is not negative
    unless it overflowed; that it counts up along the lanes; and the text of a register that it is less than.
    `axes` has a bit for the launch's axis along which it never repeats. It is 0 if all threads have the same
    value, and None if neither is known.
    """

    __slots__ = ("axes", "below", "is_natural", "is_ramp", "kind", "number", "text")

    def __init__(self, kind: Kind, text: str, number: float | None = None) -> None:
        self.kind, self.text, self.number = kind, text, number
        self.is_natural = number is not None and number >= 0
        self.is_ramp = False
        self.below = ""
        self.axes: int | None = None if number is None else 0

    def __repr__(self) -> str:
        return f"<{self.kind} {self.text}>"

    def __bool__(self) -> bool:
        raise TypeError("a register has no truth value: use `select` or `branch`")

    def like(self, other: Operand) -> Reg:
        return other if isinstance(other, Reg) else constant(self.kind, other)

    def __add__(self, other: Operand) -> Reg:
        b = self.like(other)
        if self.kind.is_int and (b.number == 0 or self.number == 0):
            return self if b.number == 0 else b
        total = _arithmetic(self, b, operator.add, "add", "iadd")
        if total.number is None:
            total.is_natural = self.kind is I32 and self.is_natural and b.is_natural
            total.is_ramp = self.is_ramp != b.is_ramp
            total.axes = _axes_of(self, b)
        return total

    def __sub__(self, other: Operand) -> Reg:
        b = self.like(other)
        if self.is_ramp and not b.is_ramp:
            return self + -b
        difference = _arithmetic(self, b, operator.sub, "sub", "isub")
        difference.axes = _axes_of(self, b)
        return difference

    def __mul__(self, other: Operand) -> Reg:
        b = self.like(other)
        if self.kind.is_int and (b.number == 1 or self.number == 1):
            return self if b.number == 1 else b
        product = _arithmetic(self, b, operator.mul, "mul", "imul")
        if product.number is None:
            product.is_natural = self.kind is I32 and self.is_natural and b.is_natural
            product.axes = _axes_of(self, b)
        return product

    def __truediv__(self, other: Operand) -> Reg:
        return _arithmetic(
            self, self.like(other), _quotient, "div", "sdiv" if self.kind.is_signed else "udiv"
        )

    def __mod__(self, other: Operand) -> Reg:
        """Of integers only."""
        op = "srem" if self.kind.is_signed else "urem"
        return _arithmetic(self, self.like(other), lambda a, b: a - b * _quotient(a, b) if b else 0, op, op)

    def __neg__(self) -> Reg:
        if self.number is not None:
            return constant(self.kind, -self.number, exact=self.number != self.kind.fit(self.number))
        return maths("neg", self) if self.kind.is_float else 0 - self

    def __and__(self, other: Operand) -> Reg:
        b = self.like(other)
        if self.kind is BOOL and (self.number is not None or b.number is not None):
            return b if self.number or b.number == 0 else self
        return _arithmetic(self, b, operator.and_, "and", "and")

    def __or__(self, other: Operand) -> Reg:
        b = self.like(other)
        if self.kind is BOOL and (self.number is not None or b.number is not None):
            return self if self.number or b.number == 0 else b
        return _arithmetic(self, b, operator.or_, "or", "or")

    def __xor__(self, other: Operand) -> Reg:
        return _arithmetic(self, self.like(other), operator.xor, "xor", "xor")

    def __invert__(self) -> Reg:
        return self ^ -1

    def __lshift__(self, other: Operand) -> Reg:
        width = 8 * self.kind.size
        return _arithmetic(self, self.like(other), lambda a, b: a << b % width, "shl", "shl")

    def __rshift__(self, other: Operand) -> Reg:
        width, op = 8 * self.kind.size, "ashr" if self.kind.is_signed else "lshr"
        return _arithmetic(self, self.like(other), lambda a, b: a >> b % width, op, op)

    def __radd__(self, other: float) -> Reg:
        return self.like(other) + self

    def __rsub__(self, other: float) -> Reg:
        return self.like(other) - self

    def __rmul__(self, other: float) -> Reg:
        return self.like(other) * self

    def __rtruediv__(self, other: float) -> Reg:
        return self.like(other) / self

    def eq(self, other: Operand) -> Reg:
        return _test(self, self.like(other), operator.eq, "eq", "ieq")

    def ne(self, other: Operand) -> Reg:
        return _test(self, self.like(other), operator.ne, "ne", "ine")

    def __lt__(self, other: Operand) -> Reg:
        return _test(self, self.like(other), operator.lt, "lt", "slt" if self.kind.is_signed else "ult")

    def __le__(self, other: Operand) -> Reg:
        return _test(self, self.like(other), operator.le, "le", "sle" if self.kind.is_signed else "ule")

    def __gt__(self, other: Operand) -> Reg:
        return self.like(other) < self

    def __ge__(self, other: Operand) -> Reg:
        return self.like(other) <= self

    def cast(self, kind: Kind) -> Reg:
        """Converts as C does. A literal goes straight to the new kind, with all its digits."""
        if self.number is not None and (kind.is_float or math.isfinite(self.number)):
            return constant(kind, self.number)
        if kind is self.kind:
            return self
        if kind is BOOL:
            return self.ne(0)
        if kind.ir == self.kind.ir:
            return Reg(kind, self.text)
        if F16 in (kind, self.kind) and not (kind.is_float and self.kind.is_float):
            return self.cast(F32).cast(kind)
        signed = kind.is_signed if self.kind.is_float else self.kind.is_signed
        return emit(kind, "convert" if signed else "uconvert", self)

    def bitcast(self, kind: Kind) -> Reg:
        return self.cast(kind) if kind.ir == self.kind.ir else emit(kind, "bitcast", self)


def constant(kind: Kind, number: float, exact: bool = False) -> Reg:
    """With `exact` it is a literal, whose `number` stays as written."""
    fitted = kind.fit(number)
    if kind is BOOL:
        text = "true" if fitted else "false"
    elif kind is I32 or kind is F32:
        text = repr(fitted)
    else:
        text = f"{kind.bits(fitted):#x}:{kind.ir}" if kind.is_float else f"{fitted}:{kind.ir}"
    return Reg(kind, text, number if exact else fitted)


TRUE, FALSE = constant(BOOL, True), constant(BOOL, False)


def emit(kind: Kind, op: str, *operands: Reg) -> Reg:
    """Any operation of src/ir/ops.def that has one result."""
    builder = current()
    name = builder.new_name(kind)
    builder.lines.append(f"{name}: {kind.ir} = {op} {listed(operands)}{builder.place}")
    return Reg(kind, name)


def maths(op: str, first: Reg, *others: Operand) -> Reg:
    """An operation whose operands and result are of one kind: `sqrt`, `atan2`, `popcount` and so on."""
    operands = [first, *map(first.like, others)]
    if first.kind is F16:
        return emit(F32, op, *map(_widened, operands)).cast(F16)
    return emit(first.kind, op, *operands)


def select(condition: Reg, a: Operand, b: Operand) -> Reg:
    """At least one of `a` and `b` is a register."""
    model = a if isinstance(a, Reg) else b
    assert isinstance(model, Reg)
    a, b = model.like(a), model.like(b)
    if condition.number is not None or a.text == b.text:
        return a if condition.number else b
    return emit(model.kind, "select", condition, a, b)


def call(name: str, arguments: Sequence[Reg], results: Sequence[Kind]) -> list[Reg]:
    """Calls a function that include/backlight/kernel.h offers, or one in the builder's `functions`."""
    builder = current()
    regs = fresh(results)
    builder.lines.append(f"{defining(regs)}call @{quoted(name)}({listed(arguments)}){builder.place}")
    return regs


def fresh(kinds: Sequence[Kind]) -> list[Reg]:
    """Registers that the caller will define."""
    builder = current()
    return [Reg(kind, builder.new_name(kind)) for kind in kinds]


def listed(regs: Sequence[Reg]) -> str:
    return ", ".join([reg.text for reg in regs])


def declared(regs: Sequence[Reg]) -> str:
    return ", ".join([f"{reg.text}: {reg.kind.ir}" for reg in regs])


def defining(regs: Sequence[Reg]) -> str:
    return declared(regs) + " = " if regs else ""


def _widened(reg: Reg) -> Reg:
    return reg.cast(F32) if reg.kind is F16 else reg


def _quotient(a: int, b: int) -> int:
    return 0 if b == 0 else abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def _axes_of(a: Reg, b: Reg) -> int | None:
    """Of a sum, difference or product."""
    return b.axes if a.axes == 0 else a.axes if b.axes == 0 else None


def _arithmetic(a: Reg, b: Reg, fold: Callable[[Any, Any], float], on_floats: str, on_ints: str) -> Reg:
    if a.kind.is_float:
        return maths(on_floats, a, b)
    if a.number is not None and b.number is not None:
        return constant(a.kind, fold(a.kind.fit(a.number), a.kind.fit(b.number)))
    return emit(a.kind, on_ints, a, b)


def _test(a: Reg, b: Reg, fold: Callable[[float, float], bool], on_floats: str, on_ints: str) -> Reg:
    if a.number is not None and b.number is not None:
        return TRUE if fold(a.kind.fit(a.number), a.kind.fit(b.number)) else FALSE
    return emit(BOOL, on_floats if a.kind.is_float else on_ints, _widened(a), _widened(b))
