"""backlight fit on a mesh's vertices: a ball becomes the ellipsoid whose outlines it is shown."""

from itertools import product
from pathlib import Path

import numpy as np
import pytest
from support import backlight, fitted, read_pfm, refusal, write_pfm

AXES = np.array([1.3, 0.7, 1.0])
KEY, SIDE, REACH = "ball.vertex_positions", 24, 1.6
VIEWS = {"0, 0, 5": (0, 1), "5, 0, 0": (2, 1)}  # from where, and the axes that are seen


def write_ball():
    """A cube of 5 by 5 squares a side, blown up. Each face has its own vertices, so its rims are seams."""
    lines, steps = [], np.linspace(-1, 1, 6)
    for face, (axis, sign) in enumerate(product(range(3), (1, -1))):
        points = np.array([np.roll([sign, sign * u, v], axis) for u, v in product(steps, steps)])
        lines += [f"v {x} {y} {z}" for x, y, z in points / np.linalg.norm(points, axis=1, keepdims=True)]
        corners = (36 * face + 6 * i + j + 1 for i, j in product(range(5), range(5)))
        lines += [f"f {k} {k + 6} {k + 7} {k + 1}" for k in corners]
    Path("ball.obj").write_text("\n".join(lines))


def outline(axes):
    """Black on white, with each pixel the mean of 8 by 8 points."""
    x = ((np.arange(8 * SIDE) + 0.5) / (4 * SIDE) - 1) * REACH
    outside = (x / axes[0]) ** 2 + (x[:, None] / axes[1]) ** 2 > 1
    return outside.reshape(SIDE, 8, SIDE, 8).mean((1, 3))[..., None].repeat(3, 2)


@pytest.fixture
def command(isolated):
    write_ball()
    sensors = "".join(
        f"""<sensor type="orthographic">
            <transform name="to_world">
                <scale x="{REACH}" y="{REACH}"/><lookat origin="{origin}" target="0, 0, 0" up="0, 1, 0"/>
            </transform>
            <film type="hdrfilm">
                <integer name="width" value="{SIDE}"/><integer name="height" value="{SIDE}"/>
                <rfilter type="box"/>
            </film>
        </sensor>"""
        for origin in VIEWS
    )
    Path("ball.xml").write_text(f"""<scene version="3.0.0">
        <integrator type="direct_projective"/><emitter type="constant"/>{sensors}
        <shape type="obj" id="ball">
            <string name="filename" value="ball.obj"/>
            <bsdf type="diffuse"><rgb name="reflectance" value="0"/></bsdf>
        </shape>
    </scene>""")
    targets = [
        write_pfm(f"{i}.pfm", outline(AXES[[*seen]]), (SIDE, SIDE)) for i, seen in enumerate(VIEWS.values())
    ]
    return "fit", "ball.xml", "--param", KEY, *(f"--target={target}" for target in targets), "--smooth", 4


def test_a_ball_takes_the_shape_of_its_outlines_and_stays_whole(command):
    backlight(*command, "--steps", 80, "--spp", 4)
    points = np.reshape(fitted()[KEY], (-1, 3))
    assert np.allclose(points.max(0) - points.min(0), 2 * AXES, rtol=0.05)
    assert (len(points), len(np.unique(points, axis=0))) == (216, 152)
    backlight("render", "fit/scene.xml", "--spp", 64, "-o", "result.pfm")
    assert np.abs(read_pfm("result.pfm") - outline(AXES[:2])).mean() < 0.01


def test_a_fit_of_a_mesh_resumes_only_with_the_same_smoothing(command):
    backlight(*command, "--steps", 2)
    assert "smoothed its meshes otherwise" in refusal(*command, "--steps", 3, "--resume", "--smooth", 0)
    assert "Resuming after step 2" in backlight(*command, "--steps", 3, "--resume").stderr
    assert "not negative" in refusal(*command, "--smooth=-1")


def test_the_colours_of_vertices_stay_reflectances():
    """The target's red is below any picture's, and its blue above."""
    Path("card.obj").write_text("v -9 -9 1 .5 .5 .5\nv 0 9 1 .5 .5 .5\nv 9 -9 1 .5 .5 .5\nf 1 2 3")
    Path("card.xml").write_text("""<scene version="3.0.0">
        <integrator type="path"/><emitter type="constant"/>
        <sensor type="orthographic">
            <film type="hdrfilm"><integer name="width" value="4"/><integer name="height" value="4"/></film>
        </sensor>
        <shape type="obj" id="card">
            <string name="filename" value="card.obj"/>
            <bsdf type="diffuse">
                <texture type="mesh_attribute" name="reflectance">
                    <string name="name" value="vertex_color"/><float name="scale" value="0.5"/>
                </texture>
            </bsdf>
        </shape>
    </scene>""")
    target = write_pfm("goal.pfm", np.tile([-1, 0.25, 3], (4, 4, 1)), (4, 4))
    backlight("fit", "card.xml", "--target", target, "--param", "card.vertex_color")
    colours = np.reshape(fitted()["card.vertex_color"], (3, 3))
    assert list(colours[:, 0]) == [0] * 3 and list(colours[:, 2]) == [2] * 3
