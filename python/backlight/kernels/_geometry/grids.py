"""Hash grids, on the host."""

import math
import operator
from typing import Any

import numpy as np

from ... import _native
from .._ir import F16, F32, F64
from .._runtime import resources
from .._runtime.array import array
from .._runtime.devices import DeviceLike, get_device
from .._runtime.recording import submit
from .._types import SCALAR_OF, canonical, float32, int32, name_of, vector
from .objects import GRID_F16, GRID_F32, GRID_F64, STRUCTURE, Spatial

KIND_OF = {SCALAR_OF[F16]: GRID_F16, SCALAR_OF[F32]: GRID_F32, SCALAR_OF[F64]: GRID_F64}


class HashGrid(Spatial):
    """Finds the points near a place. Space wraps round after that many cells. Kernels take its `id`."""

    def __init__(
        self, dim_x: int, dim_y: int, dim_z: int, device: DeviceLike = None, dtype: Any = None
    ) -> None:
        self.dtype = float32 if dtype is None else canonical(dtype)
        if self.dtype not in KIND_OF:
            raise TypeError(f"Unsupported dtype {name_of(self.dtype)}: a HashGrid takes float16, 32 or 64")
        self._cells = operator.index(dim_x), operator.index(dim_y), operator.index(dim_z)
        if min(self._cells) <= 0:
            raise RuntimeError(f"Hash grid dimensions must be positive, not {self._cells}")
        if math.prod(self._cells) >= 2**29:
            raise RuntimeError(
                f"Hash grid cell count exceeds supported limit: {self._cells} is 2**29 or more"
            )
        self.device = get_device(device)
        self.reserved = False
        self.groups: array | None = None
        self._kind = KIND_OF[self.dtype]
        self._enrol(self._kind)
        self._offer(STRUCTURE, resources.holding(_native.grid_structure(self._kind, 1, 1, 1, 1.0, 0, 0, 0)))

    def build(self, points: array, radius: float, groups: array | None = None) -> None:
        """Sorts the points into cubes `radius` wide. A query that names a group sees only its points."""
        wanted = vector(3, self.dtype)
        if points.dtype is not wanted:
            raise TypeError(
                f"Hash grid points should have type {name_of(wanted)}, got {name_of(points.dtype)}"
            )
        if not radius > 0:
            raise ValueError(f"Hash grid cell width must be positive, got {radius}")
        if groups is not None and (groups.dtype is not int32 or groups.size != points.size):
            raise RuntimeError("groups should be an array of type int32, of the same length as points")
        self.groups, self.reserved = groups, True
        submit(lambda: self._build(points, float(radius), groups))

    def _build(self, points: array, width: float, groups: array | None) -> None:
        # Through NumPy, which a tape or a graph does not see.
        dense = [None if each is None else np.ascontiguousarray(each.numpy()) for each in (points, groups)]
        addresses = [0 if each is None else each.ctypes.data for each in dense]
        structure = _native.grid_structure(self._kind, *self._cells, width, points.size, *addresses)
        self._offer(STRUCTURE, resources.holding(structure))

    def reserve(self, num_points: int, with_groups: bool = False) -> None:
        """Nothing needs doing: each build takes its own memory, also within a graph."""
        if operator.index(num_points) < 0:
            raise ValueError(f"A hash grid cannot have {num_points} points")
        self.reserved = True
