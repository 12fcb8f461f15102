"""Devices: the CPU, which is the default until another is named, and NVIDIA cards."""

import functools
import os
from typing import Any, TypeAlias

from ... import _cuda, _native
from .recording import active


class Device:
    """This class itself is the CPU's."""

    alias = "cpu"
    ordinal = -1
    arch = sm_count = 0
    context = uuid = pci_bus_id = None
    is_cpu = True
    is_cuda = is_uva = is_primary = has_context = has_stream = False
    is_mempool_supported = is_mempool_enabled = is_cubin_supported = is_ipc_supported = False

    @property
    def name(self) -> str:
        return os.uname().machine

    @property
    def total_memory(self) -> int:
        return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")

    @property
    def free_memory(self) -> int:
        return os.sysconf("SC_AVPHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")

    @property
    def is_capturing(self) -> bool:
        return active.graph is not None

    @property
    def stream(self) -> Any:
        from .streams import get_stream

        return get_stream(self)

    def can_access(self, other: "DeviceLike") -> bool:
        return get_device(other) is self

    def __eq__(self, other: object) -> bool:
        return other is self or (isinstance(other, str) and other == self.alias)

    def __hash__(self) -> int:
        return hash(self.alias)

    def __str__(self) -> str:
        return self.alias

    def __repr__(self) -> str:
        return repr(self.alias)

    def __reduce__(self) -> Any:
        return get_device, (self.alias,)


def _unknown(name: str) -> Any:
    def refuse(self: Device) -> Any:
        raise NotImplementedError(f"Backlight does not know the {name} of a card")

    return property(refuse)


class Card(Device):
    """A process uses one: the first that gets an array or a launch."""

    is_cpu = False
    is_cuda = is_uva = is_primary = has_context = has_stream = True
    is_mempool_supported = is_mempool_enabled = True
    sm_count, context, uuid, pci_bus_id, free_memory = map(
        _unknown, ("sm_count", "context", "uuid", "pci_bus_id", "free_memory")
    )

    def __init__(self, ordinal: int) -> None:
        self.ordinal, self.alias = ordinal, f"cuda:{ordinal}"
        self._name, self.arch, self._driver, self._memory = _native.cuda_describe(ordinal)

    @property
    def name(self) -> str:
        return self._name

    @property
    def total_memory(self) -> int:
        return self._memory

    def __eq__(self, other: object) -> bool:
        if isinstance(other, str) and other == "cuda":
            return self.ordinal == _native.cuda_ordinal()
        return super().__eq__(other)

    __hash__ = Device.__hash__


DeviceLike: TypeAlias = Device | str | None
CPU = Device()

_default = CPU


@functools.cache
def _cards() -> tuple[Card, ...]:
    """This loads the driver, but starts no card."""
    return tuple(map(Card, range(_native.cuda_count()))) if _cuda.available() else ()


def _card_named(ident: str) -> Device:
    if why := _cuda.why_unavailable():
        raise ValueError(f"Invalid device identifier: {ident}. Kernels run only on the 'cpu' here: {why}")
    if ident == "cuda" and _default.is_cuda:
        return _default
    for card in _cards():
        if card == ident:
            return card
    raise ValueError(f"Invalid device identifier: {ident}. The devices are {get_devices()}")


def get_device(ident: DeviceLike = None) -> Device:
    if ident is None:
        return _default
    if isinstance(ident, Device):
        return ident
    if ident == "cpu":
        return CPU
    if isinstance(ident, str) and ident.partition(":")[0] == "cuda":
        return _card_named(ident)
    raise ValueError(f"Invalid device identifier: {ident!r}")


def set_device(ident: DeviceLike) -> None:
    global _default
    _default = get_device(ident)


def get_preferred_device() -> Device:
    """The CPU, since a card is used only when it is named."""
    return CPU


def get_devices() -> list[Device]:
    return [CPU, *_cards()]


def is_device_available(device: DeviceLike) -> bool:
    return device == CPU or device in _cards()


def is_cpu_available() -> bool:
    return True


def is_cuda_available() -> bool:
    return _cuda.available()


def is_cubql_available() -> bool:
    return False


def get_cuda_devices() -> list[Device]:
    return list(_cards())


def get_cuda_device_count() -> int:
    return len(_cards())


def get_cuda_device(ordinal: int | None = None) -> Device:
    return get_device("cuda" if ordinal is None else f"cuda:{ordinal}")


def get_cuda_driver_version() -> tuple[int, int] | None:
    if not _cards():
        return None
    major, rest = divmod(_cards()[0]._driver, 1000)
    return major, rest // 10


def is_mempool_supported(device: DeviceLike = None) -> bool:
    return get_device(device).is_mempool_supported


def is_mempool_enabled(device: DeviceLike = None) -> bool:
    return get_device(device).is_mempool_enabled


def _usage_of(ident: DeviceLike) -> tuple[int, int, int]:
    device = get_device(ident)
    if not device.is_cuda:
        raise RuntimeError("Memory pools are only supported on CUDA devices")
    return _native.cuda_usage() if device.ordinal == _native.cuda_ordinal() else (0, 0, 0)


def get_mempool_used_mem_current(device: DeviceLike = None) -> int:
    """In bytes, with those of `backlight.jit` and the renderer."""
    return _usage_of(device)[0]


def get_mempool_used_mem_high(device: DeviceLike = None) -> int:
    return _usage_of(device)[2]


def check_same_device(what: str, *things: Any) -> None:
    """Any of them may be None."""
    devices = dict.fromkeys(each.device for each in things if each is not None)
    if len(devices) > 1:
        raise RuntimeError(f"{what} must live on the same device, not on {' and '.join(map(repr, devices))}")


class ScopedDevice:
    """Changes the default device, for all threads."""

    def __init__(self, device: DeviceLike) -> None:
        self.device = get_device(device)

    def __enter__(self) -> Device:
        self._before = _default
        set_device(self.device)
        return self.device

    def __exit__(self, *_: object) -> None:
        set_device(self._before)
