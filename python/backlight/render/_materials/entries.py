"""What an object holds, by name."""

from typing import Any

from .._objects import Object, TraversalCallback


class _Collector(TraversalCallback):
    def __init__(self) -> None:
        self.found: dict[str, Any] = {}

    def put_value(self, name: str, value: Any, flags: int, cpptype: Any = None) -> None:
        self.found[name] = value

    def put_object(self, name: str, obj: Any, flags: int = 0) -> None:
        self.found[name] = obj


def entries_of(owner: Object) -> dict[str, Any]:
    """Its own parameters and its children."""
    collector = _Collector()
    owner.traverse(collector)
    return collector.found


def overrides(plugin: Object, base: type, method: str) -> bool:
    return getattr(type(plugin), method) is not getattr(base, method)


def missing(plugin: Object, method: str) -> NotImplementedError:
    return NotImplementedError(f"{plugin.class_name()} has no {method}()")
