"""The ray loader deals out every pixel, with the sensor that sees it."""

import numpy as np
import pytest
from backlight import jit as dr
from backlight import render as mi

WIDTH, HEIGHT = 7, 5


def camera(x, **film):
    pose = mi.ScalarTransform4f.look_at([x, 0, 4], [0, 0, 0], [0, 1, 0])
    film = {"type": "hdrfilm", "width": WIDTH, "height": HEIGHT, "filter": {"type": "box"}, **film}
    return mi.load_dict({"type": "perspective", "to_world": pose, "film": film})


def numbered(count):
    numbers = np.arange(count * HEIGHT * WIDTH * 3, dtype=np.float32)
    return [mi.TensorXf(image) for image in numbers.reshape(count, HEIGHT, WIDTH, 3)]


def one_pass(loader):
    return np.concatenate([loader.next()[0].numpy()[0, :, 0] // 3 for _ in range(loader.iter_shuffle)])


@pytest.mark.parametrize("tile_size", [1, 3, 100])
@pytest.mark.parametrize("reshuffle", [False, True])
def test_each_pass_covers_every_pixel_in_whole_tiles(tile_size, reshuffle):
    loader = mi.ad.RayDataLoader([camera(0), camera(1)], numbered(2), 16, 5, reshuffle, tile_size)
    first, second = one_pass(loader), one_pass(loader)
    assert sorted(first[:70]) == sorted(second[:70]) == list(range(70)) != list(first[:70])
    assert list(first[70:]) == list(first[:10])
    assert (list(first) != list(second)) == reshuffle
    if tile_size == 3:
        view, row, column = np.unravel_index(first[:70].astype(int), (2, HEIGHT, WIDTH))
        assert np.count_nonzero(np.diff(view * 6 + row // 3 * 3 + column // 3)) == 11


class Direction(mi.SamplingIntegrator):
    def sample(self, scene, sampler, ray, medium=None, active=True):
        return mi.Color3f(ray.d + 1), mi.Bool(True), []


@pytest.mark.parametrize("in_python", [False, True])
def test_a_batch_shows_its_targets(in_python):
    wall = {"type": "rectangle", "to_world": mi.ScalarTransform4f.scale(20)}
    scene = mi.load_dict({"type": "scene", "wall": wall})
    integrator = (
        Direction(mi.Properties()) if in_python else mi.load_dict({"type": "aov", "aovs": "p:position"})
    )
    sensors = [camera(-2), camera(1)]
    images = [mi.render(scene, sensor=each, integrator=integrator, spp=256)[:, :, -3:] for each in sensors]
    loader = mi.ad.loaders.RayDataLoader(sensors, images, 24)
    for _ in range(2):
        target, sensor = loader.next()
        batch = mi.render(scene, sensor=sensor, integrator=integrator, spp=256)[:, :, -3:]
        assert dr.max(dr.abs(batch - target), axis=None) < (0.015 if in_python else 0.08)


def test_views_that_do_not_fit_are_refused():
    for sensors, count, complaint in [
        ([camera(0), camera(0)], 4, "2 sensors, but 1"),
        ([camera(0, width=3)], 4, "same height, width"),
        ([camera(0, pixel_format="rgba")], 4, "channels"),
        ([camera(0, crop_width=3)], 4, "crop window"),
        ([camera(0)], 36, "pixels_per_batch"),
    ]:
        with pytest.raises(ValueError, match=complaint):
            mi.ad.RayDataLoader(sensors, numbered(1), count)
