"""Values that Python computes while a kernel is translated."""

import ast
from types import ModuleType
from typing import Any, TypeVar

from .._types import ArrayType, type_of, value_from
from .._value import Value
from .errors import WarpCodegenError
from .frame import Frame
from .objects import admit, family_of
from .references import SHAPED
from .source import MISSING

T = TypeVar("T")


def static(expr: T) -> T:
    """In a kernel, has Python evaluate the expression; a branch on the result is decided there and then."""
    return expr


def constant(x: T) -> T:
    """Checks that kernels can use this value. They see outer variables with or without it."""
    type_ = type_of(x)
    if not isinstance(x, str) and (type_ is None or isinstance(type_, ArrayType)):
        raise TypeError(f"Kernels have no constants of type {type(x).__name__}")
    return x


def evaluate(node: ast.expr, frame: Frame) -> Any:
    source = frame.source
    names = source.function.__globals__ | source.closure() | source.early
    for name in {
        inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name)
    } & frame.variables.keys():
        names[name] = _seen_from_python(frame.variables[name])
        if names[name] is MISSING:
            del names[name]
    try:
        result = eval(compile(ast.Expression(node), source.file, "eval"), names)
    except NameError as error:
        raise WarpCodegenError(f"`wp.static` sees only outer names and constants: {error}") from None
    except Exception as error:
        raise WarpCodegenError(f"`wp.static` failed: {error}") from error
    if flaw := _flaw_of(result):
        raise WarpCodegenError(f"A kernel cannot use what `wp.static` gave: {flaw}")
    return admit(result)


def _seen_from_python(held: Any) -> Any:
    """Of a vector that is not constant, only the length can be known."""
    if isinstance(held, tuple):
        return tuple(map(_seen_from_python, held))
    if not isinstance(held, Value):
        return held
    numbers = [reg.number for reg in held.regs if reg.number is not None]
    if family_of(held) in SHAPED:
        return (
            value_from(held.type, numbers)
            if len(numbers) == len(held.regs)
            else (MISSING,) * held.type._shape_[0]
        )
    return MISSING if held.number is None else held.number


def _flaw_of(result: Any) -> str:
    if result is None:
        return "it is None"
    if result is MISSING:
        return "it is known only at run time"
    if isinstance(result, tuple):
        return next(filter(None, map(_flaw_of, result)), "")
    if isinstance(result, str | ModuleType | ArrayType) or callable(result):
        return ""
    type_ = type_of(result)
    if isinstance(type_, ArrayType):
        return "an array must be an argument"
    return "" if type_ or isinstance(result, int) else f"it is a {type(result).__qualname__}"
