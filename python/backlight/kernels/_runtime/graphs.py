"""Graphs: launches, copies and fills that are captured without running, and replayed on the same arrays.

The host replays them one by one, on either device.
"""

import enum
from collections.abc import Callable
from typing import Any, Self

from .array import array
from .devices import DeviceLike, get_device
from .recording import Action, active, listening, submit
from .streams import using


class Graph:
    def __init__(self, actions: list[Action], device: DeviceLike = None) -> None:
        self.device = get_device(device)
        self._actions = actions

    def _replay(self) -> None:
        with listening():
            for action in self._actions:
                action()


Body = Callable[..., object] | Graph | None


class CaptureMode(enum.IntEnum):
    """What CUDA lets other threads do during a capture. Here they may do anything."""

    GLOBAL, THREAD_LOCAL, RELAXED = range(3)


def capture_begin(
    device: DeviceLike = None,
    stream: Any = None,
    force_module_load: Any = None,
    external: bool = False,
    apic: bool = False,
    capture_mode: CaptureMode = CaptureMode.THREAD_LOCAL,
) -> None:
    if external:
        raise NotImplementedError("Backlight does not support external=True: its graphs are not CUDA's")
    if apic:
        raise NotImplementedError("Backlight does not support apic=True: a graph cannot be saved")
    get_device(device)
    if active.graph is not None:
        raise RuntimeError("a graph is already being captured")
    active.graph = []


def capture_end(device: DeviceLike = None, stream: Any = None) -> Graph:
    if active.graph is None:
        raise RuntimeError("no graph is being captured")
    graph, active.graph = Graph(active.graph, stream.device if stream else device), None
    return graph


def capture_launch(graph: Graph, stream: Any = None) -> None:
    with using(stream):
        submit(graph._replay)


class ScopedCapture:
    def __init__(
        self,
        device: DeviceLike = None,
        stream: Any = None,
        force_module_load: Any = None,
        external: bool = False,
        apic: bool = False,
        capture_mode: CaptureMode = CaptureMode.THREAD_LOCAL,
    ) -> None:
        self.device, self.external, self.apic = (
            stream.device if stream else get_device(device),
            external,
            apic,
        )
        self.graph: Any = None

    def __enter__(self) -> Self:
        capture_begin(external=self.external, apic=self.apic)
        return self

    def __exit__(self, *_: object) -> None:
        self.graph = capture_end(self.device)


def is_conditional_graph_supported() -> bool:
    return True


def _action_for(body: Body, arguments: dict[str, Any]) -> Action:
    if body is None:
        return lambda: None
    if isinstance(body, Graph):
        return body._replay
    if active.graph is None:
        return lambda: body(**arguments)
    if active.tape is not None:
        raise NotImplementedError("a tape cannot record a condition in a graph that is being captured")
    actions: list[Action] = []
    with listening(graph=actions):
        body(**arguments)
    return Graph(actions)._replay


def capture_if(
    condition: array, on_true: Body = None, on_false: Body = None, stream: Any = None, **arguments: Any
) -> None:
    """Chooses by the first element of `condition`, anew in each replay."""
    yes, no = _action_for(on_true, arguments), _action_for(on_false, arguments)
    with using(stream):
        submit(lambda: yes() if condition.numpy().flat[0] else no())


def capture_while(condition: array, while_body: Body, stream: Any = None, **arguments: Any) -> None:
    """Repeats for as long as the first element of `condition` is not zero."""
    body = _action_for(while_body, arguments)

    def repeat() -> None:
        while condition.numpy().flat[0]:
            body()

    with using(stream):
        submit(repeat)
