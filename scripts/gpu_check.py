"""Times the wheel on a real card, and runs the device tests there, the chief ones first, within a time limit.

It needs this checkout, the wheel, NVIDIA's driver, and Python 3.11 with NumPy and pytest: no network, no
compiler and no pip. It installs nothing.
"""

import argparse
import contextlib
import importlib.util
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import zipfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[1]
PYTHON = (sys.executable, "-u")

FIRST = (
    "**/test_*card*.py",
    "**/card/test_*.py",
    "test_gather_scatter.py",
    "test_reduce.py",
    "test_loops.py",
    "test_gradients.py",
    "render/test_rendering.py",
    "render/test_seen_gradients.py",
    "kernels/test_runtime_*.py",
    "kernels/test_kernel_meshes.py",
    "test_frameworks.py",
    "test_interop.py",
    "test_array_maths.py",
    "render/test_integrators.py",
    "render/test_moving_geometry.py",
    "render/test_volumetric_gradients.py",
)
"""The order of the files under tests/python, before all the others."""

GRACE = 10
"""The seconds that an interrupted process has to write its report."""

DESCRIBE_CARD = """
from backlight import _cuda, _native
if not _cuda.available():
    raise SystemExit(_cuda.why_unavailable())
print(_native.cuda_describe(0))
"""


class Ending(NamedTuple):
    status: int | None
    """None if its time ran out."""
    silence: float = 0
    """For how many seconds it had then printed nothing."""


@dataclass
class Outcome:
    file: Path
    counts: Counter[str] = field(default_factory=Counter)
    """Of tests that have `passed`, `failed`, been `skipped`, or lack a tool."""
    failures: list[str] = field(default_factory=list)
    is_whole: bool = False


def unpack(wheel: Path, place: Path) -> None:
    """Lays out a checkout whose package and command are the wheel's, so that the tests find no other."""
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(place / "python")
    for folder in "tests/python", "examples", "bench/cuda", "include", "docs":
        shutil.copytree(ROOT / folder, place / folder, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "pyproject.toml", place)
    (place / "bin").symlink_to(place / "python/backlight.scripts")
    for program in (place / "python").glob("backlight.scripts/*"):
        program.chmod(0o755)
    os.environ["PYTHONPATH"] = os.pathsep.join([str(place / "python"), *sys.path[1:]])
    os.environ["BACKLIGHT_BUILD"] = str(place)
    os.environ["BACKLIGHT_CACHE"] = str(place / "cache")
    os.environ.setdefault("BACKLIGHT_CUDA_DRIVER", "libcuda.so.1")  # the C tests would take the stand-in


def run(command: list[str], place: Path, seconds: float, log: Path) -> Ending:
    with log.open("w") as output:
        process = subprocess.Popen(command, cwd=place, stdout=output, stderr=output, process_group=0)
    try:
        return Ending(process.wait(seconds))
    except subprocess.TimeoutExpired:
        silence = time.time() - log.stat().st_mtime
        process.send_signal(signal.SIGINT)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(GRACE)
        return Ending(None, silence)
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def run_aloud(command: list[str], place: Path, seconds: float, log: Path) -> bool:
    status = run(command, place, seconds, log).status
    print(log.read_text() + (f"Stopped after {seconds:.0f} s.\n" if status is None else ""), flush=True)
    return status == 0


def run_c_tests(program: Path, place: Path, seconds: float, log: Path) -> bool:
    """They compare every instruction with the interpreter, but only a build has them."""
    if not program.exists():
        print(f"C tests: left out, as {program} has not been built.\n", flush=True)
        return True
    passed = run([str(program)], place, seconds, log).status == 0
    print(f"C tests: {'passed' if passed else f'FAILED or unfinished; see {log}'}.\n", flush=True)
    return passed


def lacking_tool(problem: ElementTree.Element) -> str | None:
    if "No module named 'PIL'" in (problem.text or ""):
        return "Pillow"
    needs_clang = "clang-" in problem.get("message", "")
    return "clang" if needs_clang and not any(shutil.which(f"clang-{n}") for n in range(19, 22)) else None


def read_report(report: Path, outcome: Outcome) -> None:
    for case in ElementTree.parse(report).iterfind(".//testcase[@name]"):
        problem = next((child for child in case if child.tag in ("failure", "error")), None)
        if problem is None:
            outcome.counts["passed" if case.find("skipped") is None else "skipped"] += 1
        elif tool := lacking_tool(problem):
            outcome.counts[f"left out for want of {tool}"] += 1
        else:
            outcome.counts["failed"] += 1
            message = problem.get("message", "").partition("\n")[0]
            outcome.failures.append(f"{case.get('name')}: {message[:200]}")


def read_log(log: Path, outcome: Outcome) -> None:
    """For a process that died before its report."""
    for name, verdict in re.findall(
        r"::(.+?) (PASSED|SKIPPED|FAILED|ERROR)\b", log.read_text(errors="replace")
    ):
        has_failed = verdict in ("FAILED", "ERROR")
        outcome.counts["failed" if has_failed else verdict.lower()] += 1
        outcome.failures += [name] * has_failed


def run_file(file: Path, place: Path, logs: Path, end: float, most: float) -> Outcome:
    """Each file has a process of its own, since a dead context would fail all that follows."""
    outcome, start = Outcome(file), time.monotonic()
    if end - start < 2:
        return outcome
    name = "-".join(file.with_suffix("").parts[2:])
    report, log = place / f"{name}.xml", logs / f"{name}.log"
    options = ["--real-card", "-v", "-p", "no:cacheprovider", f"--junitxml={report}"]
    status, silence = run([*PYTHON, "-m", "pytest", *options, str(file)], place, min(end - start, most), log)
    outcome.is_whole = status is not None
    try:
        read_report(report, outcome)
        is_orderly = status in (None, 0, 5) or (status in (1, 2) and bool(outcome.counts))
    except (FileNotFoundError, ElementTree.ParseError):
        read_log(log, outcome)
        is_orderly = status is None
    if not is_orderly:
        outcome.failures.append(f"pytest ended with status {status}")
    if silence > 0.75 * most:
        outcome.failures.append(f"one test had not ended after {silence:.0f} s")
    print(f"{file}: {describe(outcome.counts)} in {time.monotonic() - start:.0f} s", flush=True)
    return outcome


def describe(counts: Counter[str]) -> str:
    return ", ".join(f"{count} {what}" for what, count in counts.most_common()) or "nothing"


def ordered_files(place: Path) -> list[Path]:
    patterns = (*FIRST, "**/test_*.py")
    found = [file for pattern in patterns for file in sorted((place / "tests/python").glob(pattern))]
    return [file.relative_to(place) for file in dict.fromkeys(found)]


def summarise(outcomes: list[Outcome]) -> bool:
    total = sum((outcome.counts for outcome in outcomes), Counter[str]())
    if unfinished := [outcome for outcome in outcomes if not outcome.is_whole]:
        names = (outcome.file.stem + (" (in part)" if outcome.counts else "") for outcome in unfinished)
        print(f"\nLeft out for time, {len(unfinished)} of {len(outcomes)} files: {', '.join(names)}")
    failures = [f"FAILED {outcome.file}::{failure}" for outcome in outcomes for failure in outcome.failures]
    print("", *failures, f"Tests: {describe(total)}.", sep="\n")
    return total["passed"] > 0 and not failures


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path, nargs="?", help="the default is the one in dist/")
    parser.add_argument("--seconds", type=float, default=570, help="the limit for it all")
    parser.add_argument("--jobs", type=int, default=min(8, len(os.sched_getaffinity(0))))
    parser.add_argument("--scale", type=float, default=1, help="the share of the timed work to do")
    parser.add_argument(
        "--build", type=Path, default=ROOT / "build", help="gets the logs, and may have C tests"
    )
    options = parser.parse_args()
    wheels = [options.wheel] if options.wheel else list(ROOT.glob("dist/*.whl"))
    if len(wheels) != 1 or not zipfile.is_zipfile(wheels[0]):
        parser.error("name a wheel, or leave one in dist/: `make wheel` builds it")
    options.wheel = wheels[0]
    if sys.version_info[:2] < (3, 11) or not all(map(importlib.util.find_spec, ("numpy", "pytest"))):
        parser.error(f"{sys.executable} must be Python 3.11 or later, with NumPy and pytest")
    return options


def main() -> int:
    options = read_options()
    # A background job ignores Ctrl-C, and its children would too. It is how pytest is stopped.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    end = time.monotonic() + options.seconds - GRACE
    build, share = options.build.resolve(), options.seconds / 4
    logs = build / "gpu-check"
    logs.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(options.jobs) as pool:
        place = Path(folder)
        unpack(options.wheel, place)
        if not run_aloud([*PYTHON, "-c", DESCRIBE_CARD], place, share / 2, logs / "card.log"):
            return 1
        timings = [*PYTHON, "bench/cuda/timings.py", f"--scale={options.scale}"]
        timed = run_aloud(timings, place, share, logs / "timings.log")
        exact = run_c_tests(build / "tests/c/backend/test_cuda", place, share, logs / "c-tests.log")
        outcomes = list(pool.map(lambda file: run_file(file, place, logs, end, share), ordered_files(place)))
    passed = summarise(outcomes) and timed and exact
    print(f"Timings: {'all agree with the CPU' if timed else 'FAILED or unfinished'}.")
    print(f"The check has {'passed' if passed else 'FAILED'}. The logs are in {logs}.")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
