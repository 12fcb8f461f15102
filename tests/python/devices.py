"""The device that this run tests. conftest.py chooses it, and subprocesses inherit the choice."""

import os
from pathlib import Path

DEVICE = os.environ.get("BACKLIGHT_TEST_DEVICE", "cpu")
"""`cpu` or `cuda`."""

ON_CARD = DEVICE == "cuda"
BACKEND = "cuda" if ON_CARD else "llvm"
"""The module of `backlight.jit`, and the start of a variant's name."""

REAL_CARD = bool(os.environ.get("BACKLIGHT_TEST_REAL_CARD"))

_BUILD = Path(os.environ.get("BACKLIGHT_BUILD", Path(__file__).resolve().parents[2] / "build"))
STAND_IN = _BUILD / "tests" / "cuda" / "libcuda.so.1"
NO_DRIVER = Path(__file__).with_name("no-such-driver.so")
