"""Questions about the card's memory, which the card answers so that little comes back."""

import functools

import numpy as np

from ... import _native
from .. import _card

_HEAD = "func @kernel(%i: i32, %j: i32, %k: i32, %l: i32, %answers: mem, %a: mem"

_EXCEEDS_ONE = f"""{_HEAD}) {{
%count: i32 = load %a[%i]
%many: bool = ult 1, %count
store %answers[0], 1 if %many
return
}}"""

_DIFFERS = f"""{_HEAD}, %b: mem, %each: i32) {{
%x: TYPE = load %a[%i]
%y: TYPE = load %b[%i]
%differs: bool = ine %x, %y
%block: i32 = udiv %i, %each
store %answers[%block], 1 if %differs
return
}}"""


@functools.cache
def _kernel(text: str) -> object:
    return _native.kernel_new(text, False)


def _ask(text: str, threads: int, answers: int, *arguments: object) -> list[int]:
    room = _card.zeros(4 * answers)
    _card.launch(_kernel(text), 0, (threads, 1, 1, 1), [(room.address, room.size, 0), *arguments], [])
    return list(_card.download(np.empty(answers, np.int32), room.address).tolist())


def exceeds_one(counts: _card.Block) -> bool:
    """Whether any of those int32 does."""
    return bool(_ask(_EXCEEDS_ONE, counts.size // 4, 1, (counts.address, counts.size, 0))[0])


def changed_blocks(a: int, b: int, size: int, block: int) -> list[int]:
    """For each block of the bytes at two addresses, whether they may differ. 8 divides `block`."""
    unit, count = next(n for n in (8, 4, 2, 1) if (a | b | size) % n == 0), -(-size // block)
    if size // unit >= 1 << 31:
        return [1] * count
    text = _DIFFERS.replace("TYPE", f"i{8 * unit}")
    return _ask(text, size // unit, count, (a, size, 0), (b, size, 0), block // unit)
