"""Structs: their types, and their instances on the host."""

import struct as packing
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from .._types import ArrayType, Layout, Type, is_generic, name_of, scalars_of, type_of, value_from
from .source import annotations_of, callers_scope


class Var(NamedTuple):
    label: str
    type: Type


class Struct(type):
    """The class of each struct's type."""


class StructInstance:
    _family_ = "struct"
    _members_: ClassVar[dict[str, Type]]
    _layout_: ClassVar[Layout]

    def __init__(self, *args: Any, **named: Any) -> None:
        if len(args) > len(self._members_):
            raise TypeError(f"{type(self).__name__} has {len(self._members_)} fields, not {len(args)}")
        given = dict(zip(self._members_, args, strict=False)) | named
        for name, value in (dict.fromkeys(self._members_) | given).items():
            setattr(self, name, value)

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in self._members_:
            raise RuntimeError(f"{type(self).__name__} has no field '{name}'")
        self.__dict__[name] = _field(self._members_[name], value, f"Struct field '{name}'")

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{k}={self.__dict__[k]!r}' for k in self._members_)})"

    def to(self, device: Any) -> Self:
        """A copy whose arrays are on that device."""
        fields = [self.__dict__[name] for name in self._members_]
        return type(self)(*[field.to(device) if hasattr(field, "to") else field for field in fields])

    @classmethod
    def _offsets_(cls) -> dict[str, int]:
        found, end = {}, 0
        for name, member in cls._members_.items():
            found[name] = end + -end % member._layout_.alignment
            end = found[name] + member._layout_.size
        return found

    @classmethod
    def numpy_dtype(cls) -> Any:
        return {
            "names": list(cls._members_),
            "formats": [_numpy_format(member) for member in cls._members_.values()],
            "offsets": list(cls._offsets_().values()),
            "itemsize": cls._layout_.size,
        }

    def numpy_value(self) -> Any:
        return np.frombuffer(self._pack_(), self.numpy_dtype())[0].item()

    def _pack_(self) -> bytes:
        data = bytearray(self._layout_.size)
        for name, offset in self._offsets_().items():
            part = _packed(self._members_[name], self.__dict__[name])
            data[offset : offset + len(part)] = part
        return bytes(data)

    @classmethod
    def _unpack_(cls, data: bytes) -> Self:
        starts = cls._offsets_()
        return cls(*[_unpacked(member, data[starts[name] :]) for name, member in cls._members_.items()])


def struct(c: type | None = None, *, module: object = None) -> Any:
    """Makes a class's annotated fields a type of kernels."""

    def define(cls: type) -> Any:
        if cls.__bases__ != (object,):
            raise RuntimeError("A struct cannot inherit from another class")
        members = annotations_of(cls, callers_scope())
        for name, member in members.items():
            if hasattr(member, "_refused_"):
                return member  # it can be defined, and any use says what is left out
            if is_generic(member) or not hasattr(member, "_layout_"):
                raise TypeError(
                    f"Field '{name}' of {cls.__name__} needs a concrete type, not {name_of(member)}"
                )
        namespace = {
            "_members_": members,
            "_layout_": Layout.joined(member._layout_ for member in members.values()),
            "__module__": cls.__module__,
            "__qualname__": cls.__qualname__,
            "__doc__": cls.__doc__,
            "cls": cls,
            "key": cls.__name__,
            "vars": {name: Var(name, member) for name, member in members.items()},
        }
        return Struct(cls.__name__, (StructInstance, cls), namespace)

    return define if c is None else define(c)


def check_array(type_: ArrayType, value: Any, what: str) -> None:
    found = type_of(value)
    if found != type_:
        raise TypeError(f"{what} must be an {type_}, not {name_of(found or type(value))}")


def check_value(type_: Type, value: Any, what: str) -> list[float]:
    """The scalars of a number, a vector or the like."""
    is_single = isinstance(value, int | float) or getattr(value, "_family_", "") == "scalar"
    if is_single and type_._family_ != "scalar":
        raise TypeError(f"{what} must be a {name_of(type_)}, not a single number")
    try:
        return scalars_of(type_, value)
    except (TypeError, ValueError) as error:
        raise TypeError(f"{what} must be a {name_of(type_)}, not {type(value).__name__}: {error}") from None


def check_struct(type_: Type, value: Any, what: str) -> None:
    if type(value) is not type_:
        raise TypeError(f"{what} must be a {name_of(type_)}, not {type(value).__name__}")


def _field(type_: Type, value: Any, what: str) -> Any:
    """What a field keeps when it is given this value. None stands for zeros."""
    if value is None:
        return _zeros(type_)
    if isinstance(type_, ArrayType):
        check_array(type_, value, what)
    elif isinstance(type_, Struct):
        check_struct(type_, value, what)
    elif type(value) is not type_:
        numbers = check_value(type_, value, what)
        if type_._family_ != "scalar" or not isinstance(value, int | float):
            return value_from(type_, numbers)
    return value


def _zeros(type_: Type) -> Any:
    if isinstance(type_, ArrayType):
        return None
    return (
        type_()
        if type_._family_ in ("scalar", "struct")
        else value_from(type_, [0] * len(type_._layout_.kinds))
    )


def _codes(type_: Type) -> str:
    return "<" + "".join(kind.code for kind in type_._layout_.kinds)


def _packed(type_: Type, value: Any) -> bytes:
    if isinstance(type_, ArrayType):
        if value is not None:
            raise NotImplementedError("Backlight does not support arrays inside the structs of an array")
        return b""
    if isinstance(value, StructInstance):
        return value._pack_()
    numbers = zip(type_._layout_.kinds, scalars_of(type_, value), strict=True)
    return packing.pack(_codes(type_), *[kind.fit(number) for kind, number in numbers])


def _unpacked(type_: Type, data: bytes) -> Any:
    if isinstance(type_, ArrayType):
        return None
    if type_._family_ == "struct":
        return type_._unpack_(data)
    numbers = packing.unpack_from(_codes(type_), data)
    return numbers[0] if type_._family_ == "scalar" else value_from(type_, numbers)


def _numpy_format(type_: Type) -> Any:
    if isinstance(type_, ArrayType):
        return f"V{type_._layout_.size}"
    if type_._family_ == "struct":
        return type_.numpy_dtype()
    return ("<" + type_._layout_.kinds[0].code, type_._shape_)
