"""Searching sorted data in every lane at once."""

import operator
from collections.abc import Callable
from typing import Any

from backlight import jit as dr

__all__ = ["binary_search"]


def binary_search(start: int, end: int, pred: Callable[[Any], Any]) -> Any:
    """The first index in [start, end) where `pred` is false, or else `end`. It must be true up to there.

    `pred` is asked only about indices in that range: first a Python integer, then one for each lane.
    """
    found: Any = operator.index(start)
    candidates = operator.index(end) - found + 1
    # The answer is one of `candidates` from `found` on. That count is the same in every lane.
    while candidates > 1:
        half = candidates // 2
        found = dr.select(pred(found + (half - 1)), found + half, found)
        candidates -= half
    return found
