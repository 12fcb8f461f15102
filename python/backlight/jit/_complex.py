"""Complex numbers and quaternions: their parts, products and functions.

A quaternion holds (x, y, z, w), with the real part last. A complex number holds (real, imaginary).
"""

import math
from collections.abc import Callable
from typing import Any

from .. import jit
from ._base import ArrayBase
from ._classes import array_type, retyped
from ._elementwise import apply, run
from ._enums import VarType
from ._promote import coerce, common_entries, common_type
from ._spec import Kind

__all__ = ["arg", "conj", "imag", "real"]

Pair = tuple[Any, Any]


def _kind(value: Any) -> Kind | None:
    return value._spec.kind if isinstance(value, ArrayBase) else None


def real(z: Any, /) -> Any:
    if not isinstance(z, ArrayBase):
        return z.real
    if z._spec.kind is Kind.QUATERNION:
        return z[3]
    return z[0] if z._spec.kind is Kind.COMPLEX else z


def imag(z: Any, /) -> Any:
    """The imaginary part; of a quaternion, the vector of its three."""
    if not isinstance(z, ArrayBase):
        return z.imag
    if z._spec.kind is Kind.QUATERNION:
        return z[:3]
    return z[1] if z._spec.kind is Kind.COMPLEX else jit.zeros_like(z)


def conj(z: Any, /) -> Any:
    """The conjugate: the same with its imaginary part negated."""
    if _kind(z) is Kind.COMPLEX:
        return type(z)(z[0], -z[1])
    if _kind(z) is Kind.QUATERNION:
        return type(z)(-z[0], -z[1], -z[2], z[3])
    return z if isinstance(z, ArrayBase) else z.conjugate()


def arg(z: Any, /) -> Any:
    """The angle from the positive real axis."""
    if _kind(z) is Kind.QUATERNION:
        return jit.atan2(jit.norm(imag(z)), real(z))
    return jit.atan2(imag(z), real(z))


def scale(op: str, array: Any, factor: Any) -> Any:
    """Multiplies or divides each component of an array of any kind."""
    cls = array_type(common_entries((array, factor))._replace(kind=array._spec.kind, dims=array._spec.dims))
    return cls._of(run(op, (coerce(cls, array).array, coerce(jit.array_t(cls), factor)))._items)


def _is_real(value: Any) -> bool:
    return _kind(value) is Kind.FLAT or (not isinstance(value, (ArrayBase, complex)) and not jit.shape(value))


def multiply(a: Any, b: Any) -> Any:
    if isinstance(a, ArrayBase) and a._spec.dims and _is_real(b):
        return scale("mul", a, b)
    if isinstance(b, ArrayBase) and b._spec.dims and _is_real(a):
        return scale("mul", b, a)
    cls = common_type((a, b))
    a, b = coerce(cls, a), coerce(cls, b)
    if cls._spec.kind is Kind.COMPLEX:
        return cls(_times(tuple(a), tuple(b)))
    u, v = imag(a), imag(b)
    return cls(*jit.fma(u, b.w, jit.fma(v, a.w, jit.cross(u, v))), a.w * b.w - jit.dot(u, v))


def power(a: Any, b: Any) -> Any:
    return evaluate("exp", evaluate("log", coerce(common_type((a, b)), a)) * b)


def _times(a: Pair, b: Pair) -> Pair:
    return jit.fma(a[0], b[0], -(a[1] * b[1])), jit.fma(a[0], b[1], a[1] * b[0])


def _rcp(x: Any, y: Any) -> Pair:
    factor = jit.rcp(jit.fma(x, x, y * y))
    return x * factor, -y * factor


def _sqrt(x: Any, y: Any) -> Pair:
    """The larger part comes first and gives the smaller, so that nothing cancels."""
    larger = jit.sqrt(0.5 * (jit.hypot(x, y) + jit.mulsign(x, x)))
    divisor = jit.select(larger == 0, 1.0, 2 * larger)
    signed = jit.copysign(larger, y)
    return (
        jit.select(x >= 0, larger, y / jit.copysign(divisor, y)),
        jit.select(x >= 0, y / divisor, signed),
    )


def _exp(x: Any, y: Any) -> Pair:
    length = jit.exp(x)
    return length * jit.cos(y), length * jit.sin(y)


def _log(x: Any, y: Any) -> Pair:
    return jit.log(jit.hypot(x, y)), jit.atan2(y, x)


def _log2(x: Any, y: Any) -> Pair:
    return jit.log2(jit.hypot(x, y)), jit.atan2(y, x) / math.log(2)


def _sinh(x: Any, y: Any) -> Pair:
    return jit.sinh(x) * jit.cos(y), jit.cosh(x) * jit.sin(y)


def _cosh(x: Any, y: Any) -> Pair:
    return jit.cosh(x) * jit.cos(y), jit.sinh(x) * jit.sin(y)


def _tanh(x: Any, y: Any) -> Pair:
    """By the addition formula, which cannot overflow."""
    s, t = jit.tanh(x), jit.tan(y)
    return _times((s, t), _rcp(1.0, s * t))


# The inverse functions are those of Kahan, "Branch Cuts for Complex Elementary Functions" (1987).
def _asin(x: Any, y: Any) -> Pair:
    (a, b), (c, d) = _sqrt(1 - x, -y), _sqrt(1 + x, y)
    return jit.atan2(x, a * c - b * d), jit.asinh(a * d - b * c)


def _acos(x: Any, y: Any) -> Pair:
    (a, b), (c, d) = _sqrt(1 - x, -y), _sqrt(1 + x, y)
    return 2 * jit.atan2(a, c), jit.asinh(c * b - d * a)


def _acosh(x: Any, y: Any) -> Pair:
    (a, b), (c, d) = _sqrt(x - 1, y), _sqrt(x + 1, y)
    return jit.asinh(a * c + b * d), 2 * jit.atan2(b, c)


def _atanh(x: Any, y: Any) -> Pair:
    (a, b), (c, d) = _log(1 + x, y), _log(1 - x, -y)
    return 0.5 * (a - c), 0.5 * (b - d)


def _turned(function: Callable[[Any, Any], Pair]) -> Callable[[Any, Any], Pair]:
    """-i f(iz), which relates the circular functions to the hyperbolic ones."""

    def turned(x: Any, y: Any) -> Pair:
        u, v = function(-y, x)
        return v, -u

    return turned


_FUNCTIONS: dict[str, Callable[[Any, Any], Pair]] = {
    "sqrt": _sqrt,
    "rsqrt": lambda x, y: _rcp(*_sqrt(x, y)),
    "exp": _exp,
    "exp2": lambda x, y: _exp(x * math.log(2), y * math.log(2)),
    "log": _log,
    "log2": _log2,
    "sinh": _sinh,
    "cosh": _cosh,
    "tanh": _tanh,
    "sin": _turned(_sinh),
    "cos": lambda x, y: _cosh(-y, x),
    "tan": _turned(_tanh),
    "asin": _asin,
    "acos": _acos,
    "atan": _turned(_atanh),
    "asinh": _turned(_asin),
    "acosh": _acosh,
    "atanh": _atanh,
}


def _of_quaternion(function: Callable[[Any, Any], Pair], q: Any) -> Any:
    """A quaternion is a complex number in the plane of 1 and its own axis."""
    wide = retyped(type(q), VarType.Float32)(q) if q._spec.type is VarType.Float16 else q
    axis = imag(wide)
    # With no axis, a tiny one makes the ratio below the function's derivative, which is its limit.
    length = jit.sqrt(jit.maximum(jit.squared_norm(axis), 1e-30))
    u, v = function(wide.w, length)
    return type(q)(*axis * (v / length), u)


def evaluate(op: str, z: Any) -> Any:
    """The function named `op` of a complex number or a quaternion."""
    if op == "abs":
        return apply("hypot", *z) if z._spec.kind is Kind.COMPLEX else jit.norm(z.array)
    if op == "rcp":
        return scale("div", conj(z), jit.squared_norm(z.array))
    if op not in _FUNCTIONS:
        raise TypeError(f"{op}() is not supported for {type(z).__name__}")
    return type(z)(_FUNCTIONS[op](*z)) if z._spec.kind is Kind.COMPLEX else _of_quaternion(_FUNCTIONS[op], z)
