"""The tape: the launches of a computation, for its derivatives in either direction."""

import warnings
from collections.abc import Callable, Iterable, Mapping, MutableMapping, Sequence
from functools import partial
from typing import Any, Self
from weakref import WeakKeyDictionary

import numpy as np

from ..._files import write_text
from .._types import type_of
from .array import array
from .base import Array
from .copying import copy, plain
from .elements import is_struct
from .modules import option_of
from .recording import active, listening, submit
from .remote import Remote
from .retained import Retained
from .steps import FORWARD, WRITES, Step


class Rule:
    """A step whose derivatives are not a kernel's."""

    def backward(self) -> None:
        raise NotImplementedError

    def forward(self) -> None:
        raise NotImplementedError("forward mode cannot pass a function given to Tape.record_func")


class _Function(Rule):
    def __init__(self, function: Callable[[], object]) -> None:
        self.function = function

    def backward(self) -> None:
        self.function()


class Tape:
    """Keeps what a later launch, copy or fill overwrites, so its gradients are those of what was recorded."""

    def __init__(self) -> None:
        self.launches: list[Step | Rule] = []
        self.scopes: list[tuple[int, str | None, Any]] = []
        self.loss: array | None = None
        self._arguments: MutableMapping[Any, None] = {}  # arrays and structs, in order
        self._owners: set[int] = set()
        self._unsorted: list[Any] = []  # arguments that are not yet in those two

    def __enter__(self) -> Self:
        if active.tape is not None:
            raise RuntimeError("Warp: Error, entering a tape while one is already active")
        active.tape = self
        return self

    def __exit__(self, *_: object) -> None:
        active.tape = None

    # --- Recording ---

    def _record(self, step: Step | Rule, arguments: Iterable[Any]) -> None:
        self.launches.append(step)
        self._unsorted += arguments

    def _sort_out(self) -> None:
        """Not while recording, which must be quick."""
        for each in self._unsorted:
            if isinstance(each, Array) and each.device:
                self._owners.add(_owner(plain(each)))
            if isinstance(each, Array) or is_struct(type(each)):
                self._arguments[each] = None
        self._unsorted.clear()

    def _has_met(self, memory: array) -> bool:
        self._sort_out()
        return _owner(memory) in self._owners

    def _written(self) -> list[array]:
        return [each for step in self.launches if isinstance(step, Step) for each in step.arrays(WRITES)]

    def record_func(self, backward: Callable[[], object], arrays: Sequence[array]) -> None:
        """`backward` is called at this point of the reverse pass. `arrays` have gradients that it uses."""
        for each in arrays:
            if not isinstance(each, Array) or not plain(each).requires_grad:
                raise RuntimeError(f"{each!r} is not an array with a gradient; set requires_grad=True")
        self._record(_Function(backward), arrays)

    def record_scope_begin(self, scope_name: str, metadata: Any = None) -> None:
        self.scopes.append((len(self.launches), scope_name, metadata or {}))

    def record_scope_end(self, remove_scope_if_empty: bool = True) -> None:
        if sum(-1 if name is None else 1 for _, name, _ in self.scopes) < 1:
            raise RuntimeError("Warp: Error, ended tape scope, but scope not present")
        start, name, _ = self.scopes[-1]
        if remove_scope_if_empty and name is not None and start == len(self.launches):
            self.scopes.pop()
        else:
            self.scopes.append((len(self.launches), None, None))

    # --- Derivatives ---

    def backward(self, loss: array | None = None, grads: Mapping[array, array] | None = None) -> None:
        """Seeds `loss` with 1, or each array of `grads` with its value, and adds to the inputs' `grad`."""
        with listening(graph=active.graph):
            if loss is not None:
                _check_loss(loss)
                loss.grad.fill_(1)
            self._seed(grads or {})
            retained = Retained()
            for step in reversed(self.launches):
                if isinstance(step, Rule):
                    step.backward()
                elif _has_derivative(step):
                    submit(partial(retained.reverse, step))
            submit(retained.put_back)

    def forward(self, grads: Mapping[array, array]) -> None:
        """Forward mode: given the tangents of some inputs, leaves each array's tangent in its `grad`."""
        with listening(graph=active.graph):
            seeds = {each: array(None, each.dtype, each.shape, device=each.device) for each in grads}
            for each, seed in seeds.items():  # a tangent may be one of the gradients that are cleared
                copy(seed, grads[each])
            self.zero()
            self._seed(seeds)
            for step in self.launches:
                if isinstance(step, Rule):
                    step.forward()
                elif _has_derivative(step):
                    submit(partial(step.derive, FORWARD))

    def _seed(self, grads: Mapping[array, array]) -> None:
        for each, seed in grads.items():
            if each.grad is None:
                each.requires_grad = True
            each.grad.assign(seed)
        self._unsorted += grads

    def get_adjoint(self, of: Any) -> Any:
        """An array's gradient, or a struct of those."""
        if isinstance(of, Array):
            return getattr(of, "grad", None)
        if not is_struct(type_of(of)):
            return of
        made = type(of)()
        for name in type(of)._members_:
            setattr(made, name, self.get_adjoint(getattr(of, name)))
        return made

    @property
    def gradients(self) -> dict[Any, Any]:
        self._sort_out()
        pairs = ((each, self.get_adjoint(each)) for each in self._arguments)
        return {each: gradient for each, gradient in pairs if gradient is not None}

    def zero(self) -> None:
        self._sort_out()
        with listening(graph=active.graph):
            for each in self._arguments:
                if isinstance(each, array) and each.requires_grad:
                    each.grad.zero_()

    def reset(self) -> None:
        """Clears the gradients, and drops the launches with all that they kept."""
        self.zero()
        self.launches, self.scopes = [], []
        self._owners.clear()
        self._arguments = WeakKeyDictionary(self._arguments)  # `gradients` lists those that live on

    def visualize(self, filename: str | None = None, simplify_graph: bool = True) -> str:
        """The launches and their arrays, in GraphViz's language."""
        from .tape_graph import draw

        text = draw(self.launches, self.scopes, simplify_graph)
        if filename:
            write_text(filename, text)
        return text


def _owner(of: array) -> int:
    """The same for all views of an allocation, since NumPy's `base` skips those between."""
    if isinstance(of._data, Remote):
        return id(of._data.memory)
    return id(of._data.base if isinstance(of._data.base, np.ndarray) else of._data)


def _check_loss(loss: array) -> None:
    if loss.size != 1 or len(loss.dtype._layout_.kinds) != 1:
        raise RuntimeError("Can only return gradients for scalar loss functions.")
    if not loss.requires_grad:
        raise RuntimeError(
            "Scalar loss arrays should have requires_grad=True set before calling Tape.backward()"
        )


def _has_derivative(step: Step) -> bool:
    if not any(each.requires_grad for each in step.arrays()):
        return False
    if option_of(step.kernel, "enable_backward"):
        return True
    warnings.warn(
        f"kernel '{step.kernel.key}' has enable_backward=False: no gradient passes it", stacklevel=3
    )
    return False
