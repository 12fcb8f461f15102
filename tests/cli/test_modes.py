"""-m: rendering, listing, fitting and saving in the other colour modes. Pictures are closed forms."""

import numpy as np
import pytest
from support import COLOUR, WALL, backlight, fitted, mean_colour, refusal, write_pfm

LUMINANCE = np.array([0.212671, 0.715160, 0.072169])
GOAL = np.array([0.15, 0.6, 0.9])


def test_mono_renders_and_lists_the_luminance(wall):
    backlight("render", wall, "-m", "scalar_mono", "--spp", 1024, "-o", "grey.pfm")
    assert mean_colour("grey.pfm") == pytest.approx([LUMINANCE @ COLOUR], abs=0.003)
    assert f"{LUMINANCE @ COLOUR:.2f}" in backlight("params", wall, "-m", "mono").stdout


def test_a_mono_fit_finds_the_luminance_of_a_coloured_target(wall):
    goal = write_pfm("goal.pfm", GOAL)
    backlight("fit", wall, "-m", "mono", "--target", goal, "--param", WALL, "--steps", 100)
    assert fitted()[WALL] == pytest.approx(LUMINANCE @ GOAL, abs=0.01)
    backlight("render", "fit/scene.xml", "-m", "mono", "-o", "result.pfm")
    assert mean_colour("result.pfm") == pytest.approx([LUMINANCE @ GOAL], abs=0.015)


def test_a_spectral_fit_leaves_black_and_saves_a_colour_for_any_mode(wall):
    goal = write_pfm("goal.pfm", GOAL)
    backlight("fit", wall, "-m", "spectral", "--target", goal, "--param", WALL + "=0", "--steps", 100)
    assert fitted()[WALL] == pytest.approx(GOAL, abs=0.015)
    for mode in "spectral", "rgb":
        backlight("render", "fit/scene.xml", "-m", mode, "-o", "result.pfm")
        assert mean_colour("result.pfm") == pytest.approx(GOAL, abs=0.02)


def test_a_fit_resumes_only_in_its_own_mode(wall):
    fit = "fit", wall, "--target", write_pfm("goal.pfm", GOAL), "--param", WALL, "--resume"
    backlight(*fit, "-m", "spectral", "--steps", 2)
    assert "colour mode" in refusal(*fit, "--steps", 4)
    assert "step 4/4" in backlight(*fit, "-m", "llvm_ad_spectral", "--steps", 4).stderr


def test_an_unknown_mode_is_refused_by_name(wall):
    assert "infrared" in refusal("render", wall, "-m", "infrared")
