"""The Cornell box, with the names and measures that Mitsuba's tutorials expect."""

from typing import Any

from .._types import SCALAR

_X, _Y = [1, 0, 0], [0, 1, 0]

_PAINTS = {
    "white": [0.885809, 0.698859, 0.666422],
    "green": [0.105421, 0.37798, 0.076425],
    "red": [0.570068, 0.0430135, 0.0443706],
}

# The type, the paint, and then the place, a turn in degrees and the half sides.
_SHAPES: dict[str, tuple[Any, ...]] = {
    "light": ("rectangle", "white", [0, 0.99, 0.01], (_X, 90), [0.23, 0.19, 0.19]),
    "floor": ("rectangle", "white", [0, -1, 0], (_X, -90), 1),
    "ceiling": ("rectangle", "white", [0, 1, 0], (_X, 90), 1),
    "back": ("rectangle", "white", [0, 0, -1], (_X, 0), 1),
    "green-wall": ("rectangle", "green", [1, 0, 0], (_Y, -90), 1),
    "red-wall": ("rectangle", "red", [-1, 0, 0], (_Y, 90), 1),
    "small-box": ("cube", "white", [0.335, -0.7, 0.38], (_Y, -17), 0.3),
    "large-box": ("cube", "white", [-0.33, -0.4, -0.28], (_Y, 18.25), [0.3, 0.61, 0.3]),
}


def _rgb(values: list[float]) -> dict[str, Any]:
    return {"type": "rgb", "value": list(values)}


def _shape(kind: str, paint: str, place: Any, turn: Any, sides: Any) -> dict[str, Any]:
    to_world = SCALAR.Transform4f().translate(place).rotate(*turn).scale(sides)
    return {"type": kind, "to_world": to_world, "bsdf": {"type": "ref", "id": paint}}


def _camera() -> dict[str, Any]:
    lens = {
        "fov": 39.3077,
        "fov_axis": "smaller",
        "near_clip": 0.001,
        "far_clip": 100.0,
        "focus_distance": 1000,
    }
    picture = {"width": 256, "height": 256, "pixel_format": "rgb", "component_format": "float32"}
    return {
        "type": "perspective",
        **lens,
        "to_world": SCALAR.Transform4f().look_at([0, 0, 3.9], [0, 0, 0], _Y),
        "sampler": {"type": "independent", "sample_count": 64},
        "film": {"type": "hdrfilm", **picture, "rfilter": {"type": "gaussian"}},
    }


def cornell_box() -> dict[str, Any]:
    """A fresh dictionary for `load_dict`."""
    scene: dict[str, Any] = {
        "type": "scene",
        "integrator": {"type": "path", "max_depth": 8},
        "sensor": _camera(),
    }
    scene |= {name: {"type": "diffuse", "reflectance": _rgb(colour)} for name, colour in _PAINTS.items()}
    scene |= {name: _shape(*row) for name, row in _SHAPES.items()}
    scene["light"]["emitter"] = {"type": "area", "radiance": _rgb([18.387, 13.9873, 6.75357])}
    return scene
