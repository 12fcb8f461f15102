"""Bitmaps: conversions against NumPy, and files against bytes made from the formats' definitions."""

import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from backlight import render as mi

Format, Type, Edge = mi.Bitmap.PixelFormat, mi.Struct.Type, mi.FilterBoundaryCondition
LUMINANCE = [0.2126, 0.7152, 0.0722]


def noise(*shape, dtype=np.float32):
    values = np.random.default_rng(1).random(shape)
    return (values if np.dtype(dtype).kind == "f" else values * np.iinfo(dtype).max).astype(dtype)


def encoded(linear):
    return np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * np.abs(linear) ** (1 / 2.4) - 0.055)


def names(bitmap):
    return [field.name for field in bitmap.struct_()]


def read(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    return np.array(mi.Bitmap(tmp_path / name))


@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", "f8"])
def test_every_type_is_kept_and_scales_to_its_range(dtype):
    values = noise(5, 70, 3, dtype=dtype)[::-1, ::2]
    bitmap = mi.Bitmap(values)
    assert np.array(bitmap).dtype == dtype
    np.testing.assert_array_equal(bitmap, values)
    floats = bitmap.convert(component_format=Type.Float64)
    largest = 1 if values.dtype.kind == "f" else np.iinfo(dtype).max
    np.testing.assert_allclose(floats, values / largest)
    np.testing.assert_allclose(floats.convert(component_format=bitmap.component_format()), values, rtol=1e-15)


def test_integers_clamp_and_nan_is_zero():
    bitmap = mi.Bitmap(np.array([[np.nan, -np.inf, -2, -0.25, 0.25, 2, np.inf]]))
    assert np.array(bitmap.convert(None, Type.Int8)).tolist() == [[0, -128, -128, -32, 32, 127, 127]]
    assert np.array(bitmap.convert(None, Type.UInt8)).tolist() == [[0, 0, 0, 0, 64, 255, 255]]


def test_memory_is_shared_with_numpy_and_outlives_the_bitmap():
    bitmap = mi.Bitmap(Format.YA, Type.Float32, [3, 2])
    copy, view = mi.Bitmap(bitmap), np.asarray(bitmap)
    view[0] = 7
    bitmap.vflip()
    assert np.array(mi.TensorXf(bitmap))[:, 0, 0].tolist() == [0, 7]
    assert bitmap != copy
    del bitmap
    assert view.sum() == 42


def test_colours_are_mixed_in_linear_light_and_alpha_stays_linear():
    linear = noise(9, 40, 4)
    stored = mi.Bitmap(linear).convert(srgb_gamma=True)
    np.testing.assert_allclose(stored, np.dstack([encoded(linear[..., :3]), linear[..., 3]]), atol=1e-6)
    np.testing.assert_allclose(stored.convert(Format.Y), encoded(linear[..., :3] @ LUMINANCE), atol=2e-4)
    codes = mi.util.convert_to_bitmap(mi.TensorXf(linear))
    np.testing.assert_allclose(codes, 255 * encoded(linear[..., :3]), atol=0.501)
    back = stored.convert(Format.XYZA).convert(Format.RGBA, srgb_gamma=False)
    np.testing.assert_allclose(back, linear, atol=1e-5)
    d65 = mi.Bitmap(np.ones((1, 1))).convert(Format.XYZA)
    np.testing.assert_allclose(np.ravel(d65), [0.9505, 1, 1.0888, 1], atol=2e-4)


def test_weights_and_alpha_are_divided_out():
    sums = mi.Bitmap(np.array([[[1, 2, 3, 2, 4], [1, 2, 3, 0, 0]]], "f"), Format.RGBAW)
    assert np.array(sums.convert(Format.RGBA)).tolist() == [[[0.25, 0.5, 0.75, 0.5], [1, 2, 3, 0]]]
    straight = sums.convert(Format.RGBA, alpha_transform=mi.Bitmap.AlphaTransform.Unpremultiply)
    assert np.array(straight).tolist() == [[[0.5, 1, 1.5, 0.5], [0, 0, 0, 0]]]


def test_exr_keeps_layers_and_metadata(tmp_path):
    values = noise(4, 6, 7)
    bitmap = mi.Bitmap(values, channel_names=["n.Z", "B", "n.X", "G", "depth.T", "R", "n.Y"])
    pose = mi.ScalarTransform4f().translate([1, 2, 3])
    bitmap.metadata().update(who="é", spp=16, loss=0.1, eye=[1, 2, 3], pose=pose)
    bitmap.write(tmp_path / "a.exr")
    back = mi.Bitmap(tmp_path / "a.exr")
    assert names(back) == ["R", "G", "B", "depth.T", "n.X", "n.Y", "n.Z"]
    notes = back.metadata()
    assert (notes["who"], notes["spp"], notes["loss"], list(notes["eye"])) == ("é", 16, 0.1, [1, 2, 3])
    np.testing.assert_array_equal(notes["pose"].matrix, pose.matrix)
    layers = dict(back.split())
    assert [x.pixel_format() for x in layers.values()] == [Format.RGB, Format.MultiChannel, Format.XYZ]
    np.testing.assert_array_equal(layers["<root>"], values[..., [5, 3, 1]])
    np.testing.assert_array_equal(layers["n"], values[..., [2, 6, 0]])
    np.testing.assert_array_equal(layers["depth"], values[..., 4])


@pytest.mark.parametrize(
    "form", ["png u1 4", "png u2 2", "exr f2 4", "exr u4 1", "exr f4 11", "pfm f4 3", "ppm u1 3", "ppm u2 3"]
)
def test_lossless_files_keep_their_type(tmp_path, form):
    extension, dtype, channels = form.split()
    bitmap = mi.Bitmap(noise(5, 7, int(channels), dtype=dtype))
    bitmap.write_async(tmp_path / f"a.{extension}")
    np.testing.assert_array_equal(
        np.array(mi.Bitmap(tmp_path / f"a.{extension}")), np.array(bitmap), strict=True
    )


def test_png_of_16_bits_has_the_high_byte_first_and_keeps_text():
    bitmap, stream = mi.Bitmap(np.array([[0x1234]], "u2")), mi.MemoryStream()
    bitmap.metadata()["Title"] = "λ"
    bitmap.write(stream, mi.Bitmap.FileFormat.PNG)
    content = stream.raw_buffer()
    assert zlib.decompressobj().decompress(content[content.index(b"IDAT") + 4 :])[1:] == b"\x12\x34"
    stream.seek(0)
    assert mi.Bitmap.detect_file_format(stream) is mi.Bitmap.FileFormat.PNG
    assert mi.Bitmap(stream).metadata() == {"Title": "λ"}


def test_jpeg_quality_trades_size_for_error(tmp_path):
    values, errors, sizes = noise(16, 16, dtype="u1"), [], []
    for quality in (20, 100):
        mi.Bitmap(values).write(tmp_path / "a.jpg", quality=quality)
        errors.append(np.abs(np.array(mi.Bitmap(tmp_path / "a.jpg"), int) - values).mean())
        sizes.append((tmp_path / "a.jpg").stat().st_size)
    assert errors[1] < 1 < 10 < errors[0]
    assert sizes[0] < sizes[1]


def test_bmp_tga_and_pgm_are_read(tmp_path):
    wanted = [[[3, 2, 1], [3, 2, 1]], [[6, 5, 4], [9, 8, 7]]]

    def bmp(bits, palette, rows):
        header = struct.pack("<2sIIIIiiHH24x", b"BM", 0, 0, 54 + len(palette), 40, 2, 2, 1, bits)
        return read(tmp_path, "a.bmp", header + bytes(palette + rows)).tolist()

    assert bmp(24, [], [4, 5, 6, 7, 8, 9, 0, 0, 1, 2, 3, 1, 2, 3, 0, 0]) == wanted
    assert bmp(8, [1, 2, 3, 0, 4, 5, 6, 0, 7, 8, 9, 0], [1, 2, 0, 0, 0, 0, 0, 0]) == wanted
    tga = struct.pack("<BBB9xHHBB", 0, 0, 10, 2, 2, 24, 0) + bytes([1, 4, 5, 6, 7, 8, 9, 129, 1, 2, 3])
    assert read(tmp_path, "a.tga", tga).tolist() == wanted
    assert read(tmp_path, "a.pgm", b"P5 # note\n2 1\n15\n\x05\x0f").tolist() == [[85, 255]]


def test_accumulating_clips_its_window():
    target, source = mi.Bitmap(np.ones((3, 4))), noise(5, 5, dtype="f8")
    target.accumulate(mi.Bitmap(source), [-3, 1])
    wanted = np.ones((3, 4))
    wanted[1:, :2] += source[:2, 3:]
    np.testing.assert_array_equal(target, wanted)


def test_a_box_averages_and_the_default_filter_keeps_a_ramp(variant):
    values = noise(6, 8, 3)
    small = mi.Bitmap(values).resample([2, 3], mi.load_dict({"type": "box"}))
    np.testing.assert_allclose(small, values.reshape(3, 2, 2, 4, 3).mean((1, 3)), atol=1e-6)
    ramp = np.array(mi.Bitmap(np.arange(40.0)[None]).resample([10, 1]))
    np.testing.assert_allclose(ramp[0, 2:8], np.arange(2, 8) * 4 + 1.5, atol=1e-4)


@pytest.mark.parametrize(
    ("edge", "padding"),
    [
        (Edge.Clamp, {"mode": "edge"}),
        (Edge.Repeat, {"mode": "wrap"}),
        (Edge.Mirror, {"mode": "reflect"}),
        (Edge.Zero, {}),
        (Edge.One, {"constant_values": 1}),
    ],
)
def test_resampling_continues_past_the_edge_as_asked(edge, padding):
    values = noise(8)
    column = mi.Bitmap(values[:, None]).resample(
        [1, 4], mi.load_dict({"type": "tent"}), (Edge.Zero, edge), (0, 0.6)
    )
    wanted = np.convolve(np.pad(values, 1, **padding), [1 / 8, 3 / 8, 3 / 8, 1 / 8], "valid")[::2]
    np.testing.assert_allclose(np.ravel(column), wanted.clip(0, 0.6), atol=1e-6)


def test_mistakes_are_named_and_lose_nothing(tmp_path):
    (tmp_path / "old.png").write_text("old")
    with pytest.raises(RuntimeError, match='"Y" cannot be made'):
        mi.Bitmap(noise(2, 2, 5)).write(tmp_path / "old.png")
    assert (tmp_path / "old.png").read_text() == "old"
    with pytest.raises(RuntimeError, match="not an EXR"):
        mi.Bitmap(tmp_path / "old.png")
    with pytest.raises(OSError, match="absent"):
        mi.util.write_bitmap(tmp_path / "absent/a.png", noise(2, 2))
    with pytest.raises(TypeError, match="two or three dimensions"):
        mi.Bitmap(noise(4))
    with pytest.raises(RuntimeError, match="duplicate"):
        mi.Bitmap(noise(1, 1, 2), channel_names=["u", "u"])


def test_a_notebook_gets_a_png(tmp_path):
    bitmap = mi.Bitmap(noise(3, 4, 3))
    np.testing.assert_array_equal(read(tmp_path, "a", bitmap._repr_png_()), mi.util.convert_to_bitmap(bitmap))


def test_a_scripts_last_line_writes_a_whole_picture_without_numpy(tmp_path):
    script = f"""import sys; sys.modules["numpy"] = None
from backlight import jit as dr, render as mi
mi.set_variant("llvm_ad_rgb")
mi.util.write_bitmap({str(tmp_path / "a.png")!r}, dr.full(mi.TensorXf, 0.5, (300, 400, 4)))"""
    subprocess.run([sys.executable, "-c", script], check=True)
    np.testing.assert_array_equal(mi.Bitmap(tmp_path / "a.png"), np.full((300, 400, 3), 188))


def exr_attribute(name, kind, value):
    return f"{name}\0{kind}\0".encode() + struct.pack("<i", len(value)) + value


def subsampled_exr(planes, top=0):
    """Without compression. The planes are in the order of their names, and the last has the full size."""
    height, width = [*planes.values()][-1].shape
    steps = {name: (width // plane.shape[1], height // plane.shape[0]) for name, plane in planes.items()}
    listed = b"".join(f"{name}\0".encode() + struct.pack("<4i", 2, 0, *steps[name]) for name in planes)
    window, one = struct.pack("<4i", 0, top, width - 1, top + height - 1), struct.pack("<f", 1)
    attributes = [("channels", "chlist", listed + b"\0"), ("compression", "compression", b"\0")]
    attributes += [("dataWindow", "box2i", window), ("displayWindow", "box2i", window)]
    attributes += [("lineOrder", "lineOrder", b"\0"), ("pixelAspectRatio", "float", one)]
    attributes += [("screenWindowCenter", "v2f", bytes(8)), ("screenWindowWidth", "float", one)]
    header = b"v/1\x01\x02\0\0\0" + b"".join(exr_attribute(*each) for each in attributes) + b"\0"
    chunks = []
    for y in range(height):
        rows = [np.float32(plane[y // steps[c][1]]) for c, plane in planes.items() if y % steps[c][1] == 0]
        chunks.append(struct.pack("<2i", top + y, sum(row.nbytes for row in rows)) + b"".join(rows))
    starts = len(header) + 8 * height + np.cumsum([0, *map(len, chunks[:-1])])
    return header + starts.astype("<u8").tobytes() + b"".join(chunks)


@pytest.mark.parametrize("top", [0, -2])
def test_an_exr_in_luminance_and_chroma_becomes_rgb(tmp_path, top):
    luminance, (y, x) = noise(6, 8), np.minimum(np.mgrid[:6, :8], [[[4]], [[6]]])
    red, blue = 0.1 * x - 0.3, 0.05 * y
    planes = {"BY": blue[::2, ::2], "RY": red[::2, ::2], "Y": luminance}
    picture = np.array(read(tmp_path, "a.exr", subsampled_exr(planes, top)))
    assert np.allclose(picture[..., 0], (1 + red) * luminance) and np.allclose(
        picture[..., 2], (1 + blue) * luminance
    )
    assert np.allclose(picture @ LUMINANCE, luminance, atol=1e-4)
    with pytest.raises(RuntimeError, match=r"b\.exr"):
        read(tmp_path, "b.exr", subsampled_exr(planes, top + 1))
