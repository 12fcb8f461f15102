"""Evaluating pending work, and looking at where an array stands."""

from typing import Any

from .. import _native
from ._base import ArrayBase, Flat, Nested, Tensor
from ._enums import VarState
from ._tree import children, leaves

__all__ = ["eval", "make_opaque", "reorder_threads", "schedule", "set_label", "sync_thread"]

_STATES = {
    _native.LITERAL: VarState.Literal,
    _native.PENDING: VarState.Unevaluated,
    _native.EVALUATED: VarState.Evaluated,
    _native.DIRTY: VarState.Dirty,
    _native.SYMBOLIC: VarState.Symbolic,
}

after_evaluation: list[Any] = []
"""Functions that the next `eval` outside a trace calls once."""

_MOST_LABELS = 4096
_labels: dict[int, str] = {}


def schedule(*trees: Any) -> bool:
    """Has the next evaluation take these arrays along. Says whether any of them needs one."""
    return any([_native.schedule(flat) for flat in leaves(trees)])


def eval(*trees: Any) -> bool:
    """Evaluates these arrays, what is scheduled, and pending writes. Says whether an array needed it."""
    needed = schedule(*trees)
    _native.eval()
    while after_evaluation and not _native.flow_tracing():
        after_evaluation.pop(0)()
    return needed


def make_opaque(*trees: Any) -> None:
    """Evaluates, and puts literals in memory too."""
    for flat in leaves(trees):
        _native.make_opaque(flat)
    _native.eval()


def sync_thread() -> None:
    """Waits for the card. On the CPU a kernel has finished by the time its evaluation returns."""
    _, _, peak = _native.cuda_usage()
    if peak:
        _native.cuda_synchronise()


def state(array: ArrayBase) -> VarState:
    if not array._spec.jit:
        return VarState.Evaluated
    states = {_STATES[_native.state(flat)] if len(flat) else VarState.Invalid for flat in leaves(array)}
    return VarState.Mixed if len(states) > 1 else next(iter(states), VarState.Invalid)


def _traced(array: ArrayBase) -> Flat | None:
    flat = array._array if isinstance(array, Tensor) else array
    return flat if isinstance(flat, Flat) and flat._spec.jit and len(flat) else None


def index(array: ArrayBase) -> int:
    flat = _traced(array)
    return 0 if flat is None else _native.array_id(flat)


def index_ad(array: ArrayBase) -> int:
    flat = _traced(array)
    return 0 if flat is None else _native.grad_id(flat)


def reorder_threads(key: Any, num_bits: int, value: Any) -> Any:
    """A hint for a GPU's scheduler. It gives `value` back."""
    return value


def _label_key(array: ArrayBase) -> int:
    return -index_ad(array) or index(array)


def label(array: ArrayBase) -> str | None:
    return _labels.get(_label_key(array))


def _name(tree: Any, text: str) -> None:
    if isinstance(tree, (Flat, Tensor)):
        if key := _label_key(tree):
            _labels[key] = text
        if len(_labels) > _MOST_LABELS:
            del _labels[next(iter(_labels))]
        return
    members = dict(enumerate(tree)) if isinstance(tree, Nested) else children(tree)
    for name, member in (members or {}).items():
        _name(member, f"{text}_{name}")


def set_label(*pair: Any, **trees: Any) -> None:
    """Names arrays, as `set_label(x, "x")` or `set_label(x=x)`. The newest few thousand names are kept."""
    if len(pair) != (0 if trees else 2):
        raise TypeError("set_label(): incompatible function arguments: give an array and a name, or keywords")
    for text, tree in ({pair[1]: pair[0]} if pair else trees).items():
        _name(tree, text)
