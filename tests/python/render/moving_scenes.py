"""Scenes in which geometry moves and no edge does, and their slopes by three methods."""

import numpy as np
from backlight import jit as dr
from backlight import render as mi
from transport_scenes import camera, load, matte, pose, rgb, weights_for


def bitmap(low=0.1, high=0.9, size=4, seed=1, **options):
    texels = np.random.default_rng(seed).uniform(low, high, (size, size, 3)).astype(np.float32)
    return {"type": "bitmap", "bitmap": mi.Bitmap(texels), "raw": True, **options}


def facing(origin, target=(0, 0, 0), scale=1.0):
    return pose().look_at(origin, target, [0.1, 1, 0.2]).scale(scale)


def glow(radiance):
    return {"emitter": {"type": "area", "radiance": radiance}}


def sheet(cells, to_world, bsdf, **more):
    """A square of smooth-shaded triangles."""
    u, v = (axis.ravel() for axis in np.meshgrid(*[np.linspace(0, 1, cells + 1)] * 2))
    points = np.stack([2 * u - 1, 2 * v - 1, 0 * u, 1 + 0 * u], 1) @ np.array(to_world.matrix).T
    at = (np.arange(cells)[:, None] * (cells + 1) + np.arange(cells)).reshape(-1, 1)
    faces = at + np.array([0, 1, cells + 1, 1, cells + 2, cells + 1])
    props = mi.Properties()
    for name, part in {"bsdf": bsdf, **more}.items():
        props[name] = mi.load_dict(part)
    mesh = mi.Mesh("sheet", len(u), 2 * cells**2, props, has_vertex_normals=True, has_vertex_texcoords=True)
    params = mi.traverse(mesh)
    params["vertex_positions"] = mi.Float(points[:, :3].ravel())
    params["vertex_texcoords"] = mi.Float(np.stack([u, v], 1).ravel())
    params["faces"] = mi.UInt32(faces.ravel().astype(np.uint32))
    params.update()
    return mesh


# --- Motions: each gives a parameter's value from its first value and an amount ---


def shift(*by):
    return lambda start, amount: mi.Transform4f().translate(mi.Vector3f(*by) * amount) @ mi.Transform4f(start)


def turn(*axis):
    return lambda start, amount: mi.Transform4f(start) @ mi.Transform4f().rotate(list(axis), 57.3 * amount)


def grow(*by):
    return lambda start, amount: mi.Transform4f(start) @ mi.Transform4f().scale(1 + mi.Vector3f(*by) * amount)


def along(*direction):
    return lambda start, amount: start + type(start)(*direction) * amount


def each_item(field):
    """`field` takes and gives rows of three numbers, or as many as `start` has for each."""

    def move(start, amount):
        return start + mi.Float(np.ravel(field(np.array(start))).astype(np.float32)) * amount

    return move


def warp(field):
    return each_item(lambda values: np.stack(np.broadcast_arrays(*field(*values.reshape(-1, 3).T)), 1))


class Rig:
    """A weighted sum of the picture, as a function of an amount for each motion.

    All of them need gradients at once, so that one kernel serves for all."""

    def __init__(self, scene, motions, spp):
        self.scene, self.motions, self.spp = scene, motions, spp
        self.params = mi.traverse(scene)
        self.starts = {key: dr.copy(self.params[key]) for key, _ in motions}

    def score(self, amounts, spp=None):
        values = dict(self.starts)
        for (key, move), amount in zip(self.motions, amounts, strict=True):
            values[key] = move(values[key], amount)
        for key, value in values.items():
            self.params[key] = value
        self.params.update()
        image = mi.render(self.scene, self.params, spp=1 if spp is None else spp, spp_grad=self.spp, seed=1)
        return dr.sum(image * mi.TensorXf(weights_for(image.shape) ** 3), axis=None).array

    def _attached(self):
        amounts = [dr.opaque(mi.Float, 0) for _ in self.motions]
        dr.enable_grad(amounts)
        return amounts, self.score(amounts)

    def by_reverse(self):
        amounts, score = self._attached()
        dr.backward(score)
        return np.array([dr.grad(amount)[0] for amount in amounts])

    def by_forward(self):
        def slope(k):
            amounts, score = self._attached()
            dr.forward(amounts[k])
            return dr.grad(score)[0]

        return np.array([slope(k) for k in range(len(self.motions))])

    def by_differences(self, step, spp):
        def at(k, end):
            return self.score([dr.opaque(mi.Float, end * (j == k)) for j in range(len(self.motions))], spp)[0]

        return np.array([(at(k, step) - at(k, -step)) / (2 * step) for k in range(len(self.motions))])


# --- The scenes. Each gives a scene and its motions. ---


def lamps(integrator, sensor=None):
    """A wall that fills the view and a panel beside it, under lamps that hide nothing."""
    rough = {"type": "roughconductor", "alpha_u": 0.3, "alpha_v": 0.6, "specular_reflectance": bitmap()}
    scene = load(
        integrator,
        sensor,
        wall={"type": "rectangle", "to_world": pose().scale(1.5), "bsdf": rough},
        panel=sheet(
            1, facing([-2, 0, 1.6], [0, 0, 1.6], 1.3), {"type": "diffuse", "reflectance": bitmap(0.5)}
        ),
        lamp=sheet(2, facing([0, 2.5, 2]), matte(0, 0, 0), **glow(bitmap(2, 9))),
        ball={"type": "sphere", "center": [1.5, -2, 2.5], "radius": 0.7, **glow(rgb(4, 5, 6))},
        plate={"type": "disk", "to_world": facing([2.5, 0.5, 1.5], scale=0.7), **glow(rgb(9, 8, 7))},
    )
    return scene, [
        ("wall.to_world", shift(0, 0, 1)),
        ("wall.to_world", turn(0, 1, 0)),
        ("wall.to_world", turn(0, 0, 1)),
        ("panel.vertex_positions", warp(lambda x, y, z: (1 + 0 * x, 0, -0.5))),
        ("lamp.vertex_positions", warp(lambda x, y, z: (x + x * x, 0, 0))),
        ("ball.to_world", shift(0, 1, 0)),
        ("ball.to_world", grow(1, 1, 1)),
        ("plate.to_world", grow(1, 0, 0)),
        ("plate.to_world", shift(0, 0, 1)),
    ]


def outdoors(integrator):
    """One smooth-shaded sheet that fills the view, under a sky and lights without size."""
    scene = load(
        integrator,
        wall=sheet(1, pose().scale(1.5), {"type": "diffuse", "reflectance": bitmap()}),
        sky={"type": "envmap", "bitmap": bitmap(0, 1, 6)["bitmap"], "to_world": pose().rotate([1, 1, 0], 30)},
        sun={"type": "directional", "to_world": facing([2, 1, 2])},
        bulb={"type": "point", "position": [-1, 0.5, 1.5], "intensity": rgb(3, 4, 5)},
        spot={"type": "spot", "to_world": facing([0.5, 0, 2]), "cutoff_angle": 40, "beam_width": 5},
    )
    return scene, [
        ("wall.vertex_positions", warp(lambda x, y, z: (0, 0, 1 + x))),
        ("wall.vertex_texcoords", each_item(lambda uv: 0.1 + 0 * uv)),
        ("sky.to_world", turn(0, 1, 0)),
        ("sun.to_world", turn(0, 1, 0)),
        ("bulb.position", along(1, 0, -1)),
        ("spot.to_world", turn(0, 1, 0)),
    ]


def through_glass(integrator, panes=1):
    """A wall with a bulb before it, seen through panes and in a mirror."""
    tilts = bitmap(0.48, 0.52, 2)
    tilts["bitmap"] = mi.Bitmap(np.array(tilts["bitmap"]) + np.float32([0, 0, 0.5]))
    mirror = {"type": "normalmap", "normalmap": tilts, "bsdf": {"type": "conductor"}}
    glass = {"type": "dielectric", "int_ior": 1.2, "ext_ior": 1.0, "specular_reflectance": rgb(0, 0, 0)}
    more = {
        f"pane{k}": {
            "type": "rectangle",
            "to_world": pose().translate([0, 0, 2.9 - k / 50]),
            "bsdf": {"type": "null"},
        }
        for k in range(1, panes)
    }
    scene = load(
        integrator,
        pane=sheet(1, facing([0, 0, 2.5], [0.3, 0, 4], 0.4), glass),
        mirror={"type": "rectangle", "to_world": facing([0, 0, 0], [1, 0, 1], 2.5), "bsdf": mirror},
        wall={
            "type": "rectangle",
            "to_world": facing([4, 0, 0], scale=4),
            "bsdf": {"type": "diffuse", "reflectance": bitmap()},
        },
        bulb={"type": "point", "position": [3, 0.5, 0.5], "intensity": rgb(3, 4, 5)},
        **more,
    )
    return scene, [
        ("pane.bsdf.eta", along(1)),
        ("pane.vertex_positions", warp(lambda x, y, z: (0, 0, x + y))),
        ("mirror.to_world", turn(0, 1, 0)),
        ("mirror.bsdf.normalmap.data", lambda start, amount: start + mi.TensorXf(amount, (1, 1, 1)) * 0.2),
        ("wall.to_world", shift(1, 1, 0)),
    ]


def enclosed(integrator, shape):
    """The view from within a round shape, with a bulb."""
    shape = {**shape, "bsdf": {"type": "twosided", "bsdf": {"type": "diffuse", "reflectance": bitmap(0.5)}}}
    place = pose().translate([0.3, 0, 2]).rotate([1, 0, 0], 70)
    tube = shape["type"] == "cylinder"
    group = {
        "type": "shapegroup",
        "shell": {**shape, "to_world": pose().translate([0, 0, -6 * tube]).scale([2, 2, 2 + 10 * tube])},
    }
    scene = load(
        integrator,
        group=group,
        room={"type": "instance", "group": {"type": "ref", "id": "group"}, "to_world": place},
        bulb={"type": "point", "position": [0.5, 0.3, 1.5], "intensity": rgb(3, 4, 5)},
    )
    return scene, [
        ("room.to_world", shift(0, 0, 1)),
        ("room.to_world", grow(1, 0.3, 0)),
        ("room.to_world", turn(0, 0, 1)),
        ("group.shell.to_world", grow(1, 1, 1)),
    ]


def caustic(integrator):
    """A beam through a lens onto a wall. Nothing hides the spot, or cuts the beam."""
    sensor = camera(rfilter={"type": "gaussian"}, width=12, height=12)
    glass = {"type": "dielectric", "int_ior": 1.5, "ext_ior": 1.0}
    beam = {"emitter": {"type": "directionalarea", "radiance": bitmap(1, 4)}}
    scene = load(
        integrator,
        sensor,
        wall={"type": "rectangle", "to_world": pose().scale(2), "bsdf": matte(0.7, 0.5, 0.3)},
        lens=sheet(8, facing([2, 0, 2], [3, 0, 3], 0.8), glass),
        lamp=sheet(2, facing([3, 0, 3], scale=0.4), matte(0, 0, 0), **beam),
    )
    return scene, [
        ("lens.vertex_positions", warp(lambda x, y, z: (y * y, 0, y * y))),
        ("lens.vertex_positions", warp(lambda x, y, z: (y, 0, y))),
        ("lamp.vertex_positions", warp(lambda x, y, z: (0, y + 3 * y * y, 0))),
        ("wall.to_world", shift(0, 0, 1)),
    ]
