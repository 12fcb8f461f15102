"""One parameter of an optimiser, and its saved form."""

import struct
import sys
from collections.abc import Sequence
from typing import Any

from ... import _native, jit
from .. import _tree
from .._base import ArrayBase, Flat, Tensor
from .._enums import VarType

Rate = float | ArrayBase


def _attached_copy(leaf: Flat, size: int) -> Flat:
    copy = _native.resize(_native.grad_detach(leaf), size)
    attach([copy])
    return copy


def attach(arrays: Sequence[Flat]) -> None:
    """Makes parameters of these, even where the user has suspended gradients."""
    _native.grad_enter(_native.GRAD_RESUME, None)
    try:
        for array in arrays:
            _native.grad_enable(array)
    finally:
        _native.grad_leave(True)


class Parameter:
    def __init__(self, key: str, value: ArrayBase, promote_fp16: bool) -> None:
        if not (isinstance(value, ArrayBase) and value._spec.diff and jit.is_float_v(value)):
            raise TypeError(
                f"parameter {key!r} must be a differentiable array of floats, not {type(value).__name__}"
            )
        sizes = {len(leaf) for leaf in _tree.leaves(value)}
        if not sizes or 0 in sizes or len(sizes - {1}) > 1:
            raise RuntimeError(f"parameter {key!r} is empty, or has components of different sizes")
        self.promoted = promote_fp16 and value._spec.type is VarType.Float16
        if self.promoted:
            self.cls, value = type(value), jit.float32_array_t(value)(value)
        else:
            self.cls = type(value)
        self.value: Any = _tree.map_leaves(lambda leaf: _attached_copy(leaf, max(sizes)), value)
        self.shape = self.value.shape
        self.rate: Rate | None = None
        self.steps = 0
        self.moments: list[list[Flat]] = []
        """For each flat array of the value, the running averages of the update rule."""
        self.own_state: Any = None
        """What a subclass of the optimiser keeps in `state`."""

    def reset(self, moment_count: int) -> None:
        self.steps = 0
        self.moments = [
            [_native.literal(type(leaf), 0, len(leaf)) for _ in range(moment_count)]
            for leaf in _tree.leaves(self.value)
        ]

    def install(self, leaves: list[Flat]) -> None:
        """Makes a new value, so that one which the user has fetched stays as it was."""
        attach(leaves)
        if isinstance(self.value, Flat):
            self.value = leaves[0]
        elif isinstance(self.value, Tensor):
            self.value = self.value._of(leaves[0], self.value._shape)
        else:
            remaining = iter(leaves)
            self.value = _tree.map_leaves(lambda _: next(remaining), self.value)


def to_bytes(array: Flat) -> bytes:
    """The entries as little-endian doubles, which hold every kind of float exactly."""
    wide = _native.cast(jit.float64_array_t(type(array)), _native.grad_detach(array))
    if sys.byteorder == "little":
        return bytes(memoryview(_native.export(wide, (len(wide),), False)))
    return struct.pack(f"<{len(wide)}d", *wide)


def from_bytes(like: Flat, data: bytes) -> Flat:
    if not isinstance(data, bytes) or len(data) != 8 * len(like):
        raise ValueError(f"an array is not the bytes of {len(like)} doubles")
    if sys.byteorder == "little":
        return _native.from_buffer(type(like), memoryview(data).cast("d"))[0]
    return _native.from_numbers(type(like), struct.unpack(f"<{len(like)}d", data))
