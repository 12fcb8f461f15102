"""One of each kind of shape, all placed alike, and rays to shoot at them."""

import struct
import zlib

import numpy as np
from backlight import render as mi
from backlight.render._objects import plugins
from model_files import Gltf

NAMES = [plugin.name for plugin in plugins("shape") if plugin.name != "shapegroup"]
"""A new plugin joins unasked. If it needs properties, `describe` must give them."""

CORNERS = np.array([[1, 0, 0], [-1, 0, 0], [0, 1.5, 0], [0, -0.5, 0], [0, 0, 1], [0, 0, -0.25]], np.float32)
FACES = np.array(
    [[0, 2, 4], [2, 1, 4], [1, 3, 4], [3, 0, 4], [2, 0, 5], [1, 2, 5], [3, 1, 5], [0, 3, 5]], np.uint32
)

CONTROL_POINTS = np.array(
    [
        [-1.8, -0.9, 0.3, 0.1], [-0.9, -0.6, 0, 0.3], [-0.2, 0.5, 0.3, 0.35], [0.6, 0.3, -0.4, 0.2],
        [1.2, -0.7, -0.2, 0.25], [1.4, -1, 0.6, 0.2], [0, -1, -1.2, 0.3], [0.1, -0.8, -0.5, 0.3],
        [0.3, -0.9, 0.5, 0.25], [0, -0.7, 1.2, 0],
    ]
)  # fmt: skip
CURVES = {
    "bsplinecurve": np.split(CONTROL_POINTS, [6]),
    "linearcurve": [CONTROL_POINTS[1:5], CONTROL_POINTS[7:9]],
}


def curve_file(path, curves):
    path.write_text("\n\n".join("\n".join(" ".join(map(str, point)) for point in curve) for curve in curves))
    return str(path)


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
    elif name == "stl":
        rows = (bytes(12) + corners.tobytes() + bytes(2) for corners in CORNERS[FACES])
        path.write_bytes(struct.pack("<80sI", b"", len(FACES)) + b"".join(rows))
    elif name == "gltf":
        g = Gltf()
        g.show({"attributes": {"POSITION": g.accessor(CORNERS)}, "indices": g.accessor(FACES.ravel(), "u4")})
        g.write(path, embed=True)
    else:
        body = struct.pack("<IBQQ", 0x1000, 0, len(CORNERS), len(FACES)) + CORNERS.tobytes() + FACES.tobytes()
        path.write_bytes(struct.pack("<HH", 0x041C, 4) + zlib.compress(body) + struct.pack("<QI", 0, 1))


def describe(name, folder):
    if name == "mesh":
        matrix = np.array(placement().matrix)
        return filled_mesh(CORNERS @ matrix[:3, :3].T + matrix[:3, 3], FACES, has_vertex_normals=True)
    shape = {"type": name, "to_world": placement()}
    if name in ("obj", "ply", "serialized", "stl", "gltf"):
        write_mesh(name, folder / name)
        shape |= {"filename": str(folder / name), "face_normals": False}
    if name in CURVES:
        shape["filename"] = curve_file(folder / name, CURVES[name])
    if name == "sdfgrid":
        shape |= {"grid": mi.TensorXf(distances()), "to_world": placement().scale(2).translate(-0.5)}
    if name == "instance":
        shape["group"] = {"type": "shapegroup", "ball": {"type": "sphere"}}
        shape["to_world"] = placement().scale([1, 0.6, 0.8])
    return shape


def tube_triangles(name, curves, steps=24):
    """The corners of many small faces on the tubes, wound outwards. Joints' spheres overlap the cones."""
    strips, turn = [], np.linspace(0, 2 * np.pi, 2 * steps + 1)[:, None, None]
    for curve in curves:
        for i in range(len(curve) - (1 if name == "linearcurve" else 3)):
            if name == "linearcurve":
                along = curve[i + 1] - curve[i]
                touch = np.arcsin(-along[3] / np.linalg.norm(along[:3]))
                latitude = np.r_[np.linspace(-np.pi / 2, touch, steps), np.linspace(touch, np.pi / 2, steps)]
                balls, ways = np.repeat(curve[i : i + 2], steps, 0), along[None, :3]
            else:
                basis = (
                    np.array([[-1, 3, -3, 1], [3, -6, 3, 0], [-3, 0, 3, 0], [1, 4, 1, 0]])
                    @ curve[i : i + 4]
                    / 6
                )
                v, latitude = np.linspace(0, 1, 2 * steps)[:, None], np.zeros(1)
                balls, ways = np.polyval(basis, v), np.polyval(basis[:3] * [[3], [2], [1]], v)[:, :3]
            ways = ways / np.linalg.norm(ways, axis=1, keepdims=True)
            side = np.cross(ways, [0.6, -0.5, 0.62])
            side /= np.linalg.norm(side, axis=1, keepdims=True)
            ring = side * np.cos(turn) + np.cross(ways, side) * np.sin(turn)
            p = balls[:, :3] + balls[:, 3:] * (
                ring * np.cos(latitude)[:, None] + ways * np.sin(latitude)[:, None]
            )
            a, b, c, d = p[:-1, :-1], p[1:, :-1], p[1:, 1:], p[:-1, 1:]
            strips += [np.stack(face, 2).reshape(-1, 3, 3) for face in ((a, b, c), (a, c, d))]
    return np.concatenate(strips)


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
