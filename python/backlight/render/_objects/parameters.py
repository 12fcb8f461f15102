"""The parameters of an object or a scene, by key."""

import re
from collections.abc import Iterator, KeysView, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from ... import jit as dr
from .._core import Log, LogLevel
from . import fields
from .base import Object
from .fields import Field
from .traversal import ParamFlags, TraversalCallback
from .values import Snapshot, assigned


class _Attribute:
    """A parameter of a plugin in Python: a value of its own, which is changed in place where it can be."""

    def __init__(self, node: Object, name: str, value: Any) -> None:
        self.node, self.name, self.value = node, name, value
        self.bound = getattr(node, name, None) is value
        self.snapshot: Any = None
        self.assigned = False

    def flags(self) -> ParamFlags:
        return ParamFlags.Differentiable

    def value_class(self) -> type:
        return type(self.value)

    def get(self) -> Any:
        if self.bound and (current := getattr(self.node, self.name)) is not self.value:
            self.value, self.snapshot = current, None  # the plugin has replaced it, as by clamping it
        self.snapshot = self.snapshot or Snapshot(self.value)
        return self.value

    def set(self, value: Any) -> None:
        if value is not self.get():
            self._become(assigned(self.value, type(self.value), value))
            self.assigned |= not isinstance(self.value, (dr.ArrayBase, int, float))  # the snapshot sees those

    def _become(self, value: Any) -> None:
        if value is not self.value and not (type(value) is type(self.value) is float and value == self.value):
            if not self.bound:
                raise TypeError(
                    f"a {type(value).__name__} cannot change in place, and is no attribute {self.name!r}"
                )
            setattr(self.node, self.name, value)
            self.value = value

    def is_edited(self) -> bool:
        return self.snapshot is not None and (self.assigned or not self.snapshot.holds(self.value))

    def settle(self) -> None:
        self.snapshot, self.assigned = Snapshot(self.value), False

    def revert(self) -> None:
        self._become(self.snapshot.restore())
        self.assigned = False


class _Place(NamedTuple):
    """Where a parameter or an object lies in the tree."""

    node: Object
    name: str
    above: "_Place | None"
    depth: int


class _Entry(NamedTuple):
    parameter: Field | _Attribute
    place: _Place
    inherited: int

    def flags(self) -> ParamFlags:
        flags = self.parameter.flags() | self.inherited
        return flags & ~ParamFlags.Discontinuous if flags & ParamFlags.NonDifferentiable else flags


class _Collector(TraversalCallback):
    def __init__(self, root: Object) -> None:
        self.entries: dict[str, _Entry] = {}
        self.seen = {id(root): root}
        self.paths: set[str] = set()
        self.node, self.prefix, self.inherited = root, "", 0
        self.above: _Place | None = None

    def _place(self, name: str) -> _Place:
        return _Place(self.node, name, self.above, self.above.depth + 1 if self.above else 0)

    def _put_field(self, name: str, field: Field) -> None:
        field.key = self.prefix + name
        self.entries[field.key] = _Entry(field, self._place(name), self.inherited)

    def put_value(self, name: str, value: Any, flags: int, cpptype: Any = None) -> None:
        parameter = _Attribute(self.node, name, value)
        self.entries[self.prefix + name] = _Entry(parameter, self._place(name), self.inherited | flags)

    def put_object(self, name: str, obj: Any, flags: int = ParamFlags.Differentiable) -> None:
        if obj is None or id(obj) in self.seen:
            return
        self.seen[id(obj)] = obj
        path, clashes = self.prefix + name, 0
        while path in self.paths:
            clashes += 1
            path = f"{self.prefix}{name}_{clashes}"
        self.paths.add(path)
        outer = self.above, self.node, self.prefix, self.inherited
        self.above, self.node, self.prefix, self.inherited = (
            self._place(name),
            obj,
            path + ".",
            outer[3] | flags,
        )
        obj.traverse(self)
        self.above, self.node, self.prefix, self.inherited = outer


class _OwnEntries(TraversalCallback):
    def __init__(self) -> None:
        self.entries: list[tuple[str, Any]] = []

    def put_value(self, name: str, value: Any, flags: int, cpptype: Any = None) -> None:
        self.entries.append((name, value))

    def put_object(self, name: str, obj: Any, flags: int = ParamFlags.Differentiable) -> None:
        self.entries.append((name, obj))

    def _put_field(self, name: str, field: Field) -> None:
        pass


def own_entries(plugin: Object) -> list[tuple[str, Any]]:
    """The parameters and the objects that a plugin in Python lists itself, with their names."""
    found = _OwnEntries()
    plugin.traverse(found)
    return found.entries


class SceneParameters(Mapping[str, Any]):
    """Live references to parameters. Assign to them or edit them in place, and then call `update`.

    As in Mitsuba, iterating gives pairs of a key and a value.
    """

    def __init__(self, entries: Mapping[str, _Entry] | None = None, root: Object | None = None) -> None:
        self._entries, self._root = dict(entries or {}), root
        self._used: dict[str, _Entry] = {}
        self._dirty: set[str] = set()
        self._latest: tuple[set[str], list[tuple[Object, set[str]]]] = set(), []

    def _entry(self, key: str) -> _Entry:
        entry = self._used[key] = self._entries[key]
        return entry

    def __getitem__(self, key: str) -> Any:
        return self._entry(key).parameter.get()

    def __setitem__(self, key: str, value: Any) -> None:
        entry = self._entry(key)
        if entry.inherited and entry.inherited & ParamFlags.ReadOnly:
            raise RuntimeError(f'"{key}" is read-only')
        try:
            entry.parameter.set(value)
        except (TypeError, RuntimeError) as error:
            raise TypeError(f'cannot set "{key}": {error}') from error
        if isinstance(entry.parameter, Field):
            self._dirty.add(key)

    def __delitem__(self, key: str) -> None:
        del self._entries[key]

    def __contains__(self, key: object) -> bool:
        return key in self._entries

    def __len__(self) -> int:
        return len(self._entries)

    def __iter__(self) -> Iterator[Any]:
        return ((key, self[key]) for key in [*self._entries])

    def items(self) -> Any:
        return [*self]

    def keys(self) -> KeysView[str]:
        return self._entries.keys()

    def values(self) -> Any:
        return [self[key] for key in self._entries]

    def _ipython_key_completions_(self) -> KeysView[str]:
        return self.keys()

    def __repr__(self) -> str:
        if not self._entries:
            return "SceneParameters[]"
        rows = [("Name", "Flags", "Type", "Parent")]
        for key, entry in self._entries.items():
            flags = entry.flags()
            marks = (
                "R" if flags & ParamFlags.ReadOnly else "" if flags & ParamFlags.NonDifferentiable else "∂"
            )
            marks += ", D" if flags & ParamFlags.Discontinuous else ""
            rows.append((key, marks, entry.parameter.value_class().__name__, entry.place.node.class_name()))
        widths = [max(map(len, column)) + 2 for column in zip(*rows, strict=True)]
        head, *lines = ("  " + "".join(map(str.ljust, row, widths)).rstrip() for row in rows)
        rule = "  " + "-" * sum(widths)
        return "\n".join(["SceneParameters[", rule, head, rule, *lines, "]"])

    @property
    def properties(self) -> dict[str, tuple[Any, None, Object, ParamFlags]]:
        """For each key: its value, nothing, the object that has it, and its flags."""
        return {key: (self[key], None, e.place.node, e.flags()) for key, e in self._entries.items()}

    def copy(self) -> "SceneParameters":
        return SceneParameters(self._entries, self._root)

    def flags(self, key: str) -> ParamFlags:
        return self._entries[key].flags()

    def keep(self, keys: str | list[str] | None) -> None:
        """Keeps the keys whose start matches one of these patterns; with None, the differentiable ones."""
        if keys is None:
            self._entries = {key: self._entries[key] for key in self._differentiable()}
            return
        patterns = [re.compile(key) for key in ([keys] if isinstance(keys, str) else keys)]
        self._entries = {k: e for k, e in self._entries.items() if any(p.match(k) for p in patterns)}

    def _differentiable(self) -> list[str]:
        fixed = ParamFlags.NonDifferentiable | ParamFlags.ReadOnly
        return [key for key, entry in self._entries.items() if not entry.flags() & fixed]

    def _optimisable(self) -> dict[str, Any]:
        return {key: self[key] for key in self._differentiable()}

    def set_dirty(self, key: str) -> None:
        """Has the next update take the parameter as written. Edits in place are noticed without it."""
        parameter = self._entry(key).parameter
        parameter.get()
        parameter.assigned = True

    def update(self, values: Any = None) -> list[tuple[Any, set[str]]]:
        """Assigns those of `values` that it has keys for, and applies all that was written, or nothing.

        Gives the objects that were affected, children first, each with the names that changed in it.
        """
        try:
            for key, value in values.items() if values is not None else ():
                if key in self._entries:
                    self[key] = value
            before = self._commit()
        except BaseException:
            for entry in self._used.values():
                if entry.parameter.is_edited():
                    entry.parameter.revert()
            self._dirty.clear()
            raise
        try:
            changed = self._notify()
        except BaseException:
            self._take_back(before)
            raise
        dr.eval()
        return changed

    def _take_back(self, before: list[tuple[Field | _Attribute, Snapshot]]) -> None:
        """After a plugin's `parameters_changed` has refused an update."""
        for parameter, snapshot in before:
            parameter.set(snapshot.restore())
            parameter.assigned = True
        self._commit()
        with suppress(Exception):  # its first complaint is the one to report
            self._notify()

    def _commit(self) -> list[tuple[Field | _Attribute, Snapshot]]:
        """Gives what the edited parameters held before."""
        built_in: list[Field] = []
        own: list[_Attribute] = []
        for key, (parameter, _, inherited) in self._used.items():
            if parameter.is_edited():
                self._dirty.add(key)
                if isinstance(parameter, Field):
                    built_in.append(parameter)
                else:
                    own.append(parameter)
                    if inherited & ParamFlags.NonDifferentiable and dr.grad_enabled(parameter.value):
                        Log(LogLevel.Warn, f'"{key}" needs a gradient, but its plugin says that it has none')
        edited: list[Field | _Attribute] = [*built_in, *own]
        before = [(parameter, parameter.snapshot) for parameter in edited]
        if own:
            dr.make_opaque([parameter.value for parameter in own])
        if built_in:
            fields.commit(built_in, None if self._root is None else self._root._handle)
        for parameter in own:
            parameter.settle()
        return before

    def _affected(self, keys: set[str]) -> list[tuple[Object, set[str]]]:
        nodes: dict[int, tuple[_Place, set[str]]] = {}
        for key in keys:
            place: _Place | None = self._used[key].place
            while place:
                nodes.setdefault(id(place.node), (place, set()))[1].add(place.name)
                place = place.above
        return [(at.node, names) for at, names in sorted(nodes.values(), key=lambda row: -row[0].depth)]

    def _notify(self) -> list[tuple[Any, set[str]]]:
        keys, self._dirty = self._dirty, set()
        if keys != self._latest[0]:  # a fit writes the same ones at each step
            self._latest = keys, self._affected(keys)
        changed = [(node, {*names}) for node, names in self._latest[1]]
        for node, names in changed:
            if type(node).parameters_changed is not Object.parameters_changed:
                node.parameters_changed(sorted(names))
            if node._is_plugin():
                node._settle()
        return changed


def traverse(node: Object) -> SceneParameters:
    """The parameters of an object and of all within it. A shared one has the first path that reaches it."""
    if not isinstance(node, Object):
        raise TypeError(f"traverse takes an object or a scene, not a {type(node).__name__}")
    collector = _Collector(node)
    node.traverse(collector)
    node._traversed = [e.parameter for e in collector.entries.values() if isinstance(e.parameter, Field)]
    return SceneParameters(collector.entries, node)
