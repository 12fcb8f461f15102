"""The operators of host values. They are the kernels' own built-ins, so both round and wrap alike."""

import functools
from collections.abc import Callable
from typing import Any


@functools.cache
def _evaluator() -> Callable[[str, tuple[Any, ...]], Any]:
    from .._builtins.host import operate  # the built-ins are written in these types

    return operate


def _apply(name: str, *operands: Any) -> Any:
    return NotImplemented if hasattr(operands[-1], "_array_type_") else _evaluator()(name, operands)


def _unary(name: str) -> Callable[[Any], Any]:
    return lambda self: _apply(name, self)


def _binary(name: str) -> tuple[Callable[[Any, Any], Any], Callable[[Any, Any], Any]]:
    return lambda self, other: _apply(name, self, other), lambda self, other: _apply(name, other, self)


class Operators:
    __slots__ = ()

    __pos__, __neg__, __invert__ = _unary("pos"), _unary("neg"), _unary("invert")
    __add__, __radd__ = _binary("add")
    __sub__, __rsub__ = _binary("sub")
    __mul__, __rmul__ = _binary("mul")
    __matmul__, __rmatmul__ = _binary("mul")
    __truediv__, __rtruediv__ = _binary("div")
    __floordiv__, __rfloordiv__ = _binary("floordiv")
    __mod__, __rmod__ = _binary("mod")
    __and__, __rand__ = _binary("bit_and")
    __or__, __ror__ = _binary("bit_or")
    __xor__, __rxor__ = _binary("bit_xor")
    __lshift__, __rlshift__ = _binary("lshift")
    __rshift__, __rrshift__ = _binary("rshift")


class Powers:
    """Only floats have them."""

    __slots__ = ()

    __pow__, __rpow__ = _binary("pow")
