"""How the ranks find each other, through torch.distributed."""

import atexit
import functools
import os
import time
import uuid
from typing import Any


def import_torch() -> Any:
    needs = f"this is one of {os.environ.get('WORLD_SIZE')} ranks, which need PyTorch to reach each other"
    try:
        import torch
        import torch.distributed
    except ImportError as error:
        raise ImportError(f"{needs}: pip install torch") from error
    if not (torch.distributed.is_available() and torch.distributed.is_gloo_available()):
        raise ImportError(f"{needs}, and this one was built without torch.distributed or gloo")
    return torch


def fresh_name(store: Any, rank: int, size: int) -> str:
    """A name that these ranks share, and that no earlier attempt had.

    torchrun may keep its store over a restart, with the addresses of dead ranks in it. Its count of restarts
    cannot tell the attempts apart, as that differs between machines.
    """
    if rank:
        name: str = store.get(f"backlight/answer/{store.add('backlight/asked', 1)}").decode()
        store.add(f"{name}/heard", 1)
        return name
    name, answered = f"backlight/{uuid.uuid4().hex}", 0
    deadline = time.monotonic() + store.timeout.total_seconds()
    while (heard := store.add(f"{name}/heard", 0)) < size - 1:
        if time.monotonic() > deadline:
            raise TimeoutError(f"only {heard + 1} of {size} ranks have started")
        while answered < store.add("backlight/asked", 0):
            answered += 1
            store.set(f"backlight/answer/{answered}", name)
        time.sleep(0.02)
    return name


def _leave(link: Any) -> None:
    host_group.cache_clear()
    card_group.cache_clear()
    if link.is_initialized():
        link.destroy_process_group()


@functools.cache
def host_group() -> Any:
    """If the script has a group, ours is another, so that their messages cannot mix."""
    link = import_torch().distributed
    if link.is_initialized():
        return link.new_group(backend="gloo")
    store, rank, size = next(link.rendezvous("env://"))
    store = link.PrefixStore(fresh_name(store, rank, size), store)
    link.init_process_group("gloo", store=store, rank=rank, world_size=size)
    atexit.register(_leave, link)
    return link.group.WORLD


def has_nccl() -> bool:
    torch = import_torch()
    return bool(torch.distributed.is_nccl_available() and torch.cuda.is_available())


@functools.cache
def card_group() -> Any:
    return import_torch().distributed.new_group(backend="nccl")
