"""The named values from which a plugin in Python is made."""

import os
import warnings
from collections.abc import Iterator
from enum import Enum
from numbers import Complex, Integral, Real
from typing import Any, NamedTuple

from ... import jit as dr
from .._core import Transform
from .._types import SCALAR
from .base import Object


class Spectrum(NamedTuple):
    """One value at every wavelength, or values at rising wavelengths in nm."""

    wavelengths: tuple[float, ...] | None
    values: tuple[float, ...]


class Reference(str):
    """The id of another object."""

    def id(self) -> str:
        return str(self)


class Type(Enum):
    Unknown, Bool, Integer, Float, String, Vector, Color, Spectrum, Transform, Reference, Object, Any = range(
        12
    )


def _is_triple(value: Any) -> bool:
    if isinstance(value, (list, tuple)):
        return len(value) == 3 and all(isinstance(entry, Real) for entry in value)
    return getattr(value, "shape", None) == (3,) and not dr.is_jit_v(value) and not dr.is_tensor_v(value)


def _in_space(transform: Any) -> Any:
    if transform._size == 4:
        return SCALAR.Transform4d(transform)
    (a, b, x), (c, d, y), _ = transform.matrix
    return SCALAR.Transform4d([[a, b, 0, x], [c, d, 0, y], [0, 0, 1, 0], [0, 0, 0, 1]])


def _stored(value: Any) -> tuple[Type, Any]:
    """Anything that is not of one of Mitsuba's own types is kept as it is."""
    if getattr(value, "shape", None) == () and not isinstance(value, dr.ArrayBase):
        value = value.item()
    for cls, kind in (Reference, Type.Reference), (Spectrum, Type.Spectrum), (Object, Type.Object):
        if isinstance(value, cls):
            return kind, value
    if isinstance(value, bool):
        return Type.Bool, value
    if isinstance(value, Real):
        return (Type.Integer, int(value)) if isinstance(value, Integral) else (Type.Float, float(value))
    if isinstance(value, (str, os.PathLike)):
        return Type.String, os.fspath(value)
    if isinstance(value, Transform) and not value.types.jit:
        return Type.Transform, _in_space(value)
    if _is_triple(value):
        is_colour = getattr(value, "_role", None) == "Color"
        return (Type.Color, SCALAR.Color3d(value)) if is_colour else (Type.Vector, SCALAR.Array3d(value))
    return Type.Any, value


def _deprecated(old: str, new: str) -> None:
    warnings.warn(f"{old}() is deprecated; use {new}", DeprecationWarning, stacklevel=3)


class Properties:
    """A mapping that remembers which of its values were asked for, as leaving one unread is an error."""

    Type, Reference, Spectrum = Type, Reference, Spectrum

    def __init__(self, source: "str | Properties" = "") -> None:
        self._entries: dict[str, tuple[Any, Any]] = {}
        self._queried: set[str] = set()
        self._plugin: str = source if isinstance(source, str) else source._plugin
        self._id: str = "" if isinstance(source, str) else source._id
        if isinstance(source, Properties):
            self.merge(source)
            self._queried |= source._queried

    def __setitem__(self, name: str, value: Any) -> None:
        if isinstance(value, (dict, Complex)) and not isinstance(value, Real):
            raise RuntimeError(f"the property {name!r} cannot be a {type(value).__name__}")
        self._entries[name] = _stored(value)
        self._queried.discard(name)

    def __getitem__(self, name: str) -> Any:
        if name not in self._entries:
            raise KeyError(f'the property "{name}" has not been given')
        self._queried.add(name)
        return self._entries[name][1]

    def __delitem__(self, name: str) -> None:
        del self._entries[name]

    def __contains__(self, name: str) -> bool:
        return name in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Properties) and repr(self) == repr(other)

    def __repr__(self) -> str:
        rows = ",\n".join(
            f'    "{name}" -> ' + (f'"{value}"' if isinstance(value, str) else str(value))
            for name, (_, value) in self._entries.items()
        )
        head = f'Properties[\n  plugin_name = "{self._plugin}",\n  id = "{self._id}",\n'
        return head + f"  elements = {{\n{rows}\n  }}\n]\n"

    def get(self, name: str, def_value: Any = None) -> Any:
        return self[name] if name in self._entries else def_value

    def keys(self) -> list[str]:
        return [*self._entries]

    def items(self) -> list[tuple[str, Any]]:
        return [(name, self[name]) for name in self]

    def type(self, name: str) -> Any:
        return self._entries[name][0]

    def as_string(self, name: str, def_value: str | None = None) -> str:
        return def_value if def_value is not None and name not in self else str(self[name])

    def objects(self, mark_queried: bool = True) -> list[tuple[str, Any]]:
        found = [(name, value) for name, (kind, value) in self._entries.items() if kind is Type.Object]
        self._queried.update(name for name, _ in found if mark_queried)
        return found

    def merge(self, other: "Properties") -> None:
        self._entries |= other._entries

    def plugin_name(self) -> str:
        return self._plugin

    def set_plugin_name(self, name: str) -> None:
        self._plugin = name

    def id(self) -> str:
        return self._id

    def set_id(self, id: str) -> None:
        self._id = id

    # --- What was asked for ---

    def mark_queried(self, name: str, value: bool = True) -> bool:
        (self._queried.add if value else self._queried.discard)(name)
        return name in self

    def was_queried(self, name: str) -> bool:
        return name in self._queried

    def unqueried(self) -> list[str]:
        return [name for name in self if name not in self._queried]

    # --- Textures, from whatever can stand for one ---

    def _texture(self, name: str, default: Any, use: str) -> Any:
        from .loading import texture_for

        return texture_for(self[name] if default is None or name in self else default, use)

    def get_texture(self, name: str, default: Any = None) -> Any:
        return self._texture(name, default, "reflectance")

    def get_emissive_texture(self, name: str, default: Any = None) -> Any:
        return self._texture(name, default, "radiance")

    def get_unbounded_texture(self, name: str, default: Any = None) -> Any:
        return self._texture(name, default, "k")

    # --- Old spellings ---

    def has_property(self, name: str) -> bool:
        _deprecated("has_property", "'name in props'")
        return name in self

    def property_names(self) -> list[str]:
        _deprecated("property_names", "keys()")
        return self.keys()

    def remove_property(self, name: str) -> bool:
        _deprecated("remove_property", "'del props[name]'")
        return self._entries.pop(name, None) is not None
