"""One of each kind of shape, all placed alike, and rays to shoot at them."""

import struct
import zlib

import numpy as np
from backlight import render as mi
from backlight.render._objects import plugins

NAMES = [plugin.name for plugin in plugins("shape") if plugin.name != "shapegroup"]
"""A new plugin joins unasked. If it needs properties, `describe` must give them."""

CORNERS = np.array([[1, 0, 0], [-1, 0, 0], [0, 1.5, 0], [0, -0.5, 0], [0, 0, 1], [0, 0, -0.25]], np.float32)
FACES = np.array(
    [[0, 2, 4], [2, 1, 4], [1, 3, 4], [3, 0, 4], [2, 0, 5], [1, 2, 5], [3, 1, 5], [0, 3, 5]], np.uint32
)


def placement():
    return mi.ScalarTransform4f().translate([0.1, -0.2, 0.15]).rotate([1 / 3, 2 / 3, 2 / 3], 40).scale(0.9)


def filled_mesh(positions, faces, **options):
    mesh = mi.Mesh("filled", len(positions), len(faces), **options)
    params = mi.traverse(mesh)
    params["vertex_positions"], params["faces"] = np.ravel(positions), np.ravel(faces)
    params.update()
    return mesh


def distances():
    """Those of an ellipsoid, on a grid whose sides differ."""
    z, y, x = np.meshgrid(*(np.linspace(-0.5, 0.5, n) for n in (6, 7, 9)), indexing="ij")
    return (np.sqrt(x * x + 1.5 * y * y + z * z) - 0.43).astype(np.float32)[..., None]


def write_mesh(name, path):
    if name == "obj":
        lines = [f"v {x} {y} {z}" for x, y, z in CORNERS] + [f"f {a} {b} {c}" for a, b, c in FACES + 1]
        path.write_text("\n".join(lines))
    elif name == "ply":
        filled_mesh(CORNERS, FACES).write_ply(path)
    else:
        body = struct.pack("<IBQQ", 0x1000, 0, len(CORNERS), len(FACES)) + CORNERS.tobytes() + FACES.tobytes()
        path.write_bytes(struct.pack("<HH", 0x041C, 4) + zlib.compress(body) + struct.pack("<QI", 0, 1))


def describe(name, folder):
    if name == "mesh":
        matrix = np.array(placement().matrix)
        return filled_mesh(CORNERS @ matrix[:3, :3].T + matrix[:3, 3], FACES, has_vertex_normals=True)
    shape = {"type": name, "to_world": placement()}
    if name in ("obj", "ply", "serialized"):
        write_mesh(name, folder / name)
        shape["filename"] = str(folder / name)
    if name == "sdfgrid":
        shape |= {"grid": mi.TensorXf(distances()), "to_world": placement().scale(2).translate(-0.5)}
    if name == "instance":
        shape["group"] = {"type": "shapegroup", "ball": {"type": "sphere"}}
        shape["to_world"] = placement().scale([1, 0.6, 0.8])
    return shape


def scene_of(shape, **others):
    return mi.load_dict({"type": "scene", "it": shape, **others})


def aimed_rays(count, seed=0):
    """Origins and unit directions in rows, from outside towards the middle."""
    rng = np.random.default_rng(seed)
    origins = rng.normal(size=(count, 3))
    origins *= 4 / np.linalg.norm(origins, axis=1, keepdims=True)
    directions = rng.normal(size=(count, 3)) * 0.5 - origins
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    return origins.astype(np.float32), directions.astype(np.float32)


def as_ray(origins, directions):
    return mi.Ray3f(mi.Point3f(origins.T), mi.Vector3f(directions.T))


def rows(array):
    return np.array(array).T


def nearest_triangle(origins, directions, corners):
    """Brute force in double precision: the distance, and the face."""
    a, b, c = np.moveaxis(corners.astype(np.float64), 1, 0)
    o, d = origins[:, None].astype(np.float64) - a, directions[:, None].astype(np.float64)
    normal = np.cross(b - a, c - a)
    t = -(o * normal).sum(-1) / (d * normal).sum(-1)
    p = o + t[..., None] * d
    u = (np.cross(p, c - a) * normal).sum(-1) / (normal * normal).sum(-1)
    v = (np.cross(b - a, p) * normal).sum(-1) / (normal * normal).sum(-1)
    t = np.where((t > 0) & (u >= 0) & (v >= 0) & (u + v <= 1), t, np.inf)
    return t.min(1), t.argmin(1)
