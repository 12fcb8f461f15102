"""Whether a launch may use the memory that it is given."""

from typing import Any

from .devices import Device


def _name_of(kernel: Any, memory: Any) -> str:
    return ".".join([kernel.names[memory.path[0]], *memory.path[1:]])


def check_device(kernel: Any, memory: Any, device: Device) -> None:
    if memory.array.device not in (None, device):
        raise RuntimeError(
            f"Error launching kernel '{kernel.key}', trying to launch on device='{device}', but input array "
            f"for argument '{_name_of(kernel, memory)}' is on device={memory.array.device}. Move the array "
            "with to(), or name its device in the launch or in set_device()."
        )


def check_devices(kernel: Any, call: Any, device: Device) -> None:
    for memory in call.arguments:
        if not isinstance(memory, int) and memory.array is not None:
            check_device(kernel, memory, device)


def check_writable(kernel: Any, memory: Any) -> None:
    if memory.array is not None and not memory.array._data.flags.writeable:
        name = _name_of(kernel, memory)
        raise RuntimeError(f"kernel '{kernel.key}' writes to '{name}', whose memory is read-only")
