"""A rank's part of the machine that it runs on."""

import os
import warnings

from .. import _native
from .. import jit as dr


def fair_share(total: int, index: int, count: int) -> int:
    """What number `index` gets when `count` divide `total` as evenly as they can."""
    return total // count + (index < total % count)


def _take_threads(index: int, count: int) -> None:
    cores = len(os.sched_getaffinity(0))
    if dr.thread_count() != cores:  # the script has chosen
        return
    try:  # The launcher may have bound each rank to some of its own cores.
        shared = max(cores, len(os.sched_getaffinity(os.getppid())))
    except OSError:
        shared = cores
    dr.set_thread_count(min(cores, fair_share(shared, index, count)))


def _take_card(index: int) -> None:
    """This only notes the number: no driver is loaded until the script asks for a card."""
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    if _native.cuda_ordinal() or (visible is not None and "," not in visible):  # somebody has chosen
        return
    try:
        _native.cuda_select(index)
    except NotImplementedError as error:
        warnings.warn(f"import backlight.distributed before using a card: {error}", stacklevel=2)


def take_share() -> None:
    index, count = int(os.environ.get("LOCAL_RANK", 0)), int(os.environ.get("LOCAL_WORLD_SIZE", 1))
    if count > 1:
        _take_threads(index, count)
        _take_card(index)
