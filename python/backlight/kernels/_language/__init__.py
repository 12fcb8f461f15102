"""Warp's kernel language: from Python's syntax to IR text. docs/kernels.md describes it."""

from . import settings
from .arguments import Memory
from .call import Call
from .constants import constant, static
from .errors import (
    WarpCodegenAttributeError,
    WarpCodegenError,
    WarpCodegenIndexError,
    WarpCodegenKeyError,
    WarpCodegenTypeError,
    WarpCodegenValueError,
)
from .functions import Function, adjoint, func, func_grad, func_native, func_replay, grad, ref
from .kernels import Kernel, kernel, overload
from .local_arrays import fixedarray
from .structs import Struct, StructInstance, struct
from .translate import Translation

__all__ = [
    "Call", "Function", "Kernel", "Memory", "Struct", "StructInstance", "Translation",
    "WarpCodegenAttributeError", "WarpCodegenError", "WarpCodegenIndexError", "WarpCodegenKeyError",
    "WarpCodegenTypeError", "WarpCodegenValueError", "adjoint", "constant", "fixedarray", "func", "func_grad",
    "func_native", "func_replay", "grad", "kernel", "overload", "ref", "settings", "static", "struct",
]  # fmt: skip
