"""The shadow and indirect edge term. The camera sees only a floor, so no silhouette adds to these."""

import subprocess
import sys

import numpy as np
import pytest
from backlight import jit as dr
from backlight import render as mi
from devices import BACKEND
from transport_scenes import camera, load, matte, pose, rgb

ALBEDO = 0.5
TILTED = pose().translate([0.1, 2, 0]).rotate(np.array([1, 2, 3]) / 14**0.5, 40)
BULB = {"type": "point", "position": [0.3, 4, 0.2], "intensity": rgb(20, 15, 10)}
SUN = {"type": "directional", "direction": [-0.1, -1, -0.15]}
CUBE = {"type": "cube", "to_world": TILTED.scale(0.3)}


def panel(size=0.4):
    place = pose().look_at([0.3, 4, 0.2], [0, 0, 0], [0, 0, 1]).scale(size)
    return {"type": "rectangle", "to_world": place, "emitter": {"type": "area", "radiance": 4 / size**2}}


def floor(**more):
    place = pose().rotate([1, 0, 0], -90).scale(6)
    return {"type": "rectangle", "to_world": place, "bsdf": matte(*[ALBEDO] * 3), **more}


def stage(integrator="direct_projective", sensor=None, **things):
    view = pose().look_at([0, 1.2, 0.4], [0, 0, 0], [0, 0, -1])
    sensor = sensor or {**camera(width=8, height=8), "fov": 100, "to_world": view}
    return load(integrator, sensor, **{"floor": floor(), **things})


def from_above(width):
    """It sees a square of the floor with that area."""
    view = pose().look_at([0, 1, 0], [0, 0, 0], [0, 0, -1]).scale([width / 2, width / 2, 1])
    return {"type": "orthographic", "to_world": view, "film": camera(width=8, height=8)["film"]}


def swell(amount):
    """About the casters' place, with a drift."""
    return (
        mi.Transform4f()
        .translate(mi.Vector3f(amount, 2 + amount / 2, 0))
        .scale(1 + amount)
        .translate([0, -2, 0])
    )


def tip(amount):
    return mi.Transform4f().translate(mi.Vector3f(amount, amount, 0)).rotate([0, 0, 1], 20 * amount)


class Slope:
    """Of a weighted mean of the picture, as `motion` moves one parameter."""

    def __init__(self, scene, key, motion, flat=False):
        self.scene, self.key, self.motion, self.flat = scene, key, motion, flat
        self.params = mi.traverse(scene)
        self.start = dr.copy(self.params[key])

    def moved(self, by):
        if self.key.endswith("vertex_positions"):
            return dr.ravel(by @ dr.unravel(mi.Point3f, self.start))
        if self.key.endswith("control_points"):
            points = dr.unravel(mi.Point4f, self.start)
            return dr.ravel(mi.Point4f(*(by @ mi.Point3f(points.x, points.y, points.z)), points.w))
        return by @ (mi.Point3f if self.key.endswith("position") else mi.Transform4f)(self.start)

    def score(self, amount, spp, **options):
        self.params[self.key] = self.moved(self.motion(amount))
        self.params.update()
        image = mi.render(self.scene, self.params, spp=spp, **options)
        weights = np.fromfunction(
            lambda y, x, c: 1 + (x / 4 + (y / 6) ** 2 + c) * (not self.flat), image.shape
        )
        return dr.mean(image * mi.TensorXf(weights.astype(np.float32)), axis=None).array

    def by_differences(self, step=0.03, spp=1 << 14):
        ahead, behind = (self.score(dr.opaque(mi.Float, end), spp)[0] for end in (step, -step))
        return (ahead - behind) / (2 * step)

    def _attached(self, spp, seed):
        amount = dr.opaque(mi.Float, 0)
        dr.enable_grad(amount)
        return amount, self.score(amount, 1, spp_grad=spp, seed=seed)

    def by_reverse(self, spp=1024, seed=0):
        amount, score = self._attached(spp, seed)
        dr.backward(score)
        return dr.grad(amount)[0]

    def by_forward(self, spp=1024, seed=0):
        amount, score = self._attached(spp, seed)
        dr.forward(amount)
        return dr.grad(score)[0]

    def noise(self, spp):
        return np.std([self.by_reverse(spp, seed) for seed in range(8)])


def growing_ball(light, sensor, integrator="direct_projective"):
    ball = {"type": "sphere", "center": [0, 2, 0], "radius": 0.5}
    grow = lambda amount: mi.Transform4f().translate([0, 2, 0]).scale(1 + amount).translate([0, -2, 0])  # noqa: E731
    return Slope(stage(integrator, sensor, ball=ball, light=light), "ball.to_world", grow, flat=True)


# --- Closed forms ---


@pytest.mark.parametrize("variant", [f"{BACKEND}_ad_rgb", f"{BACKEND}_ad_spectral"])
def test_a_ball_takes_its_cross_section_from_the_sun(variant):
    mi.set_variant(variant)
    slope = growing_ball({"type": "directional", "direction": [0, -1, 0]}, from_above(2))
    assert slope.by_reverse() == pytest.approx(-ALBEDO / np.pi * 2 * np.pi * 0.5**2 / 4, rel=0.01)


@pytest.mark.many_samples
def test_both_edge_terms_keep_their_size_where_an_empty_film_earns_no_samples():
    """A black ball at the side of a small floor hides one disc of it, and shades another."""
    view = pose().look_at([0, 4, 0], [0, 0, 0], [0, 0, -1]).scale([8, 8, 1])
    sensor = {"type": "orthographic", "to_world": view, "film": camera(width=96, height=96)["film"]}
    small = floor(to_world=pose().rotate([1, 0, 0], -90).scale(3))
    ball = {"type": "sphere", "center": [0, 2, 0], "radius": 0.5, "bsdf": matte(0, 0, 0)}
    sun = {"type": "directional", "direction": [0.6, -0.8, 0]}
    scene = stage(sensor=sensor, floor=small, ball=ball, light=sun)
    grow = lambda amount: mi.Transform4f().translate([0, 2, 0]).scale(1 + amount).translate([0, -2, 0])  # noqa: E731
    lost = 2 * np.pi * 0.5**2 * (1 + 1 / 0.8)
    slope = Slope(scene, "ball.to_world", grow, flat=True).by_reverse(128)
    assert slope == pytest.approx(-ALBEDO / np.pi * 0.8 * lost / 16**2, rel=0.01)


@pytest.mark.parametrize(
    "options",
    [{}, {"guiding": "none"}, {"guiding": "grid", "guiding_rounds": 3}, {"guiding_proj": False}],
    ids=str,
)
@pytest.mark.many_samples
def test_a_ball_hides_its_solid_angle_of_the_sky_however_it_is_guided(options):
    """From a point at the distance d and the angle θ it hides (r / d)² cos θ of the irradiance."""
    x, z = np.meshgrid(*[(np.arange(64) + 0.5) / 16 - 2] * 2)
    hidden = np.mean(0.5**2 * 2 / (x * x + z * z + 4) ** 1.5)
    slope = growing_ball({"type": "constant"}, from_above(4), {"type": "direct_projective", **options})
    assert slope.by_reverse(4096) == pytest.approx(-2 * ALBEDO * hidden, rel=0.02)


@pytest.mark.many_samples
def test_a_mesh_that_needs_a_tree_has_the_shadow_of_the_ball_that_it_stands_for():
    turn, rise = np.meshgrid(np.linspace(0, 2 * np.pi, 41), np.linspace(0, np.pi, 21))
    points = np.stack([np.sin(rise) * np.cos(turn), np.cos(rise) + 4, np.sin(rise) * np.sin(turn)], -1) / 2
    corners = (np.arange(20)[:, None] * 41 + np.arange(40)).reshape(-1, 1) + np.array([0, 1, 42, 0, 42, 41])
    mesh = mi.Mesh("ball", 41 * 21, 1600)
    params = mi.traverse(mesh)
    params["vertex_positions"] = mi.Float(np.round(points, 6).ravel() + 0.0)
    params["faces"] = mi.UInt32(corners.ravel().astype(np.uint32))
    params.update()
    sphere = {"type": "sphere", "center": [0, 2, 0], "radius": 0.5}
    faceted, smooth = (
        Slope(stage(ball=ball, light={"type": "constant"}), key, swell).by_reverse(8192)
        for ball, key in [(mesh, "ball.vertex_positions"), (sphere, "ball.to_world")]
    )
    assert faceted == pytest.approx(smooth, rel=0.03)


def test_too_short_a_path_or_no_samples_leave_no_shadow():
    for integrator in ({"type": "prb_projective", "max_depth": 1}, {"type": "direct_projective", "sppi": 0}):
        assert growing_ball({"type": "constant"}, from_above(4), integrator).by_reverse(16) == 0


# --- Finite differences ---


@pytest.mark.parametrize(
    "light, key, motion",
    [
        (panel(), "cube.vertex_positions", swell),
        (panel(), "floor.to_world", tip),
        (panel(), "light.to_world", tip),
        (BULB, "floor.to_world", tip),
        (BULB, "light.position", tip),
        (SUN, "light.to_world", lambda amount: mi.Transform4f().rotate([1, 0, 0], 40 * amount)),
    ],
    ids=["caster", "receiver", "panel", "receiver under a bulb", "bulb", "sun"],
)
@pytest.mark.many_samples
def test_shadows_follow_whatever_moves(light, key, motion):
    slope = Slope(stage(cube=CUBE, light=light), key, motion)
    without = Slope(stage({"type": "direct_projective", "sppi": 0}, cube=CUBE, light=light), key, motion)
    expected = slope.by_differences()
    assert abs(slope.by_reverse() - expected) < 0.05 * abs(without.by_reverse() - expected)


@pytest.mark.parametrize("light", [panel(), BULB], ids=["panel", "bulb"])
@pytest.mark.many_samples
def test_a_stretched_instance_casts_shadows_in_both_modes(light):
    members = {
        "ball": {"type": "sphere", "radius": 0.7},
        "box": {**CUBE, "to_world": pose().translate([1.4, 0, 0]).scale(0.5)},
    }
    placed = {
        "type": "instance",
        "group": {"type": "shapegroup", **members},
        "to_world": TILTED.scale([0.3, 0.5, 0.2]),
    }
    slope = Slope(stage(placed=placed, light=light), "placed.to_world", swell)
    assert slope.by_reverse() == pytest.approx(slope.by_differences(), rel=0.04)
    assert slope.by_forward() == pytest.approx(slope.by_reverse(), rel=1e-3)


@pytest.mark.many_samples
def test_a_curve_that_crosses_itself_casts_one_shadow(tmp_path):
    turns = np.linspace(0, 2 * np.pi, 12)
    rows = np.stack(
        [0.4 * np.sin(turns + 1), 2 + 0 * turns, 0.25 * np.sin(2 * turns + 2), 0.08 + 0 * turns], 1
    )
    np.savetxt(tmp_path / "eight.txt", rows)
    curve = {"type": "bsplinecurve", "filename": str(tmp_path / "eight.txt")}
    slope = Slope(stage(curve=curve, light=panel(0.05)), "curve.control_points", swell)
    assert slope.by_reverse() == pytest.approx(slope.by_differences(spp=1 << 13), rel=0.06)


def lit_ceiling(depth):
    """A spot lights only a ceiling, so the cube blocks nothing but indirect light."""
    ceiling = {"type": "rectangle", "to_world": pose().translate([0, 4, 0]).rotate([1, 0, 0], 90).scale(2)}
    spot = {
        "type": "spot",
        "to_world": pose().look_at([0.5, 3, 0], [0.5, 4, 0], [0, 0, 1]),
        "cutoff_angle": 40,
    }
    scene = stage({"type": "prb_projective", "max_depth": depth}, cube=CUBE, ceiling=ceiling, light=spot)
    return Slope(scene, "cube.vertex_positions", swell)


@pytest.mark.many_samples
def test_an_edge_blocks_indirect_light_only_if_the_path_may_be_that_long():
    assert lit_ceiling(2).by_reverse(16) == 0
    slope = lit_ceiling(3)
    assert slope.by_reverse(8192) == pytest.approx(slope.by_differences(0.1, 1 << 15), rel=0.1)


@pytest.mark.many_samples
def test_a_shadow_that_is_out_of_view_darkens_what_it_would_light():
    """The camera sees the back of a board, which only the floor lights."""
    board = {"type": "rectangle", "to_world": pose().translate([2, 1, 0]).rotate([1, 0, 0], 90).scale(0.4)}
    sensor = {**camera(width=4, height=4), "to_world": pose().look_at([2, 0.5, 0], [2, 1, 0], [0, 0, 1])}
    scene = stage({"type": "prb_projective", "max_depth": 3}, sensor, cube=CUBE, board=board, light=BULB)
    slope = Slope(scene, "cube.vertex_positions", swell)
    assert slope.by_reverse(1 << 15) == pytest.approx(slope.by_differences(0.1, 1 << 17), rel=0.1)


@pytest.mark.many_samples
def test_a_shadow_shows_through_a_hidden_light():
    cover = pose().look_at([0, 1.1, 0.37], [0, 1.2, 0.4], [0, 0, -1]).scale(0.15)
    veil = {"type": "rectangle", "to_world": cover, "emitter": {"type": "area"}}
    slanted = {**BULB, "position": [0.3, 4, -0.6]}
    scene = stage({"type": "direct_projective", "hide_emitters": True}, cube=CUBE, light=slanted, veil=veil)
    slope = Slope(scene, "cube.vertex_positions", swell)
    assert slope.by_reverse() == pytest.approx(slope.by_differences(), rel=0.04)


# --- The guide ---


@pytest.mark.many_samples
def test_a_guide_finds_the_shadow_of_a_small_light():
    def noise(guiding):
        scene = stage({"type": "direct_projective", "guiding": guiding}, cube=CUBE, light=panel(0.05))
        return Slope(scene, "cube.vertex_positions", swell).noise(256)

    assert noise("octree") < noise("none") / 10


@pytest.mark.many_samples
def test_a_seed_decides_the_guide():
    slope = Slope(stage(cube=CUBE, light=panel()), "cube.vertex_positions", swell)
    assert slope.by_reverse(seed=1) == slope.by_reverse(seed=1) != slope.by_reverse(seed=2)


# --- What cannot be sampled ---


def test_a_sensor_that_no_path_can_join_refuses_moving_shadows():
    meter = {
        "type": "radiancemeter",
        "origin": [0, 1, 0],
        "direction": [0, -1, 0],
        "film": camera(width=1, height=1)["film"],
    }
    with pytest.raises(Exception, match=r'ball.to_world.*shadows.*"radiancemeter"'):
        growing_ball(SUN, meter, {"type": "direct_projective", "sppp": 0}).by_reverse(1)


def test_a_mirror_draws_one_warning():
    script = """
from test_shadow_edges import *
mi.set_variant("llvm_ad_rgb")
scene = stage(floor=floor(bsdf={"type": "conductor"}), cube=CUBE, light=SUN)
params = mi.traverse(scene)
dr.enable_grad(params["cube.vertex_positions"])
params.update()
for _ in range(2):
    mi.render(scene, params, spp=1)
"""
    done = subprocess.run(
        [sys.executable, "-c", f"import sys; sys.path[:0] = {sys.path!r}\n{script}"],
        capture_output=True,
        text=True,
        check=True,
    )
    assert (done.stdout + done.stderr).count('"conductor" has a delta lobe') == 1
