"""How a launch's arguments become the parameters of the text. `flatten` and `declare` mirror each other.

An array's form is all of it that the text depends on: whether it is dense, which means that its last axis
steps by one element and none steps back; and which of its axes have indices."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from .._ir import I32, MEM, Reg, constant
from .._types import ArrayType, Type, name_of
from .._value import Value
from .arrays import ZERO, Array, Axis
from .program import Bank, Program
from .structs import check_array, check_value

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


class Flattened:
    def __init__(self) -> None:
        self.arguments: list[int | Memory] = []
        self.forms: list[Form] = []

    def add(self, type_: Type, value: Any, path: Path, what: str) -> None:
        if isinstance(type_, ArrayType):
            self._add_array(type_, value, path, what)
        elif type_._family_ == "struct":
            if type(value) is not type_:
                raise TypeError(f"{what} must be a {name_of(type_)}, not {type(value).__name__}")
            for name, member in type_._members_.items():
                self.add(member, value.__dict__[name], (*path, name), what)
        else:
            numbers = check_value(type_, value, what)
            self.arguments += [kind.bits(n) for kind, n in zip(type_._layout_.kinds, numbers, strict=True)]

    def _add_array(self, type_: ArrayType, value: Any, path: Path, what: str) -> None:
        if value is not None:
            check_array(type_, value, what)
        is_indexed = type_.indexed and value is not None
        data, indices = (
            (value.data, value.indices[: type_.ndim]) if is_indexed else (value, [None] * type_.ndim)
        )
        _, _, size, unit = type_.dtype._layout_
        shape = (0,) * type_.ndim if data is None else data.shape
        if 0 in shape:
            memory, strides, back = Memory(0, 0, data, path), [0] * len(shape), 0
        else:
            strides = [
                stride if extent > 1 else 0 for extent, stride in zip(shape, data.strides, strict=True)
            ]
            reaches = [(extent - 1) * stride for extent, stride in zip(shape, strides, strict=True)]
            back, span = -sum(min(reach, 0) for reach in reaches), sum(map(abs, reaches)) + size
            if any(stride % unit for stride in strides):
                raise ValueError(f"{what} has strides that are not multiples of {unit} bytes")
            if span // _smallest(type_.dtype) >= 2**31:
                raise ValueError(f"{what} spans more than 2^31 - 1 numbers")
            memory = Memory(data.ptr - back, span, data, path)
        is_dense = not back and (strides[-1] == size or shape[-1] <= 1 or 0 in shape)
        numbers = [*shape, *[stride // unit for stride in strides], back // unit]
        self.arguments += [memory, *[n & 0xFFFFFFFF for n in (numbers[:-2] if is_dense else numbers)]]
        for ids in indices:
            if ids is not None:
                self.arguments += [Memory(ids.ptr or 0, 4 * ids.shape[0], owner=ids), ids.shape[0]]
        self.forms.append(Form(is_dense, tuple(ids is not None for ids in indices)))


def _smallest(dtype: Type) -> int:
    return int(min((kind.size for kind in dtype._layout_.kinds), default=1))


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
    is_whole = form.is_dense and n == 1 and layout.size == _smallest(type_.dtype)
    handle = program.add_bank(Bank(data, type_.dtype, argument, extents[0].text if is_whole else ""))
    return Array(type_.dtype, handle, offset, axes, type_.indexed).value()
