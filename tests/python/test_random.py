"""Random numbers, judged by the generators' published outputs and by their distributions."""

import math

import numpy as np
import pytest
from backlight import jit as dr
from backlight.jit import auto, scalar


def number(x):
    return x if isinstance(x, int) else x[0]


@pytest.mark.parametrize("backend", [scalar, auto])
def test_pcg32_gives_the_words_of_its_reference_demo(backend):
    stream = backend.PCG32(1, 42, 54)
    assert [number(stream.next_uint32()) for _ in range(3)] == [0xA15C02B7, 0x7B47F409, 0xBA1D3330]
    assert number(stream.prev_uint32()) == 0xBA1D3330


@pytest.mark.parametrize("backend", [scalar, auto])
def test_philox_gives_the_known_answer_of_random123(backend):
    stream = backend.Philox4x32(0xA4093822_299F31D0, 0x243F6A88, 0x85A308D3, 0x13198A2E, iterations=10)
    stream.counter[3] = 0x03707344
    assert list(map(number, stream.next_uint32x4())) == [0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1]


@pytest.mark.parametrize("backend", [scalar, auto])
def test_a_leap_equals_its_steps(backend):
    start, walker = backend.PCG32(), backend.PCG32()
    for _ in range(37):
        walker.next_uint32()
    assert number((start + 37).state) == number(walker.state)
    assert number((walker - 37).state) == number(start.state)
    assert number(start - walker) == -37


@pytest.mark.parametrize(
    "draw, args",
    [("next_uint64", ()), ("next_float16", ()), ("next_float32", ()), ("next_uint32_bounded", (2**31 + 1,))],
)
def test_each_lane_is_a_scalar_generator_and_idle_ones_stand_still(draw, args):
    wide = auto.PCG32(20, 5, 9)
    found = getattr(wide, draw)(*args, dr.arange(auto.UInt32, 20) != 3)
    for lane in range(20):
        single = scalar.PCG32(1, 5 + lane, 9 + lane)
        assert lane == 3 or found[lane] == getattr(single, draw)(*args)
        assert wide.state[lane] == single.state


def test_an_assigned_state_is_widened():
    wide, single = auto.PCG32(), scalar.PCG32()
    wide.state, wide.inc, single.state, single.inc = auto.UInt32(5), 7, 5, 7
    assert wide.next_uint64()[0] == single.next_uint64()


def normal_cdf(x):
    return np.array([(1 + math.erf(value / math.sqrt(2))) / 2 for value in x.numpy().ravel()])


@pytest.mark.parametrize(
    "uniform",
    [
        lambda: dr.rng(1).random(auto.Array3f, (3, 2000)).numpy(),
        lambda: (dr.rng(2).uniform(auto.TensorXf64, (60, 100), 2, 6).numpy() - 2) / 4,
        lambda: (dr.rng(3).integers(auto.Int, 6000, -500, 500).numpy() + 500.5) / 1000,
        lambda: normal_cdf((dr.rng(4).normal(auto.Array4f, (4, 1500), 1, 2) - 1) / 2),
        lambda: normal_cdf(dr.rng(5).normal(auto.Float64, 6000)),
        lambda: normal_cdf(auto.PCG32(6000).next_float32_normal()),
    ],
)
def test_draws_pass_kolmogorovs_test(uniform):
    distance = abs(np.sort(uniform().ravel()) - (np.arange(6000) + 0.5) / 6000).max()
    assert distance * math.sqrt(6000) < 1.95  # p = 0.001


def test_a_clone_repeats_the_draws_and_no_draw_repeats_the_last():
    generator = dr.rng(7)
    first = list(generator.random(auto.Float, 5))
    twin = generator.clone()
    assert list(generator.random(auto.Float, 5)) == list(twin.random(auto.Float, 5)) != first


def test_a_permutation_keeps_every_entry():
    shuffled = list(dr.rng().permutation(dr.arange(auto.Int, 50)))
    assert shuffled != sorted(shuffled) == list(range(50))


def test_a_traced_loop_draws_what_python_would():
    def body(turn, total, generator):
        return turn + 1, total + generator.random(auto.Float, 1), generator

    state = auto.UInt32(0), auto.Float(0), dr.rng(auto.UInt32(3))
    _, total, _ = dr.while_loop(state, lambda turn, *_: turn < 4, body)
    plain = dr.rng(3)
    assert total[0] == pytest.approx(sum(plain.random(auto.Float, 1)[0] for _ in range(4)))
