"""Flat arrays between the ranks. Those of one type travel as one tensor."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .. import _native
from .. import jit as dr
from ..jit._base import Flat
from ..jit._classes import retyped
from . import _group
from ._joining import card_group, has_nccl, host_group, import_torch

_Operation = Callable[[Any, Any, Any], object]  # of torch.distributed, a tensor and a group


def _as(array: Flat, element: dr.VarType) -> Any:
    return _native.cast(retyped(type(array), element), _native.grad_detach(array))


def _widened(array: Flat) -> Any:
    """Of a type that every back end can add."""
    if not dr.is_float_v(array):
        return _as(array, dr.VarType.Int64)
    return _as(array, dr.VarType.Float64 if array._spec.type is dr.VarType.Float64 else dr.VarType.Float32)


def _is_on_card(array: Flat) -> bool:
    return _native.is_on_card(type(array))


def _operate(joined: Any, parts: list[Any], group: Any, operation: _Operation) -> list[Flat]:
    with _group.talking() as link:
        operation(link, joined, group)
    pieces = joined.split([len(part) for part in parts])
    return [type(part)(piece) for part, piece in zip(parts, pieces, strict=True)]


def _by_gloo(parts: list[Any], operation: _Operation) -> list[Flat]:
    joined = import_torch().from_numpy(np.concatenate([part.numpy() for part in parts]))
    return _operate(joined, parts, host_group(), operation)


def _by_nccl(parts: list[Any], operation: _Operation) -> list[Flat]:
    torch = import_torch()
    # DLPack orders our stream with PyTorch's current one, both ways, and PyTorch orders that with NCCL's.
    with torch.cuda.device(_native.cuda_ordinal()):
        return _operate(torch.cat([part.torch() for part in parts]), parts, card_group(), operation)


def _exchange(what: str, arrays: Sequence[Flat], operation: _Operation) -> list[Flat]:
    parts = [_widened(array) for array in arrays]
    forms = {f"array {i}": f"{len(part)} of {part._spec.type.name}" for i, part in enumerate(parts)}
    by_nccl = all(_group.gather(what, all(map(_is_on_card, parts)) and has_nccl(), forms))
    dr.eval(parts)
    for element in (dr.VarType.Float32, dr.VarType.Float64, dr.VarType.Int64):
        if places := [i for i, part in enumerate(parts) if part._spec.type is element and len(part)]:
            results = (_by_nccl if by_nccl else _by_gloo)([parts[i] for i in places], operation)
            for i, result in zip(places, results, strict=True):
                parts[i] = result
    return [_native.cast(type(array), part) for array, part in zip(arrays, parts, strict=True)]


def _add(link: Any, tensor: Any, group: Any) -> None:
    link.all_reduce(tensor, group=group)


def add(what: str, arrays: Sequence[Flat]) -> list[Flat]:
    """The sums over all ranks, detached."""
    if _group.size() == 1:
        return dr.detach(list(arrays))
    return _exchange(what, arrays, _add)


def add_in_place(what: str, memory: memoryview, dtype: str) -> None:
    torch = import_torch()
    tensor = torch.frombuffer(memory, dtype=getattr(torch, dtype))
    _group.gather(what, None, {"the size": f"{len(tensor)} of {dtype}"})
    with _group.talking() as link:
        _add(link, tensor, host_group())


def mean(what: str, arrays: Sequence[Flat]) -> list[Flat]:
    return [total * (1 / _group.size()) for total in add(what, arrays)]


def of_first_rank(what: str, arrays: Sequence[Flat]) -> list[Flat]:
    return _exchange(what, arrays, lambda link, tensor, group: link.broadcast(tensor, 0, group=group))


def _mixed(words: Any) -> Any:
    words = (words ^ (words >> 16)) * 0x9E3779B1
    return words ^ (words >> 15)


def _digest(array: Flat) -> Any:
    """A sum of hashes, which needs no order and so no copy from the card."""
    wide = _widened(array)
    words = retyped(type(wide), dr.VarType.UInt32)
    if wide._spec.type is dr.VarType.Float32:
        bits = _native.reinterpret(words, wide)
    else:
        pairs = _native.reinterpret(retyped(words, dr.VarType.UInt64), wide)
        bits = _mixed(words(pairs >> 32)) + words(pairs)
    return dr.sum(_mixed(_mixed(bits) + dr.arange(words, len(wide))))


def differing(what: str, arrays: Sequence[Flat]) -> list[int]:
    """The places of those that have not the same bits on all ranks. One in 2^32 is overlooked."""
    digests = [_digest(array) for array in arrays]
    dr.eval(digests)
    rows = _group.gather(what, [digest[0] for digest in digests], {"the number of arrays": len(arrays)})
    return [i for i, column in enumerate(zip(*rows, strict=True)) if len(set(column)) > 1]
