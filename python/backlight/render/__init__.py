"""The renderer, with the API of Mitsuba 3.9.1.

    from backlight import render as mi

    mi.set_variant("llvm_ad_rgb")
    image = mi.render(mi.load_dict(mi.cornell_box()), spp=16)

A name is looked up when it is first used, and again after the variant changes.
"""

from importlib import import_module
from typing import Any

from .. import _cuda
from . import _exports, _variant_modules, _variants
from ._types import PerFamily as _PerFamily
from ._types import types as _current
from ._variants import set_variant as set_variant
from ._variants import variant as variant
from ._variants import variant_context as variant_context
from ._variants import variants as variants

scoped_set_variant = variant_context

MI_VERSION = __version__ = "3.9.1"
"""The version of Mitsuba whose API this is, since programs test for it."""
MI_VERSION_MAJOR, MI_VERSION_MINOR, MI_VERSION_PATCH = map(int, MI_VERSION.split("."))
DEBUG = MI_ENABLE_EMBREE = MI_ENABLE_METAL = False

_COLOURS = {"is_rgb": "rgb", "is_monochromatic": "mono", "is_spectral": "spectral"}


def _needs_variant(name: str, found: Any) -> bool:
    if name.startswith("Scalar") or not isinstance(found, type):
        return False
    return issubclass(found, _PerFamily) or _exports.exported(name) is None


def _find(name: str) -> Any:
    chosen = _variants.current
    if name == "MI_ENABLE_CUDA":
        return _cuda.available()
    if name in _COLOURS or name == "is_polarized":
        if chosen:
            return chosen.colour == _COLOURS[name] if name in _COLOURS else bool(chosen.polarized)
    else:
        found = None if name.startswith("_") else _current.family.find(name)
        if found is None:
            raise AttributeError(f"Backlight does not support mitsuba.{name}")
        if chosen or not _needs_variant(name, found):
            return found
    raise AttributeError(f"call set_variant() with a name such as llvm_ad_rgb before using {name}")


def __getattr__(name: str) -> Any:
    if name in _exports.MODULES or _variants.parse(name):
        return import_module("." + name, __name__)
    if name == "python":
        return import_module(__name__)
    found = globals()[name] = _find(name)
    _variants.cached.add(name)
    return found


def __dir__() -> list[str]:
    arrays = _current.names()
    names = [*arrays, *("Scalar" + name for name in arrays), *_exports.exported_names()]
    return sorted({*globals(), *names, *_exports.MODULES, *_COLOURS, "is_polarized", "MI_ENABLE_CUDA"})


_variant_modules.install()
