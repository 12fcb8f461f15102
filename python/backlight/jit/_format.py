"""Format strings whose fields may be arrays and PyTrees."""

from collections.abc import Iterator, Mapping, Sequence
from string import Formatter
from typing import Any

from ._base import ArrayBase
from ._repr import LIMIT, array_text
from ._tree import children

__all__ = ["format"]


def _tree_text(value: Any, limit: int, quoted: bool = False) -> str:
    if isinstance(value, ArrayBase):
        return array_text(value, limit)
    members = children(value)
    if members is None:
        return repr(value) if quoted and isinstance(value, str) else str(value)
    if isinstance(value, dict):
        opening, closing, key = "{", "}", "{!r}: "
    elif isinstance(value, (tuple, list)):
        opening, closing, key = ("(", ")", "") if isinstance(value, tuple) else ("[", "]", "")
    else:
        opening, closing, key = type(value).__name__ + "[", "]", "{}="
    rows = []
    for name, member in members.items():
        title, text = key.format(name), _tree_text(member, limit, quoted=True)
        hanging = len(title) if isinstance(member, ArrayBase) else 0
        rows.append(f"\n  {title}" + text.replace("\n", "\n  " + " " * hanging))
    return opening + ",".join(rows) + ("\n" if rows else "") + closing


def pieces(fmt: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Iterator[Any]:
    """The literal text and the values of the fields, in order."""
    if not isinstance(fmt, str):
        yield fmt
        return
    try:
        parsed = list(Formatter().parse(fmt))
    except ValueError as error:
        raise RuntimeError(f"bad format string {fmt!r}: {error}") from None
    names = [field.removesuffix("=") for _, field, _, _ in parsed if field is not None]
    if "" in names and any(name.isdigit() for name in names):
        raise RuntimeError(f"the format string {fmt!r} mixes numbered and unnumbered fields")
    known = {**{str(i): arg for i, arg in enumerate(args)}, **kwargs}
    numbers = iter(range(len(names)))
    for text, field, style, conversion in parsed:
        yield text
        if field is None:
            continue
        if style or conversion:
            raise RuntimeError(f"the field {field!r} has a format specification, which is not supported")
        name = field.removesuffix("=") or str(next(numbers))
        if name not in known:
            raise RuntimeError(f"the format string {fmt!r} refers to the missing argument {name}")
        yield from (field, known[name]) if field.endswith("=") else (known[name],)


def joined(parts: Sequence[Any], limit: int) -> str:
    """A value of several lines keeps to the column that it starts in."""
    result = ""
    for part in parts:
        text = _tree_text(part, limit)
        column = len(result) - result.rfind("\n") - 1
        result += text.replace("\n", "\n" + " " * column) if isinstance(part, ArrayBase) else text
    return result


def format(fmt: Any, /, *args: Any, limit: int = LIMIT, **kwargs: Any) -> str:
    """Fills in `{}`, `{0}`, `{name}` and `{name=}`. An axis longer than `limit` shows its ends."""
    return joined(list(pieces(fmt, args, kwargs)), limit)
