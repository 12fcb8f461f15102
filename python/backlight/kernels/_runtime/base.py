"""What plain and indexed arrays have in common."""

import builtins
import functools
import math
from collections.abc import Callable
from typing import Any

from .._builtins import BUILTINS
from .._types import ArrayType, Type, canonical, name_of
from . import elements
from .devices import CPU, Device

array_type = functools.lru_cache(256)(ArrayType)


def _operator(name: str, reflected: bool = False, in_place: bool = False) -> Callable[..., Any]:
    def apply(self: "Array", *other: Any) -> Any:
        from .._map import map

        operands = (*other, self) if reflected else (self, *other)
        return map(BUILTINS[name], *operands, out=self if in_place else None)

    return apply


def _operators(name: str) -> tuple[Callable[..., Any], ...]:
    return _operator(name), _operator(name, reflected=True), _operator(name, in_place=True)


class Array:
    """One that was given no data and no shape is an annotation, and has no device."""

    _indexed = False
    _array_type_: ArrayType
    dtype: Type
    ndim: int
    shape: tuple[int, ...]
    device: Device | None = None
    is_contiguous = False
    pinned = False

    def __class_getitem__(cls, key: Any) -> ArrayType:
        dtype, ndim = key if isinstance(key, tuple) else (key, 1)
        (ndim,) = getattr(ndim, "__args__", (ndim,))  # of a Literal
        return array_type(canonical(dtype), ndim, cls._indexed)

    def _describe(self, dtype: Type, shape: tuple[int, ...], ndim: Any = None) -> None:
        self.dtype, self.shape, self.ndim = dtype, shape, ndim or len(shape)
        self._array_type_ = array_type(dtype, self.ndim, self._indexed)

    def _annotate(self, dtype: Type, ndim: Any) -> None:
        self._describe(canonical(dtype), (0,) * (1 if ndim is Any else ndim or 1), ndim)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def __len__(self) -> int:
        return self.shape[0]

    def __str__(self) -> str:
        return str(self.numpy()) if self.device else repr(self)

    def __repr__(self) -> str:
        extent = f"shape={self.shape}" if self.device else f"ndim={self.ndim}"
        return f"{type(self).__name__}({extent}, dtype={name_of(self.dtype)})"

    def numpy(self) -> elements.Data:
        raise NotImplementedError

    def list(self) -> builtins.list[Any]:
        return elements.values_of(self.dtype, self.numpy())

    def zero_(self) -> None:
        self.fill_(0)

    def fill_(self, value: Any) -> None:
        from .copying import fill

        fill(self, value)

    def assign(self, src: Any) -> None:
        from .array import array
        from .copying import copy

        copy(self, src if isinstance(src, Array) else array(src, self.dtype, device=self._home_of(src)))

    def _home_of(self, data: Any) -> Device | None:
        """Where data can become an array, to be copied into this one."""
        return self.device if hasattr(data, "__cuda_array_interface__") else CPU

    def contiguous(self) -> Any:
        from .creation import clone

        return self if self.is_contiguous else clone(self)

    __add__, __radd__, __iadd__ = _operators("add")
    __sub__, __rsub__, __isub__ = _operators("sub")
    __mul__, __rmul__, __imul__ = _operators("mul")
    __truediv__, __rtruediv__, __itruediv__ = _operators("div")
    __floordiv__, __rfloordiv__, __ifloordiv__ = _operators("floordiv")
    __mod__, __rmod__, __imod__ = _operators("mod")
    __pow__, __rpow__, __ipow__ = _operators("pow")
    __neg__, __pos__ = _operator("neg"), _operator("pos")


class OfRank:
    """`array2d` and its kin: annotations in either style, or constructors that insist on their rank."""

    def __init__(self, cls: type[Array], ndim: int) -> None:
        self._cls, self._ndim = cls, ndim

    def __getitem__(self, dtype: Type) -> ArrayType:
        return self._cls.__class_getitem__((dtype, self._ndim))

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._cls(*args, **kwargs, ndim=self._ndim)  # type: ignore[call-arg]
