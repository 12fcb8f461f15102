"""Hash grids, as Python holds them."""

import math
import operator
from typing import Any

import numpy as np

from ... import _native
from .. import _card
from .._ir import F16, F32, F64
from .._runtime import resources, transfers
from .._runtime.array import array
from .._runtime.devices import DeviceLike, check_same_device, get_device
from .._runtime.recording import submit
from .._types import SCALAR_OF, canonical, float32, int32, name_of, vector
from .objects import GRID_F16, GRID_F32, GRID_F64, STRUCTURE, Spatial, address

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
        self.reserved = False
        self.groups: array | None = None
        self._kind = KIND_OF[self.dtype]
        self._enrol(self._kind, get_device(device))
        self._adopt(_native.grid_structure(self._kind, 1, 1, 1, 1.0, 0, 0, 0))

    def _adopt(self, structure: bytes | _card.Block) -> None:
        self._offer(STRUCTURE, resources.holding(structure, self.device))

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
        check_same_device("A HashGrid, its points and their groups", self, points, groups)
        self.groups, self.reserved = groups, True
        build = self._build_on_card if self.device.is_cuda else self._build
        submit(lambda: build(points, float(radius), groups))

    def _build(self, points: array, width: float, groups: array | None) -> None:
        # Through NumPy, which a tape or a graph does not see.
        dense = [None if each is None else np.ascontiguousarray(each.numpy()) for each in (points, groups)]
        addresses = [0 if each is None else each.ctypes.data for each in dense]
        self._adopt(_native.grid_structure(self._kind, *self._cells, width, points.size, *addresses))

    def _build_on_card(self, points: array, width: float, groups: array | None) -> None:
        dense = [None if each is None else transfers.dense(each) for each in (points, groups)]
        given = self._kind, *self._cells, width, points.size, *map(address, dense)
        start, size = _card.in_turn(_native.card_grid, *given)
        self._adopt(_card.Block(size, start))

    def reserve(self, num_points: int, with_groups: bool = False) -> None:
        """Nothing needs doing: each build takes its own memory, also within a graph."""
        if operator.index(num_points) < 0:
            raise ValueError(f"A hash grid cannot have {num_points} points")
        self.reserved = True
