"""Plugins in C that are compiled at run time, the examples, and the reference that plugins generate."""

import os
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from backlight import jit as dr
from backlight import render as mi
from devices import BACKEND

ROOT = Path(__file__).resolve().parents[3]
EXAMPLES = ROOT / "examples" / "render"

RAMP = """
#include "plugins/plugin.h"
#define FIELDS(X) X(BL_VALUE, float, slope, 1, "Along u") X(BL_DERIVED, float, lift, 0, "At u = 0")
BL_RECORD(ramp, FIELDS);
BL_METHOD(bl_spectrum, eval, ramp m, bl_hit hit) { return m.lift + FORMULA; }
static void configure(bl_object *object, bl_reading *r) {
    float lift = ((ramp *)object->record)->lift = (float)bl_ask_number(r, "lift", 0);
    if (lift < 0) bl_throw(BL_INVALID, "the lift is %g", lift);
}
BL_PLUGIN(texture, ramp, .doc = "A ramp", .varies = true, .configure = configure);
"""


def load(tmp_path, source):
    (tmp_path / "ramp.c").write_text(source)
    return mi.load_plugin(tmp_path / "ramp.c")


def value_at(texture, u):
    si = dr.zeros(mi.SurfaceInteraction3f)
    si.uv = [u, 0]
    return texture.eval(si).x


def test_a_plugin_has_its_hooks_and_gradients_and_can_be_replaced(tmp_path):
    assert load(tmp_path, RAMP.replace("FORMULA", "m.slope * m.slope * hit.uv.x")) == "ramp"
    first = mi.load_dict({"type": "ramp", "slope": 3.0, "lift": 0.25})
    params = mi.traverse(first)
    dr.enable_grad(params["slope"])
    value = value_at(first, 0.5)
    dr.backward(value)
    assert value[0] == 4.75 and dr.grad(params["slope"])[0] == 3
    with pytest.raises(RuntimeError, match="the lift is -1"):
        mi.load_dict({"type": "ramp", "lift": -1.0})

    load(tmp_path, RAMP.replace("FORMULA", "m.slope - hit.uv.x"))
    assert value_at(mi.load_dict({"type": "ramp", "slope": 3.0}), 0.5)[0] == 2.5
    assert value_at(first, 0.5)[0] == 4.75


@pytest.mark.parametrize(
    "source, words",
    [
        (RAMP.replace("FORMULA", "m.slop"), r"ramp\.c:5.*slop"),
        (RAMP.replace("FORMULA", "0").replace("texture, ramp", "texture, bitmap"), "built-in"),
        ("int nothing(void) { return 0; }", "no BL_PLUGIN"),
    ],
    ids=["typo", "taken name", "no plugin"],
)
def test_a_bad_plugin_is_refused(tmp_path, source, words):
    with pytest.raises(RuntimeError, match=words):
        load(tmp_path, source)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(OSError, match="absent"):
        mi.load_plugin(tmp_path / "absent.c")


def test_the_command_takes_a_plugin(tmp_path):
    (tmp_path / "ramp.c").write_text(RAMP.replace("FORMULA", "0 * hit.uv.x").replace(".varies = true, ", ""))
    (tmp_path / "scene.xml").write_text("""<scene version="3.0.0">
        <sensor type="perspective"><film type="hdrfilm">
            <integer name="width" value="2"/><integer name="height" value="2"/></film></sensor>
        <emitter type="constant">
            <texture name="radiance" type="ramp"><float name="lift" value="0.75"/></texture></emitter>
    </scene>""")
    command = Path(os.environ.get("BACKLIGHT_BUILD", ROOT / "build")) / "bin" / "backlight"
    subprocess.run(
        [command, "render", "scene.xml", "--plugin", "ramp.c", "-o", "a.pfm"], cwd=tmp_path, check=True
    )
    assert np.allclose(np.array(mi.Bitmap(str(tmp_path / "a.pfm"))), 0.75)


def run_example(name, folder):
    done = subprocess.run(
        [sys.executable, EXAMPLES / f"{name}.py"], cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert np.array(mi.Bitmap(str(folder / f"{name}.png"))).std() > 10
    return [float(word.strip(";")) for word in done.stdout.split() if word[0].isdigit()]


@pytest.mark.parametrize("name", ["fit_texture", "fit_camera", "fit_shape", "train_with_torch"])
@pytest.mark.cpu_only
def test_the_fitting_examples_converge(name, tmp_path):
    if "torch" in name:
        pytest.importorskip("torch")
    before, after = run_example(name, tmp_path)
    assert after < before / 3


def test_the_examples_of_plugins_run(tmp_path):
    run_example("python_bsdf", tmp_path)
    _, found, goal = run_example("c_bsdf", tmp_path)
    assert abs(found - goal) < 0.03


def test_the_reference_is_up_to_date(run_script):
    script = ROOT / "scripts" / "plugin_reference.py"
    made = run_script(f"import runpy; print(runpy.run_path({str(script)!r})['page'](), end='')").stdout
    assert made == runpy.run_path(str(script))["PAGE"].read_text(encoding="utf-8"), "run `make docs`"


def test_a_plugin_leaves_rgb_only_if_it_says_that_it_can(tmp_path):
    source = RAMP.replace("FORMULA", "(bl_is_spectral() ? bl_wavelengths() : hit.uv.x)")
    load(tmp_path, source)
    with mi.variant_context(f"{BACKEND}_ad_spectral"):
        with pytest.raises(RuntimeError, match="any_colours"):
            mi.load_dict({"type": "ramp"})
        load(tmp_path, source.replace(".varies", ".any_colours = true, .varies"))
        si = mi.SurfaceInteraction3f(wavelengths=[400, 500, 600, 700])
        assert dr.allclose(mi.load_dict({"type": "ramp", "lift": 1}).eval(si), [401, 501, 601, 701])
