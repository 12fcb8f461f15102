"""The few helpers of `drjit.detail` that programs use."""

import math
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from ._base import ArrayBase
from ._create import full
from ._enums import ReduceOp
from ._traits import is_signed_v, itemsize_v, scalar_t
from ._tree import matching_children

__all__ = ["can_scatter_reduce", "check_compatibility", "reduce_identity", "scoped_rtld_deepbind"]


def can_scatter_reduce(dtype: Any, op: ReduceOp, /) -> bool:
    """Whether `scatter_reduce` has this operation for this type."""
    if op in (ReduceOp.And, ReduceOp.Or):
        return scalar_t(dtype) is not float
    return op is ReduceOp.Identity or scalar_t(dtype) is not bool


def reduce_identity(dtype: Any, op: ReduceOp, size: int = 1) -> Any:
    """An array of the value that `op` can combine with anything without changing it."""
    bits, signed = 8 * itemsize_v(dtype), is_signed_v(dtype)
    low, high = {
        float: (-math.inf, math.inf),
        int: (-(1 << bits - 1), (1 << bits - 1) - 1) if signed else (0, (1 << bits) - 1),
        bool: (False, True),
    }[scalar_t(dtype)]
    values = {ReduceOp.Mul: 1, ReduceOp.Min: high, ReduceOp.Max: low, ReduceOp.And: -1 if signed else high}
    return full(dtype, values.get(op, 0), size)


def check_compatibility(a: Any, b: Any, width_consistency: bool, name: str, /) -> None:
    """Raises unless two PyTrees have the same structure and types, and if asked widths that broadcast."""
    if type(a) is not type(b):
        raise RuntimeError(f"{name} has the inconsistent types {type(a).__name__} and {type(b).__name__}")
    if isinstance(a, ArrayBase) and width_consistency:
        sizes = zip(a.shape, b.shape, strict=False)
        if a.ndim != b.ndim or any(m != n and 1 not in (m, n) for m, n in sizes):
            raise RuntimeError(f"{name} has the inconsistent shapes {a.shape} and {b.shape}")
    for key, (x, y) in (matching_children(a, (b,)) or {}).items():
        check_compatibility(x, y, width_consistency, f"{name}[{key!r}]")


def scoped_rtld_deepbind() -> AbstractContextManager[None]:
    """Guards an import against clashing with our LLVM. Its symbols are hidden, so there is nothing to do."""
    return nullcontext()
