"""Every sampler in the plugin list, on arrays and in pictures."""

import numpy as np
import pytest
from backlight import jit as dr
from backlight import render as mi
from transport_scenes import camera, load, picture, plugins_of, pose

SAMPLERS = plugins_of("sampler")
EVEN = [name for name in SAMPLERS if name != "independent"]


def seeded(name, count, sequences=1, seed=0, **more):
    sampler = mi.load_dict({"type": name, "sample_count": count, **more})
    sampler.set_samples_per_wavefront(sampler.sample_count())
    sampler.seed(seed, sampler.sample_count() * sequences)
    return sampler


def cells(points, *sides):
    """How many of the points, which are rows of coordinates, lie in each cell of a grid."""
    return np.histogramdd(np.atleast_2d(points).T, sides, [(0, 1)] * len(sides))[0]


@pytest.mark.parametrize("name", SAMPLERS)
def test_one_sample_of_each_pixel_is_uniform_in_all_dimensions_at_once(name):
    sampler = seeded(name, 4, sequences=8000)
    draws = np.vstack([np.array(draw()) for draw in [sampler.next_1d, sampler.next_2d] * 2])[:, 1::4]
    assert draws.min() >= 0 and draws.max() < 1
    expected = 8000 / 3**6
    chi2 = ((cells(draws, *[3] * 6) - expected) ** 2 / expected).sum()
    assert chi2 < 728 + 5 * np.sqrt(2 * 728)


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("independent", [1, 2, 10, 26]),
        ("stratified", [1, 4, 16, 36]),
        ("multijitter", [1, 2, 12, 30]),
        ("orthogonal", [4, 4, 25, 49]),
        ("ldsampler", [4, 4, 16, 64]),
    ],
)
def test_counts_are_rounded_up(name, counts):
    for asked, expected in zip([1, 2, 10, 26], counts, strict=True):
        sampler = mi.load_dict({"type": name, "sample_count": asked})
        assert sampler.sample_count() == expected
        sampler.set_sample_count(100)
        sampler.set_sample_count(asked)
        assert sampler.sample_count() == expected


@pytest.mark.parametrize(
    ("name", "count", "grids"),
    [
        ("stratified", 36, [(6, 6)]),
        ("multijitter", 30, [(6, 5), (30, 1), (1, 30)]),
        ("orthogonal", 25, [(5, 5), (25, 1), (1, 25)]),
        ("ldsampler", 64, [(2**k, 2 ** (6 - k)) for k in range(7)]),
    ],
)
def test_each_cell_has_one_sample(name, count, grids):
    sampler = seeded(name, count)
    for _ in range(2):
        assert (cells(np.array(sampler.next_1d()), count) == 1).all()
        points = np.array(sampler.next_2d())
        assert all((cells(points, *grid) == 1).all() for grid in grids)


def test_orthogonal_stratifies_every_pair_of_dimensions():
    sampler = seeded("orthogonal", 25, jitter=False)
    draws = [np.array(sampler.next_1d()) for _ in range(6)]
    assert np.allclose(np.sort(draws[0]), (np.arange(25) + 0.5) / 25)
    assert all((cells([draws[i], draws[j]], 5, 5) == 1).all() for i in range(6) for j in range(i))


@pytest.mark.parametrize("name", SAMPLERS)
def test_an_edge_has_its_area_and_even_samplers_find_it_sooner(name):
    """Every pixel of one column is covered by the same third."""
    sensor = {**camera(name, width=1, height=64), "type": "orthographic"}
    del sensor["fov"]
    card = {"type": "rectangle", "to_world": pose().translate([-1 - 1 / 3, 0, 0]).scale([1, 100, 1])}
    scene = load("prb", {**sensor, "film": {**sensor["film"], "pixel_format": "rgba"}}, card=card)
    alpha = picture(scene, spp=49)[..., 3]
    independent = np.sqrt(2 / 9 / 49)
    assert abs(alpha.mean() - 1 / 3) < 4 * independent / 8
    assert alpha.std() < 0.55 * independent if name in EVEN else alpha.std() > 0.7 * independent


def test_scalar_samples_are_those_of_the_lanes():
    lanes = np.array(seeded("stratified", 9).next_2d()).T
    mi.set_variant("scalar_rgb")
    sampler = mi.load_dict({"type": "stratified", "sample_count": 9})
    sampler.seed(0)
    for expected in lanes:
        assert list(sampler.next_2d()) == list(expected)
        sampler.advance()


def test_a_clone_goes_on_alike_and_a_fork_starts_afresh():
    sampler = seeded("multijitter", 6, seed=3, jitter=False)
    first = np.array(sampler.next_1d())
    clone, fork = sampler.clone(), sampler.fork()
    assert np.array_equal(clone.next_2d(), sampler.next_2d())
    fork.seed(3, 6)
    assert np.array_equal(fork.next_1d(), first)
    clone.set_sample_count(20)
    assert (sampler.sample_count(), clone.sample_count()) == (6, 20)


def test_seeds_add_up_and_differ():
    def first(seed, own):
        sampler = mi.load_dict({"type": "independent", "seed": own})
        sampler.seed(seed, 8)
        return np.array(sampler.next_1d())

    assert np.array_equal(first(2, 3), first(mi.UInt32(5), 0))
    assert not np.isin(first(5, 0), first(6, 0)).any()


@pytest.mark.parametrize("mode", ["symbolic", "evaluated"])
def test_it_is_the_state_of_loops_and_branches(mode):
    @dr.syntax
    def total_of(sampler, trips):
        total = mi.Float(0)
        while dr.hint(trips > 0, mode=mode):
            if trips != 2:
                total += sampler.next_1d()
            trips -= 1
        return total

    sampler = seeded("independent", 4)
    twin = sampler.clone()
    draws = np.array([twin.next_1d() for _ in range(4)]).T
    total = total_of(sampler, mi.UInt32(0, 1, 3, 4))
    assert np.allclose(total, [draws[lane, :lane].sum() for lane in range(4)])
    assert np.array_equal(sampler.next_1d(), np.diag(draws))


def test_neither_seeds_nor_dimensions_compile():
    sampler, hashes = mi.load_dict({"type": "independent"}), set()
    with dr.scoped_set_flag(dr.JitFlag.KernelHistory):
        for seed in range(3):
            sampler.seed(seed, 64)
            for _ in range(3):
                dr.eval(sampler.next_1d())
                hashes.add(dr.kernel_history([dr.KernelType.JIT])[-1]["hash"])
    assert len(hashes) == 1


def test_mistakes_are_named():
    sampler = mi.load_dict({"type": "independent", "sample_count": 6})
    with pytest.raises(RuntimeError, match="wavefront_size"):
        sampler.seed(0)
    with pytest.raises(RuntimeError, match="multiple"):
        sampler.set_samples_per_wavefront(4)
    with pytest.raises(ValueError, match="at least 1"):
        sampler.set_sample_count(0)
    with pytest.raises(RuntimeError, match="strength"):
        mi.load_dict({"type": "orthogonal", "strength": 3})
