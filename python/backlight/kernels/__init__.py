"""Kernels written in Python, with exact derivatives. The interface is that of Warp 1.17."""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING, Any

from . import _builtins, _language, _unsupported, config
from ._geometry import *  # noqa: F403
from ._language import *  # noqa: F403
from ._map import map as map
from ._runtime import *  # noqa: F403
from ._runtime.modules import is_debug as _is_debug
from ._types.named import *  # noqa: F403
from .config import DeterministicMode as DeterministicMode

if TYPE_CHECKING:
    from ._runtime.bridge import as_jit as as_jit
    from ._runtime.bridge import as_launch as as_launch
    from ._runtime.bridge import from_jit as from_jit
    from ._runtime.bridge import to_jit as to_jit

__version__ = config.version

LOG_DEBUG, LOG_INFO, LOG_WARNING, LOG_ERROR = 10, 20, 30, 40

_language.settings.debug, _language.settings.module_named = _is_debug, get_module  # noqa: F405
_unsupported.add_modules(
    "fem", "fem.linalg", "fem.utils", "sparse", "render", "jax_experimental", "jax_experimental.ffi"
)
globals().update({name: each for name, each in _builtins.BUILTINS.items() if name not in globals()})


def __getattr__(name: str) -> Any:
    if name in ("context", "examples", "math", "optim", "types", "utils"):
        return _import_module(f".{name}", __name__)
    if name in ("as_jit", "as_launch", "from_jit", "to_jit"):  # they bring in all of backlight.jit
        return getattr(_import_module("._runtime.bridge", __name__), name)
    return _unsupported.lookup(name)
