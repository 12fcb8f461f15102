"""Arrays of one to four dimensions. Their memory never moves, and NumPy describes it, also on the card."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from ..._cuda import DLPACK_CUDA
from .._types import Type, canonical, name_of
from . import elements, exchange, remote, sources
from .base import Array, OfRank
from .devices import CPU, Device, DeviceLike, get_device
from .elements import Data, dense_strides, shape_from
from .remote import Remote
from .snapshots import Span


class array(Array):
    _data: Any  # NumPy's, or on the card a Remote
    _span: Span = (0, 0)
    _grad: "array | None" = None
    _retain_grad = False
    ptr: int | None = None
    is_transposed = False

    def __init__(
        self,
        data: Any = None,
        dtype: Type = Any,
        shape: Any = None,
        strides: Any = None,
        ptr: int | None = None,
        capacity: int | None = None,
        device: DeviceLike = None,
        pinned: bool = False,
        copy: bool = True,
        deleter: Callable[[int, int], None] | None = None,
        ndim: Any = None,
        grad: "array | None" = None,
        requires_grad: bool = False,
        retain_grad: bool = False,
    ) -> None:
        if data is None and shape is None and ptr is None:
            self._annotate(dtype, ndim)
            self.strides = self.shape
            return
        if data is not None and ptr is not None:
            raise RuntimeError("Can only construct arrays with either `data` or `ptr` arguments, not both")
        dtype, shape = canonical(dtype), None if shape is None else shape_from(shape)
        if data is not None:
            self._adopt(*sources.from_data(data, dtype, shape, copy, device))
        else:
            self._adopt(
                sources.from_shape(dtype, shape, strides, ptr, capacity, deleter, get_device(device)), dtype
            )
        self.pinned = pinned and self.device is CPU
        if grad is not None:
            self.grad = grad
        elif requires_grad:
            self.requires_grad = True
        self.retain_grad = retain_grad

    def _adopt(self, data: Data | Remote, dtype: Type) -> None:
        ndim, size = data.ndim - len(elements.form_of(dtype)[1]), dtype._layout_.size
        self._describe(dtype, data.shape[:ndim])
        self._data, self.strides = data, data.strides[:ndim]
        self.device = data.device if type(data) is Remote else CPU
        self.is_contiguous = data.flags.c_contiguous
        if self.is_contiguous:  # NumPy leaves the strides of short axes to chance
            self.strides = dense_strides(self.shape, size)
        if data.size:
            self.ptr = data.ctypes.data
            low, high = (
                (0, data.nbytes) if self.is_contiguous else elements.reach(self.shape, self.strides, size)
            )
            self._span = self.ptr + low, self.ptr + high

    @staticmethod
    def _over(data: Data | Remote, dtype: Type) -> "array":
        made = array.__new__(array)
        made._adopt(data, dtype)
        return made

    def _view(self, change: Callable[[Data], Data], dtype: Type = None) -> "array":
        """The same memory seen otherwise, and the same for the gradient."""
        made = array._over(remote.viewed(self._data, change), dtype or self.dtype)
        if self._grad is not None:
            made._grad, made._retain_grad = self._grad._view(change, dtype), self._retain_grad
        return made

    def _scalars(self) -> "array":
        """All the components in one run."""
        if not self.is_contiguous and self._data.ndim > 1:
            raise RuntimeError(f"the components of {self!r} are not one run, since it is not contiguous")
        return self._view(
            lambda data: data if data.ndim == 1 else data.reshape(-1), self.dtype._wp_scalar_type_
        )

    def _zeros_alike(self) -> "array":
        """With the same strides too."""
        return array._over(
            remote.allocate(get_device(self.device), self.dtype, self.shape, self.strides), self.dtype
        )

    @property
    def capacity(self) -> int:
        return self._span[1] - self._span[0]

    # --- Gradients ---

    @property
    def grad(self) -> Any:
        return self._grad

    @grad.setter
    def grad(self, grad: "array | None") -> None:
        if grad is not None:
            self._check_gradient(grad)
        self._grad = grad

    def _check_gradient(self, grad: "array", alike: tuple[str, ...] = ("dtype", "shape", "strides")) -> None:
        if not isinstance(grad, array):
            raise TypeError(f"a gradient must be an array, not {type(grad).__name__}")
        for name in (*alike, "device"):
            own, given = getattr(self, name), getattr(grad, name)
            if own != given:
                wanted = f"expected {name} {name_of(own)}, got {name_of(given)}"
                raise ValueError(f"The given gradient array is incompatible: {wanted}")

    @property
    def requires_grad(self) -> bool:
        return self._grad is not None

    @requires_grad.setter
    def requires_grad(self, wanted: bool) -> None:
        if not wanted:
            self._grad, self._retain_grad = None, False
        elif self._grad is None:
            self._grad = self._zeros_alike()

    @property
    def retain_grad(self) -> bool:
        """Whether the gradient outlasts the adjoint of the launch that wrote this array."""
        return self._retain_grad

    @retain_grad.setter
    def retain_grad(self, wanted: bool) -> None:
        if wanted and self._grad is None:
            raise ValueError("retain_grad=True requires requires_grad=True")
        self._retain_grad = wanted

    # --- Views ---

    def __getitem__(self, key: Any) -> Any:
        keys = key if isinstance(key, tuple) else (key,)
        if len(keys) > self.ndim:
            raise IndexError(f"{len(keys)} indices are too many for an array of {self.ndim} dimensions")
        kept = [each for each in keys if isinstance(each, slice | array)]
        if not kept and len(keys) == self.ndim:
            raise RuntimeError("Item indexing is not supported on wp.array objects; use .numpy()")
        plain = tuple(
            slice(None) if isinstance(k, array) else k if isinstance(k, slice) else operator.index(k)
            for k in keys
        )
        view = self._view(lambda data: data[plain])
        if not any(isinstance(each, array) for each in kept):
            return view
        from .indexed import indexedarray

        return indexedarray(view, [each if isinstance(each, array) else None for each in kept])

    def reshape(self, shape: Any) -> "array":
        if not self.is_contiguous:
            raise RuntimeError("Reshaping non-contiguous arrays is unsupported.")
        sizes = tuple(shape) if hasattr(shape, "__len__") else (shape,)
        shape_from([abs(size) for size in sizes])
        inner = self._data.shape[self.ndim :]
        try:
            return self._view(lambda data: data.reshape(sizes + inner))
        except ValueError:
            raise RuntimeError(f"cannot reshape an array of shape {self.shape} to {sizes}") from None

    def flatten(self) -> "array":
        return self if self.ndim == 1 else self.reshape(self.size)

    def transpose(self, axes: Any = None) -> "array":
        order = tuple(reversed(range(self.ndim)) if axes is None else axes)
        if sorted(order) != list(range(self.ndim)):
            raise RuntimeError(f"{order} is not an order of the {self.ndim} axes")
        view = self._view(lambda data: data.transpose(*order, *range(self.ndim, data.ndim)))
        view.is_transposed = not self.is_transposed
        return view

    def view(self, dtype: Type) -> "array":
        """The same bytes as elements of equal size, or with components as axes, or the reverse."""
        dtype = canonical(dtype)
        base, inner = elements.form_of(dtype)
        own_base, own_inner = elements.form_of(self.dtype)
        if dtype._layout_.size == self.dtype._layout_.size:
            if self.device is not CPU:
                remote.check_alignment(self.ptr or 0, dtype)
            return self._view(
                lambda data: elements.relaid(data, dtype, self.ndim, data.flags.writeable), dtype
            )
        splits = not inner and self._data.ndim <= elements.MOST_AXES
        joins = not own_inner and len(inner) > 0 and self.shape[-len(inner) :] == inner
        if base == own_base and (splits or (joins and elements.is_usable(self._data, dtype))):
            return self._view(lambda data: data[None] if data.ndim == len(inner) else data, dtype)
        raise TypeError(
            f"{self!r} cannot be viewed as {name_of(dtype)}: the sizes of the elements do not fit"
        )

    def to(self, device: DeviceLike, requires_grad: bool | None = None) -> "array":
        """The array itself if it is there, or else a copy that a tape records."""
        from .creation import clone

        if not self.device or get_device(device) is self.device:
            return self
        return clone(self, get_device(device), requires_grad)

    # --- Other libraries ---

    def numpy(self) -> Data:
        """Shares the CPU's memory, and copies the card's."""
        if self.device is CPU:
            shared: Data = self._data.view()
            return shared
        from .transfers import download

        return download(self) if self.device else np.empty(self.shape)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Data:
        if copy is False and self.device and self.device.is_cuda:
            raise ValueError("an array on the card cannot become NumPy's without a copy")
        return np.array(self.numpy(), dtype) if copy else np.asarray(self.numpy(), dtype)

    @property
    def __array_interface__(self) -> Any:
        if self.device is not CPU or elements.is_struct(self.dtype):  # its padding would become fields
            raise AttributeError("an array of structs, or on the card, reaches NumPy through __array__")
        return self._data.__array_interface__

    @property
    def __cuda_array_interface__(self) -> Any:
        if not self.device or self.device is CPU:
            raise AttributeError(f"__cuda_array_interface__ is not supported because device is {self.device}")
        return exchange.to_interface(self._data)

    def __dlpack__(self, stream: Any = None, **options: Any) -> Any:
        if self.device is CPU:
            if stream not in (None, -1):
                raise TypeError("DLPack stream must be None or -1 for CPU device")
            return self._data.__dlpack__(**options)
        if options.get("dl_device") not in (None, self.__dlpack_device__()):
            raise BufferError(f"the array is on '{self.device}'; move it with to()")
        given = array(self, device=self.device) if options.get("copy") else self
        return exchange.to_capsule(given._data, stream)

    def __dlpack_device__(self) -> Any:
        if not self.device:
            raise RuntimeError("Array has no device assigned")
        return self._data.__dlpack_device__() if self.device is CPU else (DLPACK_CUDA, self.device.ordinal)

    def __reduce__(self) -> Any:
        if not self.device:
            return array, (None, self.dtype, *[None] * 8, self.ndim)
        grad = None if self._grad is None else array(self._grad, device=self.device)
        sample = None if self.dtype._family_ == "scalar" else self.dtype()
        return _restored, (self.numpy(), sample, self.device), {"_grad": grad}


def _restored(data: Data, sample: Any, device: Device = CPU) -> array:
    """An element stands for its type, since `pickle` cannot find a class that was made on demand."""
    return array(data, Any if sample is None else type(sample), device=device)


array1d, array2d, array3d, array4d = (OfRank(array, ndim) for ndim in (1, 2, 3, 4))
