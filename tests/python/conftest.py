"""The tests use the package of this checkout, a kernel cache of their own, and one device.

With `--device=cuda` they run on the card: `backlight.jit.auto` has the types of `cuda`, and the module
`devices` says so. The card is the stand-in driver's, unless `--real-card` is given. Otherwise there is no
driver.
"""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

PACKAGES = Path(__file__).resolve().parents[2] / "python"

MARKERS = {
    "cpu_only": "is about the CPU, so --device=cuda skips it",
    "cuda_only": "needs --device=cuda",
    "stand_in_only": "needs --device=cuda, and looks into the stand-in driver",
    "many_samples": "would take too long on the stand-in driver, so only the CPU and a real card run it",
}


def pytest_addoption(parser):
    parser.addoption("--device", choices=["cpu", "cuda"], default="cpu", help="where the tests compute")
    parser.addoption("--real-card", action="store_true", help="--device=cuda with the installed driver")


def pytest_configure(config):
    for name, meaning in MARKERS.items():
        config.addinivalue_line("markers", f"{name}: {meaning}")
    real = config.getoption("--real-card")
    os.environ["BACKLIGHT_TEST_DEVICE"] = "cuda" if real else config.getoption("--device")
    os.environ["BACKLIGHT_TEST_REAL_CARD"] = "1" if real else ""

    import devices

    if os.environ["BACKLIGHT_TEST_DEVICE"] != devices.DEVICE:
        raise pytest.UsageError("`devices` was imported before the options had chosen one")
    if not real:
        os.environ["BACKLIGHT_CUDA_DRIVER"] = str(devices.STAND_IN if devices.ON_CARD else devices.NO_DRIVER)
    if devices.ON_CARD:
        from backlight import _cuda, jit

        # The types of `cuda` would fall back to the CPU, and every test would pass there.
        if not _cuda.available():
            raise pytest.UsageError(f"--device=cuda: {_cuda.why_unavailable()}")
        jit.set_backend("cuda")


def pytest_runtest_setup(item):
    from devices import ON_CARD, REAL_CARD

    holds = {
        "cpu_only": not ON_CARD,
        "cuda_only": ON_CARD,
        "stand_in_only": ON_CARD and not REAL_CARD,
        "many_samples": REAL_CARD or not ON_CARD,
    }
    for name, meaning in MARKERS.items():
        if not holds[name] and item.get_closest_marker(name):
            pytest.skip(meaning)


@pytest.fixture
def with_card(monkeypatch):
    """Gives this test's subprocesses a card, whichever device the run is for."""
    import devices

    if not devices.REAL_CARD:
        monkeypatch.setenv("BACKLIGHT_CUDA_DRIVER", str(devices.STAND_IN))


@pytest.fixture
def without_card(monkeypatch):
    """Gives this test's subprocesses no driver."""
    import devices

    monkeypatch.setenv("BACKLIGHT_CUDA_DRIVER", str(devices.NO_DRIVER))


@pytest.fixture(autouse=True, scope="session")
def kernel_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        if "BACKLIGHT_CACHE" not in os.environ:
            patch.setenv("BACKLIGHT_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("PYTHONPATH", str(PACKAGES), prepend=os.pathsep)
        yield


@pytest.fixture
def run_script(tmp_path):
    """Runs source text as script.py under `backlight run`, in a process of its own."""

    def run(source, *arguments, status=0):
        (tmp_path / "script.py").write_text(textwrap.dedent(source))
        command = [sys.executable, "-m", "backlight", "run", "script.py", *arguments]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
        assert done.returncode == status, done.stderr
        return done

    return run
