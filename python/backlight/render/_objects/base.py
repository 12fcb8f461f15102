"""The base of every object of the renderer, built in or written in Python."""

from collections.abc import Iterable, Mapping
from enum import IntEnum
from textwrap import indent
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self
from weakref import WeakValueDictionary, ref

from ... import _native
from ... import jit as dr
from .. import _variants
from .._types import types
from . import catalogue, fields

if TYPE_CHECKING:
    from .properties import Properties
    from .traversal import TraversalCallback

ObjectType = IntEnum(
    "ObjectType",
    "Unknown Scene Sensor Film Emitter Sampler Shape Texture Volume Medium BSDF Integrator PhaseFunction"
    " ReconstructionFilter",
    start=0,
)

CLASS_NAMES = {
    **{name.lower(): name for name in ObjectType.__members__},
    "filter": "ReconstructionFilter",
    "phase": "PhaseFunction",
}
"""By kind."""


_WITH_STATE: dict[str | None, tuple[str, ...]] = {"shape": ("sensor",), "sensor": ("film", "sampler")}
"""The attachments whose wrappers remember something, such as the last picture, or lead to ones that do."""


class About(NamedTuple):
    """See `bl_object_info`."""

    kind: str
    plugin: str
    name: str | None
    path: str | None
    id: int
    flags: int
    components: tuple[int, ...]
    mean: float
    varies: bool
    foreign: bool


class Object:
    """There is one for each of the library's objects that Python can see.

    The class of a kind sets `_kind`. Calling its `__init__`, as a plugin's subclass does, makes a foreign
    object, whose methods come from `_traced`.
    """

    _kind: ClassVar[str | None] = None
    _handle: Any = None
    _name = ""
    _foreign = False
    _kept: Any = ()
    """The wrappers within it that must live as long. The library's links to them are weak, so cycles die."""
    _traversed: Any = ()
    """The parameters last listed from it, which then outlive the list."""

    def __init__(self, props: "Properties | None" = None) -> None:
        if self._kind is None:
            return
        from .recipes import common_recipe

        handle, used = _native.new_foreign(self._kind, common_recipe(props), ref(self), _variants.variant())
        self._adopt(handle)._foreign = True
        if self._kind not in ("filter", "sampler"):
            self._light = types.light
        for name in used if props is not None else ():
            props.mark_queried(name)  # type: ignore[union-attr]

    @classmethod
    def _class_for(cls, about: About) -> Any:
        """The class that wraps such an object of its kind."""
        return cls

    def _adopt(self, handle: _native.Handle) -> Self:
        """Becomes the wrapper of an object that has none."""
        self._handle = handle
        _wrappers[handle.address] = self
        self._keep()
        return self

    def _keep(self) -> None:
        within = (_wrappers.get(entry[1].address) for entry in _native.object_foreigners(self._handle))
        kept: list[Any] = [plugin for plugin in within if plugin is not self]
        if self._kind == "scene":
            kept += map(wrap, _native.scene_objects(self._handle, "sensor"))
        if self._kind in ("emitter", "sensor"):  # whose shape would otherwise die with its scene
            kept.append(_native.object_child(self._handle, "shape"))
        self._kept = [*kept, *map(self._child, _WITH_STATE.get(self._kind, ()))]

    # --- For the classes of the kinds ---

    def _about(self) -> About:
        return About(*_native.object_about(self._handle))

    def _read(self, field: str, cls: Any = None) -> Any:
        """Any field that is no child, as a `cls`, or as it would be among parameters."""
        fields.sync()
        return fields.read(self._handle, field, cls)

    def _numbers(self, field: str) -> tuple[Any, ...]:
        return _native.field_numbers(self._handle, field)

    def _edit(self, **values: Any) -> None:
        """Sets any fields, in one transaction."""
        fields.edit(self._handle, values)

    def _child(self, name: str) -> Any:
        """By the name of its field, or of its kind if it is attached. May be None."""
        return wrap(_native.object_child(self._handle, name))

    def _members(self) -> list[Any]:
        return [wrap(handle) for _, handle, _ in _native.object_members(self._handle)]

    def _set_traits(self, flags: int = 0, components: Iterable[int] = (), mean: float = 0.0) -> None:
        _native.object_set_traits(self._handle, (int(flags), tuple(map(int, components)), mean))

    # --- For plugins in Python ---

    _light: str | None = None
    """That of the variant under which it was made, and is traced whatever the variant is by then."""

    def _traced(self) -> Mapping[str, Any]:
        """An adapter for each method of the kind's interface that the plugin has."""
        raise NotImplementedError(f"a {self._kind} written in Python is not supported")

    def _trace(self, tracer: Any) -> None:
        from .._calls import trace_methods

        with _variants.with_light(self._light or types.light):
            trace_methods(self._traced(), tracer)

    def _settle(self) -> None:
        """Runs when the plugin is made, put in another object, or updated. A kind adds its `_set_traits`."""
        from .parameters import own_entries

        dr.make_opaque([value for _, value in own_entries(self) if not isinstance(value, Object)])

    def _is_plugin(self) -> bool:
        return self._foreign or self._handle is None

    # --- Mitsuba's methods ---

    def id(self) -> str:
        return self._name if self._handle is None or self._kind == "scene" else self._about().name or ""

    def set_id(self, id: str) -> None:
        self._name = id
        if self._handle is not None and self._kind != "scene":
            _native.object_set_name(self._handle, id)

    def class_name(self) -> str:
        """That of a plugin's class in Python, or else the type that loads it."""
        return type(self).__name__ if self._kind == "scene" or self._is_plugin() else self._about().plugin

    def variant_name(self) -> str | None:
        """Objects belong to no variant here."""
        return _variants.variant()

    def expand(self) -> list[Any]:
        return []

    def traverse(self, callback: "TraversalCallback") -> None:
        for name, handle, field in _native.object_entries(self._handle) if self._handle else ():
            if field is None:
                callback.put_object(name, wrap(handle), 0)
            else:
                callback._put_field(name, fields.field_of(handle, field))

    def parameters_changed(self, keys: Any = ()) -> None:
        """A plugin in Python overrides it to derive what it needs after an update."""
        if not self._is_plugin():
            fields.sync()

    def to_string(self) -> str:
        if self._is_plugin():
            return f"{type(self).__name__}[]"
        rows = (f"{name} = {value}" for name, value in self._described().items())
        return f"{self.class_name()}[\n" + indent(",\n".join(rows), "  ") + "\n]"

    def _described(self) -> dict[str, Any]:
        about, rows = self._about(), {}
        declared = [f for p in catalogue.plugins(about.kind) if p.name == about.plugin for f in p.fields]
        for field in declared:
            if field.property and field.type not in (*CLASS_NAMES, "array"):
                value = fields.read(self._handle, field.name)
                rows[field.property] = field.choices[value] if field.choices else value
        for name, handle, own in _native.object_entries(self._handle):
            if own is None:
                rows[name] = wrap(handle)
            elif (form := _native.field_about(handle, own))[0] == "array":
                rows[name] = f"[{' x '.join(map(str, form[2]))} values]"
        return rows

    def __repr__(self) -> str:
        return self.to_string()

    def __reduce__(self) -> Any:
        raise TypeError(f"a {type(self).__name__} cannot be copied or pickled; load it again")


class SceneBase(Object):
    _kind = "scene"

    def __init__(self, props: "Properties | None" = None) -> None:
        from .loading import load_properties

        if props is None:
            raise TypeError("a scene is made by load_dict, load_file or load_string")
        loaded = load_properties(props, "scene")
        self._adopt(loaded._handle)

    def _objects(self, kind: str) -> list[Any]:
        """Its "shape", "emitter", "sensor" or "integrator" objects."""
        return [*map(wrap, _native.scene_objects(self._handle, kind))]


_wrappers: WeakValueDictionary[int, Object] = WeakValueDictionary()


def wrap(handle: _native.Handle | None) -> Any:
    """The one Python object for a handle's. None stays None."""
    if handle is None:
        return None
    found = _wrappers.get(handle.address)
    if found is not None:
        return found
    about = About(*_native.object_about(handle))
    cls = types.family.find(CLASS_NAMES[about.kind]) or (SceneBase if about.kind == "scene" else Object)
    made: Object = object.__new__(cls._class_for(about))
    return made._adopt(handle)


def keep_plugins() -> None:
    """After a shape has taken a plugin in Python: it must live as long as whatever holds that shape."""
    for wrapper in [*_wrappers.values()]:
        if wrapper._kind in ("scene", "shape"):
            wrapper._keep()


def kind_of(value: Object) -> str | None:
    return value._kind or (value._handle and value._about().kind)
