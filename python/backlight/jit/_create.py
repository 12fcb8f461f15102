"""Functions that make arrays: constants, ramps and identities."""

from collections.abc import Callable, Sequence
from math import prod
from typing import Any, TypeVar, overload

from .. import _native
from ._base import ArrayBase, Flat, Nested, Tensor
from ._classes import retyped
from ._construct import as_shape
from ._enums import VarType
from ._layout import Shape, width
from ._layout import shape as shape_of
from ._promote import is_foreign
from ._rounding import stored
from ._spec import SPECIAL, Dynamic, Kind
from ._tree import children, field_types, make_struct, map_leaves, rebuild

__all__ = [
    "arange", "empty", "empty_like", "full", "full_like", "identity", "linspace", "ones", "ones_like",
    "opaque", "opaque_width", "zeros", "zeros_like",
]  # fmt: skip

T = TypeVar("T")
Size = int | Sequence[int]
Filler = Callable[[Any, Any, int], Any]


def _sizes(cls: type[ArrayBase], shape: Any) -> Shape:
    """A lone integer is the number of lanes."""
    static = cls._spec.shape
    sizes = as_shape(shape)
    if issubclass(cls, Tensor):
        return sizes
    if not isinstance(shape, (Sequence, ArrayBase)) and not shape_of(shape):
        *outer, last = static
        return (*map(abs, outer), sizes[0] if last == Dynamic else last)
    if len(sizes) != len(static) or any(
        want not in (Dynamic, n) for want, n in zip(static, sizes, strict=True)
    ):
        raise RuntimeError(f"{cls.__name__} cannot have the shape {sizes}")
    return sizes


def _fill_flat(cls: type[Flat], value: Any, size: int, fill: Filler) -> Any:
    if not isinstance(value, ArrayBase):
        return fill(cls, stored(cls._spec.type, value), size)
    flat = cls(value)
    if len(flat) not in (1, size):
        raise RuntimeError(f"{len(flat)} values cannot fill an array of size {size}")
    flat = _native.resize(flat, size)
    return flat if fill is _native.literal else _own_memory(flat)


def _fill(cls: Any, value: Any, sizes: Shape, fill: Filler) -> Any:
    if issubclass(cls, Flat):
        return _fill_flat(cls, value, sizes[0], fill)
    if issubclass(cls, Tensor):
        return cls._of(_fill_flat(cls._flat, value, prod(sizes), fill), sizes)
    if not issubclass(cls, Nested):
        return value
    if cls._spec.kind in (Kind.COMPLEX, Kind.QUATERNION):
        value = cls(value) if isinstance(value, complex) else _as_real(cls, value)
    has_parts = isinstance(value, (Nested, tuple, list)) or (is_foreign(value) and value.shape)
    parts = list(value) if has_parts else [value] * sizes[0]
    if len(parts) != sizes[0]:
        raise RuntimeError(f"{len(parts)} values cannot fill the {sizes[0]} components of a {cls.__name__}")
    if not issubclass(cls._value, ArrayBase):
        return cls(parts)
    return cls._of([_fill(cls._value, part, sizes[1:], fill) for part in parts])


def _as_real(cls: Any, value: Any) -> Any:
    if not isinstance(value, (int, float, Flat)):
        return value
    return (value, 0) if cls._spec.kind is Kind.COMPLEX else (0, 0, 0, value)


def _make(dtype: Any, value: Any, shape: Any, fill: Filler) -> Any:
    if isinstance(dtype, type) and issubclass(dtype, ArrayBase):
        if type(shape) is int and shape >= 0 and issubclass(dtype, Flat):
            return _fill_flat(dtype, value, shape, fill)
        return _fill(dtype, value, _sizes(dtype, shape), fill)
    if dtype in (bool, int, float):
        return dtype(value)
    members = field_types(dtype) if isinstance(dtype, type) else None
    if members is None:
        raise TypeError(f"expected the type of an array, a number or a struct, not {dtype!r}")
    return make_struct(dtype, {name: _member(cls, value, shape, fill) for name, cls in members.items()})


def _member(cls: Any, value: Any, shape: Any, fill: Filler) -> Any:
    """A struct's member that holds no numbers gets its default."""
    if isinstance(cls, type) and not (
        issubclass(cls, (ArrayBase, int, float)) or field_types(cls) is not None
    ):
        return cls()
    return _make(cls, value, shape, fill)


def full(dtype: type[T], value: Any, shape: Size = 1) -> T:
    """An array or struct that holds `value` everywhere. `shape` may be just the number of lanes."""
    result: T = _make(dtype, value, shape, _native.literal)
    return result


def zeros(dtype: type[T], shape: Size = 1) -> T:
    """A struct's own `zero_(size)`, if it has one, has the last word."""
    result = full(dtype, 0, shape)
    if hasattr(dtype, "zero_"):
        result.zero_(shape)  # type: ignore[attr-defined]
    return result


def ones(dtype: type[T], shape: Size = 1) -> T:
    return full(dtype, 1, shape)


def empty(dtype: type[T], shape: Size = 1) -> T:
    """Zeros: no array has undefined contents."""
    return full(dtype, 0, shape)


def identity(dtype: type[T], size: int = 1) -> T:
    """What multiplying by changes nothing, in `size` lanes."""
    cls: Any = dtype
    if issubclass(cls, ArrayBase) and cls._spec.kind in SPECIAL:
        return full(dtype, cls(1), size)
    return ones(dtype, size)


def _own_memory(flat: Flat) -> Flat:
    if not len(flat):
        return type(flat)()
    result = _native.allocate(type(flat), len(flat))
    index = _native.counter(retyped(type(flat), VarType.UInt32), len(flat))
    _native.scatter(result, _native.REDUCE_NONE, flat, index)
    _native.eval([result])
    return result


@overload
def opaque(dtype: T) -> T: ...
@overload
def opaque(dtype: type[T], value: Any, shape: Size = 1) -> T: ...
def opaque(dtype: Any, value: Any = None, shape: Size = 1) -> Any:
    """As `full`, but in memory. Given just a PyTree, a copy whose arrays each have memory of their own."""
    if value is not None:
        return _make(dtype, value, shape, _native.opaque)
    if isinstance(dtype, type):
        raise RuntimeError("opaque() received a type object without a value")
    return map_leaves(_own_memory, dtype)


def opaque_width(array: Any, /) -> Any:
    """The width, as an array of one integer."""
    return _native.opaque(retyped(array._flat, VarType.UInt32), width(array))


def full_like(tree: T, value: Any, /) -> T:
    """The types and shapes of `tree`, filled with `value`."""
    result: Any = tree
    if isinstance(tree, ArrayBase):
        result = _fill(type(tree), value, tree.shape, _native.literal)
    elif isinstance(tree, (int, float)):
        result = type(tree)(value)
    elif (members := children(tree)) is not None:
        result = rebuild(tree, {key: full_like(member, value) for key, member in members.items()})
    elif is_foreign(tree):
        raise TypeError(f"expected a Backlight array, not a {type(tree).__name__}")
    return result  # type: ignore[no-any-return]


def zeros_like(tree: T, /) -> T:
    return full_like(tree, 0)


def ones_like(tree: T, /) -> T:
    return full_like(tree, 1)


def empty_like(tree: T, /) -> T:
    return full_like(tree, 0)


def _ramp(dtype: Any, count: int, start: float, step: float) -> Any:
    if (
        not (isinstance(dtype, type) and issubclass(dtype, (Flat, Tensor)))
        or dtype._spec.type is VarType.Bool
    ):
        raise TypeError(f"a ramp is a flat array or a tensor of numbers, not {dtype!r}")
    cls = dtype._flat if issubclass(dtype, Tensor) else dtype
    ramp = _native.counter(retyped(cls, VarType.Float32) if cls._spec.type is VarType.Float16 else cls, count)
    if count and (start, step) != (0, 1):
        ramp = _native.apply("fma", ramp, step, start)
    return dtype(ramp)


def arange(dtype: type[T], start: int = 0, stop: int | None = None, step: int = 1, *, size: int = 0) -> T:
    """The integers of `range(start, stop, step)`. One argument is the size."""
    steps = range(start or size) if stop is None else range(start, stop, step)
    result: T = _ramp(dtype, len(steps), steps.start, steps.step)
    return result


def linspace(dtype: type[T], start: float, stop: float, num: int, endpoint: bool = True) -> T:
    """`num` evenly spaced floats from `start` to `stop`, which `endpoint` includes."""
    if getattr(getattr(dtype, "_flat", None), "_value", None) is not float:
        raise TypeError(f"linspace() makes arrays of floats, not {dtype!r}")
    (count,) = as_shape(num)
    gaps = max(count - 1 if endpoint else count, 1)
    result: T = _ramp(dtype, count, float(start), (float(stop) - float(start)) / gaps)
    return result
