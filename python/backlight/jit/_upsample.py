"""Enlarging tensors and textures."""

import operator
from collections.abc import Sequence
from typing import Any

from backlight import jit as dr

from ._layout import Shape
from ._texture import Texture
from ._views import axes_of, like, view

__all__ = ["upsample"]


def _larger_shape(old: Shape, shape: Any, scale_factor: Any) -> Shape:
    if (shape is None) == (scale_factor is None):
        raise TypeError("upsample(): give exactly one of shape and scale_factor")
    name, given = ("scale_factor", scale_factor) if shape is None else ("shape", shape)
    if not isinstance(given, Sequence):
        raise TypeError(f"upsample(): unsupported {name} type {type(given).__name__}; it must be a sequence")
    if len(given) > len(old):
        raise TypeError(f"upsample(): invalid {name} size: {len(given)} entries for {len(old)} axes")
    if not all(isinstance(entry, int) for entry in given):
        raise TypeError(f"upsample(): {name} must contain integer values, unlike {given}")
    if min(given, default=1) < 1:
        raise TypeError(f"upsample(): the entries of {name} must be greater than 0, unlike {given}")
    new = (*(map(operator.mul, given, old) if shape is None else given), *old[len(given) :])
    if any(map(operator.lt, new, old)):
        raise TypeError(f"upsample(): the new shape {new} must be larger than {old}, or equal to it")
    return new


def _upsample_tensor(tensor: Any, shape: Shape) -> Any:
    axes: list[tuple[int, int]] = []
    for new, (old, stride) in zip(shape, axes_of(tensor.shape), strict=True):
        if old == 0 or new % old:
            raise TypeError(f"upsample(): the sizes {shape} must be multiples of {tensor.shape}")
        axes += [(old, stride), (new // old, 0)]
    return like(tensor, view(tensor.array, axes), shape)


def _upsample_texture(texture: Texture, shape: Shape) -> Any:
    data = texture.value()
    if shape[-1] != texture.channel_count() or not dr.is_float_v(data):
        raise TypeError("upsample(): a texture must hold floats, and keeps its number of channels")
    if not dr.is_jit_v(data):
        raise TypeError("upsample(): scalar textures are not supported; resample the tensor")
    real = type(data) if dr.itemsize_v(data) == 8 else dr.float32_array_t(type(data))
    centres = [(dr.arange(real, size) + 0.5) / size for size in shape[:-1]]
    grid = dr.meshgrid(*centres, indexing="ij")[::-1] if len(centres) > 1 else centres
    tensor = like(texture.tensor(), dr.ravel(texture.eval(grid)), shape)
    return type(texture)(tensor, texture.use_accel(), False, texture.filter_mode(), texture.wrap_mode())


def upsample(t: Any, shape: Sequence[int] | None = None, scale_factor: Sequence[int] | None = None) -> Any:
    """A tensor enlarged by repeating entries, or a texture by its filter. Last axes may be left out."""
    if isinstance(t, Texture):
        return _upsample_texture(t, _larger_shape(t.shape, shape, scale_factor))
    if not dr.is_tensor_v(t):
        raise TypeError(
            f"upsample(): unsupported input type {type(t).__name__}; it takes tensors and textures"
        )
    return _upsample_tensor(t, _larger_shape(tuple(t.shape), shape, scale_factor))
