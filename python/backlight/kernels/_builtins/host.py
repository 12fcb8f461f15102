"""Built-ins called from Python. Each runs as a kernel of one thread, made once for its arguments' types."""

import contextlib
import ctypes
import functools
import struct
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ... import _native
from .._ir import I32, MEM, Builder, Kind, Reg, constant, store
from .._types import Shaped, Type, canonical, scalars_of, type_of, value_from
from .._value import Value
from .registry import BUILTINS, Builtin, Mismatch

_SLOT = 8  # bytes for each scalar, on the way in and on the way out


class _Static(NamedTuple):
    """An argument that is no number, such as a `dtype`."""

    value: Any


_KNOWN: dict[type, Type] = {}


def _describe(argument: Any) -> Any:
    if known := _KNOWN.get(type(argument)):
        return known
    type_ = type_of(argument)
    if hasattr(type_, "_wp_scalar_type_"):
        return _KNOWN.setdefault(type(argument), type_)
    if argument is None or isinstance(argument, type):
        return _Static(canonical(argument))
    if isinstance(argument, Sequence | np.ndarray):
        raise TypeError(f"built-ins take no {type(argument).__name__}: convert it to a type such as `vec3`")
    raise Mismatch("from Python it takes only scalars, vectors, matrices, quaternions and transforms")


def _slots(kinds: Sequence[Kind]) -> struct.Struct:
    return struct.Struct("<" + "".join(f"{kind.code}{_SLOT - kind.size}x" for kind in kinds))


def _parameters(builder: Builder, type_: Type) -> Value:
    return Value(type_, [Reg(kind, builder.new_parameter(kind)) for kind in type_._layout_.kinds])


class _Program:
    """One built-in for arguments of some types, the last of them given by keyword."""

    def __init__(self, function: Builtin, described: tuple[Any, ...], keywords: tuple[str, ...]) -> None:
        with Builder() as builder:
            memory = Reg(MEM, builder.new_parameter(MEM))
            values = [t.value if isinstance(t, _Static) else _parameters(builder, t) for t in described]
            before = {k: value.regs for k, value in enumerate(values) if isinstance(value, Value)}
            count = len(values) - len(keywords)
            result = function.expand(values[:count], dict(zip(keywords, values[count:], strict=True)))
            results = result if isinstance(result, tuple) else () if result is None else (result,)
            if not all(hasattr(getattr(value, "type", None), "_wp_scalar_type_") for value in results):
                raise Mismatch("it can be used only in kernels")
            self.updated = [k for k in before if values[k].regs is not before[k]]
            outputs = [*results, *(values[k] for k in self.updated)]
            regs = [reg for value in outputs for reg in value.regs]
            for k, reg in enumerate(regs):
                store(memory, constant(I32, k * _SLOT // reg.kind.size), [reg])
        self.kernel = _native.kernel_new(builder.text(), False)
        self.is_tuple = isinstance(result, tuple)
        self.inputs = [(k, described[k]) for k in before]
        self.outputs = [(value.type, len(value.regs)) for value in outputs]
        self.going_in = _slots([reg.kind for regs in before.values() for reg in regs])
        self.coming_out = _slots([reg.kind for reg in regs])

    def _launch(self, given: Sequence[Any]) -> tuple[Any, ...]:
        numbers = [number for k, type_ in self.inputs for number in scalars_of(type_, given[k])]
        bits = memoryview(self.going_in.pack(*numbers)).cast("Q")
        memory = (ctypes.c_char * self.coming_out.size)()
        arguments: list[Any] = [(ctypes.addressof(memory), len(memory), 0), *bits]
        _native.kernel_launch(self.kernel, 0, (1, 1, 1, 1), arguments, [])
        return self.coming_out.unpack(memory)

    def run(self, given: Sequence[Any]) -> Any:
        numbers, results = self._launch(given), []
        for type_, count in self.outputs:
            results.append(value_from(type_, numbers[:count]))
            numbers = numbers[count:]
        for k in reversed(self.updated):
            after = results.pop()
            if isinstance(given[k], Shaped):  # scalars are immutable
                given[k][:] = after
        return tuple(results) if self.is_tuple else results[0] if results else None


_program = functools.cache(_Program)


def _run(function: Builtin, given: Sequence[Any], keywords: tuple[str, ...] = ()) -> Any:
    return _program(function, tuple(map(_describe, given)), keywords).run(given)


def evaluate(function: Builtin, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
    try:
        return _run(function, [*args, *kwargs.values()], tuple(kwargs))
    except Mismatch as mismatch:
        raise RuntimeError(f"cannot call '{function.key}': {mismatch}") from None


def _on_elements(name: str, operands: Sequence[Any]) -> Any:
    """Python, unlike kernels, also applies an operator to each element: `v + 1.0`, `m % m`."""
    shaped = [canonical(type(operand)) for operand in operands if isinstance(operand, Shaped)]
    if len(set(shaped)) != 1 or (len(shaped) == 2 and name in ("mul", "div")):
        raise Mismatch
    dtype, length = shaped[0]._wp_scalar_type_, shaped[0]._length_
    columns = [map(dtype, x._numbers) if isinstance(x, Shaped) else [x] * length for x in operands]
    return shaped[0](*[_run(BUILTINS[name], row) for row in zip(*columns, strict=True)])


def operate(name: str, operands: Sequence[Any]) -> Any:
    try:
        return _run(BUILTINS[name], operands)
    except Mismatch as mismatch:
        with contextlib.suppress(Mismatch):
            return _on_elements(name, operands)
        raise RuntimeError(str(mismatch)) from None
