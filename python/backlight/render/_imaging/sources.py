"""The pixels of an array of any library."""

from typing import Any

from ... import jit as dr
from ...jit import scalar
from .layout import Type

_FAMILIES = {"bhilqn": "Int", "BHILQN": "UInt", "efd": "Float"}


def _view_of(source: Any) -> memoryview:
    if dr.is_array_v(source):
        if not dr.is_tensor_v(source):
            raise TypeError(f"a bitmap is made from a tensor, not from a {type(source).__name__}")
        view: memoryview = dr.detach(source).memview()
        return view
    try:
        return memoryview(source)
    except TypeError:
        if hasattr(source, "detach"):
            source = source.detach().cpu()
    if isinstance(source, list | tuple):
        return _view_of(scalar.TensorXf(source))
    if not hasattr(source, "__array__") and not hasattr(source, "__array_interface__"):
        if hasattr(source, "__dlpack__"):
            return _view_of(scalar.TensorXf(source))
        raise TypeError(f"a bitmap cannot be made from a {type(source).__name__}")
    import numpy

    return numpy.asarray(source).data


def array_pixels(source: Any) -> tuple[bytearray, Type, tuple[int, ...]]:
    """A row-major copy, its type, and its height, width and channels."""
    with _view_of(source) as view:
        shape, code = view.shape or (), view.format.lstrip("@=<")
        family = next((name for codes, name in _FAMILIES.items() if code in codes), None)
        if len(shape) not in (2, 3):
            raise TypeError(f"a bitmap needs an array of two or three dimensions, not of shape {shape}")
        if family is None or view.itemsize > 8:
            raise TypeError(
                f"a bitmap needs little-endian integers or floats, not the format {view.format!r}"
            )
        return bytearray(view), Type[f"{family}{8 * view.itemsize}"], (*shape, 1)[:3]
