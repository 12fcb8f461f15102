"""One shape, and arrays of them."""

from collections.abc import Callable
from typing import Any

from ... import _native
from ... import jit as dr
from .._calls import Pointers
from .._core.flags import RayFlags, ShapeType
from .._objects import Object, sync
from .._objects.base import About, keep_plugins
from .._types import SCALAR, types
from .methods import ShapeMethods
from .silhouettes import pieces_of

_INSTANCE, _GROUP = 1 << 10, 1 << 11
"""The values of `shape_type` that `ShapeType` has no name for."""

_SIMPLE = ShapeType.Sphere | ShapeType.Disk | ShapeType.Cylinder
"""The shapes of one primitive."""

_EDGED = _SIMPLE | ShapeType.Mesh | ShapeType.BSplineCurve | ShapeType.LinearCurve


def box_of(holder: Object) -> Any:
    sync()
    lower, upper, _ = _native.extent(holder._handle)
    return SCALAR.BoundingBox3f(lower, upper)


class Shape(ShapeMethods, Object):
    _kind = "shape"

    def __init__(self, props: Any = None) -> None:
        raise NotImplementedError("a shape written in Python is not supported, unless it is a Mesh")

    @classmethod
    def _class_for(cls, about: About) -> Any:
        return types.Mesh if about.flags & ShapeType.Mesh else cls

    def shape_type(self) -> Any:
        return self._about().flags

    def bsdf(self) -> Any:
        return self._child("bsdf")

    def set_bsdf(self, bsdf: Any) -> None:
        """Every scene that has the shape sees it. `traverse` again for its parameters."""
        if not isinstance(bsdf, types.BSDF):
            raise TypeError(
                f"set_bsdf(): incompatible function arguments: a {type(bsdf).__name__} is no mi.BSDF"
            )
        if bsdf._is_plugin():
            bsdf._settle()
        _native.shape_set_bsdf(self._handle, bsdf._handle)
        if _native.object_foreigners(self._handle):
            keep_plugins()

    def emitter(self) -> Any:
        return self._child("emitter")

    def sensor(self) -> Any:
        return self._child("sensor")

    def interior_medium(self) -> Any:
        return self._child("interior_medium")

    def exterior_medium(self) -> Any:
        return self._child("exterior_medium")

    def is_emitter(self) -> bool:
        return self.emitter() is not None

    def is_sensor(self) -> bool:
        return self.sensor() is not None

    def has_flipped_normals(self) -> bool:
        """A disk is turned over instead."""
        can_flip = self.shape_type() & (ShapeType.Mesh | ShapeType.Sphere | ShapeType.Cylinder)
        return bool(can_flip and self._numbers("side")[0] < 0)

    def bbox(self) -> Any:
        return box_of(self)

    def primitive_count(self) -> int:
        return 1 if self.shape_type() == _INSTANCE else _native.extent(self._handle)[2]

    def effective_primitive_count(self) -> int:
        return 0 if self.shape_type() == _GROUP else _native.extent(self._handle)[2]

    def parameters_grad_enabled(self) -> bool:
        """Whether its surface needs a gradient."""
        sync()
        own = (field for _, _, field in _native.object_entries(self._handle) if field is not None)
        attached = any(_native.field_about(self._handle, field)[4] for field in own)
        return attached or any(member.parameters_grad_enabled() for member in self._members())

    def silhouette_discontinuity_types(self) -> int:
        """An instance, a group and an `sdfgrid` have none."""
        return int(self._numbers("edge_kinds")[0]) if self.shape_type() & _EDGED else 0

    def silhouette_sampling_weight(self) -> float:
        sync()
        return float(self._numbers("silhouette_sampling_weight")[0]) if self.shape_type() & _EDGED else 1.0

    def precompute_silhouette(self, viewpoint: Any) -> tuple[Any, Any]:
        """The parts of its silhouette from there, for `sample_precomputed_silhouette`, and their weights."""
        return pieces_of(self, viewpoint, self.shape_type() == ShapeType.Mesh)

    def _scene(self) -> Any:
        """One that has only this shape, for what takes a tree."""
        return types.load_dict({"type": "scene", "shape": self})

    def ray_intersect_preliminary(self, ray: Any, prim_index: Any = 0, active: Any = True) -> Any:
        """A shape of many primitives tests them all, and for that builds a tree at each call."""
        if self.shape_type() & _SIMPLE:
            return super().ray_intersect_preliminary(ray, prim_index, active)
        return self._scene().ray_intersect_preliminary(ray, active=active)

    def _given(self) -> Any:
        return self

    def _surface_interaction(self, pi: Any, ray: Any, flags: int, active: Any) -> Any:
        if self.shape_type() == _INSTANCE:
            return pi.compute_surface_interaction(ray, flags, active)
        return super()._surface_interaction(pi, ray, flags, active)


class ShapePtr(ShapeMethods, Pointers):
    __slots__ = ()
    kind = "shape"

    def shape_type(self) -> Any:
        return self._flags()

    def bsdf(self) -> Any:
        return self._related("bsdf", "BSDFPtr")

    def emitter(self) -> Any:
        return self._related("emitter", "EmitterPtr")

    def sensor(self) -> Any:
        return self._related("sensor", "SensorPtr")

    def interior_medium(self) -> Any:
        return self._related("interior_medium", "MediumPtr")

    def exterior_medium(self) -> Any:
        return self._related("exterior_medium", "MediumPtr")

    def is_emitter(self) -> Any:
        return self.emitter() != 0

    def is_sensor(self) -> Any:
        return self.sensor() != 0

    def _ask_each(self, cls: Any, question: Callable[[Any], Any]) -> Any:
        """What the host knows of each lane's shape."""
        index, shapes = self.instances()
        return dr.gather(cls, cls([*map(question, shapes), 0]), index)

    def has_flipped_normals(self) -> Any:
        return self._ask_each(self.types.Bool, Shape.has_flipped_normals)

    def silhouette_discontinuity_types(self) -> Any:
        return self._ask_each(self.types.UInt32, Shape.silhouette_discontinuity_types)

    def silhouette_sampling_weight(self) -> Any:
        return self._ask_each(self.types.Float, Shape.silhouette_sampling_weight)

    def _with_trees(self, found: Any, needs_one: Callable[[Any], Any], ask: Callable[[Any, Any], Any]) -> Any:
        """Replaces the lanes whose shapes need a tree. `ask` takes one of those, and a mask."""
        places, shapes = self.instances()
        present = range(len(shapes)) if places.state == dr.VarState.Symbolic else {*places} - {len(shapes)}
        for place in present:
            if needs_one(shapes[place]):
                found = dr.select(places == place, ask(shapes[place], places == place), found)
        return found

    def ray_intersect_preliminary(self, ray: Any, prim_index: Any = 0, active: Any = True) -> Any:
        return self._with_trees(
            super().ray_intersect_preliminary(ray, prim_index, active),
            lambda shape: not shape.shape_type() & (_SIMPLE | _GROUP),
            lambda shape, chosen: shape.ray_intersect_preliminary(ray, active=chosen & active),
        )

    def eval_parameterization(self, uv: Any, ray_flags: int = RayFlags.All, active: Any = True) -> Any:
        return self._with_trees(
            super().eval_parameterization(uv, ray_flags, active),
            lambda shape: shape.is_mesh() and shape.has_vertex_texcoords(),
            lambda mesh, chosen: mesh.eval_parameterization(uv, ray_flags, chosen & active),
        )
