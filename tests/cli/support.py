"""Running the command, and a scene whose picture is known in closed form."""

import contextlib
import json
import os
import pty
import re
import select
import subprocess
import time
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BACKLIGHT_BUILD", ROOT / "build")).resolve()
COMMAND = BUILD / "bin" / "backlight"
PATIENCE = 120  # seconds after which a process counts as hung

WALL, SKY = "wall.reflectance.value", "sky.radiance.value"
COLOUR = np.array([0.7, 0.3, 0.1])


def sensor(name="camera", x=0.0, width="$res", height="$res"):
    """Sees a square of side 2 around (x, 0, 0), if its film is square."""
    return f"""<sensor type="perspective" id="{name}">
        <float name="fov" value="90"/>
        <transform name="to_world"><lookat origin="{x}, 0, 1" target="{x}, 0, 0" up="0, 1, 0"/></transform>
        <sampler type="independent"><integer name="sample_count" value="$spp"/></sampler>
        <film type="hdrfilm">
            <integer name="width" value="{width}"/><integer name="height" value="{height}"/>
            <rfilter type="box"/>
        </film>
    </sensor>"""


def panel(name, reflectance, x=0.0):
    """Fills the view of the sensor at the same x."""
    return f"""<bsdf type="diffuse" id="{name}">{reflectance}</bsdf>
    <shape type="rectangle">
        <transform name="to_world"><translate x="{x}"/></transform><ref id="{name}"/>
    </shape>"""


def rgb(colour):
    return f'<rgb name="reflectance" value="{", ".join(map(str, colour))}"/>'


def bitmap(filename):
    return f"""<texture type="bitmap" name="reflectance">
        <string name="filename" value="{filename}"/><string name="filter_type" value="nearest"/>
    </texture>"""


def write_scene(path, reflectance=None, extra=""):
    """A diffuse wall under an even sky: each pixel is the wall's reflectance times $sky."""
    Path(path).write_text(f"""<scene version="3.0.0">
    <default name="res" value="16"/><default name="spp" value="64"/><default name="sky" value="1"/>
    <integrator type="path"><integer name="max_depth" value="2"/></integrator>
    <emitter type="constant" id="sky"><rgb name="radiance" value="$sky"/></emitter>
    {sensor()}
    {panel("wall", reflectance or rgb(COLOUR))}
    {extra}
</scene>""")
    return path


def run(*words, status=0, **options):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, timeout=PATIENCE, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def backlight(*words, status=0):
    return run(COMMAND, *words, status=status)


def refusal(*words):
    return backlight(*words, status=1).stderr


@contextlib.contextmanager
def on_terminal(*words):
    """Yields the running command, and a function that reads its terminal until a pattern shows."""
    ours, theirs = pty.openpty()
    process = subprocess.Popen([COMMAND, *map(str, words)], stdout=theirs, stderr=theirs)

    def expect(pattern):
        seen, deadline = "", time.monotonic() + PATIENCE
        while not (match := re.search(pattern, seen)):
            ended = process.poll() is not None
            if select.select([ours], [], [], 0.1)[0]:
                seen += os.read(ours, 4096).decode()
            else:
                assert not ended, seen
            assert time.monotonic() < deadline, seen
        return match

    try:
        yield process, expect
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)


def read_pfm(path):
    kind, size, scale, pixels = Path(path).read_bytes().split(b"\n", 3)
    width, height = map(int, size.split())
    values = np.frombuffer(pixels, "<f4" if float(scale) < 0 else ">f4")
    return values.reshape(height, width, {b"PF": 3, b"Pf": 1}[kind])[::-1]


def write_pfm(path, values, shape=(16, 16)):
    """Writes `values`, spread over a picture of this many rows and columns."""
    pixels = np.broadcast_to(values, (*shape, 3))[::-1].astype("<f4")
    Path(path).write_bytes(b"PF\n%d %d\n-1\n" % shape[::-1] + pixels.tobytes())
    return path


def mean_colour(path):
    return read_pfm(path).mean(axis=(0, 1))


def to_srgb(linear):
    return 255 * np.where(linear < 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


def fitted(folder="fit"):
    return json.loads(Path(folder, "params.json").read_text())


def contents(folder):
    return {file.name: file.read_bytes() for file in Path(folder).iterdir()}
