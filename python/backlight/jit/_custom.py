"""Operations whose derivatives the user writes."""

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from .. import _native
from . import _tree
from ._base import Flat
from ._grad import detach, gradient_pairs, map_gradients

if TYPE_CHECKING:
    from inspect import Signature

__all__ = ["CustomOp", "custom"]


class _Port:
    """An argument or the result. It keeps the shape only: the values may be large, and a result that its
    own operation held would never be freed."""

    def __init__(self, tree: Any, start: int) -> None:
        self.zeros = map_gradients(lambda leaf: _native.literal(type(leaf), 0, len(leaf)), tree)
        self.start = start

    def read(self, nodes: Sequence[Flat | None]) -> Any:
        mine = iter(nodes[self.start :])

        def gradient(zero: Flat) -> Flat:
            node = next(mine)
            return _native.alias(zero) if node is None else _native.cast(type(zero), _native.grad_get(node))

        return map_gradients(gradient, self.zeros)

    def add(self, nodes: Sequence[Flat | None], gradient: Any) -> None:
        for node, (_, part) in zip(nodes[self.start :], gradient_pairs(self.zeros, gradient), strict=False):
            if node is not None and part is not None and len(part):
                _native.grad_add(node, part)


class _Wiring:
    """How an operation is joined to the tape."""

    def __init__(self) -> None:
        self.arguments: dict[object, _Port] = {}
        self.result = _Port(None, 0)
        self.extra_inputs: list[Flat] = []
        self.extra_outputs: list[Flat] = []
        self.running: tuple[list[Any], list[Any]] | None = None

    def nodes(self) -> tuple[list[Any], list[Any]]:
        if self.running is None:
            raise RuntimeError("a CustomOp's gradients can only be used inside its forward() and backward()")
        return self.running

    def argument(self, key: object) -> _Port:
        if key not in self.arguments:
            raise RuntimeError(f"eval() got no argument {key!r}; it got {list(self.arguments)}")
        return self.arguments[key]


class CustomOp:
    """Derive from this, write `eval` and one or both of `forward` and `backward`, and call it by `custom`."""

    _wiring: _Wiring

    def eval(self, *args: Any, **kwargs: Any) -> Any:
        """Computes the result, from detached arguments."""
        raise RuntimeError(f"{self.name()} has no eval()")

    def forward(self) -> None:
        """Passes `grad_in` on to `set_grad_out`."""
        raise RuntimeError(f"{self.name()} has no forward(), so it cannot be differentiated in forward mode")

    def backward(self) -> None:
        """Passes `grad_out` on to `set_grad_in`."""
        raise RuntimeError(f"{self.name()} has no backward(), so it cannot be differentiated in reverse mode")

    def name(self) -> str:
        return f"CustomOp[{type(self).__name__}]"

    def grad_in(self, key: str | int, /) -> Any:
        """The gradient of the parameter of `eval` with this name, or of this entry of its `*args`."""
        return self._wiring.argument(key).read(self._wiring.nodes()[0])

    def set_grad_in(self, key: str | int, gradient: Any, /) -> None:
        """Adds to the gradient of that parameter."""
        self._wiring.argument(key).add(self._wiring.nodes()[0], gradient)

    def grad_out(self) -> Any:
        return self._wiring.result.read(self._wiring.nodes()[1])

    def set_grad_out(self, gradient: Any, /) -> None:
        """Adds to the gradient of the result."""
        self._wiring.result.add(self._wiring.nodes()[1], gradient)

    def add_input(self, arg: object, /) -> None:
        """In `eval`, declares that the result also depends on `arg`. Use `grad` and `accum_grad` on that."""
        self._wiring.extra_inputs += map(_native.alias, _tree.leaves(arg))

    def add_output(self, arg: object, /) -> None:
        """In `eval`, declares that `arg` is a further result. Its arrays are attached in place."""
        self._wiring.extra_outputs += _tree.leaves(arg)


@functools.lru_cache(maxsize=256)
def _signature(function: Any) -> "Signature":
    import inspect

    return inspect.signature(function)


def _connect_arguments(op: CustomOp, args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Flat]:
    """Makes a port for each argument, and returns all their flat arrays."""
    signature = _signature(type(op).eval)
    bound = signature.bind(None, *args, **kwargs)
    bound.apply_defaults()
    inputs: list[Flat] = []
    for name, value in list(bound.arguments.items())[1:]:
        parameter, start = signature.parameters[name], len(inputs)
        op._wiring.arguments[name] = _Port(value, start)
        inputs += map(_native.alias, _tree.leaves(value))
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            for key, member in (_tree.children(value) or {}).items():
                op._wiring.arguments.setdefault(key, _Port(member, start))
                start += len(_tree.leaves(member))
    return inputs


def _differentiate(op: CustomOp, mode: int, inputs: list[Any], outputs: list[Any]) -> None:
    op._wiring.running = inputs, outputs
    try:
        op.forward() if mode == _native.GRAD_FORWARD else op.backward()
    finally:
        op._wiring.running = None


def custom(op_type: type[CustomOp], /, *args: Any, **kwargs: Any) -> Any:
    """Runs a `CustomOp`, and puts it on the tape if it depends on an attached array."""
    if not (isinstance(op_type, type) and issubclass(op_type, CustomOp)):
        raise TypeError(f"custom() takes a subclass of CustomOp, not {op_type!r}")
    op = op_type()
    wiring = op._wiring = _Wiring()
    inputs = _connect_arguments(op, args, kwargs)
    result = detach(op.eval(*detach(args), **detach(kwargs)))
    wiring.result = _Port(result, 0)
    inputs, outputs = inputs + wiring.extra_inputs, _tree.leaves(result) + wiring.extra_outputs
    wiring.extra_inputs, wiring.extra_outputs = [], []
    _native.grad_attach_custom(
        [leaf if leaf._spec.diff else None for leaf in outputs],
        [leaf if _native.grad_enabled(leaf) else None for leaf in inputs],
        functools.partial(_differentiate, op),
    )
    return result
