"""What is listening to this thread's work: a tape, a graph being captured, or both."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

Action = Callable[[], object]


class _Active(threading.local):
    tape: Any = None
    graph: list[Action] | None = None


active = _Active()


def submit(action: Action) -> None:
    """Does it now, or in each replay of the graph that is being captured."""
    if active.graph is None:
        action()
    else:
        active.graph.append(action)


@contextmanager
def listening(tape: Any = None, graph: list[Action] | None = None) -> Iterator[None]:
    """Replaces both for a while. With no arguments, work is done at once and goes on no tape."""
    before = active.tape, active.graph
    active.tape, active.graph = tape, graph
    try:
        yield
    finally:
        active.tape, active.graph = before
