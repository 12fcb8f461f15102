"""Variants, their types, the records, and the log."""

import pickle

import numpy as np
import pytest
from backlight import jit as dr
from backlight import render as mi


def test_a_variant_chooses_the_types():
    mi.set_variant("metal_ad_rgb", "nonsense", "llvm_rgb")
    assert mi.variant() == "llvm_rgb" and mi.Float is dr.llvm.Float and mi.TensorXd is dr.llvm.TensorXf64
    with mi.variant_context("scalar_spectral_polarized"):
        assert mi.Float is float and mi.Point3f is mi.ScalarPoint3f and mi.is_spectral and mi.is_polarized
    assert mi.is_rgb and mi.Point3f is not mi.ScalarPoint3f
    with pytest.raises(ImportError, match="llvm_ad_rgb"):
        mi.set_variant("llvm_ad_cmyk")


def test_a_gpu_variant_falls_back_with_one_warning(run_script, without_card):
    source = """
        import warnings, mitsuba as mi
        from mitsuba.scalar_rgb import Transform4f
        warnings.simplefilter("always")
        assert not hasattr(mi, "Float") and Transform4f is mi.ScalarTransform4f
        mi.set_variant("cuda_ad_rgb", "llvm_mono")
        assert mi.variant() == "llvm_mono" and "cuda_rgb" not in mi.variants() and not mi.MI_ENABLE_CUDA
        mi.set_variant("cuda_ad_rgb", "metal_ad_mono")
        mi.set_variant("cuda_ad_rgb")
        print(mi.variant())
    """
    done = run_script(source)
    assert done.stdout == "llvm_ad_rgb\n" and done.stderr.count("no GPU") == 1


def test_a_card_is_used_only_when_it_is_named(run_script, with_card):
    source = """
        import drjit as dr, mitsuba as mi
        dr.set_flag(dr.JitFlag.KernelHistory, True)
        for names in ["scalar_rgb"], ["llvm_ad_rgb", "cuda_ad_rgb"], ["cuda_ad_rgb", "llvm_ad_rgb"]:
            mi.set_variant(*names)
            eye = {"type": "perspective", "film": {"type": "hdrfilm", "width": 2, "height": 2}}
            mi.render(mi.load_dict({"type": "scene", "eye": eye, "integrator": {"type": "depth"}}))
            print(mi.variant(), dr.kernel_history()[-1]["backend"].name)
        assert "cuda_ad_spectral" in mi.variants() and mi.MI_ENABLE_CUDA
    """
    done = run_script(source)
    assert (done.stdout, done.stderr) == ("scalar_rgb LLVM\nllvm_ad_rgb LLVM\ncuda_ad_rgb CUDA\n", "")


def test_callbacks_learn_of_changes():
    mi.set_variant("llvm_ad_rgb")
    changes = []

    def note(old, new):
        changes.append((old, new))

    mi.detail.add_variant_callback(note)
    for name in ("llvm_ad_rgb", "scalar_rgb"):
        mi.set_variant(name)
    mi.detail.remove_variant_callback(note)
    mi.set_variant("llvm_rgb")
    assert changes == [("llvm_ad_rgb", "scalar_rgb")]


def test_every_listed_name_resolves():
    assert {"Point3f", "ScalarColor3f", "Ray3f", "warp", "is_rgb"} <= set(dir(mi))
    assert all(getattr(mi, name) is not None for name in dir(mi) if not name.startswith("_"))


def test_what_is_unsupported_can_be_named_but_not_used():
    with pytest.raises(NotImplementedError, match="OptixDenoiser"):
        type("Cleaner", (mi.OptixDenoiser,), {})()


def test_the_last_operand_decides_between_points_and_vectors(variant):
    p, v = mi.Point3f(1, 2, 3), mi.Vector3f(1)
    assert [type(x) for x in (p + v, v + p, 2 * p, dr.normalize(p))] == [mi.Vector3f, *[mi.Point3f] * 3]
    p += v
    assert type(pickle.loads(pickle.dumps(p))) is mi.Point3f


def test_a_record_copies_what_it_is_given(variant):
    origin = mi.Point3f(1, 2, 3)
    ray = mi.Ray3f(origin, [0, 0, 1])
    other = mi.Ray3f(ray, 5)
    origin.x, ray.o.y = 9, 7
    assert dr.allclose(ray(2), [1, 7, 5]) and dr.allclose(other(other.maxt), [1, 2, 8])
    with pytest.raises(TypeError, match="colour"):
        mi.Ray3f(colour=1)


def test_records_are_pytrees():
    si = dr.zeros(mi.SurfaceInteraction3f, 3)
    si[mi.Bool(False, True, False)] = mi.SurfaceInteraction3f(t=2, uv=[3, 4])
    assert list(dr.gather(mi.SurfaceInteraction3f, si, mi.UInt32(1, 0)).is_valid()) == [True, False]

    def step(i, si):
        si.uv += 1
        return i + 1, si

    _, si = dr.while_loop((mi.UInt32(0, 1, 2), si), lambda i, si: i < 2, step)
    assert list(si.uv.y) == [2, 5, 0]


def test_a_spawned_ray_starts_on_its_own_side(variant):
    it = mi.Interaction3f(0, 0.5, [], [1, 2, 0], [0, 0, 1])
    assert dr.all((it.spawn_ray([0, 0, 1]).o.z > 0) & (it.spawn_ray([0, 0.6, -0.8]).o.z < 0))
    ray = it.spawn_ray_to([1, 5, 4])
    assert dr.all((ray.maxt > 4.99) & (ray.maxt < 5)) and dr.allclose(ray.d, [0, 0.6, 0.8], atol=1e-3)


def test_a_frame_is_orthonormal_and_follows_the_tangent(variant):
    si = mi.SurfaceInteraction3f(dp_du=[3, 0, 0], sh_frame=mi.Frame3f([0.6, 0, -0.8]))
    for tangent in (None, [0.8, 0, 0.6]):
        if tangent:
            si.initialize_sh_frame()
            assert dr.allclose(si.sh_frame.s, tangent)
        axes = np.array([np.ravel(si.to_world(axis)) for axis in np.eye(3)])
        np.testing.assert_allclose(axes @ axes.T, np.eye(3), atol=1e-6)
        assert np.linalg.det(axes) > 0 and dr.allclose(si.to_local(si.sh_frame.n), [0, 0, 1], atol=1e-6)


def test_uv_partials_lead_to_the_neighbouring_rays(variant):
    si = mi.SurfaceInteraction3f(n=[0, 0, 1], dp_du=[2, 0, 0], dp_dv=[1, 4, 0])
    ray = mi.RayDifferential3f([0, 0, 1], [0, 0, -1], o_x=[1, 0, 1], d_x=[0, 0, -1], o_y=[0, 0, 1])
    ray.d_y, ray.has_differentials = [0, 2, -1], True
    si.compute_uv_partials(ray)
    assert dr.allclose(si.duv_dx, [0.5, 0]) and dr.allclose(si.duv_dy, [-0.25, 0.5])


def test_the_log_has_levels_and_hears_the_library(capsys):
    mi.Log(mi.LogLevel.Info, "unseen")
    mi.Log(mi.LogLevel.Warn, "seen")
    with pytest.raises(RuntimeError, match="fatal"):
        mi.Log(mi.LogLevel.Error, "fatal")
    turn = '<rotate x="2" angle="9"/>'
    mi.load_string(
        f'<shape version="3.0.0" type="cube"><transform name="to_world">{turn}</transform></shape>'
    )
    ours, theirs = capsys.readouterr().out.splitlines()
    assert ours.endswith("(): seen") and "not of length 1" in theirs


def test_amounts_are_shown_in_their_largest_unit():
    assert [mi.misc.time_string(ms) for ms in (0, 1500, -9e4)] == ["0ms", "1.5s", "-1.5m"]
    assert [mi.misc.mem_string(size, True) for size in (1024, 3 << 19)] == ["1024 B", "1.5 MiB"]
