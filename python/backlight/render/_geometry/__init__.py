"""Shapes, meshes and scenes, and the rays that meet them."""

from .contacts import surface_interaction as surface_interaction
from .mesh import Mesh, MeshPtr
from .scene import Scene
from .shape import Shape, ShapePtr
from .silhouettes import DiscontinuityFlags, SilhouetteSample3f

__all__ = ["DiscontinuityFlags", "Mesh", "MeshPtr", "Scene", "Shape", "ShapePtr", "SilhouetteSample3f"]
