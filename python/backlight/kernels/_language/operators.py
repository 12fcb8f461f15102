"""Python's operators: the built-in behind each, and comparisons."""

import ast
import functools
import operator
from collections.abc import Callable
from typing import Any

from .._ir import F32, I32, TRUE, Kind, Reg, constant
from .errors import WarpCodegenError, WarpCodegenTypeError
from .objects import describe, family_of
from .references import SHAPED

BUILTIN_OF: dict[type[ast.AST], str] = {
    ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.MatMult: "mul", ast.Div: "div",
    ast.FloorDiv: "floordiv", ast.Mod: "mod", ast.Pow: "pow", ast.BitAnd: "bit_and", ast.BitOr: "bit_or",
    ast.BitXor: "bit_xor", ast.LShift: "lshift", ast.RShift: "rshift", ast.USub: "neg", ast.UAdd: "pos",
    ast.Invert: "invert", ast.Not: "unot",
}  # fmt: skip

_TESTS: dict[type[ast.AST], Callable[[Reg, Reg], Reg]] = {
    ast.Eq: Reg.eq, ast.NotEq: Reg.ne, ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}  # fmt: skip


def compare(op: ast.cmpop, a: Any, b: Any) -> Reg:
    if type(op) not in _TESTS:
        raise WarpCodegenError(f"The comparison `{type(op).__name__}` is not supported in kernels")
    if family_of(a) == family_of(b) == "scalar":
        kind = _common(a.reg.kind, b.reg.kind)
        return _TESTS[type(op)](_promoted(a.reg, kind), _promoted(b.reg, kind))
    if isinstance(op, ast.Eq | ast.NotEq):
        return equal(a, b) if isinstance(op, ast.Eq) else ~equal(a, b)
    raise WarpCodegenTypeError(f"{describe(a)} and {describe(b)} have no order")


def equal(a: Any, b: Any) -> Reg:
    is_comparable = family_of(a) == family_of(b) and family_of(a) in ("scalar", *SHAPED)
    if not is_comparable or (a.type is not b.type and (a.regs or b.regs)):
        raise WarpCodegenTypeError(f"{describe(a)} and {describe(b)} cannot be compared")
    return functools.reduce(operator.and_, map(Reg.eq, a.regs, b.regs), TRUE)


def _common(a: Kind, b: Kind) -> Kind:
    """By C's usual conversions."""
    if a is b:
        return a
    return max(
        a, b, F32 if a.is_float or b.is_float else I32, key=lambda k: (k.is_float, k.size, not k.is_signed)
    )


def _promoted(reg: Reg, kind: Kind) -> Reg:
    is_rounded = reg.number is not None and reg.kind.is_float
    return (constant(reg.kind, reg.number or 0.0) if is_rounded else reg).cast(kind)
