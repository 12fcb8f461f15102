"""Textures: `src/plugins/interfaces/texture.h` as Mitsuba's classes."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import pairwise
from typing import Any

from ... import jit as dr
from .._calls import Pointers, Reader, call, pack_spectrum
from .._core.colour import MI_CIE_MAX, MI_CIE_MIN, reflectance_of
from .._core.packing import pack_hit, read_hit
from .._objects import Object, load_dict
from .._types import SCALAR, types
from .entries import entries_of, missing, overrides
from .grid import largest, mean_number

_METHODS = {"eval": "eval", "vector": "eval_3", "number": "eval_1", "slope": "eval_1_grad"}
_RESULTS = {"eval": "UnpolarizedSpectrum", "vector": "Color3f", "number": "Float", "slope": "Vector2f"}


class _Methods:
    """Of one texture, or of an array of them."""

    __slots__ = ()

    def _call(self, name: str, si: Any, active: Any) -> Any:
        r = call("texture." + name, pack_hit(si), on=self, active=active, wavelengths=si.wavelengths)
        if name == "eval":
            return r.spectrum()
        return r.float() if name == "number" else r.vector(getattr(types, _RESULTS[name]))

    def eval(self, si: Any, active: Any = True) -> Any:
        """As a colour."""
        return self._call("eval", si, active)

    def eval_1(self, si: Any, active: Any = True) -> Any:
        return self._call("number", si, active)

    def eval_3(self, si: Any, active: Any = True) -> Any:
        """As three numbers that are no colour."""
        return self._call("vector", si, active)

    def eval_1_grad(self, si: Any, active: Any = True) -> Any:
        """The derivatives of `eval_1` in uv."""
        return self._call("slope", si, active)

    def sample_spectrum(self, si: Any, sample: Any, active: Any = True) -> tuple[Any, Any]:
        """Wavelengths, from a number for each, and its values there over their density."""
        if not types.spectral:
            return types.Wavelength(), self.eval(si, active)
        si = types.SurfaceInteraction3f(si)
        si.wavelengths = self._draw(sample)
        density = self.pdf_spectrum(si, active)
        return si.wavelengths, dr.select(density > 0, self.eval(si, active) / density, 0)

    def _draw(self, sample: Any) -> Any:
        return call("texture.wavelengths", pack_spectrum(sample), on=self).spectrum()

    def pdf_spectrum(self, si: Any, active: Any = True) -> Any:
        if not types.spectral:
            return types.Wavelength()
        return call("texture.density", pack_spectrum(si.wavelengths), on=self, active=active).spectrum()

    def sample_position(self, sample: Any, active: Any = True) -> tuple[Any, Any]:
        """Evenly over the unit square."""
        return types.Point2f(sample), self.pdf_position(sample, active)

    def pdf_position(self, p: Any, active: Any = True) -> Any:
        return dr.ones(types.Float, dr.width(types.Point2f(p))) if types.jit else 1.0


def _adapt(method: Callable[..., Any], result: str, r: Reader) -> Any:
    value = method(read_hit(r)[0], types.Bool(True))
    return pack_spectrum(value) if result == "UnpolarizedSpectrum" else getattr(types, result)(value)


class Texture(_Methods, Object):
    """A subclass has at least one of `eval`, `eval_1` and `eval_3`, from which the rest follow."""

    _kind = "texture"

    @staticmethod
    def D65(scale: float = 1.0) -> Any:
        return load_dict({"type": "d65", "scale": scale})

    def eval_1(self, si: Any, active: Any = True) -> Any:
        if self.class_name() == "rawconstant" and self._read("three"):
            raise RuntimeError("a rawconstant's eval_1() is not defined for 3D-valued textures")
        self._refuse_if_sampled("eval_1")
        return super().eval_1(si, active)

    def eval_3(self, si: Any, active: Any = True) -> Any:
        self._refuse_if_sampled("eval_3")
        if self.class_name() == "bitmap" and self._read("channels") == 1:
            raise RuntimeError("eval_3() is not defined for a bitmap of one channel")
        return super().eval_3(si, active)

    def _is_sampled(self) -> bool:
        return types.spectral and self.class_name() in ("regular", "irregular")

    def _refuse_if_sampled(self, method: str) -> None:
        if self._is_sampled():
            raise NotImplementedError(f"{method}() is not implemented for a spectrum at wavelengths")

    def wavelength_range(self) -> Any:
        if self.class_name() in ("regular", "irregular"):
            return SCALAR.Vector2f(self._read("first", float), self._read("last", float))
        if self.class_name() in ("uniform", "blackbody"):
            return SCALAR.Vector2f(self._read("wavelength_min", float), self._read("wavelength_max", float))
        return SCALAR.Vector2f(MI_CIE_MIN, MI_CIE_MAX)

    def spectral_resolution(self) -> float:
        """The shortest step between its wavelengths, or 0 if it has a formula."""
        if self.class_name() not in ("regular", "irregular"):
            return 0.0
        nm = list(self._read("densities"))[::3]
        return float(min(b - a for a, b in pairwise(nm)))

    def _traced(self) -> Mapping[str, Any]:
        own = {
            name: getattr(self, method)
            for name, method in _METHODS.items()
            if overrides(self, Texture, method)
        }
        colour = own.get("eval") or (self._eval_from_3 if "vector" in own else own.get("number"))
        if colour is None:
            raise missing(self, "eval")
        return {
            name: partial(_adapt, method, _RESULTS[name]) for name, method in (own | {"eval": colour}).items()
        }

    def _eval_from_3(self, si: Any, active: Any) -> Any:
        return reflectance_of(self.eval_3(si, active), si.wavelengths)

    def _settle(self) -> None:
        """The mean only steers the sampling of a plastic, so a guess serves."""
        super()._settle()
        self._set_traits(mean=0.5)

    def _parts(self, method: str) -> tuple[Any, list[Any]]:
        """Its texels, or else the textures and volumes that it chooses among."""
        if self._is_plugin():
            raise missing(self, method)
        if self.class_name() == "mesh_attribute":
            raise NotImplementedError(f"the {method}() of a mesh attribute depends on the mesh")
        entries = entries_of(self) if self.class_name() != "d65" else {}
        return entries.get("data"), [each for each in entries.values() if isinstance(each, Object)]

    def mean(self) -> Any:
        """Of `eval_1`."""
        texels, children = self._parts("mean")
        if texels is not None:
            return mean_number(texels)
        if children:
            return sum(child.mean() for child in children) / len(children)
        return self._call("number", types.SurfaceInteraction3f(), True)

    def max(self) -> float:
        texels, children = self._parts("max")
        if children:
            return float(max(child.max() for child in children))
        if self._is_sampled():
            return largest(self._read("values"))
        return largest(self._call("vector", types.SurfaceInteraction3f(), True) if texels is None else texels)

    def resolution(self) -> Any:
        return SCALAR.Vector2i(self._read("size") if self.class_name() == "bitmap" else 1)

    def is_spatially_varying(self) -> bool:
        return self._about().varies


class TexturePtr(_Methods, Pointers):
    __slots__ = ()
    kind = "texture"
