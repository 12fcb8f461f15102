"""Where a loop or a branch finds its state: in the arguments of a call, or in the variables of a frame."""

import contextlib
import functools
from collections.abc import Iterable, Sequence
from types import FunctionType
from typing import Any, Protocol

from . import _state, _tree


class Variables(Protocol):
    @property
    def site(self) -> object:
        """Stands for the place in the program."""

    def read(self) -> dict[str, Any]:
        """Those that have a value."""

    def write(self, values: dict[str, Any]) -> None:
        """Sets these, and unsets the others."""


def name_all(values: Iterable[Any], labels: Sequence[str], stem: str) -> dict[str, Any]:
    values = tuple(values)
    if labels and (len(labels) != len(values) or len(set(labels)) != len(labels)):
        raise RuntimeError(f"{len(values)} state variables need as many distinct labels, not {list(labels)}")
    return dict(zip(labels or [f"{stem}{i}" for i in range(len(values))], values, strict=True))


class Values:
    """State that is passed by hand."""

    def __init__(self, values: dict[str, Any], site: object = None) -> None:
        self.values, self.site = values, site

    def read(self) -> dict[str, Any]:
        return self.values

    def write(self, values: dict[str, Any]) -> None:
        self.values = values


def _loose_attribute(owner: Any, names: list[str]) -> tuple[dict[str, Any], list[str]] | None:
    """Follows attributes to the first array or struct that no PyTree holds. Gives its dict, and the way."""
    for depth, name in enumerate(names, 1):
        table = getattr(owner, "__dict__", None)
        if not isinstance(table, dict) or name not in table:
            return None
        loose = name not in (_tree.fields(type(owner)) or ())
        owner = table[name]
        if loose and (_state.is_traced(owner) or _tree.fields(type(owner))):
            return table, names[:depth]
    return None


class FrameVariables:
    """The variables that the function `holder` mentions.

    Globals, and attributes of objects that are no PyTrees, count only if they are among the `changed` paths.
    """

    def __init__(self, holder: FunctionType, changed: Sequence[str]) -> None:
        self.holder = holder
        self.changed = changed
        self.site = holder.__code__

    @functools.cached_property
    def _cells(self) -> dict[str, Any]:
        return dict(zip(self.holder.__code__.co_freevars, self.holder.__closure__ or (), strict=True))

    @functools.cached_property
    def _entries(self) -> dict[str, tuple[dict[str, Any], str]]:
        """The dict and key of each that is no cell."""
        scope, cells, entries = self.holder.__globals__, self._read_cells(), {}
        for path in self.changed:
            root, *names = path.split(".")
            owner = cells.get(root) if root in self._cells else scope.get(root)
            if root not in self._cells and (not names or _state.members(owner) or _state.is_traced(owner)):
                entries[root] = scope, root
            if found := _loose_attribute(owner, names):
                entries[".".join([root, *found[1]])] = found[0], found[1][-1]
        return entries

    def _read_cells(self) -> dict[str, Any]:
        values = {}
        for name, cell in self._cells.items():
            with contextlib.suppress(ValueError):
                values[name] = cell.cell_contents
        return values

    def read(self) -> dict[str, Any]:
        entries = {path: table[key] for path, (table, key) in self._entries.items() if key in table}
        return self._read_cells() | entries

    def write(self, values: dict[str, Any]) -> None:
        for name, cell in self._cells.items():
            if name in values:
                cell.cell_contents = values[name]
            else:
                del cell.cell_contents
        for path, (table, key) in self._entries.items():
            if path in values:
                table[key] = values[path]
            else:
                table.pop(key, None)
