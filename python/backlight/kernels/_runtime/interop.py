"""Sharing memory with other libraries, on either device. Nothing is copied."""

from typing import Any

import numpy as np

from ... import _native
from .._types import Type, canonical, name_of
from . import elements, exchange, remote
from .array import array
from .devices import CPU, Device, DeviceLike, get_cuda_device, get_device
from .streams import Stream, get_stream

_HOST_DEVICES = (1, 3)  # DLPack's CPU, and its pinned memory


def _viewed_as(data: Any, dtype: Type) -> array:
    """Integers and flags of one size may stand for each other. A vector or matrix takes the last axes."""
    dtype = elements.scalar_for(data.dtype) if dtype is None else canonical(dtype)
    base, inner = elements.form_of(dtype)
    if base != data.dtype and (base.itemsize != data.itemsize or {base.kind, data.dtype.kind} - set("biu")):
        given = "bool8" if data.dtype == bool else data.dtype
        raise RuntimeError(f"Incompatible data types: DLPack {given} and Warp {name_of(dtype)}")
    if data.shape[max(data.ndim - len(inner), 0) :] != inner or not elements.is_usable(data, dtype):
        raise RuntimeError(f"the last axes of shape {data.shape} are not dense elements of {name_of(dtype)}")
    data = remote.viewed(data, lambda own: (own[None] if own.ndim == len(inner) else own).view(base))
    elements.shape_from(data.shape[: data.ndim - len(inner)])
    return array._over(data, dtype)


def from_dlpack(source: Any, dtype: Type = None) -> array:
    if isinstance(source, np.ndarray):
        return _viewed_as(source, dtype)
    is_capsule = not hasattr(source, "__dlpack__")
    kind, number = _native.capsule_device(source) if is_capsule else source.__dlpack_device__()
    if kind in exchange.CARD_DEVICES:
        capsule = source if is_capsule else exchange.capsule_from(source, number)
        return _viewed_as(exchange.from_capsule(capsule, number), dtype)
    if kind not in _HOST_DEVICES:
        raise TypeError(f"Unsupported source device for DLPack: device_type={kind}, device_id={number}")
    # NumPy takes a capsule of the first version for read-only, since it has no flag to say otherwise.
    data = np.from_dlpack(exchange.Capsule(source if is_capsule else source.__dlpack__()))
    return _viewed_as(elements.relaid(data, elements.scalar_for(data.dtype), data.ndim, True), dtype)


def to_dlpack(wp_array: array) -> Any:
    return wp_array.__dlpack__()


def from_foreign(value: Any, dtype: Type, requires_grad: bool | None) -> Any:
    """An array on the memory of another library's, or else the value itself."""
    if hasattr(value, "__dlpack__"):
        is_tensor = hasattr(value, "detach")
        return from_torch(value, dtype, requires_grad) if is_tensor else from_dlpack(value, dtype)
    if hasattr(value, "__cuda_array_interface__"):
        return _viewed_as(exchange.from_interface(value), dtype)
    return value


# --- PyTorch ---


def _from_tensor(t: Any, dtype: Type) -> array:
    on_card = device_from_torch(t.device).is_cuda
    return from_dlpack(t.detach(), dtype) if on_card else _viewed_as(t.detach().numpy(), dtype)


def _to_tensor(a: array) -> Any:
    import torch

    return torch.from_numpy(a.numpy()) if a.device is CPU else torch.from_dlpack(a)


def from_torch(
    t: Any,
    dtype: Type = None,
    requires_grad: bool | None = None,
    grad: Any = None,
    return_ctype: bool = False,
    retain_grad: bool = False,
) -> array:
    """Also shares the tensor's `grad`, which it makes if there is none.

    An expanded tensor that needs one is copied, since each of its entries needs a gradient of its own.
    """
    made = _from_tensor(t, dtype)
    if grad is None and (t.requires_grad if requires_grad is None else requires_grad):
        if any(size > 1 and not stride for size, stride in zip(made.shape, made.strides, strict=True)):
            made = array(made, device=made.device)
        if t.is_leaf or t.retains_grad:
            grad = t.grad
        if grad is None:
            made.requires_grad = True
            if t.is_floating_point():
                t.grad = _to_tensor(made.grad).view(t.shape)
    if grad is not None:
        made.grad = grad if isinstance(grad, array) else _from_tensor(grad, made.dtype)
    made.retain_grad = retain_grad
    return made


def to_torch(a: array, requires_grad: bool | None = None) -> Any:
    if not isinstance(a, array) or elements.is_struct(a.dtype):
        raise RuntimeError(f"only a plain array of numbers can become a tensor, not {a!r}")
    tensor = _to_tensor(a)
    if a.requires_grad if requires_grad is None else requires_grad:
        tensor.requires_grad = True
        if a.requires_grad:
            tensor.grad = _to_tensor(a.grad)
    return tensor


def stream_from_torch(stream_or_device: Any = None) -> Stream:
    """PyTorch's stream, or its current one on a device. While that is ours too, the two take turns."""
    import torch

    is_stream = hasattr(stream_or_device, "cuda_stream")
    stream = stream_or_device if is_stream else torch.cuda.current_stream(stream_or_device)
    made = Stream(device_from_torch(stream.device), cuda_stream=stream.cuda_stream)
    made._lender = stream
    return made


def stream_to_torch(stream_or_device: Stream | DeviceLike = None) -> Any:
    import torch

    stream = stream_or_device if isinstance(stream_or_device, Stream) else get_stream(stream_or_device)
    if not stream.device.is_cuda:
        raise RuntimeError(f"only a CUDA stream can become PyTorch's, not one of '{stream.device}'")
    return stream._lender or torch.cuda.ExternalStream(stream.cuda_stream, device_to_torch(stream.device))


def dtype_from_torch(torch_dtype: Any) -> Type:
    return elements.scalar_for(str(torch_dtype).removeprefix("torch."))


def dtype_to_torch(warp_dtype: Type) -> Any:
    """Wider unsigned integers become signed, as PyTorch can do little with them."""
    import torch

    name = elements.form_of(canonical(warp_dtype))[0].name
    return getattr(torch, name if name == "uint8" else name.removeprefix("u"))


def device_from_torch(torch_device: Any) -> Device:
    name = str(torch_device)
    return CPU if name.partition(":")[0] == "cpu" else get_device(name)


def device_to_torch(warp_device: DeviceLike) -> str:
    return str(get_device(warp_device))


# --- JAX ---


def from_jax(jax_array: Any, dtype: Type = None) -> array:
    return from_dlpack(jax_array, dtype)


def to_jax(warp_array: array) -> Any:
    import jax.dlpack

    return jax.dlpack.from_dlpack(warp_array)


def dtype_from_jax(jax_dtype: Any) -> Type:
    return elements.scalar_for(jax_dtype)


def dtype_to_jax(warp_dtype: Type) -> Any:
    return elements.form_of(canonical(warp_dtype))[0].type


def device_from_jax(jax_device: Any) -> Device:
    if jax_device.platform in ("gpu", "cuda"):
        return get_cuda_device(jax_device.local_hardware_id)
    return get_device(jax_device.platform)


def device_to_jax(warp_device: DeviceLike) -> Any:
    import jax

    device = get_device(warp_device)
    return jax.local_devices(backend="cuda")[device.ordinal] if device.is_cuda else jax.devices("cpu")[0]
