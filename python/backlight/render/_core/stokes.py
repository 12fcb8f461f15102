"""Mueller matrices as arrays. Their entries are numbers, or colours with a value for each channel."""

from typing import Any

from ... import jit as dr
from .._types import types

__all__ = ["depolarizer", "unpolarized_spectrum"]

_FOUR = range(4)


def promoted(value: Any) -> Any:
    """A `Float` of one number, and an `UnpolarizedSpectrum` of several."""
    several = isinstance(value, (list, tuple)) or (dr.is_array_v(value) and value._spec.dims)
    return types.UnpolarizedSpectrum(value) if several else types.Float(value)


def _is_coloured(value: Any) -> bool:
    return dr.is_array_v(value) and len(value._spec.dims) in (1, 3)


def diagonal(value: Any, count: int) -> Any:
    """The matrix that has the value at the start of its diagonal, so many times."""
    cls = types.family.mueller_matrix() if _is_coloured(value) else types.Matrix4f
    return cls([[value if i == j < count else 0 for j in _FOUR] for i in _FOUR])


def _channel(value: Any, k: int) -> Any:
    if not _is_coloured(value):
        return value
    return [[entry[k] for entry in row] for row in value] if dr.is_matrix_v(value) else value[k]


def matrix_formula(name: str, *args: Any) -> Any:
    """An entry of `mueller.c`, for each channel of any coloured argument. Vectors must come in a tuple."""
    from .._calls import call  # It takes a while to import, and building a scene does not need it.

    def entries(k: int) -> list[list[Any]]:
        r = call("mueller." + name, *(_channel(arg, k) for arg in args))
        return [[r.float() for _ in _FOUR] for _ in _FOUR]

    if not any(map(_is_coloured, args)):
        return types.Matrix4f(entries(0))
    channels = [entries(k) for k in range(dr.size_v(types.UnpolarizedSpectrum))]
    return types.family.mueller_matrix()([[[each[i][j] for each in channels] for j in _FOUR] for i in _FOUR])


def unpolarized_spectrum(value: Any, /) -> Any:
    """The intensity: what a `Spectrum` makes of unpolarised light."""
    return types.UnpolarizedSpectrum(value[0][0] if dr.is_matrix_v(value) else value)


def depolarizer(value: Any, /) -> Any:
    """The `Spectrum` of that intensity which leaves no polarisation."""
    intensity = unpolarized_spectrum(value)
    return diagonal(intensity, 1) if types.polarised else intensity


def reframed(matrix: Any, axes: tuple[Any, ...], entering: Any, leaving: Any) -> Any:
    """A `Spectrum` for light that travels so in the frame with those axes, for the space that they are in."""
    matrix = types.Spectrum(matrix)
    if not types.polarised:
        return matrix
    return matrix_formula("to_world", matrix, (*axes, types.Vector3f(entering), types.Vector3f(leaving)))
