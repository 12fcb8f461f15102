"""The spellings of Dr.Jit 0.4 that public code still uses."""

from typing import Any

from .. import _cuda, _native, jit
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
    """Chooses the process's card, before it is first used. Without any, device 0 is the CPU."""
    count = _native.cuda_count() if _cuda.available() else 0
    if not 0 <= index < max(count, 1):
        raise ValueError(f"there is no device {index}: the last is device {max(count - 1, 0)}")
    if count:
        _native.cuda_select(index)
