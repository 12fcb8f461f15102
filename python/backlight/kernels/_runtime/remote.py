"""Elements on the card. NumPy keeps their shape and strides, but must never be let at the memory."""

from collections.abc import Callable
from typing import Any, NoReturn

from .. import _card
from .._types import Type, name_of
from . import elements
from .devices import Device
from .elements import Data


class Remote:
    """Stands where the host has a NumPy array, and has only those attributes of one that read no element."""

    __slots__ = ("_layout", "device", "memory")

    def __init__(self, layout: Data, memory: _card.Block | _card.Loan, device: Device) -> None:
        self._layout, self.memory, self.device = layout, memory, device

    shape = property(lambda self: self._layout.shape)
    strides = property(lambda self: self._layout.strides)
    ndim = property(lambda self: self._layout.ndim)
    size = property(lambda self: self._layout.size)
    dtype = property(lambda self: self._layout.dtype)
    itemsize = property(lambda self: self._layout.itemsize)
    nbytes = property(lambda self: self._layout.nbytes)
    flags = property(lambda self: self._layout.flags)
    ctypes = property(lambda self: self._layout.ctypes)

    def viewed(self, change: Callable[[Data], Data]) -> "Remote":
        """`change` must give a view, and never a copy or an element."""
        return Remote(change(self._layout), self.memory, self.device)

    def capsule(self) -> Any:
        """DLPack's, which says that it is on the CPU. It keeps the memory alive."""
        return self._layout.__dlpack__()

    def __array__(self, *_: Any, **options: Any) -> NoReturn:
        raise TypeError("the host cannot read the card's memory")


def laid_over(
    memory: _card.Block | _card.Loan,
    device: Device,
    dtype: Type,
    shape: tuple[int, ...],
    strides: tuple[int, ...],
) -> Remote:
    """The elements start at the memory's start, in whichever direction they run."""
    if 0 in shape:
        return Remote(elements.allocate(dtype, shape, strides), memory, device)
    low, high = elements.reach(shape, strides, dtype._layout_.size)
    layout = elements.laid_over(
        elements.lent(memory.address, high - low, memory), -low, dtype, shape, strides
    )
    return Remote(layout, memory, device)


def allocate(
    device: Device,
    dtype: Type,
    shape: tuple[int, ...],
    strides: tuple[int, ...] | None = None,
    clear: bool = True,
) -> Any:
    """Elements on either device. Without `clear` they may hold anything."""
    if device.is_cpu:
        return elements.allocate(dtype, shape, strides)
    _card.start(device.ordinal)
    strides = strides or elements.dense_strides(shape, dtype._layout_.size)
    low, high = elements.reach(shape, strides, dtype._layout_.size)
    return laid_over((_card.zeros if clear else _card.Block)(high - low), device, dtype, shape, strides)


def check_alignment(address: int, dtype: Type) -> None:
    if address % (unit := dtype._layout_.alignment):
        raise ValueError(f"on the card an array of {name_of(dtype)} needs an address that {unit} divides")


def borrowed(
    address: int,
    device: Device,
    dtype: Type,
    shape: tuple[int, ...],
    strides: tuple[int, ...],
    lender: object = None,
) -> Remote:
    """Another library's elements, the first of them at that address."""
    _card.start(device.ordinal)
    low, high = elements.reach(shape, strides, dtype._layout_.size)
    if high:
        check_alignment(address, dtype)
    return laid_over(_card.Loan(address + low, high - low, lender), device, dtype, shape, strides)


def viewed(data: Any, change: Callable[[Data], Data]) -> Any:
    """For either device."""
    return data.viewed(change) if type(data) is Remote else change(data)
