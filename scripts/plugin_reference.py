"""Writes docs/plugins.md from the plugins' own declarations. `make docs` runs it."""

import math
from pathlib import Path

from backlight.render._objects.catalogue import Field, Plugin, plugins

PAGE = Path(__file__).resolve().parents[1] / "docs" / "plugins.md"
TITLES = {
    "shape": "Shapes", "bsdf": "BSDFs", "texture": "Textures", "volume": "Volumes", "emitter": "Emitters",
    "sensor": "Sensors", "film": "Films", "filter": "Filters", "sampler": "Samplers",
    "integrator": "Integrators", "medium": "Media", "phase": "Phase functions",
}  # fmt: skip
INTRODUCTION = """\
# Plugins

`make docs` generates this page from the plugins' declarations. [scenes.md](scenes.md) has the rules that they
share, and [writing-plugins.md](writing-plugins.md) says how to add one.

A *property* is given in a scene. A *parameter* has a key, and can be edited afterwards; *gradient* says that
pictures can be differentiated with respect to it. A nested object's parameters are its own,
as in `reflectance.value`.
"""


def default(field: Field) -> str:
    if field.property is None or field.optional or field.type in ("array", "transform", "uv_transform"):
        return ""
    if field.required:
        return "required"
    if field.choices:
        return field.choices[int(field.initial)]
    return str(bool(field.initial)).lower() if field.type == "boolean" else f"{field.initial:g}"


def values(field: Field) -> str:
    if field.choices:
        return ", ".join(field.choices)
    if field.type == "boolean" or field.low == -math.inf:
        return field.type.replace("_", " ")
    if field.high < math.inf:
        return f"{field.type}, {field.low:g} to {field.high:g}"
    return f"{field.type} > 0" if 0 < field.low < 1e-30 else f"{field.type} ≥ {field.low:g}"


def role(field: Field) -> str:
    if not field.parameter:
        return "property"
    name = "parameter" if field.property is None else "property, parameter"
    return name if field.refusal else name + ", gradient"


def row(field: Field) -> str:
    name = f"`{field.property or field.name}`"
    if field.parameter and field.property not in (None, field.name):
        name += f", key `{field.name}`"
    return f"| {name} | {role(field)} | {values(field)} | {default(field)} | {field.doc} |"


def table(plugin: Plugin) -> list[str]:
    # Numbered fields that are alike are places for whatever the scene names.
    shown = {(f.name.rstrip("0123456789"), f.doc): f for f in reversed(plugin.fields)}
    rows = [row(f) for f in plugin.fields if f in shown.values() and (f.property or f.parameter)]
    return ["| Name | Is | Type | Default | |", "|---|---|---|---|---|", *rows] if rows else []


def page() -> str:
    parts = [INTRODUCTION]
    for kind, title in TITLES.items():
        parts.append(f"## {title}\n")
        first_with: dict[str, str] = {}
        for plugin in plugins(kind):
            parts.append(f"### `{plugin.name}`\n\n{plugin.doc}. {plugin.also or ''}".rstrip() + "\n")
            if rows := "\n".join(table(plugin)):
                first = first_with.setdefault(rows, plugin.name)
                parts.append(rows + "\n" if first == plugin.name else f"Its table is that of `{first}`.\n")
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
