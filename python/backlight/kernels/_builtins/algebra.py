"""Vectors of registers with operators, in which formulas are written, and their registration as built-ins."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Iterable
from typing import Any, Self

from .._ir import F16, F32, Kind, Operand, Reg, emit, select
from .._types import SCALAR_OF
from .._types.values import shaped
from .._value import Value, scalar
from .patterns import kind_of, same_kind
from .registry import BUILTINS, Definition, Mismatch, Pattern, builtin


class Vec:
    """Its items are registers, or for a matrix its rows. A scalar factor goes on the right."""

    __slots__ = ("items",)
    family = "vector"

    def __init__(self, items: Iterable[Any]) -> None:
        self.items = list(items)

    def __len__(self) -> int:
        return len(self.items)

    def __iter__(self) -> Any:
        return iter(self.items)

    def __getitem__(self, key: int | slice) -> Any:
        return Vec(self.items[key]) if isinstance(key, slice) else self.items[key]

    def __add__(self, other: Vec) -> Self:
        return type(self)(a + b for a, b in paired(self, other))

    def __sub__(self, other: Vec) -> Self:
        return type(self)(a - b for a, b in paired(self, other))

    def __neg__(self) -> Self:
        return type(self)(-a for a in self)

    def __mul__(self, factor: Operand) -> Self:
        return type(self)(a * factor for a in self)

    def __truediv__(self, divisor: Operand) -> Self:
        return type(self)(a / divisor for a in self)


class Mat(Vec):
    family = "matrix"

    @staticmethod
    def of(rows: Iterable[Iterable[Reg]]) -> Mat:
        return Mat(map(Vec, rows))


class Quat(Vec):
    family = "quaternion"


class Transform(Vec):
    family = "transform"

    @property
    def p(self) -> Vec:
        return Vec(self.items[:3])

    @property
    def q(self) -> Quat:
        return Quat(self.items[3:])


_CLASSES = {cls.family: cls for cls in (Vec, Quat, Transform)}


def paired(a: Vec, b: Vec) -> Iterable[tuple[Any, Any]]:
    if len(a) != len(b):
        raise Mismatch(f"the extents {len(a)} and {len(b)} differ")
    return zip(a, b, strict=True)


def total(terms: Iterable[Any]) -> Any:
    return functools.reduce(operator.add, terms)


def choose(condition: Reg, a: Vec, b: Iterable[Operand]) -> Any:
    return type(a)(select(condition, x, y) for x, y in zip(a, b, strict=True))


def detached_if(condition: Reg, x: Reg) -> Reg:
    """The same value, without a derivative where it would be infinite."""
    wide = x.cast(F32) if x.kind is F16 else x
    return select(condition, emit(wide.kind, "detach", wide), wide).cast(x.kind)


def unpacked(value: Value) -> Any:
    """A register, or one of the classes above."""
    family, regs = value.type._family_, value.regs
    if not regs:
        raise Mismatch("it has no elements")
    if family == "matrix":
        width = value.type._shape_[1]
        return Mat.of(regs[k : k + width] for k in range(0, len(regs), width))
    return regs[0] if family == "scalar" else _CLASSES[family](regs)


def packed(result: Any) -> Any:
    """The reverse, also of a tuple."""
    if isinstance(result, tuple):
        return tuple(map(packed, result))
    if isinstance(result, Reg):
        return scalar(result)
    is_matrix = isinstance(result, Mat)
    regs = [reg for row in result for reg in row] if is_matrix else result.items
    shape = (len(result), len(result[0])) if is_matrix else (len(result),)
    return Value(shaped(result.family, shape, SCALAR_OF[regs[0].kind]), regs)


def converted(value: Value, kind: Kind) -> Value:
    type_ = value.type
    if type_._family_ == "scalar":
        return scalar(value.reg.cast(kind))
    return Value(
        shaped(type_._family_, type_._shape_, SCALAR_OF[kind]), [reg.cast(kind) for reg in value.regs]
    )


def widened(value: Value) -> Value:
    return converted(value, F32) if kind_of(value) is F16 else value


def _narrowed(result: Any) -> Any:
    if isinstance(result, tuple):
        return tuple(map(_narrowed, result))
    return converted(result, F16) if kind_of(result) is F32 else result


def formula(
    *patterns: Pattern, name: str = "", wide: bool = False, mixed: bool = False
) -> Callable[[Definition], Definition]:
    """Makes an overload of a function on registers and vectors, and leaves that for other formulas to call.

    Unless `mixed`, all arguments have one scalar type. With `wide`, float16 is computed in float32.
    """

    def register(define: Definition) -> Definition:
        @functools.wraps(define)
        def expand(*args: Value, **kwargs: Value) -> Any:
            values = [*args, *kwargs.values()]
            if not mixed:
                same_kind(*values)
            widens = wide and kind_of(values[0]) is F16
            operands = [unpacked(widened(value) if widens else value) for value in values]
            named = dict(zip(kwargs, operands[len(args) :], strict=True))
            result = packed(define(*operands[: len(args)], **named))
            return _narrowed(result) if widens else result

        builtin(*patterns, name=name)(expand)
        return define

    return register


def with_outputs(name: str, argument: str, *outputs: str) -> None:
    """Adds the overload that assigns the results of a built-in of one argument to further arguments."""

    def assign(*args: Value, **kwargs: Value) -> None:
        given = dict(zip((argument, *outputs), args, strict=False)) | kwargs
        if len(args) + len(kwargs) != 1 + len(outputs) or given.keys() != {argument, *outputs}:
            raise Mismatch
        results = BUILTINS[name].expand([given[argument]], {})
        for output, result in zip(outputs, results, strict=True):
            if getattr(given[output], "type", None) is not result.type:
                raise Mismatch(f"`{output}` must be a {result.type.__name__}")
            given[output].regs = result.regs

    builtin(name=name, updates=True)(assign)
