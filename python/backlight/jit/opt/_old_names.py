"""The tables that optimisers written for Mitsuba 3.6 and earlier use, as views of the parameters."""

from collections.abc import Callable, Iterator, MutableMapping
from typing import Any

from ... import jit
from .. import _tree
from ._parameter import Rate


class _View(MutableMapping[str, Any]):
    def __init__(self, optimizer: Any, table: "_Table") -> None:
        self._optimizer, self._table = optimizer, table

    def __getitem__(self, key: str) -> Any:
        return self._table.read(self._optimizer, key)

    def __setitem__(self, key: str, value: Any) -> None:
        self._table.write(self._optimizer, key, value)

    def __delitem__(self, key: str) -> None:
        raise TypeError(f"delete {key!r} from the optimiser itself")

    def __iter__(self) -> Iterator[str]:
        yield from self._optimizer._parameters

    def __len__(self) -> int:
        return len(self._optimizer._parameters)


class _Table:
    """Unlike a property, it gives way to a subclass that assigns a table of its own."""

    def __init__(self, read: Callable[[Any, str], Any], write: Callable[[Any, str, Any], None]) -> None:
        self.read, self.write = read, write

    def __get__(self, optimizer: Any, owner: type) -> Any:
        return self if optimizer is None else _View(optimizer, self)


def _read_state(optimizer: Any, key: str) -> Any:
    parameter = optimizer._parameters[key]
    if not optimizer._moment_count():
        return parameter.own_state
    arrays = []
    for leaves in map(iter, zip(*parameter.moments, strict=True)):
        arrays.append(_tree.map_leaves(lambda _, rest=leaves: next(rest), parameter.value))
    return tuple(arrays) if len(arrays) > 1 else arrays[0]


def _write_state(optimizer: Any, key: str, state: Any) -> None:
    parameter, count = optimizer._parameters[key], optimizer._moment_count()
    if not count:
        parameter.own_state = state
        return
    arrays = [state] if count == 1 else list(state)
    if len(arrays) != count:
        raise ValueError(f"the state of {key!r} is {count} arrays, not {len(arrays)}")
    averages = (_tree.leaves(jit.detach(type(parameter.value)(array))) for array in arrays)
    parameter.moments = [list(moments) for moments in zip(*averages, strict=True)]


def _read_rate(optimizer: Any, key: str) -> Rate:
    own = optimizer._parameters[key].rate
    return optimizer.lr if own is None else own  # type: ignore[no-any-return]


class OldNames:
    lr: Rate

    variables = _Table(lambda opt, key: opt._parameters[key].value, lambda opt, key, x: opt._hold(key, x))
    state = _Table(_read_state, _write_state)
    """The running averages of a built-in rule, or whatever a subclass without any keeps there."""
    t = _Table(
        lambda opt, key: opt._parameters[key].steps,
        lambda opt, key, steps: setattr(opt._parameters[key], "steps", steps),
    )
    lr_v = _Table(_read_rate, lambda opt, key, rate: opt.set_learning_rate({key: rate}))

    @property
    def lr_default(self) -> Rate:
        return self.lr

    lr_default_v = lr_default
