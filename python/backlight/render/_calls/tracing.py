"""The methods of a plugin written in Python, traced for a kernel."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from ... import _native
from ... import jit as dr
from .._types import types
from .._variants import variant, variant_context
from .reader import Reader, flatten

Adapter = Callable[[Reader], Any]


def _as_array(value: Any) -> Any:
    if isinstance(value, _native.Flat):
        return types.Float(value) if dr.is_float_v(value) else value
    kind = types.Bool if isinstance(value, bool) else types.UInt32 if isinstance(value, int) else types.Float
    return kind(value)


class _Arguments(Reader):
    def __init__(self, tracer: Any) -> None:
        super().__init__(partial(_native.trace_argument, tracer), types.family)
        self._tracer = tracer

    def wavelengths(self) -> Any:
        if types.spectral and not self._nm:
            self._nm = [_native.trace_wavelength(self._tracer, types.Float32) for _ in range(4)]
        return super().wavelengths()


def trace_methods(methods: Mapping[str, Adapter], tracer: Any) -> None:
    """Runs each adapter on symbolic arguments. `tracer` is what the library hands to a foreign object."""
    if not types.jit:
        # It renders in lanes all the same, so it must not branch on its arguments with a plain `if`.
        with variant_context(str(variant() or "scalar_rgb").replace("scalar", "llvm")):
            return trace_methods(methods, tracer)
    for name, adapter in methods.items():
        _native.trace_begin(tracer, name)
        results = adapter(_Arguments(tracer))
        _native.trace_end(tracer, [_as_array(each) for each in flatten(results, [])])
