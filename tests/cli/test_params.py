"""backlight params"""

import numpy as np
from support import SKY, WALL, backlight, bitmap, panel, write_pfm, write_scene


def test_each_parameter_has_its_shape_gradient_and_value():
    write_pfm("paint.pfm", np.linspace(0.25, 0.75, 6)[:, None], (4, 6))
    extra = """<bsdf type="dielectric" id="glass">
        <float name="int_ior" value="1.5"/><float name="ext_ior" value="1"/>
    </bsdf>
    <shape type="sphere"><ref id="glass"/></shape>"""
    scene = write_scene("all.xml", extra=extra + panel("door", bitmap("paint.pfm"), 3))
    lines = backlight("params", scene, "-Dsky=4").stdout.splitlines()
    rows = {key: rest for key, *rest in (line.split(maxsplit=3) for line in lines)}
    assert rows["KEY"] == ["SHAPE", "DIFFERENTIABLE", "VALUE"]
    assert rows[WALL] == ["3", "yes", "0.7,0.3,0.1"]
    assert rows[SKY] == ["3", "yes", "4,4,4"]
    assert rows["glass.eta"] == ["1", "yes", "1.5"]
    assert rows["door.reflectance.data"] == ["4x6x3", "yes", "0.25 to 0.75, mean 0.5"]
