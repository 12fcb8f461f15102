"""Meshes and trees of boxes, as Python holds them."""

import enum
from typing import Any, ClassVar

from ... import _native
from .. import _card
from .._runtime import resources
from .._runtime.array import array
from .._runtime.devices import check_same_device
from .._runtime.recording import submit
from .._types import ArrayType, Layout, Type, float32, int32, name_of, vector
from .objects import BOXES, INDICES, MESH, POINTS, STRUCTURE, VELOCITIES, Spatial, address

vec3 = vector(3, float32)


class BvhConstructor(enum.IntEnum):
    """A choice of speed that no result depends on. Every tree is built by the surface area heuristic."""

    SAH = 0
    MEDIAN = 1
    LBVH = 2
    CUBQL = -1

    @classmethod
    def from_str(cls, value: str) -> "BvhConstructor":
        if str(value).upper() not in cls.__members__:
            known = ", ".join(cls.__members__).lower()
            raise ValueError(f"Unknown BVH constructor '{value}', expected one of: {known}")
        return cls[value.upper()]


Constructor = BvhConstructor | str | None


def _check_choices(
    constructor: Constructor, leaf_size: int | None = None, groups: array | None = None
) -> None:
    if isinstance(constructor, str):
        constructor = BvhConstructor.from_str(constructor)
    is_cubql = constructor is not None and BvhConstructor(constructor) is BvhConstructor.CUBQL
    if is_cubql and groups is not None:
        raise RuntimeError("Grouped BVHs are not supported with the constructor 'cubql'")
    if leaf_size is not None and leaf_size < 1 - is_cubql:
        raise ValueError(f"A leaf's size must be at least 1, not {leaf_size}")


def _check_array(what: str, given: Any, dtype: Type, size: int | None = None) -> None:
    if not isinstance(given, array) or given.dtype is not dtype or not given.is_contiguous:
        raise RuntimeError(f"{what} should be a contiguous array of type {name_of(dtype)}")
    if size is not None and given.size != size:
        raise RuntimeError(f"{what} should have {size} elements, not {given.size}")


class _Tree(Spatial):
    """A launch keeps the structure that it found, so a refit gives kernels a new one."""

    _groups: array | None
    _has_dipoles = False

    groups = property(lambda self: self._groups)

    def _items(self) -> tuple[int, int, int, int, int]:
        raise NotImplementedError

    def _start(self, kind: int, device: Any) -> None:
        self._enrol(kind, device)
        self._build()

    def _adopt(self, structure: Any) -> None:
        self._structure = structure
        self._offer(STRUCTURE, resources.holding(structure, self.device))

    def _build(self) -> None:
        given = *self._items(), address(self._groups), self._has_dipoles
        if self.device.is_cuda:
            start, size = _card.in_turn(_native.card_tree, *given)
            self._adopt(_card.Block(size, start))
        else:
            self._adopt(_native.tree_structure(*given))

    def _refit(self) -> None:
        if self.device.is_cuda:
            structure = _card.Block(self._structure.size)
            _card.copy(structure.address, self._structure.address, structure.size)
            _card.in_turn(_native.card_tree_refit, *self._items(), structure.address)
            self._adopt(structure)
        else:
            self._adopt(_native.tree_refitted(*self._items(), self._structure))

    def refit(self) -> None:
        """Call this after changing the arrays in place."""
        submit(self._refit)


class Bvh(_Tree):
    """A tree of the boxes from `lowers` to `uppers`. Kernels take its `id`."""

    def __init__(
        self,
        lowers: array,
        uppers: array,
        constructor: Constructor = None,
        groups: array | None = None,
        leaf_size: int = 1,
    ) -> None:
        _check_array("lowers", lowers, vec3)
        _check_array("uppers", uppers, vec3, lowers.size)
        if groups is not None:
            _check_array("groups", groups, int32, lowers.size)
        _check_choices(constructor, leaf_size, groups)
        check_same_device("Lower and upper bounds and groups", lowers, uppers, groups)
        self._lowers, self._uppers, self._groups = lowers, uppers, groups
        self._start(BOXES, lowers.device)
        self._offer(POINTS, lowers)
        self._offer(VELOCITIES, uppers)

    lowers = property(lambda self: self._lowers)
    uppers = property(lambda self: self._uppers)

    def _items(self) -> tuple[int, int, int, int, int]:
        return BOXES, self._lowers.size, address(self._lowers), self._lowers.size, address(self._uppers)

    def rebuild(self, constructor: Constructor = None) -> None:
        """Slower than `refit`, but after large motions it makes queries faster."""
        _check_choices(constructor, groups=self.groups)
        submit(self._build)


class Mesh(_Tree):
    """Triangles, each three of `indices` into `points`. Kernels take its `id`."""

    # As `mesh_get` gives it.
    _family_ = "record"
    _members_: ClassVar = {
        "points": ArrayType(vec3),
        "velocities": ArrayType(vec3),
        "indices": ArrayType(int32),
    }
    _layout_ = Layout.joined(member._layout_ for member in _members_.values())

    def __init__(
        self,
        points: array,
        indices: array,
        velocities: array | None = None,
        support_winding_number: bool = False,
        bvh_constructor: Constructor = None,
        bvh_leaf_size: int | None = None,
        groups: array | None = None,
    ) -> None:
        _check_array("A mesh's points", points, vec3)
        _check_array("A mesh's indices", indices, int32)
        if indices.ndim != 1 or indices.size % 3:
            raise RuntimeError(
                f"A mesh's indices should be flat, three a triangle, not of shape {indices.shape}"
            )
        if groups is not None:
            _check_array("groups", groups, int32, indices.size // 3)
        _check_choices(bvh_constructor, bvh_leaf_size, groups)
        check_same_device("Mesh points, indices and groups", points, indices, groups)
        self._points, self._indices, self._groups = points, indices, groups
        self._has_dipoles = bool(support_winding_number)
        self._start(MESH, points.device)
        self._offer_with_shadow(POINTS, points)
        self._offer(INDICES, indices)
        self.velocities = velocities

    indices = property(lambda self: self._indices)

    def _items(self) -> tuple[int, int, int, int, int]:
        return MESH, self._indices.size // 3, address(self._points), self._points.size, address(self._indices)

    @property
    def points(self) -> array:
        """Assigning another array of the same size refits the mesh."""
        return self._points

    @points.setter
    def points(self, points: array) -> None:
        _check_array("A mesh's points", points, vec3, self._points.size)
        check_same_device("A mesh and its new points", self, points)
        self._points = points
        self._offer_with_shadow(POINTS, points)
        self.refit()

    @property
    def velocities(self) -> array | None:
        return self._velocities

    @velocities.setter
    def velocities(self, velocities: array | None) -> None:
        if velocities is not None and len(velocities):
            _check_array("A mesh's velocities", velocities, vec3, self._points.size)
            check_same_device("A mesh and its velocities", self, velocities)
        self._velocities = velocities
        self._offer_with_shadow(VELOCITIES, velocities if velocities else None)
