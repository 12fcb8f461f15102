"""Random numbers and noise in kernels, against a NumPy hash, closed-form moments and finite differences."""

import math

import backlight.kernels as wp
import numpy as np
import pytest
from builtin_checks import Launched, to_numpy

COUNT = 20000


def pcg(x):
    state = x * np.uint32(747796405) + np.uint32(2891336453)
    word = (state ^ state >> (4 + (state >> 28))) * np.uint32(277803737)
    return word ^ word >> 22


def test_streams_are_the_pcg_hash_bit_for_bit():
    @wp.kernel
    def draw(words: wp.array[wp.uint32], dice: wp.array[int], floats: wp.array[float]):
        i = wp.tid()
        state = wp.rand_init(42, i)
        words[i] = wp.randu(state)
        dice[i] = wp.randi(state, -2, 4)
        floats[i] = wp.randf(state)

    words, dice, floats = (wp.zeros(100, dtype=t) for t in (wp.uint32, int, float))
    wp.launch(draw, 100, [words, dice, floats])
    first = pcg(pcg(42 + pcg(np.arange(100, dtype=np.uint32))))
    np.testing.assert_array_equal(words.numpy(), first)
    np.testing.assert_array_equal(dice.numpy(), (pcg(first) % 6).astype(int) - 2)
    np.testing.assert_array_equal(floats.numpy(), (pcg(pcg(first)) >> 8) / 2**24)


@pytest.mark.parametrize(
    ("name", "dtype", "mean", "mean_square"),
    [
        ("randn", wp.float32, 0, 1),
        ("sample_triangle", wp.vec2, 1 / 3, 1 / 6),
        ("sample_unit_square", wp.vec2, 0, 1 / 12),
        ("sample_unit_ring", wp.vec2, 0, 1 / 2),
        ("sample_unit_disk", wp.vec2, 0, 1 / 4),
        ("sample_unit_cube", wp.vec3, 0, 1 / 12),
        ("sample_unit_sphere_surface", wp.vec3, 0, 1 / 3),
        ("sample_unit_sphere", wp.vec3, 0, 1 / 5),
        ("sample_unit_hemisphere_surface", wp.vec3, [0, 0, 1 / 2], 1 / 3),
        ("sample_unit_hemisphere", wp.vec3, [0, 0, 3 / 8], 1 / 5),
    ],
)
def test_samples_have_the_right_moments(name, dtype, mean, mean_square):
    sample = getattr(wp, name)

    @wp.kernel
    def draw(out: wp.array[dtype]):
        state = wp.rand_init(7, wp.tid())
        out[wp.tid()] = sample(state)

    out = wp.zeros(COUNT, dtype=dtype)
    wp.launch(draw, COUNT, [out])
    for found, expected in ((out.numpy(), mean), (out.numpy() ** 2, mean_square)):
        assert (np.abs(found.mean(0) - expected) < 4 * found.std(0) / math.sqrt(COUNT)).all()


@wp.kernel
def draw_counts(mean: float, out: wp.array[wp.uint32]):
    state = wp.rand_init(8, wp.tid())
    out[wp.tid()] = wp.poisson(state, mean)


@pytest.mark.parametrize("mean", [0.5, 9.0, 10.0, 300.0])
def test_poisson_counts_follow_their_law(mean):
    out = wp.zeros(COUNT, dtype=wp.uint32)
    wp.launch(draw_counts, COUNT, [mean, out])
    found = np.bincount(out.numpy())
    law = [math.exp(k * math.log(mean) - mean - math.lgamma(k + 1)) for k in range(len(found))]
    assert np.abs(np.cumsum(found) / COUNT - np.cumsum(law)).max() < 1.95 / math.sqrt(COUNT)  # Kolmogorov


SEED = wp.uint32(11)


@pytest.mark.parametrize("vec", [wp.vec2, wp.vec3, wp.vec4])
def test_noise_vanishes_on_the_lattice_repeats_and_has_a_gradient(vec):
    n = vec._length_
    point, periods = vec([0.25, 1.625, 2.375, 0.75][:n]), [3, 4, 5, 2][:n]
    assert wp.noise(SEED, vec(periods)) == 0
    assert wp.pnoise(SEED, point + vec(periods), *periods) == wp.noise(SEED, point) != 0

    @wp.func
    def height(p: vec):
        return wp.noise(SEED, p)

    Launched(height, [point], wp.float32).check_gradients(step=2e-3, tolerance=2e-3)


def test_curl_noise_is_the_curl_of_noise():
    point, h = wp.vec2(0.3, -1.6), 2e-3
    dx, dy = (
        (wp.noise(SEED, point + d) - wp.noise(SEED, point - d)) / (2 * h)
        for d in (wp.vec2(h, 0), wp.vec2(0, h))
    )
    np.testing.assert_allclose(to_numpy(wp.curlnoise(SEED, point)), [-dy, dx], atol=1e-3)

    @wp.func
    def flow(p: wp.vec3):
        return wp.curlnoise(SEED, p, octaves=wp.uint32(2))

    launched = Launched(flow, [wp.vec3(0.3, -1.6, 2.2)], wp.vec3)
    launched.check_gradients(step=1e-3, tolerance=5e-3)
    jacobian = np.array([launched.gradients(axis)[0] for axis in np.eye(3)])
    assert abs(np.trace(jacobian)) < 1e-5 * np.abs(jacobian).max()
