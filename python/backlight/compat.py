"""Makes `import drjit`, `mitsuba` and `warp` mean Backlight, in a process that asks for it."""

import re
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from os.path import dirname, join
from types import ModuleType

__all__ = ["install"]

_PACKAGES = {"drjit": "backlight.jit", "mitsuba": "backlight.render", "warp": "backlight.kernels"}
# The workers that `multiprocessing` spawns inherit sys.path but not sys.meta_path. They find these.
_SHIMS = join(dirname(__file__), "_aliases")


def _import_as(alias: str) -> None:
    """Enters our module itself under the peer's name, so that each class exists once."""
    # What Mitsuba has in Python is also under `mitsuba.python`.
    peer, dot, rest = re.sub(r"^mitsuba\.python\b", "mitsuba", alias).partition(".")
    package = _PACKAGES[peer]
    try:
        sys.modules[alias] = import_module(package + dot + rest)
    except ModuleNotFoundError as error:
        if error.name != package + dot + rest:
            raise
        raise ModuleNotFoundError(f"Backlight does not support the module {alias}", name=alias) from None
    # Some submodules are made in code, and have no file for a later import to find.
    for name, module in list(sys.modules.items()):
        if name.startswith(package + "."):
            sys.modules.setdefault(peer + name.removeprefix(package), module)


class _Aliases:
    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name.partition(".")[0] in _PACKAGES else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        _import_as(module.__name__)


def install() -> None:
    """From now on the peers' names, submodules included, import Backlight. Calling it again does nothing."""
    if any(isinstance(finder, _Aliases) for finder in sys.meta_path):
        return
    for peer in _PACKAGES:
        if peer in sys.modules and dirname(getattr(sys.modules[peer], "__file__", "")) != _SHIMS:
            raise RuntimeError(f"the real {peer} is already imported; call backlight.compat.install() first")
    sys.meta_path.insert(0, _Aliases())
    if _SHIMS not in sys.path:
        sys.path.insert(1, _SHIMS)
