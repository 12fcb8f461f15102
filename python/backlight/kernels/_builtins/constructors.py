"""Calls of types in kernels, and the built-ins that infer a type from their arguments."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from .._ir import BOOL, Reg, constant
from .._types import SCALAR_OF, Type, bool_, canonical, float32, int32, is_generic, name_of
from .._types.values import shaped
from .._value import Value, scalar
from .algebra import Mat, packed, unpacked
from .matrices import transpose
from .patterns import COMPOSITE, NUMBER, of, same_type
from .registry import Mismatch, builtin

_SCALAR, _ANY = of("scalar", holding="anything"), of("scalar", *COMPOSITE, holding="anything")

# The values from which each may be joined, as (family, shape), and the keywords for them and for its scalars.
_VEC3, _QUAT, _REAL = ("vector", (3,)), ("quaternion", (4,)), ("scalar", ())
_PARTS = {
    _QUAT: [_VEC3, _REAL],
    ("transform", (7,)): [_VEC3, _QUAT],
    ("vector", (6,)): [_VEC3, _VEC3],
}
_KEYWORDS = {
    _QUAT: [("x", "y", "z", "w"), ("ijk", "real"), ("quat",)],
    ("transform", (7,)): [("p", "q"), ("p",)],
    ("vector", (6,)): [("w", "v"), ("wx", "wy", "wz", "vx", "vy", "vz")],
}


def construct(type_: Type, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Value:
    """A call of a scalar or shaped type in a kernel."""
    if type_._family_ == "scalar":
        return _convert(type_, [*args, *kwargs.values()], kwargs.keys() <= {"a"})
    settled = {} if is_generic(type_._wp_scalar_type_) else {"dtype": type_._wp_scalar_type_}
    if type_._family_ == "vector" and Any not in type_._shape_:
        settled["length"] = type_._length_
    if type_._family_ == "matrix" and Any not in type_._shape_:
        settled["shape"] = type_._shape_
    return _MAKERS[type_._family_](*args, **settled | dict(kwargs))


def _convert(dtype: Type, args: Sequence[Any], named_well: bool) -> Value:
    if not args:
        return scalar(constant(dtype._kind_, 0))
    if len(args) > 1 or not named_well or not _SCALAR(args[0]):
        raise Mismatch(f"{name_of(dtype)}() converts one scalar")
    return scalar(args[0].reg.cast(dtype._kind_))


def _build(
    family: str, shape: tuple[int, ...] | None, dtype: Type, args: Sequence[Any], kwargs: Mapping[str, Any]
) -> Value:
    """`shape` and `dtype` may be None, for the arguments to decide."""
    args = _in_order(family, shape, args, kwargs)
    if not all(map(_ANY, args)):
        raise Mismatch(f"a {family} is made from scalars or from another {family}")
    copies = len(args) == 1 and args[0].type._family_ == family
    if shape is None:
        if not copies and (family == "matrix" or len(args) < 2):
            raise Mismatch(f"this {family} needs a `{'shape' if family == 'matrix' else 'length'}`")
        shape = args[0].type._shape_ if copies else (len(args),)
    type_ = shaped(family, shape, _inferred(args) if dtype is None else _element_type(dtype))
    kind = type_._wp_scalar_type_._kind_
    if family in ("quaternion", "transform") and not kind.is_float:
        raise Mismatch(f"a {family} holds floats, not {kind}")
    if copies and args[0].type._shape_ != shape:
        raise Mismatch(f"a {name_of(args[0].type)} cannot be converted to a {name_of(type_)}")
    return Value(type_, [reg.cast(kind) for reg in (args[0].regs if copies else _joined(type_, args))])


def _in_order(family: str, shape: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Sequence[Any]:
    if not kwargs:
        return args
    for names in _KEYWORDS.get((family, shape), []):
        if set(names[len(args) :]) == kwargs.keys():
            return [*args, *(kwargs[name] for name in names[len(args) :])]
    raise Mismatch(f"a {family} cannot be made with the keywords {', '.join(kwargs)}")


def _element_type(dtype: Any) -> Type:
    if canonical(dtype) not in SCALAR_OF.values():
        raise Mismatch(f"`dtype` must be a scalar type, not {name_of(dtype)}")
    return canonical(dtype)


def _inferred(args: Sequence[Value]) -> Type:
    dtypes = {arg.type._wp_scalar_type_ for arg in args} or {float32}
    if len(dtypes) > 1:
        raise Mismatch(f"the values have different types: {', '.join(sorted(map(name_of, dtypes)))}")
    return dtypes.pop()


def _joined(type_: Type, args: Sequence[Value]) -> list[Reg]:
    """The elements, which have the right kind already unless they are literals."""
    dtype, count, name = type_._wp_scalar_type_, math.prod(type_._shape_), name_of(type_)
    for arg in args:
        is_literal = arg.number is not None and arg.type in (int32, float32, bool_)
        if arg.type._wp_scalar_type_ is not dtype and not is_literal:
            raise Mismatch(f"a {name} holds {name_of(dtype)}, but was given {name_of(arg.type)}")
    regs = [reg for arg in args for reg in arg.regs]
    given = [(arg.type._family_, arg.type._shape_) for arg in args]
    if type_._family_ == "transform" and given == [_VEC3]:
        return [*regs, *quat_identity(dtype).regs]
    if given == _PARTS.get((type_._family_, type_._shape_)):
        return regs
    if any(part != _REAL for part in given):
        hint = ": use matrix_from_rows or matrix_from_cols" if type_._family_ == "matrix" else ""
        raise Mismatch(f"a {name} cannot be made from {', '.join(name_of(arg.type) for arg in args)}{hint}")
    if len(regs) not in (0, 1, count):
        raise Mismatch(f"a {name} has {count} elements, but was given {len(regs)}")
    return regs if len(regs) > 1 else (regs or [constant(dtype._kind_, 0)]) * count


def _extent(value: Any) -> int:
    number = getattr(value, "number", value)
    if not isinstance(number, int) or number < 0:
        raise Mismatch("an extent must be a constant, and not negative")
    return number


@builtin()
def vector(*args: Any, length: Any = None, dtype: Any = None, **parts: Any) -> Value:
    return _build("vector", None if length is None else (_extent(length),), dtype, args, parts)


@builtin()
def matrix(*args: Any, shape: Any = None, dtype: Any = None, **parts: Any) -> Value:
    if shape is not None and not (isinstance(shape, tuple) and len(shape) == 2):
        raise Mismatch("`shape` must be a tuple of two constants")
    return _build("matrix", shape and tuple(map(_extent, shape)), dtype, args, parts)


@builtin()
def quaternion(*args: Any, dtype: Any = None, **parts: Any) -> Value:
    return _build("quaternion", (4,), dtype, args, parts)


@builtin()
def transformation(*args: Any, dtype: Any = None, **parts: Any) -> Value:
    return _build("transform", (7,), dtype, args, parts)


_MAKERS: dict[str, Callable[..., Value]] = {
    "vector": vector,
    "matrix": matrix,
    "quaternion": quaternion,
    "transform": transformation,
}


@builtin()
def identity(n: Any, dtype: Any) -> Value:
    size, element = _extent(n), _element_type(dtype)
    ones = [constant(element._kind_, i == j) for i in range(size) for j in range(size)]
    return Value(shaped("matrix", (size, size), element), ones)


@builtin()
def quat_identity(dtype: Any = None) -> Value:
    zero = quaternion(dtype=dtype)
    return Value(zero.type, [*zero.regs[:3], zero.regs[3].like(1)])


@builtin()
def transform_identity(dtype: Any = None) -> Value:
    return transformation(vector(length=3, dtype=dtype))


def _rows(vectors: Sequence[Any]) -> Mat:
    if not vectors or not all(map(of("vector", holding="anything"), vectors)):
        raise Mismatch("the arguments must be vectors")
    same_type(*vectors)
    return Mat(map(unpacked, vectors))


@builtin()
def matrix_from_rows(*args: Any) -> Any:
    return packed(_rows(args))


@builtin()
def matrix_from_cols(*args: Any) -> Any:
    return packed(transpose(_rows(args)))


@builtin(NUMBER)
def cast(a: Value, dtype: Any) -> Value:
    """Reinterprets the bits."""
    kind = _element_type(dtype)._kind_
    if kind.size != a.reg.kind.size or kind is BOOL:
        raise Mismatch(f"{kind} is not a number of the same size")
    return scalar(a.reg.cast(a.reg.kind).bitcast(kind))
