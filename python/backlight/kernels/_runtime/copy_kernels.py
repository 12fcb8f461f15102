"""The kernels that stand for copies on a tape, and that make the card's strided ones."""

import functools
from typing import Any

from .._builtins import BUILTINS
from .._language import kernel
from .._types import Type

tid = BUILTINS["tid"]


@functools.lru_cache(64)
def for_cast(Dest: Type, Source: Type) -> Any:
    def cast(src: Source, dest: Dest) -> None:
        i = tid()
        dest[i] = dest.dtype(src[i])

    return kernel(cast)


@functools.lru_cache(64)
def for_types(Dest: Type, Source: Type) -> Any:
    def copy_1d(src: Source, dest: Dest) -> None:
        i = tid()
        dest[i] = src[i]

    def copy_2d(src: Source, dest: Dest) -> None:
        i, j = tid()
        dest[i, j] = src[i, j]

    def copy_3d(src: Source, dest: Dest) -> None:
        i, j, k = tid()
        dest[i, j, k] = src[i, j, k]

    def copy_4d(src: Source, dest: Dest) -> None:
        i, j, k, m = tid()
        dest[i, j, k, m] = src[i, j, k, m]

    return kernel((copy_1d, copy_2d, copy_3d, copy_4d)[Dest.ndim - 1])
