"""backlight fit on a mesh's vertices, judged by the file that it saves."""

from pathlib import Path

import numpy as np
from support import backlight, fitted, read_pfm, sensor, write_pfm


def test_a_wall_finds_its_distance_from_a_bulb(isolated):
    corners = "".join(f"v {x} {y} 0\n" for x, y in [(-3, -3), (3, -3), (3, 3), (-3, 3)])
    Path("wall.obj").write_text(corners + "f 1 2 3\nf 1 3 4\n")
    Path("wall.xml").write_text(f"""<scene version="3.0.0">
        <default name="res" value="8"/><default name="spp" value="16"/>
        <integrator type="direct"/>
        {sensor()}
        <emitter type="point">
            <point name="position" value="0, 0, 1"/><rgb name="intensity" value="10"/>
        </emitter>
        <shape type="obj" id="wall"><string name="filename" value="wall.obj"/></shape>
    </scene>""")
    x = (np.arange(8) + 0.5) / 4 - 1
    cosine = (1 + x[:, None] ** 2 + x**2) ** -0.5
    goal = 0.5 / np.pi * 10 * cosine[..., None] ** 3 / 1.4**2
    write_pfm("goal.pfm", goal, (8, 8))

    backlight("fit", "wall.xml", "--target", "goal.pfm", "--param", "wall.vertex_positions", "--steps", 60)
    heights = np.reshape(fitted()["wall.vertex_positions"], (4, 3))[:, 2]
    assert abs(heights.mean() + 0.4) < 0.05
    backlight("render", "fit/scene.xml", "-o", "result.pfm")
    assert np.allclose(read_pfm("result.pfm"), goal, atol=0.03)
