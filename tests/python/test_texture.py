"""Textures, judged by sums of basis functions over a padded grid, and by finite differences."""

import numpy as np
import pytest
from backlight import jit as dr
from backlight.jit import scalar
from backlight.jit.auto import ad

TEXELS = np.random.default_rng(0).random((3, 5, 2))
PLACES = np.random.default_rng(1).uniform(-1.5, 2.5, (2, 40))
PADDING = {dr.WrapMode.Clamp: "edge", dr.WrapMode.Repeat: "wrap", dr.WrapMode.Mirror: "symmetric"}
BASES = {
    "nearest": lambda d: d < 0.5,
    "linear": lambda d: np.maximum(1 - d, 0),
    "cubic": lambda d: (np.maximum(2 - d, 0) ** 3 - 4 * np.maximum(1 - d, 0) ** 3) / 6,
}


def expected(basis, places, wrap=dr.WrapMode.Repeat, texels=TEXELS):
    grid = np.pad(texels, ((15, 15), (15, 15), (0, 0)), PADDING[wrap])
    x, y = (
        BASES[basis](abs(place[:, None] * size - 0.5 - np.arange(-15, size + 15)))
        for place, size in zip(places, (5, 3), strict=True)
    )
    return np.einsum("nx,ny,yxc->cn", x, y, grid)


@pytest.mark.parametrize("wrap", PADDING)
@pytest.mark.parametrize("basis", BASES)
def test_lookups(basis, wrap):
    mode = dr.FilterMode.Nearest if basis == "nearest" else dr.FilterMode.Linear
    texture = ad.Texture2f64(TEXELS, filter_mode=mode, wrap_mode=wrap)
    found = (texture.eval_cubic if basis == "cubic" else texture.eval)(ad.Array2f64(PLACES))
    assert np.allclose(found.numpy(), expected(basis, PLACES, wrap))


def test_slopes_and_curvatures_match_finite_differences():
    texture, pos = ad.Texture2f64(TEXELS, wrap_mode=dr.WrapMode.Repeat), ad.Array2f64(PLACES)
    _, gradients, hessians = texture.eval_cubic_hessian(pos)
    steps = 1e-4 * np.eye(2)[:, :, None]

    def slopes(places):
        return (
            np.array([expected("cubic", places + h)[1] - expected("cubic", places - h)[1] for h in steps])
            / 2e-4
        )

    assert np.allclose(gradients[1].numpy(), slopes(PLACES), atol=1e-5)
    assert np.allclose(
        hessians[1].numpy(), [(slopes(PLACES + h) - slopes(PLACES - h)) / 2e-4 for h in steps], atol=1e-2
    )
    dr.enable_grad(pos)
    dr.backward(texture.eval_cubic(pos)[1])
    assert np.allclose(dr.grad(pos).numpy(), slopes(PLACES), atol=1e-5)


def test_each_texel_receives_its_weight():
    tensor = ad.TensorXf64(TEXELS)
    dr.enable_grad(tensor)
    dr.backward(ad.Texture2f64(tensor, wrap_mode=dr.WrapMode.Repeat).eval(ad.Array2f64(PLACES))[0])
    weights = [expected("linear", PLACES, texels=unit.reshape(3, 5, 2))[0].sum() for unit in np.eye(30)]
    assert np.allclose(dr.grad(tensor).numpy().ravel(), weights)


def test_a_volume_is_indexed_by_z_y_x_and_fetched_x_first():
    texture = ad.Texture3f(np.arange(24).reshape(2, 3, 4, 1))
    assert [corner[0][0] for corner in texture.eval_fetch([0.5, 0.3, 0.5])] == [1, 2, 5, 6, 13, 14, 17, 18]


@pytest.mark.parametrize("wrap", PADDING)
def test_wild_positions_stay_in_bounds_and_idle_lanes_read_zero(wrap):
    texture = ad.Texture1f([[1], [1], [1]], wrap_mode=wrap)
    found = texture.eval_cubic(ad.Float(1e30, -1e30, dr.nan, dr.nan), ad.Bool(True, True, True, False))
    assert np.allclose(found.numpy(), [[1, 1, np.nan, 0]], equal_nan=True)


def test_a_scalar_texture_gives_python_numbers():
    found = scalar.Texture2f(TEXELS, wrap_mode=dr.WrapMode.Repeat).eval(list(PLACES[:, 0]))
    assert type(found) is scalar.Array2f and np.allclose(
        list(found), expected("linear", PLACES)[:, 0], atol=1e-5
    )


def test_bytes_are_stored_in_srgb_but_for_alpha():
    texture = ad.Texture1f8u([2], 4, writable=True, srgb=True)
    texture.write(ad.UInt32(1), [0.5] * 4)
    assert list(texture.value()) == [0, 0, 0, 0, 188, 188, 188, 128]
    assert np.allclose(texture.eval(0.75).numpy(), 0.5, atol=4e-3)


def test_texels_of_the_wrong_shape_are_refused_and_the_old_ones_kept():
    texture = ad.Texture2f64(TEXELS)
    with pytest.raises(RuntimeError, match="shape"):
        texture.set_tensor(TEXELS[0])
    assert np.array_equal(texture.tensor().numpy(), TEXELS)
