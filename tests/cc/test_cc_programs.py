"""The programs in programs/ judge their own derivatives."""

import sys

import numpy as np
import pytest
from compiling import ROOT, cc, run

PROGRAMS = ROOT / "tests" / "cc" / "programs"
VALGRIND = ["valgrind", "-q", "--leak-check=full", "--error-exitcode=9"]


@pytest.mark.parametrize(
    ("name", "flags", "checks"),
    [
        ("memory.c", ["-O0"], 160),
        ("conventions.c", ["-O3"], 57),
        ("classes.cpp", ["-O2"], 60),
    ],
)
def test_derivatives_are_right_and_leave_no_memory(name, flags, checks):
    cc(*flags, PROGRAMS / name, "-lm", "-o", "program")
    assert run(*VALGRIND, "./program") == f"{checks} checks\n"


@pytest.mark.parametrize(
    ("name", "flags", "checks"),
    [
        ("libm.c", ["-O1"], 231),
        ("threads.c", ["-O2", "-fopenmp"], 77),
        ("eigen.cpp", ["-O0", "-I/usr/include/eigen3"], 28),
    ],
)
def test_derivatives_are_right(name, flags, checks):
    cc(*flags, PROGRAMS / name, "-lm", "-o", "program")
    assert run("./program") == f"{checks} checks\n"


def test_the_ray_tracer_recovers_its_scene():
    lines = run(sys.executable, ROOT / "examples" / "raytracer" / "fit.py").splitlines()
    truth, found = (np.array(line.split()[1:], float) for line in lines)
    assert np.allclose(found, truth, atol=0.1)
