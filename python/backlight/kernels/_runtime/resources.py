"""Memory that kernels reach by number (`@bl.resource`), such as the parts of a mesh behind its id."""

from typing import NamedTuple

import numpy as np

from .. import _card
from .._types.named import uint8
from . import remote
from .array import array
from .devices import Device


class Shadow(NamedTuple):
    """Stands for an array's derivatives, or zeros if it has none. In a primal launch it is empty."""

    array: array


Entry = array | Shadow | None

# The CPU's and the card's, by `is_cuda`. Arrays in them are contiguous. A launch holds on to all that was in
# its table when it started.
TABLES: tuple[list[Entry], list[Entry]] = [], []


def holding(data: bytes | _card.Block, device: Device) -> array:
    """A read-only array on the same memory, or on the card's copy of the bytes."""
    if isinstance(data, bytes):
        values = np.frombuffer(data, np.uint8)
        made = array(values, device=device) if device.is_cuda else array._over(values, uint8)
    else:
        made = array._over(remote.laid_over(data, device, uint8, (data.size,), (1,)), uint8)
    made._data.flags.writeable = False
    return made
