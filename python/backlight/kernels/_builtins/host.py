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

_SLOT = 8  # bytes for each scalar of the results


class _Static(NamedTuple):
    """An argument that is no number, such as a `dtype`."""

    value: Any


class _Program(NamedTuple):
    kernel: object
    results: list[Type]
    is_tuple: bool
    updated: list[int]  # the arguments whose new values follow the results
    layout: struct.Struct


def _describe(argument: Any) -> Any:
    type_ = type_of(argument)
    if type_ is not None and hasattr(type_, "_wp_scalar_type_"):
        return type_
    if argument is None or isinstance(argument, type):
        return _Static(canonical(argument))
    if isinstance(argument, Sequence | np.ndarray):
        raise TypeError(f"built-ins take no {type(argument).__name__}: convert it to a type such as `vec3`")
    raise Mismatch("from Python it takes only scalars, vectors, matrices, quaternions and transforms")


def _parameter(builder: Builder, kind: Kind) -> Reg:
    return Reg(kind, builder.new_parameter(kind))


@functools.cache
def _program(function: Builtin, described: tuple[Any, ...], keywords: tuple[str, ...]) -> _Program:
    with Builder() as builder:
        memory = _parameter(builder, MEM)
        values = [
            t.value
            if isinstance(t, _Static)
            else Value(t, [_parameter(builder, k) for k in t._layout_.kinds])
            for t in described
        ]
        before = [getattr(value, "regs", None) for value in values]
        count = len(values) - len(keywords)
        result = function.expand(values[:count], dict(zip(keywords, values[count:], strict=True)))
        results = result if isinstance(result, tuple) else () if result is None else (result,)
        if not all(hasattr(getattr(value, "type", None), "_wp_scalar_type_") for value in results):
            raise Mismatch("it can be used only in kernels")
        updated = [k for k, value in enumerate(values) if getattr(value, "regs", None) is not before[k]]
        regs = [reg for value in (*results, *(values[k] for k in updated)) for reg in value.regs]
        for k, reg in enumerate(regs):
            store(memory, constant(I32, k * _SLOT // reg.kind.size), [reg])
    layout = struct.Struct("<" + "".join(f"{reg.kind.code}{_SLOT - reg.kind.size}x" for reg in regs))
    kernel = _native.kernel_new(builder.text(), False)
    return _Program(kernel, [value.type for value in results], isinstance(result, tuple), updated, layout)


def _run(function: Builtin, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
    given = [*args, *kwargs.values()]
    described = tuple(map(_describe, given))
    program = _program(function, described, tuple(kwargs))
    memory = ctypes.create_string_buffer(program.layout.size)
    arguments: list[Any] = [(ctypes.addressof(memory), len(memory), 0)]
    for type_, value in zip(described, given, strict=True):
        if not isinstance(type_, _Static):
            arguments += map(type_._layout_.kinds[0].bits, scalars_of(type_, value))
    _native.kernel_launch(program.kernel, 0, (1, 1, 1, 1), arguments, [])
    numbers = iter(program.layout.unpack(memory))
    types = [*program.results, *(described[k] for k in program.updated)]
    results = [value_from(type_, [next(numbers) for _ in type_._layout_.kinds]) for type_ in types]
    for k in reversed(program.updated):
        after = results.pop()
        if isinstance(given[k], Shaped):  # scalars are immutable
            given[k][:] = after
    return tuple(results) if program.is_tuple else next(iter(results), None)


def evaluate(function: Builtin, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
    try:
        return _run(function, args, kwargs)
    except Mismatch as mismatch:
        raise RuntimeError(f"cannot call '{function.key}': {mismatch}") from None


def _spread(name: str, operands: Sequence[Any]) -> Any:
    """Python, unlike kernels, also applies an operator to each element. NotImplemented if not this one."""
    shaped = [operand for operand in operands if isinstance(operand, Shaped)]
    alike = len(shaped) == 2 and type_of(shaped[0]) is type_of(shaped[1]) and name not in ("mul", "div")
    if len(shaped) != 1 and not alike:
        return NotImplemented
    type_ = canonical(type(shaped[0]))
    columns = [
        map(type_._wp_scalar_type_, x._numbers) if isinstance(x, Shaped) else [x] * type_._length_
        for x in operands
    ]
    return type_([_run(BUILTINS[name], row, {}) for row in zip(*columns, strict=True)])


def operate(name: str, operands: Sequence[Any]) -> Any:
    try:
        return _run(BUILTINS[name], operands, {})
    except Mismatch as mismatch:
        with contextlib.suppress(Mismatch):
            if (result := _spread(name, operands)) is not NotImplemented:
                return result
        raise RuntimeError(str(mismatch)) from None
