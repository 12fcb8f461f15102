"""Textures: `src/plugins/interfaces/texture.h` as Mitsuba's classes."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from ... import jit as dr
from .._calls import Pointers, Reader, call, pack_spectrum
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
        """RGB has no wavelengths to choose."""
        return types.Color0f(), self.eval(si, active)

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
        return super().eval_1(si, active)

    def _traced(self) -> Mapping[str, Any]:
        own = {
            name: getattr(self, method)
            for name, method in _METHODS.items()
            if overrides(self, Texture, method)
        }
        colour = own.get("eval") or own.get("vector") or own.get("number")
        if colour is None:
            raise missing(self, "eval")
        return {
            name: partial(_adapt, method, _RESULTS[name]) for name, method in (own | {"eval": colour}).items()
        }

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
        return largest(self.eval(types.SurfaceInteraction3f()) if texels is None else texels)

    def resolution(self) -> Any:
        return SCALAR.Vector2i(self._read("size") if self.class_name() == "bitmap" else 1)

    def is_spatially_varying(self) -> bool:
        return self._about().varies


class TexturePtr(_Methods, Pointers):
    __slots__ = ()
    kind = "texture"
