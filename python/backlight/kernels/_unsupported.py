"""The parts of Warp that are left out. They can be imported and named; calling one raises."""

import sys
from types import ModuleType
from typing import Any, NoReturn

_PREFIXES = ("tile", "untile", "volume_", "texture_", "Texture", "fabric", "indexedfabric", "jax_", "Cuda")
_NAMES = {
    "GLTextureResource", "MarchingCubes", "RegisteredGLBuffer", "Volume", "launch_tiled", "bfloat16",
    "ScopedAllocator", "ScopedMemoryTracker", "ScopedMempool", "capture_load", "capture_save",
    "print_memory_report", "set_device_allocator",
}  # fmt: skip


class Refused(type):
    """Each is a class, so that it can stand in an annotation or as a base. Its members are refused too."""

    def __call__(cls, *args: Any, **options: Any) -> NoReturn:
        raise NotImplementedError(f"Backlight does not support {cls._refused_}")

    def __getattr__(cls, name: str) -> "Refused":
        if name.startswith("_"):
            raise AttributeError(name)
        return refused(f"{cls._refused_}.{name}")

    def __getitem__(cls, _: object) -> "Refused":
        return cls


def refused(name: str) -> Refused:
    return Refused(name.rpartition(".")[2], (), {"_refused_": name})


def lookup(name: str) -> Refused:
    """For a name that the package lacks."""
    if name in _NAMES or name.startswith(_PREFIXES):
        return refused(f"warp.{name}")
    raise AttributeError(f"module 'warp' has no attribute '{name}' in Backlight")


class _RefusedModule(ModuleType):
    def __getattr__(self, name: str) -> Refused:
        if name.startswith("_"):
            raise AttributeError(name)
        return refused(f"warp{self.__name__.removeprefix(__package__)}.{name}")


def add_modules(*names: str) -> None:
    for name in names:
        module = sys.modules[f"{__package__}.{name}"] = _RefusedModule(f"{__package__}.{name}")
        module.__path__ = []
        parent, _, last = module.__name__.rpartition(".")
        setattr(sys.modules[parent], last, module)
