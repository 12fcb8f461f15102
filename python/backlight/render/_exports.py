"""Finds the public names, importing no more of the package than it takes."""

from collections.abc import Iterator
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any

MODULES = ("ad", "chi2", "detail", "math", "misc", "mueller", "quad", "util", "warp")
_PARTS = (
    "_core", "_objects", "_materials", "_endpoints", "_geometry", "_transport", "_imaging", "_tables",
    "_media", "_extend", "_unsupported",
)  # fmt: skip


def _parts() -> Iterator[ModuleType]:
    return (import_module("." + name, __package__) for name in _PARTS if find_spec("." + name, __package__))


def exported(name: str) -> Any:
    """What some part lists in its `__all__` under this name, or None."""
    return next((getattr(part, name) for part in _parts() if name in part.__all__), None)


def exported_names() -> list[str]:
    return [name for part in _parts() for name in part.__all__]
