"""Small scenes for the tests of integrators, samplers and `render`."""

import numpy as np
from backlight import jit as dr
from backlight import render as mi
from backlight.render._objects import plugins

SIZE = 6
WALL, LAMP = "wall.bsdf.reflectance.value", "lamp.emitter.radiance.value"


def plugins_of(kind):
    return [plugin.name for plugin in plugins(kind)]


def rgb(*value):
    return {"type": "rgb", "value": list(value)}


def matte(*colour):
    return {"type": "diffuse", "reflectance": rgb(*colour)}


def pose():
    return mi.ScalarTransform4f()


def camera(sampler="independent", **film):
    film = {"type": "hdrfilm", "width": SIZE, "height": SIZE, "rfilter": {"type": "box"}, **film}
    view = pose().look_at([0, 0, 3], [0, 0, 0], [0, 1, 0])
    return {"type": "perspective", "fov": 30, "to_world": view, "film": film, "sampler": {"type": sampler}}


def load(integrator, sensor=None, **things):
    integrator = {"type": integrator} if isinstance(integrator, str) else integrator
    return mi.load_dict({"type": "scene", "integrator": integrator, "sensor": sensor or camera(), **things})


def corner(integrator, sensor=None, colour=(0.7, 0.5, 0.3), **more):
    """A wall that fills the view and a floor, under a lamp that is out of sight."""
    lamp = pose().look_at([0, 2, 2], [0, 0, 0], [0, 1, 0])
    floor = pose().translate([0, -1, 0]).rotate([1, 0, 0], -90).scale(2)
    return load(
        integrator,
        sensor,
        wall={"type": "rectangle", "to_world": pose().scale(1.5), "bsdf": matte(*colour)},
        floor={"type": "rectangle", "to_world": floor, "bsdf": matte(0.6, 0.7, 0.8)},
        lamp={"type": "rectangle", "to_world": lamp, "emitter": {"type": "area", "radiance": rgb(5, 4, 3)}},
        **more,
    )


def picture(scene, **options):
    return np.array(mi.render(scene, **options), np.float64)


def weights_for(shape):
    return np.random.default_rng(0).uniform(0.5, 1.5, shape).astype(np.float32)


class Knob:
    """Moves one parameter along a direction, and differentiates a weighted sum of the picture."""

    def __init__(self, scene, key, direction=(1.0, 0.5, 0.25), **options):
        self.scene, self.key, self.direction, self.options = scene, key, direction, options
        self.params = mi.traverse(scene)
        self.start = dr.copy(self.params[key])

    def score(self, amount, **seeds):
        self.params[self.key] = self.start + type(self.start)(self.direction) * amount
        self.params.update()
        image = mi.render(self.scene, self.params, **self.options, **seeds)
        return dr.sum(image * mi.TensorXf(weights_for(image.shape)), axis=None).array

    def by_differences(self, step=0.02, seed=7):
        ahead, behind = (self.score(mi.Float(end), seed=seed)[0] for end in (step, -step))
        return (ahead - behind) / (2 * step)

    def by_reverse(self, seed=7):
        amount = dr.opaque(mi.Float, 0)
        dr.enable_grad(amount)
        dr.backward(self.score(amount, seed_grad=seed))
        return dr.grad(amount)[0]

    def by_forward(self, seed=7):
        amount = dr.opaque(mi.Float, 0)
        dr.enable_grad(amount)
        score = self.score(amount, seed_grad=seed)
        dr.forward(amount)
        return dr.grad(score)[0]
