"""How a launch's arguments become the parameters of the text. `flattener` and `declare` mirror each other.

An array's form is all of it that the text depends on: whether it is dense, which means that its last axis
steps by one element and none steps back; and which of its axes have indices."""

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from .._ir import I32, MEM, Kind, Reg, constant
from .._types import ArrayType, Type, name_of
from .._value import Value
from .arrays import ZERO, Array, Axis
from .elements import smallest_scalar
from .program import Bank, Program
from .structs import check_array, check_struct, check_value

Path = tuple[int | str, ...]


class Memory(NamedTuple):
    address: int = 0
    size: int = 0
    array: Any = None  # the host array, whose gradient is this memory's shadow
    path: Path = ()  # its argument's position, and then the names of fields
    is_adjoint: bool = False  # the shadow itself is wanted, as plain memory that the launch may change
    lasts: bool = False  # what is written to it lasts, even in reverse mode
    owner: Any = None  # keeps memory alive that is not `array`'s


class Form(NamedTuple):
    is_dense: bool
    indexed_axes: tuple[bool, ...]


# Appends a value's arguments and the forms of its arrays. For speed, each parameter has its own.
Flatten = Callable[[Any, list[int | Memory], list[Form]], None]


def flattener(type_: Type, path: Path, what: str) -> Flatten:
    if isinstance(type_, ArrayType):
        return (_for_indexed if type_.indexed else _for_array)(type_, path, what)
    return _for_struct(type_, path, what) if type_._family_ == "struct" else _for_value(type_, what)


def _for_value(type_: Type, what: str) -> Flatten:
    kinds = type_._layout_.kinds
    plain = () if type_._family_ != "scalar" else (float, int) if kinds[0].is_float else (int, bool)

    def flatten(value: Any, arguments: list[int | Memory], forms: list[Form]) -> None:
        numbers = [value] if type(value) in plain else check_value(type_, value, what)
        arguments += map(Kind.bits, kinds, numbers)

    return flatten


def _for_struct(type_: Type, path: Path, what: str) -> Flatten:
    fields = {name: flattener(member, (*path, name), what) for name, member in type_._members_.items()}

    def flatten(value: Any, arguments: list[int | Memory], forms: list[Form]) -> None:
        check_struct(type_, value, what)
        for name, field in fields.items():
            field(value.__dict__[name], arguments, forms)

    return flatten


def _for_array(type_: ArrayType, path: Path, what: str) -> Flatten:
    dtype, ndim = type_.dtype, type_.ndim

    def flatten(value: Any, arguments: list[int | Memory], forms: list[Form]) -> None:
        if value is None:
            back, span, numbers, form = _geometry(dtype, (0,) * ndim, ())
        else:
            found = getattr(value, "_array_type_", None)
            if found is None or found.dtype is not dtype or found.ndim != ndim or found.indexed:
                check_array(type_, value, what)
            back, span, numbers, form = _geometry(dtype, value.shape, value.strides)
        arguments.append(Memory(value.ptr - back if span else 0, span, value, path))
        arguments += numbers
        forms.append(form)

    return flatten


def _for_indexed(type_: ArrayType, path: Path, what: str) -> Flatten:
    flatten_data = _for_array(ArrayType(type_.dtype, type_.ndim), path, what)

    def flatten(value: Any, arguments: list[int | Memory], forms: list[Form]) -> None:
        if value is None:
            return flatten_data(None, arguments, forms)
        check_array(type_, value, what)
        flatten_data(value.data, arguments, forms)
        indices = value.indices[: type_.ndim]
        for ids in indices:
            if ids is not None:
                arguments += [Memory(ids.ptr or 0, 4 * ids.shape[0], owner=ids), ids.shape[0]]
        forms[-1] = forms[-1]._replace(indexed_axes=tuple(ids is not None for ids in indices))
        return None

    return flatten


@functools.lru_cache(1024)
def _geometry(
    dtype: Type, shape: tuple[int, ...], strides: tuple[int, ...]
) -> tuple[int, int, list[int], Form]:
    """The bytes before the first element, all the bytes, the arguments after the memory, and the form."""
    _, _, size, unit = dtype._layout_
    if 0 in shape:
        return 0, 0, [*shape, *[0] * (len(shape) - 1)], Form(True, (False,) * len(shape))
    steps = [stride if extent > 1 else 0 for extent, stride in zip(shape, strides, strict=True)]
    reaches = [(extent - 1) * step for extent, step in zip(shape, steps, strict=True)]
    back, span = -sum(min(reach, 0) for reach in reaches), sum(map(abs, reaches)) + size
    if any(step % unit for step in steps):
        raise ValueError(f"A kernel needs an array of {name_of(dtype)} to have strides that {unit} divides")
    if span // smallest_scalar(dtype) >= 2**31:
        raise ValueError("An array that a kernel takes can span at most 2^31 - 1 numbers")
    is_dense = not back and (steps[-1] == size or shape[-1] == 1)
    numbers = [n & 0xFFFFFFFF for n in (*shape, *[step // unit for step in steps], back // unit)]
    return back, span, numbers[:-2] if is_dense else numbers, Form(is_dense, (False,) * len(shape))


def declare(program: Program, type_: Type, forms: Iterator[Form]) -> Value:
    if isinstance(type_, ArrayType):
        return _declare_array(program, type_, next(forms))
    if type_._family_ == "struct":
        return Value(
            type_,
            [reg for member in type_._members_.values() for reg in declare(program, member, forms).regs],
        )
    return Value(type_, map(program.parameter, type_._layout_.kinds))


def _declare_array(program: Program, type_: ArrayType, form: Form) -> Value:
    def memory() -> tuple[int, Reg]:
        return len(program.parameters) - 4, program.parameter(MEM)

    def numbers(count: int) -> Sequence[Reg]:
        return [program.parameter(I32) for _ in range(count)]

    layout, n = type_.dtype._layout_, type_.ndim
    argument, data = memory()
    extents = numbers(n)
    last = [constant(I32, layout.size // layout.alignment), ZERO] if form.is_dense else []
    *strides, offset = *numbers(n + 1 - len(last)), *last
    axes = list(map(Axis, extents, strides))
    for k in range(n):
        extents[k].is_natural = True
        if form.indexed_axes[k]:
            place, indices = memory()
            axes[k] = axes[k]._replace(
                indices=program.add_bank(Bank(indices, None, place)), index_count=numbers(1)[0]
            )
    is_whole = form.is_dense and n == 1 and layout.size == smallest_scalar(type_.dtype)
    handle = program.add_bank(Bank(data, type_.dtype, argument, extents[0].text if is_whole else ""))
    return Array(type_.dtype, handle, offset, axes, type_.indexed).value()
