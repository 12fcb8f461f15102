"""BSDFs: `src/plugins/interfaces/bsdf.h` as Mitsuba's classes."""

from collections.abc import Mapping
from typing import Any

from ... import jit as dr
from .._calls import Pointers, Reader, call
from .._core.flags import BSDFFlags
from .._core.packing import pack_hit
from .._objects import Object, Properties, sync
from .._types import types
from . import tracing
from .entries import entries_of, missing, overrides
from .texture import Texture


def _read_value(r: Reader) -> tuple[Any, Any]:
    return r.spectrum(), r.float()


def _read_sample(r: Reader) -> tuple[Any, Any]:
    wo, weight, pdf, eta, _ = (
        r.vector(types.Vector3f),
        r.spectrum(),
        r.float(),
        r.float(),
        r.bool(),
    )
    return types.BSDFSample3f._of(
        wo=wo, pdf=pdf, eta=eta, sampled_type=r.uint(), sampled_component=r.uint()
    ), weight


class _Methods:
    """Of one BSDF, or an array of them. Directions are in the shading frame; values have wo's cosine."""

    __slots__ = ()

    def _call(self, name: str, ctx: Any, si: Any, *args: Any, active: Any) -> Reader:
        entry = name if "." in name else "bsdf." + name
        with tracing.asking(ctx):
            return call(entry, pack_hit(si, ctx), *args, on=self, active=active, wavelengths=si.wavelengths)

    def _polarised(self, plain: Any, name: str, ctx: Any, si: Any, *args: Any, active: Any) -> Any:
        """`plain`, or in a polarised variant the matrix of which that is the first entry."""
        return (
            self._call("polarised." + name, ctx, si, *args, active=active).mueller()
            if types.polarised
            else plain
        )

    def sample(self, ctx: Any, si: Any, sample1: Any, sample2: Any, active: Any = True) -> tuple[Any, Any]:
        """A `BSDFSample3f`, and its value over its pdf."""
        given = ctx, si, sample1, types.Point2f(sample2)
        bs, weight = _read_sample(self._call("sample", *given, active=active))
        return bs, self._polarised(weight, "weight", *given, active=active)

    def eval_pdf(self, ctx: Any, si: Any, wo: Any, active: Any = True) -> tuple[Any, Any]:
        given = ctx, si, types.Vector3f(wo)
        value, pdf = _read_value(self._call("eval", *given, active=active))
        return self._polarised(value, "eval", *given, active=active), pdf

    def eval(self, ctx: Any, si: Any, wo: Any, active: Any = True) -> Any:
        return self.eval_pdf(ctx, si, wo, active)[0]

    def pdf(self, ctx: Any, si: Any, wo: Any, active: Any = True) -> Any:
        return self.eval_pdf(ctx, si, wo, active)[1]

    def eval_pdf_sample(
        self, ctx: Any, si: Any, wo: Any, sample1: Any, sample2: Any, active: Any = True
    ) -> tuple[Any, Any, Any, Any]:
        if types.polarised:
            return *self.eval_pdf(ctx, si, wo, active), *self.sample(ctx, si, sample1, sample2, active)
        r = self._call("scatter", ctx, si, types.Vector3f(wo), sample1, types.Point2f(sample2), active=active)
        return *_read_value(r), *_read_sample(r)

    def eval_diffuse_reflectance(self, si: Any, active: Any = True) -> Any:
        return self._call("albedo", None, si, active=active).spectrum()

    def eval_null_transmission(self, si: Any, active: Any = True) -> Any:
        plain = self._call("transparency", None, si, active=active).spectrum()
        return self._polarised(plain, "transparency", None, si, active=active)

    def sh_frame(self, si: Any, active: Any = True) -> Any:
        r = self._call("frame", None, si, active=active)
        return types.Frame3f._of(
            s=r.vector(types.Vector3f), t=r.vector(types.Vector3f), n=r.vector(types.Normal3f)
        )

    def flags(self) -> Any:
        raise NotImplementedError

    def needs_differentials(self) -> Any:
        return self.flags() & int(BSDFFlags.NeedsDifferentials) != 0

    def _attribute(self, suffix: str, cls: Any, name: str, si: Any, active: Any) -> Any:
        raise NotImplementedError

    def eval_attribute(self, name: str, si: Any, active: Any = True) -> Any:
        """The texture or the parameter of that name, and zero in a lane whose BSDF has none."""
        return self._attribute("", types.UnpolarizedSpectrum, name, si, active)

    def eval_attribute_1(self, name: str, si: Any, active: Any = True) -> Any:
        return self._attribute("_1", types.Float, name, si, active)

    def eval_attribute_3(self, name: str, si: Any, active: Any = True) -> Any:
        return self._attribute("_3", types.Color3f, name, si, active)


class BSDF(_Methods, Object):
    """A subclass has `sample`, `eval` and `pdf` (or `eval_pdf`), and sets `m_flags` and `m_components`."""

    _kind = "bsdf"

    def __init__(self, props: Properties | None = None) -> None:
        super().__init__(props)
        self.m_flags: int = 0
        self.m_components: list[int] = []

    def __getattr__(self, name: str) -> Any:
        if name not in ("m_flags", "m_components") or self._is_plugin():
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        return self._lobes()[name == "m_components"]

    def _lobes(self) -> tuple[int, list[int]]:
        if self._is_plugin():
            return int(self.m_flags), [*map(int, self.m_components)]
        sync()
        about = self._about()
        return about.flags, [*about.components]

    def flags(self, index: int | None = None, active: Any = True) -> int:
        """Of all its components, or of one."""
        flags, components = self._lobes()
        return flags if index is None else components[index]

    def component_count(self, active: Any = True) -> int:
        return len(self._lobes()[1])

    # --- A subclass's missing methods come from its others ---

    def sample(self, ctx: Any, si: Any, sample1: Any, sample2: Any, active: Any = True) -> tuple[Any, Any]:
        if self._is_plugin():
            raise missing(self, "sample")
        return super().sample(ctx, si, sample1, sample2, active)

    def eval_pdf(self, ctx: Any, si: Any, wo: Any, active: Any = True) -> tuple[Any, Any]:
        if not self._is_plugin():
            return super().eval_pdf(ctx, si, wo, active)
        for method in ("eval", "pdf"):
            if not overrides(self, BSDF, method):
                raise missing(self, method)
        return self.eval(ctx, si, wo, active), self.pdf(ctx, si, wo, active)

    def eval_pdf_sample(
        self, ctx: Any, si: Any, wo: Any, sample1: Any, sample2: Any, active: Any = True
    ) -> tuple[Any, Any, Any, Any]:
        if self._is_plugin():
            return *self.eval_pdf(ctx, si, wo, active), *self.sample(ctx, si, sample1, sample2, active)
        return super().eval_pdf_sample(ctx, si, wo, sample1, sample2, active)

    def _traced(self) -> Mapping[str, Any]:
        optional = {
            name: method for name, method in tracing.OPTIONAL.items() if overrides(self, BSDF, method)
        }
        return tracing.adapters(self, optional)

    def _settle(self) -> None:
        super()._settle()
        flags, components = self._lobes()
        self._set_traits(flags, components or [flags])

    # --- Attributes ---

    def _sides(self) -> list[Any]:
        """The front and the back of a `twosided`, which has their attributes."""
        if self.class_name() != "twosided":
            return []
        front = self._child("brdf_0")
        return [front, self._child("brdf_1") or front]

    def _attributes(self) -> dict[str, Any]:
        return {
            name: x
            for name, x in entries_of(self).items()
            if isinstance(x, Texture) or not isinstance(x, Object)
        }

    def has_attribute(self, name: str, active: Any = True) -> Any:
        found = name in self._attributes() or any(dr.any(side.has_attribute(name)) for side in self._sides())
        return types.Bool(found)

    def _attribute(self, suffix: str, cls: Any, name: str, si: Any, active: Any) -> Any:
        if sides := self._sides():
            mirrored = types.SurfaceInteraction3f(si)
            mirrored.wi.z = abs(si.wi.z)
            front, back = (getattr(side, "eval_attribute" + suffix) for side in sides)
            if not types.jit:
                return (back if si.wi.z < 0 else front)(name, mirrored, active)
            return dr.select(si.wi.z < 0, back(name, mirrored, active), front(name, mirrored, active))
        found = self._attributes().get(name)
        if found is None and not types.jit:
            raise RuntimeError(f"{self.class_name()} has no attribute {name!r}")
        if isinstance(found, Texture):
            return cls(getattr(found, "eval" + suffix)(si, active))
        return cls(0 if found is None else found)


class BSDFPtr(_Methods, Pointers):
    __slots__ = ()
    kind = "bsdf"

    def flags(self) -> Any:
        return self._flags()

    def _each(self, cls: Any, active: Any, method: str, *args: Any) -> Any:
        """Only Python can tell a BSDF's attributes by their names."""
        places, bsdfs = self.instances()
        result = dr.zeros(cls, len(places))
        for place, bsdf in enumerate(bsdfs):
            chosen = (places == place) & active
            result = dr.select(chosen, cls(getattr(bsdf, method)(*args, chosen)), result)
        return result

    def has_attribute(self, name: str, active: Any = True) -> Any:
        return self._each(types.Bool, active, "has_attribute", name)

    def _attribute(self, suffix: str, cls: Any, name: str, si: Any, active: Any) -> Any:
        return self._each(cls, active, "eval_attribute" + suffix, name, si)
