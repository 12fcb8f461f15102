"""Memory that kernels reach by number (`@bl.resource`), such as the parts of a mesh behind its id."""

from typing import NamedTuple

import numpy as np

from .array import array
from .elements import scalar_for


class Shadow(NamedTuple):
    """Stands for an array's derivatives, or zeros if it has none. In a primal launch it is empty."""

    array: array


Entry = array | Shadow | None

# Arrays in it are contiguous. A launch holds on to all that was here when it started.
TABLE: list[Entry] = []


def holding(data: bytes) -> array:
    """A read-only array on the same memory."""
    return array._over(np.frombuffer(data, np.uint8), scalar_for(np.uint8))
