"""Resampling and convolution, judged by Pillow and NumPy."""

import numpy as np
import pytest
from backlight import jit as dr
from backlight.jit import scalar
from backlight.jit.auto.ad import Float, TensorXf

PICTURE = np.random.default_rng(0).random((40, 9), np.float32)
PILLOW = {"box": "BOX", "linear": "BILINEAR", "hamming": "HAMMING", "cubic": "BICUBIC", "lanczos": "LANCZOS"}
PADDING = {"zero": "constant", "nearest": "edge", "wrap": "wrap", "reflect": "symmetric", "mirror": "reflect"}


@pytest.mark.parametrize("name", PILLOW)
@pytest.mark.parametrize("shape", [(13, 20), (1, 9), (57, 4)])
def test_resampling_agrees_with_pillow(name, shape):
    image = pytest.importorskip("PIL.Image")
    expected = image.fromarray(PICTURE).resize(shape[::-1], getattr(image, PILLOW[name]))
    assert np.allclose(dr.resample(TensorXf(PICTURE), shape, name).numpy(), expected, atol=2e-6)


@pytest.mark.parametrize("flat", [Float, scalar.ArrayXf, scalar.ArrayXf16])
def test_halving_with_a_box_averages_and_keeps_an_infinity_in_its_place(flat):
    assert list(dr.resample(flat(1, 2, dr.inf, 4, 5, 7), (3,), "box")) == [1.5, dr.inf, 6]


@pytest.mark.parametrize("boundary", PADDING)
@pytest.mark.parametrize("taps", [1, 4, 71])
def test_convolution_agrees_with_numpy_on_a_padded_signal(boundary, taps):
    kernel = np.random.default_rng(1).random(taps)
    padded = np.pad(PICTURE, ((0, 0), (taps // 2, (taps - 1) // 2)), PADDING[boundary])
    expected = [np.convolve(row, kernel, "valid") for row in padded]
    assert np.allclose(dr.convolve(TensorXf(PICTURE), kernel, axis=1, boundary=boundary).numpy(), expected)


def test_a_normalized_blur_keeps_a_constant():
    assert np.allclose(dr.convolve(dr.full(TensorXf, 3, (5, 6)), "gaussian", 2, normalize=True).numpy(), 3)


def test_weights_that_sum_to_zero_cannot_be_normalized():
    with pytest.raises(RuntimeError, match="zero"):
        dr.convolve(Float(1, 2, 3), [1, 0, -1], boundary="wrap", normalize=True)


def test_the_gradient_of_resampling_is_its_transpose():
    matrix = np.array([dr.resample(Float(unit), (4,), boundary="reflect").numpy() for unit in np.eye(9)])
    signal = Float(PICTURE[0])
    dr.enable_grad(signal)
    dr.backward(dr.resample(signal, (4,), boundary="reflect") * Float(1, 2, 3, 4))
    assert np.allclose(dr.grad(signal).numpy(), matrix @ [1, 2, 3, 4], atol=1e-6)


def test_a_kernel_that_starts_at_zero_gets_its_gradient():
    kernel = Float(0, 0, 0)
    dr.enable_grad(kernel)
    dr.backward(dr.convolve(Float(1, 2, 4), kernel))
    assert list(dr.grad(kernel)) == [6, 7, 3]


def test_upsampling_repeats_entries():
    found = dr.upsample(TensorXf(PICTURE), scale_factor=[2, 3])
    assert np.array_equal(found.numpy(), PICTURE.repeat(2, 0).repeat(3, 1))


@pytest.mark.parametrize(
    "options",
    [{"filter": "sharp"}, {"boundary": "edge"}, {"filter": abs}, {"filter_radius": 2}, {"mode": "fast"}],
)
def test_bad_options_are_refused(options):
    with pytest.raises(RuntimeError):
        dr.resample(Float(1, 2), (3,), **options)
