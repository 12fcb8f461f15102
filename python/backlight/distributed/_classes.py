"""Array classes by name, for values that another rank or an earlier run describes."""

from collections.abc import Iterable
from importlib import import_module
from typing import Any

from .. import jit as dr
from .. import render as mi
from ..jit.llvm import ad


def class_named(name: str, beside: Iterable[Any] = ()) -> Any:
    """On the device of the classes `beside`, or else of the variant, or else on the CPU."""
    known = list(beside)
    modules = [*(import_module(cls._spec.module()) for cls in known[:1]), *([mi] if mi.variant() else []), ad]
    for cls in [*known, *(getattr(module, name, None) for module in modules)]:
        if isinstance(cls, type) and cls.__name__ == name and dr.is_diff_v(cls):
            return cls
    raise ValueError(f"there is no array class {name}")
