"""Arrays in kernels: views of them, and the way from indices to an element, with each axis checked."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from .._ir import FALSE, HANDLE, I32, MEM, TRUE, U32, Reg, call, constant, emit, load, select
from .._types import ArrayType, Layout, Type
from .._value import Value
from .elements import Element, Picks, Spot
from .errors import UnsupportedError, WarpCodegenError, WarpCodegenValueError
from .objects import integer
from .program import Bank, fault, program

ZERO, NO_MEMORY = constant(I32, 0), constant(HANDLE, 0)

# Memory, an offset, and the bytes that this counts. It is not a number: no kernel can make an address up.
POINTER = type(
    "pointer", (), {"_family_": "record", "_layout_": Layout((HANDLE, I32, I32), (0, 4, 8), 12, 4)}
)


class Axis(NamedTuple):
    """With `indices`, there are `index_count` of those, and `extent` is that of the data beneath."""

    extent: Reg
    stride: Reg
    indices: Reg = NO_MEMORY
    index_count: Reg = ZERO

    @property
    def length(self) -> Reg:
        return self.extent if self.indices.number == 0 else self.index_count


class Array(NamedTuple):
    """A Value of an ArrayType, by its parts. The offset and strides count the elements' alignment."""

    dtype: Type
    handle: Reg
    offset: Reg
    axes: Sequence[Axis]
    indexed: bool = False

    @staticmethod
    def of(value: Value) -> "Array":
        type_, (handle, offset, *rest) = value.type, value.regs
        n = type_.ndim
        axes = [Axis(rest[k], rest[n + k], *rest[2 * (n + k) : 2 * (n + k + 1)]) for k in range(n)]
        return Array(type_.dtype, handle, offset, axes, type_.indexed)

    def value(self) -> Value:
        regs = [self.handle, self.offset, *[a.extent for a in self.axes], *[a.stride for a in self.axes]]
        regs += [reg for axis in self.axes for reg in axis[2:] if self.indexed]
        return Value(ArrayType(self.dtype, len(self.axes), self.indexed), regs)

    def view(self, keys: Sequence[Any], name: str) -> Value:
        """Each key is an index, or a slice of Values."""
        self._check_count(keys)
        if self._resources():
            raise UnsupportedError("This array can be indexed, but not sliced")
        offset, inside, axes = self.offset, TRUE, []
        for k, (key, axis) in enumerate(zip(keys, self.axes, strict=False)):
            if isinstance(key, slice):
                start, part = _sliced(axis, key)
                axes.append(part)
            else:
                start, fits = _entry(axis, as_index(key), f"axis {k} of {name}")
                inside &= fits
            offset += start * axis.stride
        first, *others = *axes, *self.axes[len(keys) :]
        # What lies outside is empty, so that nothing is reached through it.
        first = first._replace(extent=select(inside, first.extent, 0))
        return self._replace(offset=offset, axes=[first, *others]).value()

    def element(self, keys: Sequence[Any], name: str = "the array") -> Element:
        self._check_count(keys)
        if len(keys) < len(self.axes):
            raise WarpCodegenError(f"{name} has {len(self.axes)} dimensions, and needs as many indices")
        *outer, index = map(as_index, keys)
        if self._resources():
            return self._in_resource(index, name)
        position, inside = self.offset, TRUE
        for k, (key, axis) in enumerate(zip(outer, self.axes, strict=False)):
            entry, fits = _entry(axis, key, f"axis {k} of {name}")
            position, inside = position + entry * axis.stride, inside & fits
        last = self._last_axis(index, f"axis {len(outer)} of {name}" if outer else name)
        is_own, stride = _tells_threads_apart([self.offset, *outer, index]), self.axes[-1].stride
        spots = [
            Spot(
                bank.memory,
                position + entry * stride,
                chosen & inside & fits,
                bank.twin,
                None if is_own else bank.argument,
            )
            for bank, chosen in self._banks()
            for entry, fits in last
        ]
        through = [_indices_of(axis).argument for axis in self.axes if axis.indices.number != 0]
        return Element(self.dtype, spots, [argument for argument in through if argument is not None])

    def read(self, *indices: Value) -> Value:
        return Value(self.dtype, self.element(indices).read(Picks(range(len(self.dtype._layout_.kinds)))))

    def pointer(self) -> Value:
        if self.indexed or self._resources():
            raise UnsupportedError("This array has no `ptr` in a kernel")
        return Value(POINTER, [self.handle, self.offset, ZERO + self.dtype._layout_.alignment])

    def _resources(self) -> int:
        bank = program().banks.get(int(self.handle.number or 0))
        return bank.resources if bank else 0

    def _in_resource(self, index: Reg, name: str) -> Element:
        """The offset is then the resource's number."""
        parts = [call("bl.resource", [self.offset + k], [MEM])[0] for k in range(self._resources())]
        entry, inside = checked(index, self.axes[0].extent, name)
        memory = emit(MEM, "dual", *parts) if len(parts) == 2 else parts[0]
        return Element(self.dtype, [Spot(memory, entry * self.axes[0].stride, inside)], is_fixed=True)

    def _check_count(self, keys: Sequence[Any]) -> None:
        if len(keys) > len(self.axes):
            raise WarpCodegenError(f"{len(keys)} indices are too many for {len(self.axes)} axes")

    def _banks(self) -> list[tuple[Bank, Reg]]:
        """Each that it may lie in, and whether it does."""
        banks = program().banks
        if self.handle.number:
            return [(banks[int(self.handle.number)], TRUE)]
        found, is_known = [], self.handle.eq(0)
        for k, bank in banks.items():
            if bank.dtype is self.dtype and not bank.resources and self.handle.number is None:
                found.append((bank, self.handle.eq(k)))
                is_known |= found[-1][1]
        fault(~is_known, "this array cannot be chosen at run time")
        return found or [(Bank(program().extra("nowhere"), self.dtype), FALSE)]

    def _last_axis(self, index: Reg, what: str) -> list[tuple[Reg, Reg]]:
        """The entries that the index may mean, each with whether it does."""
        axis = self.axes[-1]
        if axis.indices.number != 0 or axis.stride.number != 1:
            return [_entry(axis, index, what)]
        if index.is_ramp and not index.is_natural:
            # The vectoriser does not see neighbouring indices through a select, so each sign has its access.
            wrapped = index + axis.extent
            forward, backward = _is_below(index, axis.extent), _is_below(wrapped, axis.extent)
            program().fault(~(forward | backward), index, axis.extent, what)
            return [(index, forward), (wrapped, backward)]
        bank = program().banks.get(int(self.handle.number or 0))
        if bank and bank.whole == axis.extent.text and self.offset.number == 0 and len(self.axes) == 1:
            return [(_wrapped(index, axis.extent), TRUE)]  # the access's own check is the axis's
        return [checked(index, axis.extent, what)]


def of_resource(dtype: Type, number: Reg, length: Reg, differentiable: bool) -> Value:
    """One of the launch's resources, as a read-only array. The shadow of a differentiable one follows it."""
    p, layout = program(), dtype._layout_
    bank = Bank(NO_MEMORY, dtype, resources=1 + differentiable)
    handle = next((constant(HANDLE, k) for k, other in p.banks.items() if other == bank), None)
    axis = Axis(length, constant(I32, layout.size // layout.alignment))
    return Array(dtype, p.add_bank(bank) if handle is None else handle, number, [axis]).value()


def as_index(key: Any) -> Reg:
    """An i32, which is outside every array if the key does not fit one."""
    reg = integer(key, "An index")
    if reg.kind is I32:
        return reg
    index = reg.cast(I32)
    if reg.kind.size == 8:
        index = select(index.cast(reg.kind).eq(reg), index, 2**31 - 1)
    if not reg.kind.is_signed:
        index = Reg(I32, index.text, index.number)
        index.is_natural = True
    return index


def checked(index: Reg, extent: Reg, what: str) -> tuple[Reg, Reg]:
    """The index, from the end if it is negative, and whether it is inside. If not, the launch fails."""
    if index.below == extent.text:
        return index, TRUE
    known, key = program().known, (index.text, extent.text)
    if key not in known:
        entry = _wrapped(index, extent)
        known[key] = entry, _is_below(entry, extent)
        program().fault(~known[key][1], index, extent, what)
    result: tuple[Reg, Reg] = known[key]
    return result


def _tells_threads_apart(indices: Sequence[Reg]) -> bool:
    found = {index.axes for index in indices}
    return all(1 << axis in found for axis in range(program().variant.dimensions))


def _is_below(index: Reg, extent: Reg) -> Reg:
    return index.cast(U32) < extent.cast(U32)


def _wrapped(index: Reg, extent: Reg) -> Reg:
    if index.is_natural:
        return index
    from_end = index + extent
    return select(_is_below(from_end, extent), from_end, index)


def _indices_of(axis: Axis) -> Bank:
    if axis.indices.number is None:
        raise UnsupportedError("Which indexed array is used must not depend on a condition or a loop")
    return program().banks[int(axis.indices.number)]


def _entry(axis: Axis, index: Reg, what: str) -> tuple[Reg, Reg]:
    entry, inside = checked(index, axis.length, what)
    if axis.indices.number == 0:
        return entry, inside
    (entry,) = load(_indices_of(axis).memory, entry, [I32], inside)
    entry, beneath = checked(entry, axis.extent, f"the data under {what}")
    return entry, inside & beneath


def _sliced(axis: Axis, key: slice) -> tuple[Reg, Axis]:
    """The first entry and the new axis, by Python's rules."""
    if axis.indices.number != 0:
        raise UnsupportedError("An indexed axis cannot be sliced")
    step = constant(I32, 1) if key.step is None else as_index(key.step)
    if step.number == 0:
        raise WarpCodegenValueError("A slice step cannot be zero")
    fault(step.eq(0), "a slice step cannot be zero")
    backward = step < 0
    low, high = select(backward, -1, ZERO), select(backward, axis.extent - 1, axis.extent)

    def bound(given: Any, default: Reg) -> Reg:
        if given is None:
            return default
        index = as_index(given)
        index = select(index < 0, index + axis.extent, index)
        return select(index < low, low, select(index > high, high, index))

    start, stop = bound(key.start, select(backward, high, low)), bound(key.stop, select(backward, low, high))
    count = (stop - start + step - select(backward, -1, ZERO + 1)) / step
    return start, Axis(select(count < 0, 0, count), axis.stride * step)
