"""Volumes: values at the points of space."""

from typing import Any

from .._calls import Reader, call
from .._objects import Object
from .._types import SCALAR, types
from .grid import VolumeGrid, largest, mean_number


class Volume(Object):
    _kind = "volume"

    def _voxels(self) -> Any:
        return self._read("data") if self.class_name() == "gridvolume" else None

    def _call(self, name: str, it: Any, *args: Any, active: Any) -> Reader:
        return call("volume." + name, it.p, *args, on=self, active=active, wavelengths=it.wavelengths)

    def _need_channels(self, method: str, *counts: int) -> None:
        if self.channel_count() not in counts:
            raise RuntimeError(f"a {self.class_name()} of {self.channel_count()} channels has no {method}()")

    def channel_count(self) -> int:
        """0 unless it is a grid."""
        return int(self._read("channels")) if self.class_name() == "gridvolume" else 0

    def eval(self, it: Any, active: Any = True) -> Any:
        self._need_channels("eval", 0, 1, 3)
        return self._call("eval", it, active=active).spectrum()

    def eval_1(self, it: Any, active: Any = True) -> Any:
        return self._call("number", it, active=active).float()

    def eval_3(self, it: Any, active: Any = True) -> Any:
        self._need_channels("eval_3", 0, 3)
        return types.Vector3f(
            self.eval_n(it, active) if self.channel_count() else self._child("value").eval_3(it, active)
        )

    def eval_6(self, it: Any, active: Any = True) -> list[Any]:
        self._need_channels("eval_6", 6)
        return self.eval_n(it, active)

    def eval_n(self, it: Any, active: Any = True) -> list[Any]:
        return [
            self._call("channel", it, channel, active=active).float()
            for channel in range(self.channel_count())
        ]

    def mean(self) -> Any:
        """Of `eval_1`."""
        voxels = self._voxels()
        return self._child("value").mean() if voxels is None else mean_number(voxels)

    def max(self) -> float:
        voxels = self._voxels()
        return float(self._child("value").max()) if voxels is None else largest(voxels)

    def max_per_channel(self) -> list[float]:
        return VolumeGrid(self._voxels()).max_per_channel() if self.channel_count() else []

    def resolution(self) -> Any:
        voxels = self._voxels()
        return SCALAR.Vector3i(1 if voxels is None else voxels.shape[2::-1])

    def bbox(self) -> Any:
        is_grid = self.channel_count() > 0
        placed = self._read("to_local" if is_grid else "to_world", SCALAR.Transform4f)
        to_world, cube, box = (
            placed.inverse() if is_grid else placed,
            SCALAR.BoundingBox3f(0, 1),
            SCALAR.BoundingBox3f(),
        )
        for corner in range(8):
            box.expand(to_world @ cube.corner(corner))
        return box
