"""Launching a kernel now, or as a command that is kept for later."""

import operator
from collections.abc import Sequence
from typing import Any

from .. import config
from .._types import ArrayType, is_generic
from .array import array
from .checks import check_devices
from .devices import Device, DeviceLike, get_device
from .interop import from_foreign
from .recording import active, submit
from .steps import REVERSE, Step, frozen
from .streams import using


def _shape_of(dim: Any) -> tuple[int, ...]:
    if type(dim) is int and 0 <= dim < 1 << 31:
        return (dim,)
    try:
        shape = tuple(map(operator.index, dim)) if hasattr(dim, "__len__") else (operator.index(dim),)
    except TypeError:
        raise TypeError(f"a launch's dim is an integer or a sequence of them, not {dim!r}") from None
    if not 1 <= len(shape) <= 4 or min(shape) < 0 or max(shape) >= 1 << 31:
        raise ValueError(f"a launch has 1 to 4 sizes, from 0 to 2^31 - 1, not {dim!r}")
    return shape


def _wrap_foreign(kernel: Any, args: list[Any], requires_grad: bool | None = None) -> None:
    """Another library's array may stand for one of ours."""
    for i, (wanted, arg) in enumerate(zip(kernel.types, args, strict=False)):
        if type(wanted) is ArrayType and not isinstance(arg, array):
            args[i] = from_foreign(arg, None if is_generic(wanted.dtype) else wanted.dtype, requires_grad)


def launch(
    kernel: Any,
    dim: Any,
    inputs: Sequence[Any] = (),
    outputs: Sequence[Any] = (),
    adj_inputs: Sequence[Any] = (),
    adj_outputs: Sequence[Any] = (),
    device: DeviceLike = None,
    stream: Any = None,
    adjoint: bool = False,
    record_tape: bool = True,
    record_cmd: bool = False,
    max_blocks: int = 0,
    block_dim: int = 256,
) -> Any:
    """Runs `kernel` once for each index within `dim`, and returns when all are done.

    With `adjoint`, the arrays must hold what the launch found, and are left so. An adjoint that is None or
    left out means the array's own `grad`; any other for an output is left as it is.
    `max_blocks` and `block_dim` change nothing: no kernel can see its block.
    """
    if not hasattr(kernel, "bind"):
        raise RuntimeError(
            f"Error launching kernel, can only launch functions decorated with @wp.kernel: {kernel!r}"
        )
    if stream is not None:
        with using(stream):
            lists = inputs, outputs, adj_inputs, adj_outputs
            return launch(kernel, dim, *lists, stream.device, None, adjoint, record_tape, record_cmd)
    device = get_device(device)
    shape, args = _shape_of(dim), [*inputs, *outputs]
    _wrap_foreign(kernel, args)
    if config.print_launches:
        print(f"kernel: {kernel.key} dim: {dim} inputs: {inputs} outputs: {outputs} device: {device}")
    adjoints = _adjoints(kernel, inputs, outputs, adj_inputs, adj_outputs) if adjoint else []
    if record_cmd:
        check_devices(kernel, kernel.bind(args, shape), device)
        return Launch(kernel, device, adjoint=adjoint)._with(shape, args, adjoints)
    if 0 not in shape:
        _start(
            kernel, shape, args, device, adjoints if adjoint else None, active.tape if record_tape else None
        )
    return None


def _adjoints(kernel: Any, *lists: Sequence[Any]) -> list[Any]:
    inputs, outputs, adj_inputs, adj_outputs = lists
    count = len(inputs) + len(outputs)
    if len(adj_inputs) + len(adj_outputs) == count:
        adjoints = [*adj_inputs, *adj_outputs]
    else:
        adjoints = [*(adj_inputs or [None] * len(inputs)), *(adj_outputs or [None] * len(outputs))]
    if len(adjoints) != count:
        raise RuntimeError(
            f"Error launching kernel '{kernel.key}': {len(adjoints)} adjoints for {count} arguments"
        )
    _wrap_foreign(kernel, adjoints, requires_grad=False)
    return adjoints


def _start(
    kernel: Any,
    shape: tuple[int, ...],
    args: list[Any],
    device: Device,
    adjoints: list[Any] | None,
    tape: Any,
) -> None:
    lasts = tape is not None or active.graph is not None
    is_taped = tape is not None and adjoints is None
    step = Step(kernel, shape, [*map(frozen, args)] if lasts else args, device, is_taped)
    if adjoints is not None:
        submit(lambda: step.derive(REVERSE, adjoints))
        return
    if is_taped and active.graph is not None:
        active.graph.insert(0, step.forget)
    submit(step.run)
    if tape is not None:
        tape._record(step, args + step.arrays())


class Launch:
    """A launch that can be changed and repeated. Arguments that are not set are zero or empty."""

    def __init__(self, kernel: Any, device: DeviceLike = None, *, adjoint: bool = False) -> None:
        self.kernel, self.device, self.adjoint = kernel, get_device(device), adjoint
        self._shape: tuple[int, ...] = (0,)
        self._args: list[Any] = []
        self._adjoints: list[Any] = [None] * len(kernel.names)

    def _with(self, shape: tuple[int, ...], args: list[Any], adjoints: list[Any]) -> "Launch":
        self._shape, self._args, self._adjoints = shape, args, adjoints or self._adjoints
        return self

    def _arguments(self) -> list[Any]:
        return self._args or [None if isinstance(each, ArrayType) else each() for each in self.kernel.types]

    def set_dim(self, dim: Any) -> None:
        self._shape = _shape_of(dim)

    def set_param_at_index(self, index: int, value: Any, adjoint: bool = False) -> None:
        if adjoint:
            self._adjoints[index] = value
            return
        args = self._arguments().copy()
        args[index] = value
        check_devices(self.kernel, self.kernel.bind(args, self._shape), self.device)
        self._args = args

    def set_param_by_name(self, name: str, value: Any, adjoint: bool = False) -> None:
        if name not in self.kernel.names:
            raise ValueError(f"kernel '{self.kernel.key}' has no argument named '{name}'")
        self.set_param_at_index(self.kernel.names.index(name), value, adjoint)

    def set_params(self, values: Sequence[Any]) -> None:
        for index, value in enumerate(values):
            self.set_param_at_index(index, value)

    def launch(self, stream: Any = None) -> None:
        if stream is not None:
            with using(stream):
                self.launch()
        elif 0 not in self._shape:
            adjoints = self._adjoints.copy() if self.adjoint else None
            _start(self.kernel, self._shape, self._arguments(), self.device, adjoints, active.tape)
