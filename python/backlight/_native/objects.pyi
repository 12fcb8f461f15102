"""Objects and scenes: the calls of include/backlight/object.h, which explains them."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, TypeVar

from .arrays import Flat

_T = TypeVar("_T", bound=Flat)

# A type, an id, and items. Each of those is a name, a bl_item_type and a value: bytes for a string or a
# reference, a tuple of numbers for a vector or a transform, (wavelengths or None, values) for a spectrum,
# (flat array, shape) for a tensor, a handle for an object.
_Recipe: TypeAlias = tuple[str, str | None, Sequence[tuple[str, int, Any]]]
_Type: TypeAlias = tuple[str, str, Callable[[_Recipe], Handle]]  # kind, name, constructor
_Options: TypeAlias = tuple[tuple[bytes, ...], tuple[bytes, ...], tuple[_Type, ...], bool, str | None]
_Entry: TypeAlias = tuple[str, Handle, str | None]  # name, object, field
# The object, the field, its key, its values as flat arrays or numbers, a tensor's shape, and `any_field`.
_Edit: TypeAlias = tuple[Handle, str, str | None, tuple[Any, ...], tuple[int, ...], bool]

class Handle:
    """A reference to an object or to a scene."""

    @property
    def address(self) -> int:
        """Live handles have the same one if they refer to the same thing."""

# --- Making ---

def load(source: _Recipe | bytes | str, options: _Options, /) -> Handle:
    """From a recipe, a file's path or XML. Options: defines, folders, types, parallel, variant."""

def new_foreign(
    kind: str, recipe: _Recipe, instance: Callable[[], Any], variant: str | None, /
) -> tuple[Handle, list[str]]:
    """Also gives the names of the items that it took. `instance` is a weak reference to what has `_trace`."""

# --- Looking ---

def object_about(handle: Handle, /) -> tuple[Any, ...]:
    """The members of `render._objects.About`."""

def object_set_name(handle: Handle, name: str | None, /) -> None: ...
def object_set_traits(handle: Handle, traits: tuple[int, tuple[int, ...], float], /) -> None: ...
def object_child(handle: Handle, name: str, /) -> Handle | None: ...
def object_with_id(kind: str, id: int, /) -> Handle | None: ...
def object_members(handle: Handle, /) -> list[_Entry]: ...
def object_entries(handle: Handle, /) -> list[_Entry]: ...
def object_foreigners(handle: Handle, /) -> list[_Entry]: ...
def scene_objects(scene: Handle, kind: str, /) -> list[Handle]: ...
def field_about(handle: Handle, field: str, /) -> tuple[str, bool, tuple[int, ...], str | None, bool]:
    """Its type, whether it holds integers, its shape, its refusal, and whether it has a source."""

def field_stamp(handle: Handle, field: str, /) -> int: ...
def field_numbers(handle: Handle, field: str, /) -> tuple[Any, ...]: ...
def field_array(handle: Handle, field: str, cls: type[_T], /) -> _T:
    """Attached, if the field has a source and the class is differentiable. An array is not copied."""

def plugins() -> list[tuple[str, str, str, str | None, list[tuple[Any, ...]]]]:
    """The members of `render._objects.Plugin`, and of its fields."""

# --- Editing ---

def objects_edit(edits: tuple[_Edit, ...], scene: Handle | None = None, /) -> None: ...
def snapshot_take(arrays: tuple[Flat, ...], /) -> object:
    """What the arrays hold now."""

def snapshot_holds(snapshot: object, arrays: tuple[Flat, ...], /) -> bool:
    """Whether they still have those values and those gradient nodes. It evaluates nothing."""

def snapshot_restore(snapshot: object, arrays: tuple[Flat, ...], /) -> None: ...
