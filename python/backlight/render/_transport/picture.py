"""The pictures of built-in integrators."""

from typing import Any, NamedTuple

from ... import _native
from ... import jit as dr
from .. import _objects
from .._calls.reader import array_family
from .._types import types


class Samples(NamedTuple):
    seed: Any
    spp: int

    def numbers(self) -> tuple[int, int]:
        if not 0 <= self.spp < 2**32:
            raise ValueError(f"spp must lie between 0 and 2^32 - 1, unlike {self.spp}")
        return seed_number(self.seed), self.spp


def seed_number(seed: Any) -> int:
    if dr.is_array_v(seed):
        if dr.width(seed) != 1:
            raise ValueError(f"a render takes one seed, not {dr.width(seed)}")
        seed = seed[0]
    return int(seed) % 2**64


def sensor_of(scene: Any, sensor: Any) -> Any:
    """The sensor itself, or the scene's of that number."""
    if not hasattr(sensor, "__index__"):
        return sensor
    sensors = scene.sensors()
    if not -len(sensors) <= sensor < len(sensors):
        raise IndexError(f"there is no sensor {sensor}: the scene has {len(sensors)}. Add one, or pass one.")
    return sensors[sensor]


def take_picture(
    integrator: Any,
    scene: Any,
    sensor: Any,
    own: Samples | None,
    derivative: Samples | None,
    share: tuple[int, int] | None = None,
) -> Any:
    """Without its `own` samples it is blank, and without those of a `derivative` it is detached.

    `share` is this process's number, and how many make the picture together.
    """
    _objects.sync()
    pixels, kept, height, width = _native.render(
        array_family().Float,
        scene._handle,
        sensor._handle,
        integrator._handle,
        own and own.numbers(),
        derivative.numbers() if derivative and types.diff else None,
        share and (*share, array_family().Float32),
    )
    if kept is not None:
        sensor.film()._show(_tensor(kept, height, width), integrator.aov_names())
    return _tensor(pixels, height, width)


def _tensor(values: Any, height: int, width: int) -> Any:
    return types.TensorXf(values, (height, width, len(values) // (height * width)))
