"""Whether there is a card, and the handshake by which libraries on it take turns with an array."""

from functools import cache
from operator import itemgetter
from typing import Any

from . import _native

DLPACK_CPU = 1
DLPACK_CUDA = 2

LEGACY_STREAM = 1
NO_STREAM = -1

_LEAST_CAPABILITY = 75


@cache
def why_unavailable() -> str | None:
    """None if there is a card that Backlight can use. This loads the driver, but starts no card."""
    try:
        name, capability, *_ = max(map(_native.cuda_describe, range(_native.cuda_count())), key=itemgetter(1))
    except (NotImplementedError, RuntimeError) as error:
        return str(error)
    if capability < _LEAST_CAPABILITY:
        return f'the card "{name}" is too old: it is sm_{capability}, and sm_{_LEAST_CAPABILITY} is needed'
    return None


def available() -> bool:
    return why_unavailable() is None


def hand_over(stream: Any) -> int:
    """Has the `stream` of a call of `__dlpack__` wait for our work so far, and gives its number."""
    if stream is None:
        stream = LEGACY_STREAM
    if not isinstance(stream, int) or isinstance(stream, bool):
        raise TypeError(f"a stream is an integer or None, not {type(stream).__name__}")
    if stream == 0 or stream < NO_STREAM:
        raise ValueError(f"{stream} is no stream: 1 is the legacy default one, and 2 the thread's own")
    if stream != NO_STREAM:
        _native.cuda_make_wait(stream)
    return stream
