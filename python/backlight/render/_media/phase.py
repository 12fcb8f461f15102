"""Phase functions: `src/plugins/interfaces/phase.h` as Mitsuba's classes."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from ... import jit as dr
from .._calls import Pointers, Reader, call, pack_spectrum
from .._core.stokes import depolarizer
from .._materials.entries import missing, overrides
from .._objects import Object, Properties, sync
from .._types import types
from .records import PhaseFunctionContext, pack_speck, read_speck


class _Methods:
    """Of one phase function, or an array of them. Directions are in the world, and leave the point."""

    __slots__ = ()

    def _call(self, name: str, ctx: Any, mi: Any, *args: Any, active: Any) -> Reader:
        return call(
            "phase." + name, pack_speck(mi, ctx), *args, on=self, active=active, wavelengths=mi.wavelengths
        )

    def sample(
        self, ctx: Any, mi: Any, sample1: Any, sample2: Any, active: Any = True
    ) -> tuple[Any, Any, Any]:
        """A direction, its value over its pdf, and that pdf."""
        r = self._call("sample", ctx, mi, sample1, types.Point2f(sample2), active=active)
        return r.vector(types.Vector3f), depolarizer(r.spectrum()), r.float()

    def eval_pdf(self, ctx: Any, mi: Any, wo: Any, active: Any = True) -> tuple[Any, Any]:
        r = self._call("eval", ctx, mi, types.Vector3f(wo), active=active)
        return depolarizer(r.spectrum()), r.float()

    def projected_area(self, mi: Any, active: Any = True) -> Any:
        """Of microflakes, seen along `mi.wi`. It scales a medium's extinction."""
        return self._call("projected_area", None, mi, active=active).float()


class PhaseFunction(_Methods, Object):
    """A subclass has `sample` and `eval_pdf`, and sets `m_flags`. One of flakes has a `projected_area`."""

    _kind = "phase"

    def __init__(self, props: Properties | None = None) -> None:
        super().__init__(props)
        self.m_flags: int = 0
        self.m_components: list[int] = []

    def __getattr__(self, name: str) -> Any:
        if name not in ("m_flags", "m_components") or self._is_plugin():
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        return self._parts()[name == "m_components"]

    def _parts(self) -> tuple[int, list[int]]:
        if self._is_plugin():
            return int(self.m_flags), [*map(int, self.m_components or [self.m_flags])]
        sync()
        about = self._about()
        return about.flags, [*about.components]

    def flags(self, index: int | None = None, active: Any = True) -> int:
        """Of all its components, or of one."""
        flags, components = self._parts()
        return flags if index is None else components[index]

    def component_count(self, active: Any = True) -> int:
        return len(self._parts()[1])

    def max_projected_area(self) -> Any:
        """1, as in Mitsuba, even where flakes cover more."""
        return types.Float(1)

    def _call(self, name: str, ctx: Any, mi: Any, *args: Any, active: Any) -> Reader:
        if self._is_plugin():
            raise missing(self, {"eval": "eval_pdf"}.get(name, name))
        return super()._call(name, ctx, mi, *args, active=active)

    def projected_area(self, mi: Any, active: Any = True) -> Any:
        return types.Float(1) if self._is_plugin() else super().projected_area(mi, active)

    def _traced(self) -> Mapping[str, Any]:
        methods = {"eval": partial(trace_eval, self), "sample": partial(trace_sample, self)}
        if overrides(self, PhaseFunction, "projected_area"):
            methods["projected_area"] = partial(_trace_area, self)
        return methods

    def _settle(self) -> None:
        super()._settle()
        self._set_traits(*self._parts())


class PhaseFunctionPtr(_Methods, Pointers):
    __slots__ = ()
    kind = "phase"

    def flags(self, active: Any = True) -> Any:
        return self._flags() & self.types.Bool(active)

    def _each(self, cls: Any, method: str) -> Any:
        places, phases = self.instances()
        result = dr.zeros(cls, len(places))
        for place, phase in enumerate(phases):
            result = dr.select(places == place, cls(getattr(phase, method)()), result)
        return result

    def component_count(self, active: Any = True) -> Any:
        return self._each(self.types.UInt32, "component_count") & self.types.Bool(active)

    def max_projected_area(self) -> Any:
        return self._each(self.types.Float, "max_projected_area")


def _in_context(run: Callable[[Any], tuple[Any, ...]], phase: Any, only: Any) -> tuple[Any, ...]:
    """A plugin expects a plain number for its component, so it is traced for each."""
    results = run(PhaseFunctionContext())
    for component in range(phase.component_count()) if phase.component_count() > 1 else ():
        ctx = PhaseFunctionContext()
        ctx.component = component
        pairs = zip(run(ctx), results, strict=True)
        results = tuple(dr.select(only == component + 1, this, that) for this, that in pairs)
    return results


def trace_eval(phase: Any, r: Reader) -> tuple[Any, ...]:
    (mei, only), wo = read_speck(r), r.vector(types.Vector3f)

    def run(ctx: Any) -> tuple[Any, ...]:
        value, pdf = phase.eval_pdf(ctx, types.MediumInteraction3f(mei), types.Vector3f(wo), types.Bool(True))
        return *pack_spectrum(value), types.Float(pdf)

    return _in_context(run, phase, only)


def trace_sample(phase: Any, r: Reader) -> tuple[Any, ...]:
    (mei, only), one, two = read_speck(r), r.float(), r.vector(types.Point2f)

    def run(ctx: Any) -> tuple[Any, ...]:
        copies = types.MediumInteraction3f(mei), types.Float(one), types.Point2f(two)
        wo, weight, pdf = phase.sample(ctx, *copies, types.Bool(True))
        return types.Vector3f(wo), *pack_spectrum(weight), types.Float(pdf)

    return _in_context(run, phase, only)


def _trace_area(phase: Any, r: Reader) -> Any:
    return types.Float(phase.projected_area(read_speck(r)[0], types.Bool(True)))
