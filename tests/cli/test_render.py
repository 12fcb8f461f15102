"""backlight render"""

import os
import re
import signal
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import (
    COLOUR,
    PATIENCE,
    backlight,
    bitmap,
    mean_colour,
    on_terminal,
    panel,
    read_pfm,
    refusal,
    rgb,
    sensor,
    to_srgb,
    write_pfm,
    write_scene,
)


def test_defines_reach_the_scene_and_success_is_silent(wall):
    done = backlight("render", wall, "-D", "res=24", "-Dsky=2", "-m", "scalar_rgb", "-o", "out.pfm")
    assert done.stdout == done.stderr == ""
    assert read_pfm("out.pfm").shape == (24, 24, 3)
    assert np.allclose(mean_colour("out.pfm"), 2 * COLOUR, rtol=0.02)


@pytest.mark.parametrize("name", ["out.png", "out.jpg"])
def test_photographic_formats_hold_srgb(wall, name):
    backlight("render", wall, "-o", name)
    assert np.allclose(np.asarray(Image.open(name)).mean(axis=(0, 1)), to_srgb(COLOUR), atol=3)


def test_pictures_default_to_exr_beside_their_scenes(wall):
    os.mkdir("more.scenes")
    backlight("render", wall, write_scene("more.scenes/other.xml"))
    backlight("render", wall, "-o", "more.scenes/plain")
    for name in ["wall.exr", "more.scenes/other.exr", "more.scenes/plain.exr"]:
        assert Path(name).read_bytes().startswith(b"v/1\x01")


def test_aovs_are_written_by_name():
    Path("aov.xml").write_text(
        """<scene version="3.0.0"><shape type="sphere"/>
        <integrator type="aov"><string name="aovs" value="far:depth,facing:sh_normal"/></integrator>
        <sensor type="perspective"><film type="hdrfilm">
        <integer name="width" value="4"/><integer name="height" value="4"/></film></sensor></scene>"""
    )
    backlight("render", "aov.xml")
    header = Path("aov.exr").read_bytes()
    assert all(name in header for name in [b"far.T\0", b"facing.X\0", b"facing.Z\0"])


def test_only_the_seed_changes_the_bits(wall):
    def picture(*flags):
        backlight("render", wall, "-Dres=70", "-Dspp=5", "-o", "out.pfm", *flags)
        return Path("out.pfm").read_bytes()

    assert picture("-t", 1) == picture("-t", 5) == picture("--seed", 0) != picture("--seed", 1)


def test_spp_overrides_the_scene(wall):
    backlight("render", wall, "-Dspp=3", "-o", "scene.pfm")
    backlight("render", wall, "--spp", 3, "-o", "flag.pfm")
    assert np.array_equal(read_pfm("scene.pfm"), read_pfm("flag.pfm"))


def test_sensor_chooses_the_view():
    scene = write_scene("two.xml", extra=sensor("side", 3, 12, 8) + panel("door", rgb([0.1, 0.2, 0.9]), 3))
    backlight("render", scene, "-s", 1, "-o", "out.pfm")
    assert read_pfm("out.pfm").shape == (8, 12, 3)
    assert np.allclose(mean_colour("out.pfm"), [0.1, 0.2, 0.9], rtol=0.03)
    assert "sensor" in refusal("render", scene, "-s", 2)


def test_append_adds_folders_to_search():
    os.mkdir("maps")
    write_pfm("maps/paint.pfm", [0.2, 0.4, 0.6])
    scene = write_scene("painted.xml", bitmap("paint.pfm"))
    assert "paint.pfm" in refusal("render", scene)
    backlight("render", scene, "-a", ".;maps", "-o", "out.pfm")
    assert np.allclose(mean_colour("out.pfm"), [0.2, 0.4, 0.6], rtol=0.02)


def test_ctrl_c_writes_the_picture_so_far(wall):
    with on_terminal("render", wall, "--spp", 10**9, "-o", "out.pfm") as (process, expect):
        expect(r"\[[= ]+\] +\d+% +\d+:\d\d:\d\d left")
        process.send_signal(signal.SIGINT)
        expect("wrote the picture so far")
        assert process.wait(PATIENCE) == -signal.SIGINT
    assert np.allclose(mean_colour("out.pfm"), COLOUR, rtol=0.05)


@pytest.mark.parametrize(
    "line, words",
    [
        ('<shape type="cubic"/>', ["cubic", "cube"]),
        ('<bsdf type="diffuse"><rgb name="reflectence" value="1"/></bsdf>', ["reflectence", "reflectance"]),
        ('<shape type="ply"><string name="filename" value="gone.ply"/></shape>', ["gone.ply"]),
        ('<shape type="sphere"><float name="radius" value="$size"/></shape>', ["size"]),
        ("<shape type=cube/>", []),
    ],
)
def test_a_bad_scene_names_the_line_and_keeps_the_old_picture(line, words):
    Path("bad.xml").write_text(f'<scene version="3.0.0">\n\n<sensor type="perspective"/>\n{line}\n</scene>')
    Path("bad.exr").write_text("old")
    message = refusal("render", "bad.xml")
    assert re.search(r"bad\.xml:4\b", message)
    assert all(word in message for word in words)
    assert Path("bad.exr").read_text() == "old"


@pytest.mark.parametrize(
    "flags, cause",
    [("-o out.gif", "gif"), ("-o absent/out.exr", "absent"), ("-m sepia", "sepia")],
)
def test_what_cannot_be_done_is_refused_before_rendering(wall, flags, cause):
    assert cause in refusal("render", wall, "--spp", 10**9, *flags.split())
    assert os.listdir() == [wall]


def test_a_missing_scene_is_named():
    assert "absent/room.xml" in refusal("render", "absent/room.xml")


def test_a_profile_counts_the_paths(wall):
    shown = backlight("render", wall, "--spp", "3", "--profile", "-o", "out.pfm").stderr
    assert re.search(rf" 1 +{16 * 16 * 3} +[\d.]+  render: start paths", shown) and "scene: load" in shown
