"""Lines that graze shapes, through `entries/edge.c`."""

from enum import IntEnum
from itertools import accumulate
from typing import Any

from ... import jit as dr
from .._calls import Reader, call
from .._calls.reader import array_family
from .._core.ray import RAY_EPSILON
from .._core.records import PositionSample3f
from .._core.struct import field
from .._types import types
from .contacts import detached_call


class DiscontinuityFlags(IntEnum):
    """A mesh draws within an edge's lune unless it is given `DirectionSphere`. It has one way to walk."""

    Empty = 0
    PerimeterType = 0x1
    InteriorType = 0x2
    DirectionLune = 0x4
    DirectionSphere = 0x8
    HeuristicWalk = 0x10
    AllTypes = PerimeterType | InteriorType


_ALL_TYPES = int(DiscontinuityFlags.AllTypes)


class SilhouetteSample3f(PositionSample3f):
    """A line through `p` along `d`. Its `n` leads away from the side on which the shape blocks it."""

    discontinuity_type = field("UInt32")
    d = field("Vector3f")
    silhouette_d = field("Vector3f")
    prim_index = field("UInt32")
    scene_index = field("UInt32")
    flags = field("UInt32")
    projection_index = field("UInt32")
    shape = field("ShapePtr")
    foreshortening = field("Float")
    offset = field("Float")

    def is_valid(self) -> Any:
        return self.discontinuity_type != 0

    def spawn_ray(self, wavelengths: Any = None) -> Any:
        """A ray along the line that just misses the shape."""
        lift = dr.maximum((1 + dr.max(abs(self.p))) * (RAY_EPSILON / 8), self.offset)
        ray = self.types.Ray3f(self.p + self.n * lift + self.d * self.offset, self.d)
        if wavelengths is not None:
            ray.wavelengths = wavelengths
        return ray


def _read_edge(r: Reader, shape: Any, flags: Any) -> Any:
    ss = types.SilhouetteSample3f._of(
        p=r.vector(types.Point3f),
        d=r.vector(types.Vector3f),
        silhouette_d=r.vector(types.Vector3f),
        n=r.vector(types.Normal3f),
        uv=r.vector(types.Point2f),
        prim_index=r.uint(),
        projection_index=r.uint(),
    )
    r.skip(2)
    ss.foreshortening, ss.offset, ss.pdf = r.float(), r.float(), r.float()
    ss.discontinuity_type = dr.select(ss.pdf > 0, r.uint(), 0)
    ss.shape, ss.flags, ss._owner = shape, flags, shape
    return ss


def _pack_edge(ss: Any) -> tuple[Any, ...]:
    kind = dr.select(ss.is_valid(), ss.discontinuity_type, ss.flags & _ALL_TYPES)
    place = ss.uv, ss.prim_index, ss.projection_index, ss.uv
    return ss.p, ss.d, ss.silhouette_d, ss.n, place, ss.foreshortening, ss.offset, ss.pdf, kind


class SilhouetteMethods:
    """Those that one shape and an array of them have in common. None has derivatives but the motion."""

    __slots__ = ()

    def shape_type(self) -> Any:
        raise NotImplementedError

    def silhouette_discontinuity_types(self) -> Any:
        raise NotImplementedError

    def _edge(self, entry: str, flags: Any, active: Any, *args: Any) -> Any:
        return _read_edge(detached_call(entry, self.shape_type(), *args, on=self, active=active), self, flags)

    def sample_silhouette(self, sample: Any, flags: Any, active: Any = True) -> Any:
        return self._edge("edge.sample", flags, active, types.Point3f(sample), flags)

    def invert_silhouette_sample(self, ss: Any, active: Any = True) -> Any:
        return detached_call(
            "edge.invert", self.shape_type(), _pack_edge(ss), ss.flags, on=self, active=active
        ).vector(types.Point3f)

    def primitive_silhouette_projection(
        self, viewpoint: Any, si: Any, flags: Any, sample: Any, active: Any = True
    ) -> Any:
        """A line from the viewpoint that grazes the shape near `si`, if one is found."""
        seed = si.p, si._prim_uv, si.prim_index, flags, types.Float(sample)
        return self._edge("edge.project", flags, active, types.Point3f(viewpoint), seed)

    def sample_precomputed_silhouette(
        self, viewpoint: Any, sample1: Any, sample2: Any, active: Any = True
    ) -> Any:
        """`sample1` is one of the indices from `precompute_silhouette`."""
        kinds = self.silhouette_discontinuity_types()
        place = types.Point3f(viewpoint), types.UInt32(sample1), types.Float(sample2)
        ss = self._edge("edge.sample_indexed", 0, active, kinds, place)
        ss.flags = ss.discontinuity_type
        return ss

    def differential_motion(self, si: Any, active: Any = True) -> Any:
        """`si.p`, but it moves with the shape. On a mesh, `si.uv` is the place within the face."""
        p, uv = dr.detach(si.p), dr.detach(si.uv)
        r = call("edge.point", self.shape_type(), p, uv, si.prim_index, on=self, active=active)
        moving = r.vector(types.Point3f)
        return types.Point3f(p + (moving - dr.detach(moving)))


def pieces_of(shape: Any, viewpoint: Any, by_sides: bool) -> tuple[Any, Any]:
    """Indices and weights: a mesh's sides that are part of its silhouette, or else the kinds of edges."""
    family = array_family()
    if not by_sides:
        kinds = [kind for kind in (1, 2) if kind & shape.silhouette_discontinuity_types()]
        return family.UInt32(kinds), family.Float([1 / len(kinds) for _ in kinds])
    sides = dr.arange(family.UInt32, 3 * shape.face_count())
    weights = detached_call(
        "edge.side_weight", types.Point3f(viewpoint), sides, on=shape, arrays=True
    ).float()
    kept = dr.compress(weights > 0)
    return kept, dr.gather(family.Float, weights, kept)


class SceneSilhouettes:
    def shapes(self) -> list[Any]:
        raise NotImplementedError

    def silhouette_shapes(self) -> list[Any]:
        """Those whose surfaces need gradients, and whose silhouettes are sampled."""
        return [
            shape
            for shape in self.shapes()
            if shape.silhouette_sampling_weight() > 0
            and shape.silhouette_discontinuity_types()
            and shape.parameters_grad_enabled()
        ]

    def _silhouette_table(self) -> tuple[Any, Any]:
        """The shapes, and where the range of each one's numbers begins, with 1 after the last."""
        shapes = self.silhouette_shapes() if types.jit else []
        sums = [0.0, *accumulate(shape.silhouette_sampling_weight() for shape in shapes)]
        return shapes, shapes and types.Float([each / sums[-1] for each in sums])

    def sample_silhouette(self, sample: Any, flags: Any, active: Any = True) -> Any:
        """The first number also chooses the shape."""
        shapes, starts = self._silhouette_table()
        u = types.Point3f(sample)
        if not shapes:
            return dr.zeros(types.SilhouetteSample3f, dr.width(u))
        index = types.UInt32(
            dr.binary_search(0, len(shapes) - 1, lambda i: dr.gather(types.Float, starts, i + 1) <= u.x)
        )
        start, end = dr.gather(types.Float, starts, index), dr.gather(types.Float, starts, index + 1)
        u.x = (u.x - start) / (end - start)
        ss = dr.gather(types.ShapePtr, types.ShapePtr(shapes), index).sample_silhouette(u, flags, active)
        ss.pdf *= end - start
        ss.scene_index, ss._owner = index, self
        return ss

    def invert_silhouette_sample(self, ss: Any, active: Any = True) -> Any:
        shapes, starts = self._silhouette_table()
        if not shapes:
            return dr.zeros(types.Point3f, dr.width(ss))
        u = ss.shape.invert_silhouette_sample(ss, active)
        start, end = (dr.gather(types.Float, starts, ss.scene_index + k, active) for k in (0, 1))
        u.x = dr.lerp(start, end, u.x)
        return u
