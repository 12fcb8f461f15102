"""The benchmark's scenes. They are made from formulas, so it needs no files."""

from typing import Any

import mitsuba as mi
import numpy as np

Description = dict[str, Any]


def colour(*value: float) -> Description:
    return {"type": "rgb", "value": [float(part) for part in value]}


def room(side: int) -> Description:
    """The Cornell box: 36 triangles under one lamp."""
    box = mi.cornell_box()
    box["sensor"]["film"].update(width=side, height=side)
    box["integrator"] = {"type": "prb", "max_depth": 6}
    return box


def sky() -> Description:
    """Blue that pales towards the horizon, and a sun."""
    down, around = np.meshgrid(np.linspace(0, 1, 256), np.linspace(0, 1, 512), indexing="ij")
    sun = 60 * np.exp(-((down - 0.25) ** 2 + (2 * around - 0.7) ** 2) / 0.002)
    radiance = (0.3 + down[..., None]) * [0.5, 0.7, 1.0] + sun[..., None] * [1.0, 0.9, 0.7]
    return {"type": "envmap", "bitmap": mi.Bitmap(radiance.astype(np.float32))}


def pebble(rings: int, bsdf: Description, place: Any = (0, 0, 0), bumps: int = 5) -> Any:
    """A lumpy ball of 4 rings² triangles, with a radius near 1."""
    v, u = np.meshgrid(np.linspace(0.001, 0.999, rings + 1), np.linspace(0, 1, 2 * rings + 1), indexing="ij")
    polar, azimuth = np.pi * v, 2 * np.pi * u
    radius = 1 + 0.15 * np.sin(polar) * np.sin(bumps * polar) * np.cos((bumps - 1) * azimuth)
    unit = np.stack([np.sin(polar) * np.cos(azimuth), np.cos(polar), np.sin(polar) * np.sin(azimuth)], -1)
    row = 2 * rings + 1
    corners = (row * np.arange(rings)[:, None] + np.arange(2 * rings)).reshape(-1, 1)
    faces = corners + np.array([0, 1, row + 1, 0, row + 1, row])
    mesh = mi.Mesh("pebble", u.size, faces.size // 3, has_vertex_normals=True, has_vertex_texcoords=True)
    params = mi.traverse(mesh)
    params["vertex_positions"] = mi.Float((radius[..., None] * unit + place).ravel().astype(np.float32))
    params["vertex_texcoords"] = mi.Float(np.stack([u, v], -1).ravel().astype(np.float32))
    params["faces"] = mi.UInt32(faces.ravel().astype(np.uint32))
    params.update()
    mesh.set_bsdf(mi.load_dict(bsdf))
    return mesh


def beach(integrator: Description, side: int, distance: float, **things: Any) -> Description:
    """Those things on a floor at y = -1.2, under the sky."""
    pose = mi.ScalarTransform4f
    return {
        "type": "scene",
        "integrator": integrator,
        "camera": {
            "type": "perspective",
            "fov": 40,
            "to_world": pose().look_at([0, 0.5 * distance, distance], [0, 0, 0], [0, 1, 0]),
            "film": {"type": "hdrfilm", "width": side, "height": side},
        },
        "sky": sky(),
        "floor": {
            "type": "rectangle",
            "to_world": pose().translate([0, -1.2, 0]).rotate([1, 0, 0], -90).scale(30),
        },
        **things,
    }
