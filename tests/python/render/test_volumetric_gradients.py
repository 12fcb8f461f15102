"""Derivatives of pictures of media, against closed forms and finite differences."""

from pathlib import Path

import numpy as np
import pytest
from backlight import jit as dr
from backlight import render as mi
from devices import BACKEND
from media_scenes import WHITE, cloud, edit, furnace, grid
from transport_scenes import LAMP, WALL, camera, corner, load, matte, pose, rgb

MEDIUM = "cloud.interior_medium."
DENSITY, ALBEDO = MEDIUM + "sigma_t.data", MEDIUM + "albedo.value.value"


class Knobs:
    """Each adds its amount to every value of one parameter. The score is a weighted sum of the channels.

    The ways that cost a pass for each knob turn only the first `count`.
    """

    def __init__(self, scene, keys, weights=(1.0, 0.6, 0.3)):
        self.scene, self.params, self.weights = scene, mi.traverse(scene), np.float32(weights)
        self.starts = {key: dr.copy(self.params[key]) for key in keys}

    def score(self, amounts, spp):
        for (key, start), amount in zip(self.starts.items(), amounts, strict=True):
            self.params[key] = start + amount
        self.params.update()
        image = mi.render(self.scene, self.params, spp=1 if dr.grad_enabled(amounts) else spp, spp_grad=spp)
        return dr.mean(image * mi.TensorXf(self.weights), axis=None).array * len(self.weights)

    def attached(self):
        amounts = [dr.opaque(mi.Float, 0) for _ in self.starts]
        dr.enable_grad(amounts)
        return amounts

    def by_reverse(self, spp):
        amounts = self.attached()
        dr.backward(self.score(amounts, spp))
        return np.array([dr.grad(amount)[0] for amount in amounts])

    def by_forward(self, spp, count=1):
        def slope(k):
            amounts = self.attached()
            score = self.score(amounts, spp)
            dr.forward(amounts[k])
            return dr.grad(score)[0]

        return np.array([slope(k) for k in range(count)])

    def by_differences(self, spp, step, count):
        """Central, or for values of zero one-sided and of second order."""

        def at(k, amount):
            return self.score([dr.opaque(mi.Float, amount * (j == k)) for j in range(len(self.starts))], spp)[
                0
            ]

        def slope(k, start):
            if np.any(np.array(start)):
                return (at(k, step) - at(k, -step)) / (2 * step)
            return (4 * at(k, step) - at(k, 2 * step) - 3 * at(k, 0)) / (2 * step)

        return np.array([slope(k, start) for k, start in enumerate([*self.starts.values()][:count])])


@pytest.mark.parametrize(
    "kind, colours", [("homogeneous", "rgb"), ("heterogeneous", "rgb"), ("heterogeneous", "mono")]
)
@pytest.mark.many_samples
def test_empty_space_has_the_slope_of_what_it_would_absorb(kind, colours):
    """In a furnace, what fog scatters in makes up for what it scatters out. Alpha counts both losses."""
    mi.set_variant(f"{BACKEND}_ad_{colours}")
    even = kind == "homogeneous"
    medium = {
        "type": kind,
        "sigma_t": 0.0 if even else grid(np.zeros((3, 3, 3, 1))),
        "albedo": 0.7,
        "scale": 1.5,
    }
    scene = furnace(medium, "prbvolpath", pixel_format="rgba")
    key = MEDIUM + "sigma_t.value.value" if even else DENSITY
    cases = [([1 / 3] * 3 + [0], -0.3 * 3), ([0, 0, 0, 1], 3)] if colours == "rgb" else [([1], -0.3 * 3)]
    for weights, slope in cases:
        knobs = Knobs(scene, [key], weights)
        assert [*knobs.by_reverse(4096), *knobs.by_forward(4096)] == pytest.approx([slope] * 2, abs=0.06)


@pytest.mark.many_samples
def test_each_voxel_gets_its_own_share():
    """The transmittance along z falls with each voxel's density times its length."""
    scene = furnace(
        {"type": "heterogeneous", "sigma_t": grid(np.zeros((1, 1, 1, 1))), "albedo": 0.0}, "prbvolpath"
    )
    layers = np.array([0, 0, 0, 2, 0, 0.5, 0, 0])
    params = edit(scene, sigma_t__data=layers.reshape(8, 1, 1, 1))
    dr.enable_grad(params[DENSITY])
    params.update()
    dr.backward(dr.mean(mi.render(scene, params, spp=1, spp_grad=2048), axis=None))
    expected = -np.exp(-layers.sum() / 4) / 4
    assert np.array(dr.grad(params[DENSITY])).ravel() == pytest.approx([expected] * 8, rel=0.04)


@pytest.mark.parametrize("zero", [None, DENSITY, ALBEDO])
@pytest.mark.many_samples
def test_both_modes_give_the_slopes_of_a_smoky_room(zero):
    """The lamp shines through a veil and two clouds, so shadow rays cross several of each."""
    voxels = np.random.default_rng(3).uniform(0.3, 1, (3, 3, 3, 3)) * [0.5, 1, 1.5]
    smoke = {"type": "heterogeneous", "sigma_t": grid(voxels), "albedo": rgb(0.8, 0.6, 0.7)}
    smoke |= {"id": "smoke", "phase": {"type": "hg", "g": 0.3}}
    veil = {"type": "mask", "opacity": 0.4, "inner": matte(0.5, 0.5, 0.5)}
    scene = corner(
        {"type": "prbvolpath", "max_depth": 4},
        camera(width=4, height=4),
        cloud={**cloud(smoke), "to_world": pose().translate([0, 0, 0.35]).scale([0.9, 0.9, 0.3])},
        puff={
            **cloud({"type": "ref", "id": "smoke"}),
            "to_world": pose().translate([0, 0.6, 0.85]).scale([0.9, 0.3, 0.15]),
        },
        veil={
            "type": "rectangle",
            "to_world": pose().look_at([0, 1.5, 1.5], [0, 0, 0], [0, 1, 0]),
            "bsdf": veil,
        },
    )
    if zero:
        edit(scene, **{zero: np.zeros((3, 3, 3, 3)) if zero == DENSITY else 0})
    others = [WALL, MEDIUM + "scale", MEDIUM + "phase_function.g", LAMP, "veil.bsdf.opacity.value"]
    knobs = Knobs(scene, [DENSITY, ALBEDO, *others])
    count = 3 if zero else 7
    expected = knobs.by_differences(16384, 0.12, count)
    for found in knobs.by_reverse(16384)[:count], knobs.by_forward(8192, count):
        assert found == pytest.approx(expected, rel=0.03, abs=0.001)


@pytest.mark.many_samples
def test_flakes_have_the_slope_of_both_their_area_and_their_normals():
    """The sun is to one side, and most of its light that is seen has scattered more than once."""
    flakes = {"type": "sggx", "S": grid(np.reshape([0.9, 0.3, 0.5, 0.1, 0, 0.05], (1, 1, 1, 6)))}
    fog = {"type": "homogeneous", "scale": 2.6, "albedo": 0.9, "phase": flakes}
    sun = {"type": "directional", "direction": [-1, -1, -0.5], "irradiance": 8.0}
    scene = load("prbvolpath", camera(width=4, height=4), cloud=cloud(fog), sun=sun)
    knobs = Knobs(scene, [MEDIUM + "phase_function.S.data"])
    assert knobs.by_reverse(8192) == pytest.approx(knobs.by_differences(32768, 0.04, 1), rel=0.06)


@pytest.mark.many_samples
def test_a_camera_that_moves_sees_the_density_change():
    smoke = {"type": "heterogeneous", "sigma_t": grid(np.reshape([0, 0.3, 2], (1, 1, 3, 1))), "albedo": 0.2}
    scene = load("prbvolpath", camera(rfilter={"type": "tent"}), cloud=cloud(smoke), sky=WHITE)
    params = mi.traverse(scene)
    start = mi.Transform4f(params["sensor.to_world"])

    def score(shift):
        params["sensor.to_world"] = mi.Transform4f().translate([shift, 0, 0]) @ start
        params.update()
        return dr.mean(mi.render(scene, params, spp=4096), axis=None).array

    expected = (score(mi.Float(0.05))[0] - score(mi.Float(-0.05))[0]) / 0.1
    shift = dr.opaque(mi.Float, 0)
    dr.enable_grad(shift)
    dr.backward(score(shift))
    assert expected < -0.3 and dr.grad(shift)[0] == pytest.approx(expected, rel=0.08)


def test_geometry_is_refused_by_name():
    scene = furnace({"type": "homogeneous"}, "prbvolpath")
    params = mi.traverse(scene)
    dr.enable_grad(params["cloud.vertex_positions"])
    params.update()
    with pytest.raises(NotImplementedError, match=r"cloud\.vertex_positions.*prbvolpath"):
        dr.backward(dr.mean(mi.render(scene, params, spp=1), axis=None))


def test_pictures_and_replay_are_cut_into_wavefronts(run_script, tmp_path, monkeypatch):
    """A loop of another shape would still be right, only slower."""
    monkeypatch.setenv("BACKLIGHT_DUMP", "cut")
    monkeypatch.setenv("BACKLIGHT_DUMP_DIR", str(tmp_path))
    run_script("""
        from backlight import jit as dr, render as mi
        mi.set_variant("llvm_ad_rgb")
        fog = {"type": "perspective", "film": {"type": "hdrfilm", "width": 2, "height": 2}}
        fog["in"] = {"type": "homogeneous"}
        things = {"fog": fog, "ball": {"type": "sphere"}, "bulb": {"type": "point"}}
        scene = mi.load_dict({"type": "scene", "integrator": {"type": "volpath"}, **things})
        params = mi.traverse(scene)
        dr.enable_grad(params["fog.medium.scale"])
        params.update()
        dr.backward(mi.render(scene, params))
    """)
    assert {"render.resume0.cut.txt", "render_backward.resume0.cut.txt"} <= {
        f.name for f in tmp_path.iterdir()
    }


@pytest.mark.cpu_only
def test_the_example_recovers_its_smoke(run_script, tmp_path):
    words = run_script(
        (Path(__file__).parents[3] / "examples/render/fit_smoke.py").read_text()
    ).stdout.split()
    assert float(words[-1]) < float(words[-3]) / 10
    assert np.array(mi.Bitmap(str(tmp_path / "fit_smoke.png"))).std() > 10
