"""Distributions over indices and over an interval. After changing a table, call `update`."""

from typing import Any

from ... import jit as dr
from .. import warp
from .._core.struct import describe
from .._types import SCALAR, types
from .search import before, locate, pick, ratio, read, require, running_sum, table_of

__all__ = ["ContinuousDistribution", "DiscreteDistribution", "IrregularContinuousDistribution"]


class _Binned:
    def __init__(self) -> None:
        self.cdf = table_of([])

    def _accumulate(self, values: Any, weights: Any) -> None:
        require(values >= 0, self, "entries must be non-negative")
        require(dr.any(weights > 0), self, "no probability mass found")
        self.cdf = running_sum(weights)
        dr.eval(self.cdf)

    def _sum(self, index: Any) -> Any:
        return read(self.cdf, index)

    def _total(self) -> Any:
        return self._sum(len(self.cdf) - 1)

    def _pick(self, value: Any) -> tuple[Any, Any]:
        return pick(self._sum, len(self.cdf), types.Float(value))

    def normalization(self) -> Any:
        return 1 / self._total()

    def __len__(self) -> int:
        return len(self.cdf)

    def size(self) -> int:
        return len(self)

    def empty(self) -> bool:
        return not len(self)


class DiscreteDistribution(_Binned):
    """Chooses indices in proportion to the weights `pmf`."""

    def __init__(self, pmf: Any = None) -> None:
        super().__init__()
        self.pmf = table_of([] if pmf is None else getattr(pmf, "pmf", pmf))
        if pmf is not None:
            self.update()

    def update(self) -> None:
        self.pmf = table_of(self.pmf)
        require(len(self.pmf) > 0, self, "empty distribution")
        self._accumulate(self.pmf, self.pmf)

    def sum(self) -> Any:
        return self._total()

    def eval_pmf(self, index: Any, active: Any = True) -> Any:
        return read(self.pmf, index, active)

    def eval_pmf_normalized(self, index: Any, active: Any = True) -> Any:
        return self.eval_pmf(index, active) / self._total()

    def eval_cdf(self, index: Any, active: Any = True) -> Any:
        return read(self.cdf, index, active)

    def eval_cdf_normalized(self, index: Any, active: Any = True) -> Any:
        return self.eval_cdf(index, active) / self._total()

    def sample(self, value: Any, active: Any = True) -> Any:
        return self._pick(value)[0]

    def sample_pmf(self, value: Any, active: Any = True) -> tuple[Any, Any]:
        return self.sample_reuse_pmf(value, active)[::2]

    def sample_reuse(self, value: Any, active: Any = True) -> tuple[Any, Any]:
        """The index, and a uniform number that is independent of it."""
        return self._pick(value)

    def sample_reuse_pmf(self, value: Any, active: Any = True) -> tuple[Any, Any, Any]:
        index, rest = self._pick(value)
        return index, rest, self.eval_pmf_normalized(index, active)

    def __repr__(self) -> str:
        return describe("DiscreteDistribution", pmf=self.pmf)


class IrregularContinuousDistribution(_Binned):
    """A density that has the values `pdf` at rising `nodes`, and is linear between them."""

    nodes: Any
    pdf: Any

    def __init__(self, nodes: Any = None, pdf: Any = ()) -> None:
        super().__init__()
        if isinstance(nodes, IrregularContinuousDistribution):
            nodes, pdf = nodes.nodes, nodes.pdf
        self.nodes, self.pdf = table_of([] if nodes is None else nodes), table_of(pdf)
        if nodes is not None:
            self.update()

    def update(self) -> None:
        self.nodes, self.pdf = table_of(self.nodes), table_of(self.pdf)
        require(len(self.nodes) == len(self.pdf), self, "size mismatch between the nodes and the values")
        require(len(self.pdf) > 1, self, "needs at least two entries")
        widths = self.nodes[1:] - self.nodes[:-1]
        require(widths > 0, self, "the nodes must be strictly increasing")
        self.range = SCALAR.Vector2f(self.nodes[0], self.nodes[-1])
        self._accumulate(self.pdf, (self.pdf[1:] + self.pdf[:-1]) * 0.5 * widths)

    def __len__(self) -> int:
        return len(self.pdf)

    def _ends(self, index: Any) -> tuple[Any, Any]:
        return read(self.pdf, index), read(self.pdf, index + 1)

    def integral(self) -> Any:
        return self._total()

    def max(self) -> float:
        return max(self.pdf)  # type: ignore[no-any-return]

    def interval_resolution(self) -> float:
        return min(self.nodes[1:] - self.nodes[:-1])  # type: ignore[no-any-return]

    def eval_pdf(self, x: Any, active: Any = True) -> Any:
        x = types.Float(x)
        index, t = locate(self.nodes, x)
        inside = (x >= self.range[0]) & (x <= self.range[1]) & active
        return dr.select(inside, dr.lerp(*self._ends(index), t), 0.0)

    def eval_pdf_normalized(self, x: Any, active: Any = True) -> Any:
        return self.eval_pdf(x, active) / self._total()

    def eval_cdf(self, x: Any, active: Any = True) -> Any:
        index, t = locate(self.nodes, types.Float(x))
        share = warp.linear_to_interval(*self._ends(index), t)
        return dr.select(active, dr.lerp(before(self._sum, index), self._sum(index), share), 0.0)

    def eval_cdf_normalized(self, x: Any, active: Any = True) -> Any:
        return self.eval_cdf(x, active) / self._total()

    def sample(self, value: Any, active: Any = True) -> Any:
        return self.sample_pdf(value, active)[0]

    def sample_pdf(self, value: Any, active: Any = True) -> tuple[Any, Any]:
        index, rest = self._pick(value)
        ends = self._ends(index)
        t = warp.interval_to_linear(*ends, rest)
        x = dr.lerp(read(self.nodes, index), read(self.nodes, index + 1), t)
        return x, dr.select(active, ratio(dr.lerp(*ends, t), self._total()), 0.0)

    def __repr__(self) -> str:
        return describe(type(self).__name__, nodes=self.nodes, pdf=self.pdf)


class ContinuousDistribution(IrregularContinuousDistribution):
    """The same, with nodes spread evenly over `range`."""

    def __init__(self, range: Any = None, pdf: Any = ()) -> None:
        if isinstance(range, ContinuousDistribution):
            range, pdf = range.range, range.pdf
        super().__init__(None, pdf)
        self.range = SCALAR.Vector2f(0 if range is None else range)
        if range is not None:
            self.update()

    def update(self) -> None:
        low, high = self.range
        require(low < high, self, "invalid range")
        self.nodes = dr.lerp(low, high, dr.arange(type(self.cdf), len(self.pdf)) / max(len(self.pdf) - 1, 1))
        super().update()
