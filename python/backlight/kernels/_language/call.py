"""A kernel with its arguments, ready to launch."""

import ctypes
import re
import sys
from collections.abc import Sequence
from types import TracebackType
from typing import Any, Self

import numpy as np

from .. import _card
from .arguments import Memory
from .elements import smallest_scalar
from .logs import CardLog, HostLog, card_log
from .printing import LOG_WORDS, longest_record, read_log
from .translate import Plan, Translation

_FAULT = re.compile(r"\?(\d+)(:\d+): index (\d+).*")
_ELEMENT = re.compile(r", in element \d+")  # of a row, which is not what `tid` gives
_NOWHERE = Memory()


class Call:
    """The runtime launches it within `with`, whose end prints what the kernel printed and explains faults."""

    is_silent = False  # what it prints is dropped
    _log: HostLog | CardLog | None = None

    def __init__(
        self,
        name: str,
        plan: Plan,
        translation: Translation,
        arguments: list[int | Memory],
        dim: Sequence[int],
        on_card: bool,
    ) -> None:
        self.name, self.plan, self.translation, self.arguments = name, plan, translation, arguments
        self.extents = (*reversed(dim), 1, 1, 1, 1)[:4]
        self.counts: list[Any] = []  # of int32: NumPy's, or blocks on the card
        arguments += [self._extra(role, which, on_card) for role, which in plan.extras]
        if ("extent", 0) in plan.extras:
            self.extents = (min(1, *self.extents), 1, 1, 1)

    def _extra(self, role: str, which: int, on_card: bool) -> int | Memory:
        if role == "extent":
            return self.extents[which]
        if role == "nowhere":
            return _NOWHERE
        if role == "log":
            self._log = card_log() if on_card else HostLog()
            return Memory(self._log.address, 8 * LOG_WORDS, lasts=True)
        memory = self.arguments[which]
        assert isinstance(memory, Memory)
        if role == "counts":
            return self._counts(memory.size and memory.size // smallest_scalar(memory.array.dtype), on_card)
        if role == "adjoint":
            return memory._replace(is_adjoint=True)
        return Memory(memory.address, memory.size, lasts=role == "lasting")

    def _counts(self, length: int, on_card: bool) -> Memory:
        counts: Any = _card.zeros(4 * length) if on_card else np.zeros(length, np.int32)
        self.counts.append(counts)
        return Memory(counts.address if on_card else counts.ctypes.data, 4 * length, lasts=True)

    def __enter__(self) -> Self:
        if self._log:
            self._log.open(longest_record(self.plan.messages))
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        failures = self._print() if self._log else []
        if isinstance(error, IndexError):
            message = _FAULT.sub(self._explain, _ELEMENT.sub("", str(error)))
            error.args = (f"Kernel '{self.name}', at {message}",)
        elif failures and not error:
            raise AssertionError(f"Kernel '{self.name}': {failures[0]}")

    def _print(self) -> list[str]:
        assert self._log
        words = self._log.close()
        records = [] if self.is_silent else list(read_log(words, self.plan.messages))
        if text := "".join(text for is_failure, text in records if not is_failure):
            sys.stdout.write(text)
            sys.stdout.flush()
        return [text for is_failure, text in records if is_failure]

    def _explain(self, fault: re.Match[str]) -> str:
        what, extent = self.plan.checks[int(fault[1])]
        if extent is None:
            return f"{fault[2]}: {what}"
        index = ctypes.c_int32(int(fault[3])).value
        known = self.arguments[int(extent[1:])] if isinstance(extent, str) and extent[0] == "#" else extent
        size = f", of size {known}" if isinstance(known, int) else ""
        return f"{fault[2]}: index {index} is out of range for {what}{size}"
