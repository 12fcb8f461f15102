"""Mueller matrices: `src/plugins/mueller.h` for arrays.

A function gives a `Matrix4f` for numbers, and a polarised variant's `Spectrum` for colours. Angles are in
radians, and turn anticlockwise for one who faces the light.
"""

from typing import Any

from .. import jit as dr
from ._core import coordinate_system
from ._core.stokes import diagonal, matrix_formula, promoted
from ._types import types

__all__ = [
    "absorber", "depolarizer", "diattenuator", "left_circular_polarizer", "linear_polarizer",
    "linear_retarder", "right_circular_polarizer", "rotate_mueller_basis", "rotate_mueller_basis_collinear",
    "rotate_stokes_basis", "rotate_stokes_basis_m", "rotated_element", "rotator", "specular_reflection",
    "specular_transmission", "stokes_basis", "unit_angle",
]  # fmt: skip


def depolarizer(value: Any = 1.0) -> Any:
    return diagonal(promoted(value), 1)


def absorber(value: Any) -> Any:
    """Dims the light, and leaves its polarisation alone."""
    return diagonal(promoted(value), 4)


def linear_polarizer(value: Any = 1.0) -> Any:
    """Passes that part of horizontal light."""
    return matrix_formula("linear_polariser", promoted(value))


def linear_retarder(phase: Any) -> Any:
    """Its fast axis is horizontal."""
    return matrix_formula("linear_retarder", promoted(phase))


def right_circular_polarizer() -> Any:
    return matrix_formula("circular_polariser", 1.0)


def left_circular_polarizer() -> Any:
    return matrix_formula("circular_polariser", -1.0)


def diattenuator(x: Any, y: Any) -> Any:
    """Passes those parts of horizontal and of vertical light."""
    return matrix_formula("diattenuator", promoted(x), promoted(y))


def rotator(theta: Any) -> Any:
    """Turns the axis of a Stokes vector."""
    return matrix_formula("rotator", promoted(theta))


def rotated_element(theta: Any, M: Any) -> Any:
    return matrix_formula("rotated_element", promoted(theta), M)


def specular_reflection(cos_theta_i: Any, eta: Any) -> Any:
    """`eta`, which may be complex, is the index inside over that outside. A negative cosine is inside."""
    is_complex = isinstance(eta, complex) or dr.is_complex_v(eta)
    real, imaginary = (eta.real, eta.imag) if is_complex else (eta, 0.0)
    return matrix_formula("specular_reflection", *map(promoted, (cos_theta_i, real, imaginary)))


def specular_transmission(cos_theta_i: Any, eta: Any) -> Any:
    return matrix_formula("specular_transmission", promoted(cos_theta_i), promoted(eta))


def stokes_basis(w: Any) -> Any:
    """The axis of a Stokes vector that travels along `w`, unless something says otherwise."""
    return coordinate_system(types.Vector3f(w))[0]


def _vectors(*values: Any) -> tuple[Any, ...]:
    return tuple(map(types.Vector3f, values))


def rotate_stokes_basis(wi: Any, basis_current: Any, basis_target: Any) -> Any:
    """Takes a Stokes vector that travels along `wi` from one axis to another."""
    return matrix_formula("change_axis", _vectors(wi, basis_current, basis_target))


def rotate_stokes_basis_m(wi: Any, basis_current: Any, basis_target: Any) -> Any:
    """The same, for colours."""
    return types.family.mueller_matrix()(rotate_stokes_basis(wi, basis_current, basis_target))


def rotate_mueller_basis(
    M: Any,
    in_forward: Any,
    in_basis_current: Any,
    in_basis_target: Any,
    out_forward: Any,
    out_basis_current: Any,
    out_basis_target: Any,
) -> Any:
    """The same element, for other axes of the light that enters and of that which leaves."""
    entering = _vectors(in_forward, in_basis_current, in_basis_target)
    return matrix_formula(
        "change_axes", M, entering, _vectors(out_forward, out_basis_current, out_basis_target)
    )


def rotate_mueller_basis_collinear(M: Any, forward: Any, basis_current: Any, basis_target: Any) -> Any:
    change = forward, basis_current, basis_target
    return rotate_mueller_basis(M, *change, *change)


def unit_angle(a: Any, b: Any) -> Any:
    return dr.unit_angle(*_vectors(a, b))
