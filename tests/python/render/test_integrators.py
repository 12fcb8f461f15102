"""The built-in integrators, against closed forms, each other and finite differences."""

import numpy as np
import pytest
from backlight import jit as dr
from backlight import render as mi
from devices import BACKEND
from transport_scenes import LAMP, WALL, Knob, camera, corner, load, matte, picture, plugins_of, pose, rgb

SETTINGS = {
    "aov": {"aovs": "paint:albedo,far:depth", "inner": {"type": "prb", "max_depth": 3}},
    "moment": {"inner": {"type": "prb", "max_depth": 3}},
    "direct": {"emitter_samples": 2, "bsdf_samples": 3},
    "depth": {},
    "stokes": {"inner": {"type": "path", "max_depth": 3}},
}
TO_XYZ = np.array(
    [[0.412453, 0.357580, 0.180423], [0.212671, 0.715160, 0.072169], [0.019334, 0.119193, 0.950227]]
)
SKY = {"type": "constant", "radiance": rgb(1, 2, 3)}


def described(name):
    return {"type": name, **SETTINGS.get(name, {"max_depth": 3})}


def card(bsdf=None, **more):
    return {"type": "rectangle", "to_world": pose().scale(1.5), "bsdf": bsdf or matte(0.8, 0.5, 0.2), **more}


@pytest.mark.parametrize("name", plugins_of("integrator"))
def test_both_modes_give_the_slope_of_the_picture(name):
    """With one seed and no roulette all three see the same paths. The wall's black channel counts too."""
    mi.set_variant(f"{BACKEND}_ad_rgb_polarized" if name == "stokes" else f"{BACKEND}_ad_rgb")
    scene = corner(described(name), colour=(0.7, 0.0, 0.3))
    knob = Knob(scene, WALL, spp=16)
    reverse, forward = knob.by_reverse(), knob.by_forward()
    assert (reverse > 1) == (name != "depth")
    assert reverse == pytest.approx(knob.by_differences(), rel=2e-3)
    assert forward == pytest.approx(reverse, rel=1e-4)


@pytest.mark.parametrize("key", [WALL, LAMP])
def test_replay_is_right_where_few_vertices_of_a_long_path_need_a_gradient(key):
    """Forward mode replays nothing. The boxes make a tree, and add plain vertices."""
    crowd = {
        f"box{k}": {
            "type": "cube",
            "to_world": pose().translate([k / 4 - 1, k % 3 / 2 - 0.6, 0.5]).scale(0.2),
        }
        for k in range(9)
    }
    knob = Knob(corner({"type": "prb", "max_depth": 12, "rr_depth": 3}, **crowd), key, spp=64)
    forward = knob.by_forward()
    assert forward > 1 and knob.by_reverse() == pytest.approx(forward, rel=1e-4)


@pytest.mark.parametrize("name", ["direct", "ptracer"])
def test_a_lamp_that_is_off_has_a_slope_in_a_scene_with_a_tree(name):
    """Their reverse mode keeps a tape, and so walks the tree by itself."""
    crowd = {
        f"box{k}": {"type": "cube", "to_world": pose().translate([k / 5 - 1, 0, 1]).scale(0.05)}
        for k in range(9)
    }
    scene = corner(described(name), camera(rfilter={"type": "tent"}), **crowd)
    params = mi.traverse(scene)
    params[LAMP] = 0
    params.update()
    knob = Knob(scene, LAMP, spp=16)
    slope = knob.by_differences()
    assert slope > 1
    assert [knob.by_reverse(), knob.by_forward()] == pytest.approx([slope] * 2, rel=1e-3)


@pytest.mark.parametrize(
    "integrator",
    [
        "prb_basic",
        "ptracer",
        "direct",
        {"type": "direct", "shading_samples": 3},
        {"type": "direct", "emitter_samples": 0, "bsdf_samples": 2},
        {"type": "direct", "emitter_samples": 2, "bsdf_samples": 0},
    ],
)
def test_a_card_under_an_even_sky_has_its_albedo(integrator):
    found = picture(load(integrator, card=card(), sky=SKY), spp=20000 if integrator == "ptracer" else 2000)
    assert found.mean(axis=(0, 1)) == pytest.approx([0.8, 1.0, 0.6], rel=0.02)


@pytest.mark.many_samples
def test_ptracer_sees_what_path_sees_through_a_crop_and_negative_lobes():
    film = {
        "width": 12,
        "height": 12,
        "crop_offset_x": 3,
        "crop_offset_y": 5,
        "crop_width": 6,
        "crop_height": 7,
    }
    sensor = {**camera(**film, rfilter={"type": "lanczos"}, sample_border=True), "fov": 60}
    scene = corner("path", sensor)
    expected = picture(scene, spp=1000)
    found = picture(scene, spp=4000, integrator=mi.load_dict({"type": "ptracer"}))
    assert found.shape == (7, 6, 3)
    assert np.abs(found - expected).mean() < 0.03 * expected.mean()


def test_ptracer_has_the_same_bits_at_any_thread_count():
    scene, before = corner(described("ptracer"), camera(width=40, height=20)), dr.thread_count()
    try:
        pictures = [dr.set_thread_count(threads) or picture(scene, spp=70) for threads in (1, 3)]
    finally:
        dr.set_thread_count(before)
    assert pictures[0].any() and np.array_equal(*pictures)


def test_depth_is_the_distance_from_the_near_plane():
    scene = load("depth", {**camera(), "fov": 0.1, "near_clip": 0.5}, card=card())
    assert np.allclose(picture(scene), 2.5)


def test_each_aov_of_a_card():
    types = ["albedo", "depth", "position", "uv", "geo_normal", "sh_normal", "dp_du", "dp_dv"]
    types += ["duv_dx", "duv_dy", "prim_index", "shape_index"]
    integrator = {"type": "aov", "aovs": ",".join(f"{name}:{name}" for name in types)}
    sensor = {**camera("stratified"), "type": "orthographic", "near_clip": 1.0}
    del sensor["fov"]
    sensor["sampler"]["jitter"] = False
    scene = load(integrator, sensor, hidden={"type": "sphere", "center": [0, 0, -5]}, card=card())
    image, names = picture(scene, spp=4), scene.integrator().aov_names()
    assert image.shape[2] == len(names) == 27
    found = {name: image[0, 0, [each.startswith(name + ".") for each in names]] for name in types}
    x, step = 5 / 6, 1 / 3 / 2 / 3  # a pixel, over the root of the samples, over the card's side
    expected = {
        "albedo": [0.8, 0.5, 0.2],
        "depth": [2],
        "position": [-x, x, 0],
        "uv": [0.5 - x / 3, 0.5 + x / 3],
        "geo_normal": [0, 0, 1],
        "sh_normal": [0, 0, 1],
        "dp_du": [3, 0, 0],
        "dp_dv": [0, 3, 0],
        "duv_dx": [step, 0],
        "duv_dy": [0, -step],
        "shape_index": [1 + [shape.id() for shape in scene.shapes()].index("card")],
    }
    for name, values in expected.items():
        assert found[name] == pytest.approx(values, abs=1e-5), name
    assert set(np.round(image[..., names.index("prim_index.I")]).ravel()) == {0, 1}


def test_aov_lists_the_pictures_of_its_integrators_first_and_the_film_has_their_alpha():
    first, second = mi.load_dict(described("prb")), mi.load_dict(described("moment"))
    aov = mi.load_dict({"type": "aov", "aovs": "d:depth", "a": first, "b": second})
    moments = [f"b.{power}inner.{axis}" for power in ("", "m2_") for axis in "XYZ"]
    assert aov.aov_names() == [*(f"{name}.{c}" for name in "ab" for c in "RGBA"), *moments, "d.T"]
    scene = corner("path")
    a, b = picture(scene, integrator=first), picture(scene, integrator=second)
    both = picture(scene, integrator=aov)
    assert both.shape[2] == 3 + 9 + 1
    assert np.allclose(both[..., :12], np.dstack([a, b]))
    one = np.ones_like(a[..., :1])
    assert np.allclose(
        scene.sensors()[0].film().develop(), np.dstack([a, a, one, b[..., :3], one, both[..., 6:]])
    )


def test_moment_of_one_sample_is_its_square_for_each_integrator():
    image = picture(corner({"type": "moment", "a": described("prb"), "b": {"type": "depth"}}), spp=1)
    assert np.allclose(image[..., 3:6], image[..., :3] @ TO_XYZ.T, atol=1e-6)
    assert (image[..., 7] > 2.9).all()
    assert np.allclose(image[..., 9:], image[..., 3:9] ** 2)


def veil():
    return card({"type": "mask", "opacity": 0.25, "bsdf": matte(0, 0, 0)})


@pytest.mark.parametrize(
    ("integrator", "hide", "expected"),
    [
        ("path", False, [0.75, 1]),
        ("path", True, [0, 0.25]),
        ("prb", True, [0.75, 1]),
        ("direct", True, [0.75, 1]),
    ],
)
def test_only_path_looks_through_a_veil_for_alpha_and_for_hiding(integrator, hide, expected):
    scene = load(
        {"type": integrator, "hide_emitters": hide}, camera(pixel_format="rgba"), veil=veil(), sky=SKY
    )
    assert picture(scene, spp=400).mean(axis=(0, 1))[[0, 3]] == pytest.approx(expected, abs=0.02)


def test_alpha_has_the_slope_of_the_opacity():
    scene = load("path", camera(pixel_format="rgba"), veil=veil())
    knob = Knob(scene, "veil.bsdf.opacity.value", direction=1.0, spp=400)
    reverse = knob.by_reverse()
    assert reverse == pytest.approx(36, rel=0.1)
    assert knob.by_forward() == pytest.approx(reverse, rel=1e-4)


def test_direct_looks_through_hidden_lamps():
    lamp = {
        "type": "rectangle",
        "to_world": pose().translate([0, 0, 2.9]).scale(0.05),
        "glow": {"type": "area"},
    }
    scene = load({"type": "direct", "hide_emitters": True}, card=card(), sky=SKY, lamp=lamp)
    assert picture(scene, spp=500).mean(axis=(0, 1)) == pytest.approx([0.8, 1.0, 0.6], rel=0.03)


def rays_at_card(count):
    sampler = mi.load_dict({"type": "independent"})
    sampler.seed(0, count)
    return sampler, mi.Ray3f(mi.Point3f(dr.linspace(mi.Float, -1, 1, count), 0, 2), mi.Vector3f(0, 0, -1))


def test_sample_on_arrays_has_a_slope_at_black():
    scene = load("path", card=card(matte(0, 0.5, 0.5)), sky=SKY)
    params, key = mi.traverse(scene), "card.bsdf.reflectance.value"
    dr.enable_grad(params[key])
    params.update()
    radiance, valid, aovs = scene.integrator().sample(scene, *rays_at_card(20000))
    assert dr.all(valid) and aovs == []
    assert np.array(radiance).mean(axis=1) == pytest.approx([0, 1, 1.5], rel=0.02)
    dr.backward(dr.sum(radiance, axis=None) / 20000)
    assert np.ravel(dr.grad(params[key])) == pytest.approx([1, 2, 3], rel=0.02)


def test_sample_of_prb_takes_a_mode():
    scene = load("prb", card=card(), sky=SKY)
    params, key = mi.traverse(scene), "sky.radiance.value"
    dr.enable_grad(params[key])
    params.update()
    sampler, ray = rays_at_card(20000)
    with dr.suspend_grad():
        given = {"scene": scene, "ray": ray, "active": True, "depth": mi.UInt32(0)}
        *_, state = scene.integrator().sample(dr.ADMode.Primal, sampler=sampler.clone(), δL=None, **given)
        scene.integrator().sample(
            mode=dr.ADMode.Backward, sampler=sampler, δL=1 / 20000, state_in=state, **given
        )
    assert np.ravel(dr.grad(params[key])) == pytest.approx([0.8, 0.5, 0.2], rel=0.02)


def test_sample_of_aov_has_its_members_values(variant):
    scene = load({"type": "aov", "aovs": "n:sh_normal", "far": {"type": "depth"}}, card=card())
    sampler = scene.sensors()[0].sampler()
    sampler.seed(0, 1)
    radiance, _, aovs = scene.integrator().sample(scene, sampler, mi.Ray3f([0, 0, 2], [0, 0, -1]))
    assert np.allclose(radiance, 2) and np.allclose(np.ravel(aovs), [2, 2, 2, 1, 0, 0, 1])


def test_settings_are_attributes():
    path = mi.load_dict({"type": "path", "max_depth": 7, "hide_emitters": True})
    assert (path.max_depth, path.rr_depth, path.hide_emitters) == (7, 5, True)
    assert isinstance(path, mi.MonteCarloIntegrator)
    assert isinstance(mi.load_dict({"type": "ptracer"}), mi.AdjointIntegrator)
    path.max_depth = 1
    assert not picture(corner("path"), integrator=path).any()


@pytest.mark.parametrize(
    ("description", "words"),
    [
        ({"type": "direct", "shading_samples": 1, "bsdf_samples": 1}, "not both"),
        ({"type": "direct", "shading_samples": 0}, "at least one"),
        ({"type": "aov", "aovs": "x:colour"}, "colour"),
        ({"type": "aov", "aovs": "depth"}, "name:type"),
        ({"type": "moment", "inner": {"type": "ptracer"}}, "ptracer"),
        ({"type": "volprim_rf_basic"}, "volprim_rf_basic"),
        ({"type": "volprim_rf_basic"}, "volprim_rf_basic"),
    ],
)
def test_mistakes_are_named(description, words):
    with pytest.raises(RuntimeError, match=words):
        mi.load_dict(description)


def test_ptracer_refuses_a_sensor_that_it_cannot_reach():
    scene = corner("ptracer", {"type": "radiancemeter", "film": {"type": "hdrfilm", "width": 1, "height": 1}})
    with pytest.raises(RuntimeError, match="radiancemeter"):
        mi.render(scene)
