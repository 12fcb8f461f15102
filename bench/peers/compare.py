"""Runs work.py on Backlight and on its peers in turn, and prints a table. It fails if results differ."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import chart
import numpy as np

ROWS = {
    "render_room": "render the Cornell box",
    "render_pebble": "render rough plastic under an envmap",
    "render_pebbles": "render 2.5 million triangles, 36 materials",
    "fit_colour": "fit a wall's colour",
    "fit_textures": "fit two textures and an envmap",
    "fit_smoke": "fit a volume",
    "fit_shape": "fit a shape",
    "array_formula": "arrays: the gradient of a formula",
    "array_lookups": "arrays: the gradient of random reads",
    "array_steps": "arrays: small Adam steps",
    "kernel_pairs": "kernels: all pairs, and the adjoint",
    "kernel_stencil": "kernels: a stencil, and the adjoint",
    "cold_fit_textures": "first result: fit textures",
    "cold_kernel_pairs": "first result: all pairs",
}
STEPS = 4
OURS = [sys.executable, "-m", "backlight", "run"]


@dataclass
class Run:
    seconds: float
    mebibytes: float
    results: Any  # a row for each step

    @property
    def variance(self) -> float:
        return float(self.results.var(axis=0, ddof=1).sum()) if len(self.results) > 1 else 0.0


def run(python: list[str], row: str, one_core: bool = False) -> Run:
    """A cold row is a whole process of one step, whose caches are in an empty folder."""
    cold = row.startswith("cold_")
    with tempfile.TemporaryDirectory() as folder:
        file, work = Path(folder, "steps.npz"), Path(__file__).with_name("work.py")
        caches = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "BACKLIGHT_CACHE"), folder) if cold else {}
        pin = ["taskset", "-c", str(min(os.sched_getaffinity(0)))] if one_core else []
        command = [*pin, *python, str(work), row.removeprefix("cold_"), str(1 if cold else STEPS), str(file)]
        start = time.perf_counter()
        done = subprocess.run(command, env=os.environ | caches, capture_output=True, text=True)
        whole = time.perf_counter() - start
        if done.returncode:
            sys.exit(f"{done.stderr}This failed: {' '.join(command)}")
        with np.load(file) as saved:
            seconds = whole if cold else saved["seconds"][1:].min()
            return Run(seconds, float(saved["mebibytes"]), saved["results"].astype(np.float64))


def agree(ours: Run, theirs: Run) -> bool:
    """Whether the means of 16 parts of the result differ by no more than 3% and their own noise."""
    both = [
        np.stack([part.mean(axis=1) for part in np.array_split(results, min(16, results.shape[1]), axis=1)])
        for results in (ours.results, theirs.results)
    ]
    noise = np.sqrt(sum(parts.var(axis=1, ddof=1).sum() for parts in both) / STEPS)
    mine, wanted = (parts.mean(axis=1) for parts in both)
    return bool(np.linalg.norm(mine - wanted) <= 0.03 * np.linalg.norm(wanted) + 3 * noise)


def compare(row: str, peer: str, rounds: int) -> tuple[float, bool]:
    is_random = row.startswith(("render", "fit"))
    run(OURS, row)  # fills the kernel cache
    pairs, alone = [], []
    for _ in range(rounds):
        alone += [run(OURS, row, one_core=True).seconds] if is_random else []
        pairs.append((run(OURS, row), run([peer], row)))
    ours, theirs = sorted(pairs, key=lambda pair: pair[1].seconds / pair[0].seconds)[rounds // 2]
    ratio, same = theirs.seconds / ours.seconds, row.startswith("cold_") or agree(ours, theirs)
    noise = f"{(ours.variance / theirs.variance) ** 0.5:.2f}" if is_random else ""
    cores = f"{min(alone) / min(pair[0].seconds for pair in pairs):.2f}" if is_random else ""
    cells = [ROWS[row], f"{theirs.seconds * 1e3:,.0f}", f"{ours.seconds * 1e3:,.0f}", f"{ratio:.1f}", noise]
    cells += [f"{theirs.mebibytes:.0f}", f"{ours.mebibytes:.0f}", cores]
    print("|", " | ".join(cells), "|" if same else "| ANOTHER RESULT", flush=True)
    return ratio, same


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefixes", nargs="*", default=[""], help=f"of the rows: {', '.join(ROWS)}")
    parser.add_argument("--peer", required=True, help="a Python that has Mitsuba and Warp")
    parser.add_argument("--rounds", type=int, choices=range(1, 10, 2), default=3)
    parser.add_argument("--chart", type=Path, help="an SVG file to write")
    options = parser.parse_args()
    rows = [row for row in ROWS if row.startswith(tuple(options.prefixes))]
    if not rows:
        parser.error("no row has such a name")
    print("| Step | Peer, ms | Backlight, ms | Ratio | Noise | Peer, MiB | Backlight, MiB | Over one core |")
    print("|---" * 8 + "|", flush=True)
    outcomes = {ROWS[row]: compare(row, options.peer, options.rounds) for row in rows}
    if options.chart:
        options.chart.write_text(chart.draw({label: ratio for label, (ratio, _) in outcomes.items()}))
    return 0 if all(same for _, same in outcomes.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
