"""Shapes, and the moves between nested arrays, tensors and row-major data."""

from collections.abc import Sequence
from itertools import product, zip_longest
from math import prod
from typing import Any

from .. import _native, jit
from ._base import ArrayBase, Flat, Nested, Tensor
from ._classes import retyped
from ._enums import VarType
from ._promote import is_foreign
from ._spec import Kind
from ._tree import arrays

__all__ = ["shape", "width"]

Shape = tuple[int, ...]


def _joint_size(sizes: set[int]) -> int:
    """The size that these broadcast to."""
    larger = sizes - {1}
    if len(larger) > 1:
        raise RuntimeError(f"the input is ragged: it has sizes {sorted(sizes)} along one axis")
    return larger.pop() if larger else 1


def shape(value: Any) -> Shape:
    """The length of each axis of an array, or of sequences within sequences."""
    if isinstance(value, Nested):
        if not value._items:
            return (0, *(max(size, 0) for size in value._spec.shape[1:]))
        axes = zip(*map(shape, value._items), strict=True)
        return (len(value), *(_joint_size(set(sizes)) for sizes in axes))
    if isinstance(value, (int, float)):
        return ()
    if isinstance(value, ArrayBase) or is_foreign(value):
        return tuple(value.shape)
    if not isinstance(value, (tuple, list, range)):
        return ()
    shapes = set(map(shape, value))
    if len(shapes) > 1:
        raise RuntimeError(f"ragged input: its items have the shapes {sorted(shapes)}")
    return (len(value), *(shapes.pop() if shapes else ()))


def _width(array: ArrayBase) -> int:
    if isinstance(array, Tensor):
        return len(array._array)
    if isinstance(array, Nested) and issubclass(array._value, ArrayBase):
        return _joint_size(set(map(_width, array._items)) or {0})
    return len(array)


def width(*trees: Any) -> int:
    """The number of lanes that the arrays in these PyTrees share. A tensor has one for each entry."""
    found = [*arrays(trees)]
    # One without components, such as the wavelengths of a ray in RGB, fits any width.
    with_lanes = [array for array in found if not (isinstance(array, Nested) and array._spec.dims == (0,))]
    return _joint_size(set(map(_width, with_lanes or found)))


def only_entry(array: Any) -> Any:
    sizes = array.shape
    if prod(sizes) != 1:
        raise RuntimeError(f"can only convert arrays of length 1 to a Python number, not shape {sizes}")
    while isinstance(array, ArrayBase):
        array = array._array if isinstance(array, Tensor) else array[0]
    return array


def truth(array: ArrayBase) -> bool:
    if array._spec.type is not VarType.Bool:
        raise TypeError(f"only a mask converts to bool; compare the {type(array).__name__} with something")
    if prod(array.shape) != 1:
        raise RuntimeError(
            f"a mask of shape {array.shape} is neither true nor false: use all(), any() or none(), "
            "or @syntax for a branch or a loop"
        )
    return bool(only_entry(array))


def transposed(array: Any) -> Any:
    if isinstance(array, Tensor):
        if array.ndim < 2:
            raise TypeError(f"a tensor needs at least 2 dimensions to be transposed, not shape {array.shape}")
        return jit.swapaxes(array, -2, -1)
    if array._spec.kind is not Kind.MATRIX:
        raise TypeError(f"{type(array).__name__} is neither a matrix nor a tensor, so it has no transpose")
    return type(array)(list(zip(*array, strict=True)))


def strides(sizes: Shape) -> Shape:
    return tuple(prod(sizes[axis + 1 :]) for axis in range(len(sizes)))


def counter(cls: type[ArrayBase], size: int) -> Any:
    """0, 1, 2 ... as indices for arrays of `cls`."""
    return _native.counter(retyped(cls._flat, VarType.UInt32), size)


def strided_index(cls: type[ArrayBase], sizes: Shape, steps: Sequence[int]) -> Any:
    """For each entry of a row-major array of `sizes`, the sum of its coordinates times `steps`."""
    return jit._views.places(retyped(cls._flat, VarType.UInt32), zip(sizes, steps, strict=True))


def joint_shape(shapes: Sequence[Shape]) -> Shape:
    """NumPy's rule: axes are matched from the last, and one of length 1 repeats."""
    axes = [set(sizes) - {1} for sizes in zip_longest(*map(reversed, shapes), fillvalue=1)]
    if any(len(sizes) > 1 for sizes in axes):
        raise RuntimeError(f"operands have incompatible shapes: {' and '.join(map(str, shapes))}.")
    return tuple(sizes.pop() if sizes else 1 for sizes in reversed(axes))


def broadcast_steps(own: Shape, target: Shape) -> list[int]:
    """How far an array of shape `own` moves along each axis of `target`."""
    steps = [step if size > 1 else 0 for size, step in zip(own, strides(own), strict=True)]
    return [0] * (len(target) - len(own)) + steps


def _expanded(tensor: Tensor, target: Shape) -> Flat:
    flat, size = tensor._array, prod(target)
    if size == 0:
        return type(flat)()
    if len(flat) in (1, size):
        return flat
    return _native.gather(flat, strided_index(type(flat), target, broadcast_steps(tensor._shape, target)))


def broadcast(tensors: Sequence[Tensor]) -> tuple[list[Flat], Shape]:
    """The tensors' entries, lined up, and their joint shape. A single entry is left as it is."""
    target = tensors[0]._shape
    if all(tensor._shape == target for tensor in tensors):
        return [tensor._array for tensor in tensors], target
    target = joint_shape([tensor._shape for tensor in tensors])
    return [_expanded(tensor, target) for tensor in tensors], target


def reversed_axes(flat: Flat, sizes: Shape) -> tuple[Flat, Shape]:
    if len(sizes) < 2 or not len(flat):
        return flat, sizes[::-1]
    return _native.gather(flat, strided_index(type(flat), sizes[::-1], strides(sizes)[::-1])), sizes[::-1]


def _pieces(value: Any) -> list[Any]:
    """The numbers, flat arrays, tensors and foreign arrays within nested arrays and sequences."""
    if not isinstance(value, (Nested, tuple, list, range)):
        return [value]
    if all(type(item) in (float, int, bool) for item in value):
        return list(value)
    return [piece for item in value for piece in _pieces(item)]


def row_major(cls: type[Flat], value: Any, flip: bool = False) -> tuple[Flat, Shape]:
    """A nested array or sequences as one `cls`, and their shape. `flip` reverses the axes."""
    sizes, pieces = shape(value), _pieces(value)
    if not prod(sizes):
        return cls(), sizes[::-1] if flip else sizes
    if all(isinstance(piece, (int, float)) or not shape(piece) for piece in pieces) and not any(
        isinstance(piece, Tensor) for piece in pieces
    ):
        flat = cls(pieces)
    else:
        flat = _joined(cls, pieces, sizes)
    return reversed_axes(flat, sizes) if flip else (flat, sizes)


def _joined(cls: type[Flat], pieces: list[Any], sizes: Shape) -> Flat:
    length = prod(sizes) // len(pieces)
    flats = [cls(jit.tensor_t(cls)(piece).array) for piece in pieces]
    if any(len(flat) not in (1, length) for flat in flats):
        raise TypeError("a tensor's rows must all be lists, or all be arrays")
    if len(flats) == 1:
        return flats[0]
    result, lane = _native.literal(cls, 0, prod(sizes)), counter(cls, length)
    for i, flat in enumerate(flats):
        _native.scatter(result, _native.REDUCE_NONE, flat, lane + i * length)
    return result


def split(flat: Flat, sizes: Shape, steps: Shape) -> list[Any]:
    """Lists within lists, of flat arrays that run along the last axis."""
    lane = counter(type(flat), sizes[-1]) * steps[-1] if sizes[-1] else None
    starts = (sum(map(int.__mul__, at, steps)) for at in product(*map(range, sizes[:-1])))
    rows = [type(flat)() if lane is None else _native.gather(flat, lane + start) for start in starts]
    return nest(rows, sizes[:-1])


def nest(items: list[Any], sizes: Shape) -> list[Any]:
    """Row-major items as lists within lists."""
    for size in reversed(sizes[1:]):
        items = [items[start : start + size] for start in range(0, len(items), size)]
    return items
