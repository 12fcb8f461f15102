"""A second library on the card, as PyTorch is: float32 tensors, a stream of its own, and DLPack both ways.

It never waits unless it must, and spoils memory as soon as it is given back, so a missing wait or an early
release shows in the values. It needs only the driver.
"""

import ctypes
import functools
import os
import weakref
from ctypes import POINTER, byref, c_int32, c_int64, c_size_t, c_uint8, c_uint16, c_uint64, c_void_p

import numpy as np

LEGACY = 1
SPOILED = -777.0
_CUDA, _FLOAT, _NON_BLOCKING = 2, 2, 1


@functools.cache
def driver():
    return ctypes.CDLL(os.environ.get("BACKLIGHT_CUDA_DRIVER", "libcuda.so.1"))


@functools.cache
def _context():
    context = c_void_p()
    assert driver().cuInit(0) == 0 and driver().cuDevicePrimaryCtxRetain(byref(context), 0) == 0
    return context


def call(name, *args):
    """Python's integers are passed with 64 bits."""
    assert driver().cuCtxPushCurrent_v2(_context()) == 0
    result = getattr(driver(), name)(*[c_uint64(each) if isinstance(each, int) else each for each in args])
    driver().cuCtxPopCurrent_v2(byref(c_void_p()))
    assert result == 0, f"{name} gave {result}"


def new_stream():
    stream = c_void_p()
    call("cuStreamCreate", byref(stream), _NON_BLOCKING)
    return stream.value


def make_wait(stream, other):
    event = c_void_p()
    call("cuEventCreate", byref(event), 2)
    call("cuEventRecord", event, other)
    call("cuStreamWaitEvent", stream, event, 0)
    call("cuEventDestroy_v2", event)


# --- DLPack ---

_Deleter = ctypes.CFUNCTYPE(None, c_void_p)


class _Managed(ctypes.Structure):
    _fields_ = (
        ("data", c_uint64), ("device_type", c_int32), ("device_id", c_int32), ("ndim", c_int32),
        ("code", c_uint8), ("bits", c_uint8), ("lanes", c_uint16), ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)), ("byte_offset", c_uint64), ("context", c_void_p),
        ("deleter", _Deleter),
    )  # fmt: skip


def _python(name, result, *types):
    return ctypes.PYFUNCTYPE(result, *types)((name, ctypes.pythonapi))


_new_capsule = _python("PyCapsule_New", ctypes.py_object, c_void_p, ctypes.c_char_p, c_void_p)
_pointer_in = _python("PyCapsule_GetPointer", c_void_p, ctypes.py_object, ctypes.c_char_p)
_rename = _python("PyCapsule_SetName", ctypes.c_int, ctypes.py_object, ctypes.c_char_p)
_FRESH, _USED = b"dltensor", b"used_dltensor"

loans = {}
"""The tensors that are lent out, by their `DLManagedTensor`."""


@_Deleter
def _end_loan(address):
    assert loans.pop(address)[0].device_type == _CUDA


# These take a dying capsule by its address, as it must gain no reference.
_is_named = _python("PyCapsule_IsValid", ctypes.c_int, c_void_p, ctypes.c_char_p)
_pointer_at = _python("PyCapsule_GetPointer", c_void_p, c_void_p, ctypes.c_char_p)


@_Deleter
def _end_unclaimed_loan(capsule):
    if _is_named(capsule, _FRESH):
        _end_loan(_pointer_at(capsule, _FRESH))


# --- Tensors ---


def _bits(value):
    return int(np.float32(value).view(np.uint32))


def _spoil(address, count, stream):
    """As a caching allocator's next user would. The driver does not get the memory back."""
    call("cuMemsetD32Async", address, _bits(SPOILED), count, stream)
    call("cuStreamSynchronize", stream)


class Tensor:
    """Its strides count elements, and are not negative."""

    def __init__(self, address, shape, strides, stream, owner=None):
        self.address, self.shape, self.strides = address, tuple(shape), tuple(strides)
        self.stream, self.owner = stream, owner

    @property
    def _span(self):
        return 1 + sum((size - 1) * step for size, step in zip(self.shape, self.strides, strict=True))

    def transposed(self):
        return Tensor(self.address, self.shape[::-1], self.strides[::-1], self.stream, self)

    def fill(self, value):
        """Also fills what lies between the elements."""
        call("cuMemsetD32Async", self.address, _bits(value), self._span, self.stream)

    def clone(self):
        made = _empty(self.shape, self.strides, self.stream)
        call("cuMemcpyDtoDAsync_v2", made.address, self.address, 4 * self._span, self.stream)
        return made

    def read(self):
        data = np.empty(self._span, np.float32)
        call("cuMemcpyDtoHAsync_v2", data.ctypes.data, self.address, data.nbytes, self.stream)
        call("cuStreamSynchronize", self.stream)
        return np.ndarray(self.shape, np.float32, data, 0, [4 * step for step in self.strides])

    def __dlpack_device__(self):
        return _CUDA, 0

    def __dlpack__(self, stream=None):
        if stream != -1:
            make_wait(stream or LEGACY, self.stream)
        shape, strides = ((c_int64 * len(each))(*each) for each in (self.shape, self.strides))
        managed = _Managed(
            self.address, _CUDA, 0, len(shape), _FLOAT, 32, 1, shape, strides, 0, None, _end_loan
        )
        loans[ctypes.addressof(managed)] = managed, self
        return _new_capsule(ctypes.addressof(managed), _FRESH, _end_unclaimed_loan)


class Interface:
    """A tensor that has only `__cuda_array_interface__`, with any of its entries replaced."""

    def __init__(self, tensor, **changes):
        self.tensor = tensor
        self.__cuda_array_interface__ = {
            "version": 3, "data": (tensor.address, False), "typestr": "<f4", "shape": tensor.shape,
            "strides": tuple(4 * step for step in tensor.strides), "stream": tensor.stream,
        } | changes  # fmt: skip


def _dense(shape):
    return [int(np.prod(shape[axis + 1 :])) for axis in range(len(shape))]


def _empty(shape, strides, stream):
    made, address = Tensor(0, shape, strides, stream), c_uint64()
    call("cuMemAlloc_v2", byref(address), c_size_t(4 * made._span))
    made.address = address.value
    _spoil(made.address, made._span, stream)
    weakref.finalize(made, _spoil, made.address, made._span, stream).atexit = False
    return made


def tensor(values, stream=None):
    """The upload is still pending when this returns."""
    data = np.ascontiguousarray(values, np.float32)
    made = _empty(data.shape, _dense(data.shape), stream or new_stream())
    call("cuMemcpyHtoDAsync_v2", made.address, data.ctypes.data, data.nbytes, made.stream)
    return made


def from_dlpack(source, stream=None):
    """It gives the memory back without waiting for its own stream, as PyTorch does."""
    stream = stream or new_stream()
    assert tuple(source.__dlpack_device__()) == (_CUDA, 0)
    capsule = source.__dlpack__(stream=stream)
    address = _pointer_in(capsule, _FRESH)
    _rename(capsule, _USED)
    given = _Managed.from_address(address)
    assert (given.device_type, given.code, given.bits, given.lanes) == (_CUDA, _FLOAT, 32, 1)
    shape = given.shape[: given.ndim]
    strides = given.strides[: given.ndim] if given.strides else _dense(shape)
    made = Tensor(given.data + given.byte_offset, shape, strides, stream)
    weakref.finalize(made, given.deleter, address).atexit = False
    return made


def from_interface(source, stream=None):
    said, stream = source.__cuda_array_interface__, stream or new_stream()
    assert said["typestr"] == "<f4"
    if said.get("stream"):
        make_wait(stream, said["stream"])
    strides = [step // 4 for step in said["strides"]] if said.get("strides") else _dense(said["shape"])
    return Tensor(said["data"][0], said["shape"], strides, stream, source)
