"""Pearson's χ² test of a histogram of samples against the integral of their density."""

from collections.abc import Callable
from typing import Any

from ... import jit as dr
from .._core.random import sample_tea_32
from .._types import SCALAR, types
from ..math import chi2, rlgamma

_LEAST_EXPECTED = 5
_INSET = 1e-4
"""Of a cell. A density is not asked about the very edge of its domain."""


class ChiSquareTest:
    """`sample_func` maps `sample_dim` uniform numbers into `domain`, or gives the points and their weights.

    The table has `res` rows, and `pdf_func` is integrated over `ires` by `ires` points of each cell.
    Afterwards `histogram` and `pdf` hold the observed and expected counts, row by row.
    """

    def __init__(
        self,
        domain: Any,
        sample_func: Callable[[Any], Any],
        pdf_func: Callable[[Any], Any],
        sample_dim: int = 2,
        sample_count: int = 1_000_000,
        res: int = 101,
        ires: int = 4,
        seed: int = 0,
    ) -> None:
        if res < 1 or ires < 2:
            raise ValueError(f"a χ² test needs res >= 1 and ires >= 2, not {res} and {ires}")
        if not types.jit:
            raise RuntimeError("a χ² test needs arrays: set an llvm or cuda variant")
        self.domain, self.sample_func, self.pdf_func = domain, sample_func, pdf_func
        self.sample_dim, self.sample_count, self.ires, self.seed = sample_dim, sample_count, ires, seed
        aspect = domain.aspect()
        self.res = SCALAR.Vector2u((res, 1) if aspect is None else (max(int(res / aspect), 1), res))
        self.bounds = domain.bounds()
        self.histogram: Any = None
        self.pdf: Any = None
        self.p_value: float | None = None
        self.messages, self.fail = "", False

    def _check(self, holds: Any, fault: str) -> None:
        if not dr.all(holds, axis=None):
            self.messages += f"Failure: {fault}.\n"
            self.fail = True

    def _total(self, table: Any, what: str) -> Any:
        total = dr.sum(table) / self.sample_count
        self._check(table >= 0, f"{what} is negative or NaN in some cell")
        self._check(total <= 1.1, f"{what} adds up to {total[0]:g}, which is more than 1")
        return total

    def tabulate_histogram(self) -> None:
        state, stream = sample_tea_32(dr.arange(types.UInt32, self.sample_count), self.seed)
        rng = types.PCG32(initstate=types.UInt64(state), initseq=types.UInt64(stream))
        vector = getattr(types, f"Vector{self.sample_dim}f")
        drawn = self.sample_func(vector([rng.next_float32() for _ in range(self.sample_dim)]))
        points, weights = drawn if isinstance(drawn, tuple) else (drawn, 1)
        place = dr.detach((self.domain.map_backward(points) - self.bounds.min) / self.bounds.extents())
        weights = dr.detach(types.Float(weights))
        inside = dr.all(abs(place - 0.5) <= 0.5 + _INSET) | (weights == 0)
        column, row = types.Vector2u(dr.clip(place * self.res, 0, self.res - 1))
        cells = dr.zeros(types.UInt32, self.sample_count) + row * self.res.x + column
        dr.eval(cells, weights, inside)
        self._check(inside, "some samples lie outside the domain")
        self.histogram = dr.zeros(types.Float, dr.prod(self.res))
        dr.scatter_add(self.histogram, weights, cells, weights != 0)
        self.histogram_sum = self._total(self.histogram, "the histogram")

    def tabulate_pdf(self) -> None:
        """By the trapezoidal rule."""
        n, (columns, rows) = self.ires, self.res
        index = dr.arange(types.UInt32, columns * rows * n * n)
        cell, node = index // (n * n), types.Vector2u(index % n, index // n % n)
        within = _INSET + types.Vector2f(node) * ((1 - 2 * _INSET) / (n - 1))
        size = self.bounds.extents() / self.res
        place = self.bounds.min + (types.Vector2f(cell % columns, cell // columns) + within) * size
        weight = dr.prod(dr.select((node == 0) | (node == n - 1), types.Vector2f(0.5), 1) * size / (n - 1))
        density = dr.detach(self.pdf_func(self.domain.map_forward(place)))
        self.pdf = dr.block_sum(density * weight * self.sample_count, n * n)
        self.pdf_sum = self._total(self.pdf, "the density")

    def run(self, significance_level: float = 0.01, test_count: int = 1, quiet: bool = False) -> bool:
        """Whether the samples may follow the density. The level is that of `test_count` tests together."""
        if self.histogram is None:
            self.tabulate_histogram()
        if self.pdf is None:
            self.tabulate_pdf()
        self._check((self.pdf > 0) | (self.histogram == 0), "some samples lie where the density is zero")
        expected, observed = zip(
            *sorted(zip(self.pdf, self.histogram, strict=True), key=lambda c: c[0]), strict=True
        )
        statistic, freedom, _, _ = chi2(observed, expected, _LEAST_EXPECTED)
        self._check(freedom >= 1, "too few cells have enough samples")
        self.p_value = 1 - rlgamma(max(freedom, 1) / 2, statistic / 2)
        level = 1 - (1 - significance_level) ** (1 / test_count)  # Šidák's correction
        accepted = not self.fail and self.p_value >= level
        self.messages += (
            f"The histogram adds up to {self.histogram_sum[0]:.5f}, the density to {self.pdf_sum[0]:.5f}.\n"
            f"Chi^2 is {statistic:.1f} with {freedom} degrees of freedom: p = {self.p_value:.4g}.\n"
            f"{'Accepted' if accepted else 'Rejected'} at the significance level {level:.4g}.\n"
        )
        if not quiet:
            print(self.messages)
        return accepted
