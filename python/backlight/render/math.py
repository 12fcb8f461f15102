"""Tolerances, special functions and bit tricks."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from .. import jit as dr
from ._core.ray import RAY_EPSILON, SHADOW_EPSILON
from ._types import types

__all__ = [
    "RayEpsilon", "ShadowEpsilon", "ShapeEpsilon", "chi2", "find_interval", "is_power_of_two", "legendre_p",
    "legendre_pd", "legendre_pd_diff", "linear_to_srgb", "morton_decode2", "morton_decode3", "morton_encode2",
    "morton_encode3", "rlgamma", "round_to_power_of_two", "solve_quadratic", "srgb_to_linear",
]  # fmt: skip

RayEpsilon, ShadowEpsilon, ShapeEpsilon = RAY_EPSILON, SHADOW_EPSILON, RAY_EPSILON / 80


def linear_to_srgb(x: Any) -> Any:
    return dr.linear_to_srgb(x, clip=False)


def srgb_to_linear(x: Any) -> Any:
    return dr.srgb_to_linear(x, clip=False)


def is_power_of_two(n: int) -> bool:
    return n > 0 and n & (n - 1) == 0


def round_to_power_of_two(n: int) -> int:
    """Upwards."""
    return 1 << max(n - 1, 0).bit_length()


def find_interval(size: int, pred: Callable[[Any], Any]) -> Any:
    """The last of `size` nodes for which `pred` holds, kept to where an interval starts."""
    return dr.binary_search(1, size - 1, pred) - 1


def solve_quadratic(a: Any, b: Any, c: Any) -> tuple[Any, Any, Any]:
    """Whether a x² + b x + c has real roots, then the lesser and the greater. No digits cancel."""
    a, b, c = map(types.Float, (a, b, c))
    discriminant = b * b - 4 * a * c
    q = -0.5 * (b + dr.copysign(dr.safe_sqrt(discriminant), b))
    small = dr.select(q == 0, 0.0, c * dr.rcp(q))
    large = dr.select(a == 0, small, q * dr.rcp(a))
    return (discriminant >= 0) & ((a != 0) | (b != 0)), dr.minimum(small, large), dr.maximum(small, large)


def legendre_p(l: int, *args: Any) -> Any:  # noqa: E741
    """`(l, x)` gives Legendre's polynomial, and `(l, m, x)` the associated function, with the phase (-1)ᵐ."""
    m, x = args if len(args) == 2 else (0, *args)
    before: Any = 0 * x
    value = before + (m <= l)
    for k in range(m):
        value = value * -(2 * k + 1) * dr.safe_sqrt(1 - x * x)
    for n in range(m, l):
        before, value = value, ((2 * n + 1) * x * value - (n + m) * before) / (n + 1 - m)
    return value


def legendre_pd(l: int, x: Any) -> tuple[Any, Any]:  # noqa: E741
    """The polynomial and its derivative."""
    before, value, slope = 0 * x, 0 * x + 1, 0 * x
    for n in range(l):
        slope = x * slope + (n + 1) * value
        before, value = value, ((2 * n + 1) * x * value - n * before) / (n + 1)
    return value, slope


def legendre_pd_diff(l: int, x: Any) -> tuple[Any, Any]:  # noqa: E741
    """`legendre_pd` of the degree above, less that of the degree below."""
    above, below = legendre_pd(l + 1, x), legendre_pd(l - 1, x)
    return above[0] - below[0], above[1] - below[1]


def _interleave(words: Any) -> Any:
    n = len(words)
    return sum((word >> bit & 1) << (n * bit + k) for k, word in enumerate(words) for bit in range(32 // n))


def _separate(code: Any, n: int) -> list[Any]:
    return [sum((code >> (n * bit + k) & 1) << bit for bit in range(32 // n)) for k in range(n)]


def morton_encode2(v: Any) -> Any:
    return _interleave(types.Array2u(v))


def morton_encode3(v: Any) -> Any:
    return _interleave(types.Array3u(v))


def morton_decode2(m: Any) -> Any:
    return types.Array2u(_separate(m, 2))


def morton_decode3(m: Any) -> Any:
    return types.Array3u(_separate(m, 3))


def _pools(cells: Iterable[tuple[float, float]], least: float) -> Iterator[tuple[float, float, int]]:
    """Observed and expected counts, and how many small cells were joined for them."""
    seen, due, count = 0.0, 0.0, 0
    for observed, expected in cells:
        if expected >= least:
            yield observed, expected, 0
        elif observed or expected:
            seen, due, count = seen + observed, due + expected, count + 1
            if due > least:
                yield seen, due, count
                seen, due, count = 0.0, 0.0, 0


def chi2(obs: Iterable[float], exp: Iterable[float], pool_threshold: float) -> tuple[float, int, int, int]:
    """Pearson's statistic and its degrees of freedom; then how many cells were pooled, and into how many."""
    cells = list(_pools(zip(obs, exp, strict=True), pool_threshold))
    statistic = sum((observed - expected) ** 2 / expected for observed, expected, _ in cells)
    pooled = [count for _, _, count in cells if count]
    return statistic, len(cells) - 1, sum(pooled), len(pooled)


def rlgamma(a: float, x: float) -> float:
    """The regularised lower incomplete gamma function, by the series 6.5.29 of Abramowitz and Stegun."""
    if x <= 0 or x > a + 40 * math.sqrt(a) + 40:
        return float(x > 0)
    total, term, n = 0.0, math.exp(a * math.log(x) - x - math.lgamma(a + 1)), a
    while term > 1e-17 * total:
        n += 1
        total, term = total + term, term * x / n
    return min(total, 1.0)
