"""The sRGB transfer curve of IEC 61966-2-1. Without `clip` it continues past 1, and is odd."""

from typing import Any

from backlight import jit as dr

__all__ = ["linear_to_srgb", "srgb_to_linear"]


def srgb_to_linear(x: Any, clip: bool = True) -> Any:
    """Decodes sRGB values, clipped to [0, 1] unless `clip` is false."""
    x = dr.clip(x, 0, 1) if clip else x
    curve = dr.power((abs(x) + 0.055) / 1.055, 2.4)
    return dr.select(abs(x) <= 0.04045, x / 12.92, dr.select(x < 0, -curve, curve))


def linear_to_srgb(x: Any, clip: bool = True) -> Any:
    """Encodes linear values, clipped to [0, 1] unless `clip` is false."""
    x = dr.clip(x, 0, 1) if clip else x
    curve = 1.055 * dr.power(dr.maximum(abs(x), 0.0031308), 1 / 2.4) - 0.055
    return dr.select(abs(x) <= 0.0031308, x * 12.92, dr.select(x < 0, -curve, curve))
