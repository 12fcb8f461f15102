"""The host's side of kernels: arrays, launches, tapes and graphs."""

from .array import array, array1d, array2d, array3d, array4d
from .copying import copy
from .creation import (
    clone,
    empty,
    empty_like,
    from_numpy,
    from_ptr,
    full,
    full_like,
    ones,
    ones_like,
    zeros,
    zeros_like,
)
from .devices import (
    Device,
    DeviceLike,
    ScopedDevice,
    get_cuda_device,
    get_cuda_device_count,
    get_cuda_devices,
    get_cuda_driver_version,
    get_device,
    get_devices,
    get_mempool_used_mem_current,
    get_mempool_used_mem_high,
    get_preferred_device,
    is_cpu_available,
    is_cubql_available,
    is_cuda_available,
    is_device_available,
    is_mempool_enabled,
    is_mempool_supported,
    set_device,
)
from .graphs import (
    CaptureMode,
    Graph,
    ScopedCapture,
    capture_begin,
    capture_end,
    capture_if,
    capture_launch,
    capture_while,
    is_conditional_graph_supported,
)
from .indexed import indexedarray, indexedarray1d, indexedarray2d, indexedarray3d, indexedarray4d
from .interop import (
    device_from_jax,
    device_from_torch,
    device_to_jax,
    device_to_torch,
    dtype_from_jax,
    dtype_from_torch,
    dtype_to_jax,
    dtype_to_torch,
    from_dlpack,
    from_jax,
    from_torch,
    stream_from_torch,
    stream_to_torch,
    to_dlpack,
    to_jax,
    to_torch,
)
from .launching import Launch, launch
from .modules import (
    Module,
    clear_kernel_cache,
    clear_lto_cache,
    force_load,
    get_module,
    get_module_options,
    init,
    load_module,
    set_module_options,
)
from .streams import (
    Event,
    ScopedStream,
    Stream,
    get_event_elapsed_time,
    get_stream,
    record_event,
    set_stream,
    synchronize,
    synchronize_device,
    synchronize_event,
    synchronize_stream,
    wait_event,
    wait_stream,
)
from .tape import Tape
from .timers import ScopedTimer

__all__ = [
    "CaptureMode", "Device", "DeviceLike", "Event", "Graph", "Launch", "Module", "ScopedCapture",
    "ScopedDevice",
    "ScopedStream", "ScopedTimer", "Stream", "Tape", "array", "array1d", "array2d", "array3d", "array4d",
    "capture_begin", "capture_end", "capture_if", "capture_launch", "capture_while", "clear_kernel_cache",
    "clear_lto_cache", "clone", "copy", "device_from_jax", "device_from_torch", "device_to_jax",
    "device_to_torch", "dtype_from_jax", "dtype_from_torch", "dtype_to_jax", "dtype_to_torch", "empty",
    "empty_like", "force_load", "from_dlpack", "from_jax", "from_numpy", "from_ptr", "from_torch", "full",
    "full_like", "get_cuda_device", "get_cuda_device_count", "get_cuda_devices", "get_cuda_driver_version",
    "get_device", "get_devices", "get_event_elapsed_time", "get_mempool_used_mem_current",
    "get_mempool_used_mem_high", "get_module", "get_module_options",
    "get_preferred_device", "get_stream", "indexedarray", "indexedarray1d", "indexedarray2d",
    "indexedarray3d", "indexedarray4d", "init", "is_conditional_graph_supported", "is_cpu_available",
    "is_cubql_available", "is_cuda_available", "is_device_available", "is_mempool_enabled",
    "is_mempool_supported", "launch", "load_module", "ones", "ones_like", "record_event", "set_device",
    "set_module_options", "set_stream", "stream_from_torch", "stream_to_torch", "synchronize",
    "synchronize_device", "synchronize_event",
    "synchronize_stream", "to_dlpack", "to_jax", "to_torch", "wait_event", "wait_stream", "zeros",
    "zeros_like",
]  # fmt: skip
