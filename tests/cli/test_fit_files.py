"""backlight fit: targets in every format, and names that must stay text in what it writes."""

import csv
from pathlib import Path
from xml.etree import ElementTree
from xml.sax.saxutils import quoteattr

import numpy as np
import pytest
from PIL import Image
from support import COLOUR, SKY, WALL, backlight, bitmap, fitted, panel, refusal, rgb, write_pfm, write_scene

CODES, LINEAR = (255, 188, 124), np.array([1, 0.5029, 0.2016])


@pytest.mark.parametrize("form", ["png", "jpeg", "bmp", "tga", "ppm", "png named exr"])
def test_a_target_of_bytes_is_srgb_and_its_white_may_be_brighter(wall, form):
    name = f"photo.{form.split()[-1]}"
    Image.new("RGB", (16, 16), CODES).save(name, form.split()[0])
    words = ["fit", wall, "--target", name, "--param", f"{SKY}=5,1,1", "--steps", 100]
    backlight(*words)
    assert np.allclose(fitted()[SKY], [5, *(LINEAR / COLOUR)[1:]], rtol=0.03)
    assert f"{name} is 16 x 16 pixels, but sensor 0 makes 20 x 20" in refusal(*words, "-Dres=20")


@pytest.mark.parametrize("name", ["photo.exr", "photo.hdr", "photo.pfm"])
def test_a_target_of_floats_is_linear_and_not_clipped(wall, name):
    backlight("render", wall, "-Dsky=3", "-o", name)
    backlight("fit", wall, "--target", name, "--param", f"{SKY}=5", "--steps", 150)
    assert np.allclose(fitted()[SKY], 3, rtol=0.03)


@pytest.mark.parametrize("name", ["photo.png", "photo.tga"])
def test_a_targets_alpha_is_a_mask(wall, name):
    image = Image.new("RGBA", (16, 16), (0, 255, 0, 0))
    image.paste((188, 124, 188, 255), (0, 0, 16, 8))
    image.save(name)
    backlight("fit", wall, "--target", name, "--param", WALL, "--steps", 100)
    assert np.allclose(fitted()[WALL], LINEAR[[1, 2, 1]], atol=0.015)


def fit_all(scene, pattern):
    """Returns the fitted values, once Python's own parsers and the command have read the folder."""
    backlight("fit", scene, "--target", write_pfm("goal.pfm", 0.2), "--param", pattern, "--steps", 2)
    rows = list(csv.reader(Path("fit/loss.csv").read_text().splitlines()))
    assert rows[0] == ["step", "loss"] and np.array(rows[1:], float).shape == (2, 2)
    ElementTree.parse("fit/scene.xml")
    listed = backlight("params", "fit/scene.xml").stdout
    assert all(key in listed for key in fitted())
    return fitted()


NAMES = ['"/><shape type="cube', "a&amp;<!--", '\\", "x": "', "=SUM(1,2)", "@a\tb\nc", "../up", "壁", "床"]


def panels(names, reflectance):
    text = panel("NAME", reflectance, 5)
    return "".join(text.replace('"NAME"', quoteattr(name)) for name in names)


def test_any_id_stays_text():
    found = fit_all(write_scene("named.xml", extra=panels(NAMES, rgb(COLOUR))), "*.reflectance.value")
    assert len(found) == 1 + len(NAMES)
    assert all(f"{name}.reflectance.value" in found for name in NAMES if "." not in name)
    saved = ElementTree.parse("fit/scene.xml").getroot()
    assert {bsdf.get("id") for bsdf in saved.iter("bsdf")} == {"wall", *NAMES}
    assert len(saved.findall("shape")) == 1 + len(NAMES)


def test_each_texture_gets_a_file_of_its_own_within_the_folder():
    """None is in view, so none changes."""
    names = [*NAMES, "壁" * 100]
    scene = write_scene("named.xml", extra=panels(names, bitmap(write_pfm("grey.pfm", 0.5, (2, 2)))))
    files = set(fit_all(scene, "*.data").values())
    assert len(files) == len(names) and files == {file.name for file in Path("fit").glob("*.exr")}


@pytest.mark.parametrize(
    "name", ["grün".encode("latin-1"), ("壁" * 40).encode(), b"\xed\xa0\x80\xef\xbf\xbf"]
)
def test_a_materials_name_need_not_be_sound_utf8(name):
    Path("a.mtl").write_bytes(b"newmtl %s\nKd 0.5 0.5 0.5\n" % name)
    Path("a.obj").write_bytes(b"mtllib a.mtl\nv 0 0 0.1\nv 1 0 0.1\nv 0 1 0.1\nusemtl %s\nf 1 2 3\n" % name)
    shape = """<shape type="obj"><string name="filename" value="a.obj"/>
        <boolean name="materials" value="true"/></shape>"""
    assert len(fit_all(write_scene("model.xml", extra=shape), "*.reflectance.value")) == 2
