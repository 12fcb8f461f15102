"""The types of each family of variants, and the names by which the renderer knows them."""

import re
from functools import cache
from importlib import import_module
from typing import Any, ClassVar, Self

from ..jit._classes import array_type
from ..jit._enums import JitBackend
from ..jit._traits import backend_v
from ._exports import exported

_NUMBERS = {
    **dict.fromkeys(["Bool", "Mask"], bool),
    **dict.fromkeys(["Int", "Int8", "Int32", "Int64", "UInt", "UInt8", "UInt32", "UInt64"], int),
    **dict.fromkeys(["Float", "Float16", "Float32", "Float64"], float),
}
_SYNONYMS = {"Mask": "Bool"}
_COLOURS = {
    "rgb": {"UnpolarizedSpectrum": "Color3f", "Wavelength": "Color0f"},
    "mono": {"UnpolarizedSpectrum": "Color1f", "Wavelength": "Color0f"},
    "spectral": {"UnpolarizedSpectrum": "", "Wavelength": "UnpolarizedSpectrum"},
}
_VECTORS = [
    *(f"{role}{size}{entry}" for role in ("Vector", "Point") for size in range(5) for entry in "fdiu"),
    *(f"{role}{entry}" for role in ("Normal3", "Color0", "Color1", "Color3") for entry in "fd"),
]
_BORROWED = re.compile(
    r"((?:Array|Matrix|Complex|Quaternion|Tensor|Texture)[0-4X])([fdiub])(\d*u?)|PCG32|Philox4x32"
)


def _jit_name(name: str) -> str | None:
    """What `backlight.jit` calls a type that is its own."""
    match = _BORROWED.fullmatch(name)
    if not match or not match[1]:
        return name if match or name in _NUMBERS else None
    stem, entry, bits = match.groups()
    return stem + ("f64" if entry == "d" else entry) + ("" if bits == "32" else bits)


def _in_double(name: str) -> str:
    """What takes the place of an array type in a variant of double precision."""
    return "Float64" if name == "Float" else re.sub(r"(?<=[0-4X])f$", "d", name)


class Family:
    """The types that some variants share, as attributes: `Float`, `Point3f`, `ScalarPoint3f`, `Ray3f`.

    `light` is the end of those variants' names. What holds no colour is shared with the family of RGB that
    has the same precision.
    """

    def __init__(self, backend: str, light: str = "rgb") -> None:
        self.backend, self.light = backend, light
        self.colour = light.partition("_")[0]
        self.spectral = self.colour == "spectral"
        self.polarised = "polarized" in light
        self.precision = "_double" if light.endswith("_double") else ""
        self.plain = self if light == "rgb" + self.precision else family_of(backend, "rgb" + self.precision)
        self.jit = backend != "scalar"
        self.diff = backend.endswith(".ad")
        self.family = self

    def __getattr__(self, name: str) -> Any:
        found = None if name.startswith("_") else self.family.find(name)
        if found is None:
            raise AttributeError(f"the renderer has no type {name!r}")
        return found

    def __reduce__(self) -> tuple[Any, ...]:
        return family_of, (self.backend, self.light)

    def find(self, name: str) -> Any:
        """What a public name means in this family, or None."""
        if name not in vars(self):
            found = self._array(name) or self._other(name)
            if found is None:
                return None
            vars(self).setdefault(name, found)
        return vars(self)[name]

    def names(self) -> list[str]:
        """Those of its arrays."""
        module = import_module(f"..jit.{self.backend}", __package__)
        borrowed = [name for name in module.__all__ if _BORROWED.fullmatch(name)]
        return [*_NUMBERS, *_SYNONYMS, *_COLOURS["rgb"], "Spectrum", *_VECTORS, *borrowed]

    def _array(self, name: str) -> Any:
        if name in _SYNONYMS:
            return self.find(_SYNONYMS[name])
        if name == "Spectrum":
            return self.mueller_matrix() if self.polarised else self.find("UnpolarizedSpectrum")
        if name == "SpectrumEntry" and self.polarised:
            return self.mueller_matrix()._value
        if (same := _COLOURS[self.colour].get(name)) is not None:
            return self.find(same) if same else self._four_channels()
        if self.plain is not self:
            return self.plain._array(name) and self.plain.find(name)
        if self.precision:
            single = family_of(self.backend)
            return single._array(name) and single.find(_in_double(name))
        if name in _NUMBERS and not self.jit:
            return _NUMBERS[name]
        if name in _VECTORS:
            # The class is all that tells a point from a vector, and only transforms look at it.
            return self.subclass(name, self.find("Array" + name[-2:]), __slots__=(), _role=name[:-2])
        borrowed = _jit_name(name)
        return borrowed and getattr(import_module(f"..jit.{self.backend}", __package__), borrowed, None)

    def mueller_matrix(self) -> Any:
        """The class of 4 x 4 matrices whose entries have the channels of a colour."""
        spec = self.Matrix4f._spec
        return array_type(spec._replace(dims=(4, 4, *self.UnpolarizedSpectrum._spec.dims)))

    def _four_channels(self) -> Any:
        if self.polarised:
            return family_of(self.backend, "spectral" + self.precision).UnpolarizedSpectrum
        return self.subclass("Spectrum", self.Array4f, __slots__=(), _role="Color")

    def _other(self, name: str) -> Any:
        if name.startswith("Scalar"):
            found = family_of("scalar", self.light).find(name.removeprefix("Scalar"))
            return found if isinstance(found, type) else None
        found = exported(name)
        return found.of(self) if isinstance(found, type) and issubclass(found, PerFamily) else found

    def subclass(self, name: str, /, *bases: type, **members: Any) -> Any:
        """A new class, named so that pickle finds it under any variant."""
        module = f"{__package__}.{self.backend.replace('.', '_')}_{self.light}"
        return type(name if self.jit else "Scalar" + name, bases, {"__module__": module, **members})


_family = cache(Family)


def family_of(backend: str, light: str = "rgb") -> Family:
    """The family of a module of `backlight.jit`: "scalar", "llvm", "cuda.ad" and so on."""
    return _family(backend, light)


def family_like(value: Any, light: str, diff: bool) -> Family:
    """The family on the device of an array, or of its class. Plain numbers count as the CPU's."""
    device = "cuda" if backend_v(value) is JitBackend.CUDA else "llvm"
    return family_of(device + (".ad" if diff else ""), light)


SCALAR = family_of("scalar")

types: Family = Family("scalar")
"""Stands for the current variant's family, which is `types.family`. Look types up as they are needed."""


def choose(family: Family) -> None:
    types.__dict__ = vars(family)


choose(SCALAR)


class PerFamily:
    """A class of which each family has a subclass of its own, as `mi.Ray3f` depends on the variant.

    Calling the class itself makes an instance of the current family's.
    """

    __slots__ = ()
    types: ClassVar[Family]

    def __new__(cls, *args: Any, **options: Any) -> Self:
        return super().__new__(cls if hasattr(cls, "types") else cls.of(types.family))

    @classmethod
    @cache
    def of(cls, family: Family) -> type[Self]:
        shared = family.plain is not family and not cls._holds_colour()
        made: type[Self] = cls.of(family.plain) if shared else cls._specialise(family)
        return made

    @classmethod
    def _holds_colour(cls) -> bool:
        return False

    @classmethod
    def _specialise(cls, family: Family) -> Any:
        return family.subclass(cls.__name__, cls, types=family, __doc__=cls.__doc__)
