"""What a variable can hold: a Value, a tuple, or a Python object that exists only while translating."""

import enum
from collections.abc import Iterator
from typing import Any

from .._ir import BOOL, FALSE, Reg, constant, select
from .._types import ArrayType, Type, canonical, name_of, type_of
from .._value import Value, baked, literal, zero
from .errors import WarpCodegenError, WarpCodegenTypeError


def admit(host: Any) -> Any:
    """Brings a Python object into a kernel, as a constant."""
    if isinstance(host, Value | str | ArrayType) or host is None:
        return host
    if isinstance(host, type):
        return canonical(host)
    if isinstance(host, tuple):
        return tuple(map(admit, host))
    if isinstance(host, enum.Enum) and isinstance(host, int):
        return literal(int(host))
    if type(host) in (bool, int, float):
        return literal(host)
    type_ = type_of(host)
    if type_ is None:
        return host
    if isinstance(type_, ArrayType):
        raise WarpCodegenTypeError("An array reaches a kernel only as an argument, not as an outer variable")
    if type_._family_ != "struct":
        return baked(type_, host)
    regs: list[Reg] = []
    for name, member in type_._members_.items():
        field = getattr(host, name)
        shaped = member._family_ not in ("array", "struct")
        regs += (zero(member) if field is None else baked(member, field) if shaped else admit(field)).regs
    return Value(type_, regs)


def leaves(held: Any) -> list[Reg]:
    if isinstance(held, Value):
        return list(held.regs)
    return [reg for item in held for reg in leaves(item)] if isinstance(held, tuple) else []


def rebuilt(model: Any, regs: Iterator[Reg]) -> Any:
    """Like the model, with the next of these registers for its leaves."""
    if isinstance(model, Value):
        return Value(model.type, [next(regs) for _ in model.regs])
    return tuple(rebuilt(item, regs) for item in model) if isinstance(model, tuple) else model


def alike(a: Any, b: Any) -> bool:
    """Whether they differ only in their leaves."""
    if isinstance(a, Value):
        return isinstance(b, Value) and a.type == b.type
    if isinstance(a, tuple):
        return isinstance(b, tuple) and len(a) == len(b) and all(map(alike, a, b))
    return a is b or (isinstance(a, str | ArrayType) and a == b)


def blank(model: Any) -> Any:
    """Stands in where a variable was never assigned. Its constants can then stay constant."""
    return rebuilt(model, (reg if reg.number is not None else constant(reg.kind, 0) for reg in leaves(model)))


def choose(condition: Reg, a: Any, b: Any) -> Any:
    if not alike(a, b):
        raise WarpCodegenTypeError(
            f"A choice must be between values of one type, not {describe(a)} and {describe(b)}"
        )
    return rebuilt(a, (select(condition, x, y) for x, y in zip(leaves(a), leaves(b), strict=True)))


def describe(held: Any) -> str:
    if isinstance(held, tuple):
        return f"({', '.join(map(describe, held))})"
    return name_of(held.type) if isinstance(held, Value) else name_of(held)


def family_of(held: Any) -> str:
    return held.type._family_ if isinstance(held, Value) else ""


def truth(held: Any) -> Reg:
    """An array is true unless it is empty or None."""
    if family_of(held) == "scalar":
        reg: Reg = held.reg
        return reg.cast(BOOL)
    if family_of(held) == "array":
        empty = FALSE
        for extent in held.regs[2 : 2 + held.type.ndim]:
            empty |= extent.eq(0)
        return ~empty
    raise WarpCodegenTypeError(f"A condition must be a bool, a number or an array, not {describe(held)}")


def integer(held: Any, what: str) -> Reg:
    if family_of(held) != "scalar" or not held.reg.kind.is_int:
        raise WarpCodegenTypeError(f"{what} must be an integer, not {describe(held)}")
    reg: Reg = held.reg
    return reg


def known_integer(held: Any, what: str) -> int:
    number = integer(held, what).number
    if number is None:
        raise WarpCodegenError(f"{what} must be a constant")
    return int(number)


def conform(held: Any, type_: Type, what: str) -> Value:
    """A value of exactly this type. A constant number takes it if it is of the same sort, or an integer."""
    if isinstance(held, Value):
        if held.type == type_:
            return held
        if held.number is not None and type_._family_ == "scalar":
            (kind,) = type_._layout_.kinds
            if held.reg.kind.is_int or (held.reg.kind.is_float and kind.is_float):
                return Value(type_, [held.reg.cast(kind)])
    raise WarpCodegenTypeError(f"{what} must be of the same type, {name_of(type_)}, not {describe(held)}")
