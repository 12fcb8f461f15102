"""How loading grows: each kind of scene beside a tenth of it. Usage: scaling.py COMMAND [KIND]...

It times `backlight render` of one sample in one pixel, which reads the files and builds the tree. The exit
status is 1 if ten times the scene takes over LIMIT times the CPU time or memory.
"""

import json
import os
import struct
import subprocess
import sys
from collections.abc import Callable
from contextlib import chdir
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray

LIMIT = 15  # a tree takes n log n, and the larger scene leaves the caches
COLUMNS = 100
VIEW = """<sensor type="perspective"><film type="hdrfilm"><integer name="width" value="1"/>
<integer name="height" value="1"/></film></sensor><emitter type="constant"/>"""


def shape(kind: str, file: str, more: str = "") -> str:
    return f'<shape type="{kind}"><string name="filename" value="{file}"/>{more}</shape>'


def place(i: int) -> str:
    row, column = divmod(i, COLUMNS)
    return f'<transform name="to_world"><translate x="{3 * column}" y="{3 * row}"/></transform>'


def spheres(count: int) -> str:
    material = '<bsdf type="diffuse" id="m{0}"><rgb name="reflectance" value="0.{0}"/></bsdf>'
    return "".join(
        f'{material.format(i)}<shape type="sphere" id="s{i}">{place(i)}<ref id="m{i}"/></shape>'
        for i in range(count)
    )


def lamps(count: int) -> str:
    return "".join(f'<shape type="rectangle">{place(i)}<emitter type="area"/></shape>' for i in range(count))


def instances(count: int) -> str:
    group = '<shape type="shapegroup" id="g"><shape type="cube"/></shape>'
    return group + "".join(f'<shape type="instance">{place(i)}<ref id="g"/></shape>' for i in range(count))


def files(count: int, spelling: str = "part{}.obj") -> str:
    for i in range(count):
        Path(f"part{i}.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    return "".join(shape("obj", spelling.format(i), place(i)) for i in range(count))


def materials(count: int) -> str:
    Path("a.mtl").write_text("".join(f"newmtl m{i}\nKd 0.{i} 0 0\n" for i in range(count)))
    faces = (f"usemtl m{i}\nv {i} 0 0\nv {i} 1 0\nv {i} 0 1\nf -1 -2 -3\n" for i in range(count))
    Path("a.obj").write_text("mtllib a.mtl\n" + "".join(faces))
    return shape("obj", "a.obj", '<boolean name="materials" value="true"/>')


def nodes(count: int) -> str:
    Path("a.bin").write_bytes(struct.pack("9f", 0, 0, 0, 1, 0, 0, 0, 1, 0))
    model = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": list(range(count))}],
        "nodes": [{"name": "part", "mesh": i, "translation": [i, 0, 0]} for i in range(count)],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": i}]} for i in range(count)],
        "materials": [{}] * count,
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"uri": "a.bin", "byteLength": 36}],
    }
    Path("a.gltf").write_text(json.dumps(model))
    return shape("gltf", "a.gltf", '<boolean name="materials" value="true"/>')


def terrain(triangles: int) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Its coordinates are whole, so that they are quickly written as text."""
    side = round((triangles / 2) ** 0.5) + 1
    y, x = np.indices((side, side), np.int32).reshape(2, -1)
    heights = np.random.default_rng(0).integers(0, 3, side * side, np.int32)
    corners = np.arange(side * side, dtype=np.int32).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    faces = corners + np.array([0, 1, side, 1, side + 1, side], np.int32)
    return np.stack([x, y, heights], 1), faces.reshape(-1, 3)


def ply(triangles: int) -> str:
    points, faces = terrain(triangles)
    rows = np.empty(len(faces), [("count", "u1"), ("corners", "<i4", 3)])
    rows["count"], rows["corners"] = 3, faces
    with open("a.ply", "wb") as file:
        file.write(
            b"ply\nformat binary_little_endian 1.0\nelement vertex %d\nproperty float x\nproperty float y\n"
            b"property float z\nelement face %d\nproperty list uchar int vertex_indices\nend_header\n"
            % (len(points), len(faces))
        )
        points.astype("<f4").tofile(file)
        rows.tofile(file)
    return shape("ply", "a.ply")


def lines(letter: str, numbers: NDArray[np.int32], digits: int) -> bytes:
    text = np.full((len(numbers), 2 + 3 * (digits + 1)), ord(" "), np.uint8)
    text[:, 0], text[:, -1] = ord(letter), ord("\n")
    for digit in range(digits):
        text[:, 1 + digits - digit :: digits + 1] = numbers // 10**digit % 10 + ord("0")
    return text.tobytes()


def obj(triangles: int) -> str:
    points, faces = terrain(triangles)
    with open("a.obj", "wb") as file:
        file.writelines([lines("v", points, 4), lines("f", faces + 1, 8)])
    return shape("obj", "a.obj")


KINDS: dict[str, tuple[Callable[[int], str], int]] = {
    "spheres": (spheres, 10_000),
    "lamps": (lamps, 10_000),
    "instances": (instances, 10_000),
    "files": (files, 10_000),
    "miscased": (partial(files, spelling=".\\PART{}.OBJ"), 10_000),
    "materials": (materials, 10_000),
    "nodes": (nodes, 10_000),
    "ply": (ply, 20_000_000),
    "obj": (obj, 20_000_000),
}


# A child's peak memory starts from its parent's, so the command gets a parent that holds next to nothing.
LAUNCHER = """import os, sys
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
sys.exit(status != 0)"""


def cost_of_loading(command: str) -> list[float]:
    words = [sys.executable, "-S", "-c", LAUNCHER, command, "render", "scene.xml", "--spp=1", "--threads=1"]
    done = subprocess.run(words, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr[-1000:])
    return [float(word) for word in done.stdout.split()[-2:]]


def measure(command: str, make: Callable[[int], str], size: int, runs: int) -> NDArray[np.float64]:
    """The least CPU seconds and peak MiB of some runs."""
    with TemporaryDirectory() as folder, chdir(folder):
        Path("scene.xml").write_text(f'<scene version="3.0.0">{VIEW}{make(size)}</scene>')
        least: NDArray[np.float64] = np.min([cost_of_loading(command) for _ in range(runs)], axis=0)
    return least


def main() -> None:
    command, linear = os.path.abspath(sys.argv[1]), True
    print(
        "| Kind | Size | CPU time | Of a tenth | Growth | Peak MiB | Of a tenth | Growth |\n"
        + "|---" * 8
        + "|"
    )
    for kind in sys.argv[2:] or KINDS:
        make, size = KINDS[kind]
        tenth = measure(command, make, size // 10, 3)
        whole = measure(command, make, size, 3 if size < 10**6 else 1)
        growth = whole / tenth
        linear &= bool(growth.max() <= LIMIT)
        print(
            f"| {kind} | {size:,} | {whole[0]:.2f} s | {tenth[0]:.3f} s | {growth[0]:.1f} "
            f"| {whole[1]:.0f} | {tenth[1]:.0f} | {growth[1]:.1f} |",
            flush=True,
        )
    sys.exit(not linear)


if __name__ == "__main__":
    main()
