"""Bitmaps, filters and films."""

from .bitmap import Bitmap
from .block import ImageBlock
from .cornell import cornell_box
from .film import Film
from .layout import FilterBoundaryCondition, Struct
from .rfilter import ReconstructionFilter
from .streams import FileStream, MemoryStream

__all__ = [
    "Bitmap", "FileStream", "Film", "FilterBoundaryCondition", "ImageBlock", "MemoryStream",
    "ReconstructionFilter", "Struct", "cornell_box",
]  # fmt: skip
