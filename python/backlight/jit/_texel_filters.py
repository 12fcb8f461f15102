"""Where a texture lookup reads along one axis, and with what weights."""

from collections.abc import Sequence
from typing import Any

from backlight import jit as dr

from ._enums import WrapMode

__all__: list[str] = []


def wrapped_run(first: Any, count: int, size: int, mode: WrapMode) -> list[Any]:
    """The texels that `count` signed places in a row stand for. All lie in [0, size), whatever `first`."""
    if mode is WrapMode.Clamp:
        return [dr.minimum(dr.maximum(first + k, 0), size - 1) for k in range(count)]
    period = size if mode is WrapMode.Repeat else 2 * size
    rest = first % period
    run = [dr.select(rest < 0, rest + period, rest)]
    # Dividing is slow, so the others are counted from the first.
    for _ in range(count - 1):
        run.append(dr.select(run[-1] == period - 1, 0, run[-1] + 1))
    return run if mode is WrapMode.Repeat else [dr.minimum(place, period - 1 - place) for place in run]


def spline_weights(t: Any, order: int) -> list[Any]:
    """The uniform cubic B-spline's four weights at fraction t, or their first or second derivatives."""
    s = 1 - t
    if order == 0:
        return [
            s * s * s * (1 / 6),
            2 / 3 + t * t * (t / 2 - 1),
            2 / 3 + s * s * (s / 2 - 1),
            t * t * t * (1 / 6),
        ]
    if order == 1:
        return [s * s * -0.5, t * (1.5 * t - 2), s * (2 - 1.5 * s), t * t * 0.5]
    return [s, 3 * t - 2, 3 * s - 2, t]


def blend(texels: Sequence[Any], weights_by_axis: Sequence[Sequence[Any]]) -> Any:
    """Sums a block of texels, in which the first axis varies fastest, an axis at a time."""
    for weights in weights_by_axis:
        count = len(weights)
        texels = [_dot(texels[at : at + count], weights) for at in range(0, len(texels), count)]
    return texels[0]


def _dot(values: Sequence[Any], weights: Sequence[Any]) -> Any:
    total = values[0] * weights[0]
    for value, weight in zip(values[1:], weights[1:], strict=True):
        total = dr.fma(value, weight, total)
    return total
