"""The elementwise functions of the C library. They also take numbers, sequences and NumPy arrays."""

from collections.abc import Callable
from typing import Any, TypeVar

from .. import _native
from . import _complex, _matrix
from ._base import ArrayBase
from ._create import zeros_like
from ._elementwise import apply
from ._numbers import ROUNDINGS
from ._operators import is_special
from ._spec import Kind
from ._traits import is_float_v

__all__ = [
    "abs", "acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "brev", "cbrt", "ceil", "copysign",
    "cos", "cosh", "erf", "erfc", "erfinv", "exp", "exp2", "expm1", "floor", "fma", "fmax", "fmin", "hypot",
    "lgamma", "log", "log1p", "log2", "lzcnt", "maximum", "minimum", "mul_hi", "popcnt", "power",
    "rcp", "round", "rsqrt", "sin", "sinh", "sqrt", "tan", "tanh", "trunc", "tzcnt",
]  # fmt: skip

F = TypeVar("F", bound=Callable[..., Any])


def _named(function: F, op: str, doc: str) -> F:
    function.__name__ = function.__qualname__ = op
    function.__doc__ = doc
    return _native.accelerate(op, function)


def _unary(op: str, doc: str) -> Callable[[Any], Any]:
    def function(x: Any, /) -> Any:
        if not isinstance(x, ArrayBase) or not is_special(x) or op in ROUNDINGS:
            return apply(op, x)
        if x._spec.kind is not Kind.MATRIX:
            return _complex.evaluate(op, x)
        return _matrix.inverse(x) if op == "rcp" else apply(op, x)

    return _named(function, op, doc)


def _binary(op: str, doc: str) -> Callable[[Any, Any], Any]:
    def function(a: Any, b: Any, /) -> Any:
        return apply(op, a, b)

    return _named(function, op, doc)


abs = _unary("abs", "The absolute value; of a complex number or a quaternion, its length.")
floor = _unary("floor", "The greatest integer that is not above x.")
ceil = _unary("ceil", "The least integer that is not below x.")
trunc = _unary("trunc", "The integer part.")
round = _unary("round", "The nearest integer, and of two the even one.")
sqrt = _unary("sqrt", "The square root.")
cbrt = _unary("cbrt", "The cube root.")
rcp = _unary("rcp", "1 / x; of a matrix, its inverse.")
rsqrt = _unary("rsqrt", "1 / sqrt(x).")
exp = _unary("exp", "e to the power x.")
exp2 = _unary("exp2", "2 to the power x.")
expm1 = _unary("expm1", "exp(x) - 1, accurate near 0.")
log = _unary("log", "The natural logarithm.")
log2 = _unary("log2", "The logarithm to base 2.")
log1p = _unary("log1p", "log(1 + x), accurate near 0.")
sin = _unary("sin", "The sine of an angle in radians.")
cos = _unary("cos", "The cosine of an angle in radians.")
tan = _unary("tan", "The tangent of an angle in radians.")
asin = _unary("asin", "The inverse sine.")
acos = _unary("acos", "The inverse cosine.")
atan = _unary("atan", "The inverse tangent.")
sinh = _unary("sinh", "The hyperbolic sine.")
cosh = _unary("cosh", "The hyperbolic cosine.")
tanh = _unary("tanh", "The hyperbolic tangent.")
asinh = _unary("asinh", "The inverse hyperbolic sine.")
acosh = _unary("acosh", "The inverse hyperbolic cosine.")
atanh = _unary("atanh", "The inverse hyperbolic tangent.")
erf = _unary("erf", "The error function.")
erfc = _unary("erfc", "1 - erf(x), accurate for large x.")
erfinv = _unary("erfinv", "The inverse of the error function.")
lgamma = _unary("lgamma", "The logarithm of the gamma function's absolute value.")
popcnt = _unary("popcnt", "How many bits are set.")
lzcnt = _unary("lzcnt", "How many zeros are above the highest set bit. A Python int has 32 bits, if it fits.")
tzcnt = _unary("tzcnt", "How many zeros are below the lowest set bit.")
brev = _unary("brev", "The bits in reverse order.")

minimum = _binary("minimum", "The lesser of a and b, or NaN if either is.")
maximum = _binary("maximum", "The greater of a and b, or NaN if either is.")
fmin = _binary("fmin", "The lesser of a and b, passing over NaN.")
fmax = _binary("fmax", "The greater of a and b, passing over NaN.")
atan2 = _binary("atan2", "atan2(y, x) is the angle of the point (x, y).")
hypot = _binary("hypot", "sqrt(a² + b²), without overflow on the way.")
mul_hi = _binary("mul_hi", "The upper half of the full product of two integers.")


def _fma(a: Any, b: Any, c: Any, /) -> Any:
    return a * b + c if is_special(a) or is_special(b) or is_special(c) else apply("fma", a, b, c)


def _copysign(a: Any, b: Any, /) -> Any:
    if all(isinstance(x, int) or (isinstance(x, ArrayBase) and x._flat._value is int) for x in (a, b)):
        return abs(a) * (1 - 2 * (b < 0))
    return apply("copysign", a, b)


fma = _named(_fma, "fma", "a * b + c, rounded once.")
copysign = _named(_copysign, "copysign", "The magnitude of a with the sign of b.")


def _integer_power(x: Any, exponent: int) -> Any:
    if exponent < 0:
        return rcp(_integer_power(x * 1.0, -exponent))
    if exponent == 0:
        return zeros_like(x) + 1
    if exponent == 1:
        return type(x)(x)
    root = _integer_power(x, exponent // 2)
    return root * root * x if exponent % 2 else root * root


def power(x: Any, exponent: Any, /) -> Any:
    """x to a power. A Python int makes it a chain of products, and so is what a matrix needs."""
    # Each chain is a kernel of its own, so for real floats a large exponent is a run-time number.
    if isinstance(exponent, int) and not -5 <= exponent <= 5 and is_float_v(x) and not is_special(x):
        exponent = float(exponent)
    if isinstance(x, ArrayBase) and (
        isinstance(exponent, int) or (type(exponent) is float and exponent == 2)
    ):
        return _integer_power(x if isinstance(exponent, int) else x * 1.0, int(exponent))
    if not (is_special(x) or is_special(exponent)):
        return apply("pow", x, exponent)
    if any(isinstance(arg, ArrayBase) and arg._spec.kind is Kind.MATRIX for arg in (x, exponent)):
        raise TypeError("a matrix can only be raised to a power that is a Python int")
    return _complex.power(x, exponent)
