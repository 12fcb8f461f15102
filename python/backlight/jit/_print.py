"""Printing and assertions that follow the lanes, also from inside a traced loop or branch."""

import atexit
import sys
import traceback
import warnings
from collections.abc import Callable
from typing import Any

from .. import _native, jit
from ._base import ArrayBase, Flat, Tensor
from ._classes import retyped
from ._enums import JitFlag, VarType
from ._evaluate import after_evaluation, eval
from ._format import joined, pieces
from ._layout import counter, width
from ._repr import LIMIT
from ._settings import flag
from ._tree import arrays, leaves, map_arrays, map_leaves

__all__ = ["assert_equal", "assert_false", "assert_true", "print"]

_THREAD_ID = object()
Emit = Callable[[list[Any]], Any]


def _has_lanes(array: ArrayBase) -> bool:
    return array._spec.jit and not isinstance(array, Tensor)


def _map_lanes(function: Callable[[Any], Any], parts: list[Any]) -> Any:
    return map_arrays(lambda array: map_leaves(function, array) if _has_lanes(array) else array, parts)


def _lane_mask(parts: list[Any], active: Any) -> Any:
    """`active` at the width of all the parts, with `_THREAD_ID` among them replaced."""
    laned = [array for array in arrays((parts, active)) if _has_lanes(array)]
    cls = laned[0]._flat if laned else jit.llvm.Bool
    size = width(laned)
    parts[:] = [counter(cls, size) if part is _THREAD_ID else part for part in parts]
    return _native.resize(retyped(cls, VarType.Bool)(active), size)


def _running(mask: Any) -> Any:
    """Where the mask is on in a lane that the enclosing loops and branches run: only there can it read."""
    return _native.gather(_native.opaque(type(mask), True, 2), counter(type(mask), len(mask)) & 1, mask)


def _emit_now(parts: list[Any], active: Any, emit: Emit) -> None:
    mask = _lane_mask(parts, active)
    if isinstance(active, ArrayBase):
        chosen = list(_native.compress(retyped(type(mask), VarType.UInt32), _running(mask)))
        if chosen:
            emit(_map_lanes(lambda flat: _picked(flat, chosen), parts))
    elif active:
        emit(parts)


def _picked(flat: Flat, chosen: list[int]) -> Flat:
    values = _native.to_list(flat)
    return type(flat)([values[lane if len(values) > 1 else 0] for lane in chosen])


def _emit_later(parts: list[Any], active: Any, limit: int, emit: Emit) -> None:
    """The lanes append their values to buffers of `limit` entries, which the next `eval` reads."""
    mask = _lane_mask(parts, active)
    lane = counter(type(mask), len(mask))
    count = _native.allocate(type(lane), 1)
    slot = _native.fetch_add(count, 1, _native.literal(type(lane), 0, len(lane)), mask)

    def record(flat: Flat) -> Flat:
        buffer = _native.allocate(type(flat), limit)
        _native.scatter(buffer, _native.REDUCE_NONE, _native.grad_detach(flat), slot, mask & (slot < limit))
        return buffer

    lanes, buffers = record(lane), _map_lanes(record, parts)

    def finish() -> None:
        order = sorted(range(min(count[0], limit)), key=_native.to_list(lanes).__getitem__)
        if order:
            emit(_map_lanes(lambda buffer: _picked(buffer, order), buffers))
        if count[0] > limit:
            message = f"a symbolic print statement only captured {limit} of {count[0]} available outputs"
            warnings.warn(message + "; raise its limit for more", RuntimeWarning, stacklevel=3)

    after_evaluation.append(finish)


@atexit.register
def _flush() -> None:
    if after_evaluation:
        eval()


def _is_symbolic(tree: Any) -> bool:
    return _native.flow_tracing() or any(_native.state(flat) == _native.SYMBOLIC for flat in leaves(tree))


def print(
    fmt: Any,
    /,
    *args: Any,
    active: Any = True,
    end: str = "\n",
    file: Any = None,
    limit: int = LIMIT,
    mode: str = "auto",
    **kwargs: Any,
) -> None:
    """Prints what `format` gives, for the lanes where `active` is true. `{thread_id}` is a lane's number.

    Inside a trace, or with `mode="symbolic"`, up to `limit` outputs appear at the next `eval`, by lane.
    """
    if mode not in ("auto", "symbolic", "evaluated", "evaluate"):
        raise ValueError(f"mode must be 'auto', 'symbolic' or 'evaluated', not {mode!r}")
    parts = list(pieces(fmt, args, {"thread_id": _THREAD_ID, **kwargs}))

    def emit(values: list[Any]) -> None:
        (sys.stdout if file is None else file).write(joined(values, limit) + end)

    if mode == "symbolic" or (mode == "auto" and _is_symbolic((parts, active))):
        _emit_later(parts, active, limit, emit)
    else:
        _flush()
        _emit_now(parts, active, emit)


def assert_true(
    cond: Any, fmt: str | None = None, *args: Any, tb_depth: int = 3, tb_skip: int = 0, **kwargs: Any
) -> None:
    """Under `JitFlag.Debug`, raises an AssertionError that shows the lanes where `cond` is false.

    Inside a trace the error comes from the next `eval`, and names `tb_depth` of the calls that led here.
    """
    if not flag(JitFlag.Debug):
        return
    limit = kwargs.pop("limit", LIMIT)
    parts = list(pieces(f"Assertion failure: {fmt}" if fmt else "Assertion failure!", args, kwargs))
    while isinstance(cond, ArrayBase) and not (isinstance(cond, Flat) and cond._spec.jit):
        cond = cond.array if isinstance(cond, Tensor) else jit.all(cond)
    failed = ~cond if isinstance(cond, ArrayBase) else not cond

    def emit(values: list[Any]) -> None:
        raise AssertionError(joined(values, limit))

    if _is_symbolic((parts, failed)):
        calls = traceback.format_stack(sys._getframe(1 + tb_skip), tb_depth)
        _emit_later([*parts, "\n", *calls], failed, limit, emit)
    else:
        _emit_now(parts, failed, emit)


def assert_false(cond: Any, fmt: str | None = None, *args: Any, tb_skip: int = 0, **kwargs: Any) -> None:
    """`assert_true` of the opposite."""
    assert_true(~cond if isinstance(cond, ArrayBase) else not cond, fmt, *args, tb_skip=tb_skip + 1, **kwargs)


def assert_equal(a: Any, b: Any, fmt: str | None = None, *args: Any, tb_skip: int = 0, **kwargs: Any) -> None:
    """`assert_true` of `a == b`."""
    assert_true(a == b, fmt, *args, tb_skip=tb_skip + 1, **kwargs)
