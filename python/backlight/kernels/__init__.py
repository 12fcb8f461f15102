"""Kernels written in Python, with exact derivatives. The interface is that of Warp 1.17."""

from typing import Any

from . import _builtins, _language, config
from ._language import *  # noqa: F403
from ._runtime import *  # noqa: F403
from ._runtime.modules import is_debug as _is_debug
from ._types.named import *  # noqa: F403

__version__ = config.version

_language.settings.debug = _is_debug
globals().update({name: each for name, each in _builtins.BUILTINS.items() if name not in globals()})


def __getattr__(name: str) -> Any:
    raise AttributeError(f"Backlight does not support warp.{name}")
