"""BSDFs, textures and volumes."""

from .bsdf import BSDF, BSDFPtr
from .grid import VolumeGrid
from .texture import Texture, TexturePtr
from .volume import Volume

__all__ = ["BSDF", "BSDFPtr", "Texture", "TexturePtr", "Volume", "VolumeGrid"]
