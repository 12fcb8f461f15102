"""Arrays as text. A nested array is shown lane by lane, and a tensor as NumPy would show it."""

from collections.abc import Callable
from typing import Any

from .. import _native
from ._base import ArrayBase, Nested, Tensor
from ._layout import Shape, strides
from ._spec import Kind
from ._tree import leaves

__all__: list[str] = []

LIMIT = 20
_EDGE = 3
_UNITS = {Kind.COMPLEX: ("", "j"), Kind.QUATERNION: ("i", "j", "k", "")}


def _number(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def _sum_text(parts: list[float], units: tuple[str, ...]) -> str:
    terms = "".join(f"{part:+g}{unit}" for part, unit in zip(parts, units, strict=True) if part != 0)
    return terms.removeprefix("+") or "0"


def _entry(array: Any, at: Shape) -> Any:
    for index in at:
        array = array[index if len(array) > 1 else 0]
    return array


def _grid(sizes: Shape, text: Callable[[Shape], str], limit: int, tall: bool, at: Shape = ()) -> str:
    if len(at) == len(sizes):
        return text(at)
    size = sizes[len(at)]
    cut = size > max(limit, 2 * _EDGE)
    shown = [*range(_EDGE), *range(size - _EDGE, size)] if cut else range(size)
    items = [_grid(sizes, text, limit, tall, (*at, index)) for index in shown]
    if cut:
        items.insert(_EDGE, f".. {size - 2 * _EDGE} skipped ..")
    in_a_row = len(at) == len(sizes) - 1 and not tall
    return "[" + (", " if in_a_row else ",\n" + " " * (len(at) + 1)).join(items) + "]"


def array_text(array: ArrayBase, limit: int = LIMIT) -> str:
    """Of an axis longer than `limit`, only the ends are shown."""
    try:
        sizes = array.shape
    except RuntimeError:
        return "[ragged array]"
    flats = leaves(array)
    if any(_native.state(flat) == _native.SYMBOLIC for flat in flats if len(flat)):
        return f"[symbolic array of shape {sizes}]"
    _native.eval(flats)
    if isinstance(array, Tensor):
        steps = strides(sizes)
        return _grid(sizes, lambda at: _number(array._array[sum(map(int.__mul__, at, steps))]), limit, False)
    if units := _UNITS.get(array._spec.kind):
        return _grid(sizes[1:], lambda at: _sum_text([_entry(x, at) for x in array], units), limit, True)
    if isinstance(array, Nested) and array._spec.jit:
        return _grid(
            (sizes[-1], *sizes[:-1]), lambda at: _number(_entry(array, (*at[1:], at[0]))), limit, False
        )
    return _grid(sizes, lambda at: _number(_entry(array, at)), limit, False)
