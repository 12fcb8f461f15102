"""Resampling and convolution, one axis after another. Resampling agrees with Pillow's `Image.resize`."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from backlight import jit as dr

from .. import _native
from ._filtering import BOUNDARIES, Window, filter_axis, nonzero
from ._layout import Shape
from ._operands import converted
from ._views import as_shape, checked_axes, contents, like

__all__ = ["convolve", "resample"]

Filter = Callable[[Any], Any]


def _sinc(x: Any) -> Any:
    return dr.select(x == 0, 1, dr.sin(math.pi * x) / (math.pi * x))


def _hamming(x: Any) -> Any:
    return _sinc(x) * (0.54 + 0.46 * dr.cos(math.pi * x))


def _gaussian(x: Any) -> Any:
    """Of deviation 1/2, lowered to meet zero at four deviations."""
    return dr.exp(-2 * x * x) - math.exp(-8)


def _catmull_rom(x: Any) -> Any:
    x = abs(x)
    return dr.select(x < 1, 1 + x * x * (1.5 * x - 2.5), -0.5 * (x - 1) * (x - 2) * (x - 2))


# Each is a radius r, and the filter on (-r, r].
_PRESETS: dict[str, tuple[float, Filter]] = {
    "box": (0.5, lambda x: 1),
    "linear": (1, lambda x: 1 - abs(x)),
    "hamming": (1, _hamming),
    "cubic": (2, _catmull_rom),
    "lanczos": (3, lambda x: _sinc(x) * _sinc(x / 3)),
    "gaussian": (2, _gaussian),
}


def _preset(name: str) -> tuple[float, Filter]:
    if name not in _PRESETS:
        raise RuntimeError(f"unknown filter {name!r}: the choices are {', '.join(_PRESETS)}")
    radius, inside = _PRESETS[name]
    return radius, lambda x: dr.select((x > -radius) & (x <= radius), inside(x), type(x)(0))


def _checked_radius(radius: float | None) -> float:
    if radius is None:
        raise RuntimeError("'filter_radius' must be specified for a filter function")
    if not 0 < radius < math.inf:
        raise RuntimeError(f"the filter radius must be positive and finite, not {radius}")
    return radius


def _checked_source(name: str, source: Any, boundary: str, mode: str | None) -> tuple[Any, Shape]:
    data, shape = contents(name, source)
    if not dr.is_float_v(data):
        raise TypeError(f"{name}(): needs floating-point values, not {type(source).__name__}")
    if boundary not in BOUNDARIES:
        raise RuntimeError(
            f"{name}(): invalid boundary {boundary!r}: the choices are {', '.join(BOUNDARIES)}"
        )
    if mode not in (None, "evaluated", "symbolic"):
        raise RuntimeError(f"{name}(): 'mode' must be None, 'evaluated' or 'symbolic', not {mode!r}")
    return dr.float32_array_t(type(data))(data) if dr.is_half_v(data) else data, shape


def _result(source: Any, data: Any, shape: Shape, mode: str | None) -> Any:
    result = like(source, data, shape)
    if mode != "symbolic":
        dr.eval(result)
    return result


def _resampling_window(
    double: Any, size: int, outputs: int, radius: float, filter: Filter, boundary: str
) -> Window:
    ratio = size / outputs
    stretch = max(ratio, 1.0)
    reach = radius * stretch
    centre = (dr.arange(double, outputs) + 0.5) * ratio
    first, end = dr.floor(centre - reach + 0.5), dr.floor(centre + reach + 0.5)
    margin = math.ceil(reach) + 1
    if boundary == "zero":
        # Leaving those taps out spares a padded copy of the source.
        first, end, margin = dr.maximum(first, 0), dr.minimum(end, size), 0
    taps = max(int(_native.reduce(_native.REDUCE_MAX, end - first)[0]), 1)
    place = dr.repeat(first, taps) + dr.tile(dr.arange(double, taps), outputs)
    offset = (place - dr.repeat(centre, taps) + 0.5) * (1 / stretch)
    weights = dr.select(place < dr.repeat(end, taps), filter(offset), 0)
    weights /= dr.repeat(nonzero(dr.block_sum(weights, taps)), taps)
    return Window(outputs, taps, margin, dr.uint32_array_t(double)(first + margin), weights)


def resample(
    source: Any,
    shape: Sequence[int],
    filter: str | Callable[[float], float] = "cubic",
    filter_radius: float | None = None,
    boundary: str = "zero",
    mode: str | None = None,
) -> Any:
    """A tensor or flat array at another resolution. It is differentiable in the source.

    `filter` is "box", "linear", "hamming", "cubic", "lanczos", "gaussian", or a function of a Python float
    along with its `filter_radius`. The weights of each output sum to 1. See `convolve` for the rest.
    """
    data, current = _checked_source("resample", source, boundary, mode)
    wanted = as_shape(shape)
    if len(wanted) != len(current):
        raise RuntimeError(f"resample(): the shapes {current} and {wanted} must have the same number of axes")
    if wanted != current and min(*wanted, *current) < 1:
        raise RuntimeError(f"resample(): cannot take the shape {current} to {wanted}")
    if not isinstance(filter, str):
        radius, weigh = _checked_radius(filter_radius), lambda x: type(x)([float(filter(at)) for at in x])
    elif filter_radius is None:
        radius, weigh = _preset(filter)
    else:
        raise RuntimeError(f"resample(): 'filter_radius' must be None for the filter {filter!r}")
    double = dr.float64_array_t(type(data))
    # Shrinking first leaves the later passes less to do.
    for axis in sorted(range(len(wanted)), key=lambda axis: wanted[axis] / max(current[axis], 1)):
        if wanted[axis] != current[axis]:
            window = _resampling_window(double, current[axis], wanted[axis], radius, weigh, boundary)
            data = filter_axis(data, current, axis, window, boundary, False)
            current = (*current[:axis], wanted[axis], *current[axis + 1 :])
    return _result(source, data, current, mode)


def _kernel(double: Any, filter: Any, radius: float | None) -> Any:
    """The weights, in the order of the entries that they meet."""
    if isinstance(filter, str):
        own_radius, weigh = _preset(filter)
        stretch = 1 if radius is None else _checked_radius(radius)
        half = math.floor(own_radius * stretch)
        return weigh((dr.arange(double, 2 * half + 1) - half) / stretch)
    if callable(filter):
        half = math.floor(_checked_radius(radius))
        return double([float(filter(float(half - k))) for k in range(2 * half + 1)])
    if radius is not None:
        raise RuntimeError("convolve(): 'filter_radius' must be None for a sequence of weights")
    if len(filter) == 0:
        raise RuntimeError("convolve(): the kernel is empty")
    return dr.reverse(converted(double, filter if dr.is_array_v(filter) else [float(w) for w in filter]))


def convolve(
    source: Any,
    filter: Any,
    filter_radius: float | None = None,
    *,
    axis: int | Sequence[int] | None = None,
    boundary: str = "zero",
    normalize: bool = False,
    mode: str | None = None,
) -> Any:
    """A tensor or flat array convolved along `axis`, or along all axes, as by NumPy's mode "same".

    `filter` is a sequence or array of weights; a name that `resample` knows, stretched by `filter_radius`;
    or a function, sampled at the integers within `filter_radius`. `boundary` continues `a b c` leftwards:
    "zero" 0 0, "nearest" a a, "wrap" b c, "reflect" b a, "mirror" c b. With `normalize`, the weights that
    meet an entry sum to 1. With the mode "symbolic", the last pass is left pending.
    """
    data, shape = _checked_source("convolve", source, boundary, mode)
    weights = _kernel(dr.float64_array_t(type(data)), filter, filter_radius)
    for at in range(len(shape)) if axis is None else checked_axes("convolve", axis, len(shape)):
        if len(data):
            window = Window(shape[at], len(weights), len(weights) // 2, None, weights)
            data = filter_axis(data, shape, at, window, boundary, normalize)
    return _result(source, data, shape, mode)
