"""Applying a function to each element of arrays, by a kernel that is made for it."""

import builtins
import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ._builtins import Builtin
from ._language.arrays import ZERO, Array
from ._language.functions import Definition, Function
from ._language.kernels import Kernel
from ._language.objects import describe
from ._language.program import Program, Variant, program
from ._language.references import Reference
from ._language.statements import run
from ._runtime.creation import empty
from ._runtime.launching import launch
from ._types import ArrayType, Type, name_of, type_of
from ._value import Value, scalar


class Operand(NamedTuple):
    type: Type
    varies: tuple[bool, ...] = ()  # for each axis of an array: whether it is not broadcast


def _call(function, elements):  # type: ignore[no-untyped-def]
    return function(*elements)


_CALL = Definition(_call, untyped=True)


def _apply(function: Function | Builtin, elements: Sequence[Value]) -> tuple[Value, ...]:
    result = run(_CALL, {"function": function, "elements": tuple(elements)})
    results = result if isinstance(result, tuple) else (result,)
    if not all(isinstance(each, Value) for each in results):
        raise TypeError("The function that is mapped gives no value")
    return results


def _result_types(function: Function | Builtin, operands: Sequence[Operand]) -> tuple[Type, ...]:
    with Program(Variant((), 1, debug=False), {}) as scratch:
        types = [each.type.dtype if each.varies else each.type for each in operands]
        elements = [Value(type_, builtins.map(scratch.parameter, type_._layout_.kinds)) for type_ in types]
        if isinstance(function, Function) and not function.resolve(elements, {}):
            raise TypeError(f"No overload of '{function.key}' takes {describe(tuple(elements))}")
        return tuple(result.type for result in _apply(function, elements))


def _kernel(
    function: Function | Builtin, operands: Sequence[Operand], outputs: Sequence[ArrayType]
) -> Kernel:
    def element(operand: Operand, value: Value, index: Sequence[Value]) -> Value:
        if not operand.varies:
            return value
        own = zip(index[-len(operand.varies) :], operand.varies, strict=True)
        return Array.of(value).read(*[k if varies else scalar(ZERO) for k, varies in own])

    def thread(variables: dict[str, Any]) -> None:
        values = list(variables.values())
        index = [scalar(reg) for reg in reversed(program().coordinates[: outputs[0].ndim])]
        results = _apply(function, [element(*pair, index) for pair in zip(operands, values, strict=False)])
        for out, result in zip(values[len(operands) :], results, strict=True):
            Reference.to(Array.of(out).element(index), result.type).write(result)

    types = {f"input{k}": each.type for k, each in enumerate(operands)}
    return Kernel.written_by(
        thread, f"map_{function.key}", types | {f"output{k}": t for k, t in enumerate(outputs)}
    )


# A plain function may see other outer values the next time, so what is made for one is not kept.
_kept_result_types = functools.lru_cache(256)(_result_types)
_kept_kernel = functools.lru_cache(256)(_kernel)


def map(
    func: Any,
    *inputs: Any,
    out: Any = None,
    return_kernel: bool = False,
    block_dim: int = 256,
    device: Any = None,
) -> Any:
    """Gives an array, or a list of them if `func` has several results. The inputs broadcast as in NumPy."""
    arrays = [each for each in inputs if isinstance(type_of(each), ArrayType)]
    if not arrays:
        raise ValueError("map needs an array among its inputs")
    shape = functools.reduce(_broadcast, [each.shape for each in arrays])
    operands = tuple(_operand(each, shape) for each in inputs)
    is_kept = isinstance(func, Function | Builtin)
    function = func if is_kept else Function(func, untyped=True)
    dtypes = (_kept_result_types if is_kept else _result_types)(function, operands)
    device = arrays[0].device if device is None else device
    if out is None:
        wanted = any(getattr(each, "requires_grad", False) for each in arrays)
        outputs = [empty(shape, dtype, device=device, requires_grad=wanted) for dtype in dtypes]
    else:
        outputs = _checked_outputs(out, shape, dtypes)
    kernel = (_kept_kernel if is_kept else _kernel)(
        function, operands, tuple(each._array_type_ for each in outputs)
    )
    if return_kernel:
        return kernel
    launch(kernel, shape, inputs, outputs, device=device)
    return outputs[0] if len(outputs) == 1 else outputs


def _broadcast(a: tuple[int, ...], b: tuple[int, ...]) -> tuple[int, ...]:
    try:
        return np.broadcast_shapes(a, b)
    except ValueError:
        raise ValueError(f"The shapes {a} and {b} do not broadcast") from None


def _operand(value: Any, shape: tuple[int, ...]) -> Operand:
    type_ = type_of(value)
    if type_ is None:
        raise TypeError(f"map takes arrays and values of kernels' types, not {type(value).__name__}")
    if not isinstance(type_, ArrayType):
        return Operand(type_)
    return Operand(
        type_, tuple(own == whole for own, whole in zip(value.shape, shape[-type_.ndim :], strict=True))
    )


def _checked_outputs(out: Any, shape: tuple[int, ...], dtypes: Sequence[Type]) -> list[Any]:
    outputs = list(out) if isinstance(out, list | tuple) else [out]
    found = [(getattr(each, "shape", None), getattr(each, "dtype", None)) for each in outputs]
    if found != [(shape, dtype) for dtype in dtypes]:
        names = ", ".join(builtins.map(name_of, dtypes))
        raise TypeError(f"`out` must have an array of shape {shape} for each of these types: {names}")
    return outputs
