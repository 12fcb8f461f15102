"""Reductions, scans, sorts and casts of whole arrays, on those of `backlight.jit`. None goes on a tape."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .. import jit
from ._runtime import ScopedTimer, array, zeros
from ._runtime.bridge import to_jit
from ._runtime.copying import write
from ._runtime.elements import Data, scalar_for
from ._runtime.recording import active, submit

__all__ = [
    "ScopedTimer", "array_cast", "array_inner", "array_scan", "array_sum", "radix_sort_pairs",
    "runlength_encode", "segmented_sort_pairs",
]  # fmt: skip


def _tensor(data: Data) -> Any:
    return to_jit(array._over(data, scalar_for(data.dtype)))


def _compute(name: str, out: array, function: Callable[[], Any], *sources: array) -> None:
    if active.tape is not None and out.requires_grad and any(each.requires_grad for each in sources):
        raise NotImplementedError(f"{name} has no gradient; write a kernel, or use jit through as_launch")
    submit(lambda: write(out, np.asarray(function()).reshape(out._data.shape)))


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
    result = zeros(shape, dtype) if out is None else out
    _require(
        result.dtype is dtype and result.shape == shape, f"out must have shape {shape} and fit {first!r}"
    )
    _require(out is not None or axis is not None or active.graph is None, "in a graph, `out` must be given")

    def total() -> Any:
        if not first.size:
            return np.zeros_like(result._data)
        tensors = [to_jit(each) for each in sources]
        return jit.sum(tensors[0] * tensors[1] if tensors[1:] else tensors[0], axis=tuple(axes))

    _compute(name, result, total, *sources)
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
        _compute("array_scan", out_array, lambda: scan(to_jit(source), axis=0), in_array)


def array_cast(in_array: array, out_array: array, count: int | None = None) -> None:
    """`count` is of the input's elements. If the output's differ in shape, components go one by one."""
    if in_array.ndim != out_array.ndim or in_array.dtype._shape_ != out_array.dtype._shape_:
        count = count and count * len(in_array.dtype._layout_.kinds)
        in_array, out_array = (
            each.flatten()._view(np.ravel, each.dtype._wp_scalar_type_) for each in (in_array, out_array)
        )
    count = in_array.size if count is None else count
    source, dest = _first(in_array, count, None), _first(out_array, count, None)
    _compute("array_cast", dest, source.numpy, source)


def _reorder(name: str, keys: array, values: array, count: int, order: Callable[[Data], Any]) -> None:
    """Moves the first `count` pairs to where `order` of the keys says that they come from."""
    pair = _first(keys, count, None), _first(values, count, None)
    if active.tape is not None and any(each.requires_grad for each in pair):
        raise NotImplementedError(f"{name} has no gradient; sort indices, and gather by them")

    def sort() -> None:
        sources = np.asarray(order(pair[0].numpy()))
        for each in pair:
            write(each, each.numpy()[sources])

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

    def order(data: Data) -> Any:
        if begin_bit == end:
            return np.arange(len(data))
        key = _tensor(data).array
        key = key >> begin_bit if begin_bit else key
        return jit.argsort(key if end == bits else key & (1 << end - begin_bit) - 1)

    _reorder("radix_sort_pairs", keys, values, count, order)


def segmented_sort_pairs(
    keys: array,
    values: array,
    count: int,
    segment_start_indices: array,
    segment_end_indices: array | None = None,
) -> None:
    """Without ends, each segment ends where the next starts. Pairs in no segment stay where they are."""

    def order(data: Data) -> Any:
        starts = segment_start_indices.numpy()
        starts, ends = (
            (starts[:-1], starts[1:])
            if segment_end_indices is None
            else (starts, segment_end_indices.numpy())
        )
        _require(
            bool(np.all((starts >= 0) & (starts <= ends) & (ends <= count))), "a segment is out of range"
        )
        # A pair's group is the start of its segment, or else its own position.
        group, lengths = np.arange(count, dtype=np.int32), ends - starts
        within = np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)
        group[np.repeat(starts, lengths) + within] = np.repeat(starts, lengths)
        by_key = np.asarray(jit.argsort(_tensor(data).array))
        return by_key[np.asarray(jit.argsort(_tensor(group[by_key]).array))]

    _reorder("segmented_sort_pairs", keys, values, count, order)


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
    _require(run_count is not None or active.graph is None, "in a graph, `run_count` must be given")
    result = zeros(1, int) if run_count is None else run_count

    def encode() -> None:
        data = source.numpy()
        starts = np.flatnonzero(np.concatenate([[True], data[1:] != data[:-1]])[: len(data)])
        write(run_values[: len(starts)], data[starts])
        write(run_lengths[: len(starts)], np.diff(starts, append=len(data)))
        write(result[:1], np.array(len(starts)))

    submit(encode)
    return int(result.numpy()[0]) if run_count is None else run_count
