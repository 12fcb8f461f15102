"""Flags, threads, logging, caches and the history of launches."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from .. import _native
from .._diagnostics import memory_report
from ._enums import JitBackend, JitFlag, KernelType, LogLevel

__all__ = [
    "flag", "flush_kernel_cache", "flush_malloc_cache", "kernel_history", "kernel_history_clear", "log_level",
    "scoped_set_flag", "set_flag", "set_log_level", "set_thread_count",
    "thread_count", "whos",
]  # fmt: skip


class _Flags(threading.local):
    bits = int(JitFlag.Default)


_flags = _Flags()
_log_level = LogLevel.Warn


def flag(which: JitFlag, /) -> bool:
    if which is JitFlag.SymbolicScope:
        return _native.flow_tracing()
    if which is JitFlag.KernelHistory:
        return _native.get_flag(_native.FLAG_HISTORY)
    return bool(_flags.bits & int(which))


def set_flag(which: JitFlag, value: bool, /) -> None:
    """Sets a flag for this thread; `KernelHistory` holds for the process.

    `SymbolicLoops`, `SymbolicCalls` and `SymbolicConditionals` choose between tracing control flow and
    running it step by step, and `Debug` turns on `assert_true`. The flags that tune Dr.Jit's optimiser or
    choose its compiler are only remembered, as they cannot change a result.
    """
    if which is JitFlag.SymbolicScope or (value and which is JitFlag.PrintIR):
        raise NotImplementedError(f"setting JitFlag.{which.name} is not supported")
    if which is JitFlag.KernelHistory:
        _native.set_flag(_native.FLAG_HISTORY, value)
    _flags.bits = _flags.bits | int(which) if value else _flags.bits & ~int(which)


@contextmanager
def scoped_set_flag(which: JitFlag, value: bool = True) -> Iterator[None]:
    """Sets a flag for the length of a `with` block."""
    before = flag(which)
    set_flag(which, value)
    try:
        yield
    finally:
        set_flag(which, before)


def log_level() -> LogLevel:
    return _log_level


def set_log_level(level: LogLevel | int, /) -> None:
    """Only remembers the level: arrays log nothing. `kernel_history` shows what ran."""
    global _log_level
    _log_level = LogLevel(level)


def thread_count() -> int:
    return _native.threads()


def set_thread_count(count: int, /) -> None:
    """How many threads run kernels. With 0 or 1, the calling thread runs them alone."""
    if count < 0:
        raise ValueError(f"the number of threads cannot be {count}")
    _native.set_threads(max(count, 1))


def flush_malloc_cache() -> None:
    """Gives back the memory that is kept for reuse, the card's too."""
    _native.trim(False)


def flush_kernel_cache() -> None:
    """Forgets the compiled kernels that are in memory."""
    _native.trim(True)


def _history_entry(launch: dict[str, Any]) -> dict[str, Any]:
    return {
        **launch,
        "backend": JitBackend.CUDA if launch["on_card"] else JitBackend.LLVM,
        "type": KernelType.JIT if launch["kind"] == "kernel" else KernelType.BlockReduce,
        "backend_time": 1000 * launch["compile_seconds"],
        "execution_time": 1000 * launch["run_seconds"],
    }


def kernel_history(types: Sequence[KernelType] = ()) -> list[dict[str, Any]]:
    """The launches made under `JitFlag.KernelHistory` since the last call, interpreted ones too.

    Each has its `type`, `size` and `hash`, and in milliseconds its `backend_time` and `execution_time`.
    Every reduction, scan and sort is a `BlockReduce`. To time them, launches on the card are waited for.
    """
    entries = map(_history_entry, _native.history())
    return [entry for entry in entries if not types or entry["type"] in types]


def kernel_history_clear() -> None:
    _native.history()


def whos(as_string: bool = False) -> str | None:
    """Prints or returns `backlight.memory_report()`: the live buffers, by the line that made them."""
    text = str(memory_report())
    if as_string:
        return text
    print(text)
    return None
