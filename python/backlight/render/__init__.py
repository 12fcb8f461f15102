"""What `import mitsuba` means under `backlight run`: variants, their array types, and the optimisers.

Python cannot load or render scenes yet; the `backlight` command and the C API can.
"""

from importlib import import_module
from typing import Any

from ._types import array_type

__all__ = ["set_variant", "variant", "variants"]

_BACKENDS = {"scalar_rgb": "scalar", "llvm_rgb": "llvm", "llvm_ad_rgb": "llvm.ad"}
_chosen: str | None = None


def variants() -> list[str]:
    return list(_BACKENDS)


def variant() -> str | None:
    return _chosen


def set_variant(*names: str) -> None:
    """Chooses the first of these that exists. Names such as `Float` then mean its types."""
    global _chosen
    found = next((name for name in names if name in _BACKENDS), None)
    if found is None:
        raise ImportError(f"Backlight supports none of the variants {list(names)}; it has {variants()}")
    _chosen = found


def __getattr__(name: str) -> Any:
    if name == "ad":
        return import_module(".ad", __name__)
    found = array_type(name, _BACKENDS[_chosen or "scalar_rgb"])
    if found is None:
        raise AttributeError(f"Backlight does not support mitsuba.{name} yet: only arrays and optimisers")
    if _chosen is None:
        raise AttributeError(f"call set_variant() with one of {variants()} before using {name}")
    return found
