"""Objects that kernels reach by id. The numbers here are those of include/backlight/spatial.h."""

import itertools
import struct
import threading

from .._runtime import resources
from .._runtime.array import array
from .._runtime.devices import Device

LABEL, STRUCTURE, POINTS, POINT_SHADOWS, VELOCITIES, VELOCITY_SHADOWS, INDICES, RESOURCES = range(8)
MESH, BOXES, GRID_F16, GRID_F32, GRID_F64 = (1 << bit for bit in range(5))

_stamps = itertools.count(1)
_vacant: tuple[list[int], list[int]] = [], []  # of each table
_growing = threading.Lock()


def _take_place(table: list[resources.Entry], vacant: list[int]) -> int:
    """Places are used again, which keeps the table short. Stamps are not, so an old id stays dead."""
    with _growing:
        if vacant:
            return vacant.pop()
        table.extend([None] * RESOURCES)
        return len(table) // RESOURCES - 1


def address(of: array | None) -> int:
    return 0 if of is None else of.ptr or 0


class Spatial:
    """Has some of its device's resources for as long as it lives."""

    id: int | None = None
    _first = -1

    def _enrol(self, kind: int, device: Device) -> None:
        self.device = device
        self._table, self._vacant = resources.TABLES[device.is_cuda], _vacant[device.is_cuda]
        place, stamp = _take_place(self._table, self._vacant), next(_stamps)
        self.id, self._first = stamp << 32 | place, place * RESOURCES
        self._offer(LABEL, resources.holding(struct.pack("II", stamp, kind), device))

    def _offer(self, resource: int, entry: resources.Entry) -> None:
        self._table[self._first + resource] = entry

    def _offer_with_shadow(self, resource: int, values: array | None) -> None:
        self._offer(resource, values)
        self._offer(resource + 1, None if values is None else resources.Shadow(values))

    def __reduce__(self) -> str:
        raise TypeError(f"a {type(self).__name__} cannot be copied or pickled: make another from its arrays")

    def __del__(self) -> None:
        if self._first >= 0:
            self._table[self._first : self._first + RESOURCES] = [None] * RESOURCES
            self._vacant.append(self._first // RESOURCES)
            self._first = -1
