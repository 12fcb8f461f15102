"""The memory that a launch prints into, as printing.py lays it out."""

import ctypes
import functools
import mmap
import threading
from typing import Any

import numpy as np

from .. import _card
from .printing import LOG_WORDS

_BYTES = 8 * LOG_WORDS


class HostLog:
    def __init__(self) -> None:
        self._memory = mmap.mmap(-1, _BYTES)  # only the pages that are written take room
        self.address = ctypes.addressof(ctypes.c_char.from_buffer(self._memory))

    def open(self, longest: int) -> None:
        pass

    def close(self) -> Any:
        """Gives its words, up to the last that was claimed."""
        end = 8 * min(int.from_bytes(self._memory[:8], "little") + 1, LOG_WORDS)
        words, self._memory[:end] = self._memory[:end], bytes(end)
        return words


class CardLog:
    """All launches share one, since the card has no memory that is free until it is written."""

    def __init__(self) -> None:
        self._memory, self._lock = _card.Block(_BYTES), threading.Lock()
        self.address = self._memory.address

    def open(self, longest: int) -> None:
        """Only the count needs clearing, and the end, where a record that does not fit leaves a gap."""
        self._lock.acquire()
        try:
            _card.fill(self.address, bytes(8), 1)
            _card.fill(self.address + _BYTES - 8 * longest, bytes(8), longest)
        except BaseException:
            self._lock.release()
            raise

    def close(self) -> Any:
        try:
            claimed = int(_card.download(np.empty(1, np.int64), self.address)[0])
            return _card.download(np.empty(min(claimed + 1, LOG_WORDS), np.int64), self.address)
        finally:
            self._lock.release()


card_log = functools.cache(CardLog)
