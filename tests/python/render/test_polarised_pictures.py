"""Pictures of polarised light, judged by the laws of Malus and Brewster and by differences."""

import numpy as np
import pytest
from backlight import jit as dr
from backlight import render as mi
from devices import BACKEND
from moving_scenes import Rig, along, facing, glow, shift, turn
from transport_scenes import camera, corner, load, picture, pose

SKY = {"type": "constant"}
STOKES = {"type": "stokes", "inner": {"type": "path"}}
ROUGH_METAL = {"type": "roughconductor", "eta": 0.8, "k": 1.2, "alpha": 0.4}


@pytest.fixture(autouse=True)
def polarised_variant(differentiable_variant):
    mi.set_variant(f"{BACKEND}_ad_mono_polarized")


def pinhole(origin=(0, 0, 3), up=(0, 1, 0)):
    return camera(width=1, height=1) | {"fov": 0.01, "to_world": pose().look_at(origin, [0, 0, 0], up)}


def sheet(z, kind="polarizer", roll=0, **more):
    placed = pose().translate([0, 0, z]).rotate([0, 0, 1], roll)
    return {"type": "rectangle", "to_world": placed, "bsdf": {"type": kind, **more}}


def stokes_of(scene, spp=4):
    return picture(scene, spp=spp)[0, 0, -12::3]


@pytest.mark.parametrize("colour", ["mono", "rgb", "spectral"])
def test_the_law_of_malus(colour):
    mi.set_variant(f"{BACKEND}_ad_{colour}_polarized")
    for degrees in 0, 30, 90:
        scene = load("path", pinhole(), sky=SKY, far=sheet(0, theta=10), near=sheet(1, roll=degrees - 10))
        expected = np.cos(np.radians(degrees)) ** 2 / 2
        assert np.allclose(
            picture(scene, spp=1 << 14), expected, rtol=0.03 if colour == "spectral" else 1e-4, atol=1e-6
        )


def test_the_channels_are_about_the_level_axis_of_the_picture():
    upright, rolled = (
        load(STOKES, pinhole(up=up), sky=SKY, a=sheet(0, roll=30)) for up in ([0, 1, 0], [-1, 1, 0])
    )
    assert upright.integrator().aov_names()[2:4] == ["S0.B", "S1.R"]
    for scene, degrees in (upright, 30), (rolled, -15):
        twice = np.radians(2 * degrees)
        assert np.allclose(stokes_of(scene), np.array([1, np.cos(twice), np.sin(twice), 0]) / 2, atol=1e-4)


def test_a_quarter_wave_plate_makes_circular_light():
    scene = load(STOKES, pinhole(), sky=SKY, a=sheet(0), b=sheet(1, "retarder", theta=45))
    assert np.allclose(stokes_of(scene), [0.5, 0, 0, 0.5], atol=1e-4)
    for left_handed, passed in (False, 0.5), (True, 0):
        scene = load(STOKES, pinhole(), sky=SKY, a=sheet(0), b=sheet(1, "retarder", theta=45),
                     c=sheet(2, "circular", left_handed=left_handed))  # fmt: skip
        assert np.allclose(stokes_of(scene), [passed, 0, 0, passed], atol=1e-4)


def test_at_brewsters_angle_glass_reflects_only_level_light():
    glass = {"type": "dielectric", "int_ior": 1.5, "ext_ior": 1.0, "specular_transmittance": 0.0}
    scene = load(STOKES, pinhole([0, -3, 2], [0, 0, 1]), sky=SKY, pond={"type": "rectangle", "bsdf": glass})
    found = stokes_of(scene, 1 << 16)
    assert found[0] == pytest.approx((1.25 / 3.25) ** 2 / 2, rel=0.05)
    assert np.allclose(found / found[0], [1, 1, 0, 0], atol=1e-4)


def test_a_bench_in_the_plane_where_the_usual_axis_jumps():
    def across(at, **more):
        return sheet(0, **more) | {"to_world": pose().look_at([at, at, 0], [9, 9, 0], [0, 0, 1])}

    meter = {
        "type": "radiancemeter",
        "origin": [3, 3, 0],
        "direction": [-1, -1, 0],
        "film": pinhole()["film"],
    }
    scene = load("path", meter, sky=SKY, a=across(0, theta=20), b=across(1, theta=80))
    assert np.allclose(picture(scene, spp=4), 1 / 8, atol=1e-5)


def glossy_corner(integrator, **more):
    """Light is polarised by one metal, analysed by another, and seen through a filter."""
    ball = {"type": "sphere", "center": [0.2, -0.3, 0.6], "radius": 0.45, "bsdf": ROUGH_METAL}
    side = {
        "type": "rectangle",
        "to_world": pose().look_at([-0.7, 0, 0.5], [1, 0.2, 1], [0, 1, 0]).scale(0.6),
    }
    return corner(integrator, ball=ball, side=side | {"bsdf": {"type": "pplastic", "alpha": 0.3}}, **more)


def test_without_a_polarising_bsdf_the_picture_is_the_unpolarised_one():
    found = picture(corner("path"), spp=16)
    mi.set_variant(f"{BACKEND}_ad_mono")
    assert np.array_equal(found, picture(corner("path"), spp=16))


def test_beside_an_idle_polariser_it_is_too_but_for_rounding():
    found = picture(corner("path", idle=sheet(50, "conductor")), spp=16)
    mi.set_variant(f"{BACKEND}_ad_mono")
    assert np.allclose(found, picture(corner("path", idle=sheet(50, "conductor")), spp=16), rtol=1e-4)


@pytest.mark.parametrize(
    ("integrator", "depth"),
    [({"type": "ptracer", "max_depth": 4}, 4), ({"type": "prb_basic", "max_depth": 4}, 4),
     ({"type": "direct"}, 2), ({"type": "direct", "emitter_samples": 3, "bsdf_samples": 0}, 2)],
)  # fmt: skip
@pytest.mark.many_samples
def test_integrators_agree(integrator, depth):
    """Half of the lamp is behind a polariser, which only paths from the lights and from BSDFs pass."""
    shade = sheet(0, theta=30) | {"to_world": pose().look_at([0, 1.8, 1.8], [0, 0, 0], [0, 1, 0]).scale(1.2)}
    more = {"shade": shade} if depth > 2 else {}
    path = {"type": "path", "max_depth": depth}
    found, expected = (picture(glossy_corner(each, **more), spp=8192) for each in (integrator, path))
    assert found.mean() == pytest.approx(expected.mean(), rel=0.015)


def test_a_medium_dims_polarised_light_and_shadow_rays_pass_filters():
    ink = {"type": "homogeneous", "sigma_t": 1.0, "albedo": 0.0}
    slab = {"type": "cube", "to_world": pose().translate([0, 0, 1]).scale([1, 1, 0.25]), "interior": ink}
    things = {"slab": slab | {"bsdf": {"type": "null"}}, "far": sheet(0.5), "near": sheet(1.5, roll=30)}
    passed = np.cos(np.radians(30)) ** 2 / 2 * np.exp(-0.5)
    assert np.allclose(picture(load("volpath", pinhole(), sky=SKY, **things), spp=1 << 15), passed, rtol=0.02)
    sun = {"type": "directional", "direction": [0, 0, -1], "irradiance": np.pi}
    scene = load("volpath", pinhole([0, -3, 0.2], [0, 0, 1]), sun=sun, floor=sheet(0, "diffuse"), **things)
    assert np.allclose(picture(scene, spp=16), passed / 2, rtol=0.01)


def test_nesting_integrators_keep_the_polarisation():
    things = {"sky": SKY, "a": sheet(0), "b": sheet(1, roll=60)}
    layers = {"type": "aov", "aovs": "d:depth", "s": STOKES, "m": {"type": "moment", "p": {"type": "path"}}}
    scene = load(layers, pinhole(), **things)
    mi.render(scene, spp=2)
    channels = dict(scene.sensors()[0].film().bitmap().split())
    assert np.allclose(channels["s.S2"], np.sin(np.radians(120)) / 8, atol=1e-4)
    assert np.allclose(channels["m"], [1 / 8, 1 / 8, 1 / 8, 1], atol=1e-4)


def test_sample_gives_the_stokes_vector_in_the_first_column():
    scene, sampler = (
        load("path", pinhole(), sky=SKY, a=sheet(0, roll=45)),
        mi.load_dict({"type": "independent"}),
    )
    sampler.seed(0, 1)
    found, _, _ = scene.integrator().sample(scene, sampler, mi.Ray3f([0, 0, 3], [0, 0, -1]))
    assert np.allclose(np.array(found)[..., 0, 0], np.outer([0.5, 0, 0.5, 0], [1, 0, 0, 0]), atol=1e-6)


def test_stokes_needs_a_polarised_variant_and_one_plain_integrator():
    with pytest.raises(RuntimeError, match="cannot be within"):
        mi.load_dict({"type": "stokes", "inner": {"type": "ptracer"}})
    with pytest.raises(RuntimeError, match="needs an integrator"):
        mi.load_dict({"type": "stokes"})
    mi.set_variant(f"{BACKEND}_ad_rgb")
    with pytest.raises(RuntimeError, match="polarized variant"):
        mi.load_dict(STOKES)


# --- Gradients ---


def agree(rig, step, spp, tolerance, slack=0):
    reverse, expected = rig.by_reverse(), rig.by_differences(step, spp)
    assert np.all(abs(expected) > 1e-3) and np.allclose(reverse, expected, rtol=tolerance, atol=slack)
    assert np.allclose(rig.by_forward(), reverse, rtol=1e-3)


@pytest.mark.parametrize("inner", ["prb", "prbvolpath"])
@pytest.mark.many_samples
def test_gradients_match_differences(inner):
    """The plastic is black."""
    more = {"filter": sheet(2, theta=20), "plate": sheet(1.8, "retarder", theta=35, delta=60)}
    scene = glossy_corner({"type": "stokes", "inner": {"type": inner, "max_depth": 5}}, **more)
    mi.traverse(scene).update({"side.bsdf.diffuse_reflectance.value": 0.0})
    rates = {"filter.bsdf.theta": 50, "plate.bsdf.delta": 50, "ball.bsdf.k": 1, "lamp.emitter.radiance": 5}
    rates |= {"side.bsdf.diffuse_reflectance": 1}
    agree(
        Rig(scene, [(f"{name}.value", along(rate)) for name, rate in rates.items()], 1024), 0.02, 1024, 0.08
    )


@pytest.mark.many_samples
def test_gradients_by_geometry_match_differences():
    """A rough metal is seen through a polariser, and lit by a lamp that hides nothing."""
    lamp = {"type": "disk", "to_world": facing([0, 4, 2], scale=1.2), **glow(5.0)}
    wall = {"type": "rectangle", "to_world": pose().scale(1.5), "bsdf": ROUGH_METAL}
    near = sheet(0, theta=30) | {"to_world": pose().translate([0, 0, 2.9]).scale(0.05)}
    scene = load(
        {"type": "stokes", "inner": {"type": "prb", "max_depth": 3}}, wall=wall, lamp=lamp, near=near
    )
    motions = [("wall.to_world", turn(0, 1, 0)), ("wall.to_world", shift(0, 0, 1))]
    motions += [("lamp.to_world", shift(1, 0, 0)), ("near.to_world", turn(0, 0, 1))]
    agree(Rig(scene, motions, 4096), 0.03, 4096, 0.02, slack=0.02)


def test_what_cannot_follow_polarisation_refuses():
    things = {"sky": SKY, "a": sheet(0)}
    with pytest.raises(RuntimeError, match=r"prb_projective.*polarised light.*polarizer"):
        mi.render(load("prb_projective", pinhole(), **things), spp=1)
    smooth = camera(rfilter={"type": "gaussian"})
    for integrator, key, reason in (
        (STOKES, "sensor.to_world", "axis"),
        ("ptracer", "a.to_world", "polarised"),
    ):
        with pytest.raises(RuntimeError, match=f"{key}.*{reason}"):
            Rig(load(integrator, smooth, **things), [(key, turn(0, 0, 1))], 1).by_reverse()


@pytest.mark.parametrize("mode", ["forward", "reverse"])
def test_turning_a_mesh_turns_its_polariser(mode):
    cube = {
        "type": "cube",
        "to_world": pose().translate([0.1, 0.2, 0]).rotate([0, 0, 1], 90),
        "bsdf": {"type": "polarizer"},
    }
    scene = load("path", pinhole(), sky=SKY, near=sheet(2), cube=cube)
    params, degrees = mi.traverse(scene), mi.Float(25)
    dr.enable_grad(degrees)
    corners = dr.unravel(mi.Point3f, params["cube.vertex_positions"])
    params["cube.vertex_positions"] = dr.ravel(mi.Transform4f().rotate([0, 0, 1], degrees) @ corners)
    params.update()
    passed = dr.mean(mi.render(scene, params, spp=4).array)
    (dr.forward if mode == "forward" else dr.backward)(degrees if mode == "forward" else passed)
    assert passed[0] == pytest.approx(np.cos(np.radians(25)) ** 2 / 2, rel=1e-4)
    slope = dr.grad(passed if mode == "forward" else degrees)[0]
    assert slope == pytest.approx(-np.sin(np.radians(50)) / 2 * np.pi / 180, rel=1e-3)


# --- Plugins in Python ---


def test_a_python_bsdf_polarises_and_has_gradients():
    class Filter(mi.BSDF):
        def __init__(self, props):
            super().__init__(props)
            self.m_flags = mi.BSDFFlags.Null | mi.BSDFFlags.FrontSide | mi.BSDFFlags.BackSide
            self.m_components, self.angle = [self.m_flags], dr.opaque(mi.Float, 0.5)

        def traverse(self, callback):
            callback.put("angle", self.angle, mi.ParamFlags.Differentiable)

        def sample(self, ctx, si, sample1, sample2, active):
            bs = mi.BSDFSample3f(-si.wi)
            bs.pdf, bs.eta, bs.sampled_type = 1, 1, mi.BSDFFlags.Null
            return bs, mi.Spectrum(mi.mueller.rotated_element(self.angle, mi.mueller.linear_polarizer()))

        def eval_pdf(self, ctx, si, wo, active):
            return mi.Spectrum(0), mi.Float(0)

    mi.register_bsdf("turned_filter", Filter)
    scene = load("path", pinhole(), sky=SKY, far=sheet(0, "turned_filter"), near=sheet(1))
    params = mi.traverse(scene)
    dr.enable_grad(params["far.bsdf.angle"])
    passed = dr.mean(mi.render(scene, params, spp=4).array)
    dr.backward(passed)
    assert passed[0] == pytest.approx(np.cos(0.5) ** 2 / 2, rel=1e-4)
    assert dr.grad(params["far.bsdf.angle"])[0] == pytest.approx(-np.sin(1) / 2, rel=1e-4)


@pytest.mark.parametrize("colour", ["mono", "spectral"])
def test_a_python_integrator_multiplies_matrices(colour):
    mi.set_variant(f"{BACKEND}_ad_{colour}_polarized")

    class Through(mi.SamplingIntegrator):
        def sample(self, scene, sampler, ray, medium=None, active=True):
            carried = mi.Spectrum(1)
            for _ in range(2):
                si = scene.ray_intersect(ray)
                bs, weight = si.bsdf().sample(mi.BSDFContext(), si, 0.5, [0.5, 0.5])
                carried *= si.to_world_mueller(weight, -bs.wo, si.wi)
                ray = si.spawn_ray(si.to_world(bs.wo))
            return carried * scene.environment().eval(scene.ray_intersect(ray)), mi.Bool(True), []

    mi.register_integrator("through", Through)
    scene = load("through", pinhole(), sky=SKY, far=sheet(0, theta=10), near=sheet(1, roll=50))
    assert np.allclose(picture(scene, spp=4096), 1 / 8, rtol=0.05 if colour == "spectral" else 1e-4)


def test_an_emitter_of_polarised_light_is_refused():
    class Laser(mi.Emitter):
        def __init__(self, props):
            super().__init__(props)
            self.m_flags = mi.EmitterFlags.Infinite

        def eval(self, si, active):
            return mi.Spectrum(self.element())

        def sample_direction(self, it, sample, active):
            return dr.zeros(mi.DirectionSample3f), mi.Spectrum(0)

        def pdf_direction(self, it, ds, active):
            return mi.Float(0)

    mi.register_emitter("laser", Laser)
    Laser.element = staticmethod(mi.mueller.depolarizer)
    assert np.allclose(picture(load("path", pinhole(), laser={"type": "laser"}), spp=1), 1)
    Laser.element = staticmethod(mi.mueller.linear_polarizer)
    with pytest.raises(NotImplementedError, match="unpolarised"):
        mi.render(load("path", pinhole(), laser={"type": "laser"}), spp=1)
