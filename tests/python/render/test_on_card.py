"""The card against the CPU. A seed gives both the same samples, so they differ only by rounding."""

import ctypes
import gc
import itertools
import os
import subprocess
import sys
from pathlib import Path

import backlight
import numpy as np
import other_library
import pytest
from backlight import _native
from backlight import jit as dr
from backlight import render as mi
from backlight.distributed import _arrays
from backlight.render._transport.picture import Samples
from backlight.render._transport.render import Request
from media_scenes import WHITE, furnace, grid
from moving_scenes import Rig, bitmap, facing, sheet, shift, warp
from replay import Replay
from transport_scenes import SIZE, WALL, Knob, camera, corner, load, matte, picture, pose

pytestmark = pytest.mark.cuda_only

PRB = {"type": "prb", "max_depth": 3}
OUT_OF_MEMORY = 2  # the driver's code


def on(device, compute, mode):
    """The results, and where the launches ran that are larger than a picture."""
    mi.set_variant(f"{device}_ad_{mode}")
    with dr.scoped_set_flag(dr.JitFlag.KernelHistory):
        dr.kernel_history()
        results = [np.array(result, np.float64) for result in compute()]
        return results, {launch["backend"] for launch in dr.kernel_history() if launch["size"] > SIZE**2}


def agree(compute, mode="rgb", tolerance=1e-4):
    """`compute` gives some arrays, none of them zero."""
    (expected, _), (found, backends) = on("llvm", compute, mode), on("cuda", compute, mode)
    assert backends == {dr.JitBackend.CUDA}
    for ours, theirs in zip(found, expected, strict=True):
        assert np.abs(theirs).max() > 0
        np.testing.assert_allclose(ours, theirs, atol=tolerance * np.abs(theirs).max())


def picture_and_slopes(scene, key=WALL, **options):
    knob = Knob(scene, key, spp=4, **options)
    return picture(scene, spp=4), knob.by_reverse(), knob.by_forward()


def crowd(integrator):
    """Enough for a tree, with triangles, other shapes and instances in it."""
    ball = {"type": "sphere", "radius": 0.2, "bsdf": matte(0.8, 0.2, 0.2)}
    group = {
        "type": "shapegroup",
        "ball": ball,
        "tile": sheet(2, facing([0, 0.4, 0], scale=0.2), matte(1, 1, 0)),
    }
    copy = {"type": "instance", "group": {"type": "ref", "id": "group"}}
    return corner(
        integrator,
        camera(rfilter={"type": "gaussian"}, pixel_format="rgba", width=9, crop_offset_x=1, crop_width=7),
        cloth=sheet(8, facing([-0.3, -0.3, 0.5], [0, 0, 3], 0.3), matte(0.2, 0.8, 0.2)),
        plate={"type": "disk", "to_world": facing([0.5, -0.5, 0.3], [0, 0, 3], 0.3)},
        group=group,
        left={**copy, "to_world": pose().translate([-0.5, 0.3, 0.6])},
        right={**copy, "to_world": pose().translate([0.4, 0.2, 0.8]).rotate([0, 0, 1], 70)},
    )


def test_a_scene_with_a_tree_and_both_derivatives():
    agree(lambda: picture_and_slopes(crowd(PRB)))


@pytest.mark.parametrize("integrator", [{"type": "direct"}, {"type": "ptracer", "max_depth": 2}], ids=str)
def test_integrators_that_keep_a_tape(integrator):
    agree(lambda: picture_and_slopes(corner(integrator)))


@pytest.mark.parametrize("mode", ["spectral", "mono_polarized", "rgb_double"])
def test_colour_modes_and_layers(mode):
    layers = {"type": "aov", "aovs": "far:depth", "inner": PRB}
    agree(lambda: [picture(corner(layers), spp=4)], mode)


def test_a_medium_and_the_gradient_of_its_voxels():
    def compute():
        voxels = np.random.default_rng(0).uniform(0.5, 2, (3, 3, 3, 1))
        scene = furnace({"type": "heterogeneous", "sigma_t": grid(voxels), "albedo": 0.5}, "prbvolpath")
        params = mi.traverse(scene)
        (key,) = (key for key, _ in params if key.endswith("sigma_t.data"))
        dr.enable_grad(params[key])
        params.update()
        image = mi.render(scene, params, spp=4)
        dr.backward(image)
        return image, dr.grad(params[key])

    agree(compute)


def test_edges_and_shadows():
    def compute():
        integrator = {"type": "direct_projective"}
        scene = corner(integrator, tile=sheet(1, facing([0, 0.2, 1], [0, 0, 3], 0.25), matte(0.1, 0.9, 0.1)))
        rig = Rig(scene, [("tile.vertex_positions", warp(lambda x, y, z: (x, y, 0)))], 8)
        return rig.by_reverse(), rig.by_forward()

    agree(compute, tolerance=1e-2)


def test_a_moving_camera():
    agree(lambda: [Rig(corner(PRB), [("sensor.to_world", shift(0, 1, 0))], 4).by_reverse()], tolerance=1e-2)


def test_an_integrator_written_in_python():
    def compute():
        integrator = Replay(mi.Properties())
        integrator.max_depth = 3
        scene = corner(PRB)
        return picture(scene, integrator=integrator), Knob(scene, WALL, integrator=integrator).by_reverse()

    agree(compute)


def test_rays_follow_a_mesh_that_moves():
    def compute():
        scene = crowd(PRB)
        params = mi.traverse(scene)
        targets = np.random.default_rng(0).uniform(-1, 1, (3, 200)) * [[1], [1], [0]] - [[0], [0], [3]]
        ray = mi.Ray3f([0, 0, 3], mi.Vector3f(targets))
        for _ in range(3):
            params["cloth.vertex_positions"] += 0.1 * dr.sin(5 * params["cloth.vertex_positions"])
            params.update()
            hit = scene.ray_intersect_preliminary(ray)
            yield from (hit.t, hit.prim_index)

    agree(compute)


def test_a_texture_that_is_edited_on_the_card():
    def compute():
        scene = load(
            PRB, wall={"type": "rectangle", "bsdf": {"type": "diffuse", "reflectance": bitmap()}}, sky=WHITE
        )
        params, key = mi.traverse(scene), "wall.bsdf.reflectance.data"
        leaf = dr.square(params[key])
        dr.enable_grad(leaf)
        params.update({key: leaf})
        image = mi.render(scene, params)
        dr.backward(image)
        yield from (
            image,
            dr.grad(leaf),
            scene.shapes()[0].bsdf().eval_diffuse_reflectance(mi.SurfaceInteraction3f()),
        )
        params[key] = dr.detach(leaf) / 0
        with pytest.raises(RuntimeError, match="not finite"):
            params.update()
        yield mi.render(scene)

    agree(compute)


class Unanswered(Exception):
    pass


@pytest.mark.parametrize("spp", [3, 4], ids=["by paths", "by samples"])
def test_two_shares_make_the_whole_picture_and_gradient(spp, monkeypatch):
    """The shares take turns, and each time get one exchange further."""
    scene, totals, parts = corner(PRB, camera(rfilter={"type": "tent"})), [], []

    def exchange(own):
        if not known:
            parts.append(np.array(own))
            raise Unanswered
        return known.pop(0)

    def add_in_place(what, memory, dtype):
        np.frombuffer(memory, dtype)[:] = exchange(np.frombuffer(memory, dtype))

    def run(share):
        params, leaf = mi.traverse(scene), mi.Color3f(0.7, 0.5, 0.3)
        dr.enable_grad(leaf)
        params.update({WALL: leaf})
        image = Request.of(scene, params, 0, None, Samples(1, spp), Samples(2, spp)).run(share)
        dr.backward(dr.square(image))
        return np.append(image, dr.grad(leaf))

    monkeypatch.setattr(_arrays, "add_in_place", add_in_place)
    monkeypatch.setattr(_arrays, "add", lambda what, arrays: [mi.Float(row) for row in exchange(arrays)])
    for _ in ("the picture", "the weights", "the gradient"):
        for index in range(2):
            known = totals.copy()
            with pytest.raises(Unanswered):
                run((index, 2))
        assert all(part.any() for part in parts)
        totals.append(parts.pop() + parts.pop())
    known = totals.copy()
    np.testing.assert_allclose(run((1, 2)), run(None), rtol=1e-5)


@pytest.mark.stand_in_only
def test_a_share_has_the_same_samples_on_a_card_of_any_size(run_script, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent), prepend=os.pathsep)

    def sums_of_first_share(megabytes):
        monkeypatch.setenv("STAND_IN_MEMORY_MB", str(megabytes))
        done = run_script("""
            import numpy as np
            from backlight.distributed import _arrays
            from backlight.render._transport.picture import Samples
            from backlight.render._transport.render import Request
            from transport_scenes import corner, mi
            mi.set_variant("cuda_ad_rgb")
            _arrays.add_in_place = lambda what, memory, dtype: print(*np.frombuffer(memory, dtype))
            scene = corner({"type": "prb", "max_depth": 3})
            Request.of(scene, None, 0, None, Samples(1, 1000), Samples(2, 0)).run((0, 2))
        """)
        return np.array(done.stdout.split(), float)

    small, large = sums_of_first_share(8), sums_of_first_share(1024)
    assert large.any()
    np.testing.assert_allclose(small, large, rtol=1e-9)


def test_a_render_that_must_repeat_its_bits_is_refused():
    backlight.set_deterministic(True)
    try:
        with pytest.raises(NotImplementedError, match="cannot be deterministic"):
            mi.render(corner(PRB))
    finally:
        backlight.set_deterministic(False)


@pytest.mark.stand_in_only
def test_a_full_card_raises_and_then_renders_in_short_queues(run_script, monkeypatch):
    monkeypatch.setenv("STAND_IN_MEMORY_MB", "8")
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent), prepend=os.pathsep)
    run_script("""
        import numpy as np, pytest
        from transport_scenes import camera, corner, mi, picture
        mi.set_variant("cuda_ad_rgb")
        scene = corner({"type": "prb", "max_depth": 3})
        with pytest.raises(MemoryError):
            mi.render(scene, sensor=mi.load_dict(camera(width=600, height=600)))
        found = picture(scene, spp=1000)  # many queues full, in two jobs
        mi.set_variant("llvm_ad_rgb")
        np.testing.assert_allclose(found, picture(scene, spp=1000), rtol=1e-3)
    """)


def test_the_example_finds_its_colour():
    example = Path(__file__).parents[3] / "examples/render/fit_on_card.py"
    words = subprocess.run([sys.executable, example, "12"], capture_output=True, check=True).stdout.split()
    assert words[0] == b"cuda_ad_rgb"
    assert [float(word) for word in words[-3:]] == pytest.approx([0.8, 0.2, 0.1], abs=0.05)


@pytest.mark.stand_in_only
def test_a_step_survives_the_failure_of_any_call_to_the_driver():
    tiny = camera(width=2, height=2)
    scene = corner(PRB, tiny, cloth=sheet(8, facing([0, 0, 0.5], [0, 0, 3], 0.3), matte(0.2, 0.8, 0.2)))
    points = np.array(mi.traverse(scene)["cloth.vertex_positions"])
    fail_after = other_library.driver().stand_in_fail_after
    fail_after.argtypes, fail_after.restype = (ctypes.c_int64, ctypes.c_int32), ctypes.c_int64

    def step(lift):
        params, leaf = mi.traverse(scene), mi.Color3f(0.7, 0.5, 0.3)
        dr.enable_grad(leaf)
        params.update({WALL: leaf, "cloth.vertex_positions": mi.Float(points + lift)})
        dr.backward(mi.render(scene, params, spp=1))
        return np.array(dr.grad(leaf))

    def used():
        step(0), gc.collect()
        return _native.cuda_usage()[0]

    expected, before, failures = step(0), used(), 0
    for calls in itertools.count():
        fail_after(calls, OUT_OF_MEMORY)
        try:
            np.testing.assert_allclose(step(1e-6 * (1 + calls % 2)), expected, rtol=1e-3)
        except MemoryError:
            failures += 1
        finally:
            left = fail_after(-1, 0)
        if left >= 0:
            break
    assert failures > 30 and used() <= before  # the pool answers a refusal with a tighter block
