"""The `Loop` object of Dr.Jit 0.4."""

from collections.abc import Callable
from types import CellType, FunctionType
from typing import Any

from ._loop import LoopRun

__all__ = ["Loop"]


class _Place:
    """Stands for a variable, or an attribute or item of one, and can then read and write the real thing."""

    def __init__(self, name: str, read: Callable[[], Any], write: Callable[[Any], None]) -> None:
        self._name_, self._read_, self._write_ = name, read, write

    def __getattr__(self, name: str) -> "_Place":
        def write(value: Any) -> None:
            setattr(self._read_(), name, value)

        return _Place(f"{self._name_}.{name}", lambda: getattr(self._read_(), name), write)

    def __getitem__(self, key: Any) -> "_Place":
        def write(value: Any) -> None:
            self._read_()[key] = value

        return _Place(f"{self._name_}[{key!r}]", lambda: self._read_()[key], write)

    __iter__ = None


def _in_cell(name: str, cell: CellType) -> CellType:
    return CellType(
        _Place(name, lambda: cell.cell_contents, lambda value: setattr(cell, "cell_contents", value))
    )


def _in_globals(name: str, scope: dict[str, Any]) -> _Place:
    return _Place(name, lambda: scope[name], lambda value: scope.__setitem__(name, value))


def _flatten(listed: Any) -> list[_Place]:
    if isinstance(listed, tuple | list):
        return [place for item in listed for place in _flatten(item)]
    if not isinstance(listed, _Place):
        raise TypeError(f"{listed!r} is no variable")
    return [listed]


def _places(state: Any) -> list[_Place]:
    """Runs the user's lambda on stand-ins, to learn where its results live and not just what they are."""
    try:
        code = state.__code__
        scope = {name: _in_globals(name, state.__globals__) for name in code.co_names}
        cells = tuple(map(_in_cell, code.co_freevars, state.__closure__ or ()))
        return _flatten(FunctionType(code, scope, closure=cells)())
    except (AttributeError, TypeError) as error:
        raise TypeError(
            "a Loop's state must be a lambda that lists variables, attributes or items"
        ) from error


class _Listed:
    def __init__(self) -> None:
        self.places: dict[str, _Place] = {}
        self.site: object = Loop

    def read(self) -> dict[str, Any]:
        return {name: place._read_() for name, place in self.places.items()}

    def write(self, values: dict[str, Any]) -> None:
        for name, value in values.items():
            if self.places[name]._read_() is not value:
                self.places[name]._write_(value)


class Loop:
    """`loop = Loop("name", lambda: (x, i))`, then `while loop(condition):`. Otherwise as `while_loop`."""

    def __init__(self, name: str, state: Callable[[], Any] | None = None) -> None:
        self._state = _Listed()
        self._run = LoopRun(self._state, label=name)
        if state is not None:
            self.put(state)

    def put(self, state: Callable[[], Any]) -> None:
        """Adds to the state."""
        self._state.places.update((place._name_, place) for place in _places(state))
        self._state.site = state.__code__

    def init(self) -> None:
        """Does nothing: the loop starts at its first test."""

    def set_max_iterations(self, count: int) -> None:
        """A promise that the loop needs no more trips, which changes nothing here."""

    def set_eval_stride(self, stride: int) -> None:
        """A hint for evaluated loops, which changes nothing here."""

    def __call__(self, cond: Any) -> bool:
        try:
            return self._run.test(cond)
        except BaseException:
            self._run.abandon()
            raise

    def __del__(self) -> None:
        # Nothing else tells a loop that its body raised, or that a `break` left it.
        self._run.abandon()
