"""Assembles PTX modules with NVIDIA's ptxas, which needs no card.

ptx_check.py FOLDER                  every module that BACKLIGHT_KEEP_PTX=FOLDER collected
ptx_check.py --sample 200 FOLDER     parses every module, and assembles that many of them
ptx_check.py --registers COMMAND...  a table of the registers and spills of that command's kernels
"""

import argparse
import hashlib
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ARCHITECTURES = ("sm_75", "sm_90")
VIRTUAL = ("compute_75",)
"""For this ptxas checks the syntax and the types, and makes no code."""

BUILD = Path(os.environ.get("BACKLIGHT_BUILD", Path(__file__).resolve().parents[1] / "build"))
USAGE = re.compile(
    r"entry function '(?P<name>[^']+)'.*?(?P<stack>\d+) bytes stack frame, "
    r"(?P<spills>\d+) bytes spill stores.*?Used (?P<registers>\d+) registers",
    re.DOTALL,
)


@dataclass
class Assembled:
    module: Path
    architecture: str
    passed: bool
    log: str


class Assembler:
    """Remembers what passed, by the module's text, the architecture and the version of ptxas."""

    def __init__(self, cache: Path, jobs: int) -> None:
        packaged = Path(sysconfig.get_path("purelib"), "nvidia", "cuda_nvcc", "bin")
        ptxas = shutil.which("ptxas") or shutil.which("ptxas", path=f"/usr/local/cuda/bin:{packaged}")
        if ptxas is None:
            sys.exit(f"There is no ptxas. `{sys.executable} -m pip install nvidia-cuda-nvcc-cu12` brings it.")
        self.ptxas, self.cache, self.jobs = ptxas, cache, jobs
        self.version = subprocess.run([ptxas, "--version"], capture_output=True, check=True).stdout
        cache.mkdir(parents=True, exist_ok=True)

    def assemble(self, module: Path, architecture: str) -> Assembled:
        key = hashlib.sha256(self.version + architecture.encode() + module.read_bytes()).hexdigest()
        record = self.cache / key
        if record.exists():
            return Assembled(module, architecture, True, record.read_text())
        options = ["-v", "--warning-as-error", "-arch", architecture, "-o", os.devnull]
        done = subprocess.run([self.ptxas, *options, module], capture_output=True, text=True)
        if done.returncode == 0:
            record.write_text(done.stdout + done.stderr)
        return Assembled(module, architecture, done.returncode == 0, done.stdout + done.stderr)

    def assemble_all(self, modules: list[Path], architectures: tuple[str, ...]) -> list[Assembled]:
        tasks = [(module, architecture) for module in modules for architecture in architectures]
        results = []
        with ThreadPoolExecutor(self.jobs) as pool:
            for result in pool.map(lambda task: self.assemble(*task), tasks):
                results.append(result)
                if not result.passed:
                    print(f"{result.module} fails for {result.architecture}:\n{result.log}", flush=True)
                if len(results) % 1000 == 0:
                    print(f"{len(results)} of {len(tasks)} runs of ptxas", flush=True)
        return results


def modules_in(folder: Path) -> list[Path]:
    """In the order of their texts' hashes, so that the first few are a fair and repeatable sample."""
    distinct = {hashlib.sha256(file.read_bytes()).digest(): file for file in folder.glob("*.ptx")}
    if not distinct:
        sys.exit(f"There is no PTX in {folder}.")
    return [distinct[digest] for digest in sorted(distinct)]


def check(assembler: Assembler, modules: list[Path], architectures: tuple[str, ...]) -> bool:
    # The smallest go first, so that a fault shows soon and in a short text.
    results = assembler.assemble_all(sorted(modules, key=lambda file: file.stat().st_size), architectures)
    failed = {result.module for result in results if not result.passed}
    print(f"{len(modules) - len(failed)} of {len(modules)} modules pass for {' and '.join(architectures)}.")
    return not failed


def check_folder(assembler: Assembler, folder: Path, sample: int | None) -> bool:
    modules = modules_in(folder)
    parsed = sample is None or check(assembler, modules, VIRTUAL)
    return check(assembler, modules[:sample], ARCHITECTURES) and parsed


def statement_counts(module: Path) -> dict[str, int]:
    entries = re.split(r"\.entry (\w+)", module.read_text())
    return {name: body.count(";") for name, body in zip(entries[1::2], entries[2::2], strict=True)}


def print_table(results: list[Assembled]) -> None:
    """A row for each kernel, the largest first."""
    rows: dict[tuple[int, str, Path], list[str]] = {}
    for result in results:
        counts = statement_counts(result.module)
        for use in USAGE.finditer(result.log):
            cells = rows.setdefault((counts[use["name"]], use["name"], result.module), [])
            cells.append(f"{use['registers']}, {use['stack']}, {use['spills']}")
    print("Each target has registers, bytes of stack, and bytes of spill stores.\n")
    print("| Kernel | PTX statements |", " | ".join(ARCHITECTURES), "|")
    print("|---" * (2 + len(ARCHITECTURES)) + "|")
    for (count, name, _), cells in sorted(rows.items(), reverse=True):
        print(f"| {name} | {count} |", " | ".join(cells), "|")


def print_registers(assembler: Assembler, command: list[str]) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"BACKLIGHT_KEEP_PTX": folder}
        if subprocess.run(command, env=environment, stdout=sys.stderr).returncode:
            return False
        results = assembler.assemble_all(modules_in(Path(folder)), ARCHITECTURES)
        print_table(results)
    return all(result.passed for result in results)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--cache", type=Path, default=BUILD / "ptxas", help="where results are remembered")
    parser.add_argument("--sample", type=int, metavar="COUNT")
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("folder", type=Path, nargs="?")
    what.add_argument("--registers", nargs=argparse.REMAINDER, metavar="COMMAND")
    options = parser.parse_args()
    if options.sample is not None and (options.sample < 1 or options.folder is None):
        parser.error("--sample needs a count above zero, and a folder")
    if options.folder is None and not options.registers:
        parser.error("--registers needs a command")
    assembler = Assembler(options.cache, options.jobs)
    if options.registers:
        return 0 if print_registers(assembler, options.registers) else 1
    return 0 if check_folder(assembler, options.folder, options.sample) else 1


if __name__ == "__main__":
    sys.exit(main())
