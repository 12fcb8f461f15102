"""Our side of a wrapped call, whichever the other framework is."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

from .. import _native
from . import _tree
from ._base import ArrayBase, Flat, Tensor
from ._classes import array_type
from ._enums import JitBackend, VarType
from ._import import import_flat, is_on_card
from ._spec import ELEMENTS, Kind, Spec
from ._traverse import resume_grad

__all__: list[str] = []

_TYPES = {element.dtype: vartype for vartype, element in ELEMENTS.items()}
_CLEAR_GRADIENTS = _native.GRAD_CLEAR_INPUT | _native.GRAD_CLEAR_INTERIOR


class Outline:
    """A PyTree without its arrays, which it must not keep alive."""

    def __init__(self, tree: Any, is_array: Callable[[Any], bool], found: list[Any]) -> None:
        self._node, self._position = tree, None
        self._members: dict[Any, Outline] = {}
        if is_array(tree):
            self._node, self._position = None, len(found)
            found.append(tree)
        elif members := _tree.children(tree):
            before = len(found)
            outlines = {key: Outline(member, is_array, found) for key, member in members.items()}
            if len(found) > before:
                # `rebuild` looks only at the class of what it is given.
                base: Any = next((b for b in (tuple, list, dict) if isinstance(tree, b)), object)
                self._node, self._members = base.__new__(type(tree)), outlines

    def fill(self, arrays: Sequence[Any]) -> Any:
        if self._position is not None:
            return arrays[self._position]
        if not self._members:
            return self._node
        return _tree.rebuild(self._node, {key: member.fill(arrays) for key, member in self._members.items()})


def split(tree: Any, is_array: Callable[[Any], bool]) -> tuple[Outline, list[Any]]:
    found: list[Any] = []
    return Outline(tree, is_array, found), found


def split_ours(tree: Any) -> tuple[Outline, list[Tensor]]:
    """The arrays come out as fresh tensors, still attached."""
    outline, arrays = split(tree, lambda node: isinstance(node, ArrayBase))
    return outline, [array_type(x._spec._replace(kind=Kind.TENSOR, dims=()))(x) for x in arrays]


def _tensor_from(value: Any, backend: JitBackend) -> Tensor:
    dtype = str(value.dtype).removeprefix("torch.")
    if dtype not in _TYPES:
        raise TypeError(f"wrap() cannot pass a tensor of {dtype}")
    cls: type[Tensor] = array_type(Spec(Kind.TENSOR, (), _TYPES[dtype], backend, True))
    return cls._of(*import_flat(cls._flat, value))


class _Port:
    """What turns a gradient from one framework's into the other's. It holds no value and no node."""

    def __init__(self, tensor: Tensor) -> None:
        self.cls, self.shape = type(tensor), tensor.shape

    def read(self, node: Flat | None) -> Tensor | None:
        if node is None or not _native.grad_present(node):
            return None
        return self.cls._of(_native.cast(self.cls._flat, _native.grad_get(node)), self.shape)

    def add(self, node: Flat | None, gradient: Any) -> None:
        if node is not None and gradient is not None:
            _native.grad_add(node, import_flat(type(node), gradient)[0])


class ForeignCall(Protocol):
    """A call in the other framework. Gradients go in as ours and come out as theirs; None is zero."""

    outline: Outline
    outputs: list[Any]
    captures: bool
    """Whether the outputs depend on variables of that framework's own, which want gradients too."""

    def forward(self, tangents: list[Tensor | None]) -> Sequence[Any]: ...
    def backward(self, seeds: list[Tensor | None]) -> Sequence[Any]: ...


def _attached(tensor: Tensor) -> Flat | None:
    return tensor._array if _native.grad_enabled(tensor._array) else None


def call_foreign(start: Callable[[Outline, list[Tensor], list[bool]], ForeignCall], arguments: Any) -> Any:
    """`start(outline, detached inputs, which were attached)` makes the call. Its outputs join our tape."""
    outline, inputs = split_ours(arguments)
    nodes = [_attached(tensor) for tensor in inputs]
    values = [tensor._of(_native.grad_detach(tensor._array), tensor.shape) for tensor in inputs]
    call = start(outline, values, [node is not None for node in nodes])
    backend = next((tensor._spec.backend for tensor in inputs if tensor._spec.jit), JitBackend.LLVM)
    outputs = [_tensor_from(value, backend) for value in call.outputs]
    if call.captures:
        nodes.append(_anchor(backend))
    in_ports, out_ports = [*map(_Port, inputs)], [*map(_Port, outputs)]

    def differentiate(mode: int, in_nodes: list[Any], out_nodes: list[Any]) -> None:
        sides = [[*zip(in_ports, in_nodes, strict=False)], [*zip(out_ports, out_nodes, strict=True)]]
        sources, targets = sides if mode == _native.GRAD_FORWARD else sides[::-1]
        run = call.forward if mode == _native.GRAD_FORWARD else call.backward
        gradients = run([port.read(node) for port, node in sources])
        for (port, node), gradient in zip(targets, gradients, strict=True):
            port.add(node, gradient)

    _native.grad_attach_custom([tensor._array for tensor in outputs], nodes, differentiate)
    return call.outline.fill(outputs)


def _anchor(backend: JitBackend) -> Flat:
    """An attached array that stands for the other framework's variables, so that gradients reach them."""
    anchor: Flat = array_type(Spec(Kind.FLAT, (), VarType.Float32, backend, True))(0)
    _native.grad_enable(anchor)
    return anchor


class OurCall:
    """A call of a function of ours for another framework, which may differentiate it any number of times.
    Gradients go in as theirs and come out as ours; None is zero."""

    def __init__(
        self, function: Callable[..., Any], outline: Outline, values: Sequence[Any], wanted: Sequence[bool]
    ) -> None:
        backend = JitBackend.CUDA if any(map(is_on_card, values)) else JitBackend.LLVM
        self.inputs = [_tensor_from(value, backend) for value in values]
        with resume_grad(when=any(wanted)):
            for tensor, attach in zip(self.inputs, wanted, strict=True):
                if attach:
                    _native.grad_enable(tensor._array)
            # The function gets copies, which it may assign to.
            args, kwargs = outline.fill([type(tensor)(tensor) for tensor in self.inputs])
            self.outline, results = split_ours(function(*args, **kwargs))
            # A node for each output, since one may be an input or feed another.
            self.outputs = [x._of(_native.apply("copy", x._array), x.shape) for x in results]

    def forward(self, tangents: Sequence[Any]) -> list[Tensor | None]:
        return self._send(_native.GRAD_FORWARD, self.inputs, tangents, self.outputs)

    def backward(self, seeds: Sequence[Any]) -> list[Tensor | None]:
        return self._send(_native.GRAD_BACKWARD, self.outputs, seeds, self.inputs)

    @staticmethod
    def _send(
        mode: int, sources: list[Tensor], gradients: Sequence[Any], targets: list[Tensor]
    ) -> list[Tensor | None]:
        with resume_grad():
            for source, gradient in zip(sources, gradients, strict=True):
                _Port(source).add(_attached(source), gradient)
            for source in sources:
                _native.grad_enqueue(mode, source._array)
            _native.grad_traverse(mode, _CLEAR_GRADIENTS)
            found = [_Port(target).read(_attached(target)) for target in targets]
            for tensor in (*sources, *targets):
                _native.grad_clear(tensor._array)
        return found
