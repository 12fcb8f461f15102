"""How a type flattens to scalars, and where they lie in memory."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from .._ir import Kind


class Layout(NamedTuple):
    """As C would have it. Every concrete type has one, as `_layout_`."""

    kinds: tuple[Kind, ...]
    offsets: tuple[int, ...]
    size: int
    alignment: int

    @staticmethod
    def packed(kind: Kind, count: int = 1) -> "Layout":
        size = count * kind.size
        return Layout((kind,) * count, tuple(range(0, size, kind.size)), size, kind.size)

    @staticmethod
    def joined(members: Iterable["Layout"]) -> "Layout":
        kinds: list[Kind] = []
        offsets: list[int] = []
        size, alignment = 0, 1
        for member in members:
            size += -size % member.alignment
            kinds += member.kinds
            offsets += [size + offset for offset in member.offsets]
            size, alignment = size + member.size, max(alignment, member.alignment)
        return Layout(tuple(kinds), tuple(offsets), max(size + -size % alignment, 1), alignment)


def record(name: str, /, **fields: Any) -> type:
    """A type with named fields that exists only in kernels, such as a query or its result."""
    layout = Layout.joined(field._layout_ for field in fields.values())
    return type(name, (), {"_family_": "record", "_members_": fields, "_layout_": layout})
