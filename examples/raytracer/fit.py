"""Builds the ray tracer in this folder with `backlight cc`, and recovers its scene from a picture.

    python fit.py [FOLDER]

The folder gets the library, and fit.ppm, which shows the start, the result and the target.
"""

import ctypes
import subprocess
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

SIZE = 64
STEPS = 300
# The colour and mirror of the floor and of each ball, then the lamp's place and power.
TRUTH = np.array([0.7, 0.7, 0.6, 0.1, 0.9, 0.2, 0.1, 0.3, 0.1, 0.4, 0.8, 0.5, 2.5, 4.0, 3.0, 1.2])
START = np.array([0.5, 0.5, 0.5, 0.0] * 3 + [1.5, 4.5, 2.0, 1.0])


class RayTracer:
    def __init__(self, folder: Path) -> None:
        path = folder.resolve() / "libraytracer.so"
        sources = sorted(Path(__file__).parent.glob("*.cpp"))
        subprocess.run(["backlight", "cc", "-O2", "-fPIC", "-shared", *sources, "-o", path], check=True)
        self.library = ctypes.CDLL(str(path))

    def render(self, numbers: Array, size: int = SIZE) -> Array:
        picture = np.empty((size, size, 3))
        self.library.render(numbers.ctypes, size, picture.ctypes)
        return picture

    def backpropagate(self, numbers: Array, adjoint: Array) -> Array:
        gradient = np.empty_like(numbers)
        self.library.backpropagate(numbers.ctypes, len(adjoint), adjoint.ctypes, gradient.ctypes)
        return gradient


def fit(tracer: RayTracer, target: Array) -> Array:
    """Adam on the squared error."""
    numbers, mean, square = START.copy(), np.zeros_like(START), np.zeros_like(START)
    for step in range(1, STEPS + 1):
        gradient = tracer.backpropagate(numbers, 2 * (tracer.render(numbers) - target))
        mean += 0.1 * (gradient - mean)
        square += 0.01 * (gradient**2 - square)
        rate = 0.05 * (1 - step / STEPS)
        numbers -= rate * mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.99**step)) + 1e-12)
    return numbers


def main() -> None:
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else ".")
    tracer = RayTracer(folder)
    found = fit(tracer, tracer.render(TRUTH))
    print("truth:", *TRUTH)
    print("found:", *found.round(3))
    row = np.hstack([tracer.render(numbers, 256) for numbers in (START, found, TRUTH)])
    pixels = (255 * row.clip(0, 1) ** (1 / 2.2)).round().astype(np.uint8)
    (folder / "fit.ppm").write_bytes(b"P6 768 256 255\n" + pixels.tobytes())


if __name__ == "__main__":
    main()
