"""backlight.profile(). Its counts and reasons are judged; of its times only that none is counted twice."""

import os
import subprocess
import sys
import textwrap

import backlight
import pytest

pytestmark = pytest.mark.cpu_only

SCENE = """
import backlight, drjit as dr, mitsuba as mi
mi.set_variant("llvm_ad_rgb")

def scene(bsdf="diffuse", balls=1):
    film = {"type": "hdrfilm", "width": 16, "height": 8, "rfilter": {"type": "box"}}
    away = mi.ScalarTransform4f().translate([0, 0, -9])
    things = {f"cube{k}": {"type": "cube", "to_world": away, "bsdf": {"type": bsdf}} for k in range(balls)}
    things |= {"sky": {"type": "constant"}, "sensor": {"type": "perspective", "film": film}}
    return mi.load_dict({"type": "scene", "integrator": {"type": "path", "max_depth": 2}, **things})
"""


@pytest.fixture
def run_cold(run_script, monkeypatch):
    """With no disk cache, so that all code is compiled."""
    monkeypatch.setenv("BACKLIGHT_CACHE", "")
    return lambda source: run_script(SCENE + textwrap.dedent(source)).stdout


def test_stages_count_the_paths_and_rays_of_a_picture(run_cold):
    run_cold("""
        crowd = scene(balls=20)
        with backlight.profile() as taken:
            mi.render(crowd, spp=4), mi.render(crowd, spp=6)
        rows = {row.stage: row for row in taken.stages if row.kernel == "render"}
        for stage in ("start paths", "trace rays", "finish paths"):  # every ray from the camera misses
            assert (rows[stage].runs, rows[stage].elements) == (2, 16 * 8 * 10), rows
        times = [row.seconds for row in taken.stages]
        assert times == sorted(times, reverse=True) and times[-1] >= 0 and sum(times) <= taken.seconds
        assert [(made.kernel, made.reason) for made in taken.compiles] == [("render", "First use")]
        assert "render: trace rays" in str(taken)
    """)


def test_a_recompile_names_what_changed_even_before_the_profile(run_cold):
    reasons = run_cold("""
        mi.render(scene(), spp=1)
        with backlight.profile() as taken:
            mi.render(scene(), spp=2, seed=5)
            mi.render(scene("conductor"), spp=1)
            mi.render(scene(balls=2), spp=1)
        print(*(made.reason for made in taken.compiles), sep="\\n")
    """).splitlines()
    assert len(reasons) == 2
    assert (
        "bsdf conductor" in reasons[0].partition("Gone:")[0]
        and "bsdf diffuse" in reasons[0].partition("Gone:")[2]
    )
    assert reasons[1].startswith("New:") and "several of" in reasons[1]


def test_array_kernels_go_by_their_lines(run_cold):
    run_cold("""
        import sys
        x = dr.arange(mi.Float, 1 << 20)
        dr.eval(x)
        with backlight.profile() as taken:
            for k in range(5):
                line = sys._getframe().f_lineno + 1
                dr.eval(dr.sin(x * (k + 2.5) if k < 4 else x))
        name = f"arrays at script.py:{line}"
        rows = [row for row in taken.stages if row.kernel == name]
        assert sum(row.runs for row in rows) == 5 and sum(row.elements for row in rows) == 5 << 20, taken
        assert [made.kernel for made in taken.compiles] == [name, name], taken
        assert taken.compiles[1].reason == "New: operations: 1. Gone: operations: 2", taken
    """)


def test_warp_kernels_go_by_their_first_lines(run_cold):
    run_cold("""
        import sys, warp as wp
        line = sys._getframe().f_lineno

        @wp.kernel
        def count(out: wp.array(dtype=int)):
            out[wp.tid()] = wp.tid()

        out = wp.zeros(100, dtype=int)
        with backlight.profile() as taken:
            wp.launch(count, dim=100, inputs=[out])
        [row] = [row for row in taken.stages if row.kernel.startswith("kernel at script.py:")]
        assert row.elements == 100 and line + 2 <= int(row.kernel.split(":")[1]) <= line + 4, taken
    """)


def test_one_is_taken_at_a_time_and_an_error_ends_it():
    with pytest.raises(KeyError), backlight.profile() as outer:
        with pytest.raises(Exception, match="already being taken"), backlight.profile():
            pass
        raise KeyError
    with backlight.profile() as later:
        pass
    assert outer.seconds > 0 and later.stages == []


def test_run_shows_a_profile_even_if_the_program_fails():
    code = "import drjit as dr; from drjit.llvm import Float; dr.eval(dr.arange(Float, 77) + 1); 1 / 0"
    command = [sys.executable, "-m", "backlight", "run", "--profile", "-c", code]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 1 and "ZeroDivisionError" in done.stderr
    assert " 77 " in done.stderr and "in all" in done.stderr


def test_perf_is_told_a_kernels_name(run_cold, monkeypatch):
    monkeypatch.setenv("BACKLIGHT_PERF", "1")
    path = "/tmp/perf-{}.map".format(
        int(run_cold("import os; dr.eval(dr.sin(dr.arange(mi.Float, 1 << 20))); print(os.getpid())"))
    )
    with open(path) as names:
        os.remove(path)
        assert " arrays at script.py:" in names.read()
