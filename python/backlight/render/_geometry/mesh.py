"""Triangle meshes, and arrays of them."""

import os
from collections.abc import Callable
from tempfile import TemporaryDirectory
from typing import Any

from ... import _native
from ... import jit as dr
from .._calls.reader import array_family
from .._core.flags import RayFlags
from .._core.struct import describe
from .._objects import Object, Properties, fields, load_dict, sync
from .._types import SCALAR, types
from .contacts import shade
from .methods import MeshMethods
from .shape import Shape, ShapePtr


def _settings_in(props: Properties) -> dict[str, Any]:
    """Leaves out the properties that a subclass has read for itself."""
    unread = set(props.unqueried())
    own = {"face_normals", "flip_normals", "silhouette_sampling_weight"}
    return {name: x for name, x in props.items() if name in unread | own or isinstance(x, Object)}


class Mesh(MeshMethods, Shape):
    """A new one is all zeros. Fill it through `traverse`, where one update may change all its sizes."""

    _in_use: Any = None
    _unwrapped: Any = None

    def __init__(
        self,
        name: str | Properties = "",
        vertex_count: int = 0,
        face_count: int = 0,
        props: Properties | None = None,
        has_vertex_normals: bool = False,
        has_vertex_texcoords: bool = False,
    ) -> None:
        if isinstance(name, Properties):
            props = name
        elif not isinstance(name, str):
            raise TypeError(f"a new Mesh takes a name, not a {type(name).__name__}")
        elif isinstance(props, bool):
            # Before version 3.5 the properties came last.
            last: Any = has_vertex_texcoords
            has_vertex_normals, has_vertex_texcoords, props = props, has_vertex_normals, last or None
        settings = {
            **(_settings_in(props) if props else {}),
            "type": "mesh",
            "vertex_count": int(vertex_count),
            "face_count": int(face_count),
            "has_vertex_normals": bool(has_vertex_normals),
            "has_vertex_texcoords": bool(has_vertex_texcoords),
        }
        self._adopt(load_dict(settings)._handle)
        self._name = name if isinstance(name, str) else name.id()
        if props and props.id():
            self.set_id(props.id())

    def _size(self, field: str) -> int:
        sync()
        shape = _native.field_about(self._handle, field)[2]
        return shape[0] if shape else 0

    def vertex_count(self) -> int:
        return self._size("vertex_positions") // 3

    def face_count(self) -> int:
        return self._size("faces") // 3

    def has_vertex_normals(self) -> bool:
        return self._size("vertex_normals") > 0

    def has_vertex_texcoords(self) -> bool:
        return self._size("vertex_texcoords") > 0

    def has_face_normals(self) -> bool:
        return bool(self._numbers("face_normals")[0])

    def has_mesh_attributes(self) -> bool:
        return bool(_native.mesh_attributes(self._handle))

    def bbox(self, index: int | None = None) -> Any:
        """Of the whole, or of one face."""
        if index is None:
            return super().bbox()
        faces, positions, box = self.faces_buffer(), self.vertex_positions_buffer(), SCALAR.BoundingBox3f()
        for corner in range(3 * index, 3 * index + 3):
            box.expand(SCALAR.Point3f([positions[3 * faces[corner] + axis] for axis in range(3)]))
        return box

    def to_string(self) -> str:
        attributes = {name: channels for name, _, channels in _native.mesh_attributes(self._handle)}
        return describe(
            "Mesh",
            name=repr(self._name or os.path.basename(self._about().path or self.class_name())),
            bbox=self.bbox(),
            vertex_count=self.vertex_count(),
            face_count=self.face_count(),
            face_normals=self.has_face_normals(),
            attributes=attributes,
        )

    # --- Its arrays. They are those of `traverse`, so it sees what is done to them. ---

    def _buffer(self, name: str) -> Any:
        sync()
        self._in_use = {**(self._in_use or {}), name: fields.field_of(self._handle, name)}
        return self._in_use[name].get()

    def faces_buffer(self) -> Any:
        return self._buffer("faces")

    def vertex_positions_buffer(self) -> Any:
        return self._buffer("vertex_positions")

    def vertex_normals_buffer(self) -> Any:
        return self._buffer("vertex_normals")

    def vertex_texcoords_buffer(self) -> Any:
        return self._buffer("vertex_texcoords")

    def _attribute_named(self, name: str) -> tuple[str, int]:
        for own, field, channels in _native.mesh_attributes(self._handle):
            if own == name:
                return field, channels
        raise RuntimeError(f'the attribute "{name}" does not exist')

    def attribute_buffer(self, name: str) -> Any:
        return self._buffer(self._attribute_named(name)[0])

    def add_attribute(self, name: str, size: int, buffer: Any) -> None:
        """`buffer` has `size` values for each vertex or face, as the name's prefix says."""
        sync()
        values = array_family().Float(buffer.ravel() if hasattr(buffer, "ravel") else buffer)
        _native.mesh_add_attribute(self._handle, name, size, values)
        if dr.grad_enabled(values):
            self._edit(**{self._attribute_named(name)[0]: values})

    def remove_attribute(self, name: str) -> None:
        sync()
        _native.mesh_remove_attribute(self._handle, name)

    def eval_attribute_x(self, name: str, si: Any, active: Any = True) -> Any:
        """All its channels."""
        count = self._attribute_named(name)[1]
        channels = [x for first in range(0, count, 3) for x in self._attribute(name, si, active, first)[0]]
        return types.ArrayXf(channels[:count])

    def recompute_vertex_normals(self) -> None:
        sync()
        _native.mesh_recompute_normals(self._handle)

    def recompute_bbox(self) -> None:
        """The box always follows the positions."""
        sync()

    def build_directed_edges(self) -> None:
        """They are built when they are first needed."""

    def initialize(self) -> None:
        sync()

    def write_ply(self, filename: Any) -> None:
        """To a path, or to anything that has `write`."""
        sync()
        if not hasattr(filename, "write"):
            return _native.mesh_write_ply(self._handle, os.fsencode(filename))
        with TemporaryDirectory() as folder:
            self.write_ply(path := os.path.join(folder, "mesh.ply"))
            with open(path, "rb") as file:
                filename.write(file.read())

    def merge(self, other: "Mesh") -> "Mesh":
        """A new mesh with the faces of both."""
        traits: Any = Mesh.bsdf, Mesh.has_vertex_normals, Mesh.has_vertex_texcoords, Mesh.has_flipped_normals
        extras: Any = Mesh.is_emitter, Mesh.is_sensor, Mesh.has_mesh_attributes
        if any(f(self) != f(other) for f in traits) or any(f(self) or f(other) for f in extras):
            raise RuntimeError(
                "meshes are incompatible: they must be alike, with no emitter, sensor or attribute"
            )
        family = array_family()
        merged = load_dict({"type": "mesh", "bsdf": self.bsdf(), "flip_normals": self.has_flipped_normals()})
        later_faces = other._read("faces", family.UInt32) + self.vertex_count()
        names = [
            name for name in ("vertex_positions", "vertex_normals", "vertex_texcoords") if self._size(name)
        ]
        joined = {
            name: dr.concat([each._read(name, family.Float) for each in (self, other)]) for name in names
        }
        merged._edit(faces=dr.concat([self._read("faces", family.UInt32), later_faces]), **joined)
        return merged  # type: ignore[no-any-return]

    def _flat_scene(self) -> Any:
        """The same faces, laid out in the plane by their texture coordinates."""
        if not self.has_vertex_texcoords():
            raise RuntimeError("eval_parameterization(): the mesh has no texture coordinates")
        stamps = [_native.field_stamp(self._handle, name) for name in ("faces", "vertex_texcoords")]
        if not self._unwrapped or self._unwrapped[0] != stamps:
            family, flat = array_family(), load_dict({"type": "mesh"})
            u, v = dr.unravel(family.Point2f, self._read("vertex_texcoords", family.Float))
            flat._edit(
                faces=self._read("faces", family.UInt32), vertex_positions=dr.ravel(family.Point3f(u, v, 0))
            )
            self._unwrapped = stamps, flat._scene()
        return self._unwrapped[1]

    def eval_parameterization(self, uv: Any, ray_flags: int = RayFlags.All, active: Any = True) -> Any:
        u, v = types.Point2f(uv)
        ray = types.Ray3f(types.Point3f(u, v, -1), types.Vector3f(0, 0, 1))
        found = self._flat_scene().ray_intersect(ray, active=active)
        meeting = self, None, found.prim_index, found.t, found._prim_uv
        return shade("shape.surface", meeting, ray, ray_flags, found.is_valid(), given=self)


def _if_mesh(question: Callable[[Mesh], Any]) -> Callable[[Shape], Any]:
    return lambda shape: question(shape) if isinstance(shape, Mesh) else 0


class MeshPtr(MeshMethods, ShapePtr):
    """Made from a `ShapePtr`, it has none where that has other shapes."""

    __slots__ = ()

    def __init__(self, *values: Any) -> None:
        if len(values) == 1 and isinstance(values[0], ShapePtr):
            values = (values[0]._ids() & values[0].is_mesh(),)
        super().__init__(*values)

    @classmethod
    def _id_of(cls, value: Any) -> Any:
        return 0 if isinstance(value, Shape) and not value.is_mesh() else super()._id_of(value)

    def vertex_count(self) -> Any:
        return self._ask_each(self.types.UInt32, _if_mesh(Mesh.vertex_count))

    def face_count(self) -> Any:
        return self._ask_each(self.types.UInt32, _if_mesh(Mesh.face_count))

    def has_vertex_normals(self) -> Any:
        return self._ask_each(self.types.Bool, _if_mesh(Mesh.has_vertex_normals))

    def has_vertex_texcoords(self) -> Any:
        return self._ask_each(self.types.Bool, _if_mesh(Mesh.has_vertex_texcoords))

    def has_face_normals(self) -> Any:
        return self._ask_each(self.types.Bool, _if_mesh(Mesh.has_face_normals))

    def has_mesh_attributes(self) -> Any:
        return self._ask_each(self.types.Bool, _if_mesh(Mesh.has_mesh_attributes))
