"""What each rank runs under torchrun. It leaves what it found in the folder, for the tests to judge.

With "break", the first two attempts at a fit end in SIGKILL.
"""

import os
import pickle
import shutil
import signal
import sys
import warnings
import zipfile
from pathlib import Path

import shared_fits as fits
from backlight import distributed as dist
from backlight import jit as dr
from backlight import render as mi

mi.set_variant("llvm_ad_rgb")

FOLDER, RANK = Path(sys.argv[1]), dist.rank()
CHECKPOINT = FOLDER / "fit.checkpoint"
ATTEMPT = int(os.environ["TORCHELASTIC_RESTART_COUNT"])


def die(*unused):
    os.kill(os.getpid(), signal.SIGKILL)


def die_after_one_member(archive, *member, write=zipfile.ZipFile.writestr):
    write(archive, *member)
    archive.fp.flush()
    die()


def fit_that_may_break():
    taken = FOLDER / f"steps-{ATTEMPT}-{RANK}"
    if RANK == 0 and ATTEMPT == 2:
        shutil.copy(CHECKPOINT, FOLDER / "after-the-kills")
        (FOLDER / "partial-files").write_text(str(len(list(FOLDER.glob("*.partial")))))

    def before_step(step):
        with taken.open("a") as file:
            print(step, file=file)
        if "break" in sys.argv and (ATTEMPT, RANK, step) == (0, 1, 5):
            die()
        if "break" in sys.argv and (ATTEMPT, RANK, step) == (1, 0, 9):
            zipfile.ZipFile.writestr = die_after_one_member

    # Only one rank sees the file, as after a restart on machines that share no disk.
    hidden = "break" not in sys.argv and RANK != 2
    return fits.fit(dist, before_step=before_step, checkpoint=f"{CHECKPOINT}{'-own' * hidden}", every=2)


def unlike_ranks():
    """Each starts elsewhere, lists its keys in another order, has a loss of its own, and edits a value."""
    start = {
        "a": mi.Float(1, 2) + RANK,
        "b": mi.Point3f([1, 2], 3, 4),
        "c": mi.Float64(1),
        "h": mi.Float16(1),
    }
    sgd = mi.ad.SGD(0.5, dict(sorted(start.items(), reverse=RANK == 1)))
    for step in dist.steps(2, sgd):
        if step == 1:
            sgd["c"] += RANK * 2.0**-40
        dr.backward(dr.sum(sgd["a"] * RANK))
        if RANK == 1:
            dr.backward(dr.sum(sgd["b"].x))
        sgd.step()
    return fits.numbers(*(sgd[key] for key in "abch"))


def unlike_losses():
    scene, params = fits.room()
    (texture,) = fits.attach(params, fits.TEXTURE)
    dr.backward(dr.mean(dist.render(scene, params, seed=5, spp=3), axis=None) * RANK)
    return fits.numbers(dr.grad(texture))


def sums():
    tensor = dr.full(mi.TensorXf, 2, (2, 3)) if RANK == 1 else 0.5
    values = RANK + 1, 0.5, mi.UInt32(RANK, 2**30), mi.Point2f(RANK, [1, 2]), tensor, mi.Float()
    return fits.numbers(*map(dist.sum, values))


def loop(body=lambda adam: None, values=None, count=1, **options):
    adam = mi.ad.Adam(0.1, values or {"x": mi.Float(1, 2)})
    for _ in dist.steps(count, adam, **options):
        body(adam)
        adam.step()


def leave_early(adam):
    with warnings.catch_warnings(action="ignore"):
        for _ in dist.split(range(9)):
            break


def mistakes():
    scene, _ = fits.room()
    if RANK == 1:
        (FOLDER / "damaged-1").write_text("x")
    attempts = {
        "keys": lambda: loop(values={"y" if RANK == 1 else "x": mi.Float(1)}),
        "sizes": lambda: loop(values={"x": dr.ones(mi.Float, 2 + (RANK == 1))}),
        "resized on one": lambda: loop(lambda adam: adam.update(x=dr.ones(mi.Float, 2 + (RANK == 1)))),
        "long message": lambda: loop(values={f"key {i}": mi.Float(1) for i in range(99 + (RANK == 1))}),
        "count": lambda: loop(count=1 + RANK),
        "seed": lambda: dist.render(scene, seed=RANK),
        "pose": lambda: dist.render(scene, sensor=mi.load_dict(fits.camera(0.1 * RANK))),
        "views": lambda: loop(lambda adam: list(dist.split([0, RANK]))),
        "no backward": lambda: loop(lambda adam: list(dist.split([0]))),
        "left early": lambda: loop(leave_early),
        "out of step": lambda: dist.sum(1) if RANK else dist.render(scene),
        "shapes": lambda: dist.sum(dr.ones(mi.Float, 2 + RANK)),
        "no folder": lambda: loop(checkpoint=FOLDER / "missing" / "file"),
        "damaged": lambda: loop(checkpoint=FOLDER / f"damaged-{RANK}"),
    }
    messages = {}
    for name, attempt in attempts.items():
        try:
            attempt()
        except (RuntimeError, OSError, ValueError) as error:
            messages[name] = str(error)
    return messages


def own_lanes():
    """How many samples of the picture this rank takes."""
    scene, _ = fits.room(width=48, height=32)
    with dr.scoped_set_flag(dr.JitFlag.KernelHistory):
        dist.render(scene, spp=4)
        return max(launch["size"] for launch in dr.kernel_history())


found = {"threads": dr.thread_count(), "resumed": fit_that_may_break()}
found |= {name: render(dist) for name, render in fits.RENDERS.items()}
found |= {"samples": fits.fit(dist), "views": fits.fit(dist, views=2), "python": fits.tinted(dist.render)}
found |= {"mistakes": mistakes(), "unlike ranks": unlike_ranks(), "unlike losses": unlike_losses()}
found |= {"sums": sums(), "lanes": own_lanes()}
(FOLDER / f"found-{RANK}").write_bytes(pickle.dumps(found))
