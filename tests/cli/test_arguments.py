"""Verbs, flags and help."""

import re

import pytest
from support import ROOT, backlight, refusal

VERBS = ["render", "params", "fit"]


def test_help_names_every_verb():
    assert all(verb in backlight("--help").stdout for verb in VERBS)
    assert "Usage" in refusal()


def test_version_is_the_projects():
    version = re.search(r"backlight VERSION ([\d.]+)", (ROOT / "CMakeLists.txt").read_text())[1]
    assert backlight("--version").stdout == f"backlight {version}\n"


@pytest.mark.parametrize("verb", VERBS)
def test_the_manual_has_every_flag_of_the_help(verb):
    flags = set(re.findall(r"--[a-z]+", backlight(verb, "--help").stdout))
    assert {"--define", "--threads"} <= flags
    assert flags <= set(re.findall(r"--[a-z]+", (ROOT / "docs" / "command.md").read_text()))


@pytest.mark.parametrize(
    "words, cause",
    [
        ("rendr a.xml", 'did you mean "render"'),
        ("a.xml", "backlight render a.xml"),
        ("render", "needs a scene file"),
        ("render a.xml --sead 1", "did you mean --seed"),
        ("render a.xml -Q", "no flag -Q"),
        ("render a.xml -o", "--output needs a value"),
        ("render a.xml --verbose=1", "takes no value"),
        ("render a.xml -t 0", "--threads needs a whole number"),
        ("render a.xml --seed -1", "--seed needs a whole number"),
        ("render a.xml --spp 4294967296", "--spp needs a whole number"),
        ("render a.xml -D spp", "NAME=VALUE"),
        ("render a.xml b.xml -o c.exr", "there are 2 scenes"),
        ("render a.xml -o folder/", "needs a file's name"),
        ("params a.xml b.xml", "one scene file"),
        ("fit a.xml --param k", "needs a --target"),
        ("fit a.xml --target t.exr", "backlight params a.xml"),
        ("fit a.xml --lr 0", "--lr needs a positive number"),
        ("fit a.xml --lr fast", "--lr needs a positive number"),
        ("fit a.xml --loss relativ", 'did you mean "relative"'),
        ("fit a.xml --param k=1,,2", "numbers between commas"),
        ("fit a.xml --param k=", "numbers between commas"),
        ("fit a.xml --param k=red", "numbers between commas"),
    ],
)
def test_bad_arguments_are_explained(words, cause):
    assert cause in refusal(*words.split())


def test_run_hands_over_to_python():
    code = "import drjit, sys; print(drjit.__name__, sys.argv[1:])"
    assert backlight("run", "-c", code, "--help").stdout == "backlight.jit ['--help']\n"


def test_a_folder_is_no_picture(wall, tmp_path):
    (tmp_path / "pictures").mkdir()
    assert "pictures is a folder" in refusal("render", wall, "-o", "pictures")
    assert not (tmp_path / "pictures.exr").exists()


def test_a_search_folder_that_is_missing_gets_a_warning(wall):
    assert backlight("params", wall, "-a", ".;absent").stderr.splitlines() == [
        "backlight: warning: --append absent is not a folder"
    ]
