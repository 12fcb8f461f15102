"""Accesses to memory. Each moves neighbouring scalars of one size, in units of which it counts."""

from collections.abc import Sequence

from .builder import current
from .kinds import BOOL, MEM, U8, Kind
from .registers import TRUE, Reg, defining, fresh, listed


def local(size: int) -> Reg:
    """That many bytes of zeros, which last until the region ends."""
    (memory,) = fresh([MEM])
    current().lines.append(f"{memory.text}: mem = local bytes={size}")
    return memory


def _access(
    op: str, results: Sequence[Reg], memory: Reg, index: Reg, values: Sequence[Reg], mask: Reg
) -> None:
    operands = ", " + listed([v.cast(U8) if v.kind is BOOL else v for v in values]) if values else ""
    condition = "" if mask.number else f" if {mask.text}"
    builder = current()
    builder.lines.append(
        f"{defining(results)}{op} {memory.text}[{index.text}]{operands}{condition}{builder.place}"
    )


def load(memory: Reg, index: Reg, kinds: Sequence[Kind], mask: Reg = TRUE) -> list[Reg]:
    results = fresh([U8 if kind is BOOL else kind for kind in kinds])
    _access("load", results, memory, index, (), mask)
    return [reg.cast(kind) for reg, kind in zip(results, kinds, strict=True)]


def store(memory: Reg, index: Reg, values: Sequence[Reg], mask: Reg = TRUE) -> None:
    _access("store", (), memory, index, values, mask)


def accumulate(memory: Reg, index: Reg, values: Sequence[Reg], mask: Reg = TRUE) -> None:
    _access("accumulate", (), memory, index, values, mask)


def compare_swap(memory: Reg, index: Reg, expected: Reg, new: Reg, mask: Reg = TRUE) -> Reg:
    """Of integers. Gives what was there."""
    (before,) = fresh([new.kind])
    _access("compare_swap", [before], memory, index, [expected, new], mask)
    return before


def fetch_add(memory: Reg, index: Reg, value: Reg, mask: Reg = TRUE) -> Reg:
    (before,) = fresh([value.kind])
    _access("fetch_add", [before], memory, index, [value], mask)
    return before
