"""Sharing memory with other libraries, through DLPack. Nothing is copied."""

from typing import Any

import numpy as np

from .._types import Type, canonical, name_of
from . import elements
from .array import array
from .devices import Device, DeviceLike, get_device
from .elements import Data

_HOST_DEVICES = (1, 3)  # DLPack's CPU, and its pinned memory


class _Capsule:
    def __init__(self, capsule: Any) -> None:
        self.capsule = capsule

    def __dlpack__(self, **options: Any) -> Any:
        return self.capsule

    def __dlpack_device__(self) -> tuple[int, int]:
        return 1, 0


def _viewed_as(data: Data, dtype: Type) -> array:
    """Integers and flags of one size may stand for each other. A vector or matrix takes the last axes."""
    dtype = elements.scalar_for(data.dtype) if dtype is None else canonical(dtype)
    base, inner = elements.form_of(dtype)
    if base != data.dtype and (base.itemsize != data.itemsize or {base.kind, data.dtype.kind} - set("biu")):
        given = "bool8" if data.dtype == bool else data.dtype
        raise RuntimeError(f"Incompatible data types: DLPack {given} and Warp {name_of(dtype)}")
    if data.shape[max(data.ndim - len(inner), 0) :] != inner or not elements.is_usable(data, dtype):
        raise RuntimeError(f"the last axes of shape {data.shape} are not dense elements of {name_of(dtype)}")
    data = data[None] if data.ndim == len(inner) else data
    elements.shape_from(data.shape[: data.ndim - len(inner)])
    return array._over(data.view(base), dtype)


def from_dlpack(source: Any, dtype: Type = None) -> array:
    if isinstance(source, np.ndarray):
        return _viewed_as(source, dtype)
    source = source if hasattr(source, "__dlpack__") else _Capsule(source)
    kind, number = source.__dlpack_device__()
    if kind not in _HOST_DEVICES:
        raise TypeError(f"Unsupported source device for DLPack: device_type={kind}, device_id={number}")
    # NumPy takes a capsule of the first version for read-only, since it has no flag to say otherwise.
    data = np.from_dlpack(_Capsule(source.__dlpack__()))
    return _viewed_as(elements.relaid(data, elements.scalar_for(data.dtype), data.ndim, True), dtype)


def to_dlpack(wp_array: array) -> Any:
    return wp_array.__dlpack__()


# --- PyTorch ---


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
    import torch

    get_device(t.device.type)
    made = _viewed_as(t.detach().numpy(), dtype)
    if grad is None and (t.requires_grad if requires_grad is None else requires_grad):
        if any(size > 1 and not stride for size, stride in zip(made.shape, made.strides, strict=True)):
            made = array(made)
        if t.is_leaf or t.retains_grad:
            grad = t.grad
        if grad is None:
            made.requires_grad = True
            if t.is_floating_point():
                t.grad = torch.from_numpy(made.grad.numpy()).view(t.shape)
    if grad is not None:
        made.grad = grad if isinstance(grad, array) else _viewed_as(grad.detach().numpy(), made.dtype)
    made.retain_grad = retain_grad
    return made


def to_torch(a: array, requires_grad: bool | None = None) -> Any:
    import torch

    if not isinstance(a, array) or elements.is_struct(a.dtype):
        raise RuntimeError(f"only a plain array of numbers can become a tensor, not {a!r}")
    tensor = torch.from_numpy(a.numpy())
    if a.requires_grad if requires_grad is None else requires_grad:
        tensor.requires_grad = True
        if a.requires_grad:
            tensor.grad = torch.from_numpy(a.grad.numpy())
    return tensor


def dtype_from_torch(torch_dtype: Any) -> Type:
    return elements.scalar_for(str(torch_dtype).removeprefix("torch."))


def dtype_to_torch(warp_dtype: Type) -> Any:
    """Wider unsigned integers become signed, as PyTorch can do little with them."""
    import torch

    name = elements.form_of(canonical(warp_dtype))[0].name
    return getattr(torch, name if name == "uint8" else name.removeprefix("u"))


def device_from_torch(torch_device: Any) -> Device:
    return get_device(str(torch_device).partition(":")[0])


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
    return get_device("cuda" if jax_device.platform == "gpu" else jax_device.platform)


def device_to_jax(warp_device: DeviceLike) -> Any:
    import jax

    return jax.devices(str(get_device(warp_device)))[0]
