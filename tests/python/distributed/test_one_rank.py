"""What `backlight.distributed` does under plain `python`: checkpoints, and the rules that ranks will need."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
import shared_fits as fits
from backlight import distributed as dist
from backlight import jit as dr
from backlight import render as mi

STORED = Path(__file__).with_name("stored") / "checkpoint-1"
EXAMPLE = Path(__file__).resolve().parents[3] / "examples/render/fit_distributed.py"


@pytest.fixture(autouse=True)
def variant():
    mi.set_variant("llvm_ad_rgb")


def optimizers():
    values = {"x": mi.Float(1, 2), "colour": mi.Color3f(0.1, 0.2, 0.3), "gone": mi.Float(5)}
    return mi.ad.Adam(0.1, values), mi.ad.SGD(0.1, {"t": dr.ones(mi.TensorXf, (1, 2))}, momentum=0.5)


def descend(steps, stop=None, **options):
    """The stored checkpoint is of this, stopped in step 4 with `every` 4. Leave it as it is."""
    adam, sgd = optimizers()
    state, taken = {"seen": [], "more": {"bytes": b"\0\xff", "none": None, "large": 2**70}}, []
    for step in steps(7, adam, sgd, state=state, **options):
        if step == stop:
            break
        for value in [*adam.values(), *sgd.values()]:
            dr.backward(dr.sum(dr.square(value), axis=None))
        adam.step(), sgd.step()
        state["seen"].append(np.float32(step))
        taken.append(step)
        if step == 1:
            adam["points"], adam["half"] = mi.Point3f([1, 2], [3, 4], [5, 6]), mi.Float16(0.5)
            sgd["t"] = dr.full(mi.TensorXf, 2, (2, 3))
            del adam["gone"]
            adam.set_learning_rate(0.05, x=0.2)
    values = {key: (type(x), np.array(x).tolist()) for key, x in [*adam.items(), *sgd.items()]}
    return values, state, taken


def stopped_copy(tmp_path, stop=5, every=2):
    """A copy, since a process resumes only from what another has written."""
    descend(dist.steps, stop, checkpoint=tmp_path / "first", every=every)
    return Path(shutil.move(tmp_path / "first", tmp_path / "copy"))


def test_one_rank_is_the_plain_script():
    assert (dist.rank(), dist.size(), dist.sum(3)) == (0, 1, 3)
    for got, wanted in zip(fits.fit(dist, views=2), fits.fit(fits.ALONE, views=2), strict=True):
        np.testing.assert_array_equal(got, wanted)


@pytest.mark.parametrize(("stop", "first"), [(1, 0), (2, 2), (5, 4), (None, 6)])
def test_a_resumed_fit_ends_where_an_unbroken_one_does(tmp_path, stop, first):
    *found, taken = descend(dist.steps, checkpoint=stopped_copy(tmp_path, stop))
    assert found == list(descend(fits.ALONE.steps)[:2]) and taken == list(range(first, 7))


def test_a_checkpoint_of_format_1_resumes(tmp_path):
    values, state, taken = descend(dist.steps, checkpoint=shutil.copy(STORED, tmp_path))
    wanted, wanted_state, _ = descend(fits.ALONE.steps)
    assert taken == [4, 5, 6] and state == wanted_state and list(values) == list(wanted)
    for key, (cls, numbers) in values.items():
        assert cls is wanted[key][0]
        np.testing.assert_allclose(numbers, wanted[key][1], rtol=1e-5, atol=1e-6)


def edit(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    contents = json.loads(members["contents.json"])
    change(contents)
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in (members | {"contents.json": json.dumps(contents)}).items():
            archive.writestr(name, data)


def flip_a_value(path):
    with zipfile.ZipFile(path) as archive:
        value = archive.read("1")
    data = bytearray(path.read_bytes())
    data[data.index(value)] ^= 1
    path.write_bytes(data)


DAMAGE = {
    "damaged, or is no checkpoint": lambda path: path.write_bytes(path.read_bytes()[:-30]),
    "Bad CRC": flip_a_value,
    "has format 2": lambda path: edit(path, lambda c: c.update(format=2)),
    "lacks 'state'": lambda path: edit(path, lambda c: c.pop("state")),
    "is at step 9": lambda path: edit(path, lambda c: c.update(steps=9)),
    "1 optimisers, not 2": lambda path: edit(path, lambda c: c["optimizers"].pop()),
    "began with SGD as the update rule": lambda path: edit(path, lambda c: c["optimizers"].reverse()),
    "no array class Cube": lambda path: edit(path, lambda c: c["optimizers"][1]["types"].update(t="Cube")),
}


@pytest.mark.parametrize("words", DAMAGE)
def test_a_checkpoint_that_cannot_be_resumed_is_refused_and_kept(tmp_path, words):
    path = Path(shutil.copy(STORED, tmp_path))
    DAMAGE[words](path)
    data, (adam, sgd) = path.read_bytes(), optimizers()
    before = adam.state_dict()
    with pytest.raises(ValueError, match=f"cannot resume from .*{words}"):
        next(dist.steps(7, adam, sgd, checkpoint=path))
    assert path.read_bytes() == data and adam.state_dict() == before


def test_a_failed_write_keeps_the_last_checkpoint(tmp_path):
    state, path = {}, tmp_path / "fit"
    with pytest.raises(TypeError, match="cannot hold this tuple"):
        for step in dist.steps(9, *optimizers(), checkpoint=path, every=1, state=state):
            state["pair"] = (1, 2) if step == 3 else [1, 2]
    assert os.listdir(tmp_path) == ["fit"]
    assert next(dist.steps(9, *optimizers(), checkpoint=shutil.copy(path, tmp_path / "copy"))) == 3


def test_two_loops_cannot_share_a_checkpoint(tmp_path):
    adam, _ = optimizers()
    list(dist.steps(3, adam, checkpoint=tmp_path / "fit"))
    with pytest.raises(ValueError, match="a file of its own"):
        next(dist.steps(9, adam, checkpoint=tmp_path / "fit"))


@pytest.mark.parametrize("loop", [dist.split, list])
def test_values_from_before_a_restart_are_refused_in_the_first_run(tmp_path, loop):
    adam, _ = optimizers()
    x = adam["x"]
    with pytest.raises(RuntimeError, match="pass it `params`"):
        for _ in dist.steps(3, adam, checkpoint=tmp_path / "fit"):
            for _ in loop([0]):
                dr.backward(dr.sum(x))
            adam.step()


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (lambda adam: adam.step(), "an optimiser's step needs all ranks"),
        (lambda adam: dist.sum(1), "cannot be inside a loop over split"),
        (lambda adam: adam.update(x=mi.Float(0, 0)), "replaced inside a loop"),
        (lambda adam: None, "call backward"),
    ],
)
def test_what_would_go_wrong_on_several_ranks_is_refused_on_one(body, words):
    adam, _ = optimizers()
    with pytest.raises(RuntimeError, match=words):
        for _ in dist.steps(1, adam):
            dr.backward(dr.sum(adam["colour"]))
            for _ in dist.split([0]):
                body(adam)
    assert list(np.ravel(dr.grad(adam["colour"]))) == [1, 1, 1]
    assert "step" not in vars(adam) and dist.sum(1) == 1


def test_split_needs_parameters_and_sum_has_no_derivative():
    x = mi.Float(1, 2)
    with pytest.raises(ValueError, match="no gradients to sum"):
        next(dist.split([0], x))
    dr.enable_grad(x)
    for i in dist.split([1, 2], x, [x]):
        for j in dist.split([10, 100]):
            dr.backward(x * (i * j))
    assert list(dr.grad(x)) == [330, 330]
    with pytest.raises(NotImplementedError, match="has no derivative"):
        dr.backward(dist.sum(x * 2))


def test_bad_arguments():
    adam, _ = optimizers()
    for arguments, options, words in [
        ((3,), {}, "needs an optimiser"),
        ((3, {}), {}, "not dict"),
        ((3, adam, adam), {}, "twice"),
        ((-1, adam), {}, "at least 0"),
        ((3, adam), {"every": 0}, "at least 1"),
        ((3, adam), {"params": {}}, "traverse"),
        ((3, adam), {"state": []}, "a dict"),
    ]:
        with pytest.raises((TypeError, ValueError), match=words):
            next(dist.steps(*arguments, **options))
    with pytest.raises(TypeError, match="not str"):
        dist.sum("1")


def python(*arguments, cwd=None, **variables):
    environment = os.environ | variables
    return subprocess.run(
        [sys.executable, *arguments], cwd=cwd, env=environment, capture_output=True, text=True
    )


def test_several_ranks_say_what_library_they_need():
    code = "import sys, backlight; sys.modules['torch'] = None; backlight.distributed.sum(1)"
    last = python("-c", code, RANK="0", WORLD_SIZE="2").stderr.splitlines()[-1]
    assert last.startswith("ImportError: this is one of 2 ranks") and last.endswith("pip install torch")


@pytest.mark.parametrize(("rank", "chosen", "threads"), [(0, 8, 3), (2, 8, 2), (0, 5, 5)])
def test_local_ranks_share_the_cores_unless_the_script_has_chosen(rank, chosen, threads):
    code = (
        "import os; from backlight import jit; os.sched_getaffinity = lambda pid: range(8);"
        f"jit.set_thread_count({chosen}); import backlight.distributed; print(jit.thread_count())"
    )
    assert python("-c", code, LOCAL_RANK=str(rank), LOCAL_WORLD_SIZE="3").stdout == f"{threads}\n"


def test_the_example_fits(tmp_path):
    done = python(EXAMPLE, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    before, after = map(float, re.findall(r"\d\.\d+", done.stdout))
    assert after < before / 5
