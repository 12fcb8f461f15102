"""Devices. There is one, the CPU."""

import os
from typing import Any, TypeAlias

from .recording import active


class Device:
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

        return get_stream()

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

    def __reduce__(self) -> str:
        return "CPU"


DeviceLike: TypeAlias = Device | str | None
CPU = Device()


def get_device(ident: DeviceLike = None) -> Device:
    if ident is None or ident == CPU:
        return CPU
    if isinstance(ident, str) and ident.partition(":")[0] == "cuda":
        raise ValueError(f"Invalid device identifier: {ident}. Backlight runs kernels only on the 'cpu'")
    raise ValueError(f"Invalid device identifier: {ident!r}")


def set_device(ident: DeviceLike) -> None:
    get_device(ident)


def get_preferred_device() -> Device:
    return CPU


def get_devices() -> list[Device]:
    return [CPU]


def is_device_available(device: DeviceLike) -> bool:
    return device == CPU


def is_cpu_available() -> bool:
    return True


def is_cuda_available() -> bool:
    return False


def is_cubql_available() -> bool:
    return False


def get_cuda_devices() -> list[Device]:
    return []


def get_cuda_device_count() -> int:
    return 0


def get_cuda_device(ordinal: int | None = None) -> Device:
    return get_device(f"cuda:{ordinal or 0}")


def get_cuda_driver_version() -> None:
    return None


def is_mempool_supported(device: DeviceLike = None) -> bool:
    return get_device(device).is_mempool_supported


def is_mempool_enabled(device: DeviceLike = None) -> bool:
    return get_device(device).is_mempool_enabled


class ScopedDevice:
    def __init__(self, device: DeviceLike) -> None:
        self.device = get_device(device)

    def __enter__(self) -> Device:
        return self.device

    def __exit__(self, *_: object) -> None:
        pass
