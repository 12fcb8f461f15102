"""Finds the one class that mixed operands are converted to, and converts them."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

from ._base import ArrayBase, Nested
from ._classes import array_type
from ._enums import JitBackend, VarType
from ._spec import ELEMENTS, Dynamic, Kind, Spec

__all__: list[str] = []

_BY_DTYPE = {element.dtype: key for key, element in ELEMENTS.items()}
_BY_PYTHON = {bool: VarType.Bool, int: VarType.Int32, float: VarType.Float32}
_RANK = {bool: 0, int: 1, float: 2}
_NOTHING = Spec(Kind.FLAT, (), VarType.Bool, JitBackend.Invalid, False)

_known: dict[tuple[type, ...], Any] = {}
_known_entries: dict[tuple[type, ...], Spec] = {}


def is_foreign(value: Any) -> bool:
    """Whether it is an array of another library, such as NumPy."""
    return hasattr(value, "dtype") and hasattr(value, "shape") and not isinstance(value, type)


def element_of(foreign: Any) -> VarType:
    name = str(foreign.dtype).rpartition(".")[2]
    name = {"complex64": "float32", "complex128": "float64"}.get(name, name)
    if name not in _BY_DTYPE:
        raise TypeError(f"arrays of {name} are not supported")
    return _BY_DTYPE[name]


def _incompatible(a: Spec, b: Spec) -> RuntimeError:
    return RuntimeError(f"Incompatible arguments: {a.module()}.{a.name()} and {b.module()}.{b.name()}")


def check_devices(a: Spec, b: Spec) -> None:
    """Only a constructor copies between devices, as that is too slow to happen unseen."""
    if a.backend is not b.backend and a.jit and b.jit:
        raise RuntimeError(f"{_incompatible(a, b)} are of different devices. Convert one to the other's type")


def _joint_dims(a: Spec, b: Spec) -> tuple[int, ...]:
    short, long = sorted((a.dims, b.dims), key=len)
    if len(short) == len(long) == 1 and Dynamic in (short[0], long[0]):
        return (Dynamic,)
    if short not in (long[: len(short)], long[len(long) - len(short) :]):
        raise _incompatible(a, b)
    return long


def _joint_shape(a: Spec, b: Spec) -> tuple[Kind, tuple[int, ...]]:
    if Kind.TENSOR in (a.kind, b.kind):
        if any(spec.dims and spec != spec.flat() for spec in (a, b)):
            raise _incompatible(a, b)
        return Kind.TENSOR, ()
    dims = _joint_dims(a, b)
    kinds = {a.kind, b.kind} - {Kind.FLAT, Kind.VECTOR}
    if not kinds:
        return Kind.VECTOR if dims else Kind.FLAT, dims
    # Whether `*` is the matrix product would be anyone's guess, so only masks and entries mix with matrices.
    has_vector = any(
        spec.kind is Kind.VECTOR and spec.type is not VarType.Bool and spec.dims != dims[2:]
        for spec in (a, b)
    )
    if len(kinds) > 1 or Dynamic in dims or (Kind.MATRIX in kinds and has_vector):
        raise _incompatible(a, b)
    return kinds.pop(), dims


def _join(a: Spec, b: Spec) -> Spec:
    check_devices(a, b)
    element = a.type if a.type.value > b.type.value else b.type
    return Spec(*_joint_shape(a, b), element, a.backend if a.jit else b.backend, a.diff or b.diff)


def _describe(value: Any, numbers: set[type]) -> Spec:
    """Python's numbers have no size of their own, so their types are set aside in `numbers`."""
    if isinstance(value, ArrayBase):
        return value._spec
    for python in (bool, int, float):
        if isinstance(value, python):
            numbers.add(python)
            return _NOTHING
    if isinstance(value, complex):
        numbers.add(float)
        return _NOTHING._replace(kind=Kind.COMPLEX, dims=(2,))
    if isinstance(value, (tuple, list, range)):
        inner = reduce(_join, {_describe(item, numbers) for item in value}, _NOTHING)
        if not inner.jit or inner.kind is Kind.TENSOR:
            return _NOTHING._replace(type=inner.type)
        return inner.with_dims((len(value) if len(value) <= 4 else Dynamic, *inner.dims))
    if is_foreign(value):
        return _NOTHING._replace(type=element_of(value)) if value.shape else _describe(value.item(), numbers)
    raise RuntimeError(f"unsupported argument of type '{type(value).__name__}': it is no array, nor a number")


def _admit(spec: Spec, numbers: set[type]) -> Spec:
    for python in numbers:
        if _RANK[python] > _RANK[ELEMENTS[spec.type].python]:
            spec = spec._replace(type=_BY_PYTHON[python])
    return spec


def _derive(args: Sequence[Any]) -> Any:
    numbers: set[type] = set()
    spec = _admit(reduce(_join, [_describe(arg, numbers) for arg in args]), numbers)
    # An operand's own class comes first, as it may be a subclass. Of several, the last one wins.
    own = (type(arg) for arg in reversed(args) if isinstance(arg, ArrayBase) and arg._spec == spec)
    return next(own, None) or array_type(spec)


def _decide_alone(classes: tuple[type, ...]) -> bool:
    """Whether the operands' values do not matter, as those of a list do."""
    return all(issubclass(cls, (ArrayBase, int, float)) for cls in classes)


def common_type(args: Sequence[Any]) -> Any:
    """The class that can stand for each of these arrays, numbers and sequences.

    A Python number takes an array's entries, unless it is an int beside masks or a float beside integers.
    """
    classes = tuple(map(type, args))
    cls = _known.get(classes)
    if cls is None:
        cls = _derive(args)
        if _decide_alone(classes):
            _known[classes] = cls
    return cls


def coerce(cls: Any, value: Any) -> Any:
    """`value` as a `cls` that is only for reading: it may be `value` itself, or repeat one cell."""
    if type(value) is cls:
        return value
    if issubclass(cls, Nested) and cls._spec.kind is Kind.VECTOR and cls._spec.dims[0] > 0:
        if type(value) is cls._value and cls._spec.jit:
            return cls._of([value] * cls._spec.dims[0])
        if isinstance(value, (int, float)):
            return cls._of([cls._item(value)] * cls._spec.dims[0])
    return cls(value)


def common_entries(args: Sequence[Any]) -> Spec:
    """The entries and back end of `common_type`, as a flat type, for operands whose shapes need not agree."""
    classes = tuple(map(type, args))
    spec = _known_entries.get(classes)
    if spec is None:
        numbers: set[type] = set()
        spec = _admit(reduce(_join, [_describe(arg, numbers).with_dims(()) for arg in args]), numbers)
        if _decide_alone(classes):
            _known_entries[classes] = spec
    return spec
