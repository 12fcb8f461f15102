"""Pictures and gradients in mono and spectral variants."""

import numpy as np
import pytest
from backlight import jit as dr
from backlight import render as mi
from devices import BACKEND

LUMINANCE = np.array([0.212671, 0.715160, 0.072169])
SIZE = 4


def rgb(*value):
    return {"type": "rgb", "value": list(value)}


def sensor(film=None, **more):
    return {
        "type": "perspective",
        "to_world": mi.ScalarTransform4f().look_at([0, 0, 2], [0, 0, 0], [0, 1, 0]),
        "film": {
            "type": "hdrfilm",
            "width": SIZE,
            "height": SIZE,
            "rfilter": {"type": "box"},
            **(film or {}),
        },
        **more,
    }


def wall(bsdf, radiance=1.0, integrator="path", depth=2, **more):
    """It fills the view, under an even sky."""
    return mi.load_dict(
        {
            "type": "scene",
            "integrator": {"type": integrator, "max_depth": depth},
            "sensor": sensor(),
            "wall": {"type": "rectangle", "bsdf": bsdf},
            "sky": {"type": "constant", "radiance": radiance},
            **more,
        }
    )


def matte(reflectance):
    return {"type": "diffuse", "reflectance": reflectance}


def mean(scene, spp=4096, **options):
    return np.array(mi.render(scene, spp=spp, **options)).mean(axis=(0, 1))


@pytest.fixture
def spectral():
    with mi.variant_context(f"{BACKEND}_ad_spectral"):
        yield


@pytest.mark.parametrize("variant", ["scalar_mono", f"{BACKEND}_ad_mono"])
def test_mono_multiplies_luminances(variant):
    with mi.variant_context(variant):
        scene = wall(matte(rgb(0.8, 0.3, 0.1)), rgb(1, 2, 3))
        assert mean(scene) == pytest.approx([LUMINANCE @ [0.8, 0.3, 0.1] * (LUMINANCE @ [1, 2, 3])], rel=0.01)
        assert type(mi.traverse(scene)["wall.bsdf.reflectance.value"]) is mi.Float


@pytest.mark.parametrize(("integrator", "spp", "error"), [("path", 4096, 0.01), ("ptracer", 65536, 0.03)])
def test_a_colour_in_daylight_looks_like_itself(spectral, integrator, spp, error):
    scene = wall(matte(rgb(0.8, 0.3, 0.1)), integrator=integrator)
    assert mean(scene, spp) == pytest.approx([0.8, 0.3, 0.1], abs=error)


def test_a_coloured_light_on_white_looks_like_itself(spectral):
    assert mean(wall(matte(1.0), rgb(0.5, 4, 9))) == pytest.approx([0.5, 4, 9], abs=0.1)


def test_a_pixels_samples_share_out_the_spectrum(spectral):
    sky = mi.load_dict({"type": "scene", "sensor": sensor(), "sky": {"type": "constant"}})
    errors = {
        spp: np.array(mi.render(sky, integrator=mi.load_dict({"type": "path"}), spp=spp)) - 1
        for spp in (1, 64)
    }
    assert np.std(errors[64]) < np.std(errors[1]) / 24  # independent ones would give an eighth


def test_a_light_and_a_wall_with_no_wavelength_in_common_are_black(spectral):
    short, long = ({"type": "spectrum", "value": [(nm, 1), (nm + 50, 1)]} for nm in (500, 551))
    assert mean(wall(matte(short), short), 64)[1] > 0.1
    assert not mean(wall(matte(short), long), 64).any()


def ramp(first, last):
    return {"type": "regular", "wavelength_min": first, "wavelength_max": last, "values": "0, 1"}


def bands():
    """Those of a film, and each one's integral with a radiance of 0.5 (λ - 400) / 400."""
    ends = {"a": (400, 500), "b": (450, 700), "c": (600, 610), "d": (700, 800)}
    integrals = [0.5 * (b - a) / 2 * ((a + 2 * b) / 3 - 400) / 400 for a, b in ends.values()]
    return {name: ramp(*pair) for name, pair in ends.items()}, integrals


def test_a_specfilm_integrates_each_band(spectral):
    responses, integrals = bands()
    scene = wall(matte(0.5), ramp(400, 800), sensor=sensor({"type": "specfilm", **responses}))
    assert mean(scene) == pytest.approx(integrals, rel=0.015)
    assert [field.name for field in scene.sensors()[0].film().bitmap().struct_()] == list(responses)


def test_a_response_weighs_the_light(spectral):
    scene = wall(matte(0.5), ramp(400, 800), sensor=sensor({"pixel_format": "luminance"}, srf=ramp(500, 600)))
    nm = np.arange(500.5, 600)
    seen = np.array(mi.cie1931_y(mi.Float(nm))) * (nm - 500) / 100 * 0.5 * (nm - 400) / 400
    assert mean(scene) == pytest.approx([seen.sum() * mi.MI_CIE_Y_NORMALIZATION], rel=0.015)


def test_a_response_has_no_gradient_and_says_so(spectral):
    scene = wall(matte(0.5), sensor=sensor({"type": "specfilm", "band": ramp(500, 600)}))
    params = mi.traverse(scene)
    dr.enable_grad(params["sensor.film.band.values"])
    params.update()
    with pytest.raises(RuntimeError, match="spectral response"):
        dr.backward(dr.sum(mi.render(scene, params, spp=1), axis=None))


@pytest.mark.parametrize(
    "more", [{"srf": ramp(500, 600)}, {"film": {"type": "specfilm", "a": ramp(500, 600)}}]
)
def test_responses_need_a_spectral_variant(more):
    with mi.variant_context("scalar_rgb"), pytest.raises(RuntimeError, match="needs a spectral variant"):
        mi.load_dict({"type": "perspective", **more})


def test_colours_of_one_mode_are_refused_in_another():
    with mi.variant_context(f"{BACKEND}_ad_rgb"):
        paint, grey = mi.load_dict(matte(rgb(0.8, 0.3, 0.1))), mi.load_dict(matte(0.5))
    with mi.variant_context(f"{BACKEND}_ad_spectral"):
        with pytest.raises(RuntimeError, match="loaded for rgb colours"):
            wall(paint)
        with pytest.raises(RuntimeError, match="loaded for rgb colours"):
            paint.eval_diffuse_reflectance(mi.SurfaceInteraction3f())
        assert mean(wall(grey)) == pytest.approx([0.5] * 3, abs=0.01)


# --- Plugins in Python ---


def test_a_texture_in_python_sees_the_paths_wavelengths(spectral):
    class Ramp(mi.Texture):
        def __init__(self, props):
            super().__init__(props)
            self.gain = mi.Float(1)
            dr.enable_grad(self.gain)

        def eval(self, si, active=True):
            return self.gain * (si.wavelengths - 360) / 470

        def traverse(self, callback):
            callback.put("gain", self.gain, mi.ParamFlags.Differentiable)

    mi.register_texture("wavelength_ramp", Ramp)
    expected = mean(wall(matte(ramp(360, 830))), 16)
    scene = wall(matte({"type": "wavelength_ramp"}))
    params = mi.traverse(scene)
    image = mi.render(scene, params, spp=16, spp_grad=4096)
    assert np.array(image).mean(axis=(0, 1)) == pytest.approx(expected, rel=1e-4)
    dr.backward(dr.mean(image, axis=None))
    assert dr.grad(params["wall.bsdf.reflectance.gain"])[0] == pytest.approx(
        mean(wall(matte(ramp(360, 830)))).mean(), rel=0.02
    )


def test_the_first_wavelength_alone_covers_the_spectrum_in_each_pixel(spectral):
    class Hero(mi.Texture):
        def eval(self, si, active=True):
            return mi.UnpolarizedSpectrum(dr.select(si.wavelengths[0] < 550, 2, 0), 0, 0, 0)

    mi.register_texture("first_wavelength", Hero)
    short = {"type": "spectrum", "value": [(360, 0.5), (550, 0.5)]}
    image = np.array(mi.render(wall(matte({"type": "first_wavelength"})), spp=4096))
    assert image[..., 2] == pytest.approx(mean(wall(matte(short)))[2], rel=0.1)


@pytest.mark.parametrize("variant", [f"{BACKEND}_ad_mono", f"{BACKEND}_ad_spectral"])
def test_an_integrator_in_python_agrees_with_the_built_in_one(variant):
    with mi.variant_context(variant):

        class Bounce(mi.SamplingIntegrator):
            def sample(self, scene, sampler, ray, medium=None, active=True):
                si = scene.ray_intersect(ray)
                ds, light = scene.sample_emitter_direction(si, sampler.next_2d())
                return light * si.bsdf().eval(mi.BSDFContext(), si, si.to_local(ds.d)), si.is_valid(), []

        films = [{}, {"type": "specfilm", **bands()[0]}] if mi.is_spectral else [{}]
        for film in films:
            scene = wall(matte(rgb(0.8, 0.5, 0.3)), rgb(1, 2, 3), sensor=sensor(film))
            assert mean(scene, integrator=Bounce(mi.Properties())) == pytest.approx(mean(scene), rel=0.04)


def test_a_sensor_in_python_works_unless_it_chooses_wavelengths_its_own_way(spectral):
    class Pinhole(mi.Sensor):
        shift = 0

        def sample_ray(self, time, sample1, sample2, sample3, active=True):
            nm, weight = self.sample_wavelengths(mi.SurfaceInteraction3f(), sample1, active)
            return mi.Ray3f([sample2.x - 0.5, sample2.y - 0.5, 1], [0, 0, -1], time, nm + self.shift), weight

    mi.register_sensor("spectral_pinhole", Pinhole)
    own = {"type": "spectral_pinhole", "film": sensor()["film"]}
    assert mean(wall(matte(rgb(0.8, 0.3, 0.1)), sensor=own)) == pytest.approx([0.8, 0.3, 0.1], abs=0.01)
    Pinhole.shift = 5
    with pytest.raises(NotImplementedError, match="sample_wavelengths"):
        mean(wall(matte(0.5), sensor=own))


# --- Gradients ---


def corner(integrator):
    """Two walls that light each other, with a parameter of each sort that holds a colour."""
    random = np.random.default_rng(1).uniform
    T = mi.ScalarTransform4f
    grid = {"type": "gridvolume", "data": mi.TensorXf(np.float32(random(0.2, 0.8, (2, 2, 2, 3))))}
    picture = {"type": "bitmap", "data": mi.TensorXf(np.float32(random(0.2, 0.8, (2, 2, 3)))), "raw": True}
    tints = {"type": "checkerboard", "color0": rgb(0.7, 0.4, 0.2), "color1": picture}
    others = {
        "type": "checkerboard",
        "color0": {"type": "volume", "volume": grid},
        "color1": {"type": "irregular", "wavelengths": "380, 500, 760", "values": "0.3, 0.6, 0.4"},
    }
    return wall(
        matte(tints),
        integrator=integrator,
        depth=3,
        side={
            "type": "rectangle",
            "to_world": T().translate([0.5, 0, 1]).rotate([0, 1, 0], -90),
            "bsdf": matte(others),
        },
        sky={"type": "envmap", "bitmap": mi.Bitmap(np.float32(random(0.5, 2, (3, 4, 3))))},
        lamp={"type": "point", "position": [-0.5, 0, 1], "intensity": rgb(1, 2, 3)},
        glow={
            "type": "point",
            "position": [0, 1, 1],
            "intensity": {"type": "blackbody", "temperature": 1900},
        },
    )


@pytest.mark.parametrize("variant", [f"{BACKEND}_ad_mono", f"{BACKEND}_ad_spectral"])
def test_gradients_match_finite_differences(variant):
    with mi.variant_context(variant):
        scene = corner("prb")
        params, random = mi.traverse(scene), np.random.default_rng(2).uniform
        keys = [key for key, _ in params if key.endswith((".value", ".values", ".data", ".temperature"))]
        assert len(keys) == (7 if mi.is_spectral else 6)
        start = {key: np.array(params[key]) for key in keys}
        weights = mi.TensorXf(np.float32(random(0, 1, (SIZE, SIZE, 3 if mi.is_spectral else 1))))
        integrator = scene.integrator()

        def put(key, value):
            params[key] = type(params[key])(np.float32(value))
            dr.enable_grad(params[key])
            params.update()

        def loss():
            with dr.suspend_grad():
                return float(np.sum(np.array(mi.render(scene, spp=256, seed=3) * weights), dtype=float))

        for key in keys:
            put(key, start[key])
        integrator.render_backward(scene, params, weights, seed=3, spp=256)
        gradients = {key: np.array(dr.grad(params[key])) for key in keys}
        for key in keys:
            # The sky's texels steer its sampling unless they all grow alike.
            step = start[key] * 0.004 * (1 if key == "sky.data" else random(0.5, 1, start[key].shape))
            ends = []
            for sign in 1, -1, 0:
                put(key, start[key] + sign * step)
                ends.append(loss())
            expected = (ends[0] - ends[1]) / 2
            assert np.sum(gradients[key] * step) == pytest.approx(expected, rel=0.02), key
        for key in keys:
            dr.set_grad(params[key], type(params[key])(np.float32(start[key])))
        tangent = np.array(integrator.render_forward(scene, params, seed=3, spp=256) * weights).sum()
        assert tangent == pytest.approx(sum(np.sum(gradients[key] * start[key]) for key in keys), rel=1e-3)


@pytest.mark.parametrize("grey", [0.0, 1.0])
def test_a_spectral_fit_can_leave_black_and_white_in_any_channel(spectral, grey):
    scene = wall(matte(rgb(grey, grey, grey)), integrator="prb")
    params, key = mi.traverse(scene), "wall.bsdf.reflectance.value"
    dr.enable_grad(params[key])
    params.update()
    dr.backward(dr.mean(mi.render(scene, params, spp=4096)[..., 1], axis=None))
    assert np.array(dr.grad(params[key]))[:, 0] == pytest.approx([0, 1, 0], abs=0.02)


def test_a_meshs_colours_have_gradients_through_their_spectra(spectral):
    mesh = mi.Mesh("triangle", 3, 1)
    params = mi.traverse(mesh)
    params["vertex_positions"], params["faces"] = [-9, -9, 0, 9, -9, 0, 0, 9, 0], [0, 1, 2]
    params.update()
    mesh.add_attribute("vertex_color", 3, [0.8, 0.3, 0.1] * 3)
    mesh.set_bsdf(mi.load_dict(matte({"type": "mesh_attribute", "name": "vertex_color"})))
    scene = wall(matte(0.5), wall=mesh)
    params = mi.traverse(scene)
    dr.enable_grad(params["wall.vertex_color"])
    params.update()
    image = mi.render(scene, params, spp=4096)
    assert np.array(image).mean(axis=(0, 1)) == pytest.approx([0.8, 0.3, 0.1], abs=0.01)
    dr.backward(dr.mean(image[..., 1], axis=None))
    assert np.array(dr.grad(params["wall.vertex_color"])).reshape(3, 3).sum(0) == pytest.approx(
        [0, 1, 0], abs=0.1
    )
