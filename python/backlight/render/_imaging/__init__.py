"""Bitmaps, filters and films."""

from .bitmap import Bitmap
from .cornell import cornell_box
from .layout import FilterBoundaryCondition, Struct

__all__ = ["Bitmap", "FilterBoundaryCondition", "Struct", "cornell_box"]
