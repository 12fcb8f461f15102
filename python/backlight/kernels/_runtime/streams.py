"""Streams and events. All work on a device runs in the order of the calls, so streams of ours need no waits.

One that wraps another library's stream is kept in step with that while it is current.
"""

import time
from contextlib import AbstractContextManager, nullcontext

from ... import _native
from ..._cuda import LEGACY_STREAM
from .. import _card
from .devices import Device, DeviceLike, get_device, set_device
from .recording import submit


class Event:
    """Recording one waits for the work before it, and reads the host's clock."""

    is_complete = True

    def __init__(self, device: DeviceLike = None, enable_timing: bool = False) -> None:
        self.device, self.enable_timing = get_device(device), enable_timing
        self._time: float | None = None


class Stream:
    _lender: object = None  # keeps another library's stream alive

    def __init__(self, device: DeviceLike = None, priority: int = 0, cuda_stream: int | None = None) -> None:
        self.device, self.priority = get_device(device), priority
        if cuda_stream is not None and not self.device.is_cuda:
            raise RuntimeError(f"a cuda_stream needs a CUDA device, not '{self.device}'")
        self._foreign = 0 if cuda_stream is None else int(cuda_stream) or LEGACY_STREAM

    @property
    def cuda_stream(self) -> int | None:
        if not self.device.is_cuda:
            return None
        _card.start(self.device.ordinal)
        return self._foreign or _native.cuda_stream()

    @property
    def is_complete(self) -> bool:
        """Waits until it is."""
        self._wait()
        return True

    def _join(self) -> None:
        """Our later work follows the other library's."""
        if self._foreign:
            _card.start(self.device.ordinal)
            _native.cuda_wait_for(self._foreign)

    def _wait(self) -> None:
        if self.device.is_cuda:
            self._join()
            _card.synchronise()

    def record_event(self, event: Event | None = None, external: bool = False) -> Event:
        made = event or Event(self.device)

        def stamp() -> None:
            self._wait()
            made._time = time.perf_counter()

        submit(stamp)
        return made

    def wait_event(self, event: Event, external: bool = False) -> None:
        """An event is complete once it is recorded."""

    def wait_stream(self, other_stream: "Stream", event: Event | None = None) -> None:
        def wait() -> None:
            other_stream._join()
            if self._foreign:
                _card.start(self.device.ordinal)
                _native.cuda_make_wait(self._foreign)

        submit(wait)
        if event is not None:
            other_stream.record_event(event)


_current: dict[Device, Stream] = {}


def get_stream(device: DeviceLike = None) -> Stream:
    found = get_device(device)
    return _current.get(found) or _current.setdefault(found, Stream(found))


def set_stream(stream: Stream, device: DeviceLike = None, sync: bool = False) -> None:
    """With `sync`, it first waits for the stream that was current."""
    if device is not None and get_device(device) is not stream.device:
        raise RuntimeError(f"a stream of '{stream.device}' cannot be that of '{device}'")
    if sync:
        stream.wait_stream(get_stream(stream.device))
    _current[stream.device] = stream
    if stream.device.is_cuda:
        _card.state.chosen = stream._foreign


class ScopedStream:
    """Also makes its device the default."""

    def __init__(self, stream: Stream | None, sync_enter: bool = True, sync_exit: bool = False) -> None:
        self.stream, self.sync_enter, self.sync_exit = stream, sync_enter, sync_exit

    def __enter__(self) -> Stream | None:
        if self.stream is not None:
            self._before = get_device(), get_stream(self.stream.device)
            set_stream(self.stream, sync=self.sync_enter)
            set_device(self.stream.device)
        return self.stream

    def __exit__(self, *_: object) -> None:
        if self.stream is not None:
            set_device(self._before[0])
            set_stream(self._before[1], sync=self.sync_exit)


def using(stream: Stream | None) -> AbstractContextManager[object]:
    """For a call's `stream` argument."""
    return nullcontext() if stream is None else ScopedStream(stream, sync_enter=False)


def record_event(event: Event | None = None, external: bool = False) -> Event:
    return get_stream(event.device if event else None).record_event(event)


def wait_event(event: Event, external: bool = False) -> None:
    get_stream().wait_event(event)


def wait_stream(other_stream: Stream, event: Event | None = None) -> None:
    get_stream(other_stream.device).wait_stream(other_stream, event)


def get_event_elapsed_time(start_event: Event, end_event: Event, synchronize: bool = True) -> float:
    """In milliseconds."""
    if start_event._time is None or end_event._time is None:
        raise RuntimeError("both events must have been recorded")
    return (end_event._time - start_event._time) * 1000


def synchronize() -> None:
    """Waits for the card, if it is in use. On the CPU there is never anything to wait for."""
    _card.synchronise_all()


def synchronize_device(device: DeviceLike = None) -> None:
    if get_device(device).is_cuda:
        synchronize()


def synchronize_stream(stream_or_device: Stream | DeviceLike = None) -> None:
    (stream_or_device if isinstance(stream_or_device, Stream) else get_stream(stream_or_device))._wait()


def synchronize_event(event: Event) -> None:
    """An event is complete once it is recorded."""
