"""backlight fit: what it finds, what it writes and what it refuses. Targets are closed forms."""

import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import (
    COLOUR,
    SKY,
    WALL,
    backlight,
    bitmap,
    contents,
    fitted,
    mean_colour,
    panel,
    read_pfm,
    refusal,
    sensor,
    to_srgb,
    write_pfm,
    write_scene,
)

GOAL = np.array([0.15, 0.6, 0.9])


@pytest.fixture
def goal(isolated):
    return write_pfm("goal.pfm", GOAL)


def test_the_defaults_find_a_colour_and_fill_the_folder(wall, goal):
    done = backlight("fit", wall, "--target", goal, "--param", WALL)
    assert set(os.listdir("fit")) == {"checkpoint", "loss.csv", "params.json", "report.png", "scene.xml"}
    assert list(fitted()) == [WALL] and np.allclose(fitted()[WALL], GOAL, atol=0.01)
    assert "step 300/300" in done.stderr and WALL in done.stdout and "fit/report.png" in done.stdout

    table = np.genfromtxt("fit/loss.csv", delimiter=",", names=True)
    assert np.array_equal(table["step"], np.arange(1, 301))
    assert table["loss"][0] == pytest.approx(np.mean((COLOUR - GOAL) ** 2), rel=0.05)
    assert table["loss"][-1] < table["loss"][0] / 20

    backlight("render", "fit/scene.xml", "-o", "result.pfm")
    assert np.allclose(mean_colour("result.pfm"), GOAL, atol=0.015)


def test_the_report_shows_target_start_result_and_a_falling_curve(wall, goal):
    backlight("fit", wall, "--target", goal, "--param", WALL, "--steps", 100)
    report = np.asarray(Image.open("fit/report.png")).astype(float)
    for third, colour in zip(np.array_split(report, 3, axis=1), [GOAL, COLOUR, GOAL], strict=True):
        assert np.allclose(third[40:190, 20:-20].mean(axis=(0, 1)), to_srgb(colour), atol=5)
    plot = report[-80:]
    rows, columns = np.nonzero(plot[..., 0] - plot[..., 2] > 100)
    assert rows[columns == columns.max()].mean() > rows[columns == columns.min()].mean() + 40


def test_a_texture_is_recovered_and_saved_beside_the_scene():
    texels = np.random.default_rng(0).uniform(0.1, 0.9, (4, 4, 3))
    scene = write_scene("painted.xml", bitmap(write_pfm("grey.pfm", 0.5, (4, 4))))
    goal = write_pfm("goal.pfm", texels.repeat(4, axis=0).repeat(4, axis=1))
    backlight("fit", scene, "--target", goal, "--param", "*.data=0", "--steps", 150, "-o", "a/b/")
    assert fitted("a/b") == {"wall.reflectance.data": "wall.reflectance.data.exr"}
    assert Path("a/b/wall.reflectance.data.exr").read_bytes().startswith(b"v/1\x01")
    backlight("render", "a/b/scene.xml", "--spp", 1024, "-o", "result.pfm")
    assert np.allclose(read_pfm("result.pfm"), read_pfm(goal), atol=0.05)


def test_each_sensor_has_its_target_and_a_number_stays_a_number(goal):
    door = panel("door", '<float name="reflectance" value="0.9"/>', 3)
    scene = write_scene("two.xml", extra=sensor("side", 3, 12, 8) + door)
    words = ["fit", scene, "--param", "*.reflectance.value", "--steps", 100, "--target", goal]
    assert "one target for each sensor" in refusal(*words)
    backlight(*words, "--target", write_pfm("side.pfm", 0.25, (8, 12)))
    assert np.allclose(fitted()[WALL], GOAL, atol=0.015)
    assert abs(fitted()["door.reflectance.value"] - 0.25) < 0.015


def test_start_rate_and_loss_reach_the_fit(wall, goal):
    backlight(
        "fit", wall, "--target", goal, "--param", f"{WALL}=0", "--steps", 1, "--lr", 0.125, "--loss", "l1"
    )
    assert np.allclose(fitted()[WALL], 0.125)
    assert np.loadtxt("fit/loss.csv", delimiter=",", skiprows=1)[1] == pytest.approx(0.55, rel=1e-4)


def test_deterministic_has_the_same_bits_at_any_thread_count():
    scene = write_scene("painted.xml", bitmap(write_pfm("grey.pfm", 0.5, (200, 200))))
    words = ["fit", scene, "-Dres=70", "--target", write_pfm("goal.pfm", GOAL, (70, 70)), "--steps", 4]

    def result(*flags):
        backlight(*words, "--param", "*.data", "--param", SKY, "--deterministic", *flags)
        return contents("fit")

    first = result("-t", 1)
    assert first == result("-t", 2) == result("-t", 5)
    assert first["params.json"] != result("--seed", 1)["params.json"]
    assert first["params.json"] != result("--spp", 2)["params.json"]


@pytest.mark.parametrize(
    "flags, cause",
    [
        ("--param wall.reflectence.value", WALL),
        ("--param camera.near_clip", "cannot be fitted"),
        (f"--param {WALL}=2", "lie in [0, 1]"),
        (f"--param {WALL}=0.1,0.2", "needs 1 or 3"),
        ("-Dres=20", "goal.pfm is 16 x 16 pixels, but sensor 0 makes 20 x 20"),
        ("--target absent.exr", "absent.exr"),
        ("--target wall.xml", "wall.xml"),
        ("--resume --seed 1", "seed was 0"),
    ],
)
def test_bad_input_leaves_the_earlier_fit(wall, goal, flags, cause):
    words = ["fit", wall, "--target", goal, "--param", WALL, "--steps", 1]
    backlight(*words)
    before = contents("fit")
    assert cause in refusal(*words, *flags.split())
    assert contents("fit") == before


def test_a_fit_never_overwrites_a_scene_that_matters(wall, goal):
    flags = ["--target", goal, "--param", WALL, "--steps", 1]
    backlight("fit", wall, *flags)
    assert "its own scene" in refusal("fit", "fit/scene.xml", *flags)
    text = Path(write_scene("scene.xml")).read_text()
    assert "which no fit wrote" in refusal("fit", wall, *flags, "-o", ".")
    assert Path("scene.xml").read_text() == text
