"""Functions of scalars. Some also apply to each element of a vector."""

import functools
import math
import operator
from collections.abc import Callable

from .._ir import F64, Operand, Reg, call, maths, select
from .._value import Value, scalar
from .algebra import Vec, detached_if, formula
from .arithmetic import each
from .library import routine
from .patterns import COMPOSITE, FLOAT, NUMBER, VECTOR, of, same_kind, same_type
from .registry import builtin

# --- Order and sign ---


def _or_nan(condition: Reg, x: Reg) -> Reg:
    return condition | x.ne(x) if x.kind.is_float else condition


def minimum(a: Reg, b: Reg) -> Reg:
    """A NaN loses. On a tie `b` wins, and takes the gradient."""
    return select(_or_nan(a < b, b), a, b)


def maximum(a: Reg, b: Reg) -> Reg:
    return select(_or_nan(a > b, b), a, b)


each("min", of("scalar", "vector"), minimum)
each("max", of("scalar", "vector"), maximum)


@formula(NUMBER, NUMBER, NUMBER)
def clamp(x: Reg, low: Operand, high: Operand) -> Reg:
    """On a bound `x` keeps its gradient."""
    return minimum(x.like(high), maximum(x.like(low), x))


@formula(NUMBER, name="abs")
def magnitude(x: Reg) -> Reg:
    if x.kind.is_float:
        return maths("abs", x)
    return select(x < 0, -x, x) if x.kind.is_signed else x


@formula(NUMBER)
def sign(x: Reg) -> Reg:
    return select(x < 0, x.like(-1), 1)


@formula(VECTOR, name="abs")
def _magnitudes(x: Vec) -> Vec:
    return Vec(map(magnitude, x))


@formula(VECTOR, name="sign")
def _signs(x: Vec) -> Vec:
    return Vec(map(sign, x))


@formula(NUMBER)
def step(x: Reg) -> Reg:
    return select(x < 0, x.like(1), 0)


@formula(NUMBER)
def nonzero(x: Reg) -> Reg:
    return select(x.eq(0), x.like(0), 1)


@formula(FLOAT, FLOAT)
def copysign(x: Reg, y: Reg) -> Reg:
    return maths("copysign", x, y)


def _classifier(name: str, test: Callable[[Reg], Reg], join: Callable[[Reg, Reg], Reg]) -> None:
    @builtin(of("scalar", *COMPOSITE, holding="floats"), name=name)
    def expand(a: Value) -> Value:
        return scalar(functools.reduce(join, map(test, a.regs)))


_classifier("isnan", lambda x: x.ne(x), operator.or_)
_classifier("isinf", lambda x: magnitude(x).eq(math.inf), operator.or_)
_classifier("isfinite", lambda x: magnitude(x) < math.inf, operator.and_)

# --- Elementary and special functions ---


def _unary(name: str, compute: Callable[[Reg], Reg]) -> None:
    formula(FLOAT, name=name, wide=True)(lambda x: compute(x))


for _name in ("sin", "cos", "tan", "atan", "tanh", "exp", "log", "log2", "sqrt", "floor", "ceil", "trunc"):
    _unary(_name, functools.partial(maths, _name))
for _name in ("sinh", "cosh", "erf", "erfc", "erfinv"):
    _unary(_name, functools.partial(routine, f"library.{_name}"))

_unary("cbrt", lambda x: routine("library.cbrt", detached_if(x.eq(0), x)))
_unary("erfcinv", lambda x: call("builtin.numbers.erfcinv", [x.cast(F64)], [F64])[0].cast(x.kind))
# In double precision, so that powers of ten give whole numbers.
_unary("log10", lambda x: (maths("log", x.cast(F64)) / math.log(10)).cast(x.kind))
_unary("rint", functools.partial(maths, "round"))
_unary("frac", lambda x: x - maths("trunc", x))
_unary("degrees", lambda x: x * math.degrees(1))
_unary("radians", lambda x: x * math.radians(1))


@formula(FLOAT, name="round", wide=True)
def _round(x: Reg) -> Reg:
    """Halves go away from zero. Adding a whole half would round up the number just below it."""
    almost_half = 0.5 - 2.0 ** (-54 if x.kind is F64 else -25)
    return maths("trunc", x + copysign(x.like(almost_half), x))


def _within_one(x: Reg) -> Reg:
    """At ±1 too it is a constant, since the slopes of `asin` and `acos` are infinite there."""
    return select(magnitude(x) >= 1, sign(x), x)


@formula(FLOAT)
def asin(x: Reg) -> Reg:
    return maths("asin", _within_one(x))


@formula(FLOAT)
def acos(x: Reg) -> Reg:
    return maths("acos", _within_one(x))


@formula(FLOAT, FLOAT, wide=True)
def atan2(y: Reg, x: Reg) -> Reg:
    at_origin = (x * x + y * y).eq(0)
    return maths("atan2", detached_if(at_origin, y), detached_if(at_origin, x))


@formula(FLOAT, FLOAT, name="pow")
def _power(x: Reg, y: Reg) -> Reg:
    return x * x if y.number == 2 else maths("pow", x, y)


# --- Interpolation ---

_FLOATS = of("scalar", *COMPOSITE, holding="floats")


@builtin(_FLOATS, _FLOATS, FLOAT)
def lerp(a: Value, b: Value, t: Value) -> Value:
    same_type(a, b)
    same_kind(a, t)
    rest = 1 - t.reg
    return Value(a.type, [x * rest + y * t.reg for x, y in zip(a.regs, b.regs, strict=True)])


@formula(FLOAT, FLOAT, FLOAT)
def smoothstep(a: Reg, b: Reg, x: Reg) -> Reg:
    t = clamp((x - a) / (b - a), 0, 1)
    return t * t * (3 - 2 * t)
