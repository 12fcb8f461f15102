"""JAX's side of a wrapped call."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp

from ._base import Tensor
from ._wrap_calls import OurCall, Outline, call_foreign, split

__all__: list[str] = []


def _is_array(node: object) -> bool:
    return isinstance(node, jax.Array)


def _is_float(array: Any) -> bool:
    return bool(jnp.issubdtype(array.dtype, jnp.floating))


def _gradient(tensor: Tensor | None, like: Any) -> Any:
    return jnp.zeros_like(like) if tensor is None else tensor.jax().astype(like.dtype)


def _spread(values: Sequence[Any], chosen: Sequence[bool]) -> list[Any]:
    """The values in the chosen places, and None in the rest."""
    remaining = iter(values)
    return [next(remaining) if take else None for take in chosen]


class _JaxCall:
    captures = False

    def __init__(
        self, function: Callable[..., Any], arguments: Outline, values: list[Tensor], wanted: list[bool]
    ) -> None:
        self._function, self._arguments, self._wanted = function, arguments, wanted
        self._inputs = [value.jax() for value in values]
        self._varying = [x for x, attach in zip(self._inputs, wanted, strict=True) if attach]
        if self._varying:
            _, self._pull_back, self.outputs = jax.vjp(self._run, self._varying, has_aux=True)
        else:
            _, self.outputs = self._run([])

    def _run(self, varying: list[Any]) -> tuple[list[Any], list[Any]]:
        """The outputs that have derivatives, and all of them."""
        pairs = zip(_spread(varying, self._wanted), self._inputs, strict=True)
        args, kwargs = self._arguments.fill([fixed if x is None else x for x, fixed in pairs])
        self.outline, outputs = split(self._function(*args, **kwargs), _is_array)
        return [output for output in outputs if _is_float(output)], outputs

    def forward(self, tangents: list[Tensor | None]) -> list[Any]:
        rows = zip(tangents, self._inputs, self._wanted, strict=True)
        given = [_gradient(tangent, x) for tangent, x, attach in rows if attach]
        _, found, _ = jax.jvp(self._run, (self._varying,), (given,), has_aux=True)
        return _spread(found, [_is_float(output) for output in self.outputs])

    def backward(self, seeds: list[Tensor | None]) -> list[Any]:
        pairs = zip(seeds, self.outputs, strict=True)
        [found] = self._pull_back([_gradient(seed, output) for seed, output in pairs if _is_float(output)])
        return _spread(found, self._wanted)


def call_out(function: Callable[..., Any], args: Any, kwargs: Any) -> Any:
    return call_foreign(partial(_JaxCall, function), (args, kwargs))


def _concrete(arrays: Sequence[Any]) -> Sequence[Any]:
    if any(isinstance(array, jax.core.Tracer) for array in arrays):
        raise NotImplementedError("wrap() from JAX does not support jax.jit, jax.vmap or second derivatives")
    return arrays


def call_in(function: Callable[..., Any], args: Any, kwargs: Any) -> Any:
    outline, inputs = split((args, kwargs), _is_array)
    calls: list[OurCall] = []

    def run(values: list[Any], attach: bool) -> list[Any]:
        calls.append(OurCall(function, outline, _concrete(values), [attach] * len(values)))
        return [output.jax() for output in calls[-1].outputs]

    def pull_back(values: list[Any], seeds: list[Any]) -> tuple[list[Any]]:
        found = calls[-1].backward(_concrete([seed if _is_float(seed) else None for seed in seeds]))
        return ([_gradient(g, x) if _is_float(x) else None for g, x in zip(found, values, strict=True)],)

    bridge = jax.custom_vjp(lambda values: run(values, False))
    bridge.defvjp(lambda values: (run(values, True), values), pull_back)
    outputs = bridge(inputs)
    return calls[-1].outline.fill(outputs)
