"""Products, lengths and angles of vectors."""

import math
from collections.abc import Iterable
from typing import Any

from .. import jit
from ._base import ArrayBase, Nested, Tensor
from ._elementwise import columns
from ._promote import coerce, common_type, is_foreign
from ._spec import SPECIAL

__all__ = ["abs_dot", "cross", "dot", "norm", "normalize", "sh_eval", "sphdir", "squared_norm", "unit_angle"]


def sum_of_products(a: Iterable[Any], b: Iterable[Any]) -> Any:
    total = None
    for x, y in zip(a, b, strict=True):
        if total is None:
            total = x * y
        elif type(total) is float:
            total += x * y
        else:
            total = jit.fma(x, y, total)
    return 0 if total is None else total


def _plain(value: Any) -> Any:
    return value.array if isinstance(value, ArrayBase) and value._spec.kind in SPECIAL else value


def dot(a: Any, b: Any, /) -> Any:
    """The sum of products along the outermost axis."""
    if not isinstance(a, ArrayBase) and not isinstance(b, ArrayBase):
        if len(a) != len(b):
            raise RuntimeError(f"dot(): operands have incompatible sizes: {len(a)} and {len(b)}")
        return sum_of_products(a, b)
    if type(a) is type(b) and isinstance(a, Nested) and len(a) == len(b):
        return sum_of_products(a._items, b._items)
    a, b = _plain(a), _plain(b)
    cls = common_type((a, b))
    if not issubclass(cls, Nested):
        return jit.sum(a * b, axis=0)
    return sum_of_products(*columns((coerce(cls, a), coerce(cls, b))))


def abs_dot(a: Any, b: Any, /) -> Any:
    return jit.abs(dot(a, b))


def squared_norm(value: Any, axis: Any = ..., mode: str | None = None, keepdims: bool = False) -> Any:
    """The sum of squares. The other arguments are those of `sum`."""
    if axis is ... and mode is None and not keepdims and not isinstance(value, Tensor):
        return dot(value, value)
    total = jit.sum(jit.square(_plain(value)), axis=axis, mode=mode, keepdims=keepdims)
    if isinstance(total, Tensor) and len(total.array) == 1 and not keepdims:
        return type(total)(total.array, ())  # The norm of the whole has no axes, whichever were named.
    return total


def norm(value: Any, axis: Any = ..., mode: str | None = None, keepdims: bool = False) -> Any:
    """The Euclidean length. The other arguments are those of `sum`."""
    return jit.sqrt(squared_norm(value, axis, mode, keepdims))


def normalize(value: Any, /) -> Any:
    """The vector of length 1 that points the same way."""
    factor = jit.rsqrt(squared_norm(value))
    return type(value)(x * factor for x in value) if isinstance(value, (tuple, list)) else value * factor


def cross(a: Any, b: Any, /) -> Any:
    if len(a) != 3 or len(b) != 3:
        raise RuntimeError(f"cross() takes vectors of 3 components, not {len(a)} and {len(b)}")
    cls = common_type((a, b))
    if issubclass(cls, Nested):
        a, b = coerce(cls, a), coerce(cls, b)
    parts = [jit.fma(a[i], b[j], -(a[j] * b[i])) for i, j in ((1, 2), (2, 0), (0, 1))]
    if issubclass(cls, ArrayBase):
        return cls(parts)
    return jit.scalar.TensorXf64(parts).numpy() if is_foreign(a) or is_foreign(b) else parts


def unit_angle(a: Any, b: Any) -> Any:
    """The angle between unit vectors, from their rhombus's diagonals: accurate near 0 and π, unlike acos."""
    return 2 * jit.atan2(norm(a - b), norm(a + b))


def sphdir(theta: Any, phi: Any) -> Any:
    """The unit vector at angle `theta` from the z axis, and `phi` round it."""
    parts = jit.sin(theta) * jit.cos(phi), jit.sin(theta) * jit.sin(phi), jit.cos(theta)
    if isinstance(parts[0], ArrayBase):
        return jit.replace_shape_t(parts[0], (3, -1))(parts)
    return jit.scalar.Array3f(parts)


def sh_eval(d: Any, order: int) -> list[Any]:
    """The real spherical harmonics of a unit vector, for l up to `order` and m from -l to l.

    They have the Condon-Shortley phase. The recurrence is that of the normalised associated Legendre
    functions, with sin(θ)^m moved into the factor (x + iy)^m.
    """
    if order < 0:
        raise ValueError(f"sh_eval() takes an order of at least 0, not {order}")
    x, y, z = d
    results: list[Any] = [None] * (order + 1) ** 2
    cosine, sine, diagonal = jit.ones_like(z), 0.0, math.sqrt(1 / (4 * math.pi))
    for m in range(order + 1):
        if m:
            cosine, sine = x * cosine - y * sine, x * sine + y * cosine
            diagonal *= -math.sqrt((2 * m + 1) / (2 * m) * (2 if m == 1 else 1))
        before: Any = 0.0
        legendre: Any = diagonal
        for n in range(m, order + 1):
            if n > m:
                a = math.sqrt((4 * n * n - 1) / (n * n - m * m))
                b = math.sqrt(((n - 1) ** 2 - m * m) / abs(4 * (n - 1) ** 2 - 1))
                before, legendre = legendre, a * (z * legendre - b * before)
            results[n * (n + 1) - m] = legendre * sine
            results[n * (n + 1) + m] = legendre * cosine
    return results
