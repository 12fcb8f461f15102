"""Each test runs in an empty folder of its own, and all share one kernel cache."""

import pytest
from support import write_scene


@pytest.fixture(autouse=True)
def isolated(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BACKLIGHT_CACHE", str(tmp_path_factory.getbasetemp() / "cache"))
    monkeypatch.setenv("TERM", "xterm")


@pytest.fixture
def wall(isolated):
    return write_scene("wall.xml")
