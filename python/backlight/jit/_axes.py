"""Adding, dropping and reordering the axes of tensors."""

from collections.abc import Sequence
from typing import Any

from backlight import jit as dr

from ._base import Flat
from ._views import axes_of, checked_axes, checked_axis, contents, like, tensor_shape, view

__all__ = ["expand_dims", "moveaxis", "reverse", "squeeze", "swapaxes", "transpose"]


def _permuted(tensor: Any, order: Sequence[int]) -> Any:
    axes = [axes_of(tensor.shape)[axis] for axis in order]
    return like(tensor, view(tensor.array, axes), [count for count, _ in axes])


def transpose(value: Any, /, axes: Sequence[int] | None = None) -> Any:
    """A tensor with its axes in the order of `axes`, or else reversed; or the transpose of a matrix."""
    if axes is None and dr.is_matrix_v(value):
        return value.T
    rank = len(tensor_shape("transpose", value))
    order = [checked_axis("transpose", axis, rank) for axis in (range(rank)[::-1] if axes is None else axes)]
    if len(order) != rank:
        raise RuntimeError(f"transpose(): the axes must have length {rank}, unlike {axes}")
    if len(set(order)) != rank:
        raise RuntimeError(f"transpose(): the axes must be a permutation, unlike {axes}")
    return _permuted(value, order)


def swapaxes(value: Any, /, axis1: int, axis2: int) -> Any:
    """A tensor with two axes exchanged."""
    order = list(range(len(tensor_shape("swapaxes", value))))
    i, j = (checked_axis("swapaxes", axis, len(order)) for axis in (axis1, axis2))
    order[i], order[j] = j, i
    return _permuted(value, order)


def moveaxis(value: Any, /, source: int | Sequence[int], destination: int | Sequence[int]) -> Any:
    """A tensor with the `source` axes at `destination`, and the others in their old order."""
    rank = len(tensor_shape("moveaxis", value))
    old, new = checked_axes("moveaxis", source, rank), checked_axes("moveaxis", destination, rank)
    if len(old) != len(new):
        raise RuntimeError(f"moveaxis(): {len(old)} axes cannot move to {len(new)} places")
    moved, others = dict(zip(new, old, strict=True)), (axis for axis in range(rank) if axis not in old)
    return _permuted(value, [moved[at] if at in moved else next(others) for at in range(rank)])


def expand_dims(value: Any, /, axis: int | Sequence[int]) -> Any:
    """A tensor with new axes of size 1. `axis` counts the axes of the result."""
    shape = list(tensor_shape("expand_dims", value))
    for at in sorted(
        checked_axes("expand_dims", axis, len(shape) + (len(axis) if isinstance(axis, Sequence) else 1))
    ):
        shape.insert(at, 1)
    return like(value, value.array, shape)


def squeeze(value: Any, /, axis: int | Sequence[int] | None = None) -> Any:
    """A tensor without the given axes of size 1, or else without any."""
    shape = tensor_shape("squeeze", value)
    single = [at for at, size in enumerate(shape) if size == 1]
    dropped = single if axis is None else checked_axes("squeeze", axis, len(shape))
    for at in dropped:
        if shape[at] != 1:
            raise RuntimeError(f"squeeze(): axis {at} has size {shape[at]}, not 1")
    return like(value, value.array, [size for at, size in enumerate(shape) if at not in dropped])


def reverse(value: Any, axis: int = 0) -> Any:
    """An array, tensor or sequence, backwards along one axis."""
    if isinstance(value, Flat) or dr.is_tensor_v(value):
        data, shape = contents("reverse", value)
        axis = checked_axis("reverse", axis, len(shape))
        axes = axes_of(shape)
        count, stride = axes[axis]
        axes[axis] = count, -stride
        return like(value, view(data, axes, max(count - 1, 0) * stride), shape)
    if dr.is_array_v(value):
        axis = checked_axis("reverse", axis, dr.depth_v(value))
    parts = [value[i] for i in range(len(value))]
    return type(value)(parts[::-1] if axis == 0 else [reverse(part, axis - (axis > 0)) for part in parts])
