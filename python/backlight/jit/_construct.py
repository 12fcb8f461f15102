"""What the constructors of arrays make of their arguments."""

import operator
from collections.abc import Iterable, Sequence
from math import prod
from typing import Any

from .. import _native
from ._base import ArrayBase, Flat, Nested, Tensor
from ._import import import_flat
from ._interop import is_foreign as is_importable
from ._layout import Shape, nest, reversed_axes, row_major, split, strides
from ._promote import is_foreign
from ._rounding import stored
from ._spec import Dynamic, Kind

__all__: list[str] = []


def _refusal(cls: type, value: Any) -> TypeError:
    return TypeError(f"{cls.__name__} cannot be made from a {type(value).__name__}")


def _is_number(value: Any) -> bool:
    if isinstance(value, (int, float)):
        return True
    return is_foreign(value) and not value.shape and not isinstance(value, Iterable)


def _is_shaped(value: Any) -> bool:
    return isinstance(value, Tensor) or (
        not isinstance(value, (ArrayBase, list, tuple)) and is_importable(value)
    )


def _entries(cls: type[Flat], value: Any) -> tuple[Flat, Shape]:
    """A tensor, ours or foreign, as a fresh `cls` and a shape."""
    return (cls(value._array), value._shape) if isinstance(value, Tensor) else import_flat(cls, value)


def flat(cls: type[Flat], *values: Any) -> Flat:
    """The cases that the extension leaves to Python."""
    value = values[0] if len(values) == 1 else values
    if _is_number(value):
        return _native.literal(cls, stored(cls._spec.type, value))
    if _is_shaped(value):
        result, sizes = _entries(cls, value)
        if len(sizes) > 1:
            raise TypeError(
                f"{cls.__name__} has one axis, so it cannot be made from shape {sizes}; see ravel()"
            )
        return result
    if not isinstance(value, Iterable) or isinstance(value, (str, dict)):
        raise _refusal(cls, value)
    return _native.from_numbers(cls, [stored(cls._spec.type, item) for item in value])


def nested_items(cls: Any, values: Sequence[Any], flip: bool) -> list[Any]:
    """Fresh items for a nested array."""
    if not values:
        return [cls._value() for _ in range(cls._spec.dims[0])]
    if len(values) > 1:
        return _from_items(cls, values)
    value = values[0]
    if isinstance(value, ArrayBase) and not isinstance(value, Tensor):
        return _from_array(cls, value)
    if _is_number(value) and not _is_complex(value):
        return _from_scalar(cls, value)
    if isinstance(value, complex) or (_is_complex(value) and not value.shape):
        return _from_complex(cls, value)
    if _is_shaped(value):
        return _from_shaped(cls, *_entries(cls._flat, value), flip and not _is_complex(value))
    if not isinstance(value, Iterable) or isinstance(value, (str, dict)):
        raise _refusal(cls, value)
    return _from_items(cls, list(value))


def _is_complex(value: Any) -> bool:
    return "complex" in str(getattr(value, "dtype", ""))


def _from_complex(cls: Any, value: Any) -> list[Any]:
    if cls._spec.kind is not Kind.COMPLEX:
        raise _refusal(cls, value)
    return _from_items(cls, (value.real, value.imag))


def _from_items(cls: Any, items: Sequence[Any]) -> list[Any]:
    size = cls._spec.dims[0]
    if cls._spec.kind is Kind.MATRIX and len(items) == size * size:
        items = nest(list(items), (size, size))
    if size not in (Dynamic, len(items)):
        raise TypeError(f"{cls.__name__} has {size} components, but the input has {len(items)}")
    return list(map(cls._item, items))


def _from_scalar(cls: Any, value: Any) -> list[Any]:
    """One value fills a vector, and scales the identity of the other kinds."""
    kind, size = cls._spec.kind, cls._spec.dims[0]
    if kind is Kind.MATRIX:
        return _from_items(cls, [[value if i == j else 0 for j in range(size)] for i in range(size)])
    if kind is Kind.COMPLEX:
        return _from_items(cls, (value, 0))
    if kind is Kind.QUATERNION:
        return _from_items(cls, (0, 0, 0, value))
    return [cls._item(value) for _ in range(abs(size))]


def _from_array(cls: Any, array: Any) -> list[Any]:
    ours, theirs = cls._spec, array._spec
    if ours.kind is theirs.kind is Kind.MATRIX:
        span, known = range(ours.dims[0]), theirs.dims[0]
        return _from_items(cls, [[array[i][j] if max(i, j) < known else i == j for j in span] for i in span])
    spare = len(ours.dims) - len(theirs.dims)
    fits = spare > 0 and ours.dims[spare:] == theirs.dims and (ours.jit or not theirs.jit)
    if fits and ours.kind is Kind.MATRIX and spare == 1:
        raise TypeError(f"{cls.__name__} cannot be made from one row; see diag()")
    return _from_scalar(cls, array) if fits else _from_items(cls, list(array))


def _from_shaped(cls: Any, entries: Flat, sizes: Shape, flip: bool) -> list[Any]:
    spec, steps = cls._spec, strides(sizes)
    if not sizes:
        return _from_scalar(cls, entries if spec.jit else entries[0])
    given = sizes
    if flip:
        sizes, steps = sizes[::-1], steps[::-1]
    if len(sizes) == len(spec.dims):
        sizes, steps = (*sizes, 1), (*steps, 1)
    elif not spec.jit:
        sizes = ()
    if len(sizes) != len(spec.dims) + 1 or any(
        want not in (Dynamic, size) for want, size in zip(spec.dims, sizes, strict=False)
    ):
        wanted = ", ".join("*" if size == Dynamic else str(size) for size in spec.shape[:: -1 if flip else 1])
        raise TypeError(f"{cls.__name__} needs an input of shape=({wanted}), not {given}; see flip_axes")
    if spec.jit:
        return _from_items(cls, split(entries, sizes, steps))
    return _from_items(cls, nest(list(reversed_axes(entries, given)[0] if flip else entries), sizes[:-1]))


def as_shape(sizes: Any) -> Shape:
    """An integer or a sequence of them, checked."""
    result = tuple(map(operator.index, sizes if isinstance(sizes, Iterable) else (sizes,)))
    if any(size < 0 for size in result):
        raise ValueError(f"a shape cannot have negative sizes, as {result} does")
    return result


def _tensor_entries(cls: type[Flat], value: Any, flip: bool) -> tuple[Flat, Shape]:
    if isinstance(value, Flat):
        return cls(value), (len(value),)
    if _is_number(value):
        return cls(value), ()
    if _is_shaped(value):
        return reversed_axes(*_entries(cls, value)) if flip else _entries(cls, value)
    if not isinstance(value, Iterable) or isinstance(value, (str, dict)):
        raise TypeError(f"a tensor cannot be made from a {type(value).__name__}")
    try:
        return row_major(cls, value if isinstance(value, Nested) else list(value), flip)
    except RuntimeError as error:
        if "ragged" in str(error):
            raise TypeError(f"a tensor cannot be made: {error}") from None
        raise


def tensor_parts(cls: type[Tensor], value: Any, sizes: Any, flip: bool) -> tuple[Flat, Shape]:
    """A fresh flat array and the shape for a tensor."""
    if value is None:
        if sizes is not None:
            raise TypeError("Input array must be specified along with a shape; see zeros()")
        return cls._flat(), (0,)
    entries, own = _tensor_entries(cls._flat, value, flip)
    if sizes is None:
        return entries, own
    sizes = as_shape(sizes)
    if prod(sizes) != len(entries):
        raise TypeError(
            f"Input array has the wrong number of entries (got {len(entries)}, expected {prod(sizes)}) "
            f"for shape {sizes}"
        )
    return entries, sizes
