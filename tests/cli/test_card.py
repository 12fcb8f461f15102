"""-m cuda_...: the command, and so the C API, on the card. Pictures are closed forms."""

import os

import pytest
from support import BUILD, COLOUR, WALL, backlight, fitted, mean_colour, refusal, write_pfm


@pytest.fixture
def card(monkeypatch):
    if not os.environ.get("BACKLIGHT_TEST_REAL_CARD"):
        monkeypatch.setenv("BACKLIGHT_CUDA_DRIVER", str(BUILD / "tests" / "cuda" / "libcuda.so.1"))


@pytest.fixture
def no_card(monkeypatch):
    monkeypatch.setenv("BACKLIGHT_CUDA_DRIVER", "./no-such-driver.so")


def test_the_card_renders_only_when_it_is_named(wall, card):
    said = backlight("render", wall, "-m", "cuda_rgb", "--profile", "-o", "wall.pfm").stderr
    assert "on the card" in said and "warning" not in said
    assert mean_colour("wall.pfm") == pytest.approx(COLOUR, abs=0.01)
    assert "on the card" not in backlight("render", wall, "--profile", "-o", "wall.pfm").stderr


def test_a_fit_on_the_card(wall, card):
    goal = [0.15, 0.6, 0.9]
    fit = "fit", wall, "-m", "cuda_ad_rgb", "-D", "res=4", "--param", WALL, "--spp", 16
    fit += "--target", write_pfm("goal.pfm", goal, (4, 4))
    assert "cannot be deterministic" in refusal(*fit, "--deterministic")
    backlight(*fit, "--steps", 100)
    assert fitted()[WALL] == pytest.approx(goal, abs=0.03)


def test_without_a_card_the_cpu_renders_after_a_warning(wall, no_card):
    said = backlight("render", wall, "-m", "cuda_rgb", "-o", "wall.pfm").stderr
    assert said.count("runs on the CPU") == 1 and "driver" in said
    assert mean_colour("wall.pfm") == pytest.approx(COLOUR, abs=0.01)


@pytest.mark.parametrize(("driver", "words"), [("card", "sm_"), ("no_card", "not available")])
def test_info_says_what_card_there_is_and_that_none_was_tested(driver, words, request):
    request.getfixturevalue(driver)
    said = backlight("info").stdout
    assert words in said and "CUDA is untested on hardware" in said
