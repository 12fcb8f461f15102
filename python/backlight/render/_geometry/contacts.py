"""From what a ray has met to all that is known of the point, through `entries/shape.c`."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from typing import Any

from ... import jit as dr
from .._calls import Reader, call
from .._core.flags import RayFlags
from .._core.packing import pack_ray, read_hit
from .._objects import sync
from .._types import types

Meeting = tuple[Any, Any, Any, Any, Any]
"""A `bl_meeting`: the shape, the instance, the primitive, t and uv."""


def _itself(shape: Any, valid: Any) -> Any:
    """A call on one object does not know its id."""
    if not types.jit:
        return shape if valid else None
    return dr.select(valid, types.ShapePtr(shape), dr.zeros(types.ShapePtr))


def _read_shape(r: Reader, given: Any) -> Any:
    return r.pointer("ShapePtr") if given is None else _itself(given, r.uint() != 0)


def read_meeting(r: Reader, given: Any = None) -> Any:
    """A `bl_meeting`, as a preliminary intersection. `given` is the object that was called, if any."""
    pi = types.PreliminaryIntersection3f._of(
        shape=_read_shape(r, given),
        instance=r.pointer("ShapePtr"),
        prim_index=r.uint(),
        t=r.float(),
        prim_uv=r.vector(types.Point2f),
    )
    pi.valid = pi.t != inf
    return pi


def read_interaction(r: Reader, flags: int, given: Any = None) -> Any:
    t, shape = r.float(), _read_shape(r, given)
    si, _ = read_hit(r)
    vars(si).update(t=t, shape=shape, instance=r.pointer("ShapePtr"))
    if flags & (RayFlags.dNGdUV | RayFlags.dNSdUV):
        vars(si).update(dn_du=r.vector(types.Vector3f), dn_dv=r.vector(types.Vector3f))
    return si


@contextmanager
def _only_attached(*arrays: Any) -> Iterator[None]:
    sync()  # what it commits must keep its gradients
    attached = [each for each in arrays if dr.grad_enabled(each)]
    with dr.suspend_grad(), dr.resume_grad(*attached, when=bool(attached)):
        yield


def _call_at(entry: str, meeting: Meeting, ray: Any, active: Any, scene: Any, given: Any) -> Reader:
    if given is not None:
        return call(entry, meeting[1:], pack_ray(ray), active, on=given)
    return call(
        entry, meeting, pack_ray(ray), active, scene=scene, parts="shape", published="" if scene else "shape"
    )


def shade(
    entry: str, meeting: Meeting, ray: Any, flags: int, active: Any, scene: Any = None, given: Any = None
) -> Any:
    """The shapes are those of `scene`, or the one `given`, or else any."""
    si = read_interaction(_call_at(entry, meeting, ray, active, scene, given), flags, given)
    si.time, si.wavelengths = ray.time, ray.wavelengths
    si._owner = scene or given
    return si


def _scene_that_found(pi: Any) -> Any:
    """It spares a call from looking at every live shape. None if the intersection has changed since."""
    found = vars(pi).get("_found")
    return pi._owner if found and found == (pi.shape.index, pi.instance.index) else None


def surface_interaction(
    pi: Any, ray: Any, flags: int, active: Any, scene: Any = None, given: Any = None
) -> Any:
    """By default the point slides along the ray as the shape moves.

    `FollowShape` fixes it to the shape, and `DetachShape` holds the shape still.
    """
    if flags & RayFlags.DetachShape:
        if flags & RayFlags.FollowShape:
            raise RuntimeError("Invalid combination of RayFlags: DetachShape | FollowShape")
        with _only_attached(ray.o, ray.d):
            return surface_interaction(pi, ray, flags & ~RayFlags.DetachShape, active, scene, given)
    if scene is None and given is None:
        scene = _scene_that_found(pi)
    place, t, uv = (pi.shape, pi.instance, pi.prim_index), dr.detach(pi.t), dr.detach(pi.prim_uv)
    active = pi.valid & active if given is not None else active
    follows = types.diff and flags & RayFlags.FollowShape
    if types.diff and not follows:
        again = _call_at("shape.retrace", (*place, t, uv), ray, active, scene, given)
        t, uv = dr.replace_grad(t, again.float()), dr.replace_grad(uv, again.vector(types.Point2f))
    si = shade(
        "shape.follow" if follows else "shape.surface", (*place, t, uv), ray, flags, active, scene, given
    )
    si._owner = si._owner or getattr(pi, "_owner", None)
    return si


def detached_call(entry: str, *args: Any, **options: Any) -> Reader:
    with _only_attached():
        return call(entry, *args, **options)


def trace(scene: Any, ray: Any, active: Any) -> Any:
    r = detached_call("scene.trace", pack_ray(ray), active, scene=scene, parts="shape")
    pi = read_meeting(r)
    pi.shape_index = r.uint()
    pi._owner = scene
    pi._found = types.jit and (pi.shape.index, pi.instance.index)
    return pi


def is_occluded(scene: Any, ray: Any, active: Any) -> Any:
    return detached_call("scene.occluded", pack_ray(ray), active, scene=scene, parts="shape").bool()
