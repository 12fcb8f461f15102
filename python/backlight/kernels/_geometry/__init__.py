"""Meshes, trees of boxes and hash grids, and their queries in kernels. docs/kernels.md describes them."""

from .grid_queries import HashGridQuery, HashGridQueryD, HashGridQueryH
from .grids import HashGrid
from .mesh_queries import MeshQueryPoint, MeshQueryRay
from .overlaps import BvhQuery, MeshQuery, MeshQueryAABB
from .trees import Bvh, BvhConstructor, Mesh

__all__ = [
    "Bvh", "BvhConstructor", "BvhQuery", "HashGrid", "HashGridQuery", "HashGridQueryD", "HashGridQueryH",
    "Mesh", "MeshQuery", "MeshQueryAABB", "MeshQueryPoint", "MeshQueryRay",
]  # fmt: skip
