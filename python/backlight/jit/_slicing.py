"""Indexing tensors and flat arrays with integers, slices, None, the ellipsis and arrays of indices.

Several index arrays are read side by side, and make one axis, as in PyTorch: in their own place when no
slice or None parts them, and otherwise first.
"""

import math
import operator
from collections.abc import Sequence
from typing import Any

from backlight import jit as dr

from ._base import Flat
from ._layout import Shape, broadcast_steps
from ._promote import check_devices
from ._views import axes_of, checked_axis, contents, is_flat_type, like, places, view

__all__ = ["slice_index", "take", "take_interp"]


class OutOfBounds(IndexError, RuntimeError):
    """An IndexError, which programs written for Dr.Jit may catch as a RuntimeError."""


class BadIndex(TypeError, RuntimeError):
    """A TypeError, which programs written for Dr.Jit may catch as a RuntimeError."""


def _one_key_an_axis(key: Any, rank: int) -> list[Any]:
    keys = list(key) if isinstance(key, tuple) else [key]
    gaps = [at for at, part in enumerate(keys) if part is ...] or [len(keys)]
    missing = rank - sum(part is not None and part is not ... for part in keys)
    if missing < 0:
        raise OutOfBounds(f"too many indices for {rank} dimensions")
    if len(gaps) > 1:
        raise OutOfBounds("an index can hold only one ellipsis")
    keys[gaps[0] : gaps[0] + 1] = [slice(None)] * missing
    return keys


def _integers(key: Any, unsigned: Any) -> Any:
    """A key as a Python integer or a flat array of integers."""
    if not dr.is_array_v(key) and not isinstance(key, bool):
        if isinstance(key, list | range) and not any(isinstance(entry, bool | float) for entry in key):
            return dr.int64_array_t(unsigned)(key)
        if getattr(key, "ndim", 0) == 1 and getattr(key.dtype, "kind", "") in ("i", "u"):
            return dr.int64_array_t(unsigned)(key)
        if hasattr(key, "__index__") and not getattr(key, "ndim", 0):
            return operator.index(key)
    elif dr.is_integral_v(key) and not isinstance(key, bool):
        if isinstance(key, Flat):
            return key
        if dr.is_tensor_v(key) and len(key.shape) == 1:
            return key.array
    raise BadIndex(f'unsupported type "{type(key).__name__}" in slice: index arrays are 1D, of integers')


class _Selection:
    """The view that a key makes of a shape."""

    def __init__(self, unsigned: Any, shape: Shape, key: Any) -> None:
        self.axes: list[tuple[int, Any]] = []
        self.start = 0
        self._unsigned, self._total = unsigned, math.prod(shape)
        self._picks: list[tuple[int, Any]] = []
        old_axes = enumerate(axes_of(shape))
        for part in _one_key_an_axis(key, len(shape)):
            if part is None:
                self.axes.append((1, 0))
            else:
                axis, (size, stride) = next(old_axes)
                self._add(part, axis, size, stride)
        if self._picks:
            self._join_picks()
        self.shape = tuple(count for count, _ in self.axes)

    def _add(self, key: Any, axis: int, size: int, stride: int) -> None:
        if isinstance(key, slice):
            chosen = range(size)[key]
            self.axes.append((len(chosen), chosen.step * stride))
            self.start += chosen[0] * stride if chosen else 0
        elif not isinstance(index := _integers(key, self._unsigned), int):
            self._picks.append((len(self.axes), self._offsets(index, size, stride)))
        elif -size <= index < size:
            self.start += index % size * stride
        else:
            raise OutOfBounds(f"index {index} is out of bounds for axis {axis} with size {size}")

    def _offsets(self, index: Any, size: int, stride: int) -> Any:
        check_devices(self._unsigned._spec, index._spec)
        if dr.itemsize_v(index) < 4 or (dr.is_signed_v(index) and size >= 2**31):
            index = dr.int64_array_t(index)(index)
        if dr.is_signed_v(index):
            index = dr.select((index < 0) & (index >= -size), index + size, index)
        if size == self._total and dr.itemsize_v(index) == 4:
            return self._unsigned(index)
        # An index past the end of its axis may well lie inside the tensor, so it is sent outside.
        return dr.select(dr.uint_array_t(index)(index) < size, self._unsigned(index) * stride, self._total)

    def _join_picks(self) -> None:
        widths = {len(offsets) for _, offsets in self._picks}
        if len(widths - {1}) > 1:
            raise OutOfBounds(f"index arrays of the sizes {sorted(widths)} cannot be read side by side")
        offsets = sum(offsets for _, offsets in self._picks)
        spots = {at for at, _ in self._picks}
        self.axes.insert(spots.pop() if len(spots) == 1 else 0, (max(widths - {1}, default=1), offsets))

    def places(self) -> Any:
        return places(self._unsigned, self.axes, self.start)


def slice_index(dtype: Any, shape: Sequence[int], indices: tuple[Any, ...]) -> tuple[Shape, Any]:
    """The shape of `tensor[indices]`, and where its entries lie in the flat array of a tensor of `shape`."""
    if not is_flat_type(dtype) or dr.type_v(dtype) != dr.VarType.UInt32:
        raise TypeError(
            f"slice_index(): expected a flat array type of unsigned 32-bit integers, not {dtype!r}"
        )
    selection = _Selection(dtype, tuple(shape), indices)
    return selection.shape, selection.places()


def get_item(array: Any, key: Any) -> Any:
    """`array[key]`, as a copy, for a tensor or a flat array."""
    data, shape = contents("__getitem__", array)
    selection = _Selection(dr.uint32_array_t(type(data)), shape, key)
    return like(array, view(data, selection.axes, selection.start), selection.shape)


def _spread(value: Any, data: Any, shape: Shape) -> Any:
    """The flat array that an assignment to a view of `shape` writes. It may have size 1."""
    tensor = dr.tensor_t(type(data))
    if isinstance(value, Flat | int | float):
        given = (len(value),) if isinstance(value, Flat) else ()
        if given in ((), (1,), (math.prod(shape),)):
            return value
    else:
        value = value if dr.is_tensor_v(value) else tensor(value)
        value, given = value.array, tuple(value.shape)
    rank = max(len(shape), len(given))
    wanted, held = ((1,) * (rank - len(sizes)) + sizes for sizes in (shape, given))
    if any(size not in (1, goal) for size, goal in zip(held, wanted, strict=True)):
        raise RuntimeError(f"cannot assign a value of shape {given} to a slice of shape {shape}")
    return view(value, list(zip(wanted, broadcast_steps(held, wanted), strict=True)))


def set_item(array: Any, key: Any, value: Any) -> None:
    """`array[key] = value`, for a tensor or a flat array. The value is broadcast as by NumPy."""
    data, shape = contents("__setitem__", array)
    selection = _Selection(dr.uint32_array_t(type(data)), shape, key)
    value = _spread(value, data, selection.shape)
    if 0 not in selection.shape:
        dr.scatter(data, value, selection.places())


def take(value: Any, index: Any, axis: int = 0) -> Any:
    """The slices of a tensor at `index` along one axis. A single index drops the axis."""
    _, shape = contents("take", value)
    axis = checked_axis("take", axis, len(shape))
    result = get_item(value, (*[slice(None)] * axis, index))
    single = isinstance(index, Flat) and len(index) == 1 and dr.is_tensor_v(result)
    return dr.squeeze(result, axis) if single else result


def take_interp(value: Any, pos: Any, axis: int = 0) -> Any:
    """As `take`, but linear between slices. Beyond the first and the last it carries the end slopes on."""
    data, shape = contents("take_interp", value)
    axis = checked_axis("take_interp", axis, len(shape))
    if not dr.is_float_v(data):
        raise TypeError(f"take_interp(): cannot interpolate {type(value).__name__}")
    real = type(data) if dr.itemsize_v(data) == 8 else dr.float32_array_t(type(data))
    pos, last = real(pos), shape[axis] - 1
    whole = dr.clip(dr.floor(dr.detach(pos)), 0, max(last - 1, 0))
    index = dr.uint32_array_t(real)(whole)
    below, above = (take(value, dr.minimum(index + k, max(last, 0)), axis) for k in (0, 1))
    fraction = type(data)(pos - whole)
    if len(fraction) > 1:
        fraction = like(value, fraction, (len(fraction), *[1] * (len(shape) - axis - 1)))
    return dr.lerp(below, above, fraction if len(pos) > 1 else like(value, fraction, (1,) * len(below.shape)))
