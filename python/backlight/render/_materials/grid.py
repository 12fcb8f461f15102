"""Voxels in memory and in .vol files, and figures about a tensor of texels or voxels."""

import os
from typing import Any

from ... import _native
from ... import jit as dr
from .._core.struct import describe
from .._objects import Object, file_resolver
from .._types import SCALAR, family_of, types

_UNIT_CUBE = (0.0, 0.0, 0.0, 1.0, 1.0, 1.0)


def largest(values: Any) -> float:
    return float(dr.slice(dr.max(dr.ravel(dr.detach(values)))))


def mean_number(tensor: Any) -> Any:
    """The mean of what `eval_1` gives. The last axis is the channels."""
    channels = [dr.mean(tensor[..., k].array) for k in range(tensor.shape[-1])]
    return types.luminance(types.Color3f(channels)) if len(channels) == 3 else sum(channels) / len(channels)


class VolumeGrid(Object):
    """From a file, or a copy of an array whose axes are z, y, x and perhaps channels. NumPy can view it."""

    def __init__(self, array: Any = None, compute_max: bool = True, *, path: Any = None) -> None:
        if path is not None or isinstance(array, (str, os.PathLike)):
            found = file_resolver().resolve(array if path is None else path)
            self._shape, self._box, self._memory = _native.read_grid(os.fsencode(found))
        else:
            tensor = family_of("llvm").TensorXf(array)
            if tensor.ndim not in (3, 4) or 0 in tensor.shape:
                raise TypeError(
                    f"a grid has 3 or 4 axes, none of them empty, and not the shape {tensor.shape}"
                )
            self._shape, self._box, self._memory = (
                (*tensor.shape, 1)[:4],
                _UNIT_CUBE,
                bytearray(tensor.array.memview()),
            )
        count, voxels = self.channel_count(), self._texels()
        self._maxima = [largest(voxels[..., k]) for k in range(count)] if compute_max else [0.0] * count
        self._max = max(self._maxima)

    def _texels(self, raw: bool = True) -> Any:
        """What a `gridvolume` takes."""
        family = family_of("llvm")
        return family.TensorXf(family.Float(memoryview(self._memory).cast("f")), self._shape)

    @property
    def __array_interface__(self) -> dict[str, Any]:
        shape = self._shape[:3] if self.channel_count() == 1 else self._shape
        return {"shape": shape, "typestr": "<f4", "data": self._memory, "version": 3}

    def write(self, path: Any) -> None:
        _native.write_grid(os.fsencode(path), (self._shape, self._box, self._memory))

    def size(self) -> Any:
        return SCALAR.Vector3u(self._shape[2::-1])

    def channel_count(self) -> int:
        return self._shape[3]

    def bytes_per_voxel(self) -> int:
        return 4 * self.channel_count()

    def buffer_size(self) -> int:
        return len(self._memory)

    def max(self) -> float:
        return self._max

    def set_max(self, value: float) -> None:
        self._max = value

    def max_per_channel(self) -> list[float]:
        return [*self._maxima]

    def set_max_per_channel(self, values: list[float]) -> None:
        self._maxima = [*values]

    def to_string(self) -> str:
        return describe("VolumeGrid", size=self.size(), channels=self.channel_count(), max=self._max)
