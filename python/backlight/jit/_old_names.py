"""The spellings of Dr.Jit 0.4 that public code still uses."""

from typing import Any

from .. import jit
from ._enums import JitBackend
from ._evaluate import sync_thread
from ._formulas import clip, square
from ._traits import backend_v

__all__ = [
    "clamp", "eq", "is_cuda_v", "is_llvm_v", "mean_nested", "neq", "set_device", "sqr", "sync_all_devices",
    "sync_device", "whos_str",
]  # fmt: skip

sqr = square
clamp = clip
sync_device = sync_all_devices = sync_thread


def eq(a: Any, b: Any, /) -> Any:
    return a == b


def neq(a: Any, b: Any, /) -> Any:
    return a != b


def is_llvm_v(arg: Any, /) -> bool:
    return backend_v(arg) is JitBackend.LLVM


def is_cuda_v(arg: Any, /) -> bool:
    return backend_v(arg) is JitBackend.CUDA


def mean_nested(value: Any, /) -> Any:
    return jit.mean(value, axis=None)


def whos_str() -> str | None:
    return jit.whos(as_string=True)


def set_device(index: int, /) -> None:
    """There is one device, the CPU."""
    if index != 0:
        raise ValueError(f"there is no device {index}: only device 0 is supported")
