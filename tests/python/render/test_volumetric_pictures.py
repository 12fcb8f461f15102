"""Pictures of media, against closed forms, quadrature in NumPy and the surface integrators."""

import numpy as np
import pytest
from backlight import jit as dr
from backlight import render as mi
from devices import BACKEND
from media_scenes import WHITE, cloud, edit, furnace, grid, straight_on, trilinear
from transport_scenes import corner, load, matte, picture, pose, rgb

TINT = np.array([0.1, 0.6, 1.5])


def mean(scene, spp=1024):
    return picture(scene, spp=spp).mean(axis=(0, 1))


@pytest.mark.parametrize("integrator", ["volpath", "volpathmis", "prbvolpath"])
def test_ink_follows_beer_and_lambert(integrator):
    ink = {"type": "homogeneous", "sigma_t": rgb(*TINT / 2), "scale": 2.0, "albedo": 0.0}
    found = mean(furnace(ink, integrator, pixel_format="rgba"))
    assert found[:3] == pytest.approx(np.exp(-2 * TINT), rel=0.03)
    assert found[3] == pytest.approx(
        1 - np.exp(-2 * TINT).mean() if integrator == "prbvolpath" else 1, rel=0.02
    )


def test_a_sensor_may_be_in_a_medium_and_a_boundary_leads_out_of_it():
    ink = {"type": "homogeneous", "sigma_t": rgb(*TINT), "albedo": 0.0}
    pane = {"type": "rectangle", "bsdf": {"type": "null"}, "exterior": ink}
    scene = load({"type": "volpath", "max_depth": 1}, {**straight_on(), "in": ink}, pane=pane, sky=WHITE)
    assert mean(scene, 1) == pytest.approx(np.exp(-2.99 * TINT), rel=1e-3)  # from the near clip


def test_several_views_start_in_the_medium_that_they_share():
    ink = mi.load_dict({"type": "homogeneous", "sigma_t": rgb(*TINT), "albedo": 0.0})
    pane = {"type": "rectangle", "bsdf": {"type": "null"}, "exterior": ink}
    scene = load({"type": "volpath", "max_depth": 1}, pane=pane, sky=WHITE)
    dry, wet = mi.load_dict(straight_on()), mi.load_dict({**straight_on(), "in": ink})
    batch = {"type": "batch", "view": wet, "film": straight_on()["film"]}
    target = mi.render(scene, sensor=wet)
    for sensor in mi.load_dict({**batch, "in": ink}), mi.ad.RayDataLoader(wet, target, 4).next()[1]:
        assert picture(scene, sensor=sensor)[0, 0] == pytest.approx(np.exp(-2.99 * TINT), rel=1e-3)
    with pytest.raises(NotImplementedError, match="give it that of its sensors"):
        mi.load_dict(batch)
    with pytest.raises(ValueError, match="sensor 1 is not in that of the first"):
        mi.ad.RayDataLoader([wet, dry], [target] * 2, 4)


def test_rays_from_python_start_in_the_medium_that_they_are_given():
    scene = furnace(
        {"type": "homogeneous", "sigma_t": rgb(*TINT), "albedo": 0.0}, {"type": "volpath", "max_depth": 1}
    )
    sampler = mi.load_dict({"type": "independent"})
    sampler.seed(0, 2)
    ray = mi.Ray3f(mi.Point3f(0.1, 0.2, [0, 0.5]), mi.Vector3f(0, 0, 1))
    radiance, _, _ = scene.integrator().sample(scene, sampler, ray, scene.shapes()[0].interior_medium())
    assert np.array(radiance) == pytest.approx(np.exp(-np.outer(TINT, [1, 0.5])), rel=1e-3)


@pytest.mark.parametrize("depth", [1, 2], ids=["ratio", "delta"])
@pytest.mark.many_samples
def test_transmittance_through_a_turned_grid_is_that_of_quadrature(depth):
    """A few dense clumps in empty space make for many small majorants. The grid clamps out to its box."""
    rng = np.random.default_rng(1)
    voxels = 30 * rng.random((13, 22, 17, 3)) * (rng.random((13, 22, 17, 1)) < 0.03)
    placement = pose().rotate([2 / 7, 3 / 7, 6 / 7], 25).translate(-0.7).scale([1.4, 1.5, 1.3])
    smoke = {"type": "heterogeneous", "sigma_t": grid(voxels, placement), "albedo": 0.0}
    meter = straight_on(width=1, height=1)
    scene = load({"type": "volpath", "max_depth": depth}, meter, cloud=cloud(smoke, 2), sky=WHITE)
    matrix = np.array(placement.matrix)
    corners = np.array([*np.ndindex(2, 2, 2)]) @ matrix[:3, :3].T + matrix[:3, 3]
    for way in [np.array([1.0, 0, 0]), *rng.normal(size=(7, 3))]:
        way, middle = way / np.linalg.norm(way), rng.uniform(-0.4, 0.4, 3)
        edit(
            scene, sensor__to_world=pose().look_at(middle - 5 * way, middle, [0, 1, 0]).scale([1e-4, 1e-4, 1])
        )
        points = middle + np.linspace(-3, 3, 20000)[:, None] * way
        points = points[np.all((points > corners.min(0)) & (points < corners.max(0)), axis=1)]
        local = (points - matrix[:3, 3]) @ np.linalg.inv(matrix[:3, :3]).T
        expected = np.exp(-trilinear(voxels, local).sum(0) * 6 / 20000)
        assert mean(scene, 16384) == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("colours", ["rgb", "mono", "spectral"])
@pytest.mark.many_samples
def test_a_white_cloud_vanishes_in_a_furnace(colours):
    mi.set_variant(f"{BACKEND}_ad_{colours}")
    voxels = np.random.default_rng(2).random((5, 4, 3, 3)) * TINT * 3
    smoke = {
        "type": "heterogeneous",
        "sigma_t": grid(voxels),
        "albedo": 1.0,
        "phase": {"type": "hg", "g": 0.5},
    }
    scene = furnace(smoke, {"type": "volpath", "rr_depth": 100})
    assert mean(scene) == pytest.approx(1, abs=0.03)
    edit(scene, albedo__value__value=0.5)
    assert np.all(mean(scene) < 0.97)


@pytest.mark.many_samples
def test_an_even_grid_is_a_homogeneous_medium_with_or_without_samples_of_the_lights():
    fog = {"albedo": rgb(0.9, 0.7, 0.8), "scale": 2.0}
    media = [
        {"type": "homogeneous", "sigma_t": rgb(*TINT), **fog},
        {"type": "homogeneous", "sigma_t": rgb(*TINT), "sample_emitters": False, **fog},
        {"type": "heterogeneous", "sigma_t": grid(np.tile(TINT, (2, 2, 2, 1))), **fog},
    ]
    first, *others = (mean(corner("volpath", cloud=cloud(medium, 0.7)), 4096) for medium in media)
    assert np.array(others) == pytest.approx(np.array([first, first]), rel=0.03)


def test_single_scattering_of_a_beam_has_its_closed_form():
    """Light and view both run along z, so the light at depth t has come t and goes t back."""
    sun = {"type": "directional", "direction": [0, 0, -1], "irradiance": 1.0}
    fog = {"type": "homogeneous", "sigma_t": rgb(*TINT), "albedo": 0.8}
    scene = load({"type": "volpath", "max_depth": 2}, straight_on(), cloud=cloud(fog), sun=sun)
    assert mean(scene) == pytest.approx(0.8 / (8 * np.pi) * (1 - np.exp(-4 * TINT)), rel=0.03)


@pytest.mark.many_samples
def test_without_media_it_is_path_but_sees_lights_through_masks():
    """Enough boxes for a tree."""
    veil = {"type": "mask", "opacity": 0.4, "inner": matte(0.5, 0.5, 0.5)}
    things = {
        f"box{k}": {
            "type": "cube",
            "to_world": pose().translate([k / 5 - 1, 0.4, 0.8]).scale(0.09),
            "bsdf": veil,
        }
        for k in range(9)
    }
    assert mean(corner("volpath", **things)) == pytest.approx(mean(corner("path", **things), 4096), rel=0.015)


def test_hidden_lights_still_shine():
    fog = {"type": "homogeneous", "sigma_t": 0.5, "albedo": 1.0}
    scene = furnace(fog, {"type": "volpath", "hide_emitters": True})
    assert mean(scene) == pytest.approx(1 - np.exp(-1), rel=0.02)


def test_other_integrators_ignore_media_and_say_so_once(capfd):
    scene = furnace({"type": "homogeneous", "albedo": 0.0}, "path")
    assert mean(scene, 1) == pytest.approx(1) and mean(scene, 1) == pytest.approx(1)
    assert "".join(capfd.readouterr()).count("ignores the scene's media") == 1


def test_neither_a_grids_size_nor_its_values_compile():
    scene = furnace({"type": "heterogeneous", "sigma_t": grid(np.ones((2, 2, 2, 1))), "albedo": 0.0})
    mean(scene, 1)
    with dr.scoped_set_flag(dr.JitFlag.KernelHistory):
        for size, density in [((1, 1, 1, 1), 0.0), ((40, 33, 50, 1), 0.5)]:
            edit(scene, sigma_t__data=np.full(size, density))
            assert mean(scene) == pytest.approx(np.exp(-2 * density), rel=0.03)
        assert all(kernel["cache_hit"] for kernel in dr.kernel_history())


def test_every_medium_of_a_grid_bounds_it_again_when_it_changes():
    """The old majorants are zero, so with them rays would meet nothing."""
    voxels = mi.load_dict(grid(np.zeros((2, 2, 2, 1))))
    smoke = {"type": "heterogeneous", "sigma_t": voxels, "albedo": 0.0}
    scenes = {scale: furnace({**smoke, "scale": scale}) for scale in (0.5, 1.0)}
    assert all(mean(scene, 1) == pytest.approx(1) for scene in scenes.values())
    edit(voxels, data=np.full((9, 9, 9, 1), 0.5))
    for scale, scene in scenes.items():
        assert mean(scene) == pytest.approx(np.exp(-scale), rel=0.03)


@pytest.mark.parametrize(
    "description, words",
    [
        ({"type": "homogeneous", "sigma_t": [1, 2]}, 'cannot vary; use "heterogeneous"'),
        ({"type": "heterogeneous", "albedo": [[1] * 6]}, '"albedo" has 1 or 3 channels, not 6'),
        ({"type": "homogeneous", "a": {"type": "hg"}, "b": {"type": "hg"}}, "only one phase function"),
        ({"type": "cube", "inside": {"type": "homogeneous"}}, '"interior" or "exterior"'),
        ({"type": "cube", "interior": {"type": "diffuse"}}, "must be <medium>"),
        ({"type": "point", "a": {"type": "homogeneous"}, "b": {"type": "homogeneous"}}, "only one medium"),
    ],
)
def test_a_bad_medium_says_why(description, words):
    """A list is a row of voxels."""
    rows = {k: grid(np.reshape(v, (1, 1, len(v), -1))) for k, v in description.items() if isinstance(v, list)}
    with pytest.raises(RuntimeError, match=words):
        mi.load_dict(description | rows)
