"""Colours, spectra and the standard observer, through `entries/colour.c`. Wavelengths are in nm."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ... import jit as dr
from ..._files import read_spectrum, write_text
from .._types import types
from .._variants import with_light
from .formulas import formula
from .stokes import unpolarized_spectrum

__all__ = [
    "MI_CIE_D65_NORMALIZATION", "MI_CIE_MAX", "MI_CIE_MIN", "MI_CIE_Y_NORMALIZATION",
    "MI_WAVELENGTH_SAMPLES", "cie1931_xyz", "cie1931_y", "cie_d65", "linear_rgb_rec", "luminance",
    "pdf_rgb_spectrum", "sample_rgb_spectrum", "sample_shifted", "spectrum_from_file",
    "spectrum_list_to_srgb", "spectrum_to_file", "spectrum_to_srgb", "spectrum_to_xyz", "srgb_model_eval",
    "srgb_model_fetch", "srgb_model_mean", "srgb_to_xyz", "xyz_to_srgb",
]  # fmt: skip

MI_CIE_MIN, MI_CIE_MAX, MI_WAVELENGTH_SAMPLES = 360.0, 830.0, 4
MI_CIE_Y_NORMALIZATION, MI_CIE_D65_NORMALIZATION = 1 / 106.75026, 1 / 98.997418


def _call(name: str, *args: Any, **options: Any) -> Any:
    from .._calls import call

    return call("colour." + name, *args, **options)


def _on_spectrum(name: str, value: Any, wavelengths: Any, active: Any) -> Any:
    from .._calls import pack_spectrum

    return _call(name, pack_spectrum(value), wavelengths=wavelengths, active=active)


def _by_channel(function: Callable[[Any], Any], value: Any) -> Any:
    """Of a number, or of each channel of a spectrum."""
    if isinstance(value, types.UnpolarizedSpectrum):
        return type(value)(*map(function, value))
    return function(types.Float(value))


# --- Between colours ---


def srgb_to_xyz(rgb: Any, active: Any = True) -> Any:
    return formula("colour.srgb_to_xyz", "Color3f", types.Color3f(rgb))


def xyz_to_srgb(rgb: Any, active: Any = True) -> Any:
    return formula("colour.xyz_to_srgb", "Color3f", types.Color3f(rgb))


def luminance(c: Any, wavelengths: Any = None, active: Any = True) -> Any:
    """The Y of a linear sRGB colour, or with wavelengths the mean of ȳ times a spectrum."""
    if wavelengths is None:
        return formula("maths.luminance", "Float", types.Color3f(c))
    return _on_spectrum("luminance", c, wavelengths, active).float()


def spectrum_to_srgb(value: Any, wavelengths: Any, active: Any = True) -> Any:
    """The colour of light that has been divided by the density of its wavelengths."""
    value = unpolarized_spectrum(value)
    if not types.spectral:
        return types.Color3f(*value)
    return _on_spectrum("to_srgb", value, wavelengths, active).vector(types.Color3f)


def spectrum_to_xyz(value: Any, wavelengths: Any, active: Any = True) -> Any:
    return srgb_to_xyz(spectrum_to_srgb(value, wavelengths, active))


def reflectance_of(rgb: Any, wavelengths: Any) -> Any:
    """A colour as the variant's spectrum, as a texture would give it."""
    if types.colour == "rgb":
        return types.Color3f(rgb)
    return _call("reflectance", types.Color3f(rgb), wavelengths=wavelengths).spectrum()


# --- The observer ---


def cie1931_xyz(wavelength: Any) -> Any:
    return formula("colour.cie", "Color3f", types.Float(wavelength))


def cie1931_y(wavelength: Any) -> Any:
    return cie1931_xyz(wavelength).y


def linear_rgb_rec(wavelength: Any) -> Any:
    return xyz_to_srgb(cie1931_xyz(wavelength))


def cie_d65(wavelength: Any) -> Any:
    """Daylight, with a luminance of 1."""
    return formula("colour.cie", "Color3f Float", types.Float(wavelength))[1]


# --- Choosing wavelengths ---


def sample_shifted(sample: Any) -> Any:
    """One number for each wavelength, evenly spaced from `sample`."""
    return _call("shifted", types.Float(sample)).spectrum()


def sample_rgb_spectrum(sample: Any) -> tuple[Any, Any]:
    """Wavelengths where the eye sees most, and one over their density."""
    if isinstance(sample, types.UnpolarizedSpectrum):
        wavelengths, weights = zip(*map(sample_rgb_spectrum, sample), strict=True)
        return type(sample)(*wavelengths), type(sample)(*weights)
    drawn: tuple[Any, Any] = formula("colour.draw_visible", "Float Float", types.Float(sample))
    return drawn


def pdf_rgb_spectrum(wavelengths: Any) -> Any:
    return _by_channel(lambda nm: formula("colour.visible_density", "Float", nm), wavelengths)


# --- Jakob and Hanika's model. Mitsuba's scripts pass its three numbers to and from parameters, so they are
# what parameters hold here: the colour itself. ---


def srgb_model_fetch(color: Any) -> Any:
    return dr.clip(types.Array3f(types.Color3f(color)), 0, 1)


def _model_colour(coeff: Any) -> Any:
    """Numbers that a script has stored may be Mitsuba's, of which nearly always one is negative."""
    if not any(map(dr.is_jit_v, coeff)) and dr.any(types.Array3f(coeff) < 0, axis=None):
        raise ValueError(
            f"{coeff} is no colour: pass what srgb_model_fetch gives, not Mitsuba's coefficients"
        )
    return types.Array3f(coeff)


def srgb_model_eval(coeff: Any, wavelengths: Any) -> Any:
    colour = _model_colour(coeff)
    return _by_channel(lambda nm: formula("colour.model", "Float", colour, nm), types.Wavelength(wavelengths))


def srgb_model_mean(coeff: Any) -> Any:
    with with_light("spectral" + types.precision):
        return formula("colour.model_mean", "Float", _model_colour(coeff))


# --- Lists of wavelengths and values ---


def spectrum_list_to_srgb(
    wavelengths: Sequence[float], values: Sequence[float], bounded: bool = True, d65: bool = True
) -> Any:
    """With `d65` it is a reflectance in daylight, and otherwise light."""
    holder, name = ("conductor", "k") if d65 else ("constant", "radiance")
    spectrum = {
        "type": "spectrum",
        "value": list(zip(map(float, wavelengths), map(float, values), strict=True)),
    }
    with with_light("rgb"):
        colour = (
            types.load_dict({"type": holder, name: spectrum})._child(name)._read("value", types.ScalarColor3f)
        )
    return dr.minimum(colour, 1) if bounded else colour


def _spd_path(path: str | os.PathLike[str]) -> Path:
    if Path(path).suffix.lower() != ".spd":
        raise RuntimeError(f'"{path}" is no spectrum\'s file, whose name ends in .spd')
    return Path(path)


def spectrum_to_file(
    filename: str | os.PathLike[str], wavelengths: Sequence[float], values: Sequence[float]
) -> None:
    rows = [f"{float(nm)!r} {float(value)!r}\n" for nm, value in zip(wavelengths, values, strict=True)]
    write_text(_spd_path(filename), "".join(rows))


def spectrum_from_file(filename: str | os.PathLike[str]) -> tuple[list[float], list[float]]:
    """Its wavelengths and its values, in the file's order."""
    rows = read_spectrum(types.file_resolver().resolve(_spd_path(filename)))
    return [nm for nm, _ in rows], [value for _, value in rows]
