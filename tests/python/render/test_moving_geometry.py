"""The interior part of a picture's derivative by geometry, against differences of pictures."""

import moving_scenes as scenes
import numpy as np
import pytest
from backlight import jit as dr
from backlight import render as mi
from moving_scenes import Rig, along, each_item, facing, glow, grow, sheet, shift, turn, warp
from transport_scenes import camera, load, matte, picture, pose, rgb


def check(scene_and_motions, spp, step=0.02, forward=True):
    """The two modes follow the same paths, and differences follow others."""
    rig = Rig(*scene_and_motions, spp)
    found, expected = rig.by_reverse(), rig.by_differences(step, 2 * spp)
    scale = np.mean(np.abs(expected))
    assert scale > 0.5
    np.testing.assert_allclose(found, expected, rtol=0.03, atol=0.04 * scale)
    if forward:
        np.testing.assert_allclose(rig.by_forward(), found, rtol=1e-3, atol=1e-3 * scale)


@pytest.mark.many_samples
def test_walls_and_lamps_move():
    check(scenes.lamps("prb"), 8192, 0.03)


@pytest.mark.many_samples
def test_a_sky_turns_and_lights_without_size_move():
    check(scenes.outdoors("path"), 16384)


@pytest.mark.parametrize(("lights", "bsdfs"), [(3, 2), (2, 0)])
@pytest.mark.many_samples
def test_direct_with_several_samples(lights, bsdfs):
    integrator = {"type": "direct", "emitter_samples": lights, "bsdf_samples": bsdfs}
    check(scenes.outdoors(integrator), 8192, forward=bsdfs > 0)


@pytest.mark.many_samples
def test_rays_carry_derivatives_through_more_delta_lobes_than_the_trail_holds():
    check(scenes.through_glass({"type": "path", "rr_depth": 99}, panes=13), 512, 0.01)


@pytest.mark.parametrize("shape", ["sphere", "cylinder"])
@pytest.mark.many_samples
def test_instances_of_round_shapes_move_along_long_paths(shape):
    check(
        scenes.enclosed({"type": "prb", "max_depth": 12, "rr_depth": 4}, {"type": shape}), 4096, forward=False
    )


@pytest.mark.many_samples
def test_a_caustic_moves_across_the_film():
    check(scenes.caustic("ptracer"), 1024, 0.01)


@pytest.mark.many_samples
def test_light_paths_follow_surfaces():
    """Differences of its own pictures are too noisy to judge by."""

    def rig(kind):
        scene, motions = scenes.lamps({"type": kind, "max_depth": 3}, camera(rfilter={"type": "gaussian"}))
        return Rig(scene, motions[:2], 16384)

    expected = rig("prb").by_differences(0.05, 8192)
    np.testing.assert_allclose(rig("ptracer").by_reverse(), expected, atol=0.04 * np.abs(expected).max())


@pytest.mark.many_samples
def test_a_black_wall_has_a_gradient_while_it_moves():
    lamp = {"type": "rectangle", "to_world": facing([0, 2, 2]), **glow(rgb(5, 4, 3))}
    panel = {"type": "rectangle", "to_world": facing([-2, 0, 1.6], [0, 0, 1.6]), "bsdf": matte(0, 0, 0)}
    scene = load("prb", wall={"type": "rectangle", "to_world": pose().scale(1.5)}, lamp=lamp, panel=panel)
    motions = [("panel.bsdf.reflectance.value", along(40, 40, 40)), ("wall.to_world", shift(0, 0, 1))]
    rig = Rig(scene, motions, 256)
    ends = [rig.score([mi.Float(end), mi.Float(0)], 16384)[0] for end in (0, 0.002)]
    rig.spp = 16384
    assert rig.by_reverse()[0] == pytest.approx((ends[1] - ends[0]) / 0.002, rel=0.05)


@pytest.mark.many_samples
def test_alpha_moves_behind_a_hidden_lamp():
    veil = {"type": "mask", "opacity": scenes.bitmap(size=2, wrap_mode="clamp"), "bsdf": matte(1, 1, 1)}
    scene = load(
        {"type": "path", "hide_emitters": True},
        camera(pixel_format="rgba"),
        lamp={"type": "rectangle", "to_world": facing([0, 0, 2]), **glow(rgb(1, 2, 3))},
        veil={"type": "rectangle", "to_world": pose().scale(1.5), "bsdf": veil},
    )
    check((scene, [("veil.to_world", shift(3, 0, 0)), ("veil.to_world", shift(0, 3, 0))]), 8192, 0.05)


def test_features_and_depth_follow_the_first_surface():
    aovs = "d:depth,p:position,uv:uv,n:sh_normal,g:geo_normal,a:albedo"
    integrator = {"type": "aov", "aovs": aovs, "inner": {"type": "depth"}}
    scene = load(
        integrator, wall=sheet(8, pose().scale(1.5), {"type": "diffuse", "reflectance": scenes.bitmap()})
    )
    motions = [
        ("wall.vertex_positions", warp(lambda x, y, z: (0.3, 0, 1 + x))),
        ("wall.vertex_positions", warp(lambda x, y, z: (0, 0, x * x + y))),
        ("wall.vertex_texcoords", each_item(lambda uv: uv)),
    ]
    check((scene, motions), 64, 0.01)


def test_given_normals_have_a_gradient_under_moment():
    bulb = {"type": "point", "position": [1, 1, 2], "intensity": rgb(5, 5, 5)}
    scene = load(
        {"type": "moment", "a": {"type": "direct"}}, wall=sheet(1, pose(), matte(1, 1, 1)), bulb=bulb
    )
    check((scene, [("wall.vertex_normals", warp(lambda x, y, z: (1, 0.5, 0 * z)))]), 256, 0.01, forward=False)


def test_a_distance_field_moves():
    z = np.linspace(0, 1, 3, dtype=np.float32)[:, None, None, None] + np.zeros((3, 3, 3, 1), np.float32)
    place = pose().translate([-2, -2, -2]).scale(4)
    bulb = {"type": "point", "position": [1, 1, 2], "intensity": rgb(5, 5, 5)}
    scene = load("prb", wall={"type": "sdfgrid", "grid": mi.TensorXf(z - 0.45), "to_world": place}, bulb=bulb)
    lift = ("wall.grid", lambda start, amount: start + mi.TensorXf(amount, (1, 1, 1, 1)))
    check(
        (scene, [lift, ("wall.to_world", turn(1, 0, 0)), ("wall.to_world", grow(0, 0, 1))]), 256, 0.003, False
    )


def test_a_box_filter_cannot_show_a_caustic_move():
    scene, motions = scenes.lamps("ptracer")
    with pytest.raises(RuntimeError, match=r'wall\.to_world has no gradient.*"box" filter'):
        Rig(scene, motions[:1], 1).by_reverse()


def test_an_integrator_that_holds_paths_fixed_refuses_geometry():
    scene, motions = scenes.lamps("volpath")
    with pytest.raises(RuntimeError, match=r'wall\.to_world has no gradient.*"volpath"'):
        Rig(scene, motions[:1], 1).by_reverse()


def test_each_sort_of_missing_edge_is_warned_of_once(run_script):
    done = run_script("""
        import drjit as dr, mitsuba as mi
        mi.set_variant("llvm_ad_rgb")
        scene = mi.load_dict({
            "type": "scene",
            "integrator": {"type": "depth"},
            "sensor": {"type": "perspective", "film": {"type": "hdrfilm", "width": 2, "height": 2}},
            "box": {"type": "cube"},
            "board": {"type": "cube", "bsdf": {"type": "diffuse", "reflectance": {"type": "checkerboard"}}},
            "gem": {"type": "cube", "bsdf": {"type": "dielectric"}},
        })
        params = mi.traverse(scene)
        for key in "box.vertex_texcoords", "box.vertex_positions", "gem.bsdf.eta", "board.vertex_texcoords":
            dr.enable_grad(params[key])
            params.update()
            mi.render(scene, params, spp=1)
    """)
    edges, glass, steps = (line for line in (done.stdout + done.stderr).splitlines() if "lacks" in line)
    assert "box.vertex_positions" in edges and "prb_projective" in edges
    assert "gem.bsdf.eta" in glass and "polished" in glass
    assert "board.vertex_texcoords" in steps and "checkerboard" in steps


# --- The tree of a mesh that moves ---


def terrain(cells, heights):
    scene = load("depth", camera(width=16, height=16), land=sheet(cells, pose(), matte(1, 1, 1)))
    reshape(scene, heights)
    return scene


def reshape(scene, heights):
    params = mi.traverse(scene)
    x, y, _ = np.array(params["land.vertex_positions"]).reshape(-1, 3).T
    params["land.vertex_positions"] = mi.Float(np.stack([x, y, heights(x, y)], 1).ravel())
    params.update()


def distances(scene):
    x = dr.linspace(mi.Float, -0.9, 0.9, 50)
    return scene.ray_intersect(mi.Ray3f(mi.Point3f(x, 0.123, 2), mi.Vector3f(0, 0, -1))).t, np.array(x)


def test_a_tree_follows_its_mesh_while_pending_work_keeps_the_old_one():
    scene = terrain(12, lambda x, y: 0 * x)
    pending, _ = distances(scene)
    for slope in 0.01, 0.02, 0.9, -0.5:
        reshape(scene, lambda x, y, slope=slope: slope * x)
        found, x = distances(scene)
        np.testing.assert_allclose(found, 2 - slope * x, atol=1e-5)
        del found
    np.testing.assert_allclose(pending, 2, atol=1e-5)


def test_a_picture_keeps_its_tree_for_its_gradient():
    def gradient(meanwhile):
        scene = terrain(12, lambda x, y: 0.1 * x * y)
        params = mi.traverse(scene)
        positions = dr.copy(params["land.vertex_positions"])
        dr.enable_grad(positions)
        params["land.vertex_positions"] = positions
        params.update()
        image = mi.render(scene, params, spp=4)
        meanwhile(scene)
        dr.backward(dr.sum(image, axis=None))
        return np.array(dr.grad(positions))

    def disturb(scene):
        reshape(scene, lambda x, y: 0.1 * x * y + 0.5)
        picture(scene, spp=1)

    np.testing.assert_array_equal(gradient(disturb), gradient(lambda scene: None))


def test_faces_may_change_between_moves():
    scene = terrain(12, lambda x, y: 0.1 * x)
    params = mi.traverse(scene)
    params["land.faces"] = mi.UInt32(np.array(params["land.faces"])[::-1][: 3 * 240].copy())
    params.update()
    distances(scene)
    reshape(scene, lambda x, y: 0.2 * x)
    found, x = distances(scene)
    np.testing.assert_allclose(found, 2 - 0.2 * x, atol=1e-5)
