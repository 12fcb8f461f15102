"""What is known of the place where a ray ends."""

from math import inf
from typing import Any

from ... import jit as dr
from .flags import RayFlags
from .frame import coordinate_system
from .ray import RAY_EPSILON, SHADOW_EPSILON
from .stokes import reframed
from .struct import Struct, field

__all__ = ["Interaction3f", "PreliminaryIntersection3f", "SurfaceInteraction3f"]


class _Ending(Struct):
    t: Any

    def zero_(self, size: int = 1) -> None:
        """Makes it a miss in every lane. `dr.zeros` calls this."""
        vars(self).update(vars(dr.full(type(self), 0, size)), t=dr.full(self.types.Float, inf, size))


class Interaction3f(_Ending):
    t = field("Float", inf)
    time = field("Float")
    wavelengths = field("Wavelength")
    p = field("Point3f")
    n = field("Normal3f")

    def is_valid(self) -> Any:
        return self.t != inf

    def _lifted(self, towards: Any) -> Any:
        """The point, moved off its surface by more than its rounding error."""
        p, n = dr.detach(self.p), dr.detach(self.n)
        height = dr.mulsign((1 + dr.max(abs(p))) * RAY_EPSILON, dr.dot(n, dr.detach(towards)))
        return n * height + self.p

    def spawn_ray(self, d: Any) -> Any:
        """A ray that leaves in the direction `d`, and cannot hit the surface where it starts."""
        d = self.types.Vector3f(d)
        ray = self.types.Ray3f._of(o=self._lifted(d), d=d, time=self.types.Float(self.time))
        if self.types.spectral:
            ray.wavelengths = self.wavelengths
        return ray

    def spawn_ray_to(self, t: Any) -> Any:
        """The same, but it ends just before the point `t`."""
        target = self.types.Point3f(t)
        origin = self._lifted(target - self.p)
        distance = dr.norm(target - origin)
        return self.types.Ray3f(
            origin, (target - origin) / distance, distance * (1 - SHADOW_EPSILON), self.time, self.wavelengths
        )


class SurfaceInteraction3f(Interaction3f):
    """Also made from a `PositionSample3f` and wavelengths."""

    shape = field("ShapePtr")
    uv = field("Point2f")
    sh_frame = field("Frame3f")
    dp_du = field("Vector3f")
    dp_dv = field("Vector3f")
    dn_du = field("Vector3f")
    dn_dv = field("Vector3f")
    duv_dx = field("Vector2f")
    duv_dy = field("Vector2f")
    wi = field("Vector3f")
    prim_index = field("UInt32")
    instance = field("ShapePtr")
    _prim_uv = field("Point2f")
    """Where in its primitive it lies, by which a mesh's attributes are interpolated."""

    def __init__(self, *values: Any, **named: Any) -> None:
        ps = named.pop("ps", values[0] if values else None)
        if isinstance(ps, Struct) and not isinstance(ps, Interaction3f):
            sample: Any = ps
            frame = self.types.Frame3f(sample.n)
            super().__init__(t=0, time=sample.time, p=sample.p, n=sample.n, uv=sample.uv, sh_frame=frame)
            self.wavelengths = named.get("wavelengths", values[1] if len(values) > 1 else 0)
        else:
            super().__init__(*values, **named)

    def to_local(self, v: Any) -> Any:
        return self.sh_frame.to_local(v)

    def to_world(self, v: Any) -> Any:
        return self.sh_frame.to_world(v)

    def to_local_mueller(self, M_world: Any, wi_world: Any, wo_world: Any) -> Any:
        """The inverse of `to_world_mueller`."""
        frame = self.sh_frame
        inverse = tuple(self.types.Vector3f(frame.s[k], frame.t[k], frame.n[k]) for k in range(3))
        return reframed(M_world, inverse, wi_world, wo_world)

    def to_world_mueller(self, M_local: Any, wi_local: Any, wo_local: Any) -> Any:
        """A BSDF's matrix for the world's Stokes axes. Light travels along `wi_local`, then `wo_local`."""
        return reframed(M_local, (self.sh_frame.s, self.sh_frame.t, self.sh_frame.n), wi_local, wo_local)

    def initialize_sh_frame(self) -> None:
        """Completes the frame round `sh_frame.n`, with `s` along `dp_du` unless that is zero."""
        frame = self.sh_frame
        tangent = self.dp_du - frame.n * dr.dot(frame.n, self.dp_du)
        square = dr.squared_norm(tangent)
        frame.s = dr.select(square > 0, tangent * dr.rsqrt(square), coordinate_system(frame.n)[0])
        frame.t = dr.cross(frame.n, frame.s)

    def bsdf(self, ray: Any = None) -> Any:
        """No texture is filtered by a ray's differentials, so `ray` changes nothing."""
        if self.types.jit:
            return self.shape.bsdf()._keeping(self._owner)
        return None if self.shape is None else self.shape.bsdf()

    def emitter(self, scene: Any, active: Any = True) -> Any:
        """The shape's emitter, or for a miss the scene's environment."""
        environment = None if scene is None else scene.environment()
        if not self.types.jit:
            return self.shape and self.shape.emitter() if self.is_valid() else environment
        pointers = self.types.EmitterPtr
        found = self.shape.emitter()
        if environment is not None:
            found = dr.select(self.is_valid(), found, pointers(environment))
        if active is not True:
            found = dr.select(self.types.Bool(active), found, dr.zeros(pointers))
        return found._keeping(scene or self._owner)

    def is_sensor(self) -> Any:
        return self.shape is not None and self.shape.is_sensor()

    def is_medium_transition(self) -> Any:
        return self.shape is not None and self.shape.is_medium_transition()

    def target_medium(self, d: Any = None, *, cos_theta: Any = None) -> Any:
        """The one that a ray enters, by its direction or by the cosine of that with the normal."""
        if cos_theta is None:
            is_number = isinstance(d, (int, float)) or (dr.is_jit_v(d) and dr.depth_v(d) == 1)
            cos_theta = d if is_number else dr.dot(self.n, self.types.Vector3f(d))
        if self.shape is None:
            return None
        outer, inner = self.shape.exterior_medium(), self.shape.interior_medium()
        if not self.types.jit:
            return outer if cos_theta > 0 else inner
        return dr.select(cos_theta > 0, outer, inner)._keeping(self._owner)

    def compute_uv_partials(self, ray: Any) -> None:
        """Finds how uv changes between pixels, from where the ray's neighbours meet the tangent plane."""
        if not getattr(ray, "has_differentials", False):
            return
        # The dual basis of the tangents. It is zero if they span no plane.
        normal = dr.cross(self.dp_du, self.dp_dv)
        square = dr.squared_norm(normal)
        normal *= dr.select(square > 0, dr.rcp(square), 0.0)
        duals = dr.cross(self.dp_dv, normal), dr.cross(normal, self.dp_du)

        def partial(o: Any, d: Any) -> list[Any]:
            step = o - self.p - d * (dr.dot(self.n, o - self.p) * dr.rcp(dr.dot(self.n, d)))
            return [dr.dot(dual, step) for dual in duals]

        self.duv_dx, self.duv_dy = partial(ray.o_x, ray.d_x), partial(ray.o_y, ray.d_y)

    def has_uv_partials(self) -> bool:
        return bool(dr.any((self.duv_dx != 0) | (self.duv_dy != 0), axis=None))

    def has_n_partials(self) -> bool:
        return bool(dr.any((self.dn_du != 0) | (self.dn_dv != 0), axis=None))


class PreliminaryIntersection3f(_Ending):
    """What tracing a ray finds, before any shape is asked for details."""

    valid = field("Bool")
    t = field("Float", inf)
    prim_uv = field("Point2f")
    prim_index = field("UInt32")
    shape_index = field("UInt32")
    shape = field("ShapePtr")
    instance = field("ShapePtr")

    def is_valid(self) -> Any:
        return self.types.Bool(self.valid)

    def compute_surface_interaction(self, ray: Any, ray_flags: int = RayFlags.All, active: Any = True) -> Any:
        from .._geometry import surface_interaction

        return surface_interaction(self, ray, ray_flags, active)
