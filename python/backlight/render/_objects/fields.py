"""The parameters of built-in objects.

The library holds each value. Python is handed an array that shares its memory, which a script may edit in
place; a snapshot tells whether it has. The library's stamp tells the reverse.
"""

from collections.abc import Collection, Mapping
from threading import get_ident
from typing import Any
from weakref import WeakValueDictionary, ref

from ... import _native
from ... import jit as dr
from ...jit._base import Flat
from .._core import Transform
from .._types import SCALAR, Family, family_of, types
from . import traversal
from .values import Snapshot, assigned, convert, parts, refill, shape_of

_PLAIN = ("sampling_weight", "sampling_rate", "near_clip", "far_clip", "shutter_open", "shutter_open_time")
"""How the names end of the numbers that Mitsuba gives as floats in every variant."""


class RejectedUpdate(ValueError, RuntimeError):
    """An update that changed nothing. Mitsuba raises the second of these."""


def _array_class(family: Family, integer: bool) -> Any:
    if family.jit:
        return family.UInt32 if integer else family.Float
    return family.ArrayXu if integer else family.ArrayXf


def _class_of(handle: _native.Handle, name: str, family: Family) -> Any:
    form, integer, shape, refusal, _ = _native.field_about(handle, name)
    match form:
        case "array":
            return family.TensorXf if len(shape) > 1 else _array_class(family, integer)
        case "number":
            return float if name.endswith(_PLAIN) or (name == "eta" and refusal) else family.Float
        case "vector":
            return family.Color3f if name == "value" else family.Point3f
        case "transform":
            return family.Transform4f
        case "uv_transform":
            return SCALAR.Transform3f
        case "integer" if shape:
            return SCALAR.Point2u if name.endswith("offset") else SCALAR.Vector2u
    return bool if form == "boolean" else int


def _read_flat(handle: _native.Handle, name: str, cls: Any) -> Any:
    """The library has floats, and beside those of a record what rounding took from them."""
    if dr.type_v(cls) is not dr.VarType.Float64:
        return _native.field_array(handle, name, cls)
    rounded = cls(_native.field_array(handle, name, dr.float32_array_t(cls)))
    if _native.field_about(handle, name)[0] == "array":
        return rounded
    exact = cls(_native.field_numbers(handle, name))
    dr.make_opaque(exact)
    return dr.replace_grad(exact, rounded) if dr.grad_enabled(rounded) else exact


def read(handle: _native.Handle, name: str, cls: Any = None) -> Any:
    """A field as a fresh `cls`, or as the class that it has among parameters. It keeps its gradient."""
    cls = cls or _class_of(handle, name, types.family)
    _, _, shape, _, attached = _native.field_about(handle, name)
    if issubclass(cls, Flat):
        return _read_flat(handle, name, cls)
    if dr.is_tensor_v(cls):
        return cls._of(_read_flat(handle, name, cls._flat), shape)
    if issubclass(cls, Transform):
        return cls._of(matrix=read(handle, name, cls.DRJIT_STRUCT["matrix"]))
    if attached and dr.is_diff_v(cls):
        whole = _read_flat(handle, name, cls._flat)
        return cls([dr.gather(cls._flat, whole, i) for i in range(len(whole))])
    numbers = _native.field_numbers(handle, name)
    if cls is int:
        return numbers[0] - (numbers[0] >> 31 << 32)
    value = cls(numbers if shape else numbers[0])
    if dr.is_jit_v(cls):
        for part in parts(value):
            _native.make_opaque(part)
    return value


class Field:
    """One parameter of one object. All who ask for it under one variant see one Python value."""

    __slots__ = (
        "__weakref__",
        "assigned",
        "cls",
        "handle",
        "key",
        "name",
        "snapshot",
        "stamp",
        "thread",
        "value",
    )

    def __init__(self, handle: _native.Handle, name: str) -> None:
        self.handle, self.name, self.key = handle, name, name
        self.cls: Any = None
        self.assigned = False
        self.thread = 0
        """The last to ask for it. Others leave it alone, as that one may be in the middle of an edit."""

    def flags(self) -> "traversal.ParamFlags":
        flags = traversal.ParamFlags
        _, integer, _, refusal, _ = _native.field_about(self.handle, self.name)
        if not (integer or refusal):
            return flags.Differentiable
        moves = not integer and _native.object_about(self.handle)[0] == "shape"
        return flags.Discontinuous if moves else flags.NonDifferentiable

    def value_class(self) -> Any:
        return self.cls or _class_of(self.handle, self.name, types.family)

    def get(self) -> Any:
        self.thread = get_ident()
        if self.cls is None:
            cls = self.value_class()
            self.value = read(self.handle, self.name, cls)
            self.settle()
            self.cls = cls
            _watched.add(ref(self, _watched.discard))
        else:
            self.follow()
        return self.value

    def set(self, value: Any) -> None:
        self.thread = get_ident()
        if self.cls is None:
            self.get()
        if value is not self.value:
            self.value = assigned(self.value, self.cls, value)
            self.assigned = True

    def is_edited(self) -> bool:
        return self.cls is not None and (self.assigned or not self.snapshot.holds(self.value))

    def is_as_stored(self) -> bool:
        """Whether the library has these very arrays, though they may have been assigned again."""
        return self.snapshot.holds(self.value) and _native.field_stamp(self.handle, self.name) == self.stamp

    def follow(self) -> None:
        """Takes what the library has derived since, such as a mesh's normals."""
        if _native.field_stamp(self.handle, self.name) != self.stamp and not self.is_edited():
            self.value = refill(self.value, read(self.handle, self.name, self.cls))
            self.settle()

    def settle(self) -> None:
        self.snapshot = Snapshot(self.value)
        self.stamp = _native.field_stamp(self.handle, self.name)
        self.assigned = False

    def revert(self) -> None:
        self.value = self.snapshot.restore()
        self.assigned = False

    def is_resized(self) -> bool:
        if not isinstance(self.value, Flat) and not dr.is_tensor_v(self.value):
            return False
        shape = _native.field_about(self.handle, self.name)[2]
        return bool(self.value.shape != (shape or (1,)))


_shared: WeakValueDictionary[tuple[int, str, Family], Field] = WeakValueDictionary()
_watched: set[ref[Field]] = set()
"""Weak references to the fields whose values Python has been given."""


def field_of(handle: _native.Handle, name: str) -> Field:
    key = handle.address, name, types.family
    return _shared.get(key) or _shared.setdefault(key, Field(handle, name))


def _apply(edits: tuple[Any, ...], scene: _native.Handle | None = None) -> None:
    try:
        _native.objects_edit(edits, scene)
    except RuntimeError as error:
        raise RejectedUpdate(*error.args) from None


def _watched_fields() -> list[Field]:
    thread = get_ident()
    return [field for weak in [*_watched] if (field := weak()) and field.thread == thread]


def _follow_all() -> None:
    for field in _watched_fields():
        field.follow()


def _store(fields: Collection[Field], scene: _native.Handle | None) -> None:
    try:
        _apply(
            tuple([(f.handle, f.name, f.key, parts(f.value), shape_of(f.value), False) for f in fields]),
            scene,
        )
    except BaseException:
        for field in fields:
            field.revert()
        raise
    for field in fields:
        field.settle()


def _gives_up_normals(field: Field, edited: Collection[Field]) -> bool:
    """Positions that are written without the normals that were given have them computed anew."""
    handle = field.handle
    return (
        field.name == "vertex_positions"
        and not any(f.name == "vertex_normals" and f.handle.address == handle.address for f in edited)
        and _native.field_about(handle, "vertex_normals")[2] != (0,)
        and not _native.field_numbers(handle, "computed_normals")[0]
    )


def commit(fields: Collection[Field], scene: _native.Handle | None = None) -> None:
    """Gives the library these values in one edit. If it refuses them, they are as they were."""
    # A repeat is no edit, so pictures that await their derivative stay valid.
    if all(field.is_as_stored() and not _gives_up_normals(field, fields) for field in fields):
        for field in fields:
            field.assigned = False
        return
    _store(fields, scene)
    _follow_all()


def sync() -> None:
    """Commits what this thread did to parameters without an `update`, such as enabling a gradient.

    An array of another size waits for one, as others may have to change with it.
    """
    if not _watched:
        return
    by_object: dict[int, list[Field]] = {}
    for field in _watched_fields():
        if field.is_edited():
            by_object.setdefault(field.handle.address, []).append(field)
    for edited in by_object.values():  # apart, so that a refusal costs other objects nothing
        if not any(field.is_resized() for field in edited):
            _store(edited, None)
    if by_object:
        _follow_all()


def edit(handle: _native.Handle, values: Mapping[str, Any]) -> None:
    """Sets any fields of one object at once, parameters or not."""
    sync()
    family, edits = types.family if types.jit else family_of("llvm", types.light), []
    for name, given in values.items():
        value = convert(_class_of(handle, name, family), given)
        edits.append((handle, name, None, parts(value), shape_of(value), True))
    _apply(tuple(edits))
    _follow_all()
