"""Facts about the machine."""

import os

__all__ = ["core_count"]


def core_count() -> int:
    """How many this process may use."""
    return len(os.sched_getaffinity(0))
