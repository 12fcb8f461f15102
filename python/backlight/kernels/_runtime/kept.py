"""Memory as a tape saw it. Nothing is copied until it is about to be overwritten."""

import ctypes
import threading
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from weakref import WeakValueDictionary

import numpy as np

Span = tuple[int, int]  # the first address, and the one after the last

_BLOCK = 1 << 16
_ALIGNMENT = 16


class Kept:
    """Whoever holds it also keeps the memory itself alive."""

    __slots__ = ("__weakref__", "blocks", "span")

    def __init__(self, span: Span) -> None:
        self.span = span
        self.blocks: list[bytes] | None = None

    def save(self) -> None:
        """Shares the blocks that are as in the last copy, so filling an array row by row costs it once."""
        start, end = self.span
        blocks = [ctypes.string_at(at, min(_BLOCK, end - at)) for at in range(start, end, _BLOCK)]
        last = _last_saved.get(self.span)
        if last and last.blocks:
            blocks = [old if old == new else new for old, new in zip(last.blocks, blocks, strict=True)]
        self.blocks = blocks
        _last_saved[self.span] = self


class Past:
    """Says where some kept memory now is, for as long as this lives."""

    def __init__(self, kept: Iterable[Kept]) -> None:
        self._copies = [(each.span, *_restore(each.span, each.blocks)) for each in kept if each.blocks]

    def address_of(self, address: int) -> int:
        for (start, end), moved, _ in self._copies:
            if start <= address < end:
                return moved + address - start
        return address


def _restore(span: Span, blocks: list[bytes]) -> tuple[int, object]:
    memory = np.empty(span[1] - span[0] + _ALIGNMENT, np.uint8)
    address = memory.ctypes.data + (span[0] - memory.ctypes.data) % _ALIGNMENT
    for number, block in enumerate(blocks):
        ctypes.memmove(address + number * _BLOCK, block, len(block))
    return address, memory


class _Watched:
    """What has no copy yet, by address: arrays that know nothing of each other may share memory."""

    def __init__(self) -> None:
        self.all: WeakValueDictionary[Span, Kept] = WeakValueDictionary()
        # Sorted regions that do not overlap, and the spans in each. Some of those have been dropped since.
        self.starts: list[int] = []
        self.ends: list[int] = []
        self.spans: list[set[Span]] = []
        self.added = 0

    def regions(self, span: Span) -> slice:
        return slice(bisect_right(self.ends, span[0]), bisect_left(self.starts, span[1]))

    def add(self, span: Span) -> None:
        found = self.regions(span)
        if found.stop - found.start == 1 and span in self.spans[found.start]:
            return
        inside, *others = self.spans[found] or [set()]
        inside.update([span], *others)
        self.starts[found] = [min([span[0], *self.starts[found]])]
        self.ends[found] = [max([span[1], *self.ends[found]])]
        self.spans[found] = [inside]
        self.added += 1

    def forget_dropped(self) -> None:
        self.starts, self.ends, self.spans, self.added = [], [], [], 0
        for span in list(self.all):
            self.add(span)


_watched = _Watched()
_last_saved: WeakValueDictionary[Span, Kept] = WeakValueDictionary()
_lock = threading.RLock()


def keep(span: Span) -> Kept:
    with _lock:
        if _watched.added > 2 * len(_watched.all) + 64:
            _watched.forget_dropped()
        kept = _watched.all.get(span)
        if kept is None:
            kept = _watched.all[span] = Kept(span)
            _watched.add(span)
        return kept


def will_write(span: Span) -> None:
    """Gives those who keep any of this memory their copy."""
    if not _watched.starts:
        return
    with _lock:
        for spans in _watched.spans[_watched.regions(span)]:
            for other in [other for other in spans if overlap(other, span)]:
                spans.remove(other)
                if kept := _watched.all.pop(other, None):
                    kept.save()


def overlap(a: Span, b: Span) -> bool:
    return a[0] < b[1] and b[0] < a[1]


def keep_all(read: list[Span], written: list[Span]) -> list[Kept]:
    """Spans that overlap are kept as one, so that they still do in the copy."""
    merged: list[Span] = []
    for span in sorted(read + written):
        if merged and overlap(merged[-1], span):
            merged[-1] = merged[-1][0], max(merged[-1][1], span[1])
        elif span[0] < span[1]:
            merged.append(span)
    return [keep(span) for span in merged if any(overlap(span, other) for other in read)]
