"""Copies of memory that is about to be overwritten.

Each shares the blocks that are as in the last copy, so filling an array row by row costs it about once.
"""

import ctypes
from itertools import groupby

import numpy as np

from .. import _card
from .surveys import changed_blocks

Span = tuple[int, int]  # the first address, and the one after the last

_BLOCK = 1 << 16
_MOST_CARD_BLOCKS = 256  # each may cost a call of the driver
_ALIGNMENT = 16


class HostSnapshot:
    def __init__(self, span: Span, last: "Snapshot | None") -> None:
        self.span = start, end = span
        blocks = [ctypes.string_at(at, min(_BLOCK, end - at)) for at in range(start, end, _BLOCK)]
        if isinstance(last, HostSnapshot):
            blocks = [old if old == new else new for old, new in zip(last.blocks, blocks, strict=True)]
        self.blocks: list[bytes] = blocks

    def restore(self) -> tuple[int, object]:
        """An address that has the bytes, aligned as they were, and what keeps it alive."""
        start, end = self.span
        memory = np.empty(end - start + _ALIGNMENT, np.uint8)
        address = memory.ctypes.data + (start - memory.ctypes.data) % _ALIGNMENT
        for number, block in enumerate(self.blocks):
            ctypes.memmove(address + number * _BLOCK, block, len(block))
        return address, memory


class CardSnapshot:
    """Neighbouring blocks that were copied together lie in one memory, aligned as they were."""

    def __init__(self, span: Span, last: "Snapshot | None") -> None:
        self.start, self.size = span[0], span[1] - span[0]
        self.block = _BLOCK * -(-self.size // (_BLOCK * _MOST_CARD_BLOCKS))
        changed = [1] * -(-self.size // self.block)
        # For each block, its memory and the address that the span's start would have there.
        self.blocks: list[tuple[_card.Block, int]] = []
        before = []
        if isinstance(last, CardSnapshot) and len(changed) > 1:
            before, (address, _alive) = last.blocks, last.restore()
            changed = changed_blocks(self.start, address, self.size, self.block)
        for is_changed, run in groupby(changed):
            first, count = len(self.blocks), len(list(run))
            self.blocks += [self._copy(first, count)] * count if is_changed else before[first : first + count]

    def _bytes_of(self, first: int, count: int) -> tuple[int, int]:
        return first * self.block, min(count * self.block, self.size - first * self.block)

    def _room(self, offset: int, size: int) -> tuple[_card.Block, int]:
        slack = self.start % _ALIGNMENT
        memory = _card.Block(size + slack)
        return memory, memory.address + slack - offset

    def _copy(self, first: int, count: int) -> tuple[_card.Block, int]:
        offset, size = self._bytes_of(first, count)
        memory, origin = self._room(offset, size)
        _card.copy(origin + offset, self.start + offset, size)
        return memory, origin

    def restore(self) -> tuple[int, object]:
        runs = [(place, len(list(run))) for place, run in groupby(self.blocks)]
        if len(runs) == 1:
            return self.blocks[0][1], self
        (memory, address), first = self._room(0, self.size), 0
        for (_, origin), count in runs:
            offset, size = self._bytes_of(first, count)
            _card.copy(address + offset, origin + offset, size)
            first += count
        return address, memory


Snapshot = HostSnapshot | CardSnapshot
