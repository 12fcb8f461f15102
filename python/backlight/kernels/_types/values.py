"""Vectors, matrices, quaternions and transforms on the host."""

import ctypes
import itertools
import math
import operator
import struct
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from .layout import Layout
from .operators import Operators
from .scalars import SCALAR_OF, Scalar, bool_, shown, stored
from .spelling import spelled


def _is_sequence(value: Any) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str | bytes) and getattr(value, "ndim", 1) > 0


def _flattened(value: Any) -> tuple[list[Any], tuple[int, ...]]:
    """The elements of nested sequences, and their shape."""
    if isinstance(value, Shaped):
        return value._numbers, value._shape_
    if not _is_sequence(value):
        return [value], ()
    parts = [_flattened(item) for item in value]
    shapes = {shape for _, shape in parts}
    if len(shapes) > 1:
        raise ValueError("the rows have different lengths")
    return [x for elements, _ in parts for x in elements], (len(parts), *next(iter(shapes), ()))


def _restored(family: str, shape: tuple[int, ...], kind: str, numbers: list[float]) -> "Shaped":
    """For `pickle` and `copy`, which cannot find a class that was made on demand."""
    dtype = next(dtype for dtype in SCALAR_OF.values() if dtype._kind_.name == kind)
    return shaped(family, shape, dtype)._holding(numbers)


class Shaped(Operators):
    """Holds its scalars flat, a matrix row by row; NumPy sees them so too."""

    __slots__ = ("_numbers",)
    _numbers: list[float]

    _family_: ClassVar[str]
    _shape_: ClassVar[tuple[int, ...]]
    _length_: ClassVar[int]
    _type_: ClassVar[Any]
    _layout_: ClassVar[Layout]
    _codec_: ClassVar[struct.Struct]
    _canonical_: ClassVar[type["Shaped"]]  # what a user's subclass stands for
    _wp_scalar_type_: ClassVar[type[Scalar]]

    def __init__(self, *args: Any) -> None:
        """From nothing, which gives zeros; from one number for all; or from all, flat or in rows."""
        name, dtype = type(self).__name__, self._wp_scalar_type_
        if not hasattr(self, "_layout_"):
            raise TypeError(f"{name} is generic, and has no values")
        if len(args) == self._length_ and dtype is not bool_:
            try:
                self._numbers = list(self._codec_.unpack(self._codec_.pack(*args)))
                return
            except (struct.error, OverflowError, TypeError):
                pass  # the slow way wraps, or says what is wrong
        elements, shape = _flattened(args[0] if len(args) == 1 else args or 0)
        if shape not in ((), (1,), self._shape_, (self._length_,)):
            raise ValueError(f"{name} has the shape {self._shape_}, and cannot be made from {shape}")
        self._numbers = [stored(dtype, x) for x in elements] * (1 if len(elements) > 1 else self._length_)

    @classmethod
    def _holding(cls, numbers: Sequence[float]) -> Self:
        """Takes numbers that already fit."""
        value = cls.__new__(cls)
        value._numbers = list(numbers)
        return value

    @classmethod
    def from_ptr(cls, ptr: int) -> Self:
        if not ptr:
            raise RuntimeError(f"cannot read a {cls.__name__} from a null pointer")
        return cls._holding(cls._codec_.unpack(ctypes.string_at(ptr, cls._layout_.size)))

    def __bytes__(self) -> bytes:
        return self._codec_.pack(*self._numbers)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError(f"NumPy cannot share the memory of a {type(self).__name__}")
        array = np.array(self._numbers, self._wp_scalar_type_._kind_.name)
        return array if dtype is None else array.astype(dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, (self._family_, self._shape_, self._wp_scalar_type_._kind_.name, self._numbers)

    def __len__(self) -> int:
        return self._shape_[0]

    def __iter__(self) -> Iterator[Any]:
        return (self[k] for k in range(len(self)))

    def _places(self, key: Any) -> tuple[list[int], tuple[int, ...]]:
        """The flat positions that a subscript picks, and their shape."""
        keys = key if isinstance(key, tuple) else (key,)
        if len(keys) > len(self._shape_):
            raise KeyError(f"{len(keys)} indices are too many for a {type(self).__name__}")
        places, shape = [0], []
        for extent, index in itertools.zip_longest(self._shape_, keys, fillvalue=slice(None)):
            assert isinstance(extent, int)
            picked: Sequence[int]
            if isinstance(index, slice):
                picked = range(extent)[index]
                shape.append(len(picked))
            elif not hasattr(index, "__index__"):
                raise KeyError(f"an index is an integer or a slice, not {index!r}")
            elif -extent <= operator.index(index) < extent:
                picked = [operator.index(index) % extent]
            else:
                raise IndexError(f"index {index} is out of range for a {type(self).__name__}")
            places = [place * extent + k for place in places for k in picked]
        return places, tuple(shape)

    def __getitem__(self, key: Any) -> Any:
        if type(key) is int and len(self._shape_) == 1 and 0 <= key < self._length_:
            return shown(self._wp_scalar_type_, self._numbers[key])
        places, shape = self._places(key)
        if not shape:
            return shown(self._wp_scalar_type_, self._numbers[places[0]])
        return self._part("matrix" if len(shape) == 2 else "vector", shape, places)

    def _part(self, family: str, shape: tuple[int, ...], places: Sequence[int]) -> "Shaped":
        return shaped(family, shape, self._wp_scalar_type_)._holding([self._numbers[k] for k in places])

    def __setitem__(self, key: Any, value: Any) -> None:
        places, shape = self._places(key)
        elements, given = _flattened(value)
        if given not in ((), shape) and (elements or places):
            error = ValueError if shape else TypeError
            raise error(f"cannot assign a value of shape {given} to a part of shape {shape}")
        numbers = [stored(self._wp_scalar_type_, x) for x in elements]
        for place, number in zip(places, itertools.cycle(numbers)):
            self._numbers[place] = number

    def __eq__(self, other: object) -> bool:
        try:
            elements, shape = _flattened(other)
        except ValueError:
            return False
        if not elements:
            return not self._numbers
        return shape == self._shape_ and all(a == b for a, b in zip(self._numbers, elements, strict=True))

    def __str__(self) -> str:
        separator = ", " if len(self._shape_) == 1 else ",\n "
        return f"[{separator.join(map(str, self))}]"

    def __repr__(self) -> str:
        return f"{type(self).__name__}([{', '.join(map(repr, self))}])"


def _component(index: int) -> Any:
    def read(self: Shaped) -> Any:
        if index >= len(self):
            raise AttributeError(f"a {type(self).__name__} has no `{'xyzw'[index]}`")
        return self[index]

    return property(read, lambda self, value: self.__setitem__(index, value))


class VectorValue(Shaped):
    """Also a quaternion."""

    __slots__ = ()

    x, y, z, w = map(_component, range(4))


class MatrixValue(Shaped):
    __slots__ = ()

    def get_row(self, r: int) -> Any:
        return self[r]

    def get_col(self, c: int) -> Any:
        return self[:, c]

    def set_row(self, r: int, v: Any) -> None:
        self[r] = v

    def set_col(self, c: int, v: Any) -> None:
        self[:, c] = v


class TransformValue(Shaped):
    """A translation `p` and a rotation `q`, which by default do nothing."""

    __slots__ = ()

    def __init__(self, *args: Any, **parts: Any) -> None:
        whole = len(args) == 1 and (not _is_sequence(args[0]) or len(args[0]) == self._length_)
        if (whole or len(args) > 2) and not parts:
            super().__init__(*args)
        else:
            self._join(*args, **parts)

    def _join(self, p: Any = (0, 0, 0), q: Any = (0, 0, 0, 1)) -> None:
        if not (_is_sequence(p) and _is_sequence(q)):
            raise TypeError("the `p` and `q` of a transform are sequences")
        super().__init__()
        self.p, self.q = p, q

    @property
    def p(self) -> Any:
        return self[:3]

    @p.setter
    def p(self, value: Any) -> None:
        self[:3] = value

    @property
    def q(self) -> Any:
        return self._part("quaternion", (4,), range(3, 7))

    @q.setter
    def q(self, value: Any) -> None:
        self[3:] = value


_BASES = {
    "vector": VectorValue,
    "quaternion": VectorValue,
    "matrix": MatrixValue,
    "transform": TransformValue,
}


_CLASSES: dict[tuple[Any, ...], type[Shaped]] = {}


def shaped(family: str, shape: tuple[Any, ...], dtype: Any) -> type[Shaped]:
    """The one class of such values. It is generic, and has no layout, if an extent or `dtype` is open."""
    key = (family, shape, dtype)
    return _CLASSES.get(key) or _CLASSES.setdefault(key, _new_class(*key))


def _new_class(family: str, shape: tuple[Any, ...], dtype: Any) -> type[Shaped]:
    members = {"_family_": family, "_shape_": shape, "_wp_scalar_type_": dtype}
    members["_length_"] = length = 0 if Any in shape else math.prod(shape)
    if Any not in shape and hasattr(dtype, "_kind_"):
        members |= {"_layout_": Layout.packed(dtype._kind_, length), "_type_": dtype._type_}
        members["_codec_"] = struct.Struct(f"<{length}{dtype._kind_.code}")
    made: type[Shaped] = type(spelled(family, shape, dtype), (_BASES[family],), members)
    made._canonical_ = made
    return made
