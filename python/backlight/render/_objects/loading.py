"""Loading objects and scenes, and registering plugins written in Python."""

import os
from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any, Self

from ... import _native
from .._variants import require_variant, variant
from . import catalogue, fields
from .base import CLASS_NAMES, Object, ObjectType, kind_of, wrap
from .properties import Properties
from .recipes import plain_value, properties_of, recipe_of
from .resolver import file_resolver, searching

Constructor = Callable[[Properties], Any]
_registered: dict[str, tuple[str, Constructor]] = {}


def unregister(name: str) -> None:
    _registered.pop(name, None)


def _construct(kind: str, constructor: Constructor, made: list[Object], recipe: Any) -> _native.Handle:
    props = properties_of(recipe)
    plugin, name = constructor(props), props.plugin_name()
    if not isinstance(plugin, Object) or kind_of(plugin) != kind:
        raise TypeError(f"the constructor of {name!r} gave a {type(plugin).__name__}, which is no {kind}")
    if plugin._handle is None:
        raise TypeError(f"{type(plugin).__name__}.__init__ must call that of its base class")
    if unread := props.unqueried():
        raise RuntimeError(f"the {kind} {name!r} has unreferenced properties: {', '.join(map(repr, unread))}")
    if props.id():
        plugin.set_id(props.id())
    if plugin._is_plugin():
        plugin._settle()
    made.append(plugin)
    handle: _native.Handle = plugin._handle
    return handle


def _load(source: Any, parallel: bool, defines: Mapping[str, Any], folders: Iterable[Path] = ()) -> Any:
    """`source` is a mapping, a file's path as bytes, or XML."""
    require_variant()
    fields.sync()
    made: list[Object] = []  # until what holds them is wrapped
    known = tuple(
        (kind, name, partial(_construct, kind, new, made)) for name, (kind, new) in _registered.items()
    )
    texts = tuple(os.fsencode(f"{name}={value}") for name, value in defines.items())
    with searching(folders) as resolver:
        recipe = recipe_of(source, _registered) if isinstance(source, Mapping) else source
        return wrap(
            _native.load(recipe, (texts, tuple(map(os.fsencode, resolver)), known, parallel, variant()))
        )


def _is_resources(value: Any) -> bool:
    return isinstance(value, Mapping) and value.get("type") == "resources"


def _folder(resources: Mapping[str, Any]) -> Path:
    folder = file_resolver().resolve(resources["path"])
    if not folder.is_dir():
        raise RuntimeError(f'the folder "{folder}" was not found')
    return folder


def load_dict(dict: Mapping[str, Any], parallel: bool = True, optimize: bool = True) -> Any:
    """Makes what a dictionary describes. `optimize` changes nothing: alike objects always share code."""
    if not isinstance(dict, Mapping):
        raise TypeError(f"load_dict takes a dictionary, not a {type(dict).__name__}")
    if dict.get("type") in ("rgb", "spectrum"):
        return texture_for(plain_value(dict), "k")
    rest = {name: value for name, value in dict.items() if not _is_resources(value)}
    folders = [_folder(value) for name, value in reversed([*dict.items()]) if name not in rest]
    return _load({"type": "scene", **rest}, parallel, {}, folders)


def load_file(
    path: str | os.PathLike[str], parallel: bool = True, optimize: bool = True, **defines: Any
) -> Any:
    """Makes what an XML file describes. The keywords give values to its `$names`."""
    found = file_resolver().resolve(path) if not os.path.exists(path) else Path(path)
    return _load(os.fsencode(found), parallel, defines, [found.parent])


def load_string(string: str, parallel: bool = True, optimize: bool = True, **defines: Any) -> Any:
    """The same for XML in memory."""
    if not isinstance(string, str):
        raise TypeError(f"load_string takes a string, not a {type(string).__name__}")
    return _load(string.lstrip(" \t"), parallel, defines)


def load_properties(props: Properties, plugin: str) -> Any:
    return load_dict({"type": plugin, **dict(props.items()), **({"id": props.id()} if props.id() else {})})


def texture_for(value: Any, use: str) -> Any:
    """What a plain value means depends on its use, so a built-in plugin is asked what it would make of it."""
    if isinstance(value, Object) and kind_of(value) == "texture":
        return value
    holder = {"reflectance": "diffuse", "radiance": "constant", "k": "conductor"}[use]
    return load_dict({"type": holder, use: value})._child(use)


def _register(kind: str, name: str, constructor: Constructor) -> None:
    """Has the type `name` in a scene call `constructor(props)`, under every variant."""
    _registered[name] = kind, constructor


register_bsdf = partial(_register, "bsdf")
register_emitter = partial(_register, "emitter")
register_film = partial(_register, "film")
register_integrator = partial(_register, "integrator")
register_medium = partial(_register, "medium")
register_phase = register_phasefunction = partial(_register, "phase")
register_rfilter = partial(_register, "filter")
register_sampler = partial(_register, "sampler")
register_sensor = partial(_register, "sensor")
register_shape = partial(_register, "shape")
register_texture = partial(_register, "texture")


class PluginManager:
    @classmethod
    @cache
    def instance(cls) -> Self:
        return cls()

    def create_object(self, props: Properties) -> Any:
        return load_properties(props, props.plugin_name())

    def plugin_type(self, name: str) -> ObjectType:
        kinds = {"scene": "scene", **{plugin.name: plugin.kind for plugin in catalogue.plugins()}}
        kind = _registered[name][0] if name in _registered else kinds.get(name, "unknown")
        return ObjectType[CLASS_NAMES[kind]]
