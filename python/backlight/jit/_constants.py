"""Mathematical constants, and the limits of the floating-point types."""

import math
from typing import Any

from ._enums import VarType
from ._traits import scalar_t, type_v

__all__ = [
    "e", "epsilon", "four_pi", "inf", "inv_four_pi", "inv_log_two", "inv_pi", "inv_sqrt_four_pi",
    "inv_sqrt_pi", "inv_sqrt_two", "inv_sqrt_two_pi", "inv_two_pi", "largest", "log_two", "nan",
    "one_minus_epsilon", "pi", "recip_overflow", "smallest", "sqrt_four_pi", "sqrt_pi", "sqrt_two",
    "sqrt_two_pi", "two_pi",
]  # fmt: skip

e, inf, nan = math.e, math.inf, math.nan
pi, two_pi, four_pi = math.pi, 2 * math.pi, 4 * math.pi
inv_pi, inv_two_pi, inv_four_pi = 1 / pi, 1 / two_pi, 1 / four_pi
sqrt_pi, sqrt_two_pi, sqrt_four_pi = math.sqrt(pi), math.sqrt(two_pi), math.sqrt(four_pi)
inv_sqrt_pi, inv_sqrt_two_pi, inv_sqrt_four_pi = 1 / sqrt_pi, 1 / sqrt_two_pi, 1 / sqrt_four_pi
sqrt_two, inv_sqrt_two = math.sqrt(2), math.sqrt(0.5)
log_two, inv_log_two = math.log(2), 1 / math.log(2)

_FORMATS = {VarType.Float16: (11, 15), VarType.Float32: (24, 127), VarType.Float64: (53, 1023)}


def _format(arg: Any) -> tuple[int, int]:
    """The bits of the significand, and the greatest exponent."""
    if scalar_t(arg) is not float:
        raise TypeError(f"expected a float array or its type, not {arg!r}")
    return _FORMATS.get(type_v(arg), _FORMATS[VarType.Float64])


def epsilon(arg: Any, /) -> float:
    """The greatest relative error of rounding to this type: half the gap above 1."""
    return math.ldexp(1, -_format(arg)[0])


def one_minus_epsilon(arg: Any, /) -> float:
    """The greatest number below 1."""
    return 1 - epsilon(arg)


def smallest(arg: Any, /) -> float:
    """The least positive number that has full precision."""
    return math.ldexp(1, 1 - _format(arg)[1])


def largest(arg: Any, /) -> float:
    """The greatest finite number."""
    return math.ldexp(one_minus_epsilon(arg), _format(arg)[1] + 1)


def recip_overflow(arg: Any, /) -> float:
    """The greatest number whose reciprocal is infinite."""
    return smallest(arg) / 4
