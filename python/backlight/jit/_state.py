"""What loops and branches share: the PyTrees of their state, its checks, and the choice of a mode."""

import copy
import math
from collections.abc import Iterable, Sequence
from typing import Any, Literal, TypeGuard

from .. import _native, jit
from . import _tree
from ._base import ArrayBase, Flat, Nested, Tensor
from ._enums import JitFlag, VarType

Mode = Literal["scalar", "symbolic", "evaluated"] | None
Shape = tuple[int, ...]

_PLAIN = frozenset({bool, int, float, str, type, type(None)})


def is_traced(value: object) -> TypeGuard[ArrayBase]:
    return isinstance(value, ArrayBase) and value._spec.jit


def has_lanes(value: object) -> TypeGuard[Flat]:
    return isinstance(value, Flat) and value._spec.jit


def identity(array: Flat) -> tuple[int, int]:
    return _native.array_id(array), _native.grad_id(array)


def members(node: Any) -> dict[Any, Any] | None:
    """The parts of a container or of a traced array. None for a flat array and for a plain value."""
    if type(node) in _PLAIN:
        return None
    if not isinstance(node, ArrayBase):
        return _tree.children(node)
    if isinstance(node, Flat) or not node._spec.jit:
        return None
    return dict(enumerate(node._items)) if isinstance(node, Nested) else {"array": node.array}


def member_path(path: str, node: Any, key: Any) -> str:
    if isinstance(node, Tensor):
        return path
    return f"{path}[{key!r}]" if isinstance(node, tuple | list | dict | Nested) else f"{path}.{key}"


def refill(node: Any, parts: dict[Any, Any]) -> Any:
    """Gives `node` these members and returns it. A tuple that has others is replaced."""
    if isinstance(node, tuple):
        unchanged = all(a is b for a, b in zip(node, parts.values(), strict=True))
        return node if unchanged else _tree.rebuild(node, parts)
    if isinstance(node, Nested):
        node._items = list(parts.values())
    elif isinstance(node, Tensor):
        node._array = parts["array"]
    elif isinstance(node, list):
        node[:] = parts.values()
    elif isinstance(node, dict):
        node.clear()
        node.update(parts)
    else:
        put = _tree.setter(type(node))
        for name, part in parts.items():
            if getattr(node, name) is not part:
                put(node, name, part)
    return node


def remake(node: Any, parts: dict[Any, Any]) -> Any:
    """Another object like `node`, with these members."""
    if isinstance(node, Nested):
        return node._of(list(parts.values()))
    if isinstance(node, Tensor):
        return node._of(parts["array"], node._shape)
    return refill(copy.copy(node), parts)


def plain_value(value: Any) -> Any:
    """What to remember of a value without lanes, to see later if it has changed."""
    return type(value)(value) if isinstance(value, ArrayBase) else value


def fit_shape(tensor: Tensor, shapes: Iterable[Shape]) -> None:
    """Gives a tensor, whose one entry may have become many, the first of `shapes` that has its size."""
    size = len(tensor._array)
    tensor._shape = next((shape for shape in shapes if math.prod(shape) == size), (size,))


def check_type(path: str, old: Any, new: Any) -> None:
    are_alike = isinstance(old, Nested) and isinstance(new, Nested) and old._spec == new._spec
    if type(old) is not type(new) and not are_alike:
        names = [f"{cls.__module__}.{cls.__name__}" for cls in (type(old), type(new))]
        raise RuntimeError(f"the type of state variable '{path}' changed from {names[0]} to {names[1]}")


def check_members(path: str, old: dict[Any, Any], new: dict[Any, Any]) -> None:
    if old.keys() != new.keys():
        raise RuntimeError(f"the members of state variable '{path}' changed from {list(old)} to {list(new)}")


def check_plain(path: str, old: Any, new: Any) -> None:
    if old is new:
        return
    if isinstance(old, ArrayBase):
        if repr(old) == repr(new) and not jit.any((old != new) & (old == old), axis=None):
            return
    elif (old == new) is True:
        return
    raise RuntimeError(
        f"the non-array state variable '{path}' of type '{type(old).__name__}' changed from '{old}' to "
        f"'{new}'. Make it an array, as lanes may differ, or pass strict=False."
    )


def joint_width(path: str, width: int, versions: Sequence[Flat]) -> int:
    """The lanes of an operation that has `width` so far, and a variable that takes these values."""
    if width and not all(map(len, versions)):
        raise RuntimeError(f"state variable '{path}' of type {type(versions[0]).__name__} is uninitialized")
    sizes = list(dict.fromkeys(len(array) for array in versions if len(array) != 1))
    if len(sizes) > 1:
        name = type(versions[0]).__name__
        raise RuntimeError(
            f"the size of state variable '{path}' of type {name} changed from {sizes[0]} to {sizes[1]}"
        )
    if sizes and width not in (1, sizes[0]):
        raise RuntimeError(
            f"this operation processes arrays of size {width}, while state variable '{path}' has an "
            f"incompatible size {sizes[0]}."
        )
    return sizes[0] if sizes else width


def check_mode(mode: Mode) -> None:
    if mode not in (None, "scalar", "symbolic", "evaluated"):
        raise ValueError(f"the mode must be 'scalar', 'symbolic', 'evaluated' or None, not {mode!r}")


def is_symbolic(mode: Mode, flag: JitFlag, what: str) -> bool:
    if not _native.flow_tracing():
        return jit.flag(flag) if mode is None else mode == "symbolic"
    if mode == "evaluated":
        raise RuntimeError(f"cannot execute a {what} in *evaluated mode* inside one that is symbolic")
    return True


def lanes_of(cond: ArrayBase) -> Flat:
    """A condition as a flat mask, which later changes to the variable do not reach."""
    mask = cond._array if isinstance(cond, Tensor) else cond
    if not isinstance(mask, Flat) or mask._spec.type is not VarType.Bool:
        raise TypeError(f"a condition must be a flat array or a tensor of bools, not {type(cond).__name__}")
    return _native.alias(mask)


def checked_index(index: Flat, mask: Flat, count: int) -> Flat:
    """`index`, by way of a table, so that one past the end is an IndexError."""
    table = _native.from_numbers(type(index), range(max(count, 2)))
    if count == 1:
        # A table of one entry would ignore its index.
        index = _native.apply("select", index == 1, 2, index)
    return _native.gather(table, index, mask)


def blame(what: str, label: str | None, error: BaseException) -> None:
    """Raises a RuntimeError that is caused by the user's. Errors that promise their type keep it."""
    if isinstance(error, Exception) and not isinstance(error, IndexError | MemoryError):
        name = f"{what} {label!r}" if label else what
        raise RuntimeError(f"{type(error).__name__} in a {name}: {error}") from error
