"""The projections of the built-in cameras, as transforms."""

from typing import Any

from .._types import types

__all__ = ["orthographic_projection", "perspective_projection"]


def _to_crop(film_size: Any, crop_size: Any, crop_offset: Any) -> Any:
    """From a view whose x runs from 1 to -1 across the film, to [0, 1]² across the crop window."""
    (width, height), (across, down), (left, top) = film_size, crop_size, crop_offset
    middle = [(width / 2 - left) / across, (height / 2 - top) / down, 0]
    return types.Transform4f.translate(middle).scale([-width / 2 / across, -width / 2 / down, 1])


def perspective_projection(
    film_size: Any, crop_size: Any, crop_offset: Any, fov_x: Any, near_clip: Any, far_clip: Any
) -> Any:
    """From a camera's space to the unit cube of its crop window and depth."""
    return _to_crop(film_size, crop_size, crop_offset).perspective(fov_x, near_clip, far_clip)


def orthographic_projection(
    film_size: Any, crop_size: Any, crop_offset: Any, near_clip: Any, far_clip: Any
) -> Any:
    return _to_crop(film_size, crop_size, crop_offset).orthographic(near_clip, far_clip)
