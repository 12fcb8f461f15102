"""A view of an array that picks the indices of any of its axes from lists."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._types import Type, canonical, int32, name_of
from .array import array
from .base import Array, OfRank
from .devices import CPU, DeviceLike, check_same_device, get_device
from .elements import MOST_AXES, Data


class indexedarray(Array):
    _indexed = True

    def __init__(
        self,
        data: Any = None,
        indices: array | Sequence[array | None] | None = None,
        dtype: Type = None,
        ndim: Any = None,
    ) -> None:
        lists = [] if indices is None else list(indices) if isinstance(indices, list | tuple) else [indices]
        self.data = data
        self.indices: list[Any] = lists + [None] * (MOST_AXES - len(lists))
        if data is None:
            self._annotate(Any if dtype is None else dtype, ndim)
            return
        _check(data, lists, dtype, ndim)
        pairs = zip(data.shape, self.indices, strict=False)
        self._describe(data.dtype, tuple(size if picked is None else len(picked) for size, picked in pairs))
        self.device = data.device

    @property
    def requires_grad(self) -> bool:
        return self.data is not None and self.data.requires_grad

    @property
    def grad(self) -> "indexedarray | None":
        return indexedarray(self.data.grad, self.indices[: self.ndim]) if self.requires_grad else None

    def _key(self) -> tuple[Data, ...]:
        """For NumPy."""
        pairs = zip(self.shape, self.indices, strict=False)
        return np.ix_(*(np.arange(size) if picked is None else picked.numpy() for size, picked in pairs))

    def numpy(self) -> Data:
        """A copy."""
        if self.device is not CPU:
            from .transfers import download

            return download(self)
        picked: Data = self.data._data[self._key()]
        return picked

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Data:
        return np.asarray(self.numpy(), dtype)

    def to(self, device: DeviceLike) -> "indexedarray":
        """Only the picked elements move."""
        from .creation import clone

        if not self.device or get_device(device) is self.device:
            return self
        return indexedarray(clone(self, get_device(device)))


def _check(data: Any, lists: list[Any], dtype: Type, ndim: Any) -> None:
    if not isinstance(data, array):
        raise ValueError("Indexed array data must be a Warp array")
    if dtype is not None and canonical(dtype) is not data.dtype:
        raise ValueError(f"the dtype {name_of(dtype)} is not that of {data!r}")
    if ndim not in (None, data.ndim) or len(lists) > data.ndim:
        raise ValueError(f"{max(ndim or 0, len(lists))} dimensions do not fit {data!r}")
    for picked in lists:
        fits = (
            isinstance(picked, array) and picked.ndim == 1 and picked.dtype is int32 and picked.is_contiguous
        )
        if picked is not None and not fits:
            raise ValueError(f"indices must be a contiguous one-dimensional array of int32, not {picked!r}")
    check_same_device("An indexed array's data and indices", data, *lists)


indexedarray1d, indexedarray2d, indexedarray3d, indexedarray4d = (
    OfRank(indexedarray, ndim) for ndim in (1, 2, 3, 4)
)
