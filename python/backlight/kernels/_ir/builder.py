"""The text of one kernel, as it is being written."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

from .kinds import I32, Kind

Region = list[str]


class _Thread(threading.local):
    def __init__(self) -> None:
        self.builders: list[Builder] = []


_thread = _Thread()


def current() -> "Builder":
    return _thread.builders[-1]


def quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


class Builder:
    """Is current within its `with` block. The four coordinates are `%c0` to `%c3`."""

    def __init__(self) -> None:
        self.parameters = [f"%c{axis}: i32" for axis in range(4)]
        self.preamble: Region = []  # runs first, so what it defines is in scope everywhere
        self.lines: Region = []  # of the region being written
        self.functions: list[str] = []  # the text of those beside @kernel
        self.place = ""  # ends each instruction: ` at "file":line`
        self.known: dict[object, Any] = {}  # for those who would not repeat themselves; scoped as values are
        self.kinds = {f"%c{axis}": I32 for axis in range(4)}  # of every name

    def __enter__(self) -> Self:
        _thread.builders.append(self)
        return self

    def __exit__(self, *_: object) -> None:
        _thread.builders.pop()

    def new_name(self, kind: Kind) -> str:
        name = f"%{len(self.kinds)}"
        self.kinds[name] = kind
        return name

    def new_parameter(self, kind: Kind) -> str:
        name = self.new_name(kind)
        self.parameters.append(f"{name}: {kind.ir}")
        return name

    @contextmanager
    def region(self) -> Iterator[Region]:
        """Diverts instructions to a new region."""
        outer = self.lines, self.known
        self.lines, self.known = [], dict(self.known)
        try:
            yield self.lines
        finally:
            self.lines, self.known = outer

    def text(self) -> str:
        header = f"func @kernel({', '.join(self.parameters)}) {{"
        return "\n".join([*self.functions, header, *self.preamble, *self.lines, "return", "}", ""])
