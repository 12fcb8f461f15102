"""Makes the concrete array classes, each when it is first asked for."""

import threading
from functools import partial
from typing import Any

from .. import _cuda, _native
from ._base import ArrayBase, Flat, Nested, base_of
from ._enums import JitBackend, VarType
from ._rounding import stored
from ._spec import ELEMENTS, SPECIAL, Kind, Spec

__all__: list[str] = []

_classes: dict[Spec, Any] = {}
_unfinished: dict[Spec, Any] = {}
_lock = threading.RLock()


def array_type(spec: Spec) -> Any:
    """The one class of this description. Without axes, a scalar type is Python's own number."""
    cls = _classes.get(spec)
    if cls is not None:
        return cls
    with _lock:
        return _classes.get(spec) or _unfinished.get(spec) or _create(spec)


def retyped(cls: type[ArrayBase], element: VarType) -> Any:
    """The class that is like `cls` but for its entries."""
    return cls if cls._spec.type is element else array_type(cls._spec._replace(type=element))


def _create(spec: Spec) -> Any:
    if spec.kind is Kind.FLAT and not spec.jit:
        return ELEMENTS[spec.type].python
    members = {"__slots__": (), "__module__": spec.module(), "__meta__": spec.meta(), "_spec": spec}
    # A class may be its own mask or flat class, but other threads must not see it before it is linked.
    cls = _unfinished[spec] = type(spec.name(), (base_of(spec),), members)
    _link(cls, spec)
    _classes[spec] = _unfinished.pop(spec)
    return cls


def _link(cls: Any, spec: Spec) -> None:
    plain = spec.with_dims(spec.dims) if spec.kind in SPECIAL else spec
    cls._flat = array_type(spec.flat())
    cls._mask = array_type(plain._replace(type=VarType.Bool))
    cls._value = ELEMENTS[spec.type].python
    if issubclass(cls, Flat):
        on_card = spec.backend is JitBackend.CUDA and _cuda.available()
        _native.register(cls, ELEMENTS[spec.type].dtype, spec.diff, cls._mask, on_card)
    elif issubclass(cls, Nested):
        cls._value = array_type(spec.with_dims(spec.dims[1:]))
        cls._item = cls._value if len(spec.shape) > 1 else staticmethod(partial(stored, spec.type))
