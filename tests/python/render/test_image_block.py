"""Filters, blocks and films, against the filters' formulas and sums over every pixel."""

import numpy as np
import pytest
from backlight import jit as dr
from backlight import render as mi


def cubic(x, b, c):
    x = np.abs(x)
    inner = np.polyval([12 - 9 * b - 6 * c, -18 + 12 * b + 6 * c, 0, 6 - 2 * b], x)
    outer = np.polyval([-b - 6 * c, 6 * b + 30 * c, -12 * b - 48 * c, 8 * b + 24 * c], x)
    return np.where(x < 1, inner, outer * (x < 2)) / 6


FILTERS = {
    "box": ({}, 0.5, lambda x: 1.0 * (np.abs(x) < 0.5)),
    "tent": ({"radius": 1.3}, 1.3, lambda x: (1 - np.abs(x) / 1.3).clip(0)),
    "gaussian": ({"stddev": 1}, 4, lambda x: (np.exp(-x * x / 2) - np.exp(-8)).clip(0)),
    "mitchell": ({"B": 0.2, "C": 0.7}, 2, lambda x: cubic(x, 0.2, 0.7)),
    "catmullrom": ({}, 2, lambda x: cubic(x, 0, 0.5)),
    "lanczos": ({"lobes": 2}, 2, lambda x: np.sinc(x) * np.sinc(x / 2) * (np.abs(x) < 2)),
}
PLACES = np.random.default_rng(1).uniform(-1, 9, (2, 50)).astype("f")
VALUES = np.random.default_rng(2).random((2, 50), "f")


def load(name):
    return mi.load_dict({"type": name, **FILTERS[name][0]})


def weights(name, block):
    """By row, column and sample."""
    formula, border = FILTERS[name][2], block.border_size()
    reach = []
    for place, start, length in zip(PLACES, block.offset(), block.size(), strict=True):
        each = formula(np.arange(-20, 20)[:, None] + start + 0.5 - place)
        reach.append((each / (each.sum(0) if block.normalize() else 1))[20 - border : 20 + length + border])
    return reach[1][:, None] * reach[0]


@pytest.mark.parametrize("name", FILTERS)
def test_filters_follow_their_formulas(name):
    rfilter, x = load(name), np.linspace(-5, 5, 99, dtype="f")
    np.testing.assert_allclose(rfilter.eval(mi.Float(x)), FILTERS[name][2](x), atol=2e-6)
    assert rfilter.radius() == pytest.approx(FILTERS[name][1])
    assert rfilter.is_box_filter() == (name == "box")


@pytest.mark.parametrize(("name", "border", "normalize"), [("box", 0, 0), ("tent", 1, 0), ("gaussian", 0, 1)])
def test_putting_and_its_gradient_sum_over_the_filter(name, border, normalize):
    block = mi.ImageBlock([5, 4], [1, 2], 2, load(name), border=border, normalize=normalize)
    values, active = mi.Vector2f(VALUES), np.arange(50) % 3 != 0
    dr.enable_grad(values)
    block.put(mi.Point2f(PLACES), list(values), mi.Bool(active))
    wanted = weights(name, block) * active
    np.testing.assert_allclose(block.tensor(), wanted @ VALUES.T, atol=1e-5)
    adjoint = np.random.default_rng(3).random(block.tensor().shape, "f")
    dr.backward(block.tensor() * mi.TensorXf(adjoint))
    np.testing.assert_allclose(dr.grad(values), np.einsum("yxs,yxc->cs", wanted, adjoint), atol=1e-5)


@pytest.mark.parametrize("name", ["tent", "gaussian"])
def test_reading_sums_over_the_filter(name):
    pixels = np.random.default_rng(3).random((4, 5, 2), "f")
    block = mi.ImageBlock(mi.TensorXf(pixels), [1, 2], load(name))
    inside = np.all((PLACES >= [[1], [2]]) & (PLACES < 6), axis=0)
    wanted = np.einsum("yxs,yxc->cs", weights(name, block), pixels) * inside
    np.testing.assert_allclose(block.read(mi.Point2f(PLACES)), wanted, atol=1e-5)


def test_a_samples_place_has_a_gradient():
    block, x = mi.ImageBlock([4, 1], [0, 0], 1, mi.load_dict({"type": "tent"})), mi.Float(1.75)
    dr.enable_grad(x)
    block.put(mi.Point2f(x, 0.5), [2])
    dr.forward(x)
    np.testing.assert_allclose(dr.grad(block.tensor()).array, [0, -2, 2, 0])


def test_putting_in_a_symbolic_loop():
    block = mi.ImageBlock([4, 1], [0, 0], 1, mi.load_dict({"type": "tent"}))

    def trip(left):
        block.put(mi.Point2f(left, 0.5), [1])
        return (left - 1,)

    dr.while_loop((mi.Float(1, 3),), lambda left: left > 0, trip, mode="symbolic")
    np.testing.assert_allclose(block.tensor().array, [1, 1.5, 1, 0.5])


def test_blocks_add_where_they_overlap(variant):
    whole = mi.ImageBlock([3, 2], [1, 1], 1)
    whole.put([1.5, 1.5], [10])
    whole.put_block(mi.ImageBlock(mi.TensorXf([[[1], [2]], [[3], [4]]]), [0, 2]))
    whole.put_block(mi.ImageBlock(mi.TensorXf([[[1]]]), [7, 1]))
    assert np.array(whole.tensor())[..., 0].tolist() == [[10, 0, 0], [2, 0, 0]]
    with pytest.raises(RuntimeError, match="1 channels cannot take 2"):
        whole.put([0, 0], [1, 2])


@pytest.mark.parametrize("pixel_format", ["rgb", "xyza", "luminance_alpha"])
def test_a_film_divides_by_the_weight_as_its_raw_bitmap_does(variant, pixel_format, tmp_path):
    film = mi.load_dict({"type": "hdrfilm", "width": 3, "height": 2, "pixel_format": pixel_format})
    sums = np.random.default_rng(4).random((2, 3, film.prepare(["depth.T"])), "f")
    film.put_block(mi.ImageBlock(mi.TensorXf(sums)))
    image, bitmap = np.array(film.develop()), film.bitmap()
    assert image.shape == (2, 3, film.base_channels_count() + 1)
    np.testing.assert_allclose(image[..., -1], sums[..., -1] / sums[..., -2], rtol=1e-6)
    np.testing.assert_array_equal(bitmap, image)
    np.testing.assert_allclose(film.bitmap(raw=True).convert(bitmap), image, rtol=1e-5)
    film.write(tmp_path / "a.png")
    np.testing.assert_allclose(mi.Bitmap(tmp_path / "a.exr"), image, rtol=1e-3)


def test_a_new_size_resets_only_the_parts_of_the_crop_that_are_not_given():
    film = mi.load_dict({"type": "hdrfilm", "width": 8, "height": 8, "crop_width": 2, "crop_offset_x": 1})
    params = mi.traverse(film)
    params.update({"size": [6, 5], "crop_size": [3, 3]})
    assert [list(x) for x in (film.size(), film.crop_size(), film.crop_offset())] == [[6, 5], [3, 3], [0, 0]]
    with pytest.raises(RuntimeError, match=r"prepare\(\)"):
        film.develop()


def test_a_filter_written_in_python_spreads_samples():
    class Triangle(mi.ReconstructionFilter):
        def eval(self, x, active=True):
            return dr.maximum(1 - dr.abs(x) / self.radius(), 0)

    mi.register_rfilter("triangle", Triangle)
    block = mi.ImageBlock([5, 4], [1, 2], 2, mi.load_dict({"type": "triangle", "radius": 1.3}))
    block.put(mi.Point2f(PLACES), list(mi.Vector2f(VALUES)))
    np.testing.assert_allclose(block.tensor(), weights("tent", block) @ VALUES.T, atol=1e-5)


def test_an_optimiser_passes_over_a_films_size():
    params = mi.traverse(mi.load_dict(mi.cornell_box()))
    params.keep(["sensor.film.size", "red.reflectance"])
    assert list(mi.ad.Adam(lr=1, params=params).keys()) == ["red.reflectance.value"]
