"""Memory as a tape saw it. Nothing is copied until it is about to be overwritten."""

import threading
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from weakref import WeakValueDictionary

from .snapshots import CardSnapshot, HostSnapshot, Snapshot, Span


class Kept:
    """Whoever holds it also keeps the memory itself alive."""

    __slots__ = ("__weakref__", "on_card", "snapshot", "span")

    def __init__(self, span: Span, on_card: bool) -> None:
        self.span, self.on_card = span, on_card
        self.snapshot: Snapshot | None = None

    def save(self) -> None:
        last = _last_saved.get(self.span)
        before = last.snapshot if last else None
        self.snapshot = (CardSnapshot if self.on_card else HostSnapshot)(self.span, before)
        _last_saved[self.span] = self


class Past:
    """Says where some kept memory now is, for as long as this lives."""

    def __init__(self, kept: Iterable[Kept]) -> None:
        self._copies = [(each.span, *each.snapshot.restore()) for each in kept if each.snapshot]

    def address_of(self, address: int) -> int:
        for (start, end), moved, _ in self._copies:
            if start <= address < end:
                return moved + address - start
        return address


class _Watched:
    """What has no copy yet, by address: arrays that know nothing of each other may share memory.

    The card's addresses are never the host's too.
    """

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


def keep(span: Span, on_card: bool) -> Kept:
    with _lock:
        if _watched.added > 2 * len(_watched.all) + 64:
            _watched.forget_dropped()
        kept = _watched.all.get(span)
        if kept is None:
            kept = _watched.all[span] = Kept(span, on_card)
            _watched.add(span)
        return kept


def will_write(span: Span) -> None:
    """Gives those who keep any of this memory their copy."""
    if not _watched.starts:
        return
    with _lock:
        for spans in _watched.spans[_watched.regions(span)]:
            for other in [other for other in spans if overlap(other, span)]:
                if kept := _watched.all.get(other):
                    kept.save()  # first, so that it is still watched if there is no room
                    del _watched.all[other]
                spans.remove(other)


def overlap(a: Span, b: Span) -> bool:
    return a[0] < b[1] and b[0] < a[1]


def keep_all(read: list[Span], written: list[Span], on_card: bool) -> list[Kept]:
    """Spans that overlap are kept as one, so that they still do in the copy."""
    merged: list[Span] = []
    for span in sorted(read + written):
        if merged and overlap(merged[-1], span):
            merged[-1] = merged[-1][0], max(merged[-1][1], span[1])
        elif span[0] < span[1]:
            merged.append(span)
    return [keep(span, on_card) for span in merged if any(overlap(span, other) for other in read)]
