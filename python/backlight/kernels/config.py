"""Settings. Set them before the kernels that they concern are first launched."""

import sys
from enum import IntEnum
from types import ModuleType
from typing import Any

from .. import set_deterministic


class DeterministicMode(IntEnum):
    NOT_GUARANTEED = 0
    RUN_TO_RUN = 1
    GPU_TO_GPU = 2


version = "1.17.0"  # of the interface

mode = "release"  # "debug" makes `assert` in kernels count
enable_backward = True
print_launches = False
max_unroll = 16
legacy_scalar_return_types = False
deterministic = DeterministicMode.NOT_GUARANTEED  # any other is backlight.set_deterministic()

# These change nothing. They concern a C++ compiler or messages, or ask for what is always so.
quiet = verbose = verbose_warnings = False
log_level = 20
verify_cuda = verify_autograd_array_access = enable_vector_component_overwrites = False
lineinfo = False
line_directives = cache_kernels = True
optimization_level: int | None = None
kernel_cache_dir: str | None = None

# These cannot be switched on.
verify_fp = track_memory = False


class _Settings(ModuleType):
    def __setattr__(self, name: str, value: Any) -> None:
        if value and name in ("verify_fp", "track_memory"):
            raise NotImplementedError(f"Backlight does not support warp.config.{name}")
        if name == "deterministic":
            set_deterministic(bool(value))
        super().__setattr__(name, value)


sys.modules[__name__].__class__ = _Settings
