"""Between the records and the structs of `plugins/interfaces/common.h`.

Each `pack_*` gives an argument for `_calls.call`, and each `read_*` takes the same scalars from a reader.
"""

from typing import Any, NamedTuple

from .._types import types
from .flags import BSDFFlags, TransportMode
from .records import EVERY_COMPONENT, BSDFContext


class Lobes(NamedTuple):
    """A `bl_lobes`."""

    skipped: Any = 0
    only: Any = 0
    from_light: Any = 0


def pack_lobes(ctx: BSDFContext | None) -> Lobes:
    if ctx is None:
        return Lobes()
    only = (ctx.component + 1) & EVERY_COMPONENT
    return Lobes(BSDFFlags.All & ~int(ctx.type_mask), only, int(ctx.mode is TransportMode.Importance))


def pack_ray(ray: Any) -> tuple[Any, ...]:
    return ray.o, ray.d, ray.maxt


def read_ray(r: Any) -> Any:
    return types.Ray3f._of(o=r.vector(types.Point3f), d=r.vector(types.Vector3f), maxt=r.float())


def pack_hit(si: Any, ctx: BSDFContext | None = None) -> tuple[Any, ...]:
    if not hasattr(si, "sh_frame"):
        si = types.SurfaceInteraction3f(si)
    frame = si.sh_frame
    place = si.p, si.n, frame.s, frame.t, frame.n, si.uv, si.wi, si.dp_du, si.dp_dv
    return *place, si.shape, si.prim_index, si._prim_uv, si.t, pack_lobes(ctx)


def read_hit(r: Any) -> tuple[Any, Lobes]:
    vector, normal = types.Vector3f, types.Normal3f
    si = types.SurfaceInteraction3f._of(
        p=r.vector(types.Point3f),
        n=r.vector(normal),
        sh_frame=types.Frame3f._of(s=r.vector(vector), t=r.vector(vector), n=r.vector(normal)),
        uv=r.vector(types.Point2f),
        wi=r.vector(vector),
        dp_du=r.vector(vector),
        dp_dv=r.vector(vector),
        shape=r.pointer("ShapePtr"),
        prim_index=r.uint(),
        _prim_uv=r.vector(types.Point2f),
        t=r.float(),
        wavelengths=r.wavelengths(),
    )
    return si, Lobes(r.uint(), r.uint(), r.uint())


def pack_light(ds: Any) -> tuple[Any, ...]:
    return ds.d, ds.dist, ds.p, ds.n, ds.uv


def read_light(r: Any) -> Any:
    return types.DirectionSample3f._of(
        d=r.vector(types.Vector3f),
        dist=r.float(),
        p=r.vector(types.Point3f),
        n=r.vector(types.Normal3f),
        uv=r.vector(types.Point2f),
    )


def pack_light_sample(ds: Any) -> tuple[Any, ...]:
    return pack_light(ds), ds.pdf, ds.delta


def read_light_sample(r: Any) -> Any:
    ds = read_light(r)
    ds.pdf, ds.delta = r.float(), r.bool()
    return ds
