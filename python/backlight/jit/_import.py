"""Values from NumPy, PyTorch, JAX and their like. Their memory is always copied."""

import math
import sys
import warnings
from typing import Any, TypeVar

from .. import _cuda, _native, jit
from ._enums import JitBackend
from ._spec import ELEMENTS, Kind, Spec

__all__: list[str] = []

_F = TypeVar("_F", bound=_native.Flat)


def _without_gradient(tensor: Any) -> Any:
    """Within an autograd function's own `forward`, or under `no_grad`, there is none to lose."""
    if not hasattr(tensor, "detach"):  # a kernel's array
        warnings.warn("converting this array loses its gradient: use as_jit(), or to_jit()", stacklevel=2)
        return tensor
    torch = sys.modules.get("torch")
    if torch is None or torch.is_grad_enabled():
        warnings.warn("converting this tensor loses its gradient: use wrap(), or detach() it", stacklevel=2)
    return tensor.detach()


def is_on_card(value: Any) -> bool:
    if hasattr(value, "__dlpack_device__"):
        return bool(value.__dlpack_device__()[0] == _cuda.DLPACK_CUDA)
    return hasattr(value, "__cuda_array_interface__")


def import_flat(cls: type[_F], value: Any) -> tuple[_F, tuple[int, ...]]:
    """A row-major copy, and the shape. Complex numbers get a first axis of two parts."""
    if getattr(value, "requires_grad", False):
        value = _without_gradient(value)
    if hasattr(value, "resolve_neg"):
        value = value.resolve_neg()  # PyTorch may keep the sign outside the memory
    if is_on_card(value):
        return _import_from_card(cls, value)
    if _is_complex(value):
        import numpy

        value = numpy.stack([numpy.asarray(value).real, numpy.asarray(value).imag])
    elif not isinstance(value, memoryview) and not hasattr(value, "__dlpack__"):
        import numpy

        value = numpy.asarray(value)
    return _native.from_buffer(cls, value)


def _is_complex(value: object) -> bool:
    dtype = getattr(value, "dtype", None)
    return getattr(dtype, "kind", None) == "c" or getattr(dtype, "is_complex", False) is True


def _import_from_card(cls: type[_F], value: Any) -> tuple[_F, tuple[int, ...]]:
    if not _cuda.available():
        raise TypeError(f"the array is on a card; move it to the CPU first ({_cuda.why_unavailable()})")
    if _is_complex(value):
        (real, shape), (imaginary, _) = import_flat(cls, value.real), import_flat(cls, value.imag)
        return jit.concat([real, imaginary]), (2, *shape)
    if hasattr(value, "__dlpack__"):
        return _native.from_buffer(cls, value.__dlpack__(stream=_native.cuda_stream()), True)
    return _import_interface(cls, value.__cuda_array_interface__)


def _element_class(typestr: str) -> Any:
    import numpy

    from ._classes import array_type

    dtype = numpy.dtype(typestr)
    for vartype, element in ELEMENTS.items():
        if element.dtype == dtype.name and dtype.isnative:
            return array_type(Spec(Kind.FLAT, (), vartype, JitBackend.CUDA, False))
    raise TypeError(f"arrays cannot hold the format {typestr!r}")


def _import_interface(cls: type[_F], interface: dict[str, Any]) -> tuple[_F, tuple[int, ...]]:
    if interface.get("mask") is not None:
        raise TypeError("an array with a mask is not supported")
    element, shape = _element_class(interface["typestr"]), tuple(interface["shape"])
    width = int(interface["typestr"][2:])
    strides = interface.get("strides") or [width * math.prod(shape[i + 1 :]) for i in range(len(shape))]
    if interface.get("stream"):
        _native.cuda_wait_for(interface["stream"])
    elif interface["version"] < 3:  # it could not name one
        _native.cuda_synchronise_context()
    return _native.from_card(cls, element, interface["data"][0], shape, tuple(strides))
