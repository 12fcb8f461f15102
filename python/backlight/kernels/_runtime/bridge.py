"""Between the arrays of kernels and those of `backlight.jit` and the renderer, with gradients either way.

Values stay on their device, but are copied as they cross, since pending work must see them as
they were.
"""

import functools
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any

import numpy as np

from ... import jit
from ..._cuda import DLPACK_CUDA
from .._types import Type, canonical, vector
from . import elements, exchange, remote
from .array import array
from .copying import write
from .creation import clone
from .devices import CPU
from .recording import active, listening
from .tape import Rule, Tape
from .transfers import gathered

Function = Callable[..., Any]

_TENSORS = {
    "float16": "TensorXf16", "float32": "TensorXf", "float64": "TensorXf64", "bool": "TensorXb",
    "int8": "TensorXi8", "int32": "TensorXi", "int64": "TensorXi64",
    "uint8": "TensorXu8", "uint32": "TensorXu", "uint64": "TensorXu64",
}  # fmt: skip


def _offered(data: Any) -> Any:
    return exchange.Lent(data) if isinstance(data, remote.Remote) else data


def _data_of(source: Any) -> Any:
    """Contiguous, if it is on the card."""
    if source.device is CPU:
        return source.numpy()
    return (source if source.is_contiguous else gathered(source))._data


def to_jit(source: array) -> Any:
    """A tensor of the same values, whose last axes are the components. No gradient follows it."""
    data = _data_of(source)
    if data.dtype.name not in _TENSORS:
        raise TypeError(f"backlight.jit has no tensor for {source!r}")
    types = import_module(f"{jit.__name__}.{'llvm' if source.device is CPU else 'cuda'}.ad")
    return getattr(types, _TENSORS[data.dtype.name])(_offered(data))


def from_jit(source: Any, dtype: Type = None, requires_grad: bool = False) -> array:
    """An array of the same values. Vectors of N lanes become N vectors. No gradient follows it."""
    data = _lanes_first(source)
    if dtype is None and _is_nested(source) and data.ndim == 2:
        dtype = vector(data.shape[1], elements.scalar_for(data.dtype))
    device = data.device if isinstance(data, remote.Remote) else CPU
    return array(data, Any if dtype is None else canonical(dtype), device=device, requires_grad=requires_grad)


def shaped_like(model: Any, value: Any) -> array:
    """An array of `backlight.jit` with the model's type, shape and device. Only for reading."""
    return array(_lanes_first(value), model.dtype, model.shape, device=model.device, copy=False)


def _is_nested(value: Any) -> bool:
    return not jit.is_tensor_v(value) and bool(jit.depth_v(value) > 1)


def _lanes_first(value: Any) -> Any:
    kind, ordinal = value.__dlpack_device__() if jit.is_jit_v(value) else (None, 0)
    data: Any
    if kind == DLPACK_CUDA:
        data = exchange.from_capsule(exchange.capsule_from(value, ordinal), ordinal)
    else:
        data = np.array(value)
    return remote.viewed(data, lambda own: np.moveaxis(own, -1, 0)) if _is_nested(value) else data


def _like(model: Any, values: array) -> Any:
    """The reverse of `from_jit`."""

    def arranged(data: elements.Data) -> elements.Data:
        if jit.is_tensor_v(model):
            return data.reshape(model.shape)
        return np.moveaxis(data.reshape(-1, *model.shape[:-1]), 0, -1)

    return type(model)(_offered(remote.viewed(_data_of(values), arranged)))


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
        tangents = [each.grad or each._zeros_alike() for each in _each(self.result)]
        self.set_grad_out(_same_form(self.result, [*map(to_jit, tangents)]))


def _check_results(results: list[Any]) -> None:
    for each in results:
        if not isinstance(each, array):
            raise TypeError(f"the function must return an array or a tuple of them, not {each!r}")
        if each._data.dtype.kind == "f" and not each.requires_grad:
            raise ValueError(f"the result {each!r} would lose its gradient: give it requires_grad=True")


def _add(gradient: array, more: Any) -> None:
    addend = shaped_like(gradient, more)
    if gradient.device is CPU:
        write(gradient, gradient._data + addend._data)
    else:
        with listening():
            gradient += addend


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
