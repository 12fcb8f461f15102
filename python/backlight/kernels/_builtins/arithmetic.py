"""The operators that work element by element. Products of matrices and of rotations are with their types."""

import operator
from collections.abc import Callable
from typing import Any

from .._ir import Reg, maths
from .._value import Value
from .library import routine
from .patterns import COMPOSITE, FLOAT, NUMBER, of, same_kind, same_type
from .registry import Pattern, builtin


def each(name: str, pattern: Pattern, compute: Callable[[Reg, Reg], Reg]) -> None:
    """Defines a built-in on two values of one type."""

    @builtin(pattern, pattern, name=name)
    def expand(a: Value, b: Value) -> Value:
        same_type(a, b)
        return Value(a.type, map(compute, a.regs, b.regs))


def _scaling(name: str, pattern: Pattern, compute: Callable[[Reg, Reg], Reg]) -> None:
    """Defines a built-in on a shaped value and a scalar, in either order."""

    @builtin(pattern, NUMBER, name=name)
    def on_the_right(a: Value, b: Value) -> Value:
        same_kind(a, b)
        return Value(a.type, [compute(reg, b.reg) for reg in a.regs])

    @builtin(NUMBER, pattern, name=name)
    def on_the_left(a: Value, b: Value) -> Value:
        same_kind(a, b)
        return Value(b.type, [compute(a.reg, reg) for reg in b.regs])


def _remainder(a: Reg, b: Reg) -> Reg:
    return routine("builtin.numbers.remainder", a, b) if a.kind.is_float else a % b


def _floor_quotient(a: Reg, b: Reg) -> Reg:
    """Integers truncate, as in C."""
    return maths("floor", a / b) if a.kind.is_float else a / b


_ALL, _INTS = of("scalar", *COMPOSITE), of("scalar", "vector", "matrix", holding="ints")
_BITS = of("scalar", "vector", "matrix", holding="anything")


def _is_bits(argument: Any) -> bool:
    return _BITS(argument) and not argument.type._wp_scalar_type_._kind_.is_float


each("add", _ALL, operator.add)
each("sub", _ALL, operator.sub)
each("mul", NUMBER, operator.mul)
each("div", NUMBER, operator.truediv)
each("div_approx", FLOAT, operator.truediv)
each("floordiv", NUMBER, _floor_quotient)
each("mod", of("scalar", "vector"), _remainder)
each("cw_mul", of("vector", "matrix"), operator.mul)
each("cw_div", of("vector", "matrix"), operator.truediv)
each("bit_and", _is_bits, operator.and_)
each("bit_or", _is_bits, operator.or_)
each("bit_xor", _is_bits, operator.xor)
each("lshift", _INTS, operator.lshift)
each("rshift", _INTS, operator.rshift)
_scaling("mul", of(*COMPOSITE), operator.mul)
_scaling("div", of("vector", "matrix", "quaternion"), operator.truediv)
_scaling("div_approx", of("vector", "matrix", "quaternion", holding="floats"), operator.truediv)


@builtin(_ALL)
def pos(x: Value) -> Value:
    return Value(x.type, x.regs)


@builtin(_ALL)
def neg(x: Value) -> Value:
    return Value(x.type, map(operator.neg, x.regs))


@builtin(_INTS)
def invert(a: Value) -> Value:
    return Value(a.type, map(operator.invert, a.regs))
