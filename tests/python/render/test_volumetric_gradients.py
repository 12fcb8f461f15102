"""Derivatives of pictures of media, against closed forms and finite differences."""

import numpy as np
import pytest
from backlight import jit as dr
from backlight import render as mi
from media_scenes import cloud, edit, furnace, grid
from transport_scenes import LAMP, WALL, camera, corner, matte, pose, rgb

MEDIUM = "cloud.interior_medium."
DENSITY, ALBEDO = MEDIUM + "sigma_t.data", MEDIUM + "albedo.value.value"


class Knobs:
    """Each adds its amount to every value of one parameter. The score is a weighted mean of the channels."""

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

    def by_forward(self, spp):
        def slope(k):
            amounts = self.attached()
            score = self.score(amounts, spp)
            dr.forward(amounts[k])
            return dr.grad(score)[0]

        return np.array([slope(k) for k in range(len(self.starts))])

    def by_differences(self, spp, step):
        """Central, or for values of zero one-sided and of second order."""

        def at(k, amount):
            return self.score([dr.opaque(mi.Float, amount * (j == k)) for j in range(len(self.starts))], spp)[
                0
            ]

        return np.array([
            (at(k, step) - at(k, -step) if np.any(np.array(start)) else 4 * at(k, step) - at(k, 2 * step) - 3 * at(k, 0))
            / (2 * step)
            for k, start in enumerate(self.starts.values())
        ])  # fmt: skip


@pytest.mark.parametrize(
    "kind, colours", [("homogeneous", "rgb"), ("heterogeneous", "rgb"), ("heterogeneous", "mono")]
)
def test_empty_space_has_the_slope_of_what_it_would_absorb(kind, colours):
    """In a furnace, what a first trace of fog scatters in makes up for all but that. Alpha rises by all of it."""
    mi.set_variant(f"llvm_ad_{colours}")
    even = kind == "homogeneous"
    medium = {
        "type": kind,
        "sigma_t": 0.0 if even else grid(np.zeros((3, 3, 3, 1))),
        "albedo": 0.7,
        "scale": 1.5,
    }
    scene = furnace(medium, "prbvolpath", pixel_format="rgba")
    key, count = MEDIUM + "sigma_t.value.value" if even else DENSITY, 3 if colours == "rgb" else 1
    for weights, slope in [([1 / count] * count + [0], -0.3 * 3), ([0] * count + [1], 3)]:
        knobs = Knobs(scene, [key], weights)
        assert [*knobs.by_reverse(4096), *knobs.by_forward(4096)] == pytest.approx([slope] * 2, abs=0.06)


def test_each_voxel_gets_its_own_share():
    """The transmittance along z is exp(-∫σ), and a voxel's part of that integral is its length."""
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
    others = [MEDIUM + "scale", MEDIUM + "phase_function.g", WALL, LAMP, "veil.bsdf.opacity.value"]
    knobs = Knobs(scene, [DENSITY, ALBEDO, *others])
    expected = knobs.by_differences(16384, 0.12)
    assert np.abs(expected[[0, *([] if zero == DENSITY else [1])]]).min() > 0.02
    for found in knobs.by_reverse(16384), knobs.by_forward(8192):
        assert found == pytest.approx(expected, rel=0.04, abs=0.004)


def test_geometry_is_refused_by_name():
    scene = furnace({"type": "homogeneous"}, "prbvolpath")
    params = mi.traverse(scene)
    dr.enable_grad(params["cloud.vertex_positions"])
    params.update()
    with pytest.raises(NotImplementedError, match=r"cloud\.vertex_positions.*prbvolpath"):
        dr.backward(dr.mean(mi.render(scene, params, spp=1), axis=None))
