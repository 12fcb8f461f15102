"""The tests use the package of this checkout, and a kernel cache of their own."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

PACKAGES = Path(__file__).resolve().parents[2] / "python"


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
