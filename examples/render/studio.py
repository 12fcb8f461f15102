"""The scene that these examples share: a ball on a floor, under a lamp and a dim sky."""

from typing import Any

from backlight import render as mi


def studio(bsdf: dict[str, Any], size: int = 128) -> Any:
    pose = mi.ScalarTransform4f
    return mi.load_dict({
        "type": "scene",
        "integrator": {"type": "prb", "max_depth": 4},
        "camera": {
            "type": "perspective",
            "fov": 32,
            "to_world": pose().look_at([0, -5, 1.5], [0, 0, 0], [0, 0, 1]),
            "film": {"type": "hdrfilm", "width": size, "height": size},
        },
        "ball": {"type": "sphere", "bsdf": bsdf},
        "floor": {"type": "rectangle", "to_world": pose().translate([0, 0, -1]).scale(20)},
        "lamp": {
            "type": "rectangle",
            "to_world": pose().look_at([3, -4, 5], [0, 0, 0], [0, 0, 1]),
            "emitter": {"type": "area", "radiance": 25.0},
        },
        "sky": {"type": "constant", "radiance": 0.3},
    })  # fmt: skip
