"""Fills the modules `scalar`, `llvm`, `cuda` and `auto` with classes, each module when it is first used."""

import sys
import warnings
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from typing import Any

from .. import _cuda
from ._backend_classes import make_classes
from ._classes import array_type
from ._enums import JitBackend, VarType
from ._spec import ELEMENTS, Dynamic, Kind, Spec

__all__ = ["has_backend", "set_backend"]

_FLOATS = (VarType.Float16, VarType.Float32, VarType.Float64)
_SHORTS = (VarType.Int16, VarType.UInt16)
_GRIDS = ((2, 2), (3, 3), (4, 4), (4, 1), (4, 3), (3, 4), (4, 4, 1), (4, 4, 3), (3, 3, 4), (4, 4, 4))
_ALIASES = {"Float32": "Float", "Int32": "Int", "UInt32": "UInt"}


def _shapes(element: VarType) -> Iterator[tuple[Kind, tuple[int, ...]]]:
    yield Kind.FLAT, ()
    yield Kind.TENSOR, ()
    yield from ((Kind.VECTOR, (size,)) for size in (0, 1, 2, 3, 4, Dynamic))
    if element in (*_FLOATS, VarType.Bool):
        yield from ((Kind.VECTOR, dims) for dims in _GRIDS)
    if element in _FLOATS:
        yield from ((Kind.MATRIX, dims) for dims in _GRIDS if dims[0] == dims[1])
        yield Kind.QUATERNION, (4,)
    if element in (VarType.Float32, VarType.Float64):
        yield Kind.COMPLEX, (2,)


@cache
def _warn_if_no_card() -> None:
    if reason := _cuda.why_unavailable():
        warnings.warn(f"the types of `cuda` run on the CPU: {reason}", stacklevel=5)


def _fill(name: str, backend: JitBackend, diff: bool) -> None:
    if backend is JitBackend.CUDA:
        _warn_if_no_card()
    module = sys.modules[name]
    specs = [
        Spec(kind, dims, element, backend, diff)
        for element in ELEMENTS
        if element not in _SHORTS
        for kind, dims in _shapes(element)
    ]
    members = {spec.name(): array_type(spec) for spec in specs}
    members |= {alias: members[target] for alias, target in _ALIASES.items()}
    if backend is JitBackend.Invalid:
        members |= {"Int16": int, "UInt16": int}
    vars(module).update(members)
    members |= make_classes(name)
    vars(module).update(members, __all__=list(members))


def _is_member(attribute: str) -> bool:
    return attribute == "__all__" or attribute[:1].isupper()


def _hooks(name: str, fill: Callable[[], None]) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    members = vars(sys.modules[name])

    def find(attribute: str) -> Any:
        if attribute == "ad" and "__path__" in members:
            return import_module(name + ".ad")
        if _is_member(attribute) and "__all__" not in members:
            fill()
        if attribute not in members:
            raise AttributeError(f"module {name!r} has no attribute {attribute!r}")
        return members[attribute]

    return find, lambda: sorted({*find("__all__"), *members})


def backend_module(name: str, backend: JitBackend) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """The `__getattr__` and `__dir__` of a back end's module."""
    return _hooks(name, lambda: _fill(name, backend, name.endswith(".ad")))


_automatic = "llvm"


def auto_module(name: str) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """The same for `auto`, which borrows the classes of another."""

    def fill() -> None:
        ad = ".ad" if name.endswith(".ad") and _automatic != "scalar" else ""
        source = import_module(f"{__package__}.{_automatic}{ad}")
        members = {member: getattr(source, member) for member in source.__all__}
        vars(sys.modules[name]).update(members, __all__=list(members))

    return _hooks(name, fill)


def set_backend(backend: str | JitBackend, /) -> None:
    """Makes `auto` and `auto.ad` stand for "llvm", "cuda" or "scalar"."""
    global _automatic
    name = backend if isinstance(backend, str) else backend.name.lower().replace("invalid", "scalar")
    if name not in ("llvm", "cuda", "scalar"):
        raise ValueError(f"the back end {name!r} is not supported: choose 'llvm', 'cuda' or 'scalar'")
    _automatic = name
    for suffix in ("auto", "auto.ad"):
        members = vars(import_module(f"{__package__}.{suffix}"))
        for member in members.pop("__all__", ()):
            del members[member]


def has_backend(backend: JitBackend, /) -> bool:
    """Whether kernels can run there. Without a card, the types of `cuda` run on the CPU."""
    return backend is JitBackend.LLVM or (backend is JitBackend.CUDA and _cuda.available())
