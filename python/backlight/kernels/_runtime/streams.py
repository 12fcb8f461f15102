"""Streams and events. A launch on the CPU finishes before it returns, so all work is in order already."""

import time

from .devices import DeviceLike, get_device
from .recording import submit


class Event:
    is_complete = True

    def __init__(self, device: DeviceLike = None, enable_timing: bool = False) -> None:
        self.device, self.enable_timing = get_device(device), enable_timing
        self._time: float | None = None

    def _stamp(self) -> None:
        self._time = time.perf_counter()


class Stream:
    is_complete = True

    def __init__(self, device: DeviceLike = None, priority: int = 0, cuda_stream: object = None) -> None:
        if cuda_stream is not None:
            raise NotImplementedError("Backlight does not support cuda_stream: kernels run only on the CPU")
        self.device, self.priority = get_device(device), priority

    def record_event(self, event: Event | None = None, external: bool = False) -> Event:
        return record_event(event)

    def wait_event(self, event: Event, external: bool = False) -> None:
        pass

    def wait_stream(self, other_stream: "Stream", event: Event | None = None) -> None:
        pass


_stream = Stream()


def get_stream(device: DeviceLike = None) -> Stream:
    get_device(device)
    return _stream


def set_stream(stream: Stream, device: DeviceLike = None, sync: bool = False) -> None:
    global _stream
    get_device(device)
    _stream = stream


class ScopedStream:
    def __init__(self, stream: Stream | None, sync_enter: bool = True, sync_exit: bool = False) -> None:
        self.stream = stream

    def __enter__(self) -> Stream | None:
        self._before = get_stream()
        set_stream(self.stream or self._before)
        return self.stream

    def __exit__(self, *_: object) -> None:
        set_stream(self._before)


def record_event(event: Event | None = None, external: bool = False) -> Event:
    event = event or Event()
    submit(event._stamp)
    return event


def get_event_elapsed_time(start_event: Event, end_event: Event, synchronize: bool = True) -> float:
    """In milliseconds."""
    if start_event._time is None or end_event._time is None:
        raise RuntimeError("both events must have been recorded")
    return (end_event._time - start_event._time) * 1000


def synchronize(_: object = None, /) -> None:
    """There is never anything to wait for."""


def synchronize_device(device: DeviceLike = None) -> None:
    get_device(device)


synchronize_stream = synchronize_event = wait_event = wait_stream = synchronize
