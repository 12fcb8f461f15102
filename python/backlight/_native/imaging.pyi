"""Bitmaps, as in <backlight/bitmap.h>, whose enumerations are plain numbers here."""

from collections.abc import Callable
from typing import TypeAlias

_Note: TypeAlias = tuple[str, int, str, bytes]
"""The name, the type, the text, and the numbers as doubles."""

_Pixels: TypeAlias = tuple[bytearray, int, int, int, tuple[str, ...], bool, bool, tuple[_Note, ...]]
"""The data, width, height, component, names, sRGB, premultiplied, and notes."""

def bitmap_read(source: bytes, is_path: bool) -> _Pixels: ...
def bitmap_detect(content: bytes) -> int: ...
def bitmap_convert(target: _Pixels, source: _Pixels) -> None: ...
def bitmap_add(target: _Pixels, source: _Pixels, window: tuple[int, ...]) -> None: ...
def bitmap_resample(
    target: _Pixels,
    source: _Pixels,
    weigh: Callable[[bytes], bytes],
    how: tuple[float, int, int, float, float],
) -> None:
    """`weigh` turns floats that are distances into weights. `how` is the radius, the edges and the bounds."""

def bitmap_write(pixels: _Pixels, path: bytes | None, format: int, quality: int) -> bytes:
    """Without a path it gives the file's content, and otherwise None."""
