"""Copies and fills. A tape gets each as the kernel that does the same, and so has its derivatives."""

import operator
from typing import Any

import numpy as np

from .._types import name_of
from . import elements
from .array import array
from .base import Array
from .devices import CPU
from .elements import Data
from .kept import overlap, will_write
from .recording import active, submit
from .streams import using


def plain(of: Any) -> array:
    """The array whose memory it is."""
    found: array = of.data if of._indexed else of
    return found


def write(dest: Any, data: Data) -> None:
    """From the host, at once, and on no tape."""
    if dest.device is CPU:
        will_write(plain(dest)._span)
        plain(dest)._data[dest._key() if dest._indexed else ...] = data
    else:
        from .transfers import upload

        upload(dest, data)


def write_array(dest: Any, source: Any) -> None:
    """Likewise from an array of the same shape and type, on either device."""
    if dest.device is CPU or source.device is CPU:
        write(dest, source.numpy())
    else:
        from .transfers import move

        move(dest, source)


def _is_taped(dest: Array, source_varies: bool) -> bool:
    """Constants that go into an array which the tape has not met are its first values, not a step."""
    tape = active.tape
    return tape is not None and plain(dest).requires_grad and (source_varies or tape._has_met(plain(dest)))


def _check(*arrays: Any) -> None:
    for each in arrays:
        if not isinstance(each, Array) or not each.device:
            raise RuntimeError(f"expected an array that has memory, got {each!r}")


def _spread(element: Data, like: Any) -> array:
    if like.device is not CPU:
        from .transfers import spread

        return spread(element, like.dtype, like.shape, like.device)
    inner = elements.form_of(like.dtype)[1]
    one = np.broadcast_to(element, inner).copy()
    return array._over(np.broadcast_to(one, like.shape + inner), like.dtype)


def fill(dest: Array, value: Any) -> None:
    _check(dest)
    is_zero = type(value) is int and value == 0
    data = np.zeros((), plain(dest)._data.dtype) if is_zero else elements.element(dest.dtype, value)
    if _is_taped(dest, False):
        _launch_copy(dest, _spread(data, dest))
    else:
        submit(lambda: write(dest, data))


def copy(
    dest: Array, src: Array, dest_offset: int = 0, src_offset: int = 0, count: int = 0, stream: Any = None
) -> None:
    """Offsets and `count` are in elements, and a count of 0 means all of `src`."""
    if stream is not None:
        with using(stream):
            return copy(dest, src, dest_offset, src_offset, count)
    _check(dest, src)
    if dest.dtype._layout_.size != src.dtype._layout_.size and not _are_bytes_alike(dest, src):
        types = f"destination dtype={name_of(dest.dtype)}, source dtype={name_of(src.dtype)}"
        raise RuntimeError(f"Incompatible array data types: {types}")
    numbers = (
        _whole("Destination offset", dest_offset),
        _whole("Source offset", src_offset),
        _whole("count", count),
    )
    to, source = _matching_parts(dest, src, *numbers)
    if not source.size:
        return None
    if not _is_taped(to, plain(source).requires_grad):
        return submit(lambda: write_array(to, source))
    if plain(src).requires_grad and src.dtype._layout_.kinds[:1] != dest.dtype._layout_.kinds[:1]:
        raise NotImplementedError(f"a copy of {src!r} into {dest!r} has no gradient; use utils.array_cast")
    return _launch_copy(to, _apart_from(to, source))


def _apart_from(dest: Any, source: Any) -> Any:
    """The source, or a recorded copy of it that is on the same device as `dest` and does not overlap it."""
    if source.device is not dest.device:
        from .moves import moved_to

        return moved_to(dest.device, source)
    if not overlap(plain(dest)._span, plain(source)._span):
        return source
    between = array(None, source.dtype, source.shape, device=source.device, requires_grad=True)
    _launch_copy(between, source)
    return between


def _are_bytes_alike(dest: Array, src: Array) -> bool:
    """Whether both are dense runs of one kind of scalar, such as N vectors and N x 3 numbers."""
    kinds = {*dest.dtype._layout_.kinds, *src.dtype._layout_.kinds}
    return len(kinds) == 1 and dest.is_contiguous and src.is_contiguous


def _whole(name: str, number: Any) -> int:
    try:
        whole = operator.index(number)
    except TypeError:
        raise RuntimeError(f"the offsets and the count of a copy must be integers, not {number!r}") from None
    if whole < 0:
        raise RuntimeError(f"{name} must be non-negative, not {whole}")
    return whole


def _matching_parts(dest: Any, src: Any, dest_offset: int, src_offset: int, count: int) -> tuple[Any, Any]:
    """Two views of one shape and type."""
    if dest.dtype._layout_.size != src.dtype._layout_.size:
        dest_offset *= len(dest.dtype._layout_.kinds)
        src_offset, count = (number * len(src.dtype._layout_.kinds) for number in (src_offset, count))
        dest, src = dest._scalars(), src._scalars()
    elif src.dtype is not dest.dtype:
        viewed = plain(src).view(dest.dtype)
        src = type(src)(viewed, src.indices[: src.ndim]) if src._indexed else viewed
    whole = not dest_offset and not src_offset and count in (0, src.size)
    if whole and dest.shape == src.shape:
        return dest, src
    if all(not each._indexed and (each.is_contiguous or each.ndim == 1) for each in (dest, src)):
        count = count or src.size
        source = _run(src, src_offset, count, "source")
        return _run(dest, dest_offset, count, "destination"), source
    if whole:
        raise RuntimeError(
            f"Incompatible array shapes: destination shape={dest.shape}, source shape={src.shape}"
        )
    if dest._indexed or src._indexed:
        raise RuntimeError("offsets and counts are not supported for indexed or Fabric arrays")
    raise RuntimeError("offsets and counts in strided arrays are only supported for 1-D ones")


def _run(of: array, offset: int, count: int, role: str) -> Any:
    if offset + count > of.size:
        raise RuntimeError(f"a copy of {count} elements at {offset} exceeds the {role} size, {of.size}")
    return of.flatten()[offset : offset + count]


def _launch_copy(dest: Any, src: Any) -> None:
    from . import copy_kernels
    from .launching import launch

    if dest.is_contiguous and src.is_contiguous:
        dest, src = dest.flatten(), src.flatten()
    launch(
        copy_kernels.for_types(dest._array_type_, src._array_type_),
        dest.shape,
        [src],
        [dest],
        device=dest.device,
    )
