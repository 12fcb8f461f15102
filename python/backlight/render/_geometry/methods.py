"""The methods that one shape and an array of them have in common."""

from typing import Any

from ... import _native
from ... import jit as dr
from .._calls import call
from .._core.colour import reflectance_of
from .._core.flags import RayFlags, ShapeType
from .._core.packing import pack_light, pack_ray, read_light_sample
from .._types import types
from .contacts import detached_call, read_interaction, read_meeting, surface_interaction
from .silhouettes import SilhouetteMethods


class ShapeMethods(SilhouetteMethods):
    __slots__ = ()

    def _given(self) -> Any:
        """The one object that calls are made on, if there is one."""
        return None

    def _surface_interaction(self, pi: Any, ray: Any, flags: int, active: Any) -> Any:
        return surface_interaction(pi, ray, flags, active, given=self._given())

    def is_mesh(self) -> Any:
        return (self.shape_type() & int(ShapeType.Mesh)) != 0

    def is_ellipsoids(self) -> Any:
        return self.shape_type() == int(ShapeType.Ellipsoids)

    def interior_medium(self) -> Any:
        raise NotImplementedError

    def exterior_medium(self) -> Any:
        raise NotImplementedError

    def is_medium_transition(self) -> Any:
        return (self.interior_medium() != None) | (self.exterior_medium() != None)  # noqa: E711

    # Rays

    def ray_intersect_preliminary(self, ray: Any, prim_index: Any = 0, active: Any = True) -> Any:
        """Tests one primitive of a shape that is no mesh."""
        r = detached_call("shape.intersect", pack_ray(ray), prim_index, active, on=self)
        return read_meeting(r, self._given())

    def ray_test(self, ray: Any, active: Any = True) -> Any:
        return self.ray_intersect_preliminary(ray, active=active).is_valid()

    def ray_intersect(self, ray: Any, ray_flags: int = RayFlags.All, active: Any = True) -> Any:
        pi = self.ray_intersect_preliminary(ray, active=active)
        return self._surface_interaction(pi, ray, ray_flags, True)

    def compute_surface_interaction(
        self, ray: Any, pi: Any, ray_flags: int = RayFlags.All, active: Any = True
    ) -> Any:
        pi = types.PreliminaryIntersection3f(pi)
        pi.shape, pi.valid = self, pi.t != dr.inf
        return surface_interaction(pi, ray, ray_flags, pi.valid & active)

    def eval_parameterization(self, uv: Any, ray_flags: int = RayFlags.All, active: Any = True) -> Any:
        """The point that has these texture coordinates."""
        return read_interaction(
            call("shape.at", types.Point2f(uv), active, on=self), ray_flags, self._given()
        )

    # Sampling

    def surface_area(self) -> Any:
        return call("shape.area", on=self).float()

    def sample_position(self, time: Any, sample: Any, active: Any = True) -> Any:
        r = call("shape.sample_point", types.Point2f(sample), on=self, active=active)
        ps = types.PositionSample3f._of(
            p=r.vector(types.Point3f), n=r.vector(types.Normal3f), uv=r.vector(types.Point2f), pdf=r.float()
        )
        ps.time = time
        return ps

    def pdf_position(self, ps: Any, active: Any = True) -> Any:
        return call("shape.pdf_point", on=self, active=active).float()

    def sample_direction(self, it: Any, sample: Any, active: Any = True) -> Any:
        ds = read_light_sample(call("shape.sample", it.p, types.Point2f(sample), on=self, active=active))
        ds.time = it.time
        return ds

    def pdf_direction(self, it: Any, ps: Any, active: Any = True) -> Any:
        return call("shape.pdf", it.p, pack_light(ps), on=self, active=active).float()

    # Attributes

    def _attribute(self, name: str, si: Any, active: Any, first: int = 0) -> tuple[Any, Any]:
        """Three channels from `first` on, and how many there are in all."""
        place = (0xFFFFFFFF, 0.0, 0.0) if si is None else (si.prim_index, si._prim_uv)
        r = call("shape.attribute", _native.attribute_key(name), first, place, on=self, active=active)
        return r.vector(types.Color3f), r.uint()

    def _attribute_of(self, name: str, si: Any, active: Any, *allowed: int) -> Any:
        value, channels = self._attribute(name, si, active)
        if not types.jit and active and channels not in allowed:
            size = f"had size {channels}" if channels else "does not exist"
            raise RuntimeError(f'Invalid attribute: "{name}" requested but {size}')
        fits = channels == allowed[0]
        for each in allowed[1:]:
            fits |= channels == each
        return dr.select(fits, value, 0.0)

    def has_attribute(self, name: str, active: Any = True) -> Any:
        return self._attribute(name, None, active)[1] != 0

    def eval_attribute(self, name: str, si: Any, active: Any = True) -> Any:
        """On arrays, a shape that lacks it gives zero. Here and in the next, a fourth channel is dropped."""
        return reflectance_of(self._attribute_of(name, si, active, 1, 3, 4), si.wavelengths)

    def eval_attribute_3(self, name: str, si: Any, active: Any = True) -> Any:
        return self._attribute_of(name, si, active, 3, 4)

    def eval_attribute_1(self, name: str, si: Any, active: Any = True) -> Any:
        return self._attribute_of(name, si, active, 1)[0]


class MeshMethods(ShapeMethods):
    __slots__ = ()

    def face_indices(self, index: Any, active: Any = True) -> Any:
        return call("mesh.face", index, on=self, active=active).vector(types.Vector3u)

    def edge_indices(self, tri_index: Any, edge_index: Any, active: Any = True) -> Any:
        a, b, c = self.face_indices(tri_index, active)
        first, second = edge_index == 0, edge_index == 1
        return types.Vector2u(
            dr.select(first, a, dr.select(second, b, c)), dr.select(first, b, dr.select(second, c, a))
        )

    def opposite_dedge(self, index: Any, active: Any = True) -> Any:
        """The side, 3 * face + corner, that has the same vertices the other way round; or else 2**32 - 1."""
        return detached_call("edge.opposite", index, on=self, active=active).uint()

    def _vertex(self, index: Any, active: Any, skipped: int, cls: Any) -> Any:
        r = call("mesh.vertex", index, on=self, active=active)
        r.skip(skipped)
        return r.vector(cls)

    def vertex_position(self, index: Any, active: Any = True) -> Any:
        return self._vertex(index, active, 0, types.Point3f)

    def vertex_normal(self, index: Any, active: Any = True) -> Any:
        return self._vertex(index, active, 3, types.Normal3f)

    def vertex_texcoord(self, index: Any, active: Any = True) -> Any:
        return self._vertex(index, active, 6, types.Point2f)

    def face_normal(self, index: Any, active: Any = True) -> Any:
        return call("mesh.face_normal", index, on=self, active=active).vector(types.Vector3f)

    def ray_intersect_triangle(self, index: Any, ray: Any, active: Any = True) -> Any:
        return read_meeting(
            call("shape.intersect_triangle", pack_ray(ray), index, active, on=self), self._given()
        )
