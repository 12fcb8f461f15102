"""Elementwise functions that are short compositions of those in `_math`."""

import math
from typing import Any

from .. import _native
from ._base import ArrayBase
from ._classes import retyped
from ._elementwise import apply, run, without_arrays
from ._enums import VarType
from ._math import abs, acos, asin, cos, cosh, fma, lzcnt, maximum, minimum, sin, sinh, sqrt
from ._promote import coerce, common_type, is_foreign
from ._spec import ELEMENTS
from ._traits import array_t, is_signed_v, itemsize_v, scalar_t
from ._tree import map_leaves, matching_children, rebuild

__all__ = [
    "clip", "deg2rad", "isfinite", "isinf", "isnan", "lerp", "log2i", "mul_wide", "mulsign",
    "rad2deg", "reinterpret_array", "safe_acos", "safe_asin", "safe_sqrt", "select", "sign", "sincos",
    "sincosh", "square", "step",
]  # fmt: skip


def _is_numeric(value: Any) -> bool:
    return isinstance(value, ArrayBase) or type(value) in (bool, int, float, complex) or is_foreign(value)


def _select(mask: Any, a: Any, b: Any, /) -> Any:
    """a where the mask is true, and b elsewhere. They may be PyTrees of one structure."""
    has_array = isinstance(a, ArrayBase) or isinstance(b, ArrayBase)
    if not isinstance(mask, ArrayBase) and not has_array:
        if isinstance(mask, (tuple, list)) or (is_foreign(mask) and mask.shape):
            return without_arrays(select, (mask, a, b), select)
        return a if mask else b
    if has_array or (_is_numeric(a) and _is_numeric(b)):
        if isinstance(mask, ArrayBase) and mask._spec.type is not VarType.Bool:
            raise TypeError(f"select() takes a mask first, not a {type(mask).__name__}")
        cls = common_type((a, b, mask))
        return run("select", (coerce(cls._mask, mask), coerce(cls, a), coerce(cls, b)))
    rows = matching_children(a, (b,))
    if rows is not None:
        return rebuild(a, {key: select(mask, *row) for key, row in rows.items()})
    if a is b or (isinstance(a, str) and a == b):
        return a
    raise RuntimeError(
        f"select() cannot choose lane by lane between {type(a).__name__} and {type(b).__name__}"
    )


_select.__name__ = _select.__qualname__ = "select"
select = _native.accelerate("select", _select)


def square(x: Any, /) -> Any:
    return apply("mul", x, x) if isinstance(x, (tuple, list)) else x * x


def sincos(x: Any, /) -> tuple[Any, Any]:
    return sin(x), cos(x)


def sincosh(x: Any, /) -> tuple[Any, Any]:
    return sinh(x), cosh(x)


def clip(value: Any, min: Any, max: Any) -> Any:
    """The nearest value between `min` and `max`. NaN stays NaN."""
    # In this order ties go to `value`, so one that a fit has clamped to black keeps its gradient.
    return minimum(maximum(min, value), max)


def lerp(a: Any, b: Any, t: Any) -> Any:
    """(1 - t) a + t b, which is exactly a at 0 and exactly b at 1."""
    return fma(b, t, fma(a, -t, a))


def deg2rad(x: Any, /) -> Any:
    return x * (math.pi / 180) if isinstance(x, ArrayBase) else apply("mul", x, math.pi / 180)


def rad2deg(x: Any, /) -> Any:
    return x * (180 / math.pi) if isinstance(x, ArrayBase) else apply("mul", x, 180 / math.pi)


def mulsign(a: Any, b: Any, /) -> Any:
    """a * sign(b)."""
    return select(apply("ge", b, 0), a, apply("neg", a))


def sign(x: Any, /) -> Any:
    """1 from zero upwards, and -1 below."""
    if isinstance(x, ArrayBase):
        return type(x)(mulsign(array_t(x)(1) if x._spec.dims else type(x)(1), x))
    return mulsign(1 if scalar_t(x) is int else 1.0, x)


def step(a: Any, b: Any, /) -> Any:
    """0 where a < b, and 1 elsewhere."""
    below = apply("lt", a, b)
    return common_type((a, b))(~below) if isinstance(below, ArrayBase) else select(below, 0.0, 1.0)


def isnan(x: Any, /) -> Any:
    return apply("ne", x, x)


def isinf(x: Any, /) -> Any:
    return apply("eq", abs(x), math.inf)


def isfinite(x: Any, /) -> Any:
    return apply("lt", abs(x), math.inf)


def safe_sqrt(x: Any, /) -> Any:
    """The square root, or 0 below zero. Its derivative is 0 at zero too, and not infinite."""
    return sqrt(select(apply("le", x, 0), 0.0, x))


def _within_one(x: Any) -> Any:
    return select(apply("ge", x, 1), 1.0, select(apply("le", x, -1), -1.0, x))


def safe_asin(x: Any, /) -> Any:
    """asin of x clipped to [-1, 1]. Its derivative is 0 at the ends, and not infinite."""
    return asin(_within_one(x))


def safe_acos(x: Any, /) -> Any:
    """acos of x clipped to [-1, 1]. Its derivative is 0 at the ends, and not infinite."""
    return acos(_within_one(x))


def log2i(x: Any, /) -> Any:
    """The position of an integer's highest set bit."""
    if isinstance(x, ArrayBase):
        return 8 * itemsize_v(x) - 1 - lzcnt(x)
    return without_arrays(log2i, (x,), lambda number: number.bit_length() - 1)


def mul_wide(a: Any, b: Any, /) -> Any:
    """The 64-bit product of two 32-bit integers."""
    cls = common_type((a, b))
    if not issubclass(cls, ArrayBase):
        return a * b
    if scalar_t(cls) is not int or itemsize_v(cls) > 4:
        raise TypeError(f"mul_wide() takes integers of up to 32 bits, not {cls.__name__}")
    wide = retyped(cls, VarType.Int64 if is_signed_v(cls) else VarType.UInt64)
    return wide(coerce(cls, a)) * wide(coerce(cls, b))


def reinterpret_array(dtype: Any, array: Any, /) -> Any:
    """The same bits as entries of another type of the same size."""
    if itemsize_v(dtype) != itemsize_v(array):
        names = " and ".join(ELEMENTS[each._spec.type].dtype for each in (array, dtype))
        raise RuntimeError(f"cannot reinterpret-cast between types of different size: {names}")
    if array._spec.jit or not array._spec.dims:
        return dtype(map_leaves(lambda flat: _native.reinterpret(dtype._flat, flat), array))
    if issubclass(array._value, ArrayBase):
        return dtype([reinterpret_array(dtype._value, item) for item in array])
    return dtype(_native.reinterpret(dtype._flat, array._flat(array)))
