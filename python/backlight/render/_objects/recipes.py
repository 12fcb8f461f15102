"""Dictionaries as the recipes that `_native.load` takes, and a recipe as a plugin's properties."""

import os
from collections.abc import Container, Mapping
from enum import IntEnum
from numbers import Integral, Real
from typing import Any

from ... import jit as dr
from ..._files import read_spectrum
from ...jit._base import Flat, Tensor
from .._core import Transform
from .._types import SCALAR, family_of
from .base import Object, wrap
from .properties import Properties, Reference, Spectrum
from .resolver import file_resolver
from .values import parts

Item = IntEnum(
    "Item",
    "BOOLEAN INTEGER NUMBER STRING VECTOR RGB SPECTRUM TRANSFORM TENSOR OBJECT RECIPE REFERENCE OPAQUE",
    start=0,
)
"""`bl_item_type`"""

_COMMON = ("to_world", "sampling_weight", "sample_count", "seed", "radius")
"""The values that the library may take for a plugin in Python."""


def _numbers(value: Any) -> tuple[float, ...]:
    """All the entries of something small."""
    if isinstance(value, (dr.ArrayBase, Transform)):
        if dr.grad_enabled(value):
            raise TypeError("loading would lose its gradient; assign it to the parameter after traverse()")
        entries = parts(value)
        return tuple(x for part in entries for x in part) if isinstance(entries[0], Flat) else entries
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, (list, tuple)):
        return tuple(x for entry in value for x in _numbers(entry))
    if not isinstance(value, Real):
        raise TypeError(f"a {type(value).__name__} is no number")
    return (float(value),)


def _colour(value: Any) -> tuple[float, ...]:
    numbers = _numbers(value)
    if len(numbers) not in (1, 3):
        raise TypeError(f"a colour has one value or three, not {len(numbers)}")
    return numbers * (3 // len(numbers))


def _spectrum(description: Mapping[str, Any]) -> Spectrum:
    if "filename" in description:
        value: Any = read_spectrum(file_resolver().resolve(description["filename"]))
    else:
        value = description["value"]
    numbers = _numbers(value)
    if len(numbers) == 1:
        return Spectrum(None, numbers)
    if len(numbers) != 2 * len(value):
        raise TypeError("a spectrum is a number, or pairs of a wavelength and a value")
    return Spectrum(numbers[::2], numbers[1::2])


def plain_value(description: Mapping[str, Any]) -> Any:
    """What a dictionary of the type "rgb" or "spectrum" stands for."""
    kind = description["type"]
    if len(description) != 2 or not (
        "value" in description or (kind == "spectrum" and "filename" in description)
    ):
        raise TypeError(f"a dictionary of the type {kind!r} has 'type' and 'value', and nothing else")
    return SCALAR.Color3d(_colour(description["value"])) if kind == "rgb" else _spectrum(description)


def _transform(value: Any) -> tuple[float, ...]:
    m = _numbers(value)
    return (*m[:2], 0, m[2], *m[3:5], 0, m[5], 0, 0, 1, 0, *m[6:8], 0, m[8]) if len(m) == 9 else m


def _array_item(name: str, value: Any) -> tuple[Item, Any]:
    if isinstance(value, Transform) or dr.is_matrix_v(value) or name in ("to_world", "to_uv"):
        numbers = _transform(value)
        if len(numbers) != 16:
            raise TypeError("a transform is a 4 by 4 or a 3 by 3 matrix")
        return Item.TRANSFORM, numbers
    if getattr(value, "ndim", 1) > 1 and not isinstance(value, dr.ArrayBase):
        value = family_of("llvm").TensorXf(value)
    if isinstance(value, Tensor) and value.ndim > 1:
        return Item.TENSOR, (value._array, value._shape)
    numbers = _numbers(value)
    if len(numbers) == 3:
        return Item.RGB if getattr(value, "_role", None) == "Color" else Item.VECTOR, numbers
    if len(numbers) == 1:
        return Item.INTEGER if isinstance(numbers[0], int) else Item.NUMBER, numbers[0]
    return Item.TENSOR, (family_of("llvm").Float(numbers), (len(numbers),))


def _item(name: str, value: Any, raw: bool = False) -> tuple[Item, Any]:
    if getattr(value, "shape", None) == () and not isinstance(value, dr.ArrayBase):
        value = value.item()
    if isinstance(value, bool):
        return Item.BOOLEAN, value
    if isinstance(value, Real):
        return (Item.INTEGER, int(value)) if isinstance(value, Integral) else (Item.NUMBER, float(value))
    if isinstance(value, (str, os.PathLike)):
        return Item.REFERENCE if isinstance(value, Reference) else Item.STRING, os.fsencode(value)
    if isinstance(value, Spectrum):
        return Item.SPECTRUM, value
    if hasattr(value, "_texels"):
        return _array_item(name, value._texels(raw))
    if isinstance(value, Object):
        if value._is_plugin():
            value._settle()
        if value._handle is None or value._kind == "scene":
            raise TypeError(f"this {type(value).__name__} cannot be part of an object")
        return Item.OBJECT, value._handle
    return _array_item(name, value)


def _nested_item(description: Mapping[str, Any], foreign: Container[str], path: str) -> tuple[Item, Any]:
    kind = description.get("type")
    if kind == "ref":
        if set(description) - {"name"} != {"type", "id"}:
            raise TypeError("a reference has 'type' and 'id', and nothing else")
        return _item("", Reference(description["id"]))
    if kind in ("rgb", "spectrum"):
        return _item("", plain_value(description))
    return Item.RECIPE, recipe_of(description, foreign, path + ".")


def recipe_of(description: Mapping[str, Any], foreign: Container[str], path: str = "") -> Any:
    """`foreign` names the types in Python, which are handed their values as they are."""
    kind, items = description.get("type"), []
    if not isinstance(kind, str):
        raise RuntimeError(f"{path[:-1] or 'the dictionary'}: an object needs a 'type', which is a string")
    for name, value in description.items():
        if name in ("type", "id"):
            continue
        if not isinstance(name, str) or "." in name:
            raise RuntimeError(f"{path}{name}: a key must be a string without a '.', which separates keys")
        if isinstance(value, Object):
            value.set_id(name)
        try:
            if isinstance(value, Mapping):
                items.append((name, *_nested_item(value, foreign, path + name)))
            elif kind in foreign and not (isinstance(value, Object) and value._handle):
                items.append((name, Item.OPAQUE, value))
            else:
                items.append((name, *_item(name, value, bool(description.get("raw")))))
        except TypeError as error:
            raise RuntimeError(f"{path}{name}: {error}") from error
    return kind, description.get("id"), tuple(items)


def common_recipe(props: Properties | None) -> Any:
    """What the base class of a plugin in Python may take from its properties."""
    if props is None:
        return "", None, ()
    items = [
        (name, *_item(name, value))
        for name, (_, value) in props._entries.items()
        if (value._handle and value._kind != "scene" if isinstance(value, Object) else False)
        or (name in _COMMON and not isinstance(value, Object) and not dr.grad_enabled(value))
    ]
    return props.plugin_name(), props.id() or None, tuple(items)


def properties_of(recipe: Any) -> Properties:
    readers: dict[int, Any] = {
        Item.STRING: os.fsdecode,
        Item.RGB: SCALAR.Color3d,
        Item.SPECTRUM: Spectrum._make,
        Item.TRANSFORM: lambda numbers: SCALAR.Transform4d(SCALAR.Matrix4d(numbers)),
        Item.OBJECT: wrap,
    }
    props = Properties(recipe[0])
    props.set_id(recipe[1] or "")
    for name, code, value in recipe[2]:
        props[name] = readers[code](value) if code in readers else value
    return props
