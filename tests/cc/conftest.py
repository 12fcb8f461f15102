"""Each test runs in an empty folder of its own, with the built command on PATH."""

import os
from pathlib import Path

import pytest

BUILD = Path(os.environ.get("BACKLIGHT_BUILD", Path(__file__).parents[2] / "build")).resolve()


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{BUILD / 'bin'}:{os.environ['PATH']}")
    monkeypatch.setenv("BACKLIGHT_VERIFY", "1")
