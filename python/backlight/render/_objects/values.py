"""A parameter's value as Python holds it: converting to its class, and noticing edits in place."""

from numbers import Number
from typing import Any

from ... import _native
from ... import jit as dr
from ...jit._base import Flat, Nested, Tensor
from ...jit._tree import assign, leaves
from .._core import Transform
from .._types import family_like, types


def parts(value: Any) -> tuple[Any, ...]:
    """Its flat arrays, or its plain numbers, in row-major order."""
    if isinstance(value, Flat):
        return (value,)
    if isinstance(value, Tensor):
        return (value._array,)
    if isinstance(value, Nested):
        items = value._items
        if items and isinstance(items[0], Nested):
            return tuple([part for item in items for part in parts(item)])
        return tuple(items)
    if isinstance(value, Transform):
        return parts(value.matrix)
    return (value,) if isinstance(value, (Number, str)) else tuple(leaves(value))


def shape_of(value: Any) -> tuple[int, ...]:
    return value._shape if isinstance(value, Tensor) else ()


def _is_foreign_array(value: Any) -> bool:
    return hasattr(value, "ndim") and not isinstance(value, dr.ArrayBase)


def _from_tensor(cls: Any, tensor: Any) -> Any:
    """One element is a number, however many axes it has; and as many as a vector has are its components."""
    array = tensor._array
    if not issubclass(cls, Nested) or len(array) == 1:
        return array
    if len(cls._spec.dims) == 1 and len(array) == cls._spec.dims[0]:
        return [dr.gather(type(array), array, i) for i in range(len(array))] if array._spec.jit else [*array]
    return tensor


def convert(cls: Any, value: Any) -> Any:
    """A fresh `cls`. It keeps the gradient."""
    if type(value) is cls:
        return cls(value)
    if issubclass(cls, Tensor):
        return cls(value._texels(True) if hasattr(value, "_texels") else value)
    if _is_foreign_array(value) and not issubclass(cls, Transform):
        if value.ndim == 0 or not issubclass(cls, dr.ArrayBase):
            return cls(value.item())
        value = dr.tensor_t(cls._flat)(value)
    if isinstance(value, Tensor) and not issubclass(cls, Transform):
        value = _from_tensor(cls, value)
    if isinstance(value, Flat) and not (issubclass(cls, dr.ArrayBase) and issubclass(cls._flat, Flat)):
        value = value.item()
    if cls is int and value != int(value):
        raise TypeError(f"{value} is no integer")
    return cls(value)


def _holding_gradients(cls: Any) -> Any:
    family = family_like(types.Float, types.light, True)
    if cls is float:
        return family.Float
    is_ours = issubclass(cls, (dr.ArrayBase, Transform)) and not dr.is_diff_v(cls)
    return (is_ours and family.find(cls.__name__.removeprefix("Scalar"))) or cls


def assigned(old: Any, cls: Any, value: Any) -> Any:
    """What `refill` gives for the value as a `cls`, or as the like of one that can keep its gradient."""
    if type(value) is type(old) is cls:  # the short way, by which an optimiser's values come
        if isinstance(old, Flat):
            _native.assign(old, value)
            return old
        if isinstance(old, Nested) and len(old._items) == len(value._items) and issubclass(cls._value, Flat):
            for cell, item in zip(old._items, value._items, strict=True):
                _native.assign(cell, item)
            return old
    return refill(old, convert(_holding_gradients(cls) if dr.grad_enabled(value) else cls, value))


def refill(old: Any, new: Any) -> Any:
    """Gives `old`, now holding `new`, so that its aliases see the change; or `new` if it cannot hold it."""
    if type(old) is not type(new):
        return new
    if isinstance(old, dr.ArrayBase):
        assign(old, new)
    elif isinstance(old, Transform):
        assign(old.matrix, new.matrix)
    else:
        return new
    return old


class Snapshot:
    """What a value held at one moment."""

    __slots__ = ("_arrays", "_numbers", "_shape", "value")

    def __init__(self, value: Any) -> None:
        found = parts(value)
        traced = bool(found) and isinstance(found[0], Flat)
        self.value, self._shape = value, shape_of(value)
        self._arrays = _native.snapshot_take(found) if traced else None
        self._numbers = () if traced else found

    def holds(self, value: Any) -> bool:
        if self._arrays is None:
            return type(value) is type(self.value) and parts(value) == self._numbers
        return _native.snapshot_holds(self._arrays, parts(value)) and shape_of(value) == self._shape

    def restore(self) -> Any:
        """Makes the value what it was, and gives it."""
        value = self.value
        if self._arrays is not None:
            _native.snapshot_restore(self._arrays, parts(value))
        elif isinstance(value, (Nested, Transform)):
            array = value.matrix if isinstance(value, Transform) else value
            assign(array, type(array)(self._numbers))
        if isinstance(value, Tensor):
            value._shape = self._shape
        return value
