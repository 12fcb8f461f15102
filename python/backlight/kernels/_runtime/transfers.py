"""Moving elements to, from and within the card: at once, and on no tape."""

from typing import Any

import numpy as np

from .. import _card
from . import copy_kernels, elements, remote
from .array import array
from .devices import Device
from .elements import Data
from .kept import overlap, will_write
from .steps import Step


def _unset_like(model: Any) -> array:
    return array._over(remote.allocate(model.device, model.dtype, model.shape, clear=False), model.dtype)


def _copy(dest: Any, source: Any) -> None:
    if dest.is_contiguous and source.is_contiguous:
        _card.copy(dest.ptr or 0, source.ptr or 0, dest.capacity)
    elif dest.size:
        kernel = copy_kernels.for_types(dest._array_type_, source._array_type_)
        Step(kernel, dest.shape, [source, dest], dest.device).run()


def gathered(source: Any) -> array:
    made = _unset_like(source)
    try:
        _copy(made, source)
        return made
    except IndexError as error:
        fault = error
    np.broadcast_to(False, source.data.shape)[source._key()]  # names the index as on the CPU
    raise fault


def dense(source: Any) -> array:
    """The array itself, or a contiguous copy."""
    return source if source.is_contiguous else gathered(source)


def _will_write(dest: Any) -> None:
    memory = dest.data if dest._indexed else dest
    if not memory._data.flags.writeable:
        raise ValueError("assignment destination is read-only")
    will_write(memory._span)


def move(dest: Any, source: Any) -> None:
    """Both are on the card, and have one shape and type."""
    if not dest.size:
        return
    _will_write(dest)
    # Indices are tried first, so that one out of range changes nothing.
    if dest._indexed:
        gathered(dest)
    if source._indexed or overlap(source._span, (dest.data if dest._indexed else dest)._span):
        source = gathered(source)
    _copy(dest, source)


def convert(dest: Any, source: array) -> None:
    """Both are on the card, and have as many components."""
    if dest.size:
        between, numbers = _unset_like(dest), dense(source)._scalars()
        kernel = copy_kernels.for_cast(between._scalars()._array_type_, numbers._array_type_)
        Step(kernel, numbers.shape, [numbers, between._scalars()], dest.device).run()
        move(dest, between)


def download(source: Any) -> Data:
    whole = dense(source)
    return _card.download(np.empty(whole._data.shape, whole._data.dtype), whole.ptr or 0)


def download_span(data: remote.Remote) -> Data:
    """For any number of axes. It also copies what lies between the elements."""
    if not data.size:
        return np.empty(data.shape, data.dtype)
    low, high = elements.reach(data.shape, data.strides, data.itemsize)
    copy = _card.download(np.empty(high - low, np.uint8), data.ctypes.data + low)
    return np.ndarray(data.shape, data.dtype, copy, -low, data.strides)


def spread(element: Data, dtype: Any, shape: tuple[int, ...], device: Device) -> array:
    """An array whose elements are all one, in memory too."""
    made = array._over(remote.allocate(device, dtype, shape, (0,) * len(shape), clear=False), dtype)
    if made.ptr:
        _card.upload(made.ptr, _as_elements(element, dtype, ()))
    return made


def _as_elements(data: Data, dtype: Any, shape: tuple[int, ...]) -> Data:
    base, inner = elements.form_of(dtype)
    return np.ascontiguousarray(np.broadcast_to(data, shape + inner), base)


def _fill(dest: Any, element: Data) -> None:
    whole = _as_elements(element, dest.dtype, ()).tobytes()
    for size in (1, 2, 4, 8) if dest.is_contiguous else ():
        if whole == whole[:size] * (len(whole) // size) and dest.ptr % size == 0:
            _will_write(dest)
            return _card.fill(dest.ptr, whole[:size], dest.capacity // size)
    return move(dest, spread(element, dest.dtype, dest.shape, dest.device))


def upload(dest: Any, data: Data) -> None:
    """`data` broadcasts, and is converted, as in NumPy's assignments."""
    if not dest.size:
        return
    if data.ndim <= len(elements.form_of(dest.dtype)[1]):
        _fill(dest, data)
    elif dest.is_contiguous:
        _will_write(dest)
        _card.upload(dest.ptr, _as_elements(data, dest.dtype, dest.shape))
    else:
        between = _unset_like(dest)
        upload(between, data)
        move(dest, between)
