"""A full disk, a kill in the middle of a write, and a cache that cannot be trusted or written."""

import ctypes
import os
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from support import COMMAND, PATIENCE, backlight, bitmap, contents, run, write_pfm, write_scene


def files_up_to(size, killed):
    """A write past `size` bytes fails as on a full disk, or else ends the process there as kill -9 would."""

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL if killed else signal.SIG_IGN)

    return {"preexec_fn": limit, "status": -signal.SIGXFSZ if killed else 1}


def without_parts(files):
    return {name: data for name, data in files.items() if not name.endswith(".part")}


@pytest.mark.parametrize("killed", [False, True])
@pytest.mark.parametrize("name", ["a.exr", "a.png", "a.jpg", "a.pfm", "a.hdr"])
def test_a_picture_that_is_cut_short_leaves_the_old_one(wall, name, killed):
    os.mkdir("out")
    backlight("render", wall, "-o", f"out/{name}")
    before = contents("out")
    done = run(COMMAND, "render", wall, "-Dsky=0.5", "-o", f"out/{name}", **files_up_to(40, killed))
    assert (without_parts(contents("out")) if killed else contents("out")) == before
    assert killed or f"cannot write out/{name}" in done.stderr


@pytest.mark.parametrize("killed", [False, True])
def test_a_fit_that_is_cut_short_in_any_file_resumes_to_the_same_bits(killed):
    scene = write_scene("painted.xml", bitmap(write_pfm("grey.pfm", 0.5, (1, 1))))
    fit = ["fit", scene, "-Dres=1", "--target", write_pfm("goal.pfm", 0.2, (1, 1)), "--param", "*.data"]
    fit += ["--deterministic", "--resume", "--steps"]
    backlight(*fit, 1, "-o", "early")
    backlight(*fit, 30, "-o", "unbroken")
    old, new = contents("early"), contents("unbroken")
    met = set()
    for size in sorted({len(data) - 1 for data in new.values()}):
        shutil.rmtree("fit", ignore_errors=True)
        shutil.copytree("early", "fit")
        done = run(COMMAND, *fit, 30, **files_up_to(size, killed))
        left = contents("fit")
        assert (without_parts(left) if killed else left).keys() == new.keys()
        assert all(left[name] in (old[name], new[name]) for name in new)
        said = " ".join(left.keys() - new.keys()) if killed else done.stderr
        met |= {name for name in new if name in said}
        backlight(*fit, 30)
        assert without_parts(contents("fit")) == new
    assert {"checkpoint", "scene.xml", "report.png"} <= met


def test_the_demo_on_a_full_disk_says_so_and_leaves_nothing():
    assert "cannot write demo/" in run(COMMAND, "demo", "-o", "demo", **files_up_to(40, False)).stderr
    assert not contents("demo")


@pytest.fixture
def right(wall, monkeypatch):
    """The picture that was made without a cache. The next run has an empty one."""
    monkeypatch.setenv("BACKLIGHT_CACHE", "")
    backlight("render", wall, "-o", "right.pfm")
    monkeypatch.setenv("BACKLIGHT_CACHE", "cache")
    os.mkdir("cache")
    return Path("right.pfm").read_bytes()


def rendered(scene, **options):
    assert run(COMMAND, "render", scene, "-o", "a.pfm", **options).stderr == ""
    return Path("a.pfm").read_bytes()


def test_processes_may_fill_one_cache_at_once(wall, right):
    processes = [subprocess.Popen([COMMAND, "render", wall, "-o", f"{i}.pfm"]) for i in range(4)]
    assert [process.wait(PATIENCE) for process in processes] == [0] * 4
    assert {Path(f"{i}.pfm").read_bytes() for i in range(4)} == {right}
    assert contents("cache") and contents("cache") == without_parts(contents("cache"))
    assert rendered(wall) == right


def test_a_damaged_cache_is_mended(wall, right):
    rendered(wall)
    sizes = {file: file.stat().st_size for file in Path("cache").iterdir()}
    for file, size in sizes.items():
        os.truncate(file, size // 2)
    assert rendered(wall) == right
    assert sizes and all(file.stat().st_size == size for file, size in sizes.items())


def test_a_cache_on_a_full_disk_costs_only_time(wall, right):
    assert rendered(wall, preexec_fn=files_up_to(len(right), False)["preexec_fn"]) == right
    assert not contents("cache")


def test_a_read_only_cache_costs_only_time(wall, right):
    def obey_permissions():
        drop_capability, override_permissions = 24, 1  # which only root has
        ctypes.CDLL(None).prctl(drop_capability, override_permissions, 0, 0, 0)

    os.chmod("cache", 0o555)
    assert rendered(wall, preexec_fn=obey_permissions) == right
    assert not contents("cache")
