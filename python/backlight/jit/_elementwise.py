"""Carries one operation of the C library through nested arrays and tensors, entry by entry."""

from collections.abc import Callable, Sequence
from typing import Any

from .. import _native
from ._base import ArrayBase, Flat, Nested, Tensor
from ._classes import array_type, retyped
from ._enums import JitBackend, VarType
from ._layout import broadcast
from ._numbers import ON_INTEGERS, TESTS, compute, on_numbers
from ._promote import coerce, common_type, element_of, is_foreign
from ._rounding import ROUNDERS
from ._spec import Kind, Spec

__all__: list[str] = []

_NUMBERS = {bool, int, float}


def columns(arrays: Sequence[Nested]) -> list[list[Any]]:
    """The items of each array. A dynamic one of length 1 is repeated to match the others."""
    lists = [array._items for array in arrays]
    if arrays[0]._spec.dims[0] >= 0:
        return lists
    sizes = {len(items) for items in lists} - {1}
    if len(sizes) > 1:
        raise RuntimeError(f"operands have incompatible sizes: {' and '.join(map(str, sorted(sizes)))}")
    size = sizes.pop() if sizes else 1
    return [items * size if len(items) == 1 else items for items in lists]


def run(op: str, operands: Sequence[Any]) -> Any:
    """`op` on arrays of one class. The first operand of "select" is of that class's mask."""
    cls = type(operands[-1])
    if issubclass(cls, Flat):
        return _native.apply(op, *operands)
    result = cls._mask if op in TESTS else cls
    if issubclass(cls, Tensor):
        flats, shape = broadcast(operands)
        return result._of(_native.apply(op, *flats), shape)
    rows = zip(*columns(operands), strict=True)
    if cls._value is cls._flat:
        return result._of([_native.apply(op, *row) for row in rows])
    if issubclass(cls._value, ArrayBase):
        return result._of([run(op, row) for row in rows])
    rounded = ROUNDERS[result._spec.type]
    return result._of([rounded(compute(op, cls._spec.type, *row)) for row in rows])


def apply(op: str, *args: Any) -> Any:
    """`op` on each entry of arrays, numbers, sequences or NumPy arrays, which are first made to agree."""
    classes = set(map(type, args))
    if classes <= _NUMBERS:
        return on_numbers(op, *args)
    if not any(issubclass(cls, ArrayBase) for cls in classes):
        return without_arrays(lambda *each: apply(op, *each), args, lambda *each: on_numbers(op, *each))
    cls = common_type(args)
    if op not in ON_INTEGERS and cls._flat._value is not float:
        cls = retyped(cls, VarType.Float32)
    return run(op, [coerce(cls, arg) for arg in args])


def without_arrays(function: Callable[..., Any], args: Sequence[Any], on_scalars: Callable[..., Any]) -> Any:
    """Extends a function of our arrays to sequences, NumPy arrays and numbers, giving back the same."""
    if all(isinstance(arg, (int, float)) for arg in args):
        return on_scalars(*args)
    if any(is_foreign(arg) and arg.shape for arg in args):
        return _on_foreign(function, args)
    if sequences := [arg for arg in args if isinstance(arg, (tuple, list))]:
        size = max(map(len, sequences))
        if any(len(sequence) != size for sequence in sequences):
            raise RuntimeError(f"operands have incompatible sizes: {[len(each) for each in sequences]}")
        lists = [arg if isinstance(arg, (tuple, list)) else [arg] * size for arg in args]
        results = [function(*row) for row in zip(*lists, strict=True)]
        return tuple(results) if isinstance(sequences[0], tuple) else results
    for arg in args:
        if not isinstance(arg, (int, float)) and not is_foreign(arg):
            raise TypeError(f"expected an array or a real number, not {type(arg).__name__}")
    return on_scalars(*(arg.item() if is_foreign(arg) else arg for arg in args))


def _on_foreign(function: Callable[..., Any], args: Sequence[Any]) -> Any:
    for arg in filter(is_foreign, args):
        if not type(arg).__module__.startswith("numpy"):
            raise TypeError(f"convert the {type(arg).__name__} to a Backlight array first, or use wrap()")
    tensors = []
    for arg in args:
        if is_foreign(arg) and arg.shape:
            arg = array_type(Spec(Kind.TENSOR, (), element_of(arg), JitBackend.Invalid, False))(arg)
        tensors.append(arg)
    return function(*tensors).numpy()
