"""Renders and fits that take the library as an argument: `backlight.distributed`, or ALONE to judge it by."""

from types import SimpleNamespace

import numpy as np
from backlight import jit as dr
from backlight import render as mi

ALONE = SimpleNamespace(
    render=mi.render,
    split=lambda items, *parameters: items,
    steps=lambda count, *optimizers, **options: range(count),
    sum=lambda value: value,
)
TEXTURE, LAMP, SHEET = "wall.bsdf.reflectance.data", "lamp.emitter.radiance.value", "sheet.vertex_positions"


def camera(x=0.0, width=40, height=20):
    """Six tiles, some of them partial, under a filter that reaches across their borders."""
    view = mi.ScalarTransform4f().look_at([x, 0, 3], [0, 0, 0], [0, 1, 0])
    return {
        "type": "perspective",
        "to_world": view,
        "fov": 40,
        "film": {"type": "hdrfilm", "width": width, "height": height},
    }


def room(integrator="prb", **film):
    pose = mi.ScalarTransform4f
    paint = np.random.default_rng(0).uniform(0.3, 0.7, (4, 4, 3))
    paint = {"type": "bitmap", "data": mi.TensorXf(paint), "raw": True}
    sheet = mi.Mesh("sheet", 3, 1)
    mi.traverse(sheet).update(
        {"vertex_positions": [-0.4, -0.3, 0.5, 0.4, -0.3, 0.5, 0, 0.3, 0.6], "faces": [0, 1, 2]}
    )
    scene = mi.load_dict({
        "type": "scene",
        "integrator": {"type": integrator} if isinstance(integrator, str) else integrator,
        "camera": camera(**film),
        "wall": {
            "type": "rectangle",
            "to_world": pose().scale(2),
            "bsdf": {"type": "diffuse", "reflectance": paint},
        },
        "sheet": sheet,
        "lamp": {
            "type": "rectangle",
            "to_world": pose().look_at([0, 2, 3], [0, 0, 0], [0, 1, 0]),
            "emitter": {"type": "area", "radiance": {"type": "rgb", "value": [9, 8, 7]}},
        },
    })  # fmt: skip
    return scene, mi.traverse(scene)


def attach(params, *keys):
    arrays = [dr.detach(params[key]) for key in keys]
    dr.enable_grad(arrays)
    params.update(dict(zip(keys, arrays, strict=True)))
    return arrays


def loss_of(image):
    """Far from linear, so that part of a picture would give another gradient."""
    return dr.mean(dr.square(dr.square(image) - 0.1), axis=None)


def numbers(*arrays):
    return [np.array(array, np.float64) for array in arrays]


# --- Pictures and their derivatives ---


def backward(dist, integrator="prb", keys=(TEXTURE, LAMP), spp=3, **film):
    scene, params = room(integrator, **film)
    arrays = attach(params, *keys)
    image = dist.render(scene, params, seed=5, spp=spp)
    dr.backward(loss_of(image) + 1e-3 * dr.sum(dr.square(arrays[0]), axis=None))
    return numbers(image, scene.sensors()[0].film().develop(), *dr.grad(arrays))


def forward(dist, integrator, key):
    scene, params = room(integrator)
    (array,) = attach(params, key)
    image = dist.render(scene, params, seed=5, spp=2)
    dr.set_grad(array, dr.detach(array))
    return numbers(dr.forward_to(image))


def by_camera(dist):
    scene, params = room("direct")
    shift = dr.opaque(mi.Float, 0)
    dr.enable_grad(shift)
    params.update({"camera.to_world": mi.Transform4f().translate([shift, 0, 0]) @ params["camera.to_world"]})
    dr.backward(loss_of(dist.render(scene, params, seed=5, spp=2)))
    return numbers(dr.grad(shift))


def in_double(dist):
    with mi.variant_context("llvm_ad_rgb_double"):
        return backward(dist, "direct")


def in_scalar(dist):
    with mi.variant_context("scalar_rgb"):
        return numbers(dist.render(room()[0], seed=5, spp=2))


def two_pictures(dist):
    """In one loss, and one of them through a batch of cameras."""
    scene, params = room()
    (texture,) = attach(params, TEXTURE)
    batch = mi.load_dict({"type": "batch", "film": camera()["film"], "left": camera(-1), "right": camera(1)})
    first, second = (dist.render(scene, params, sensor, seed=5, spp=2) for sensor in (0, batch))
    dr.backward(loss_of(first * second))
    return numbers(second, dr.grad(texture))


def by_views(dist, count):
    """Only view 0 sees the lamp's value, and a gradient is there before the loop."""
    scene, params = room()
    texture, lamp = attach(params, TEXTURE, LAMP)
    prior, unused = mi.Float(2, 3), mi.Float(1)
    dr.enable_grad(prior, unused)
    dr.backward(1e-3 * dr.sum(dr.square(texture), axis=None))
    total = 0
    for view in dist.split(range(count), params, {"prior": prior, "unused": unused}):
        loss = loss_of(dist.render(scene, params, mi.load_dict(camera(0.2 * view)), seed=view, spp=2))
        dr.backward(loss + dr.sum(dr.square(prior)) if view == 0 else loss)
        total += loss
    return numbers(dist.sum(total), *dr.grad([texture, lamp, prior, unused]))


RENDERS = {
    "replay": backward,
    "one sample": lambda dist: backward(dist, spp=1),
    "fewer jobs than ranks": lambda dist: backward(dist, width=9, height=7),
    "rounds of samples": lambda dist: backward(dist, spp=70, width=20, height=4),
    "light paths": lambda dist: backward(dist, {"type": "ptracer", "max_depth": 2}),
    "edges": lambda dist: backward(dist, "direct_projective", [SHEET]),
    "forward": lambda dist: forward(dist, "prb", TEXTURE),
    "forward edges": lambda dist: forward(dist, {"type": "direct_projective", "sppi": 0}, SHEET),
    "camera": by_camera,
    "double": in_double,
    "scalar": in_scalar,
    "two pictures": two_pictures,
    "four views": lambda dist: by_views(dist, 4),
    "one view": lambda dist: by_views(dist, 1),
}


# --- An integrator in Python ---


def tinted(render):
    """The picture, and both derivatives by the tint's root."""

    class Tinted(mi.SamplingIntegrator):
        """Noise times the tint."""

        def sample(self, scene, sampler, ray, medium=None, active=True):
            return mi.Color3f(self.tint * sampler.next_1d()), mi.Bool(True), []

    scene, params = room(width=6, height=5)
    mi.register_integrator("tinted", Tinted)
    integrator, root = mi.load_dict({"type": "tinted"}), dr.opaque(mi.Float, 1.5)
    dr.enable_grad(root)

    def picture():
        integrator.tint = root * root
        return render(scene, params, integrator=integrator, seed=5, seed_grad=6, spp=7)

    image = picture()
    dr.backward(loss_of(image) + integrator.tint)
    gradient = dr.grad(root)
    dr.set_grad(root, 1)
    return numbers(image, gradient, dr.forward_to(picture()))


# --- Fits ---

STEPS = 12


def fit(dist, views=0, before_step=lambda step: None, **options):
    """The texture grows at step 3, and the lamp joins at step 5."""
    scene, params = room()
    adam, state = mi.ad.Adam(0.02, {TEXTURE: params[TEXTURE]}), {"losses": []}
    sensors = [mi.load_dict(camera(0.2 * view)) for view in range(views)]
    params.update(adam)
    for step in dist.steps(STEPS, adam, params=params, state=state, **options):
        total = 0
        for sensor in dist.split(sensors) if views else [0]:
            loss = loss_of(dist.render(scene, params, sensor, seed=step, spp=2))
            dr.backward(loss)
            total += loss.array[0]
        state["losses"].append(dist.sum(total) if views else total)
        dr.backward(1e-3 * dr.sum(dr.square(adam[TEXTURE]), axis=None))
        before_step(step)
        adam.step()
        if step == 3:
            adam[TEXTURE] = dr.upsample(adam[TEXTURE], scale_factor=[2, 2, 1])
        if step == 5:
            adam[LAMP] = params[LAMP]
        params.update(adam)
    return numbers(params[TEXTURE], params[LAMP], state["losses"])
