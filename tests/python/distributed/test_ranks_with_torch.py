"""Two and three ranks under torchrun, on loopback, against one process that never heard of them.

Importing PyTorch takes seconds for each rank, so there are two launches, of rank_script.py.
"""

import os
import shutil
import threading

import numpy as np
import pytest
import shared_fits as fits
from backlight import distributed as dist
from backlight import jit as dr
from backlight import render as mi
from backlight.distributed._joining import fresh_name
from torch_launches import check, needs_torch, torchrun

pytestmark = needs_torch


@pytest.fixture(scope="module")
def alone():
    """First, so that the ranks find their kernels compiled."""
    mi.set_variant("llvm_ad_rgb")
    found = {name: render(fits.ALONE) for name, render in fits.RENDERS.items()}
    return found | {"samples": fits.fit(fits.ALONE), "views": fits.fit(fits.ALONE, views=2)}


@pytest.fixture(scope="module")
def broken(alone, tmp_path_factory):
    folder = tmp_path_factory.mktemp("two")
    return folder, torchrun("rank_script.py", 2, folder, "break", restarts=2)


@pytest.fixture(scope="module")
def widened(broken, tmp_path_factory):
    folder = tmp_path_factory.mktemp("three")
    shutil.copy(broken[0] / "after-the-kills", folder / "fit.checkpoint")
    return folder, torchrun("rank_script.py", 3, folder)


@pytest.fixture(params=["broken", "widened"], ids=["2 ranks", "3 ranks"])
def ranks(request):
    mi.set_variant("llvm_ad_rgb")
    return request.getfixturevalue(request.param)[1]


@pytest.mark.parametrize("name", fits.RENDERS)
def test_pictures_and_gradients_are_those_of_one_process(ranks, alone, name):
    assert all(x.any() for x in alone[name][:4])
    check(ranks, name, alone[name])


def test_sums_in_double_precision_stay_so(ranks, alone):
    np.testing.assert_allclose(ranks[0]["double"][0], alone["double"][0], rtol=1e-12)


def test_the_ranks_share_the_samples_and_the_cores(ranks):
    assert [found["lanes"] for found in ranks] == [48 * 32 * 4 // len(ranks)] * len(ranks)
    threads = [found["threads"] for found in ranks]
    assert sum(threads) == max(len(os.sched_getaffinity(0)), len(ranks)) and max(threads) - min(threads) <= 1


def test_an_integrator_in_python_gives_the_mean_of_the_ranks_streams(ranks):
    def in_turn(*args, seed, seed_grad, spp, **options):
        total = 0
        for rank, count in enumerate({2: [4, 3], 3: [3, 2, 2]}[len(ranks)]):
            own, other = (mi.sample_tea_32(x, rank + 2)[0] for x in (seed, seed_grad))
            total += mi.render(*args, seed=own, seed_grad=other, spp=count, **options) * (count / spp)
        return total

    check(ranks, "python", fits.tinted(in_turn))


@pytest.mark.parametrize("name", ["samples", "views"])
def test_optimisers_stay_in_step_and_end_where_one_process_does(ranks, alone, name):
    assert alone[name][0].shape == (8, 8, 3) and abs(alone[name][1][0] - 9) > 0.01
    check(ranks, name, alone[name], 1e-4)


def test_unlike_ranks_follow_their_mean_gradient_from_the_values_of_the_first(ranks):
    size = len(ranks)
    a, b = np.array([1, 2]) - (size - 1) / 2, [np.array([1, 2]) - 1 / size, [3, 3], [4, 4]]
    check(ranks, "unlike ranks", [a, b, [1], [1]], 1e-6)


def test_unlike_losses_of_a_picture_give_their_mean_gradient(ranks):
    scene, params = fits.room()
    (texture,) = fits.attach(params, fits.TEXTURE)
    dr.backward(dr.mean(mi.render(scene, params, seed=5, spp=3), axis=None) * (len(ranks) - 1) / 2)
    check(ranks, "unlike losses", fits.numbers(dr.grad(texture)))


def test_sums(ranks):
    n = len(ranks)
    total = sum(range(n))
    tensor = np.full((2, 3), 2 + (n - 1) / 2)
    check(ranks, "sums", [total + n, n / 2, [total, n * 2**30], [[total, total], [n, 2 * n]], tensor, []], 0)


MISTAKES = {
    "keys": "disagree on parameter 'x' in the start of steps(): rank 0 has Float (1,), and rank 1 has none",
    "sizes": "rank 0 has Float (2,), and rank 1 has Float (3,)",
    "resized on one": "disagree on parameter 'x' in an optimiser's step",
    "long message": "disagree on parameter 'key 99'",
    "count": "disagree on count",
    "seed": "disagree on seed in dist.render()",
    "pose": "disagree on the sensor's pose",
    "views": "disagree on item 1",
    "no backward": "call backward() in it",
    "left early": "left early",
    "out of step": "rank 0 is at dist.render(), and rank 1 is at dist.sum()",
    "shapes": "'shape': [3]} on rank 1",
    "no folder": "No such file or directory",
    "damaged": "damaged-1: it is damaged",
}


@pytest.mark.parametrize("name", MISTAKES)
def test_a_mistake_is_an_error_on_every_rank(ranks, name):
    for found in ranks:
        assert MISTAKES[name] in found["mistakes"][name]


def steps_taken(folder, attempt, rank):
    return [int(step) for step in (folder / f"steps-{attempt}-{rank}").read_text().split()]


def test_killed_ranks_lose_no_checkpointed_step(broken):
    """Rank 1 dies in step 5, and then rank 0 halfway through the checkpoint before step 10."""
    folder, ranks = broken
    taken = [steps_taken(folder, attempt, 1) for attempt in range(3)]
    assert taken == [[0, 1, 2, 3, 4, 5], [4, 5, 6, 7, 8, 9], [8, 9, 10, 11]]
    assert (folder / "partial-files").read_text() == "1" and not list(folder.glob("*.partial"))
    check(ranks, "resumed", ranks[0]["samples"], 0)


def test_a_fit_resumes_on_more_ranks_from_whichever_has_the_file(widened, alone):
    folder, ranks = widened
    assert steps_taken(folder, 0, 0) == [8, 9, 10, 11]
    check(ranks, "resumed", alone["samples"], 1e-4)


def test_a_fit_resumes_in_one_process(broken, alone, tmp_path):
    mi.set_variant("llvm_ad_rgb")
    taken, file = [], shutil.copy(broken[0] / "after-the-kills", tmp_path)
    check([{"fit": fits.fit(dist, before_step=taken.append, checkpoint=file)}], "fit", alone["samples"], 1e-4)
    assert taken == [8, 9, 10, 11]


def test_attempts_that_share_a_store_get_different_names():
    import torch.distributed

    store, names = torch.distributed.HashStore(), []
    for _ in range(2):
        store.add("backlight/asked", 1)  # by a rank that then died
        threads = [
            threading.Thread(target=lambda r=r: names.append(fresh_name(store, r, 3))) for r in range(3)
        ]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    assert names == names[:1] * 3 + names[3:4] * 3 and names[0] != names[3]
