"""A short list for each lane, indexed by an array."""

from typing import Any, ClassVar, Generic, TypeVar

from .. import _native, jit
from . import _state, _tree
from ._base import ArrayBase, Flat

__all__ = ["Local", "alloc_local"]

T = TypeVar("T")


def _select(mask: Any, chosen: Any, other: Any) -> Any:
    def leaf(a: Flat, b: Flat) -> Flat:
        return _native.cast(type(b), _native.apply("select", mask, a, b)) if b._spec.jit else b

    return _tree.map_leaves(leaf, chosen, other)


class Local(Generic[T]):
    """Made by `alloc_local`; `Local(other)` is a copy. It is a PyTree, so loops and branches carry it.

    The entries live in registers, and an access by an array of indices costs a selection for each entry.
    """

    DRJIT_STRUCT: ClassVar[dict[str, Any]] = {"_entries": list}

    def __init__(self, other: "Local[T] | None" = None) -> None:
        self._entries: list[Any] = [] if other is None else _tree.copy(other._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __repr__(self) -> str:
        return f"Local[{type(self._entries[0]).__name__}, size={len(self)}]"

    def __getitem__(self, index: Any) -> T:
        return self.read(index)

    def __setitem__(self, index: Any, value: Any) -> None:
        self.write(value, index)

    def _hits(self, index: Any, active: Any) -> list[tuple[int, Any]]:
        """The entries that `index` may mean, each with the lanes in which it does."""
        flat = next(leaf for leaf in _tree.leaves(self._entries[0]) if leaf._spec.jit)
        active = flat._mask(active)
        if not _state.is_traced(index):
            if not 0 <= index < len(self):
                raise IndexError(f"index {index} is out of range for a Local of size {len(self)}")
            return [(index, active)]
        index = _state.checked_index(jit.uint32_array_t(type(flat))(index), active, len(self))
        return [(k, active & (index == k)) for k in range(len(self))]

    def read(self, index: Any, active: Any = True) -> T:
        """Each lane's entry, or zero where `active` is off."""
        result: T = _tree.map_leaves(lambda leaf: _native.literal(type(leaf), 0), self._entries[0])
        for k, mask in self._hits(index, active):
            result = _select(mask, self._entries[k], result)
        return result

    def write(self, value: Any, index: Any, active: Any = True) -> None:
        cls = type(self._entries[0])
        if not isinstance(value, cls):
            if not issubclass(cls, ArrayBase):
                raise TypeError(f"a Local of {cls.__name__} cannot hold a {type(value).__name__}")
            value = cls(value)
        if isinstance(value, ArrayBase) and len(_tree.leaves(value)) != len(_tree.leaves(self._entries[0])):
            value = jit.select(True, value, self._entries[0])
        for k, mask in self._hits(index, active):
            self._entries[k] = _select(mask, value, self._entries[k])


def alloc_local(dtype: type[T], size: int, value: T | None = None) -> Local[T]:
    """`size` entries of an array or struct type for each lane. They start as `value`, or as zero."""
    if size < 1:
        raise ValueError(f"alloc_local(): the size must be at least 1, not {size}")
    cls: Any = dtype
    first = jit.zeros(cls) if value is None else value if isinstance(value, cls) else cls(value)
    if not any(leaf._spec.jit for leaf in _tree.leaves(first)):
        raise TypeError(f"alloc_local(): {cls.__name__} holds no array with lanes")
    local: Local[T] = Local()
    local._entries = [_tree.copy(first) for _ in range(size)]
    return local
