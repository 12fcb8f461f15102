"""Messages between the ranks.

Each exchange begins with `gather`, in which every rank says what it is doing. So ranks that have gone
different ways all raise an error, where they would have hung or added unrelated numbers.
"""

import json
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from ._joining import host_group, import_torch

T = TypeVar("T")

_SLOT = 1024  # Most messages fit, and then take one round.
_LENGTH = 8


class Place:
    """Where the script stands with respect to `split`."""

    apart = False
    left_early = False


def _number(variable: str, getter: str, default: int) -> int:
    link = sys.modules.get("torch.distributed")
    if link and link.is_available() and link.is_initialized():
        return int(getattr(link, getter)())
    return int(os.environ.get(variable, default))


def size() -> int:
    """How many ranks there are: 1 under plain `python`."""
    return _number("WORLD_SIZE", "get_world_size", 1)


def rank() -> int:
    """This process's number, from 0."""
    return _number("RANK", "get_rank", 0) if size() > 1 else 0


@contextmanager
def talking() -> Iterator[Any]:
    """Gives torch.distributed, and explains its failures."""
    try:
        yield import_torch().distributed
    except RuntimeError as error:
        raise RuntimeError(f"rank {rank()} has lost touch with another rank: {error}") from error


def _tensor(data: bytearray) -> Any:
    torch = import_torch()
    return torch.frombuffer(data, dtype=torch.uint8)


def _gather_bytes(data: bytes, length: int) -> list[bytearray]:
    rows = [bytearray(length) for _ in range(size())]
    own = _tensor(bytearray(data[:length].ljust(length)))
    with talking() as link:
        link.all_gather([_tensor(row) for row in rows], own, group=host_group())
    return rows


def _gather_json(value: Any) -> list[Any]:
    text = json.dumps(value).encode()
    data = len(text).to_bytes(_LENGTH, "little") + text
    rows = _gather_bytes(data, _SLOT)
    longest = _LENGTH + max(int.from_bytes(row[:_LENGTH], "little") for row in rows)
    return [json.loads(row[_LENGTH:]) for row in (rows if longest <= _SLOT else _gather_bytes(data, longest))]


def require_together(what: str) -> None:
    if Place.apart:
        raise RuntimeError(f"{what} needs all ranks, so it cannot be inside a loop over split()")
    if Place.left_early:
        Place.left_early = False
        raise RuntimeError("a loop over split() was left early, so its gradients were not summed")


def _require_same(what: str, rows: Sequence[Mapping[str, Any]]) -> None:
    for other, row in enumerate(rows):
        for name in {**rows[0], **row}:
            first, own = rows[0].get(name, "none"), row.get(name, "none")
            if first != own:
                raise RuntimeError(
                    f"the ranks disagree on {name} in {what}: rank 0 has {first}, and rank {other} has {own}"
                )


def gather(what: str, own: T, same: Mapping[str, Any] | None = None) -> list[T]:
    """Each rank's `own`, which JSON must hold. All raise unless `what` and `same` are everybody's."""
    require_together(what)
    if size() == 1:
        return [own]
    rows = _gather_json([what, own, same or {}])
    for other, row in enumerate(rows):
        if row[0] != rows[0][0]:
            raise RuntimeError(
                f"the ranks are out of step: rank 0 is at {rows[0][0]}, and rank {other} is at {row[0]}"
            )
    _require_same(what, [row[2] for row in rows])
    return [row[1] for row in rows]


def together(what: str, work: Callable[[], T]) -> T:
    """Runs work that needs no other rank. If it fails on any, it fails on all."""
    try:
        result = work()
    except Exception as error:
        gather(what, f"{type(error).__name__}: {error}")
        raise
    for other, failure in enumerate(gather(what, "")):
        if failure:
            raise RuntimeError(f"{what} failed on rank {other}: {failure}")
    return result


def send_to_all(what: str, data: bytes, source: int) -> bytes:
    """The data of that rank, which is not empty."""
    length = gather(what, len(data))[source]
    if size() == 1:
        return data
    buffer = bytearray(data if rank() == source else length)
    with talking() as link:
        link.broadcast(_tensor(buffer), source, group=host_group())
    return bytes(buffer)
