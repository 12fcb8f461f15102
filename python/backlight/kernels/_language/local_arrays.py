"""Arrays that a kernel makes: a thread's own, and views of another array's bytes."""

import math
from collections.abc import Sequence
from typing import Any

from .._builtins import Mismatch, builtin
from .._ir import MEM, TRUE, Reg, fresh, loop, select
from .._types import ArrayType, Type, canonical, float32, is_generic
from .._value import Value, scalar, zero
from .arrays import POINTER, ZERO, Array, Axis, as_index
from .elements import Element, Picks, Spot
from .objects import describe, known_integer
from .program import Bank, program


def fixedarray(shape: int | Sequence[int], dtype: Any = float32) -> ArrayType:
    """Annotates an array that comes from `zeros` in a kernel."""
    return ArrayType(canonical(dtype), 1 if isinstance(shape, int) else len(shape))


def _axes_of(shape: Any, dtype: Type) -> list[Axis]:
    if not hasattr(dtype, "_layout_") or is_generic(dtype) or isinstance(dtype, ArrayType):
        raise Mismatch(f"{describe(dtype)} cannot be the elements of an array")
    extents = shape if isinstance(shape, tuple) else (shape,)
    if not 1 <= len(extents) <= 4:
        raise Mismatch("an array has 1 to 4 dimensions")
    axes, stride = [], ZERO + dtype._layout_.size // dtype._layout_.alignment
    for extent in map(as_index, reversed(extents)):
        axes.append(Axis(select(extent < 0, 0, extent), stride))
        stride *= extent
    return axes[::-1]


@builtin()
def zeros(shape: Any, dtype: Any = float32) -> Value:
    p, axes = program(), _axes_of(shape, dtype)
    layout = dtype._layout_
    count = math.prod(known_integer(scalar(axis.extent), "The `shape` of a local array") for axis in axes)
    if not count:
        raise Mismatch("a local array cannot be empty")
    # It is made at the start, so that it outlasts this region. In a loop it must then be cleared each time.
    (memory,) = fresh([MEM])
    p.preamble.append(f"{memory.text}: mem = local bytes={count * layout.size}")

    def clear(k: Reg) -> tuple[Reg, list[Reg]]:
        element = Element(dtype, [Spot(memory, k * axes[-1].stride, TRUE)])
        element.write(Picks(range(len(layout.kinds))), zero(dtype).regs)
        return k + 1 < count, [k + 1]

    if p.loops:
        loop([ZERO], clear)
    return Array(dtype, p.add_bank(Bank(memory, dtype)), ZERO, axes).value()


@builtin(lambda ptr: isinstance(ptr, Value) and ptr.type is POINTER)
def array(ptr: Value, shape: Any, dtype: Any) -> Value:
    """It cannot reach beyond the memory of the array that gave the pointer."""
    axes, (handle, offset, unit) = _axes_of(shape, dtype), ptr.regs
    alignment = dtype._layout_.alignment
    if unit.number is None or (unit.number % alignment and offset.number != 0):
        raise Mismatch(f"the pointer may not be aligned for {describe(dtype)}")
    return Array(dtype, handle, offset * (int(unit.number) // alignment), axes).value()
