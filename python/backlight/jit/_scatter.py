"""Writing to arrays at computed places."""

from typing import Any

from backlight import jit as dr

from .. import _native
from ._base import Flat, Nested
from ._enums import ReduceMode, ReduceOp
from ._operands import as_index, as_mask, as_value, check_mode
from ._tree import children, matching_children
from ._views import parts_of, static_shape

__all__ = ["scatter", "scatter_add", "scatter_cas", "scatter_exch", "scatter_inc", "scatter_reduce"]

_OPS = {
    ReduceOp.Identity: _native.REDUCE_NONE,
    ReduceOp.Add: _native.REDUCE_ADD,
    ReduceOp.Mul: _native.REDUCE_MUL,
    ReduceOp.Min: _native.REDUCE_MIN,
    ReduceOp.Max: _native.REDUCE_MAX,
    ReduceOp.And: _native.REDUCE_AND,
    ReduceOp.Or: _native.REDUCE_OR,
}


def _writes(target: Any, value: Any) -> list[tuple[Flat, list[Any]]]:
    """Each flat array of the target with its values, so that a mismatch is found before any write."""
    if isinstance(target, Flat):
        parts = parts_of(value, len(value._spec.dims)) if isinstance(value, Nested) else [value]
        return [(target, [as_value(target, part) for part in parts])]
    if dr.is_array_v(target):
        if dr.is_tensor_v(target) or not static_shape(type(target))[1]:
            raise TypeError(f"{type(target).__name__} has no lanes to scatter to; slice a tensor instead")
        if not dr.is_array_v(value) or dr.depth_v(value) != dr.depth_v(target):
            value = type(target)(value)
        target, value = list(target), list(value)
    pairs = matching_children(target, [value]) or {}
    return [write for pair in pairs.values() for write in _writes(*pair)]


def scatter_reduce(
    op: ReduceOp, target: Any, value: Any, index: Any, active: Any = True, mode: ReduceMode = ReduceMode.Auto
) -> None:
    """Atomically combines `value` with `target[index]`, in the lanes where `active` is true.

    Targets and values are matched up as by `scatter`.
    """
    if mode is not ReduceMode.Auto:
        check_mode(mode)
    code = _OPS[op]
    if isinstance(target, Flat) and not isinstance(value, Nested):
        _native.scatter(
            target, code, as_value(target, value), as_index(target, index), as_mask(target, active)
        )
        return
    if not dr.is_array_v(target) and children(target) is None:
        raise TypeError(f"cannot scatter to {type(target).__name__}, which is no array or PyTree")
    for array, values in _writes(target, value):
        _native.scatter_packet(array, code, values, as_index(array, index), as_mask(array, active))


def scatter(
    target: Any, value: Any, index: Any, active: Any = True, mode: ReduceMode = ReduceMode.Auto
) -> None:
    """`target[index] = value`, in the lanes where `active` is true. Of lanes that meet, the highest wins.

    A nested array or a PyTree is written member by member. Into a flat target, a nested value of n entries
    goes from `index * n` on. Earlier copies of the target keep their values. An index out of range writes
    nothing, and raises IndexError when the target is evaluated.
    """
    scatter_reduce(ReduceOp.Identity, target, value, index, active, mode)


def scatter_add(
    target: Any, value: Any, index: Any, active: Any = True, mode: ReduceMode = ReduceMode.Auto
) -> None:
    """`target[index] += value`, atomically."""
    scatter_reduce(ReduceOp.Add, target, value, index, active, mode)


def _where(name: str, target: Any, index: Any, active: Any) -> tuple[Any, Any]:
    if not isinstance(target, Flat):
        raise TypeError(f"{name}(): the target must be a flat array, not {type(target).__name__}")
    return as_index(target, index), as_mask(target, active)


def scatter_inc(target: Any, index: Any, active: Any = True) -> Any:
    """Atomically adds 1 to integer counters, and gives what each lane found there."""
    where = _where("scatter_inc", target, index, active)
    if not dr.is_integral_v(target):
        raise TypeError(f"scatter_inc(): the counters must be integers, not {type(target).__name__}")
    return _native.fetch_add(target, 1, *where)


def scatter_exch(target: Any, value: Any, index: Any, active: Any = True) -> Any:
    """Atomically stores `value`, and gives what each lane found there, or 0 if it is idle."""
    where = _where("scatter_exch", target, index, active)
    return _native.exchange(target, as_value(target, value), *where)


def scatter_cas(target: Any, compare: Any, value: Any, index: Any, active: Any = True) -> tuple[Any, Any]:
    """Atomically stores `value` where the target has the bits of `compare`.

    Gives what each lane found there, or 0 if it is idle, and whether it stored.
    """
    index, mask = _where("scatter_cas", target, index, active)
    compare = as_value(target, compare)
    old = _native.compare_exchange(target, compare, as_value(target, value), index, mask)
    stored = _bits(old) == _bits(compare)
    return old, stored if mask is None else stored & mask


def _bits(array: Any) -> Any:
    return dr.reinterpret_array(dr.uint_array_t(type(array)), array) if dr.is_float_v(array) else array
