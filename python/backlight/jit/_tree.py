"""PyTrees: arrays inside tuples, lists, dicts, dataclasses and classes that have a `DRJIT_STRUCT`.

Any other object is a leaf that is left alone.
"""

import dataclasses
import typing
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from .. import _native
from ._base import ArrayBase, Flat, Nested, Tensor
from ._classes import array_type

__all__ = ["copy"]

T = TypeVar("T")


def fields(cls: type) -> dict[str, Any] | None:
    """The names and declared types of a struct's members, or None if `cls` is no struct."""
    declared = getattr(cls, "DRJIT_STRUCT", None)
    if isinstance(declared, dict):
        return declared
    if dataclasses.is_dataclass(cls):
        return {field.name: field.type for field in dataclasses.fields(cls)}
    return None


def field_types(cls: type) -> dict[str, Any] | None:
    """As `fields`, with annotations that are strings looked up."""
    declared = fields(cls)
    if declared and any(isinstance(hint, str) for hint in declared.values()):
        hints = typing.get_type_hints(cls)
        return {name: hints.get(name, hint) for name, hint in declared.items()}
    return declared


def setter(cls: type) -> Callable[[Any, str, Any], None]:
    """What gives a struct a member as it is. A dataclass may be frozen, and the renderer's records copy."""
    is_guarded = dataclasses.is_dataclass(cls) or hasattr(cls, "_converts_members")
    return object.__setattr__ if is_guarded else setattr


def make_struct(cls: Any, members: dict[str, Any]) -> Any:
    """An instance of a struct class with these members."""
    if hasattr(cls, "DRJIT_STRUCT") and not dataclasses.is_dataclass(cls):
        result = cls()
    else:
        result = cls(
            **{f.name: members[f.name] for f in dataclasses.fields(cls) if f.init and f.name in members}
        )
    put = setter(cls)
    for name, value in members.items():
        put(result, name, value)
    return result


def children(node: Any) -> dict[Any, Any] | None:
    """A container's members by index, key or name. None for all else, arrays included."""
    if isinstance(node, (tuple, list)):
        return dict(enumerate(node))
    if isinstance(node, dict):
        return node
    names = fields(type(node))
    return None if names is None else {name: getattr(node, name) for name in names}


def rebuild(node: Any, members: dict[Any, Any]) -> Any:
    """A container like `node`, from what `children` gives."""
    cls: Any = type(node)
    if isinstance(node, (tuple, list)):
        return cls(*members.values()) if hasattr(cls, "_fields") else cls(members.values())
    if isinstance(node, dict):
        return members
    result = make_struct(cls, members)
    if hasattr(cls, "_converts_members"):
        result._owner = node._owner
    return result


def arrays(tree: Any) -> Iterator[ArrayBase]:
    """The outermost arrays, in order."""
    if isinstance(tree, ArrayBase):
        yield tree
    elif members := children(tree):
        for member in members.values():
            yield from arrays(member)


def leaves(tree: Any) -> list[Flat]:
    """The flat arrays themselves, in order: assigning to one changes the tree. Some may be scalar."""
    if isinstance(tree, Flat):
        return [tree]
    if isinstance(tree, Tensor):
        return [tree._array]
    if isinstance(tree, (Nested, tuple, list)):
        return [leaf for member in tree for leaf in leaves(member)]
    return [leaf for member in (children(tree) or {}).values() for leaf in leaves(member)]


def matching_children(node: Any, others: Sequence[Any]) -> dict[Any, list[Any]] | None:
    """For each key of a container, its member and those of `others`, which must have the same keys."""
    members = children(node)
    if members is None:
        return None
    rows = {key: [member] for key, member in members.items()}
    for other in others:
        theirs = children(other)
        if theirs is None or theirs.keys() != members.keys():
            names = f"{type(node).__name__} and {type(other).__name__}"
            raise RuntimeError(f"incompatible PyTrees: the members of {names} differ")
        for key, row in rows.items():
            row.append(theirs[key])
    return rows


def map_arrays(function: Callable[..., Any], tree: Any, *others: Any) -> Any:
    """A new tree, with `function(array, *what others have there)` for each outermost array."""
    if isinstance(tree, ArrayBase):
        return function(tree, *others)
    rows = matching_children(tree, others)
    if rows is None:
        return tree
    return rebuild(tree, {key: map_arrays(function, *row) for key, row in rows.items()})


def map_leaves(function: Callable[..., Any], tree: Any, *others: Any) -> Any:
    """A new tree, with `function(flat, *others' flats)` for each flat array.

    The function must give a fresh flat array. Nested arrays and tensors follow if it changes the class.
    """
    if isinstance(tree, Flat):
        return function(tree, *others)
    if not isinstance(tree, ArrayBase):
        return map_arrays(lambda *row: map_leaves(function, *row), tree, *others)
    if isinstance(tree, Tensor):
        flat = function(tree._array, *(other.array for other in others))
        return _around(tree, flat)._of(flat, tree._shape)
    assert isinstance(tree, Nested)
    if any(not isinstance(other, Nested) or len(other) != len(tree) for other in others):
        raise RuntimeError(f"incompatible PyTrees: {type(tree).__name__} meets an array of another shape")
    items = [map_leaves(function, *row) for row in zip(tree._items, *others, strict=True)]
    return _around(tree, items[0] if items else None)._of(items)


def _around(array: ArrayBase, item: Any) -> Any:
    """The class like that of `array` which holds such an item."""
    if not isinstance(item, ArrayBase) or item._flat is array._flat:
        return type(array)
    return array_type(item._spec._replace(kind=array._spec.kind, dims=array._spec.dims))


def assign(target: Any, source: Any) -> None:
    """Makes the array `target` hold what `source`, of the same class, holds. Its cells stay its own."""
    if isinstance(target, Flat):
        _native.assign(target, source)
    elif isinstance(target, Tensor):
        _native.assign(target._array, source._array)
        target._shape = source._shape
    elif len(target._items) == len(source._items) and issubclass(target._value, ArrayBase):
        for cell, item in zip(target._items, source._items, strict=True):
            assign(cell, item)
    else:
        target._items = [type(target)._item(item) for item in source._items]


def copy(tree: T, /) -> T:
    """A new tree whose arrays can change without changing the old ones. They stay attached for gradients."""
    result: T = map_arrays(lambda array: type(array)(array), tree)
    return result
