"""The card's memory to and from other libraries, by DLPack and by `__cuda_array_interface__`.

Whoever takes memory waits for the stream of whoever gave it, and the giver keeps it until the taker is done.
"""

from typing import Any

import numpy as np

from ... import _cuda, _native
from .. import _card
from . import elements, remote
from .devices import get_cuda_device
from .elements import Data
from .remote import Remote

_MANAGED = 13  # DLPack's device for CUDA's managed memory
CARD_DEVICES = (_cuda.DLPACK_CUDA, _MANAGED)


class Capsule:
    """The DLPack protocol, for a capsule that NumPy is to read."""

    def __init__(self, capsule: Any) -> None:
        self.capsule = capsule

    def __dlpack__(self, **options: Any) -> Any:
        return self.capsule

    def __dlpack_device__(self) -> tuple[int, int]:
        return _cuda.DLPACK_CPU, 0


def _numpy_for(capsule: Any) -> Data:
    return np.from_dlpack(Capsule(capsule))


# --- Giving ---


def to_capsule(data: Remote, stream: Any) -> Any:
    _card.share(data.memory)
    _card.in_turn(_cuda.hand_over, stream)
    capsule = data.capsule()
    _native.capsule_to_card(capsule)
    return capsule


class Lent:
    """The DLPack protocol, for elements with any number of axes."""

    def __init__(self, data: Remote) -> None:
        self.data = data

    def __dlpack__(self, stream: Any = None, **options: Any) -> Any:
        return to_capsule(self.data, stream)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _cuda.DLPACK_CUDA, self.data.device.ordinal


def to_interface(data: Remote) -> dict[str, Any]:
    _card.share(data.memory)
    return {
        "version": 3,
        "data": (data.ctypes.data if data.size else 0, not data.flags.writeable),
        "shape": data.shape,
        "strides": None if data.flags.c_contiguous else data.strides,
        "typestr": data.dtype.str,
        "stream": _card.state.chosen or _native.cuda_stream(),
    }


# --- Taking ---


def capsule_from(source: Any, ordinal: int) -> Any:
    """Has the producer order its work before ours."""
    _card.start(get_cuda_device(ordinal).ordinal)
    return source.__dlpack__(stream=_native.cuda_stream())


def from_capsule(capsule: Any, ordinal: int) -> Remote:
    held = Remote(_native.capsule_read_as_host(capsule, _numpy_for), _card.Block(0), get_cuda_device(ordinal))
    scalar = elements.scalar_for(held.dtype)
    return remote.borrowed(held.ctypes.data, held.device, scalar, held.shape, held.strides, held)


def from_interface(source: Any) -> Remote:
    """The interface does not say which card it is on; the address is checked."""
    said = source.__cuda_array_interface__
    if said.get("mask") is not None:
        raise NotImplementedError("Backlight does not support masked arrays")
    scalar, shape = elements.scalar_for(said["typestr"]), tuple(map(int, said["shape"]))
    strides = tuple(map(int, said.get("strides") or elements.dense_strides(shape, scalar._layout_.size)))
    if len(strides) != len(shape) or min(shape, default=0) < 0:
        raise ValueError(f"the shape {shape} and the strides {strides} describe no array")
    address, is_read_only = said["data"]
    data = remote.borrowed(address or 0, get_cuda_device(), scalar, shape, strides, source)
    data.flags.writeable = not is_read_only
    if said.get("stream"):
        _native.cuda_wait_for(said["stream"])
    return data
