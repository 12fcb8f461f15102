"""Facts about the machine, and amounts as text."""

import os
from math import isfinite

__all__ = ["core_count", "mem_string", "time_string"]

_SECOND, _DAY = 1e3, 864e5
_TIMES = {"ms": 1, "s": _SECOND, "m": 60 * _SECOND, "h": _DAY / 24, "d": _DAY, "w": 7 * _DAY, "y": 365 * _DAY}
_SIZES = {f" {prefix}B": 1024.0**i for i, prefix in enumerate(["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"])}


def core_count() -> int:
    """How many this process may use."""
    return len(os.sched_getaffinity(0))


def _in_units(amount: float, units: dict[str, float], precise: bool) -> str:
    if not isfinite(amount):
        return str(amount)
    unit = [name for name, size in units.items() if size == 1 or size < abs(amount)][-1]
    return f"{amount / units[unit]:.{5 if precise else 3}g}{unit}"


def time_string(time: float, precise: bool = False) -> str:
    """Milliseconds, in the largest unit of which they make more than one."""
    return _in_units(time, _TIMES, precise)


def mem_string(size: int, precise: bool = False) -> str:
    """The same for bytes."""
    return _in_units(size, _SIZES, precise)
