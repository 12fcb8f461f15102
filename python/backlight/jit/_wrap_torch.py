"""PyTorch's side of a wrapped call."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any

import torch
from torch.autograd import forward_ad

from ._base import Tensor
from ._create import zeros
from ._traits import is_float_v
from ._wrap_calls import OurCall, Outline, call_foreign, split

__all__: list[str] = []


def _export(tensor: Tensor | None) -> Any:
    # From a copy of the cell, so that PyTorch's writes cannot reach the original.
    return None if tensor is None else type(tensor)(tensor).torch()


def _detached(tensors: Sequence[Any]) -> list[Any]:
    return [None if tensor is None else tensor.detach() for tensor in tensors]


def _tangent(tensor: Any) -> Any:
    return forward_ad.unpack_dual(tensor).tangent


def _forward_mode() -> Any:
    if forward_ad._current_level < 0:
        return forward_ad.dual_level()
    # Levels cannot nest, and PyTorch turns forward mode off while it calls `_Bridge.jvp`.
    if not hasattr(forward_ad, "_set_fwd_grad_enabled"):
        raise NotImplementedError("forward mode through nested wrap() calls needs PyTorch 2")
    return forward_ad._set_fwd_grad_enabled(True)


def _gradients(found: Sequence[Tensor | None], arrays: Sequence[Tensor]) -> list[Any]:
    """For PyTorch: one for each array of floats, and None for the others."""
    return [
        _export(zeros(type(x), x.shape) if gradient is None and is_float_v(x) else gradient)
        for gradient, x in zip(found, arrays, strict=True)
    ]


class _TorchCall:
    def __init__(
        self, function: Callable[..., Any], arguments: Outline, values: list[Tensor], wanted: list[bool]
    ) -> None:
        self._function, self._arguments, self._values = function, arguments, values
        self._inputs = [_export(x).requires_grad_(attach) for x, attach in zip(values, wanted, strict=True)]
        with torch.enable_grad() if any(wanted) else nullcontext():
            self.outline, self._results = self._run(self._inputs)
        self.outputs = _detached(self._results)
        self.captures = not any(wanted) and any(result.requires_grad for result in self._results)

    def _run(self, inputs: list[Any]) -> tuple[Outline, list[Any]]:
        args, kwargs = self._arguments.fill(inputs)
        return split(self._function(*args, **kwargs), torch.is_tensor)

    def forward(self, tangents: list[Tensor | None]) -> list[Any]:
        with _forward_mode():
            pairs = zip(map(_export, self._values), map(_export, tangents), strict=True)
            _, results = self._run([x if dx is None else forward_ad.make_dual(x, dx) for x, dx in pairs])
            return _detached([_tangent(result) for result in results])

    def backward(self, seeds: list[Tensor | None]) -> list[Any]:
        pairs = zip(self._results, seeds, strict=True)
        seeded = [
            (result, _export(seed)) for result, seed in pairs if seed is not None and result.requires_grad
        ]
        if seeded:
            # Not `autograd.grad`, which would leave out the parameters that the function captures.
            torch.autograd.backward(*zip(*seeded, strict=True), retain_graph=True)
        gradients = _detached([tensor.grad for tensor in self._inputs])
        for tensor in self._inputs:
            tensor.grad = None
        return gradients


def call_out(function: Callable[..., Any], args: Any, kwargs: Any) -> Any:
    return call_foreign(partial(_TorchCall, function), (args, kwargs))


class _Final(torch.autograd.Function):  # type: ignore[misc]
    """Refuses a second derivative. `once_differentiable` would drop it silently if the seeds are constant."""

    @staticmethod
    def forward(context: Any, gradient: Any) -> Any:
        return gradient.clone()

    @staticmethod
    def backward(context: Any, seed: Any) -> Any:
        raise NotImplementedError("second derivatives through wrap() are not supported")


class _Bridge(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(context: Any, call: OurCall, *inputs: Any) -> tuple[Any, ...]:
        context.call = call
        context.set_materialize_grads(False)
        outputs = tuple(map(_export, call.outputs))
        context.mark_non_differentiable(*(output for output in outputs if not output.is_floating_point()))
        return outputs

    @staticmethod
    def backward(context: Any, *seeds: Any) -> tuple[Any, ...]:
        with torch.no_grad():
            gradients = _gradients(context.call.backward(_detached(seeds)), context.call.inputs)
        if torch.is_grad_enabled():  # create_graph=True
            gradients = [None if g is None else _Final.apply(g.requires_grad_()) for g in gradients]
        return None, *gradients

    @staticmethod
    def jvp(context: Any, *tangents: Any) -> tuple[Any, ...]:
        return tuple(_gradients(context.call.forward(_detached(tangents[1:])), context.call.outputs))


def call_in(function: Callable[..., Any], args: Any, kwargs: Any) -> Any:
    outline, inputs = split((args, kwargs), torch.is_tensor)
    wanted = [(x.requires_grad and torch.is_grad_enabled()) or _tangent(x) is not None for x in inputs]
    call = OurCall(function, outline, _detached(inputs), wanted)
    return call.outline.fill(_Bridge.apply(call, *inputs) if call.outputs else ())
