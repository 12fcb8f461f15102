"""The scripts behind `make gpu-check` and `make ptx-check` notice what they are there to notice."""

import runpy
import subprocess
import sys
import time
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).resolve().parents[2] / "scripts"

TESTS = """
import os
def test_right(): pass
def test_wrong(): assert 1 + 1 == 3
def test_last(): {}
"""

KERNEL = """.version 6.3
.target sm_75
.address_size 64
.visible .entry k() {{ .reg .b32 %r; mov.{} %r, 0; ret; }}
"""


@pytest.mark.parametrize(("last", "passed", "failures"), [("pass", 2, 1), ("os._exit(0)", 1, 2)])
def test_gpu_check_reports_a_failure_also_if_the_process_dies(tmp_path, last, passed, failures):
    file = Path("tests/python/test_three.py")
    (tmp_path / file.parent).mkdir(parents=True)
    (tmp_path / file).write_text(TESTS.format(last))
    option = "def pytest_addoption(parser): parser.addoption('--real-card', action='store_true')"
    (tmp_path / "conftest.py").write_text(option)
    script = runpy.run_path(SCRIPTS / "gpu_check.py")
    outcome = script["run_file"](file, tmp_path, tmp_path, time.monotonic() + 600, 600)
    assert outcome.counts == {"passed": passed, "failed": 1}
    assert len(outcome.failures) == failures and outcome.failures[0].startswith("test_wrong")
    assert not script["summarise"]([outcome])


def test_ptx_check_names_the_module_that_does_not_assemble(tmp_path):
    (tmp_path / "good.ptx").write_text(KERNEL.format("b32"))
    (tmp_path / "bad.ptx").write_text(KERNEL.format("b64"))
    command = [sys.executable, SCRIPTS / "ptx_check.py", "--cache", tmp_path / "cache", tmp_path]
    for _ in "fresh", "remembered":
        done = subprocess.run(command, capture_output=True, text=True)
        if "There is no ptxas" in done.stderr:
            pytest.skip("it needs ptxas")
        assert done.returncode == 1 and "1 of 2 modules pass" in done.stdout
        assert "bad.ptx fails for sm_90" in done.stdout and "good.ptx" not in done.stdout
