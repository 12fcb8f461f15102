"""The type of an array, as a kernel's annotation names it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from .._ir import HANDLE, I32
from .layout import Layout

# What a struct sets aside for an array and for an indexed one.
_SIZES = {False: 56, True: 104}


@dataclass(frozen=True)
class ArrayType:
    """`dtype` is canonical. It and `ndim` may be `Any`."""

    dtype: Any
    ndim: Any = 1
    indexed: bool = False

    _family_ = "array"

    @cached_property
    def _layout_(self) -> Layout:
        """Memory, offset, extents and strides; if indexed, then each axis's indices and their count."""
        kinds = (HANDLE, I32, *[I32] * (2 * self.ndim), *[HANDLE, I32] * (self.ndim * self.indexed))
        return Layout(kinds, (0,) * len(kinds), _SIZES[self.indexed], 8)

    def __repr__(self) -> str:
        dtype = getattr(self.dtype, "__name__", self.dtype)
        return f"{'indexedarray' if self.indexed else 'array'}(ndim={self.ndim}, dtype={dtype})"
