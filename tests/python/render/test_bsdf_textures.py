"""Textures, spectra and volumes."""

import numpy as np
import pytest
from backlight import jit as dr
from backlight import render as mi
from materials import COLOUR, differentiable, examples, grid, hit, picture, rgb, slopes

ALL = examples("texture")
UV = np.random.default_rng(12).random((2, 40))
every_texture = pytest.mark.parametrize("name", ALL)


def at(texture, u, v):
    return np.array(texture.eval(hit(uv=[u, v])))


@every_texture
def test_gradients_match_differences(name):
    texture, si = mi.load_dict(ALL[name]), hit(uv=UV)
    params = mi.traverse(texture)

    grey = texture.class_name() == "bitmap" and params["data"].shape[2] == 1
    if grey:
        with pytest.raises(RuntimeError, match="one channel"):
            texture.eval_3(si)

    def score():
        return dr.mean(
            dr.sum(texture.eval(si) + (0 if grey else texture.eval_3(si)))
            + texture.eval_1(si)
            + dr.sum(texture.eval_1_grad(si))
        )

    assert np.isfinite(score()).all()
    for key, (found, expected) in slopes(params, differentiable(params), score, 0.05).items():
        assert found == pytest.approx(expected, rel=2e-3), key


@every_texture
def test_the_slope_is_that_of_the_number(name):
    texture, step = mi.load_dict(ALL[name]), np.eye(2)[..., None] * 2e-3
    rises = [texture.eval_1(hit(uv=UV + along)) - texture.eval_1(hit(uv=UV - along)) for along in step]
    close = np.isclose(texture.eval_1_grad(hit(uv=UV)), np.array(rises) / 4e-3, atol=2e-3)
    assert close.mean() > 0.9  # some differences span an edge


def wrapped(i, size, mode):
    """On whole texels, where the plugins wrap coordinates."""
    mirrored = np.minimum(i % (2 * size), 2 * size - 1 - i % (2 * size))
    return {"repeat": i % size, "mirror": mirrored, "clamp": np.clip(i, 0, size - 1)}[mode]


def interpolated(data, point, mode, nearest):
    """`point` is x first, and `data` x last but for its channels."""
    sizes = np.array(data.shape[-2::-1])[:, None]
    x = np.round(point * sizes - 0.5) if nearest else point * sizes - 0.5
    corners = np.floor(x).astype(int) + np.array(list(np.ndindex((2,) * len(x))))[..., None]
    return sum(
        np.prod(1 - abs(x - i), axis=0) * data[tuple(wrapped(i, sizes, mode)[::-1])].T for i in corners
    )


@pytest.mark.parametrize("mode", ["repeat", "mirror", "clamp"])
@pytest.mark.parametrize("nearest", [False, True])
def test_filtering_and_wrapping(mode, nearest):
    options = {"wrap_mode": mode} | ({"filter_type": "nearest"} if nearest else {})
    for channels in (1, 3):
        given = picture(
            *[0.5] * channels, to_uv=mi.ScalarTransform4f().translate([-3, -2, 0]).scale([6, 5, 1]), **options
        )
        bitmap = mi.load_dict(given)
        expected = interpolated(given["data"], UV * [[6], [5]] - [[3], [2]], mode, nearest)
        assert np.allclose(at(bitmap, *UV), expected, atol=1e-5)
        assert np.isfinite(at(bitmap, [np.nan, -1e30], [np.inf, 0.4])).all()

        given, p = (
            grid(channels, to_world=mi.ScalarTransform4f().scale(2), **options),
            np.vstack([UV, UV[0, ::-1]]) * 6 - 2,
        )
        found = mi.load_dict(given).eval(mi.Interaction3f(p=p))
        assert np.allclose(found, interpolated(given["data"], p / 2, mode, nearest), atol=1e-5)


def test_a_bitmap_of_one_texel_is_one_colour():
    for channels, expected in [([1], 1), ([1, 0.5], 1), ([1, 2, 6], [1, 2, 6]), ([1, 2, 6, 0.5], [1, 2, 6])]:
        bitmap = mi.load_dict({"type": "bitmap", "bitmap": mi.Bitmap(np.float32([[channels]]))})
        assert np.allclose(at(bitmap, 0.1, 0.8).ravel(), expected)


def test_raw_keeps_a_files_own_values(tmp_path):
    path = str(tmp_path / "grey.png")
    mi.Bitmap(np.uint8([[128]])).write(path)
    for raw, expected in [(False, 0.2159), (True, 128 / 255)]:
        for source in ({"filename": path}, {"bitmap": mi.Bitmap(path)}):
            assert np.allclose(
                at(mi.load_dict({"type": "bitmap", "raw": raw} | source), 0, 0), expected, atol=1e-4
            )


def test_a_bitmap_can_change_its_shape_but_not_to_a_bad_one():
    bitmap = mi.load_dict(picture(0.5))
    params = mi.traverse(bitmap)
    params.update({"data": mi.TensorXf(np.full((5, 7, 3), [0.1, 0.2, 0.3], np.float32))})
    with pytest.raises(RuntimeError, match="1 or 3 channels"):
        params.update({"data": dr.zeros(mi.TensorXf, (4, 4, 2))})
    assert list(bitmap.resolution()) == [7, 5] and np.allclose(at(bitmap, 0.3, 0.3).ravel(), [0.1, 0.2, 0.3])
    assert dr.allclose(bitmap.mean(), mi.luminance(mi.Color3f(0.1, 0.2, 0.3))) and dr.allclose(
        bitmap.max(), 0.3
    )


def test_a_checkerboard_alternates():
    board = mi.load_dict(
        {"type": "checkerboard", "color0": COLOUR, "to_uv": mi.ScalarTransform4f().scale([4, 2, 1])}
    )
    x, y = np.mgrid[-8:8, -4:4].reshape(2, -1)
    assert np.allclose(
        at(board, (x + 0.5) / 8, (y + 0.5) / 4), np.where((x + y) % 2, 0.2, [[0.7], [0.3], [0.2]])
    )
    assert dr.allclose(board.mean(), 0.3)


def chromaticity(colour):
    xyz = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]]) @ np.ravel(
        colour
    )
    return xyz[:2] / xyz.sum()


def test_spectra_have_the_colours_that_the_cie_gives():
    flat = {"type": "spectrum", "value": [(360, 0.5), (830, 0.5)]}
    listed = {"type": "irregular", "wavelengths": "360, 500, 830", "values": "0.5, 0.5, 0.5"}
    for spectrum in (flat, listed):
        grey = mi.load_dict({"type": "diffuse", "reflectance": spectrum}).eval_diffuse_reflectance(hit())
        assert dr.allclose(grey, 0.5, atol=1e-3)
        sky = mi.load_dict({"type": "constant", "radiance": spectrum})
        assert np.allclose(chromaticity(sky.eval(hit())), 1 / 3, atol=1e-3)
    illuminant_a = mi.load_dict({"type": "blackbody", "temperature": 2856})
    assert np.allclose(chromaticity(at(illuminant_a, 0, 0)), [0.4476, 0.4074], atol=1e-3)
    assert dr.allclose(mi.load_dict({"type": "d65", "color": rgb(0.1, 0.2, 0.3), "scale": 2.0}).mean(), 0.4)


def test_a_grid_survives_its_file(tmp_path, variant):
    data, path = grid(6)["data"], tmp_path / "smoke.vol"
    mi.VolumeGrid(data).write(path)
    assert path.read_bytes()[:24] == b"VOL\3" + np.int32([1, 4, 3, 2, 6]).tobytes()
    read = mi.VolumeGrid(path)
    assert np.array_equal(read, data) and read.max_per_channel() == list(data.max(axis=(0, 1, 2)))
    for source in ({"filename": str(path)}, {"grid": read}):
        volume = mi.load_dict({"type": "gridvolume"} | source)
        assert np.allclose(np.ravel(volume.eval_6(mi.Interaction3f(p=[1, 1, 0]))), data[0, -1, -1])
        assert list(volume.resolution()) == [4, 3, 2] and volume.max() == data.max()
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(RuntimeError, match="header promises"):
        mi.load_dict({"type": "gridvolume", "filename": str(path)})
