"""`array[key]` and swizzles. Slices of flat arrays and tensors are `_slicing`'s."""

import operator
from typing import Any

from .. import jit
from ._base import ArrayBase, Flat, Nested, Tensor
from ._classes import array_type
from ._elementwise import run
from ._enums import VarType
from ._layout import shape
from ._promote import check_devices, coerce
from ._rounding import stored
from ._spec import Dynamic, Kind
from ._tree import assign

__all__ = ["newaxis"]

_PLACES = {"x": 0, "y": 1, "z": 2, "w": 3}

newaxis = None
"""In a tensor's index, adds an axis of length 1."""


def _is_mask(key: Any) -> bool:
    return isinstance(key, bool) or (isinstance(key, ArrayBase) and key._spec.type is VarType.Bool)


def _position(array: ArrayBase, key: Any) -> int:
    if not hasattr(key, "__index__"):
        raise TypeError(
            f"{type(array).__name__} takes integers, slices and masks as indices, not {type(key).__name__}"
        )
    index, size = operator.index(key), len(array)
    if not -size <= index < size:
        raise IndexError(f"entry {index} is out of bounds (the array is of size {size}).")
    return index % size


def _vector(source: ArrayBase, items: list[Any]) -> Any:
    """A new plain array of items that were taken out of `source`."""
    inner = items[0]._spec.dims if items and isinstance(items[0], ArrayBase) else ()
    if items and not isinstance(items[0], ArrayBase) and source._spec.jit:
        return source._flat(items)
    size = len(items) if len(items) <= 4 else Dynamic
    return array_type(source._spec.with_dims((size, *inner)))(items)


def get_item(array: Any, key: Any) -> Any:
    if type(key) is int and isinstance(array, Nested):
        return array._items[key if 0 <= key < len(array._items) else _position(array, key)]
    if _is_mask(key):
        return type(array)(array)  # The whole width, so that `a[mask] += b` can work.
    if isinstance(array, Tensor):
        return jit._slicing.get_item(array, key)
    if isinstance(key, tuple):
        return _get_path(array, key)
    if isinstance(array, Flat):
        return array[_position(array, key)] if _is_integer(key) else jit._slicing.get_item(array, key)
    return (
        _vector(array, array._items[key]) if isinstance(key, slice) else array._items[_position(array, key)]
    )


def _is_integer(key: Any) -> bool:
    return hasattr(key, "__index__") and not shape(key)


def _check_depth(array: ArrayBase, path: tuple[Any, ...]) -> None:
    if len(path) > array.ndim:
        raise TypeError(
            f"{type(array).__name__} has {array.ndim} axes, so it cannot take {len(path)} indices"
        )


def _get_path(array: Any, path: tuple[Any, ...]) -> Any:
    _check_depth(array, path)
    if len(path) < 2:
        return array[path[0]] if path else array
    if isinstance(path[0], slice):
        return _vector(array, [item[path[1:]] for item in array._items[path[0]]])
    return array[path[0]][path[1:]]


def set_item(array: Any, key: Any, value: Any) -> None:
    if _is_mask(key):
        cls = type(array)
        for operand in (key, value):
            if isinstance(operand, ArrayBase):
                check_devices(array._spec, operand._spec)
        assign(array, run("select", (coerce(cls._mask, key), coerce(cls, value), array)))
    elif isinstance(array, Tensor):
        jit._slicing.set_item(array, key, value)
    elif isinstance(key, tuple):
        _set_path(array, key, value)
    elif isinstance(array, Flat):
        _set_flat(array, key, value)
    elif isinstance(key, slice):
        places = range(len(array))[key]
        for place, item in zip(places, _spread(array, value, len(places)), strict=True):
            _put(array, place, item)
    else:
        _put(array, _position(array, key), value)


def _set_flat(array: Flat, key: Any, value: Any) -> None:
    if not _is_integer(key):
        jit._slicing.set_item(array, key, value)
    elif isinstance(value, ArrayBase):
        place = _position(array, key)
        jit._slicing.set_item(array, slice(place, place + 1), value)
    else:
        array[_position(array, key)] = stored(array._spec.type, value)


def _set_path(array: Any, path: tuple[Any, ...], value: Any) -> None:
    _check_depth(array, path)
    if len(path) < 2:
        array[path[0] if path else slice(None)] = value
    elif isinstance(path[0], slice):
        items = array._items[path[0]]
        for item, part in zip(items, _spread(array, value, len(items)), strict=True):
            item[path[1:]] = part
    else:
        array[path[0]][path[1:]] = value


def _put(array: Nested, place: int, value: Any) -> None:
    cls = type(array)
    if issubclass(cls._value, ArrayBase):
        assign(array._items[place], cls._value(value))
    else:
        array._items[place] = cls._item(value)


def _spread(array: Nested, value: Any, count: int) -> list[Any]:
    """A value for each of `count` components. They are copies, as the value may be part of the array."""
    is_lanes = isinstance(value, Flat) and value._spec.jit and array._spec.jit
    if is_lanes or not (isinstance(value, (ArrayBase, tuple, list)) or shape(value)):
        return [value] * count
    items = [type(item)(item) if isinstance(item, ArrayBase) else item for item in value]
    if len(items) not in (1, count):
        raise IndexError(f"{len(items)} values cannot be assigned to {count} components")
    return items * count if len(items) == 1 else items


def _components(array: ArrayBase, letters: str) -> list[int]:
    places = [_PLACES[letter] for letter in letters]
    if not isinstance(array, Nested) or max(places, default=4) >= len(array):
        raise _NoComponent(f"{type(array).__name__} does not have a component for each of '{letters}'")
    return places


class _NoComponent(AttributeError, RuntimeError):
    """An AttributeError for `hasattr`, and the RuntimeError that programs written for Dr.Jit catch."""


def get_swizzle(array: Any, letters: str) -> Any:
    place = _PLACES.get(letters, 4)
    if isinstance(array, Nested) and place < min(len(array._items), 4):
        return array._items[place]
    return _vector(array, [array._items[place] for place in _components(array, letters)])


def set_swizzle(array: Any, letters: str, value: Any) -> None:
    items = (
        [value] if len(letters) == 1 or not isinstance(array, Nested) else _spread(array, value, len(letters))
    )
    for place, item in zip(_components(array, letters), items, strict=True):
        _put(array, place, item)


def set_part(array: Any, part: str, value: Any) -> None:
    """Assigns to `.real` or `.imag`."""
    if array._spec.kind is Kind.COMPLEX:
        set_swizzle(array, "x" if part == "real" else "y", value)
    elif array._spec.kind is Kind.QUATERNION:
        set_swizzle(array, "w" if part == "real" else "xyz", value)
    else:
        raise TypeError(f"{type(array).__name__} is not complex-valued, so .{part} cannot be assigned to")
