"""Files as other programs save them load like their clean twins."""

import struct

import numpy as np
import pytest
from backlight import render as mi
from PIL import Image, ImageOps


def noise(height, width, mode):
    return Image.fromarray(np.random.default_rng(0).integers(0, 256, (height, width, 4), np.uint8)).convert(
        mode
    )


# --- Pictures, judged by Pillow ---


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_jpeg_is_turned_upright(tmp_path, orientation):
    exif = Image.Exif()
    exif[0x112] = orientation
    noise(9, 20, "L").save(tmp_path / "a.jpg", exif=exif)
    wanted = np.array(ImageOps.exif_transpose(Image.open(tmp_path / "a.jpg")))
    np.testing.assert_allclose(
        np.array(mi.Bitmap(str(tmp_path / "a.jpg"))).squeeze().astype(int), wanted, atol=1
    )


@pytest.mark.parametrize(
    ("name", "mode", "options"),
    [("a.bmp", mode, {}) for mode in ("1", "L", "P", "RGB")]
    + [("a.tga", mode, {"rle": rle}) for mode in ("L", "LA", "P", "RGB", "RGBA") for rle in (False, True)],
)
def test_each_kind_of_bmp_and_tga_is_read(tmp_path, name, mode, options):
    image = noise(5, 11, "RGB").convert(mode) if mode == "P" else noise(5, 11, mode)
    image.save(tmp_path / name, **options)
    wanted = image.convert("RGB") if name == "a.bmp" or mode == "P" else image
    np.testing.assert_array_equal(np.array(mi.Bitmap(str(tmp_path / name))).squeeze(), wanted)


@pytest.mark.parametrize(
    ("bits", "method", "extra", "rows"),
    [
        (4, 0, bytes(range(64)), [0x12, 0x34, 0, 0, 0x56, 0x78, 0, 0]),
        (8, 1, bytes(range(64)), [4, 7, 0, 0, 0, 3, 1, 2, 3, 0, 1, 9, 0, 1]),
        (4, 2, bytes(range(64)), [4, 0x12, 0, 0, 0, 4, 0x34, 0x56, 0, 1]),
        (16, 0, b"", range(0, 128, 8)),
        (16, 3, struct.pack("<3I", 0xF800, 0x7E0, 0x1F), range(0, 256, 16)),
    ],
)
def test_packed_bmp_is_read(tmp_path, bits, method, extra, rows):
    header = struct.pack("<2sIIIIiiHHI20x", b"BM", 0, 0, 54 + len(extra), 40, 4, 2, 1, bits, method)
    (tmp_path / "a.bmp").write_bytes(header + extra + bytes(rows))
    wanted = np.array(Image.open(tmp_path / "a.bmp").convert("RGB"))
    np.testing.assert_allclose(np.array(mi.Bitmap(str(tmp_path / "a.bmp"))).astype(int), wanted, atol=1)


def test_a_texture_is_the_finished_layer_of_a_render(tmp_path):
    names = ["View.AO.R", "View.AO.G", "View.AO.B", "View.Combined.R", "View.Combined.G", "View.Combined.B"]
    layers = np.broadcast_to(np.arange(6, dtype="f4") / 8, (2, 2, 6)).copy()
    mi.Bitmap(layers, mi.Bitmap.PixelFormat.MultiChannel, names).write(str(tmp_path / "a.exr"))
    texture = mi.load_dict({"type": "bitmap", "filename": str(tmp_path / "a.exr")})
    np.testing.assert_array_equal(mi.traverse(texture)["data"], layers[..., 3:])


# --- Meshes ---

CORNERS = np.array([[0, 0, 0], [2, 0, 0], [2, 3, 0], [-0.0, 0, 0], [2, 3, 0], [0, 3, 0]], "f4").reshape(
    2, 3, 3
)
FACETS = "".join(
    "facet normal nan nan nan\n outer loop\n"
    + "".join(f"  vertex {x:e} {y} {z}\n" for x, y, z in face)
    + " endloop\nendfacet\n"
    for face in CORNERS
)
ROWS = b"".join(bytes(12) + face.tobytes() + bytes(2) for face in CORNERS)
VERTICES = "element vertex 4\nproperty float x\nproperty float y\nproperty float z\n"
PLY = f"ply\nformat ascii 1.0\n{VERTICES}%s\nend_header\n0 0 0\n2 0 0\n2 3 0\n0 3 0\n%s\n"
RECTANGLES = {
    "text.stl": f"solid my lid\n{FACETS}endsolid my lid\n",
    "windows.stl": f"\ufeffSOLID\n{FACETS.upper()}ENDSOLID".replace("\n", "\r\n"),
    "solids.stl": f"solid a\nendsolid\nsolid b\n{FACETS}endsolid\n",
    "binary.stl": struct.pack("<80sI", b"", 2) + ROWS,
    "titled.stl": struct.pack("<80sI", b"solid lid".ljust(80), 2) + ROWS,
    "strips.ply": PLY % ("element tristrips 1\nproperty list int int vertex_indices", "8 1 2 0 3 3 -1 0 1"),
}


def mesh(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return mi.load_dict({"type": name[-3:], "filename": str(folder / name)})


@pytest.mark.parametrize("name", RECTANGLES)
def test_a_rectangle_has_four_vertices_and_faces_forwards(tmp_path, name):
    params = mi.traverse(mesh(tmp_path, name, RECTANGLES[name]))
    points = np.array(params["vertex_positions"]).reshape(4, 3)
    a, b, c = points[np.array(params["faces"]).reshape(2, 3).T]
    np.testing.assert_array_equal(np.cross(b - a, c - a), [[0, 0, 6]] * 2)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (struct.pack("<80sI", b"", 4 * 10**9) + ROWS, "promises 4000000000 triangles"),
        (f"solid\n{FACETS}", '16: the file ends where "facet"'),
        (f"solid\n{FACETS.replace('3.0', '3,0')}endsolid", '6: "3,0" is not a finite number'),
        ("", "too short"),
    ],
)
def test_a_broken_stl_is_refused(tmp_path, content, message):
    with pytest.raises(RuntimeError, match=f"a.stl:.*{message}"):
        mesh(tmp_path, "a.stl", content)


def test_a_ply_may_give_each_corner_its_uv(tmp_path):
    header = "element face 2\nproperty list uchar int vertex_indices\nproperty list uchar float texcoord"
    params = mi.traverse(
        mesh(tmp_path, "a.ply", PLY % (header, "3 0 1 2 6 0 0 1 0 1 1\n3 0 2 3 6 0 0 .5 .5 0 1"))
    )
    uvs = np.array(params["vertex_texcoords"]).reshape(5, 2)[np.array(params["faces"])]
    np.testing.assert_array_equal(uvs.ravel(), [0, 0, 1, 0, 1, 1, 0, 0, 0.5, 0.5, 0, 1])


@pytest.mark.parametrize("white", [1, 255])
def test_an_obj_may_colour_its_vertices(tmp_path, white):
    text = f"v 0 0 0\nv 1 0 0 {white} 0 {white * 0.5}\nv 0 1 0 1\nf 2 3 1\n"
    colours = mi.traverse(mesh(tmp_path, "a.obj", text))["vertex_color"]
    np.testing.assert_allclose(colours, [1, 0, 0.21404] + [1] * 6, atol=1e-5)


# --- Scenes ---


def parameters(path):
    return {
        key: np.array(value).tolist()
        for key, value in mi.traverse(mi.load_file(str(path))).items()
        if "to_" not in key
    }


@pytest.mark.parametrize(
    ("declared", "actual", "name"),
    [("windows-1252", "cp1252", "œuf"), ("Shift_JIS", "shift_jis", "表"), ("utf-8", "utf-16", "é"),
     ("utf-16", "utf-8", "é"), ("UTF-32", "utf-32", "表"), ("UTF-16", "utf-16-be", "é")],
)  # fmt: skip
def test_a_scene_may_be_in_any_encoding(tmp_path, declared, actual, name):
    text = f'<?xml version="1.0" encoding="{declared}"?>\r<!-- a -- b -->'
    text += f'<bsdf version="3.0.0" type="diffuse" id="{name}"/>'
    (tmp_path / "a.xml").write_bytes(text.encode(actual))
    assert mi.load_file(str(tmp_path / "a.xml")).id() == name


OLD_AND_NEW = {
    "sampler and film": (
        """<integrator type="bdpt"><integer name="maxDepth" value="5"/>
        <boolean name="lightImage" value="true"/></integrator><sensor type="perspective" id="a">
        <sampler type="sobol"><integer name="sampleCount" value="16"/></sampler><film type="ldrfilm">
        <float name="gamma" value="2.2"/><string name="fileFormat" value="png"/>
        <string name="pixelFormat" value="rgb"/><boolean name="highQualityEdges" value="true"/></film>
        </sensor>""",
        '<sensor type="perspective" id="a"/>',
    ),
    "metal": (
        """<bsdf type="roughconductor" id="a"><string name="distribution" value="phong"/>
        <float name="extEta" value="1"/><rgb name="eta" value="1, 2, 3"/>
        <rgb name="k" value="3, 2, 1"/></bsdf>""",
        """<bsdf type="roughconductor" id="a"><rgb name="eta" value="1, 2, 3"/>
        <rgb name="k" value="3, 2, 1"/></bsdf>""",
    ),
    "phong": (
        """<bsdf type="phong" id="a"><float name="exponent" value="30"/>
        <rgb name="diffuseReflectance" value="0.2"/></bsdf>""",
        """<bsdf type="roughplastic" id="a"><float name="alpha" value="0.25"/>
        <rgb name="diffuse_reflectance" value="0.2"/></bsdf>""",
    ),
    "scaled bitmap": (
        """<texture type="scale" id="a"><float name="scale" value="2"/><texture type="bitmap">
        <string name="filename" value="dim.png"/><string name="filterType" value="ewa"/>
        <float name="gamma" value="1"/></texture></texture>""",
        """<texture type="bitmap" id="a"><string name="filename" value="bright.png"/>
        <boolean name="raw" value="true"/></texture>""",
    ),
    "medium": (
        """<medium type="homogeneous" id="a"><rgb name="sigmaA" value="1, 3, 2"/>
        <rgb name="sigmaS" value="1, 1, 0"/></medium>""",
        """<medium type="homogeneous" id="a"><rgb name="sigma_t" value="0.5, 1, 0.5"/>
        <rgb name="albedo" value="0.5, 0.25, 0"/><float name="scale" value="4"/></medium>""",
    ),
}


@pytest.mark.parametrize("name", OLD_AND_NEW)
def test_a_scene_for_mitsuba_0_6_loads_like_its_translation(tmp_path, name):
    Image.new("L", (2, 2), 50).save(tmp_path / "dim.png")
    Image.new("L", (2, 2), 100).save(tmp_path / "bright.png")
    for version, text in zip(("0.6.0", "3.0.0"), OLD_AND_NEW[name], strict=True):
        (tmp_path / f"{version}.xml").write_text(f'<scene version="{version}">{text}</scene>')
    old = parameters(tmp_path / "0.6.0.xml")
    assert old
    assert old == parameters(tmp_path / "3.0.0.xml")
