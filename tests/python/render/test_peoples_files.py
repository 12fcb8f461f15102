"""Files as other programs and systems save them, against their clean twins."""

import io
from pathlib import Path

import numpy as np
import pytest
from backlight import render as mi
from model_files import Gltf
from PIL import Image

SQUARE = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"
STL = "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 2 0\n"
STL += "endloop\nendfacet\nendsolid\n"


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, data):
    Path(name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return str(Path(name).absolute())


def values(thing):
    params = mi.traverse(thing)
    return {key: np.array(getattr(value, "matrix", value)).ravel().tolist() for key, value in params.items()}


def mesh(name, data):
    return values(mi.load_dict({"type": Path(name).suffix[1:], "filename": write(name, data)}))


def ply(properties=(), row=""):
    lines = ["ply", "format ascii 1.0", "element vertex 3"]
    lines += [f"property {words}" for words in ("float x", "float y", "float z", *properties)]
    lines += ["element face 1", "property list uchar int vertex_indices", "end_header"]
    return "\n".join([*lines, f"0 0 0 {row}", f"1 0 0 {row}", f"0 2 0 {row}", "3 0 1 2\n"])


def painted(library, before=""):
    write("a.mtl", library)
    name = write("a.obj", f"{before}mtllib a.mtl\n{SQUARE}usemtl m\nf 1 2 3 4")
    return values(mi.load_dict({"type": "scene", "a": {"type": "obj", "filename": name, "materials": True}}))


def spectrum_in_xml(text):
    spectrum = f'<spectrum name="reflectance" filename="{write("a.spd", text)}"/>'
    return values(mi.load_string(f'<bsdf version="3.0.0" type="diffuse">{spectrum}</bsdf>'))


def spectrum_in_dict(text):
    spectrum = {"type": "spectrum", "filename": write("a.spd", text)}
    return values(mi.load_dict({"type": "diffuse", "reflectance": spectrum}))


SPECTRUM = "# nm\n400 0.1\n500,0.2\n"
READERS = {
    "obj": (lambda data: mesh("a.obj", data), SQUARE + "f 1 2 3 4\n"),
    "ply": (lambda data: mesh("a.ply", data), ply()),
    "stl": (lambda data: mesh("a.stl", data), STL),
    "curves": (lambda data: mesh("a.linearcurve", data), "0 0 0 1\n1 0 0 1\n\n0 1 0 1\n1 1 0 2\n"),
    "mtl": (painted, "newmtl m\nKd 0.1 0.2 0.3\n"),
    "spectrum in XML": (spectrum_in_xml, SPECTRUM),
    "spectrum in a dictionary": (spectrum_in_dict, SPECTRUM),
    "spectrum_from_file": (lambda data: mi.spectrum_from_file(write("a.spd", data)), SPECTRUM),
}


@pytest.mark.parametrize("kind", READERS)
def test_text_may_have_any_line_end_and_byte_order_mark(kind):
    read, text = READERS[kind]
    clean = read(text)
    for encoding in "utf-8", "utf-8-sig", "utf-16":
        for end in "\n", "\r\n", "\r":
            assert read(text.replace("\n", end).encode(encoding)) == clean, (encoding, end)


@pytest.mark.parametrize("kind", READERS)
def test_text_that_a_crash_filled_with_zeros_is_refused_by_name(kind):
    read, text = READERS[kind]
    with pytest.raises(RuntimeError, match=r"/a\.(?!obj: there)"):
        read(text[:-6] + "\0" * 6)


def test_joined_obj_files_lose_no_vertex_and_a_skipped_line_is_named(capfd):
    text = SQUARE + "v 5 5 5\nf 1 2 3 4\n"
    assert mesh("a.obj", f"# mine\n\ufeff{text}l 1 2\n") == mesh("a.obj", text)
    assert "a.obj:8: skipped" in capfd.readouterr().out


@pytest.mark.parametrize(
    ("library", "twin", "warning"),
    [
        ("Kd 200 0.5 0", "Kd 1 0.5 0", 'a.mtl:2: "200 0.5 0" is cut'),
        ("Kd 0.2\nmap_Kd\nbump .", "Kd 0.2", "a.mtl:3: a map that names no picture"),
        ("Kd 0.1\nnewmtl a\nnewmtl m\nKd 0.9", "Kd 0.9", '"m" is defined 2 times'),
        ("Tr 1", "d 0", '"m" has a Tr of 1'),
    ],
)
def test_a_guess_about_a_material_is_told(capfd, library, twin, warning):
    clean = painted(f"newmtl m\n{twin}")
    assert not capfd.readouterr().out
    assert painted(f"newmtl m\n{library}") == clean and warning in capfd.readouterr().out


def test_a_library_that_is_named_often_is_read_once(capfd):
    painted("newmtl m\nodd", before="mtllib a.mtl\n" * 3)
    assert len(capfd.readouterr().out.splitlines()) == 1


def test_half_of_a_colour_is_no_grey():
    with pytest.raises(RuntimeError, match=r'a.mtl:2: .* not "0 0,2 0,1"'):
        painted("newmtl m\nKd 0 0,2 0,1")


@pytest.mark.parametrize(
    ("start", "row"), [("int ", "200"), ("float ", "200.0"), ("char ", "-56"), ("uchar diffuse_", "200")]
)
def test_a_plys_colours_may_be_bytes_in_any_type(capfd, start, row):
    names = "red", "green", "blue"
    clean = mesh("a.ply", ply([f"uchar {name}" for name in names], "200 60 0"))
    assert mesh("a.ply", ply([start + name for name in names], f"{row} 60 0")) == clean
    assert ("taken to be sRGB bytes" in capfd.readouterr().out) == ("uchar" not in start)


@pytest.mark.parametrize("row", [[1, 1, 0], [200, 0.5, 0]])
def test_a_plys_other_floats_stay_linear(row):
    text = ply(["float red", "float green", "float blue"], " ".join(map(str, row)))
    assert mesh("a.ply", text)["vertex_color"][:3] == row


@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r"])
def test_a_ppms_first_value_may_look_like_a_line_end(end):
    pixels = bytes(range(10, 22))
    assert np.array(mi.Bitmap(write("a.ppm", end.join([b"P6", b"2 2", b"255", pixels])))).tobytes() == pixels


def test_a_png_that_asks_to_be_turned_says_that_it_is_not(capfd):
    for orientation in 1, 6:
        exif, file = Image.Exif(), io.BytesIO()
        exif[0x112] = orientation
        Image.new("RGB", (3, 2)).save(file, "png", exif=exif)
        assert np.array(mi.Bitmap(write("a.png", file.getvalue()))).shape == (2, 3, 3)
        assert ("not turned" in capfd.readouterr().out) == (orientation == 6)


def test_a_gltf_names_what_it_leaves_out_of_a_material(capfd, tmp_path):
    g = Gltf()
    coat = {"clearcoatFactor": 1, "clearcoatNormalTexture": g.texture([[[0, 0, 255]] * 2] * 2)}
    part = g.square(
        material=g.add("materials", alphaMode="BLEND", extensions={"KHR_materials_clearcoat": coat})
    )
    part["attributes"]["COLOR_0"] = g.accessor([[1, 1, 1, 0.5]] * 4)
    mi.load_file(g.show(part).write(tmp_path / "a.glb"))
    said = capfd.readouterr().out
    assert "clearcoat's roughness and normals" in said and "the alpha of its vertices' colours" in said


def test_any_letter_may_be_in_another_case_and_a_choice_is_told(capfd):
    def faces(name):
        return mi.load_dict({"type": "obj", "filename": name}).face_count()

    write("Tür-Дом.obj", SQUARE + "f 1 2 3 4")
    assert faces("TÜR-дом.obj") == 2 and not capfd.readouterr().out
    write("TÜr-Дом.obj", SQUARE + "f 1 2 3")
    assert faces("TÜR-дом.obj") == 1 and 'though there is a "Tür-Дом.obj" too' in capfd.readouterr().out


def test_a_file_may_have_the_longest_name():
    stem = "壁" * 83
    mi.Bitmap(np.ones((1, 1, 3), np.float32)).write(f"{stem}.exr")
    mi.spectrum_to_file(f"{stem}.spd", [400, 500], [1, 2])
    assert sorted(file.name for file in Path().glob("壁*")) == [f"{stem}.exr", f"{stem}.spd"]


def light(inside, version):
    return values(mi.load_string(f'<emitter version="{version}" type="spot">{inside}</emitter>'))


TURN = '<transform name="%s"><rotate x="%s" y="%s" angle="30"/></transform>'
HOT = '<spectrum name="intensity" type="blackbody"><float name="temperature" value="5000"/></spectrum>'


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('<srgb name="intensity" value="#ffBC00"/>', '<rgb name="intensity" value="1 0.502886 0"/>'),
        ('<srgb name="intensity" value="0.5"/>', '<rgb name="intensity" value="0.214041"/>'),
        (
            '<rgb name="intensity" intent="illuminant" value="#ff3300"/>',
            '<rgb name="intensity" value="1 .2 0"/>',
        ),
        ('<blackbody name="intensity" temperature="5000K"/>', HOT),
        (TURN % ("toWorld", 3, 4), TURN % ("to_world", 0.6, 0.8)),
    ],
)
def test_mitsuba_06_has_more_ways_to_write_a_value(old, new):
    got, wanted = light(old, "0.6.0"), light(new, "3.0.0")
    assert got.keys() == wanted.keys()
    for key, value in wanted.items():
        assert got[key] == pytest.approx(value, abs=1e-5), key


@pytest.mark.parametrize(
    "old", ['<blackbody name="a" temperature="5000K" scale="2"/>', '<animation name="a"/>']
)
def test_what_mitsuba_06_alone_had_is_refused_as_unsupported(old):
    with pytest.raises(RuntimeError, match=r":1: .* is not supported"):
        light(old, "0.5.0")


BLENDER = """<scene version="2.1.0">
<!-- Defaults, these can be set via the command line: -Darg=value -->
\t<default name="spp" value="4"/>
\t<default name="resx" value="8"/>
\t<integrator type="path" id="elm__0" name="elm__0"><integer name="max_depth" value="12"/></integrator>
\t<sensor type="perspective" id="elm__1" name="elm__1">
\t\t<string name="fov_axis" value="x"/><float name="fov" value="39.597752"/>
\t\t<float name="principal_point_offset_x" value="0.000000"/>
\t\t<float name="principal_point_offset_y" value="-0.000000"/>
\t\t<float name="near_clip" value="0.100000"/><float name="far_clip" value="100.000000"/>
\t\t<transform name="to_world">
\t\t\t<rotate x="1" angle="-180.0"/><rotate y="1" angle="-0.0"/><rotate z="1" angle="180.0"/>
\t\t\t<translate value="0.300000 0.500000 3.000000"/>
\t\t</transform>
\t\t<sampler type="independent" name="sampler"><integer name="sample_count" value="$spp"/></sampler>
\t\t<film type="hdrfilm" name="film">
\t\t\t<integer name="width" value="$resx"/><integer name="height" value="$resx"/>
\t\t</film>
\t</sensor>
\t<bsdf type="twosided" id="mat-Material.001" name="mat-Material.001">
\t\t<bsdf type="principled" name="bsdf">
\t\t\t<rgb value="0.800000 0.100000 0.100000" name="base_color"/>
\t\t\t<float name="spec_tint" value="0.000000"/><float name="spec_trans" value="0.000000"/>
\t\t\t<float name="metallic" value="0.000000"/><float name="anisotropic" value="0.000000"/>
\t\t\t<float name="roughness" value="0.250000"/><float name="sheen" value="0.000000"/>
\t\t\t<float name="sheen_tint" value="0.500000"/><float name="clearcoat" value="0.000000"/>
\t\t\t<float name="clearcoat_gloss" value="0.173205"/><float name="specular" value="0.500000"/>
\t\t</bsdf>
\t</bsdf>
\t<emitter type="constant" id="World" name="World"><rgb value="1.0 1.0 1.0" name="radiance"/></emitter>
\t<shape type="ply" id="mesh-Cube.001" name="mesh-Cube.001">
\t\t<string name="filename" value="meshes\\Cube.001.ply"/><boolean name="face_normals" value="true"/>
\t\t<ref id="mat-Material.001" name="bsdf"/>
\t</shape>
</scene>"""


def test_a_scene_in_the_manner_of_blenders_add_on_shows_its_red_triangle():
    Path("meshes").mkdir()
    write("meshes/Cube.001.ply", ply())
    scene = mi.load_file(write("scene.xml", BLENDER), resx=6)
    assert list(scene.sensors()[0].film().size()) == [6, 6]
    ray, _ = scene.sensors()[0].sample_ray(0, 0.5, mi.Point2f(0.5), mi.Point2f(0.5))
    assert np.array(scene.ray_intersect(ray).p).ravel() == pytest.approx([0.3, 0.5, 0], abs=1e-5)
    (colour,) = (value for key, value in values(scene).items() if key.endswith("base_color.value"))
    assert colour == pytest.approx([0.8, 0.1, 0.1])
