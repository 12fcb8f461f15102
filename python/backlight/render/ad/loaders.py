"""Batches of pixels from many views, for stochastic descent."""

from collections.abc import Sequence
from typing import Any

from ... import jit as dr
from .._core import sample_tea_32
from .._endpoints import Sensor
from .._objects import load_dict, register_sensor
from .._types import types

__all__ = ["FlatSensor", "RayDataLoader"]

_PIXEL_FORMATS = {1: "luminance", 3: "rgb", 4: "rgba"}


class FlatSensor(Sensor):
    """Its one row of pixels sees what those numbered `pixel_idx` see, by sensor, row and column."""

    def initialize(self, sensors: Sequence[Any], pixels_per_batch: int) -> None:
        self._sensors, self.num_sensors = list(sensors), len(sensors)
        self.source_film_width, self.source_film_height = sensors[0].film().size()
        self.pixels_per_batch = pixels_per_batch
        self.pixel_idx = dr.zeros(types.UInt32, pixels_per_batch)
        self._pointers = types.SensorPtr(self._sensors)
        self.m_needs_sample_3 = any(sensor.needs_aperture_sample() for sensor in sensors)

    def _source(self, position: Any, active: Any) -> tuple[Any, Any]:
        """The sensor, and the position on its film."""
        size = types.Point2u(self.source_film_width, self.source_film_height)
        count = types.UInt32(self.pixels_per_batch)
        dr.make_opaque(size, count)
        position = types.Point2f(position)
        place = position.x * types.Float(count)
        slot = dr.minimum(types.UInt32(place), count - 1)
        pixel = dr.gather(types.UInt32, self.pixel_idx, slot, active)
        row = pixel // size.x
        view = row // size.y
        corner = types.Point2f(pixel - row * size.x, row - view * size.y)
        within = types.Point2f(place - types.Float(slot), position.y)
        return dr.gather(types.SensorPtr, self._pointers, view, active), (corner + within) / types.Point2f(
            size
        )

    def sample_ray(self, time: Any, sample1: Any, sample2: Any, sample3: Any, active: Any = True) -> Any:
        sensor, position = self._source(sample2, active)
        return sensor.sample_ray(time, sample1, position, sample3, active)

    def sample_ray_differential(
        self, time: Any, sample1: Any, sample2: Any, sample3: Any, active: Any = True
    ) -> Any:
        sensor, position = self._source(sample2, active)
        return sensor.sample_ray_differential(time, sample1, position, sample3, active)

    def to_string(self) -> str:
        return f"FlatSensor[{self.num_sensors} of {self.source_film_width}x{self.source_film_height}]"


register_sensor("flat_sensor", FlatSensor)


def _as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, (list, tuple)) else [value]


def _check_views(sensors: list[Any], images: list[Any]) -> None:
    if not sensors:
        raise ValueError("At least one sensor is needed")
    if len(sensors) != len(images):
        raise ValueError(f"there are {len(sensors)} sensors, but {len(images)} target images")
    width, height = sensors[0].film().size()
    for number, (sensor, image) in enumerate(zip(sensors, images, strict=True)):
        film, shape = sensor.film(), tuple(image.shape)
        if len(shape) != 3:
            raise ValueError(f"Target images must have shape (height, width, channels), not {shape}")
        if list(film.crop_size()) != list(film.size()) or film.sample_border():
            raise ValueError(f"sensor {number} has a crop window or sample_border, which a batch cannot have")
        if sensor.get_medium() is not sensors[0].get_medium():
            raise ValueError(f"a batch starts in one medium, but sensor {number} is not in that of the first")
        own = (*list(film.size())[::-1], film.base_channels_count())
        if not shape == own == (height, width, images[0].shape[2]):
            raise ValueError(
                f"all films and targets need the same height, width and channels, but sensor {number} has "
                f"{own}, its target {shape}, and the first target {tuple(images[0].shape)}"
            )
    if images[0].shape[2] not in _PIXEL_FORMATS:
        raise ValueError(f"targets have 1, 3 or 4 channels, not {images[0].shape[2]}")


class RayDataLoader:
    """Deals out the pixels of several views, in shuffled squares of `tile_size`, whose rays are coherent.

        target, sensor = loader.next()
        loss = dr.mean(dr.abs(mi.render(scene, params, sensor=sensor) - target), axis=None)

    A pass over all pixels takes `iter_shuffle` batches, of which the last is filled up from the first. With
    `regular_reshuffle` each pass has another order. A batch's sum, times `pixel_batch_multiplier`, estimates
    that of all pixels.
    """

    def __init__(
        self,
        sensors: Any,
        target_images: Any,
        pixels_per_batch: int,
        seed: int = 0,
        regular_reshuffle: bool = False,
        tile_size: int = 4,
    ) -> None:
        sensors, self.target_images = _as_list(sensors), _as_list(target_images)
        if tile_size <= 0:
            raise ValueError(f"tile_size ({tile_size}) must be positive")
        _check_views(sensors, self.target_images)
        self.num_sensors = len(sensors)
        self.height, self.width, self.channel_size = self.target_images[0].shape
        self.total_pixels = self.num_sensors * self.height * self.width
        if not 0 < pixels_per_batch <= self.total_pixels:
            raise ValueError(f"pixels_per_batch ({pixels_per_batch}) must lie in [1, {self.total_pixels}]")
        self.pixels_per_batch, self.pixel_batch_multiplier = (
            pixels_per_batch,
            self.total_pixels / pixels_per_batch,
        )
        self.iter_shuffle = -(-self.total_pixels // pixels_per_batch)
        self.effective_total_pixels = self.iter_shuffle * pixels_per_batch
        self.tile_size = tile_size
        self.tiles_per_row, self.tiles_per_col = -(-self.width // tile_size), -(-self.height // tile_size)
        self.tiles_per_sensor = self.tiles_per_row * self.tiles_per_col
        self.seed, self.regular_reshuffle, self.counter = seed, regular_reshuffle, 0
        self.target_image_flat = dr.concat([types.TensorXf(image).array for image in self.target_images])
        dr.eval(self.target_image_flat)
        film = {"type": "hdrfilm", "width": pixels_per_batch, "height": 1, "filter": {"type": "box"}}
        film["pixel_format"] = _PIXEL_FORMATS[self.channel_size]
        sampler = {"type": "independent", "sample_count": 1}
        flat = {"type": "flat_sensor", "film": film, "sampler": sampler}
        if (medium := sensors[0].get_medium()) is not None:
            flat["medium"] = medium
        self.flat_sensor = load_dict(flat)
        self.flat_sensor.initialize(sensors, pixels_per_batch)

    def shuffle_pixel_index(self, seed: Any) -> None:
        """Chooses the order of the pixels. Tiles that would cover a whole view shrink to single pixels."""
        size = self.tile_size if self.tile_size < max(self.width, self.height) else 1
        pixel = dr.arange(types.UInt32, self.total_pixels)
        row, column = pixel // self.width, pixel % self.width
        first_of_tile = pixel - row % self.height % size * self.width - column % size
        # A stable sort keeps each tile's pixels together. No two tiles have the same 64 bits.
        low, high = sample_tea_32(first_of_tile, dr.opaque(types.UInt32, seed), 8)
        self._order = dr.argsort(types.UInt64(high) << 32 | types.UInt64(low))

    def next(self) -> tuple[Any, Any]:
        """The next batch's targets, of shape (1, pixels, channels), and the sensor that now sees them."""
        batch, count = self.counter % self.iter_shuffle, self.pixels_per_batch
        if self.counter == 0 or (self.regular_reshuffle and batch == 0):
            self.shuffle_pixel_index((self.seed + self.counter) % 2**32)
        place = (dr.arange(types.UInt32, count) + dr.opaque(types.UInt32, batch * count)) % self.total_pixels
        pixels = self.flat_sensor.pixel_idx = dr.gather(types.UInt32, self._order, place)
        colours = dr.gather(types.ArrayXf, self.target_image_flat, pixels, shape=(self.channel_size, count))
        target = types.TensorXf(dr.ravel(colours), (1, count, self.channel_size))
        dr.eval(pixels, target)
        self.counter += 1
        return target, self.flat_sensor
