"""Emitters and sensors written in Python, against the built-in ones that they imitate."""

import numpy as np
import pytest
from backlight import jit as dr
from backlight import render as mi

FILM = {"type": "hdrfilm", "width": 4, "height": 4, "rfilter": {"type": "box"}}


class Bulb(mi.Emitter):
    def __init__(self, props):
        super().__init__(props)
        self.m_flags, self.intensity = mi.EmitterFlags.DeltaPosition, mi.Float(props["intensity"])

    def traverse(self, callback):
        callback.put("intensity", self.intensity, mi.ParamFlags.Differentiable)

    def sample_direction(self, it, sample, active=True):
        p = self.world_transform().translation()
        ds = mi.DirectionSample3f(p=p, d=dr.normalize(p - it.p), dist=dr.norm(p - it.p), pdf=1, delta=True)
        return ds, self.intensity / ds.dist**2

    def sample_ray(self, time, sample1, sample2, sample3, active=True):
        raise NotImplementedError


class Sky(mi.Emitter):
    def __init__(self, props):
        super().__init__(props)
        self.m_flags = mi.EmitterFlags.Infinite

    def eval(self, si, active=True):
        return mi.Color3f(1)

    def sample_direction(self, it, sample, active=True):
        d = mi.warp.square_to_uniform_sphere(sample)
        return mi.DirectionSample3f(p=it.p + 1e3 * d, d=d, dist=1e3, pdf=dr.inv_four_pi), 4 * dr.pi

    def pdf_direction(self, it, ds, active=True):
        return dr.inv_four_pi


class Glow(mi.Emitter):
    def __init__(self, props):
        super().__init__(props)
        self.m_flags = mi.EmitterFlags.Surface

    def eval(self, si, active=True):
        return dr.select(si.wi.z > 0, 1.0, 0.0)

    def sample_direction(self, it, sample, active=True):
        ds = self.get_shape().sample_direction(it, sample, active)
        return ds, dr.select(dr.dot(ds.d, ds.n) < 0, 1 / ds.pdf, 0)

    def pdf_direction(self, it, ds, active=True):
        return self.get_shape().pdf_direction(it, ds, active)


class Parallel(mi.Sensor):
    """Like the orthographic camera, but blind to its crop window."""

    def sample_ray(self, time, sample1, sample2, sample3, active=True):
        ray = mi.Ray3f([1 - 2 * sample2.x, 1 - 2 * sample2.y, 0], [0, 0, 1])
        return self.world_transform() @ ray, 1


class Sighted(Parallel):
    def sample_direction(self, it, sample, active=True):
        local = self.world_transform().inverse() @ it.p
        d, uv = self.world_transform() @ mi.Vector3f(0, 0, -1), mi.Point2f(1 - local.x, 1 - local.y) / 2
        return mi.DirectionSample3f(
            p=it.p + d * local.z, d=d, dist=local.z, uv=uv * mi.Point2f(self.film().crop_size()), pdf=1
        ), 0.25


@pytest.fixture(autouse=True, scope="module")
def registered():
    for cls in Bulb, Sky, Glow:
        mi.register_emitter("python_" + cls.__name__.lower(), cls)
    for cls in Parallel, Sighted:
        mi.register_sensor("python_" + cls.__name__.lower(), cls)


def camera(kind="orthographic"):
    return {
        "type": kind,
        "film": FILM,
        "to_world": mi.ScalarTransform4f().look_at([0, 0, 1], [0, 0, 0], [0, 1, 0]),
    }


def lamp(kind):
    above = mi.ScalarTransform4f().translate([0.5, 0.3, 1.5])
    if kind in ("point", "python_bulb"):
        return {"type": kind, "intensity": 2.0, "to_world": above}
    if kind in ("area", "python_glow"):
        return {"type": "rectangle", "to_world": above, "flip_normals": True, "glow": {"type": kind}}
    return {"type": kind}


def stage(light, sensor, integrator="path"):
    things = {
        "integrator": {"type": integrator},
        "light": light,
        "sensor": sensor,
        "floor": {"type": "rectangle"},
    }
    return mi.load_dict({"type": "scene"} | things)


def picture(*args):
    return np.array(mi.render(stage(*args), spp=1 << 15))


@pytest.mark.parametrize("integrator", ["path", "ptracer"])
@pytest.mark.parametrize(
    ("ours", "built_in"), [("python_bulb", "point"), ("python_sky", "constant"), ("python_glow", "area")]
)
def test_an_emitter_needs_only_its_directions(ours, built_in, integrator):
    found, expected = picture(lamp(ours), camera(), integrator), picture(lamp(built_in), camera())
    assert np.allclose(found, expected, rtol=0.2) and found.mean() == pytest.approx(expected.mean(), rel=0.03)


def test_an_emitters_arrays_get_gradients():
    scene = stage(lamp("python_bulb"), camera())
    params = mi.traverse(scene)
    dr.enable_grad(params["light.intensity"])
    params.update()
    mean = dr.mean(mi.render(scene, params, spp=256), axis=None)
    dr.backward(mean)
    assert dr.allclose(dr.grad(params["light.intensity"]), mean.array / 2, rtol=0.02)


@pytest.mark.many_samples
def test_a_sensor_serves_alone_and_in_a_batch():
    expected = picture(lamp("point"), camera())
    assert np.allclose(picture(lamp("point"), camera("python_parallel")), expected, rtol=0.01)
    batch = {"type": "batch", "film": FILM | {"width": 8}, "a": camera(), "b": camera("python_parallel")}
    assert np.allclose(picture(lamp("point"), batch), np.hstack([expected, expected]), rtol=0.01)


def test_ptracer_needs_a_sensors_sample_direction():
    assert np.allclose(
        picture(lamp("point"), camera("python_sighted"), "ptracer"),
        picture(lamp("point"), camera()),
        rtol=0.1,
    )
    with pytest.raises(RuntimeError, match="sensor"):
        picture(lamp("point"), camera("python_parallel"), "ptracer")


def test_a_sensor_inherits_its_differentials():
    ray, _ = mi.load_dict(camera("python_parallel")).sample_ray_differential(0, 0, mi.Point2f(0.5), 0)
    assert dr.allclose(ray.o_x - ray.o, [0.5, 0, 0]) and dr.allclose(ray.o_y - ray.o, [0, -0.5, 0])


def test_a_method_that_is_left_out_says_so():
    with pytest.raises(NotImplementedError, match="'Bulb' has no eval"):
        mi.load_dict(lamp("python_bulb")).eval(mi.SurfaceInteraction3f())
