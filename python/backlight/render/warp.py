"""Maps from uniform numbers to other distributions, with densities (`_pdf`) and inverses (`_to_square`).

Each is the function of the same name in `src/render/entries/warp.c`, and is differentiable.
"""

from collections.abc import Callable
from typing import Any

from ._core.formulas import formula
from ._types import types

_SAMPLE = {"sample": "Point2f"}
_POINT = {"p": "Point2f"}
_DIRECTION = {"v": "Vector3f"}
_ENDS = {"v0": "Float", "v1": "Float", "sample": "Float"}
_PATCH = {"v00": "Float", "v10": "Float", "v01": "Float", "v11": "Float", "sample": "Point2f"}
_PLANES = {"n1": "Vector3f", "n2": "Vector3f"}
_FIBRE = {"wi": "Vector3f", "tangent": "Vector3f", "kappa": "Float"}

_SIGNATURES: dict[str, tuple[str, dict[str, str]]] = {
    "interval_to_tent": ("Float", {"sample": "Float"}),
    "tent_to_interval": ("Float", {"value": "Float"}),
    "interval_to_nonuniform_tent": ("Float", dict.fromkeys("abcd", "Float")),
    "interval_to_linear": ("Float", _ENDS),
    "linear_to_interval": ("Float", _ENDS),
    "square_to_uniform_disk": ("Point2f", _SAMPLE),
    "square_to_uniform_disk_pdf": ("Float", _POINT),
    "uniform_disk_to_square": ("Point2f", _POINT),
    "square_to_uniform_disk_concentric": ("Point2f", _SAMPLE),
    "square_to_uniform_disk_concentric_pdf": ("Float", _POINT),
    "uniform_disk_to_square_concentric": ("Point2f", _POINT),
    "square_to_uniform_square_concentric": ("Point2f", _SAMPLE),
    "square_to_uniform_triangle": ("Point2f", _SAMPLE),
    "square_to_uniform_triangle_pdf": ("Float", _POINT),
    "uniform_triangle_to_square": ("Point2f", _POINT),
    "square_to_tent": ("Point2f", _SAMPLE),
    "square_to_tent_pdf": ("Float", {"v": "Point2f"}),
    "tent_to_square": ("Point2f", {"value": "Point2f"}),
    "square_to_std_normal": ("Point2f", {"v": "Point2f"}),
    "square_to_std_normal_pdf": ("Float", {"v": "Point2f"}),
    "square_to_bilinear": ("Point2f Float", _PATCH),
    "square_to_bilinear_pdf": ("Float", _PATCH),
    "bilinear_to_square": ("Point2f Float", _PATCH),
    "square_to_uniform_sphere": ("Vector3f", _SAMPLE),
    "square_to_uniform_sphere_pdf": ("Float", _DIRECTION),
    "uniform_sphere_to_square": ("Point2f", {"sample": "Vector3f"}),
    "square_to_uniform_hemisphere": ("Vector3f", _SAMPLE),
    "square_to_uniform_hemisphere_pdf": ("Float", _DIRECTION),
    "uniform_hemisphere_to_square": ("Point2f", _DIRECTION),
    "square_to_cosine_hemisphere": ("Vector3f", _SAMPLE),
    "square_to_cosine_hemisphere_pdf": ("Float", _DIRECTION),
    "cosine_hemisphere_to_square": ("Point2f", _DIRECTION),
    "square_to_uniform_cone": ("Vector3f", {"v": "Point2f", "cos_cutoff": "Float"}),
    "square_to_uniform_cone_pdf": ("Float", {**_DIRECTION, "cos_cutoff": "Float"}),
    "uniform_cone_to_square": ("Point2f", {**_DIRECTION, "cos_cutoff": "Float"}),
    "square_to_beckmann": ("Vector3f", {**_SAMPLE, "alpha": "Float"}),
    "square_to_beckmann_pdf": ("Float", {**_DIRECTION, "alpha": "Float"}),
    "beckmann_to_square": ("Point2f", {**_DIRECTION, "alpha": "Float"}),
    "square_to_von_mises_fisher": ("Vector3f", {**_SAMPLE, "kappa": "Float"}),
    "square_to_von_mises_fisher_pdf": ("Float", {**_DIRECTION, "kappa": "Float"}),
    "von_mises_fisher_to_square": ("Point2f", {**_DIRECTION, "kappa": "Float"}),
    "interval_to_tangent_direction": ("Vector3f", {"n": "Vector3f", "sample": "Float"}),
    "tangent_direction_to_interval": ("Float", {"n": "Vector3f", "dir": "Vector3f"}),
    "square_to_rough_fiber": ("Vector3f", {"sample": "Point3f", **_FIBRE}),
    "square_to_rough_fiber_pdf": ("Float", {**_DIRECTION, **_FIBRE}),
    "square_to_uniform_spherical_lune": ("Vector3f", {**_SAMPLE, **_PLANES}),
    "square_to_uniform_spherical_lune_pdf": ("Float", {"d": "Vector3f", **_PLANES}),
    "uniform_spherical_lune_to_square": ("Point2f", {"d": "Vector3f", **_PLANES}),
}

__all__ = list(_SIGNATURES)


def _mapping(name: str, result: str, parameters: dict[str, str]) -> Callable[..., Any]:
    def mapping(*values: Any, **named: Any) -> Any:
        given = dict(zip(parameters, values, strict=False)) | named
        if len(values) + len(named) != len(parameters) or given.keys() != parameters.keys():
            raise TypeError(f"the arguments are {mapping.__doc__}")
        return formula(
            "warp." + name, result, *(getattr(types, cls)(given[key]) for key, cls in parameters.items())
        )

    listed = ", ".join(f"{key}: {cls}" for key, cls in parameters.items())
    mapping.__name__ = mapping.__qualname__ = name
    mapping.__doc__ = f"{name}({listed}) -> {result.replace(' ', ', ')}"
    return mapping


def __getattr__(name: str) -> Callable[..., Any]:
    if name not in _SIGNATURES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    found = globals()[name] = _mapping(name, *_SIGNATURES[name])
    return found


def __dir__() -> list[str]:
    return __all__
