"""Comparing a function's gradient with finite differences."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from . import _native

_EPSILON = {2: 2.0**-10, 4: 2.0**-23, 8: 2.0**-52}  # by a float's size


class GradientMatch(NamedTuple):
    """One entry of the gradient, found both ways."""

    entry: str
    gradient: float
    difference: float
    allowed: float

    @property
    def excess(self) -> float:
        """The error over what is allowed: at most 1 where the two agree."""
        error = abs(self.gradient - self.difference)
        if not math.isfinite(error):
            return math.inf
        return error / self.allowed if self.allowed else math.inf if error else 0.0

    def __str__(self) -> str:
        return (
            f"the gradient of {self.entry} is {self.gradient:.7g}, "
            f"and finite differences give {self.difference:.7g} ± {self.allowed:.2g}"
        )


class GradientError(AssertionError):
    def __init__(self, worst: GradientMatch) -> None:
        super().__init__(worst)
        self.worst = worst


def _named_floats(tree: Any, name: str) -> Iterator[tuple[str, Any]]:
    """The flat arrays of floats, each with the expression that reaches it."""
    from .jit import _base, _tree, is_float_v

    if isinstance(tree, _base.Flat):
        if is_float_v(tree):
            yield name, tree
    elif isinstance(tree, _base.Tensor):
        yield from _named_floats(tree.array, name + ".array")
    else:
        members = dict(enumerate(tree)) if isinstance(tree, _base.Nested) else _tree.children(tree)
        for key, member in (members or {}).items():
            struct = isinstance(key, str) and not isinstance(tree, dict)
            yield from _named_floats(member, f"{name}.{key}" if struct else f"{name}[{key!r}]")


class _Projection:
    """The function's outputs, summed with seeded weights, so that one gradient stands for the Jacobian."""

    def __init__(self, function: Callable[..., Any], inputs: Any, seed: int) -> None:
        import random

        from . import jit

        self.dr, self.function, self.inputs = jit, function, jit.detach(inputs)
        self.random = random.Random(seed)
        attached = jit.copy(self.inputs)
        self.names = [name for name, _ in self.floats(attached)]
        with jit.resume_grad():
            jit.enable_grad(attached)
            outputs = self.outputs(attached)
            self.weights = [type(y)([self.random.uniform(0.5, 1.5) for _ in range(len(y))]) for y in outputs]
            for y, weights in zip(outputs, self.weights, strict=True):
                jit.accum_grad(y, weights)
            # Only as far as the inputs: what the function captures keeps its gradient and its edges.
            jit.backward_to(attached, flags=jit.ADFlag.ClearVertices | jit.ADFlag.AllowNoGrad)
        self.gradients = [list(jit.grad(x)) for _, x in self.floats(attached)]

    def floats(self, inputs: Any) -> list[tuple[str, Any]]:
        return [(name, x) for name, x in _named_floats(inputs, "inputs") if self.dr.is_diff_v(x)]

    def outputs(self, inputs: Any) -> list[Any]:
        result = self.function(*self.dr.copy(inputs))
        found = [_native.apply("copy", y) for _, y in _named_floats(result, "")]
        if not found:
            raise TypeError("check_gradients() needs a function that returns arrays of floats")
        return found

    def moved(self, which: int, index: int, step: float) -> tuple[float, list[Any]]:
        """The entry after the step and its rounding, and the outputs there in double precision."""
        inputs = self.dr.copy(self.inputs)
        x = self.floats(inputs)[which][1]
        x[index] += step
        return x[index], [self.dr.float64_array_t(y)(self.dr.detach(y)) for y in self.outputs(inputs)]

    def match(self, which: int, index: int, step: float | None, rtol: float, atol: float) -> GradientMatch:
        dr, x = self.dr, self.floats(self.inputs)[which][1]
        # The cube root balances a central difference's truncation against its rounding.
        step = step or _EPSILON[dr.itemsize_v(x)] ** (1 / 3) * max(1.0, abs(x[index]))
        (right, above), (left, below) = self.moved(which, index, step), self.moved(which, index, -step)
        entry = f"{self.names[which]}[{index}]"
        if right == left:
            raise ValueError(f"a step of {step} is too small to change {entry}")
        change = rounding = 0.0
        for high, low, weights in zip(above, below, self.weights, strict=True):
            moved = high != low
            change += dr.sum(dr.select(moved, (high - low) * weights, 0))[0]
            rounding += dr.sum(dr.select(moved, abs(high) * weights, 0))[0] * _EPSILON[dr.itemsize_v(weights)]
        difference = change / (right - left)
        allowed = atol + rtol * abs(difference) + 2 * rounding / (right - left)
        return GradientMatch(entry, self.gradients[which][index], difference, allowed)


def check_gradients(
    function: Callable[..., Any],
    inputs: Any,
    *,
    step: float | None = None,
    rtol: float = 1e-2,
    atol: float = 1e-4,
    entries: int = 256,
    seed: int = 0,
) -> GradientMatch:
    """Compares the reverse-mode gradient of `function(*inputs)` with central differences.

    `inputs` is a list or tuple of PyTrees, or one PyTree. They are left as they are. Each entry of their
    differentiable arrays is checked, or a seeded choice of `entries` if there are more. The error allowed
    is `atol`, plus `rtol` of the difference, plus what the outputs' rounding explains.

    The inputs may instead be arrays of `backlight.kernels`, for a function that launches kernels and returns
    such arrays. Those with `requires_grad` are checked.

    Returns the worst entry, or raises `GradientError` if its error is more than allowed.
    """
    inputs = inputs if isinstance(inputs, list | tuple) else [inputs]
    if any(hasattr(each, "_array_type_") for each in inputs):
        from .kernels._runtime.bridge import as_jit_problem

        function, inputs = as_jit_problem(function, inputs)
    projection = _Projection(function, inputs, seed)
    places = [(which, i) for which, each in enumerate(projection.gradients) for i in range(len(each))]
    if not places or entries < 1:
        raise ValueError("check_gradients() has no entry to check: it needs floats of an `ad` type")
    if len(places) > entries:
        places = projection.random.sample(places, entries)
    worst = max((projection.match(*place, step, rtol, atol) for place in places), key=lambda m: m.excess)
    if worst.excess > 1:
        raise GradientError(worst)
    return worst
