"""The base of the renderer's records, such as rays and interactions."""

import re
from collections.abc import Callable
from types import NoneType
from typing import Any, ClassVar, Self

from ... import jit as dr
from .._types import Family, PerFamily


class _Field:
    """Makes a field's default when it is first read. After that the instance's own attribute hides it."""

    def __init__(self, type_name: str, default: Any) -> None:
        self.type_name, self.default = type_name, default

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, record: "Struct | None", owner: type) -> Any:
        if record is None:
            return self
        cls = record.DRJIT_STRUCT[self.name]
        is_plain = not issubclass(cls, (Struct, NoneType))
        value = vars(record)[self.name] = record._converters[self.name](self.default) if is_plain else cls()
        return value


def field(type_name: str, default: Any = 0) -> Any:
    """Declares a field whose type is that name's in each family. In scalar ones a "...Ptr" is the object."""
    return _Field(type_name, default)


def _field_type(family: Family, name: str) -> Any:
    return NoneType if name.endswith("Ptr") and not family.jit else getattr(family, name)


def _is_empty(value: Any) -> bool:
    return len(value) == 0 if isinstance(value, (tuple, list)) else dr.size_v(value) == 0


def _converter(cls: Any) -> Callable[[Any], Any]:
    if cls is NoneType:
        return lambda value: value
    if issubclass(cls, dr.ArrayBase) and cls._spec.dims == (0,):
        return lambda value: cls()
    if getattr(cls, "_role", None) == "Color" and cls._spec.dims == (4,):
        # Programs that were written for RGB give no wavelengths.
        return lambda value: cls(0 if _is_empty(value) else value)
    return cls  # type: ignore[no-any-return]


def _text(value: object) -> str:
    if isinstance(value, (int, float)):
        return f"{value:g}" if isinstance(value, float) else str(int(value))
    if dr.is_mask_v(value) and dr.is_jit_v(value):
        return str(value).replace("True", "1").replace("False", "0")
    if hasattr(value, "instances"):
        return str(value).replace("None", "0x0")
    return "0x0" if value is None else str(value)


def describe(title: str, **members: object) -> str:
    """The text of an object that has these members."""
    rows = (
        f"  {name}=" + _text(x).replace("\n", "\n" + " " * (len(name) + 3)) for name, x in members.items()
    )
    return title + "[\n" + ",\n".join(rows) + "\n]"


class Struct(PerFamily):
    """A PyTree of the fields that its class declares with `field`. Assigning to one converts and copies.

    It is made from nothing, from another to copy, or from its fields in order or by name.
    """

    DRJIT_STRUCT: ClassVar[dict[str, Any]]
    _converters: ClassVar[dict[str, Callable[[Any], Any]]]
    _converts_members = True
    _owner: Any = None
    """Keeps the objects alive that its pointers refer to. Copies have it too."""

    @classmethod
    def _fields(cls) -> list[_Field]:
        return [f for base in reversed(cls.__mro__) for f in vars(base).values() if isinstance(f, _Field)]

    @classmethod
    def _holds_colour(cls) -> bool:
        return any(f.type_name in ("Wavelength", "Spectrum", "UnpolarizedSpectrum") for f in cls._fields())

    @classmethod
    def _specialise(cls, family: Family) -> Any:
        fields = {f.name: _field_type(family, f.type_name) for f in cls._fields()}
        made = super()._specialise(family)
        made.DRJIT_STRUCT = fields
        made._converters = {name: _converter(kind) for name, kind in fields.items()}
        return made

    @classmethod
    def _of(cls, **members: Any) -> Self:
        """Adopts members that are fresh and of the right classes, with no copy."""
        record = cls.__new__(cls)
        vars(record).update(members)
        return record

    def __init__(self, *values: Any, **named: Any) -> None:
        if len(values) == 1 and isinstance(values[0], Struct):
            self.assign(values[0])
        elif len(values) > len(self.DRJIT_STRUCT):
            raise TypeError(f"{type(self).__name__} has only {len(self.DRJIT_STRUCT)} fields")
        else:
            named |= zip(self.DRJIT_STRUCT, values, strict=False)
        for name, value in named.items():
            if name not in self.DRJIT_STRUCT:
                raise TypeError(f"{type(self).__name__} has no field {name!r}")
            setattr(self, name, value)

    def __setattr__(self, name: str, value: Any) -> None:
        convert = self._converters.get(name)
        object.__setattr__(self, name, convert(value) if convert else value)

    def assign(self, other: "Struct") -> None:
        """Copies the fields that both have."""
        ours, theirs = self.DRJIT_STRUCT.keys(), other.DRJIT_STRUCT.keys()
        if not (ours <= theirs or theirs <= ours):
            raise TypeError(f"a {type(self).__name__} cannot be made from a {type(other).__name__}")
        if other._owner is not None:
            self._owner = other._owner
        for name in ours:
            if name in vars(other):
                setattr(self, name, vars(other)[name])
            else:
                vars(self).pop(name, None)

    def __getitem__(self, mask: Any) -> Self:
        """All its lanes, as for an array."""
        if not dr.is_mask_v(mask):
            raise TypeError(f"{type(self).__name__} takes only a mask as an index")
        return type(self)(self)

    def __setitem__(self, mask: Any, other: "Struct") -> None:
        if self.types.jit:
            self.assign(dr.select(self.types.Bool(mask), type(self)(other), self))
        elif mask:
            self.assign(other)

    __iter__ = None

    def __repr__(self) -> str:
        title = re.sub(r"^Scalar|[234][fd]$", "", type(self).__name__)
        return describe(title, **{name: getattr(self, name) for name in self.DRJIT_STRUCT if name[0] != "_"})
