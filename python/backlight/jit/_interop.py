"""Values for NumPy, PyTorch and JAX. Gradients cross only through `wrap`.

A flat array or a tensor lends its memory. What is written there reaches that array until it is next used,
and never reaches its copies or pending work. From the card, a library that cannot use it gets a download.
"""

from typing import Any

from .. import _cuda, _native
from ._spec import Kind

__all__: list[str] = []

_CPU = (_cuda.DLPACK_CPU, 0)
_PROTOCOLS = ("__dlpack__", "__array__", "__array_interface__", "__cuda_array_interface__")


def is_foreign(value: object) -> bool:
    """Whether `import_flat` takes it."""
    if isinstance(value, Exports | type):
        return False
    return isinstance(value, memoryview) or any(hasattr(value, name) for name in _PROTOCOLS)


def _entries(array: Any) -> tuple[_native.Flat, tuple[int, ...]]:
    if isinstance(array, _native.Flat):
        return array, (len(array),)
    if array._spec.kind is Kind.TENSOR:
        return array.array, array.shape
    from ._layout import row_major

    return row_major(array._flat, array)


def _is_on_card(array: Any) -> bool:
    return bool(array._spec.jit) and _native.is_on_card(array._flat)


def _lends_card(array: Any) -> bool:
    """The parts of complex numbers are joined on the host."""
    return _is_on_card(array) and array._spec.kind is not Kind.COMPLEX


def _device(on_card: bool) -> tuple[int, int]:
    return (_cuda.DLPACK_CUDA, _native.cuda_ordinal()) if on_card else _CPU


def _view(array: Any, writable: bool, on_card: bool = False) -> Any:
    """On the host, it has the buffer protocol."""
    view = _native.export(*_entries(array), writable, on_card)
    if array._spec.kind is not Kind.COMPLEX:
        return view
    import numpy

    parts = numpy.asarray(view)
    joined = numpy.empty(parts.shape[1:], numpy.result_type(parts, numpy.complex64))
    joined.real, joined.imag = parts
    return joined


class _Loan:
    """The DLPack protocol, for a view."""

    def __init__(self, array: Any, writable: bool, on_card: bool) -> None:
        self._view, self._on_card = _view(array, writable, on_card), on_card

    def capsule(self, stream: Any, versioned: bool = False, copied: bool = False) -> Any:
        if not isinstance(self._view, _native.View):
            return self._view.__dlpack__()
        stream = _cuda.hand_over(stream) if self._on_card else _cuda.NO_STREAM
        return self._view.capsule(stream, versioned, copied)

    def __dlpack__(self, stream: Any = None, **options: Any) -> Any:
        return self.capsule(stream)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _device(self._on_card)


def _jax_has_card() -> bool:
    import jax

    try:
        return bool(jax.devices("cuda"))
    except RuntimeError:
        return False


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

        return torch.from_dlpack(_Loan(self, True, _lends_card(self) and torch.cuda.is_available()))

    def jax(self) -> Any:
        import jax.dlpack

        return jax.dlpack.from_dlpack(_Loan(self, False, _lends_card(self) and _jax_has_card()))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        import numpy

        if copy is False and _is_on_card(self):
            raise ValueError("an array on the card cannot reach NumPy without a copy")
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
        own = self.__dlpack_device__()
        wanted = own if dl_device is None else tuple(dl_device)
        if wanted not in (own, _CPU):
            raise BufferError(f"the array is on DLPack's device {own}, and cannot be lent on {wanted}")
        if wanted == _CPU and stream not in (None, _cuda.NO_STREAM):
            raise BufferError("the CPU's memory has no stream")
        downloads = wanted == _CPU and _is_on_card(self)
        if downloads and copy is False:
            raise BufferError("an array on the card cannot reach the CPU without a copy")
        # A second cell shares the memory, so lending it for writing copies.
        cls: Any = type(self)
        loan = _Loan(cls(self) if copy else self, True, wanted != _CPU)
        return loan.capsule(stream, max_version is not None and max_version[0] >= 1, bool(copy) or downloads)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _device(_lends_card(self))
