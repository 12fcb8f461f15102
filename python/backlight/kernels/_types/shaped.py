"""Vectors and matrices. Equal types are the same class."""

import functools
import math
from typing import ClassVar

from .layout import Layout
from .scalars import Scalar


class Shaped:
    _family_: ClassVar[str]
    _shape_: ClassVar[tuple[int, ...]]
    _layout_: ClassVar[Layout]
    _wp_scalar_type_: ClassVar[type[Scalar]]

    def __init__(self, *numbers: float) -> None:
        self._numbers = list(numbers)


@functools.cache
def _shaped(family: str, shape: tuple[int, ...], dtype: type[Scalar]) -> type[Shaped]:
    layout = Layout.packed(dtype._layout_.kinds[0], math.prod(shape))
    members = {"_family_": family, "_shape_": shape, "_layout_": layout, "_wp_scalar_type_": dtype}
    return type(f"{family}({shape}, {dtype.__name__})", (Shaped,), members)


def vector(length: int, dtype: type[Scalar]) -> type[Shaped]:
    return _shaped("vector", (length,), dtype)


def matrix(shape: tuple[int, int], dtype: type[Scalar]) -> type[Shaped]:
    return _shaped("matrix", tuple(shape), dtype)
