"""The built-in plugins, as they declare themselves."""

from typing import NamedTuple

from ... import _native


class Field(NamedTuple):
    """See `bl_field_info`."""

    name: str
    doc: str
    property: str | None
    type: str
    initial: float
    low: float
    high: float
    choices: list[str]
    refusal: str | None
    parameter: bool
    required: bool
    optional: bool


class Plugin(NamedTuple):
    kind: str
    name: str
    doc: str
    also: str | None
    fields: list[Field]


def plugins(kind: str | None = None) -> list[Plugin]:
    """All of them, or those of one kind."""
    return [
        Plugin(own, name, doc, also, [Field(*field) for field in fields])
        for own, name, doc, also, fields in _native.plugins()
        if kind in (None, own)
    ]
