"""Rules of integration over [-1, 1]. Each gives `n` nodes and their weights."""

from collections.abc import Callable, Sequence
from math import cos, pi
from typing import Any

from ._tables.search import table_of
from .math import legendre_pd, legendre_pd_diff

__all__ = ["chebyshev", "composite_simpson", "composite_simpson_38", "gauss_legendre", "gauss_lobatto"]


def _root(function: Callable[[float], tuple[float, float]], x: float) -> float:
    """By Newton's method, from a guess that is good to a few digits."""
    for _ in range(8):
        value, slope = function(x)
        x -= value / slope
    return x


def gauss_legendre(n: int) -> tuple[Any, Any]:
    """Exact up to degree 2n - 1."""
    if n < 1:
        raise RuntimeError(f"gauss_legendre() needs at least 1 node, not {n}")
    nodes = [_root(lambda x: legendre_pd(n, x), -cos(pi * (k + 0.75) / (n + 0.5))) for k in range(n)]
    return table_of(nodes), table_of([2 / ((1 - x * x) * legendre_pd(n, x)[1] ** 2) for x in nodes])


def gauss_lobatto(n: int) -> tuple[Any, Any]:
    """It includes both ends, and is exact up to degree 2n - 3."""
    if n < 2:
        raise RuntimeError(f"gauss_lobatto() needs at least 2 nodes, not {n}")
    nodes = [_root(lambda x: legendre_pd_diff(n - 1, x), -cos(pi * k / (n - 1))) for k in range(n)]
    return table_of(nodes), table_of([2 / (n * (n - 1) * legendre_pd(n - 1, x)[0] ** 2) for x in nodes])


def _composite(n: int, panel: Sequence[int]) -> tuple[Any, Any]:
    steps = len(panel) - 1
    if n <= steps or (n - 1) % steps:
        raise RuntimeError(f"this rule needs one more node than a multiple of {steps}, not {n}")
    shares = [panel[k % steps] * (2 if k % steps == 0 and 0 < k < n - 1 else 1) for k in range(n)]
    scale = 2 / sum(shares)
    return table_of([2 * k / (n - 1) - 1 for k in range(n)]), table_of([share * scale for share in shares])


def composite_simpson(n: int) -> tuple[Any, Any]:
    return _composite(n, (1, 4, 1))


def composite_simpson_38(n: int) -> tuple[Any, Any]:
    return _composite(n, (1, 3, 3, 1))


def chebyshev(n: int) -> Any:
    """Only nodes: the roots of Chebyshev's polynomial of degree n."""
    return table_of([-cos(pi * (k + 0.5) / n) for k in range(n)])
