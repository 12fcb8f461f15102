"""A BSDF written in Python, as the methods of `src/plugins/interfaces/bsdf.h`.

Its code expects a plain `BSDFContext`, where a kernel has a `bl_lobes` of run-time numbers. So it is traced
for each context that it may meet, and those numbers, which in a picture are constants, choose the result.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any

from ... import jit as dr
from .._calls import Reader, pack_mueller, pack_spectrum
from .._core.flags import BSDFFlags, TransportMode
from .._core.packing import Lobes, read_hit
from .._core.records import EVERY_COMPONENT, BSDFContext
from .._core.stokes import unpolarized_spectrum
from .._types import types

OPTIONAL = {
    "albedo": "eval_diffuse_reflectance",
    "transparency": "eval_null_transmission",
    "frame": "sh_frame",
}

_asked: ContextVar[BSDFContext | None] = ContextVar("the context of the call being made", default=None)

Run = Callable[[BSDFContext], tuple[Any, ...]]


@contextmanager
def asking(ctx: BSDFContext | None) -> Iterator[None]:
    token = _asked.set(ctx)
    try:
        yield
    finally:
        _asked.reset(token)


class _WatchedContext(BSDFContext):
    """Most BSDFs never look at the mode, and then one trace serves for both."""

    mode_was_read = False

    def __getattribute__(self, name: str) -> Any:
        if name == "mode":
            self.mode_was_read = True
        return super().__getattribute__(name)


def _choose(condition: Any, these: tuple[Any, ...], those: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(dr.select(condition, this, that) for this, that in zip(these, those, strict=True))


def _in_context(run: Run, lobes: Lobes, component_count: int) -> tuple[Any, ...]:
    asked = _asked.get()
    if asked is None:
        watched = _WatchedContext()
        results = run(watched)
        if not watched.mode_was_read:
            return results
        return _choose(lobes.from_light != 0, run(BSDFContext(TransportMode.Importance)), results)
    if asked.component == EVERY_COMPONENT:
        return run(BSDFContext(asked.mode, asked.type_mask))
    # A BSDF that holds this one renumbers the component.
    results = run(BSDFContext(asked.mode, asked.type_mask, component_count))
    for component in range(component_count):
        results = _choose(
            lobes.only == component + 1, run(BSDFContext(asked.mode, asked.type_mask, component)), results
        )
    return results


def _pack_intensity(value: Any) -> list[Any]:
    return pack_spectrum(unpolarized_spectrum(value))


def _eval(bsdf: Any, r: Reader) -> tuple[Any, ...]:
    (si, lobes), wo = read_hit(r), r.vector(types.Vector3f)

    def run(ctx: BSDFContext) -> tuple[Any, ...]:
        value, pdf = bsdf.eval_pdf(ctx, types.SurfaceInteraction3f(si), types.Vector3f(wo), types.Bool(True))
        return *_pack_intensity(value), types.Float(pdf)

    return _in_context(run, lobes, bsdf.component_count())


def _check_direction(bsdf: Any, wo: Any) -> None:
    """Where other lobes are mixed in, nothing tells whether it is a delta's direction that moves."""
    bends = int(BSDFFlags.DeltaReflection | BSDFFlags.DeltaTransmission)
    if _asked.get() is None and bsdf.flags() & bends and dr.grad_enabled(wo):
        raise RuntimeError(
            f"{bsdf.class_name()} bends rays by a fitted parameter, and path replay holds them fixed. "
            "If only its smooth lobes' directions depend on one, detach those in `sample`"
        )


def _sample(bsdf: Any, r: Reader) -> tuple[Any, ...]:
    (si, lobes), one, two = read_hit(r), r.float(), r.vector(types.Point2f)

    def run(ctx: BSDFContext) -> tuple[Any, ...]:
        copies = types.SurfaceInteraction3f(si), types.Float(one), types.Point2f(two)
        bs, weight = bsdf.sample(ctx, *copies, types.Bool(True))
        _check_direction(bsdf, bs.wo)
        delta = bs.sampled_type & int(BSDFFlags.Delta) != 0
        eta = dr.select(bs.eta == 0, 1, bs.eta)  # left unset, it would have Russian roulette end the path
        return bs.wo, *_pack_intensity(weight), bs.pdf, eta, delta, bs.sampled_type, bs.sampled_component

    return _in_context(run, lobes, bsdf.component_count())


def _plain(method: Callable[..., Any], r: Reader) -> Any:
    found = method(read_hit(r)[0], types.Bool(True))
    return (found.s, found.t, found.n) if isinstance(found, types.Frame3f) else _pack_intensity(found)


def _mueller(bsdf: Any, r: Reader) -> tuple[Any, ...]:
    (si, lobes), wo = read_hit(r), r.vector(types.Vector3f)

    def run(ctx: BSDFContext) -> tuple[Any, ...]:
        value, _ = bsdf.eval_pdf(ctx, types.SurfaceInteraction3f(si), types.Vector3f(wo), types.Bool(True))
        return tuple(pack_mueller(value))

    return _in_context(run, lobes, bsdf.component_count())


def _mueller_delta(bsdf: Any, r: Reader) -> tuple[Any, ...]:
    (si, lobes), one, two = read_hit(r), r.float(), r.vector(types.Point2f)

    def run(ctx: BSDFContext) -> tuple[Any, ...]:
        copies = types.SurfaceInteraction3f(si), types.Float(one), types.Point2f(two)
        bs, weight = bsdf.sample(ctx, *copies, types.Bool(True))
        return tuple(entry * bs.pdf for entry in pack_mueller(weight))

    return _in_context(run, lobes, bsdf.component_count())


def _polarised_adapters(bsdf: Any, optional: Mapping[str, str]) -> dict[str, Callable[[Reader], Any]]:
    def through(r: Reader) -> Any:
        return pack_mueller(bsdf.eval_null_transmission(read_hit(r)[0], types.Bool(True)))

    found = {"mueller": partial(_mueller, bsdf), "mueller_delta": partial(_mueller_delta, bsdf)}
    return {**found, "mueller_through": through} if "transparency" in optional else {**found}


def adapters(bsdf: Any, optional: Mapping[str, str]) -> dict[str, Callable[[Reader], Any]]:
    """`optional` is the part of `OPTIONAL` that it has."""
    plain = {name: partial(_plain, getattr(bsdf, method)) for name, method in optional.items()}
    polarised = _polarised_adapters(bsdf, optional) if types.polarised else {}
    return {"eval": partial(_eval, bsdf), "sample": partial(_sample, bsdf), **plain, **polarised}
