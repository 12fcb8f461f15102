"""Where a loop or a branch finds its state: in the arguments of a call, or in the variables of a frame."""

import contextlib
from collections.abc import Iterable, Sequence
from types import FunctionType
from typing import Any, Protocol


class Variables(Protocol):
    @property
    def site(self) -> object:
        """Stands for the place in the program."""

    def read(self) -> dict[str, Any]:
        """Those that have a value."""

    def write(self, values: dict[str, Any]) -> None:
        """Sets these, and unsets the others."""


def name_all(values: Iterable[Any], labels: Sequence[str], stem: str) -> dict[str, Any]:
    values = tuple(values)
    if labels and (len(labels) != len(values) or len(set(labels)) != len(labels)):
        raise RuntimeError(f"{len(values)} state variables need as many distinct labels, not {list(labels)}")
    return dict(zip(labels or [f"{stem}{i}" for i in range(len(values))], values, strict=True))


class Values:
    """State that is passed by hand."""

    def __init__(self, values: dict[str, Any], site: object = None) -> None:
        self.values, self.site = values, site

    def read(self) -> dict[str, Any]:
        return self.values

    def write(self, values: dict[str, Any]) -> None:
        self.values = values


class FrameVariables:
    """The variables that the function `holder` mentions. Globals count only if they are `assigned`."""

    def __init__(self, holder: FunctionType, assigned: Sequence[str]) -> None:
        self.holder = holder
        self.assigned = assigned
        self.site = holder.__code__

    def _cells(self) -> Iterable[tuple[str, Any]]:
        return zip(self.holder.__code__.co_freevars, self.holder.__closure__ or (), strict=True)

    def _globals(self) -> list[str]:
        return [name for name in self.holder.__code__.co_names if name in self.assigned]

    def read(self) -> dict[str, Any]:
        scope = self.holder.__globals__
        values = {name: scope[name] for name in self._globals() if name in scope}
        for name, cell in self._cells():
            with contextlib.suppress(ValueError):
                values[name] = cell.cell_contents
        return values

    def write(self, values: dict[str, Any]) -> None:
        for name, cell in self._cells():
            if name in values:
                cell.cell_contents = values[name]
            else:
                del cell.cell_contents
        for name in self._globals():
            if name in values:
                self.holder.__globals__[name] = values[name]
            else:
                self.holder.__globals__.pop(name, None)
