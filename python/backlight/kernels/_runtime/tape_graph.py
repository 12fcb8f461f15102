"""A tape as a picture, in GraphViz's language."""

import json
from itertools import groupby
from typing import Any

from .._types import name_of
from .steps import READS, WRITES, Step


def _edges(step: Any) -> tuple[str, tuple[Any, ...], tuple[Any, ...]]:
    """Its name, and the arrays that it reads and writes."""
    if not isinstance(step, Step):
        return "function", (), ()
    return step.kernel.key, tuple(step.arrays(READS)), tuple(step.arrays(WRITES))


def draw(launches: list[Any], scopes: list[tuple[int, str | None, Any]], simplify: bool) -> str:
    """With `simplify`, a run of equal launches is one node."""
    lines, arrays, done = [], {}, 0
    for end, scope, _ in [*scopes, (len(launches), "", None)]:
        steps = [(_edges(step), 0 if simplify else i) for i, step in enumerate(launches[done:end])]
        for ((name, read, written), _), run in groupby(steps):
            count = len(list(run))
            label = json.dumps(f"{name}\nrepeated {count}x" if count > 1 else name)
            lines.append(f"launch{done} [shape=box, label={label}];")
            arrays.update({id(each): each for each in read + written})
            lines += [f"array{id(each)} -> launch{done};" for each in read]
            lines += [f"launch{done} -> array{id(each)};" for each in written]
            done += count
        if scope != "":
            lines.append(
                "}" if scope is None else f"subgraph cluster{len(lines)} {{ label={json.dumps(scope)};"
            )
    lines += ["}"] * sum(-1 if scope is None else 1 for _, scope, _ in scopes)
    nodes = [
        f'array{key} [label="array: dtype={name_of(each.dtype)}, shape={each.shape}"];'
        for key, each in arrays.items()
    ]
    return "\n".join(["digraph tape {", *nodes, *lines, "}", ""])
