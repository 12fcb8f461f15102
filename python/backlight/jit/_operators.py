"""What Python's operators do to arrays, wherever the extension has no fast path."""

from collections.abc import Callable
from typing import Any

from .. import jit
from ._base import ArrayBase
from ._elementwise import apply, run
from ._enums import VarType
from ._promote import coerce, common_entries, common_type, is_foreign
from ._spec import SPECIAL, Kind
from ._tree import assign

__all__: list[str] = []

Operator = Callable[..., Any]
_OPERANDS = (ArrayBase, int, float, complex, tuple, list, range)


def is_special(value: Any) -> bool:
    return value._spec.kind in SPECIAL if isinstance(value, ArrayBase) else isinstance(value, complex)


def _understood(function: Operator) -> Operator:
    """Gives an operand of an unknown class the chance to handle the operator itself."""

    def operator(a: Any, b: Any) -> Any:
        if (isinstance(a, _OPERANDS) or is_foreign(a)) and (isinstance(b, _OPERANDS) or is_foreign(b)):
            return function(a, b)
        return NotImplemented

    return operator


def _entrywise(op: str, *entries: type) -> Operator:
    """An operator that exists for arrays of these entries."""

    def operator(a: Any, b: Any) -> Any:
        cls = common_type((a, b))
        if cls._flat._value not in entries:
            return NotImplemented
        return run(op, (coerce(cls, a), coerce(cls, b)))

    return operator


_times, _over = _entrywise("mul", int, float), _entrywise("div", float)
_both = _entrywise("and", bool, int)


def _multiply(a: Any, b: Any) -> Any:
    if not (is_special(a) or is_special(b)):
        return _times(a, b)
    if any(isinstance(arg, ArrayBase) and arg._spec.kind is Kind.MATRIX for arg in (a, b)):
        return jit.matmul(a, b)
    return jit._complex.multiply(a, b)


def _divide(a: Any, b: Any) -> Any:
    if is_special(b):
        return a * (1 / b if isinstance(b, complex) else jit.rcp(b))
    return jit._complex.scale("div", a, b) if is_special(a) else _over(a, b)


def _is_mask(value: Any) -> bool:
    spec = value._spec if isinstance(value, ArrayBase) else common_entries((value,))
    return spec.type is VarType.Bool


def _and(a: Any, b: Any) -> Any:
    """`value & mask` keeps the value or gives zero."""
    if type(a) is type(b) or _is_mask(a) or not _is_mask(b):
        return _both(a, b)
    cls = common_type((a, b))
    return run("select", (coerce(cls._mask, b), coerce(cls, a), coerce(cls, 0)))


def keep_in(target: Any, result: Any) -> Any:
    """Ends an operator in place: the left operand takes the result, unless that is of another class."""
    if not isinstance(result, ArrayBase) or result._spec != target._spec:
        return result
    assign(target, result)
    return target


def _negate(a: Any) -> Any:
    if a._spec.type is VarType.Bool:
        raise TypeError("a mask has no negative; `~` inverts it")
    return run("neg", (a,))


def _absolute(a: Any) -> Any:
    return jit.abs(a)


_ARITHMETIC: dict[str, Operator] = {
    "add": _entrywise("add", int, float),
    "sub": _entrywise("sub", int, float),
    "mul": _multiply,
    "truediv": _divide,
    "floordiv": _entrywise("div", int),
    "mod": _entrywise("mod", int),
    "pow": lambda a, b: jit.power(a, b),
    "matmul": lambda a, b: jit.matmul(a, b),
    "lshift": _entrywise("shl", int),
    "rshift": _entrywise("shr", int),
    "and": _and,
    "or": _entrywise("or", bool, int),
    "xor": _entrywise("xor", bool, int),
}

OPERATORS: dict[str, Operator] = {
    **{name: _understood(function) for name, function in _ARITHMETIC.items()},
    **{name: _understood(_entrywise(name, bool, int, float)) for name in ("eq", "ne")},
    **{name: _understood(_entrywise(name, int, float)) for name in ("lt", "le", "gt", "ge")},
    "neg": _negate,
    "pos": lambda a: type(a)(a),
    "abs": _absolute,
    "invert": lambda a: apply("not", a),
}


def operate(name: str, *operands: Any) -> Any:
    """The extension's hook. "iadd" and its like are the operators in place."""
    if name in OPERATORS:
        return OPERATORS[name](*operands)
    return keep_in(operands[0], OPERATORS[name[1:]](*operands))
