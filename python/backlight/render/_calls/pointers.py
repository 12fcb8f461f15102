"""Arrays of objects."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, Self

from ... import _native
from ... import jit as dr
from .. import _objects
from .._types import Family, PerFamily, types


@contextmanager
def focus(scene: Any) -> Iterator[None]:
    """Around a render: calls through pointers leave out the scenes that other renders have met."""
    outer = _native.focus_begin(scene._handle)
    try:
        yield
    finally:
        _native.focus_end(outer)


class Pointers(PerFamily):
    """The base of `ShapePtr` and its kin: a UInt32 of the ids of objects of one `kind`, with 0 for none.

    One that a scene or an object gave keeps that alive, and so do its copies; the result of an operation on
    arrays does not. Once an object is gone, its id counts as none.
    """

    __slots__ = ()
    kind: ClassVar[str]

    @classmethod
    def _specialise(cls, family: Family) -> Any:
        if not family.jit:
            return None
        made = family.subclass(cls.__name__, cls, family.UInt32, types=family, __slots__=("_owner",))
        made._flat = made
        _native.register(made, "uint32", family.diff, family.Bool)
        return made

    def __new__(cls, *args: Any) -> Any:
        own: Any = cls if hasattr(cls, "types") else cls.of(types.family)
        return _native.Flat.__new__(own)

    def __init__(self, *values: Any) -> None:
        if len(values) == 1 and isinstance(values[0], (list, tuple)):
            values = (*values[0],)
        super().__init__(*map(self._id_of, values))
        if len(values) == 1 and isinstance(values[0], Pointers):
            self._keeping(values[0]._source())
        elif objects := [value for value in values if isinstance(value, _objects.Object)]:
            self._keeping(objects)

    def _keeping(self, owner: Any) -> Self:
        self._owner = owner  # type: ignore[misc]
        return self

    def _source(self) -> Any:
        """What it keeps alive, or None."""
        return getattr(self, "_owner", None)

    @classmethod
    def _id_of(cls, value: Any) -> Any:
        if not hasattr(value, "_handle"):
            return 0 if value is None else value
        if _objects.kind_of(value) != cls.kind:
            raise TypeError(f"a {cls.__name__} cannot point to a {type(value).__name__}")
        return _native.publish(value._handle)

    @classmethod
    def _object(cls, number: int) -> Any:
        found = _native.published(cls.kind, number) if number else {}
        return _objects.wrap(found[number]) if found else None

    def _ids(self) -> Any:
        return self.types.UInt32(self)

    def _flags(self) -> Any:
        return _native.of_objects(self._ids(), self.kind, "flags")

    def _related(self, kind: str, pointers: str) -> Any:
        """The object of that kind that belongs to each, as an array of the class named."""
        found = getattr(self.types, pointers)(_native.of_objects(self._ids(), self.kind, kind))
        return found._keeping(self._source())

    def instances(self) -> tuple[Any, list[Any]]:
        """For `dr.dispatch`: the objects that it may hold, and each lane's place among them."""
        found, ids = _native.published(self.kind, 0), self._ids()
        index = self.types.UInt32(len(found))
        for place, number in enumerate(found):
            index = dr.select(ids == number, place, index)
        return index, [*map(_objects.wrap, found.values())]

    def __eq__(self, other: object) -> Any:
        return self._ids() == self._id_of(other)

    def __ne__(self, other: object) -> Any:
        return self._ids() != self._id_of(other)

    __hash__ = None  # type: ignore[assignment]

    def __getitem__(self, key: Any) -> Any:
        found = super().__getitem__(key)  # type: ignore[misc]
        return self._object(found) if isinstance(found, int) else found

    def __setitem__(self, key: Any, value: Any) -> None:
        super().__setitem__(key, self._id_of(value))  # type: ignore[misc]

    def __iter__(self) -> Any:
        return map(self._object, self._ids())

    def __repr__(self) -> str:
        return repr(list(self))
