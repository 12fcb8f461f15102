"""Switches and reports for finding out what went wrong. They hold for the whole process."""

from typing import NamedTuple

from . import _native


def set_deterministic(on: bool = True) -> None:
    """Gives sums of floats, and so gradients, the same bits in every run and at any thread count."""
    _native.set_flag(_native.FLAG_DETERMINISTIC, on)


def find_nans(on: bool = True) -> None:
    """Makes evaluation raise at the line that first made a NaN, forward or backward. It is much slower."""
    _native.set_flag(_native.FLAG_FIND_NANS, on)


def _card_note(count: int) -> str:
    return f" ({count:,} on the card)" if count else ""


class MemoryUse(NamedTuple):
    """The live buffers that one line made."""

    file: str | None
    line: int
    buffers: int
    bytes: int
    card_bytes: int = 0
    """The part of `bytes` that is on the card."""

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.file else "an unknown line"
        buffers = f"{self.buffers} buffer{'s' * (self.buffers != 1)}"
        return f"{self.bytes:>15,} bytes in {buffers} from {place}{_card_note(self.card_bytes)}"


class MemoryReport(list[MemoryUse]):
    """Largest first. It prints as a table."""

    @property
    def bytes(self) -> int:
        return sum(use.bytes for use in self)

    @property
    def card_bytes(self) -> int:
        return sum(use.card_bytes for use in self)

    def __repr__(self) -> str:
        return "\n".join([*map(str, self), f"{self.bytes:>15,} bytes in all{_card_note(self.card_bytes)}"])


def memory_report() -> MemoryReport:
    """The buffers that arrays, pending work and the tape hold, by the line that made them."""
    return MemoryReport(map(MemoryUse._make, _native.memory_report()))
