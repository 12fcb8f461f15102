"""Timing blocks of code by the wall clock."""

import threading
import time
from typing import Any, Self

from .. import _card


class _Nesting(threading.local):
    depth = 0


_nesting = _Nesting()


class ScopedTimer:
    """Prints the milliseconds that its block took, or appends them to `dict[name]`."""

    enabled = True

    def __init__(
        self,
        name: str,
        active: bool = True,
        print: bool = True,
        detailed: bool = False,
        dict: dict[str, list[float]] | None = None,
        use_nvtx: bool = False,
        color: Any = "rapids",
        synchronize: bool = False,
        cuda_filter: int = 0,
        report_func: Any = None,
    ) -> None:
        self.name, self.active, self.print, self.dict = name, active and self.enabled, print, dict
        self.synchronize, self.cuda_filter = synchronize, cuda_filter
        self.elapsed = 0.0
        self.extra_msg = ""
        self.timing_results: list[Any] = []
        self._profile: Any = None
        if detailed:
            import cProfile

            self._profile = cProfile.Profile()
        if dict is not None:
            dict.setdefault(name, [])

    def __enter__(self) -> Self:
        if self.active:
            if self.cuda_filter and _card.state.is_started:
                raise NotImplementedError("Backlight does not support cuda_filter; use synchronize=True")
            if self.synchronize:
                _card.synchronise_all()
            _nesting.depth += self.print
            if self._profile:
                self._profile.enable()
            self._start = time.perf_counter()
        return self

    def __exit__(self, *_: object) -> None:
        if not self.active:
            return
        if self.synchronize:
            _card.synchronise_all()
        self.elapsed = (time.perf_counter() - self._start) * 1000
        _nesting.depth -= self.print
        if self._profile:
            self._profile.print_stats("tottime")
        if self.dict is not None:
            self.dict[self.name].append(self.elapsed)
        if self.print:
            print(
                f"{'    ' * _nesting.depth}{self.name} took {self.elapsed:.2f} ms {self.extra_msg}".rstrip()
            )
