"""Shortcuts for showing and saving pictures, and other names for the main functions."""

import os
from typing import Any

from ._exports import exported
from ._imaging import Bitmap
from ._imaging import cornell_box as cornell_box
from ._imaging.layout import PixelFormat, Type
from ._variants import variant_context as variant_context

scoped_set_variant = variant_context


def convert_to_bitmap(data: Any, uint8_srgb: bool = True) -> Bitmap:
    """A tensor, array or bitmap as a bitmap: by default as 8-bit sRGB without alpha, ready to be shown."""
    bitmap = data if isinstance(data, Bitmap) else Bitmap(data)
    return bitmap.convert(PixelFormat.RGB, Type.UInt8, True) if uint8_srgb else bitmap


def write_bitmap(filename: Any, data: Any, write_async: bool = True, quality: int = -1) -> None:
    """Saves a picture. The file is whole on return, with or without `write_async`."""
    for_display = os.fsdecode(filename).lower().endswith((".png", ".jpg", ".jpeg"))
    convert_to_bitmap(data, for_display).write(filename, quality=quality)


def __getattr__(name: str) -> Any:
    if name in ("SceneParameters", "render", "traverse"):
        return exported(name)
    raise AttributeError(f"Backlight does not support mitsuba.util.{name}")
