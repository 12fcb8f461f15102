"""The SGGX distribution of microflakes; see `src/plugins/microflake.h`."""

from typing import Any

from .._core.formulas import formula
from .._core.struct import Struct, field
from .._types import types


class SGGXPhaseFunctionParams(Struct):
    """A symmetric matrix: xx, yy and zz, and then xy, xz and yz. Also made from a list of those six."""

    diag = field("Array3f")
    off_diag = field("Array3f")

    def __init__(self, *values: Any, **named: Any) -> None:
        if len(values) == 1 and not isinstance(values[0], Struct):
            entries = list(values[0])
            if len(entries) != 6:
                raise TypeError(f"a symmetric matrix has six entries, not {len(entries)}")
            values = entries[:3], entries[3:]
        super().__init__(*values, **named)


def _entries(s: Any) -> tuple[Any, Any]:
    matrix = types.SGGXPhaseFunctionParams(s)
    return matrix.diag, matrix.off_diag


def sggx_sample(sh_frame: Any, sample: Any, s: Any) -> Any:
    """A normal, among those that are seen from a direction, or from the z of a frame."""
    wi = types.Vector3f(getattr(sh_frame, "n", sh_frame))
    return formula("phase.flake_draw", "Normal3f", _entries(s), wi, types.Point2f(sample))


def sggx_pdf(wm: Any, s: Any) -> Any:
    """The area of the flakes that have this normal, per solid angle."""
    return formula("phase.flake_density", "Float", _entries(s), types.Vector3f(wm))


def sggx_projected_area(wi: Any, s: Any) -> Any:
    return formula("phase.flake_area", "Float", _entries(s), types.Vector3f(wi))
