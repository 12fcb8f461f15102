"""Where a new array's elements come from: some data, an address, or fresh memory."""

import functools
import math
import weakref
from typing import Any

from .. import _card
from .._types import Type
from . import elements, exchange, remote
from .base import Array
from .devices import CPU, Device, DeviceLike, get_device
from .elements import dense_strides
from .remote import Remote


def from_data(
    source: Any, dtype: Type, shape: tuple[int, ...] | None, copy: bool, wanted: DeviceLike
) -> tuple[Any, Type]:
    """Data on the card that is not to be copied stays there, unless another device is wanted."""
    device = get_device(wanted)
    if isinstance(source, Array):
        dtype = source.dtype if dtype is Any else dtype
        source = source._data if source.device and not source._indexed else source.numpy()  # type: ignore[attr-defined]
    elif hasattr(source, "__cuda_array_interface__"):
        source = exchange.from_interface(source)
    if type(source) is Remote:
        dtype = elements.scalar_for(source.dtype) if dtype is Any else dtype
        return _from_card(
            source, dtype, shape, copy, source.device if wanted is None and not copy else device
        )
    return _from_host(source, dtype, shape, copy, device)


def _from_host(
    source: Any, dtype: Type, shape: tuple[int, ...] | None, copy: bool, device: Device
) -> tuple[Any, Type]:
    data, dtype = elements.converted(source, dtype, shape)
    if not copy and device is CPU and elements.is_usable(data, dtype):
        return data, dtype
    outer = data.shape[: data.ndim - len(elements.form_of(dtype)[1])]
    own = remote.allocate(device, dtype, outer, clear=False)
    if device is CPU:
        own[...] = data
    else:
        from .array import array
        from .transfers import upload

        upload(array._over(own, dtype), data)
    return own, dtype


def _from_card(
    source: Remote, dtype: Type, shape: tuple[int, ...] | None, copy: bool, device: Device
) -> tuple[Any, Type]:
    """A change of the numbers' type goes through the host."""
    from .array import array
    from .transfers import download_span, gathered

    if device is source.device and elements.form_of(dtype)[0] == source.dtype:
        if same := _unconverted(source, dtype, shape):
            return (gathered(array._over(same, dtype))._data if copy else same), dtype
        if not source.flags.c_contiguous and source.ndim <= elements.MOST_AXES:
            scalar = dtype if elements.is_struct(dtype) else dtype._wp_scalar_type_
            return _from_card(gathered(array._over(source, scalar))._data, dtype, shape, False, device)
    return _from_host(download_span(source), dtype, shape, False, device)


def _unconverted(source: Remote, dtype: Type, shape: tuple[int, ...] | None) -> Remote | None:
    """A view that has those elements and that shape, if there is one."""
    inner = elements.form_of(dtype)[1]
    try:
        outer = elements.outer_shape(source.shape, inner) if shape is None else shape
    except ValueError:
        return None
    if len(outer) > elements.MOST_AXES:
        return None
    if outer + inner == source.shape and elements.is_usable(source, dtype):
        return source
    if source.flags.c_contiguous and math.prod(outer + inner) == source.size:
        return source.viewed(lambda data: data.reshape(outer + inner))
    return None


def from_shape(
    dtype: Type, shape: Any, strides: Any, ptr: int | None, capacity: int | None, deleter: Any, device: Device
) -> Any:
    elements.form_of(dtype)
    if shape is None:
        raise ValueError("an array at a given address needs a shape")
    strides = dense_strides(shape, dtype._layout_.size) if strides is None else tuple(map(int, strides))
    if len(strides) != len(shape):
        raise ValueError(f"Invalid number of strides, expected {len(shape)} strides, got {len(strides)}")
    if ptr is None or not math.prod(shape):
        return remote.allocate(device, dtype, shape, strides)
    if not ptr:
        raise ValueError(f"an array of shape {shape} cannot be at address 0")
    low, high = elements.reach(shape, strides, dtype._layout_.size)
    if capacity is not None and capacity < high - low:
        raise ValueError(f"an array of {high - low} bytes does not fit a capacity of {capacity}")
    if device.is_cuda:
        data = remote.borrowed(ptr, device, dtype, shape, strides)
        if deleter and isinstance(data.memory, _card.Loan):
            data.memory.give_back = functools.partial(deleter, ptr, capacity or high - low)
        return data
    memory = elements.lent(ptr + low, high - low)
    if deleter:
        weakref.finalize(memory, deleter, ptr, capacity or high - low)
    return elements.laid_over(memory, -low, dtype, shape, strides)
