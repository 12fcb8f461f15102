"""The card's memory by address, and the order of our work there with another library's.

All our work goes through one stream. Another stream may be its partner: then each piece of work follows
what the partner was given before, and comes before what it is given after.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from .. import _native
from .._cuda import LEGACY_STREAM


class _State:
    is_started = False
    is_shared = False  # some memory is also another library's
    chosen = 0  # another library's stream that is current, if any


state = _State()


def start(ordinal: int) -> None:
    _native.cuda_select(ordinal)
    state.is_started = True


def _partner() -> int:
    return state.chosen or (LEGACY_STREAM if state.is_shared else 0)


def in_turn(work: Callable[..., Any], *args: Any) -> Any:
    if not (partner := _partner()):
        return work(*args)
    _native.cuda_wait_for(partner)
    try:
        return work(*args)
    finally:
        _native.cuda_make_wait(partner)


def synchronise() -> None:
    if state.is_started:
        in_turn(_native.cuda_synchronise)


def synchronise_all() -> None:
    """Also waits for other libraries."""
    if state.is_started:
        _native.cuda_synchronise_context()


# --- Memory ---


class Block:
    """Memory of our own, which is not cleared. With an address, it takes over memory of the library's."""

    address = 0
    is_shared = False

    def __init__(self, size: int, address: int = 0) -> None:
        self.size = size
        self.address = address or (size and _native.card_allocate(size))

    # The function is bound here, since the module may be gone when the interpreter exits.
    def __del__(self, free: Callable[[int, bool], None] = _native.card_free) -> None:
        if self.address:
            free(self.address, self.is_shared)


class Loan:
    """Another library's memory, let go only when our work is done, since it may be used again at once."""

    is_shared = True
    give_back: Callable[[], object] | None = None

    def __init__(self, address: int, size: int, lender: object = None) -> None:
        if size:
            try:
                _native.card_check(address, size)
            except RuntimeError as error:
                raise ValueError(str(error)) from None
        self.address, self.size, self._lender = address, size, lender
        state.is_shared = True

    def __del__(self, wait: Callable[[], None] = _native.cuda_synchronise, quiet: Any = suppress) -> None:
        with quiet(RuntimeError):  # a card that has failed runs nothing more
            wait()
        if self.give_back:
            self.give_back()


def share(memory: Block | Loan) -> None:
    """Before another library gets its address."""
    memory.is_shared = state.is_shared = True
    _native.cuda_make_wait(_partner())


def upload(address: int, data: np.ndarray) -> None:
    """`data` is contiguous, here and below."""
    in_turn(_native.card_upload, address, data.ctypes.data, data.nbytes)


def download(data: np.ndarray, address: int) -> np.ndarray:
    in_turn(_native.card_download, data.ctypes.data, address, data.nbytes)
    return data


def copy(to: int, source: int, size: int) -> None:
    in_turn(_native.card_copy, to, source, size)


def fill(address: int, pattern: bytes, count: int) -> None:
    """The pattern has 1, 2, 4 or 8 bytes, and the address is a multiple of that."""
    in_turn(_native.card_fill, address, int.from_bytes(pattern, "little"), len(pattern), count)


def zeros(size: int) -> Block:
    made = Block(size)
    fill(made.address, b"\0", size)
    return made


def launch(
    kernel: object, mode: int, extents: tuple[int, ...], arguments: Any, table: Any, in_order: bool = False
) -> None:
    in_turn(_native.kernel_launch, kernel, mode, extents, arguments, table, True, in_order)
