"""Constructors and arithmetic."""

from collections.abc import Mapping, Sequence
from typing import Any

from .._ir import maths
from .._types import Type
from .._value import Value, scalar, zero
from .registry import Mismatch, builtin, of_family

SCALAR, VECTOR = of_family("scalar"), of_family("vector")


def construct(type_: Type, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Value:
    """A call of a scalar or shaped type in a kernel."""
    kinds, regs = type_._layout_.kinds, [reg for arg in args for reg in arg.regs]
    if kwargs or len(regs) not in (0, 1, len(kinds)):
        raise Mismatch(f"{type_.__name__} takes {len(kinds)} numbers")
    return (
        Value(type_, [regs[k % len(regs)].cast(kind) for k, kind in enumerate(kinds)])
        if regs
        else zero(type_)
    )


@builtin(of_family("scalar", "vector", "matrix"))
def add(a: Value, b: Value) -> Value:
    if a.type is not b.type:
        raise Mismatch("the types differ")
    return Value(a.type, [x + y for x, y in zip(a.regs, b.regs, strict=True)])


@builtin(SCALAR)
def sqrt(x: Value) -> Value:
    return scalar(maths("sqrt", x.reg))
