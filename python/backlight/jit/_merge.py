"""Snapshots of PyTrees, and making one tree from those that the arms of a branch leave."""

from collections.abc import Iterator, Sequence
from typing import Any

from .. import _native
from . import _state
from ._arms import Arms
from ._base import Flat, Tensor


class Snapshot:
    """An object, and what it holds at this moment."""

    __slots__ = ("node", "parts", "scatters", "shape", "value")

    def __init__(self, node: Any) -> None:
        self.node = node
        self.parts: dict[Any, Snapshot] | None = None
        self.scatters: int | None = None
        self.shape = node._shape if isinstance(node, Tensor) else None
        self.value: Any = None
        if _state.has_lanes(node):
            self.value, self.scatters = _native.alias(node), node.scatters
        elif (parts := _state.members(node)) is not None:
            self.parts = {key: Snapshot(part) for key, part in parts.items()}
        else:
            self.value = _state.plain_value(node)

    def flats(self) -> Iterator["Snapshot"]:
        if self.scatters is not None:
            yield self
        for part in (self.parts or {}).values():
            yield from part.flats()

    @property
    def scattered(self) -> bool:
        return bool(self.node.scatters != self.scatters)

    def restore(self) -> Any:
        """Undoes the changes made in place. Scatters stay, as only the lanes of their arm made them."""
        if self.parts is not None:
            _state.refill(self.node, {key: part.restore() for key, part in self.parts.items()})
            if self.shape is not None:
                self.node._shape = self.shape
        elif self.scatters is not None and not self.scattered:
            _native.assign(self.node, self.value)
        return self.node


class Merger:
    """Builds the merged trees first, and fills in their arrays at `finish`.

    With `before`, an object that every arm leaves in one place is changed in place. Without, all is new.
    """

    def __init__(
        self, width: int, strict: bool, shapes: list[_state.Shape], before: Sequence[Snapshot] | None
    ) -> None:
        self.width, self.strict, self.shapes = width, strict, shapes
        self.in_place = before is not None
        self.assignable = {
            id(flat.node) for tree in before or () for flat in tree.flats() if not flat.scattered
        }
        self.merged: dict[tuple[int, ...], Any] = {}
        self.rows: list[tuple[Flat, list[Flat]]] = []
        self.tensors: list[tuple[Tensor, list[_state.Shape]]] = []

    def merge(self, path: str, versions: Sequence[Snapshot]) -> Any:
        first = versions[0]
        if first.parts is None and first.scatters is None:
            return self._plain(path, versions)
        key = tuple(id(version.node) for version in versions)
        if not self.in_place or key not in self.merged:
            for version in versions[1:]:
                _state.check_type(path, first.node, version.node)
            keep = self.in_place and len(set(key)) == 1
            self.merged[key] = (self._flat if first.parts is None else self._group)(path, versions, keep)
        return self.merged[key]

    def _plain(self, path: str, versions: Sequence[Snapshot]) -> Any:
        for version in versions[1:]:
            if self.strict or _state.is_traced(version.node):
                _state.check_type(path, versions[0].node, version.node)
                _state.check_plain(path, versions[0].value, version.value)
        return versions[0].node

    def _flat(self, path: str, versions: Sequence[Snapshot], keep: bool) -> Any:
        node, row = versions[0].node, [version.value for version in versions]
        if keep and id(node) not in self.assignable:
            return node
        cell = node if keep else _native.alias(row[0])
        if self.in_place and all(_native.same(row[0], value) for value in row[1:]):
            _native.assign(cell, row[0])
        else:
            self.width = _state.joint_width(path, self.width, row)
            self.rows.append((cell, row))
        return cell

    def _group(self, path: str, versions: Sequence[Snapshot], keep: bool) -> Any:
        node, tables = versions[0].node, [version.parts or {} for version in versions]
        for table in tables[1:]:
            _state.check_members(path, tables[0], table)
        parts = {
            key: self.merge(_state.member_path(path, node, key), [table[key] for table in tables])
            for key in tables[0]
        }
        result = (_state.refill if keep else _state.remake)(node, parts)
        if isinstance(result, Tensor):
            self.tensors.append((result, [version.shape or () for version in versions]))
        return result

    def finish(self, arms: Arms) -> None:
        for cell, row in self.rows:
            _native.assign(cell, arms.select(row))
        for tensor, shapes in self.tensors:
            _state.fit_shape(tensor, [*shapes, *self.shapes])
