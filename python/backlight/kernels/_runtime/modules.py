"""Modules, which here only hold options: each kernel is compiled by itself, when it is first launched."""

import sys
from types import ModuleType
from typing import Any

from .. import config
from .devices import DeviceLike, get_device

# The other options steer how a C++ compiler is run, and change no result here.
_FROM_CONFIG = ("enable_backward", "max_unroll", "mode", "lineinfo", "optimization_level")


class Module:
    def __init__(self, name: str) -> None:
        self.name = name
        self.options: dict[str, Any] = {key: getattr(config, key) for key in _FROM_CONFIG}
        self.options.update(fast_math=False, fuse_fp=True, block_dim=256)

    def load(self, device: DeviceLike = None, block_dim: int | None = None) -> "Module":
        get_device(device)
        return self

    def __repr__(self) -> str:
        return f"Module({self.name!r})"


_modules: dict[str, Module] = {}


def get_module(name: str) -> Module:
    return _modules.get(name) or _modules.setdefault(name, Module(name))


def _module_for(module: Module | ModuleType | str | None) -> Module:
    if isinstance(module, Module):
        return module
    if module is None:
        return get_module(sys._getframe(2).f_globals.get("__name__", "__main__"))
    return get_module(module if isinstance(module, str) else module.__name__)


def set_module_options(options: dict[str, Any], module: Module | ModuleType | str | None = None) -> None:
    _module_for(module).options.update(options)


def get_module_options(module: Module | ModuleType | str | None = None) -> dict[str, Any]:
    return _module_for(module).options


def option_of(kernel: Any, name: str) -> Any:
    module = kernel.module if isinstance(kernel.module, Module) else get_module(kernel.func.__module__)
    given = kernel.options.get(name)
    return (module.options | (kernel.options.get("module_options") or {}))[name] if given is None else given


def is_debug(module: str) -> bool:
    return "debug" in (config.mode, get_module(module).options["mode"])


def load_module(module: Any = None, device: DeviceLike = None, **_: Any) -> None:
    """Has nothing to do ahead of a launch, which alone knows the variant that it needs."""
    for each in device if isinstance(device, list) else [device]:
        get_device(each)


def force_load(device: DeviceLike = None, modules: Any = None, **_: Any) -> None:
    load_module(device=device)


def clear_kernel_cache() -> None:
    """Drops compiled code from memory. That on disk cannot go stale, so it stays."""
    from ... import jit

    jit.flush_kernel_cache()


def clear_lto_cache() -> None:
    """There is none."""


def init() -> None:
    """Nothing needs starting."""
