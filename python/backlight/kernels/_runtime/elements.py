"""Elements of arrays as NumPy holds them: a vector or a matrix adds axes, and a struct is a record."""

import functools
import math
from typing import Any, TypeAlias

import numpy as np

from .._types import SCALAR_OF, Type, name_of, scalars_of, value_from

Data: TypeAlias = np.ndarray[Any, np.dtype[Any]]

MOST_AXES = 4
_LINE = 64
_SCALARS = {np.dtype(kind.name): scalar for kind, scalar in SCALAR_OF.items()}


def is_struct(dtype: Type) -> bool:
    return getattr(dtype, "_family_", None) == "struct"


@functools.lru_cache(256)
def form_of(dtype: Type) -> tuple[np.dtype[Any], tuple[int, ...]]:
    """NumPy's type and the inner axes."""
    if is_struct(dtype):
        return np.dtype(dtype.numpy_dtype()), ()
    if not hasattr(dtype, "_wp_scalar_type_") or not hasattr(dtype, "_layout_"):
        raise TypeError(f"an array cannot hold elements of type {name_of(dtype)}")
    return np.dtype(dtype._layout_.kinds[0].name), tuple(dtype._shape_)


def scalar_for(numpy_dtype: Any) -> Type:
    if np.dtype(numpy_dtype) not in _SCALARS:
        raise TypeError(f"Unsupported input data dtype: {numpy_dtype}")
    return _SCALARS[np.dtype(numpy_dtype)]


def shape_from(shape: Any) -> tuple[int, ...]:
    sizes = tuple(map(int, shape)) if hasattr(shape, "__len__") else (int(shape),)
    if not 1 <= len(sizes) <= MOST_AXES:
        raise RuntimeError(f"an array has 1 to {MOST_AXES} dimensions, so it cannot have the shape {sizes}")
    if min(sizes) < 0 or max(sizes) >= 1 << 31:
        raise ValueError(f"an array's sizes must be non-negative and below 2^31, unlike {sizes}")
    return sizes


@functools.lru_cache(1024)
def dense_strides(shape: tuple[int, ...], size: int) -> tuple[int, ...]:
    return tuple(size * math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


@functools.lru_cache(1024)
def reach(shape: tuple[int, ...], strides: tuple[int, ...], size: int) -> tuple[int, int]:
    """The bytes that the elements span, relative to the first."""
    if 0 in shape:
        return 0, 0
    steps = [(extent - 1) * stride for extent, stride in zip(shape, strides, strict=True)]
    return sum(step for step in steps if step < 0), sum(step for step in steps if step > 0) + size


def laid_over(
    memory: Any, offset: int, dtype: Type, shape: tuple[int, ...], strides: tuple[int, ...]
) -> Data:
    base, inner = form_of(dtype)
    return np.ndarray(shape + inner, base, memory, offset, strides + dense_strides(inner, base.itemsize))


class _Loan:
    __array_interface__: dict[str, Any]
    owner: object


def lent(address: int, size: int, owner: object = None) -> Data:
    loan = _Loan()
    loan.owner = owner
    loan.__array_interface__ = {"data": (address, False), "shape": (size,), "typestr": "|u1", "version": 3}
    return np.asarray(loan)


def relaid(data: Data, dtype: Type, ndim: int, writable: bool) -> Data:
    """The same memory, with what lies within the first `ndim` axes taken for one `dtype`."""
    shape, strides = data.shape[:ndim], data.strides[:ndim]
    low, high = reach(shape, strides, dtype._layout_.size)
    made = laid_over(lent(data.ctypes.data + low, high - low, data), -low, dtype, shape, strides)
    made.flags.writeable = writable
    return made


def allocate(dtype: Type, shape: tuple[int, ...], strides: tuple[int, ...] | None = None) -> Data:
    """Zeros, which start on a cache line."""
    size = dtype._layout_.size
    strides = strides or dense_strides(shape, size)
    low, high = reach(shape, strides, size)
    memory = np.zeros(high - low + _LINE, np.uint8)
    return laid_over(memory, -memory.ctypes.data % _LINE - low, dtype, shape, strides)


def element(dtype: Type, value: Any) -> Data:
    """One value, to be assigned to any number of elements. A number stands for each component."""
    base, inner = form_of(dtype)
    if is_struct(dtype):
        if isinstance(value, dtype):
            return np.frombuffer(value._pack_(), base).reshape(())
        if isinstance(value, int | float) and value == 0:
            return np.zeros((), base)
        raise ValueError(f"an array of {name_of(dtype)} is filled with one of those or 0, not {value!r}")
    single = not hasattr(value, "__len__")
    try:
        numbers = scalars_of(dtype._wp_scalar_type_ if single else dtype, value)
        return np.array([dtype._layout_.kinds[0].fit(x) for x in numbers], base).reshape(
            () if single else inner
        )
    except (TypeError, ValueError) as error:
        raise ValueError(f"Failed to convert the value to the array data type: {error}") from error


def values_of(dtype: Type, data: Data) -> list[Any]:
    """All the elements, in one list."""
    if is_struct(dtype):
        records = np.ascontiguousarray(data.view(f"V{data.itemsize}")).ravel()
        return [dtype._unpack_(record.tobytes()) for record in records]
    if not dtype._shape_:
        return list(data.ravel().tolist())
    return [value_from(dtype, row) for row in data.reshape(-1, math.prod(dtype._shape_)).tolist()]


def converted(source: Any, dtype: Type, shape: tuple[int, ...] | None) -> tuple[Data, Type]:
    """Any sequence as elements of `dtype`, which may be `Any`. It is copied only if it must be."""
    if not hasattr(source, "__len__"):
        raise RuntimeError(f"Data must be a sequence or array, got scalar {source}")
    try:
        if dtype is Any:
            source = np.asarray(source)
            dtype = scalar_for(source.dtype)
        base, inner = form_of(dtype)
        data = _records(source, dtype) if is_struct(dtype) else np.asarray(source, base)
        data = data.reshape((outer_shape(data.shape, inner) if shape is None else shape) + inner)
    except (TypeError, ValueError, OverflowError) as error:
        raise RuntimeError(
            f"Failed to convert input data to an array of {name_of(dtype)}: {error}"
        ) from error
    shape_from(data.shape[: data.ndim - len(inner)])
    return data, dtype


def is_usable(data: Any, dtype: Type) -> bool:
    """Whether kernels can work on it in place."""
    base, inner = form_of(dtype)
    outer = data.ndim - len(inner)
    packed = zip(inner, data.strides[outer:], dense_strides(inner, base.itemsize), strict=True)
    return data.flags.aligned and (not data.size or all(n == 1 or own == dense for n, own, dense in packed))


def _records(source: Any, dtype: Type) -> Data:
    base = form_of(dtype)[0]
    if isinstance(source, np.ndarray) and source.dtype == base:
        return source
    if isinstance(source, np.ndarray) or not all(isinstance(each, dtype) for each in source):
        raise TypeError("expected a sequence of these structs, or a NumPy array of their numpy_dtype()")
    return np.frombuffer(bytearray().join(each._pack_() for each in source), base)


def outer_shape(shape: tuple[int, ...], inner: tuple[int, ...]) -> tuple[int, ...]:
    """The last axes are the element's own, or else one axis that holds a whole number of elements."""
    if not inner:
        return shape or (1,)
    if shape[-len(inner) :] == inner:
        return shape[: -len(inner)] or (1,)
    if len(shape) > 1 and shape[-1] == 1:
        return outer_shape(shape[:-1], inner)
    count, rest = divmod(shape[-1] if shape else 1, math.prod(inner))
    if rest:
        raise ValueError(f"the inner dimensions of the input data, {shape}, do not hold elements of {inner}")
    return shape[:-1] if count == 1 and len(shape) > 1 else (*shape[:-1], count)
