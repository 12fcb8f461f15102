"""The modules that are named after variants, as in `from mitsuba.scalar_rgb import Transform4f`."""

import sys
from collections.abc import Callable, Sequence
from functools import wraps
from importlib.machinery import ModuleSpec
from types import FunctionType, ModuleType
from typing import Any

from . import _variants
from ._variants import Variant


def _under(variant: Variant, function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def call(*args: Any, **options: Any) -> Any:
        outer = _variants.current
        _variants.enter(variant)
        try:
            return function(*args, **options)
        finally:
            _variants.enter(outer)

    return call


class _Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        package, _, last = name.rpartition(".")
        return ModuleSpec(name, self) if package == __package__ and _variants.parse(last) else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        package, variant = sys.modules[__package__], _variants.parse(module.__name__.rpartition(".")[2])
        assert variant
        if _variants.current is None and variant.family.jit:
            # Methods follow the current variant, and with none they would give plain numbers.
            _variants.set_variant(str(variant))
        look_up = _under(variant.usable(), getattr)

        def find(name: str) -> Any:
            if name.startswith("_") and name != "__version__":
                raise AttributeError(name)
            found = look_up(package, name)
            is_bound = isinstance(found, FunctionType) and name != "set_variant"
            return vars(module).setdefault(name, _under(variant.usable(), found) if is_bound else found)

        vars(module).update(__getattr__=find, __dir__=lambda: dir(package))


def install() -> None:
    sys.meta_path.append(_Finder())
