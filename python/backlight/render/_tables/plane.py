"""Distributions over a grid and over the unit square. A row is chosen first, and then a place in it."""

from collections.abc import Sequence
from functools import partial
from math import prod
from typing import Any, ClassVar

from ... import jit as dr
from .. import warp
from .._types import types
from .search import Column, locate, pick, read, require, running_sum, table_of, unpick


class DiscreteDistribution2D:
    """Chooses (column, row) in proportion to the weights `data[row, column]`."""

    def __init__(self, data: Any) -> None:
        weights = types.TensorXf(data)
        require(weights.ndim == 2, self, "the data needs two axes")
        require(
            dr.all(weights.array >= 0) & dr.any(weights.array > 0), self, "the weights are no distribution"
        )
        self._height, self._width = weights.shape
        across = running_sum(weights, axis=1)
        self._weights, self._across, self._down = (
            weights.array,
            across.array,
            running_sum(across[:, -1].array),
        )

    def eval(self, pos: Any, active: Any = True) -> Any:
        column, row = types.Point2u(pos)
        return read(self._weights, row * self._width + column, active)

    def pdf(self, pos: Any, active: Any = True) -> Any:
        return self.eval(pos, active) / read(self._down, self._height - 1)

    def sample(self, sample: Any, active: Any = True) -> tuple[Any, Any, Any]:
        """The position, its probability, and two fresh uniform numbers."""
        u = types.Point2f(sample)
        row, y = pick(partial(read, self._down), self._height, u.y)
        column, x = pick(lambda i: read(self._across, row * self._width + i), self._width, u.x)
        return types.Point2u(column, row), self.pdf((column, row), active), types.Point2f(x, y)


class _Bilinear:
    """A density on the unit square that interpolates `data[..., row, column]`.

    Each leading axis is a parameter, whose rising nodes are in `param_values`. A call blends the tables
    round its `param`. With `normalize` each table is scaled to an integral of 1.
    """

    _parameters: ClassVar[int]
    _continuous: ClassVar[bool]
    """Whether near samples give near points everywhere. If not, each patch is filled by itself."""

    def __init__(self, data: Any, param_values: Sequence[Any] = (), normalize: bool = True) -> None:
        values = types.TensorXf(data)
        self._nodes = [table_of(nodes) for nodes in param_values]
        sizes = tuple(map(len, self._nodes))
        require(len(sizes) == self._parameters and values.shape[:-2] == sizes, self, "the axes do not match")
        require(values.ndim >= 2 and min(values.shape[-2:]) >= 2, self, "needs at least 2 by 2 values")
        require(values.array >= 0, self, "entries must be non-negative")
        rows, columns = values.shape[-2:]
        values = types.TensorXf(values.array, (prod(sizes), rows, columns))
        self._patches = types.ScalarVector2u(columns - 1, rows - 1)
        across = running_sum(values[:, :, 1:] + values[:, :, :-1], axis=2)
        down = running_sum(across[:, 1:, -1:] + across[:, :-1, -1:], axis=1)
        require(down[:, -1:, :].array > 0, self, "no probability mass found")
        scale = 4 * prod(self._patches) / down[:, -1:, :] if normalize else 1
        self._values, self._across, self._down = values * scale, across * scale, down * scale
        dr.eval(self._values, self._across, self._down)

    def _reader(self, param: Any) -> Any:
        """Gives `at(table, row, column)` for the blend of tables that `param` asks for."""
        corners: list[tuple[Any, Any]] = [(0, 1.0)]
        for nodes, x in zip(self._nodes, [0] * self._parameters if param is None else param, strict=True):
            index, t = locate(nodes, types.Float(x)) if len(nodes) > 1 else (0, 0)
            steps = [(index, 1 - t), (index + 1, t)][: len(nodes)]
            corners = [(layer * len(nodes) + i, weight * w) for layer, weight in corners for i, w in steps]

        def at(table: Any, row: Any, column: Any) -> Any:
            _, rows, columns = table.shape
            return sum(w * read(table.array, (layer * rows + row) * columns + column) for layer, w in corners)

        return at

    def _corners(self, at: Any, column: Any, row: Any) -> list[Any]:
        return [at(self._values, row + j, column + i) for j in (0, 1) for i in (0, 1)]

    def _totals(self, at: Any, row: Any) -> list[Any]:
        return [at(self._across, row + j, self._patches.x - 1) for j in (0, 1)]

    def _row_sums(self, at: Any, row: Any, t: Any) -> Column:
        return lambda i: dr.lerp(at(self._across, row, i), at(self._across, row + 1, i), t)

    def _patch(self, pos: Any) -> tuple[Any, Any]:
        place = dr.clip(types.Point2f(pos), 0, 1) * self._patches
        patch = dr.minimum(types.Point2u(place), self._patches - 1)
        return patch, place - types.Point2f(patch)

    def eval(self, pos: Any, param: Any = None, active: Any = True) -> Any:
        patch, p = self._patch(pos)
        return dr.select(
            active, warp.square_to_bilinear_pdf(*self._corners(self._reader(param), *patch), p), 0.0
        )

    def sample(self, sample: Any, param: Any = None, active: Any = True) -> tuple[Any, Any]:
        """The point and its density."""
        at, u = self._reader(param), types.Point2f(sample)
        row, v = pick(lambda i: at(self._down, i, 0), self._patches.y, u.y)
        t = warp.interval_to_linear(*self._totals(at, row), v) if self._continuous else 0.5
        column, w = pick(self._row_sums(at, row, t), self._patches.x, u.x)
        a, b, c, d = self._corners(at, column, row)
        if self._continuous:
            p = types.Point2f(warp.interval_to_linear(dr.lerp(a, c, t), dr.lerp(b, d, t), w), t)
        else:
            p = warp.square_to_bilinear(a, b, c, d, (w, v))[0]
        density = dr.select(active, warp.square_to_bilinear_pdf(a, b, c, d, p), 0.0)
        return types.Point2f((types.Point2f(column, row) + p) / self._patches), density

    def invert(self, sample: Any, param: Any = None, active: Any = True) -> tuple[Any, Any]:
        """The uniform numbers that give a point, and its density."""
        at, ((column, row), p) = self._reader(param), self._patch(sample)
        (w, v), density = warp.bilinear_to_square(*self._corners(at, column, row), p)
        if self._continuous:
            v = warp.linear_to_interval(*self._totals(at, row), p.y)
        x = unpick(self._row_sums(at, row, p.y if self._continuous else 0.5), self._patches.x, column, w)
        y = unpick(lambda i: at(self._down, i, 0), self._patches.y, row, v)
        return types.Point2f(x, y), dr.select(active, density, 0.0)


_CLASSES = {
    f"{stem}2D{n}": type(f"{stem}2D{n}", (_Bilinear,), {"_parameters": n, "_continuous": "Cont" in stem})
    for stem in ("MarginalContinuous", "MarginalDiscrete", "Hierarchical")
    for n in range(4)
}
globals().update(_CLASSES)

__all__ = ["DiscreteDistribution2D"]
__all__ += list(_CLASSES)
