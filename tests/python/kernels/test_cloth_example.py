"""The example that differentiates through a simulation and a picture."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).resolve().parents[3] / "examples" / "kernels" / "cloth.py"


@pytest.mark.cpu_only
def test_the_cloths_stiffness_is_recovered(tmp_path):
    done = subprocess.run(
        [sys.executable, EXAMPLE], cwd=tmp_path, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stderr
    guess, found, truth = map(float, re.findall(r"\d+", done.stdout))
    assert guess > 2 * truth
    assert abs(found / truth - 1) < 0.03
    assert (tmp_path / "cloth.png").read_bytes().startswith(b"\x89PNG")
