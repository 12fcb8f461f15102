"""Values to and from NumPy, PyTorch and JAX. Gradients cross only through `wrap`.

A flat array or a tensor lends its memory. What is written there reaches that array until it is next used,
and never reaches its copies or pending work. Foreign memory is always copied.
"""

import sys
import warnings
from typing import Any, TypeVar

from .. import _native
from ._spec import Kind

__all__: list[str] = []

_F = TypeVar("_F", bound=_native.Flat)
_CPU = (1, 0)  # DLPack's device
_PROTOCOLS = ("__dlpack__", "__array__", "__array_interface__")


def is_foreign(value: object) -> bool:
    """Whether `import_flat` takes it."""
    if isinstance(value, Exports | type):
        return False
    return isinstance(value, memoryview) or any(hasattr(value, name) for name in _PROTOCOLS)


def _without_gradient(tensor: Any) -> Any:
    """Within an autograd function's own `forward`, or under `no_grad`, there is none to lose."""
    torch = sys.modules.get("torch")
    if torch is None or torch.is_grad_enabled():
        warnings.warn("converting this tensor loses its gradient: use wrap(), or detach() it", stacklevel=2)
    return tensor.detach()


def import_flat(cls: type[_F], value: Any) -> tuple[_F, tuple[int, ...]]:
    """A row-major copy, and the shape. Complex numbers get a first axis of two parts."""
    if getattr(value, "requires_grad", False):
        value = _without_gradient(value)
    if _is_complex(getattr(value, "dtype", None)):
        import numpy

        value = numpy.stack([numpy.asarray(value).real, numpy.asarray(value).imag])
    elif not isinstance(value, memoryview) and not hasattr(value, "__dlpack__"):
        import numpy

        value = numpy.asarray(value)
    elif hasattr(value, "resolve_neg"):
        value = value.resolve_neg()  # PyTorch may keep the sign outside the memory
    return _native.from_buffer(cls, value)


def _is_complex(dtype: object) -> bool:
    return getattr(dtype, "kind", None) == "c" or getattr(dtype, "is_complex", False) is True


def _entries(array: Any) -> tuple[_native.Flat, tuple[int, ...]]:
    if isinstance(array, _native.Flat):
        return array, (len(array),)
    if array._spec.kind is Kind.TENSOR:
        return array.array, array.shape
    from ._layout import row_major

    return row_major(array._flat, array)


def _view(array: Any, writable: bool) -> Any:
    """Something that has the buffer protocol."""
    view = _native.export(*_entries(array), writable)
    if array._spec.kind is not Kind.COMPLEX:
        return view
    import numpy

    parts = numpy.asarray(view)
    joined = numpy.empty(parts.shape[1:], numpy.result_type(parts, numpy.complex64))
    joined.real, joined.imag = parts
    return joined


class _Loan:
    """The DLPack protocol, for a view."""

    def __init__(self, view: Any) -> None:
        self.view = view

    def __dlpack__(self, **options: Any) -> Any:
        if isinstance(self.view, _native.View):
            return self.view.capsule()
        return self.view.__dlpack__()

    def __dlpack_device__(self) -> tuple[int, int]:
        return _CPU


class Exports:
    """The methods by which other libraries read an array."""

    __slots__ = ()

    def memview(self) -> memoryview:
        return memoryview(_view(self, True))

    def numpy(self) -> Any:
        return self.__array__()

    to_numpy = numpy

    def torch(self) -> Any:
        import torch

        return torch.from_dlpack(_Loan(_view(self, True)))

    def jax(self) -> Any:
        import jax.dlpack

        return jax.dlpack.from_dlpack(_Loan(_view(self, False)))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        import numpy

        if copy:
            return numpy.array(_view(self, False), dtype)
        lent = numpy.asarray(_view(self, True))
        if copy is False and dtype is not None and lent.dtype != dtype:
            raise ValueError(f"an array of {lent.dtype} cannot become {dtype} without a copy")
        return numpy.asarray(lent, dtype)

    def __dlpack__(
        self,
        *,
        stream: Any = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        if stream not in (None, -1) or (dl_device is not None and tuple(dl_device) != _CPU):
            raise BufferError("arrays are in the CPU's memory, and have no stream")
        # A second cell shares the memory, so lending it for writing copies.
        cls: Any = type(self)
        return _Loan(_view(cls(self) if copy else self, True)).__dlpack__()

    def __dlpack_device__(self) -> tuple[int, int]:
        return _CPU
