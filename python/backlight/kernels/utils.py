"""Reductions, scans, sorts and casts of whole arrays, on those of `backlight.jit`. None goes on a tape."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .. import jit
from ._runtime import ScopedTimer, array, transfers, zeros
from ._runtime.bridge import from_jit, shaped_like, to_jit
from ._runtime.copying import write, write_array
from ._runtime.devices import CPU, check_same_device
from ._runtime.recording import active, submit
from ._types import int32

__all__ = [
    "ScopedTimer", "array_cast", "array_inner", "array_scan", "array_sum", "radix_sort_pairs",
    "runlength_encode", "segmented_sort_pairs",
]  # fmt: skip


def _perform(name: str, out: array, action: Callable[[], object], *sources: array) -> None:
    check_same_device(f"The arrays of {name}", out, *sources)
    if active.tape is not None and out.requires_grad and any(each.requires_grad for each in sources):
        raise NotImplementedError(f"{name} has no gradient; write a kernel, or use jit through as_launch")
    submit(action)


def _put(out: array, value: Any) -> None:
    write_array(out, shaped_like(out, value))


def _require(holds: bool, complaint: str) -> None:
    if not holds:
        raise RuntimeError(complaint)


def _first(of: array, count: int | None, axis: int | None) -> Any:
    """The first `count` elements along the axis, or of them all."""
    of = of.flatten() if axis is None and of.is_contiguous else of
    if count is None or count == (of.size if axis is None else of.shape[axis]):
        return of
    _require(axis is not None or of.ndim == 1, "a count needs a contiguous array, or an axis")
    _require(0 <= count <= of.shape[axis or 0], f"{count} elements cannot be taken from {of!r}")
    return of[(slice(None),) * ((axis or 0) % of.ndim) + (slice(count),)]


def _reduce(name: str, sources: list[array], dtype: Any, out: array | None, axis: int | None) -> Any:
    """Sums the product of the sources over the axis, and over the components that `dtype` lacks."""
    first, ndim = sources[0], sources[0].ndim
    axes = list(range(ndim)) if axis is None else [range(ndim)[axis]]
    shape = (1,) if axis is None else tuple(1 if a in axes else n for a, n in enumerate(first.shape))
    if dtype is not first.dtype:
        axes += range(ndim, first._data.ndim)
    result = zeros(shape, dtype, first.device) if out is None else out
    _require(
        result.dtype is dtype and result.shape == shape, f"out must have shape {shape} and fit {first!r}"
    )
    _require(out is not None or axis is not None or active.graph is None, "in a graph, `out` must be given")

    def total() -> None:
        if not first.size:
            return write(result, np.zeros((), result._data.dtype))
        tensors = [to_jit(each) for each in sources]
        return _put(result, jit.sum(tensors[0] * tensors[1] if tensors[1:] else tensors[0], axis=tuple(axes)))

    _perform(name, result, total, *sources)
    return result.numpy()[0] if out is None and axis is None else result


def array_sum(
    values: array, out: array | None = None, value_count: int | None = None, axis: int | None = None
) -> Any:
    """Gives a number or a NumPy vector; or, with `out` or `axis`, an array that keeps that axis."""
    return _reduce("array_sum", [_first(values, value_count, axis)], values.dtype, out, axis)


def array_inner(
    a: array, b: array, out: array | None = None, count: int | None = None, axis: int | None = None
) -> Any:
    sources = [_first(each, count, axis) for each in (a, b)]
    _require(a.dtype is b.dtype and sources[0].shape == sources[1].shape, f"{a!r} and {b!r} differ")
    return _reduce("array_inner", sources, a.dtype._wp_scalar_type_, out, axis)


def array_scan(in_array: array, out_array: array, inclusive: bool = True) -> None:
    alike = in_array.size == out_array.size and in_array.dtype is out_array.dtype
    _require(alike, f"In and out array sizes and types do not match: {in_array!r} and {out_array!r}")
    scan = jit.cumsum if inclusive else jit.prefix_sum
    if in_array.size:
        source = in_array.flatten()
        _perform("array_scan", out_array, lambda: _put(out_array, scan(to_jit(source), axis=0)), in_array)


def array_cast(in_array: array, out_array: array, count: int | None = None) -> None:
    """`count` is of the input's elements. If the output's differ in shape, components go one by one."""
    if in_array.ndim != out_array.ndim or in_array.dtype._shape_ != out_array.dtype._shape_:
        count = count and count * len(in_array.dtype._layout_.kinds)
        in_array, out_array = in_array._scalars(), out_array._scalars()
    count = in_array.size if count is None else count
    source, dest = _first(in_array, count, None), _first(out_array, count, None)
    _require(source.size == dest.size, f"{in_array!r} and {out_array!r} differ in size")

    def cast() -> None:
        if dest.device is CPU:
            write(dest, source.numpy().reshape(dest._data.shape))
        else:
            transfers.convert(dest, source)

    _perform("array_cast", dest, cast, source)


def _counting(like: Any) -> Any:
    return jit.arange(jit.int32_array_t(type(like)), len(like))


def _picked(source: array, indices: Any) -> Any:
    return source[from_jit(indices).view(int32)]


def _reorder(name: str, keys: array, values: array, count: int, order: Callable[[Any], Any]) -> None:
    """Moves the first `count` pairs to where `order` of the keys says that they come from."""
    pair = _first(keys, count, None), _first(values, count, None)
    check_same_device(f"The arrays of {name}", *pair)
    if active.tape is not None and any(each.requires_grad for each in pair):
        raise NotImplementedError(f"{name} has no gradient; sort indices, and gather by them")

    def sort() -> None:
        sources = order(to_jit(pair[0]).array)
        for each in pair:
            write_array(each, _picked(each, sources))

    if count:
        submit(sort)


def radix_sort_pairs(
    keys: array, values: array, count: int, begin_bit: int = 0, end_bit: int | None = None
) -> None:
    """Stable. With a range of bits, integer keys are ordered by those alone."""
    bits = 8 * keys._data.itemsize
    end = bits if end_bit is None else end_bit
    _require(0 <= begin_bit <= end <= bits, f"keys of {bits} bits have no bits {begin_bit} to {end}")
    _require(end - begin_bit == bits or keys._data.dtype.kind in "iu", "a range of bits needs integer keys")

    def order(key: Any) -> Any:
        if begin_bit == end:
            return _counting(key)
        key = key >> begin_bit if begin_bit else key
        return jit.argsort(key if end == bits else key & (1 << end - begin_bit) - 1)

    _reorder("radix_sort_pairs", keys, values, count, order)


def _groups(starts: Any, ends: Any, count: int) -> Any:
    """Numbers that rise at the start of each segment, and at each pair that is in none."""
    _require(bool(jit.all((starts >= 0) & (starts <= ends) & (ends <= count))), "a segment is out of range")
    Int, has_pairs = type(starts), starts < ends
    opened, closed = jit.zeros(Int, count), jit.zeros(Int, count)
    jit.scatter_add(opened, 1, starts, has_pairs)
    jit.scatter_add(closed, 1, ends, has_pairs & (ends < count))
    return jit.cumsum(jit.select((opened > 0) | (jit.cumsum(opened - closed) == 0), Int(1), Int(0)))


def segmented_sort_pairs(
    keys: array,
    values: array,
    count: int,
    segment_start_indices: array,
    segment_end_indices: array | None = None,
) -> None:
    """Without ends, each segment ends where the next starts. Pairs in no segment stay where they are."""

    check_same_device("The keys and the segments", keys, segment_start_indices, segment_end_indices)
    starts, ends = segment_start_indices, segment_end_indices
    if ends is None:
        starts, ends = starts[:-1], starts[1:]

    def order(key: Any) -> Any:
        if not starts.size:
            return _counting(key)
        first, last = (jit.int32_array_t(type(key))(to_jit(each).array) for each in (starts, ends))
        groups = _groups(first, last, count)
        by_key = jit.argsort(key)
        return jit.gather(type(by_key), by_key, jit.argsort(jit.gather(type(groups), groups, by_key)))

    _reorder("segmented_sort_pairs", keys, values, count, order)


def _write_runs(source: array, run_values: array, run_lengths: array) -> int:
    data = to_jit(source).array
    i = _counting(data)
    starts = type(i)(jit.compress((i == 0) | (data != jit.gather(type(data), data, i - 1, i > 0))))
    runs, following = len(starts), _counting(starts) + 1
    ends = jit.select(following < runs, jit.gather(type(i), starts, following, following < runs), len(data))
    _put(run_values[:runs], jit.gather(type(data), data, starts))
    _put(run_lengths[:runs], ends - starts)
    return runs


def runlength_encode(
    values: array,
    run_values: array,
    run_lengths: array,
    run_count: array | None = None,
    value_count: int | None = None,
) -> Any:
    """Gives the number of runs, or `run_count` with that in it."""
    source = _first(values, value_count, None)
    _require(
        min(run_values.size, run_lengths.size) >= source.size, "the outputs must have room for every value"
    )
    check_same_device("The arrays of runlength_encode", values, run_values, run_lengths, run_count)
    _require(run_count is not None or active.graph is None, "in a graph, `run_count` must be given")
    result = zeros(1, int, values.device) if run_count is None else run_count

    def encode() -> None:
        runs = _write_runs(source, run_values, run_lengths) if source.size else 0
        write(result[:1], np.array(runs))

    submit(encode)
    return int(result.numpy()[0]) if run_count is None else run_count
