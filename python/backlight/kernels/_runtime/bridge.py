"""Between the arrays of kernels and those of `backlight.jit` and the renderer, with gradients either way.

Values are copied as they cross, since pending work must see them as they were.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ... import jit
from ...jit.llvm import ad
from .._types import Type, canonical, vector
from . import elements
from .array import array
from .copying import write
from .creation import clone
from .recording import active, listening
from .tape import Rule, Tape

Function = Callable[..., Any]

_TENSORS = {
    "float16": ad.TensorXf16, "float32": ad.TensorXf, "float64": ad.TensorXf64, "bool": ad.TensorXb,
    "int8": ad.TensorXi8, "int32": ad.TensorXi, "int64": ad.TensorXi64,
    "uint8": ad.TensorXu8, "uint32": ad.TensorXu, "uint64": ad.TensorXu64,
}  # fmt: skip


def to_jit(source: array) -> Any:
    """A tensor of the same values, whose last axes are the components. No gradient follows it."""
    data = source.numpy()
    if data.dtype.name not in _TENSORS:
        raise TypeError(f"backlight.jit has no tensor for {source!r}")
    return _TENSORS[data.dtype.name](data)


def from_jit(source: Any, dtype: Type = None, requires_grad: bool = False) -> array:
    """An array of the same values. Vectors of N lanes become N vectors. No gradient follows it."""
    data = _lanes_first(source)
    if dtype is None and _is_nested(source) and data.ndim == 2:
        dtype = vector(data.shape[1], elements.scalar_for(data.dtype))
    return array(data, Any if dtype is None else canonical(dtype), requires_grad=requires_grad)


def _is_nested(value: Any) -> bool:
    return not jit.is_tensor_v(value) and bool(jit.depth_v(value) > 1)


def _lanes_first(value: Any) -> elements.Data:
    data = np.array(value)
    return np.moveaxis(data, -1, 0) if _is_nested(value) else data


def _like(model: Any, values: array) -> Any:
    """The reverse of `from_jit`."""
    if jit.is_tensor_v(model):
        return type(model)(values.numpy().reshape(model.shape))
    data = values.numpy().reshape(-1, *model.shape[:-1])
    return type(model)(np.moveaxis(data, 0, -1))


def _each(result: Any) -> list[Any]:
    return list(result) if isinstance(result, tuple | list) else [result]


def _same_form(result: Any, parts: list[Any]) -> Any:
    return type(result)(parts) if isinstance(result, tuple | list) else parts[0]


# --- Kernels within array code ---


def as_jit(function: Function, /, dtypes: tuple[Type, ...] = ()) -> Function:
    """Makes a function that launches kernels into a differentiable operation on `backlight.jit` arrays.

    Arguments that are such arrays reach it as `from_jit` gives them, with the leading `dtypes` if any.
    It returns an array or a tuple of them, and those come back as tensors.
    """

    @functools.wraps(function)
    def wrapped(*args: Any) -> Any:
        return jit.custom(_Launches, *args, call=(function, dtypes))

    return wrapped


class _Launches(jit.CustomOp):
    def eval(self, *args: Any, call: tuple[Function, tuple[Type, ...]]) -> Any:
        function, dtypes = call
        self.models = {i: arg for i, arg in enumerate(args) if jit.is_jit_v(arg)}
        given = {
            i: from_jit(arg, dtypes[i] if i < len(dtypes) else None, jit.is_float_v(arg))
            for i, arg in self.models.items()
        }
        self.inputs = {i: each for i, each in given.items() if each.requires_grad}
        self.tape = Tape()
        with listening(self.tape):
            self.result = function(*(given.get(i, arg) for i, arg in enumerate(args)))
        _check_results(_each(self.result))
        return _same_form(self.result, [*map(to_jit, _each(self.result))])

    def backward(self) -> None:
        """Arrays that the function only reads, besides its arguments, go on adding up their gradients."""
        with listening():
            for each in [*self.inputs.values(), *_each(self.result), *self.tape._written()]:
                if each.requires_grad:
                    each.grad.zero_()
            for each, seed in zip(_each(self.result), _each(self.grad_out()), strict=True):
                if each.requires_grad:
                    _add(each.grad, seed)
            self.tape.backward()
        for i, each in self.inputs.items():
            self.set_grad_in(i, _like(self.models[i], each.grad))

    def forward(self) -> None:
        with listening():
            self.tape.forward(
                {each: from_jit(self.grad_in(i), each.dtype) for i, each in self.inputs.items()}
            )
        tangents = [each.grad or array(None, each.dtype, each.shape) for each in _each(self.result)]
        self.set_grad_out(_same_form(self.result, [*map(to_jit, tangents)]))


def _check_results(results: list[Any]) -> None:
    for each in results:
        if not isinstance(each, array):
            raise TypeError(f"the function must return an array or a tuple of them, not {each!r}")
        if each._data.dtype.kind == "f" and not each.requires_grad:
            raise ValueError(f"the result {each!r} would lose its gradient: give it requires_grad=True")


def _add(gradient: array, more: Any) -> None:
    write(gradient, gradient._data + _lanes_first(more).reshape(gradient._data.shape))


def as_jit_problem(function: Function, inputs: Sequence[Any]) -> tuple[Function, list[Any]]:
    """For `check_gradients`. Arrays without a gradient are cloned for each call, which may write to them."""
    dtypes = tuple(getattr(each, "dtype", None) for each in inputs)

    def fixed(own: Any) -> Any:
        return clone(own) if isinstance(own, array) else own

    def on_clones(*args: Any) -> Any:
        return function(*(fixed(own) if arg is None else arg for own, arg in zip(inputs, args, strict=True)))

    varying = [to_jit(each) if isinstance(each, array) and each.requires_grad else None for each in inputs]
    return as_jit(on_clones, dtypes), varying


# --- Array code among kernels ---


def as_launch(function: Function, /) -> Function:
    """Makes a function of `backlight.jit` arrays, such as one that renders, into a step that a tape records.

    Arguments that are arrays of kernels reach it as tensors. It returns an array or a tuple of them, and
    those come back as `from_jit` gives them.
    """

    @functools.wraps(function)
    def wrapped(*args: Any) -> Any:
        _refuse_capture()
        tape = active.tape
        twins = {arg: to_jit(arg) for arg in args if isinstance(arg, array)}
        varying = [(each, twin) for each, twin in twins.items() if each.requires_grad]
        if tape is not None:
            jit.enable_grad([twin for _, twin in varying])
        with listening():  # the function gets copies, so that its assignments leave the twins alone
            result = function(*(jit.copy(twins[arg]) if isinstance(arg, array) else arg for arg in args))
        outputs = [(from_jit(y, None, tape is not None and jit.is_float_v(y)), y) for y in _each(result)]
        if tape is not None:
            crossing = _Crossing(varying, [(a, y) for a, y in outputs if a.requires_grad])
            tape._record(crossing, [a for a, _ in crossing.inputs + crossing.outputs])
        return _same_form(result, [a for a, _ in outputs])

    return wrapped


def _refuse_capture() -> None:
    if active.graph is not None:
        raise NotImplementedError("array code cannot be captured in a graph")


class _Crossing(Rule):
    """Each list pairs an array of kernels with its twin. The twins' own tape is kept for further passes."""

    def __init__(self, inputs: list[tuple[array, Any]], outputs: list[tuple[array, Any]]) -> None:
        self.inputs, self.outputs = inputs, outputs

    def backward(self) -> None:
        self._carry(self.outputs, self.inputs, jit.ADMode.Backward)
        for each, _ in self.outputs:
            if not each.retain_grad:
                each.grad.zero_()

    def forward(self) -> None:
        self._carry(self.inputs, self.outputs, jit.ADMode.Forward)

    @staticmethod
    def _carry(sources: list[tuple[array, Any]], targets: list[tuple[array, Any]], mode: Any) -> None:
        _refuse_capture()
        jit.clear_grad([twin for _, twin in sources + targets])
        for each, twin in sources:
            if jit.grad_enabled(twin):
                jit.accum_grad(twin, _like(twin, each.grad))
                jit.enqueue(mode, twin)
        with listening():
            jit.traverse(mode, jit.ADFlag.ClearInterior)
        for each, twin in targets:
            _add(each.grad, jit.grad(twin))
