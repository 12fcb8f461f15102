"""Nicolet, Jacobson and Jakob, "Large Steps in Inverse Rendering of Geometry", 2021."""

from typing import Any

from ... import _native
from ... import jit as dr
from .._calls.reader import array_family

__all__ = ["LargeSteps"]


def _flat(values: Any, cls: Any) -> Any:
    """Takes vectors, tensors and NumPy's rows too."""
    if dr.is_array_v(values):
        return cls(dr.ravel(values))
    return cls(values.reshape(-1) if hasattr(values, "reshape") else values)


def _positions(values: Any) -> Any:
    family = array_family()
    return _flat(values, family.Float64 if dr.type_v(values) == dr.VarType.Float64 else family.Float)


class LargeSteps:
    """A mesh's positions v in the differential form u = (I + λL) v, where L is the Laplacian of its edges.

    Optimise u, and a gradient at one vertex moves its surroundings too: the further, the greater `lambda_`.
    Vertices that start at one position stay together. There are `n_verts` distinct ones; `index` has the
    first vertex of each, and `inverse` each vertex's number among them.
    """

    def __init__(self, verts: Any, faces: Any, lambda_: float = 19.0) -> None:
        unsigned = array_family().UInt32
        self._smoother = _native.smoother_new(_positions(verts), _flat(faces, unsigned), lambda_)
        self.index = _native.smoother_table(self._smoother, unsigned, False)
        self.inverse = _native.smoother_table(self._smoother, unsigned, True)
        self.n_verts = len(self.index)

    def to_differential(self, v: Any) -> Any:
        """From three numbers for each vertex to three for each distinct one."""
        return _native.to_differential(self._smoother, _positions(v))

    def from_differential(self, u: Any) -> Any:
        """The reverse, by the matrix's Cholesky factor."""
        return _native.from_differential(self._smoother, _positions(u))
