"""Writes IR text (docs/ir.md). Operations on registers go to the builder that is current."""

from .builder import Builder, Region, current, quoted
from .control import branch, close_loop, join, loop, when
from .kinds import BOOL, F16, F32, F64, HANDLE, I8, I16, I32, I64, MEM, U8, U16, U32, U64, Kind
from .memory import accumulate, compare_swap, fetch_add, load, local, store
from .registers import FALSE, TRUE, Operand, Reg, call, constant, emit, fresh, maths, select

__all__ = [
    "BOOL", "F16", "F32", "F64", "FALSE", "HANDLE", "I8", "I16", "I32", "I64", "MEM", "TRUE", "U8", "U16",
    "U32", "U64", "Builder", "Kind", "Operand", "Reg", "Region", "accumulate", "branch", "call", "close_loop",
    "compare_swap", "constant", "current", "emit", "fetch_add", "fresh", "join", "load", "local", "loop",
    "maths", "quoted", "select", "store", "when",
]  # fmt: skip
