"""Calls of kernel C that exists in both precisions, as "<name>.f32" and "<name>.f64"."""

from collections.abc import Sequence

from .._ir import F32, F64, Reg, call


def routines(name: str, arguments: Sequence[Reg], count: int) -> list[Reg]:
    """The arguments and the `count` results are of one kind."""
    kind = arguments[0].kind
    wide = F64 if kind is F64 else F32
    results = call(f"{name}.{wide.ir}", [reg.cast(wide) for reg in arguments], [wide] * count)
    return [reg.cast(kind) for reg in results]


def routine(name: str, *arguments: Reg) -> Reg:
    return routines(name, arguments, 1)[0]
