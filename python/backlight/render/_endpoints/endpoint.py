"""What emitters and sensors share."""

from functools import cache, cached_property
from typing import Any, ClassVar, NoReturn
from weakref import ref

from .._calls import Pointers, Reader, call
from .._core.colour import MI_CIE_MAX, MI_CIE_MIN, sample_shifted
from .._core.flags import EmitterFlags
from .._core.packing import read_light_sample, read_ray
from .._core.stokes import depolarizer
from .._objects import Object, SceneBase, plugins
from .._types import types

Drawn = tuple[Any, Any]
"""Wavelengths, and the factor that their choice brings."""


def read_weighted_ray(r: Reader, time: Any, drawn: Drawn) -> tuple[Any, Any]:
    ray = read_ray(r)
    ray.time, ray.wavelengths = time, drawn[0]
    return ray, depolarizer(r.spectrum() * drawn[1] if types.spectral else r.spectrum())


def draw_evenly(sample: Any) -> Drawn:
    """Over the visible wavelengths."""
    span = MI_CIE_MAX - MI_CIE_MIN
    return (MI_CIE_MIN + span * sample_shifted(sample), span) if types.spectral else ((), 1)


def read_weighted_light(r: Reader, it: Any) -> tuple[Any, Any]:
    ds = read_light_sample(r)
    ds.time = it.time
    return ds, depolarizer(r.spectrum())


@cache
def field_names(kind: str | None, plugin: str) -> frozenset[str]:
    return frozenset(field.name for each in plugins(kind) if each.name == plugin for field in each.fields)


def _no_scene() -> None:
    return None


class Endpoint(Object):
    """A method that it has no version of raises NotImplementedError."""

    _scene: Any = staticmethod(_no_scene)
    """Gives the scene round which its rays start, if they come from far away."""

    def _call(self, method: str, *args: Any, active: Any = True, wavelengths: Any = 550) -> Reader:
        if self._is_plugin():
            self._lacks(method)
        scene = self._scene()
        if scene is None and self._scene is not _no_scene and method == "sample_ray":
            self._refuse_if_far()
        return call(
            f"{self._kind}.{method}",
            *args,
            on=self,
            scene=scene,
            parts="",
            active=active,
            wavelengths=wavelengths,
        )

    def _refuse_if_far(self) -> None:
        if self.class_name() == "distant" or (
            self._kind == "emitter" and self._flags() & EmitterFlags.Infinite
        ):
            raise RuntimeError(
                f"the rays of {self.class_name()!r} start round its scene, which is gone: keep that"
            )

    def _lacks(self, method: str) -> NoReturn:
        raise NotImplementedError(f"the {self._kind} {self.class_name()!r} has no {method}()")

    def _flags(self) -> int:
        return self._about().flags

    def _has_field(self, name: str) -> bool:
        return name in field_names(self._kind, self._about().plugin)

    @cached_property
    def m_to_world(self) -> Any:
        """For a plugin in Python: its property "to_world"."""
        return self._read("to_world", types.Transform4f)

    def world_transform(self) -> Any:
        if self._is_plugin():
            return types.Transform4f(self.m_to_world)
        if self._has_field("position"):
            return types.Transform4f.translate(self._read("position", types.Point3f))
        return (
            self._read("to_world", types.Transform4f) if self._has_field("to_world") else types.Transform4f()
        )

    def _origin_box(self) -> Any:
        origin = (
            self._numbers("position") if self._has_field("position") else self._numbers("to_world")[3:12:4]
        )
        return types.ScalarBoundingBox3f(types.ScalarPoint3f(origin))

    def bbox(self) -> Any:
        shape = self.get_shape()
        return types.ScalarBoundingBox3f() if shape is None else shape.bbox()

    def get_shape(self) -> Any:
        return self._child("shape")

    def get_medium(self) -> Any:
        return self._child("medium")

    def set_shape(self, shape: Any) -> None:
        if shape is not self.get_shape():
            raise NotImplementedError("set_shape() is not supported: describe it within its shape instead")

    def set_scene(self, scene: Any) -> None:
        self._scene = ref(scene)

    def sample_position(self, time: Any, sample: Any, active: Any = True) -> tuple[Any, Any]:
        self._lacks("sample_position")

    def sample_wavelengths(self, si: Any, sample: Any, active: Any = True) -> tuple[Any, Any]:
        self._lacks("sample_wavelengths")

    def pdf_position(self, ps: Any, active: Any = True) -> Any:
        self._lacks("pdf_position")


class EndpointPointers(Pointers):
    __slots__ = ()
    _scene: ClassVar[Any] = staticmethod(_no_scene)
    """Gives the scene that last handed out an emitter or a sensor, for an array that has lost its own."""

    @staticmethod
    def _come_from(scene: Any) -> None:
        EndpointPointers._scene = ref(scene)

    def _call(self, method: str, *args: Any, active: Any = True, wavelengths: Any = 550) -> Reader:
        scene = self._source() if isinstance(self._source(), SceneBase) else EndpointPointers._scene()
        scene = scene if method.startswith("sample") else None
        return call(
            f"{self.kind}.{method}",
            *args,
            on=self,
            scene=scene,
            parts="",
            active=active,
            wavelengths=wavelengths,
        )

    def get_shape(self) -> Any:
        return self._related("shape", "ShapePtr")

    def get_medium(self) -> Any:
        return self._related("medium", "MediumPtr")
