"""Pictures from an integrator that is written with arrays: one lane for each sample, in passes."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ... import jit as dr
from .._core import FilmFlags, has_flag, spectrum_to_srgb
from .._transport.picture import sensor_of
from .._types import types

MOST_LANES = 1 << 22
_FEWEST_SAMPLES = 16  # A pass is a weighted mean, which with fewer would favour no sample by its weight.
_SEED_STEP = 0x9E3779B9  # Far from the seeds that a loop counts through.


def _sampled_area(film: Any) -> tuple[int, int, int]:
    """The width, the height, and the border that they include."""
    border = film.rfilter().border_size() if film.sample_border() else 0
    width, height = film.crop_size()
    return width + 2 * border, height + 2 * border, border


def passes(sensor: Any, seed: Any, spp: int) -> Iterator[tuple[Any, int, float]]:
    """The seed, the samples and the share of each pass. Full ones have 4^n, which suits any sampler."""
    width, height, _ = _sampled_area(sensor.film())
    spp = spp or sensor.sampler().sample_count()
    full = spp if width * height * spp <= MOST_LANES else _FEWEST_SAMPLES
    while full < spp and width * height * 4 * full <= MOST_LANES:
        full *= 4
    for number, done in enumerate(range(0, spp, full)):
        shifted = seed + number * _SEED_STEP % 2**32
        count = min(full, spp - done)
        yield shifted % 2**32 if isinstance(shifted, int) else shifted, count, count / spp


def mean_of_passes(sensor: Any, seed: Any, spp: int, picture: Callable[[Any, int], Any]) -> Any:
    """`picture` takes a seed and a number of samples. The film is left showing the result."""
    total: Any = 0
    for own_seed, count, share in passes(sensor, seed, spp):
        if share == 1:
            return picture(own_seed, count)
        total = total + share * picture(own_seed, count)
        dr.eval(total)
    sensor.film()._show(total)
    return total


def prepare(sensor: Any, seed: Any, spp: int, aovs: Sequence[str]) -> tuple[Any, int]:
    """Empties the film, and gives a sampler with a lane for each sample, and their number a pixel."""
    sampler = sensor.sampler().clone()
    if spp:
        sampler.set_sample_count(spp)
    spp = sampler.sample_count()
    width, height, _ = _sampled_area(sensor.film())
    if width * height * spp >= 2**32:
        raise RuntimeError(f"{width}x{height} pixels of {spp} samples are more than 2^32 lanes; use passes")
    sampler.set_samples_per_wavefront(spp)
    sampler.seed(seed, width * height * spp)
    sensor.film().prepare(aovs)
    return sampler, spp


def sample_rays(sensor: Any, sampler: Any) -> tuple[Any, Any, Any]:
    """Camera rays, their weights, and the places on the film where they count."""
    film, spp = sensor.film(), sampler.sample_count()
    width, height, border = _sampled_area(film)
    number = dr.arange(types.UInt32, width * height * spp) // dr.opaque(types.UInt32, spp)
    row = number // dr.opaque(types.UInt32, width)
    pixel = types.Vector2f(number - row * width, row) - border
    place = pixel + sampler.next_2d()
    aperture = sampler.next_2d() if sensor.needs_aperture_sample() else types.Point2f(0.5)
    time = types.Float(sensor.shutter_open())
    if sensor.shutter_open_time() > 0:
        time += sensor.shutter_open_time() * sampler.next_1d()
    colour = sampler.next_1d() if types.spectral else 0
    with dr.resume_grad():
        ray, weight = sensor.sample_ray_differential(
            time, colour, place / types.ScalarVector2f(film.crop_size()), aperture
        )
    # Rounding may carry `place` into the next pixel, which only a box would notice.
    counted = pixel if film.rfilter().is_box_filter() else place
    return ray, weight, counted + types.ScalarVector2f(film.crop_offset())


def splat(
    block: Any,
    film: Any,
    pos: Any,
    value: Any,
    weight: Any,
    alpha: Any,
    aovs: Sequence[Any],
    wavelengths: Any,
) -> None:
    """Adds samples to a block, in the channels that the film has."""
    if has_flag(film.flags(), FilmFlags.Special):
        block.put(pos, film.prepare_sample(value, wavelengths, block.channel_count(), weight, alpha))
    else:
        alphas = [alpha] if has_flag(film.flags(), FilmFlags.Alpha) else []
        block.put(pos, [*spectrum_to_srgb(value, wavelengths), *alphas, weight, *aovs])


def expose(film: Any, pos: Any, ray: Any, value: Any, valid: Any, aovs: Sequence[Any]) -> Any:
    """Puts samples on a prepared film, and develops it."""
    block = film.create_block()
    splat(block, film, pos, value, 1.0, types.Float(dr.select(valid, 1.0, 0.0)), aovs, ray.wavelengths)
    film.put_block(block)
    return film.develop()


def render_by_samples(integrator: Any, scene: Any, sensor: Any, seed: Any, spp: int, develop: bool) -> Any:
    """The picture of a `SamplingIntegrator`, attached to whatever its samples are."""
    if not types.jit:
        raise NotImplementedError("an integrator written in Python needs a variant such as llvm_ad_rgb")
    sensor = sensor_of(scene, sensor)

    def picture(seed: Any, spp: int) -> Any:
        sampler, _ = prepare(sensor, seed, spp, integrator.aov_names())
        ray, weight, pos = sample_rays(sensor, sampler)
        value, valid, *aovs = integrator.sample(scene, sampler, ray, None, types.Bool(True))
        return expose(sensor.film(), pos, ray, value * weight, valid, aovs[0] if aovs else [])

    image = mean_of_passes(sensor, seed, spp, picture)
    return image if develop else types.TensorXf()
