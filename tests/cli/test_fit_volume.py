"""backlight fit on a grid of densities. The target is the law of Beer and Lambert."""

from pathlib import Path

import numpy as np
from support import backlight, fitted, read_pfm, write_pfm

KEY = "smoke.interior_medium.sigma_t.data"
HEADER = (
    b"VOL\x03" + np.array([1, 2, 2, 1, 1], "<u4").tobytes() + np.array([-1, -1, -1, 1, 1, 1], "<f4").tobytes()
)
SCENE = """<scene version="3.0.0">
    <integrator type="prbvolpath"/>
    <emitter type="constant"/>
    <sensor type="orthographic">
        <transform name="to_world"><lookat origin="0, 0, -3" target="0, 0, 0" up="0, 1, 0"/></transform>
        <film type="hdrfilm">
            <integer name="width" value="8"/><integer name="height" value="8"/><rfilter type="box"/>
        </film>
    </sensor>
    <shape type="cube" id="smoke">
        <bsdf type="null"/>
        <medium type="heterogeneous" name="interior">
            <float name="albedo" value="0"/>
            <volume type="gridvolume" name="sigma_t">
                <string name="filename" value="empty.vol"/><string name="filter_type" value="nearest"/>
                <boolean name="use_grid_bbox" value="true"/>
            </volume>
        </medium>
    </shape>
</scene>"""


def test_a_density_is_recovered_from_empty_space_and_saved_beside_the_scene():
    density = np.array([[0.1, 0.8], [0.4, 0.0]])
    Path("empty.vol").write_bytes(HEADER + bytes(16))
    Path("smoke.xml").write_text(SCENE)
    seen = np.exp(-2 * density)[::-1, ::-1].repeat(4, axis=0).repeat(4, axis=1)[..., None]
    backlight(
        "fit", "smoke.xml", "--target", write_pfm("goal.pfm", seen, (8, 8)), "--param", KEY, "--spp", 32
    )
    assert fitted() == {KEY: KEY + ".vol"}
    saved = Path("fit", KEY + ".vol").read_bytes()
    assert saved.startswith(HEADER)
    found = np.frombuffer(saved[len(HEADER) :], "<f4")
    assert found.min() >= 0 and np.allclose(found, density.ravel(), atol=0.03)
    backlight("render", "fit/scene.xml", "--spp", 4096, "-o", "result.pfm")
    assert np.allclose(read_pfm("result.pfm"), seen, atol=0.05)
