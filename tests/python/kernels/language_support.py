"""Judges for the kernel language: Python itself, and finite differences."""

import numpy as np
from backlight import kernels as wp

Floats, Doubles, Ints = wp.array[float], wp.array[wp.float64], wp.array[int]


def run(kernel, dim, *inputs, shape=None, dtype=float):
    """Launches a kernel whose last argument is its output."""
    out = wp.zeros(dim if shape is None else shape, dtype=dtype)
    wp.launch(kernel, dim, [*inputs, out])
    return out.numpy()


def gradient(kernel, dim, values, *inputs, weights, dtype=float):
    """Of the weighted sum of the last argument, by the first."""
    x = wp.array(values, dtype=dtype, requires_grad=True)
    seed = wp.array(weights, dtype=x.dtype._wp_scalar_type_)
    out = wp.zeros_like(seed, requires_grad=True)
    with wp.Tape() as tape:
        wp.launch(kernel, dim, [x, *inputs, out])
    tape.backward(grads={out: seed})
    return x.grad.numpy()


def assert_gradient_matches_differences(kernel, dim, values, *inputs, size, dtype=wp.float64):
    weights = np.random.default_rng(1).normal(size=size)

    def loss(x):
        return run(kernel, dim, wp.array(x, dtype=dtype), *inputs, shape=size, dtype=wp.float64) @ weights

    nudges = 1e-6 * np.eye(values.size).reshape(-1, *values.shape)
    expected = np.reshape([(loss(values + h) - loss(values - h)) / 2e-6 for h in nudges], values.shape)
    assert np.abs(expected).max() > 0.01
    found = gradient(kernel, dim, values, *inputs, weights=weights, dtype=dtype)
    np.testing.assert_allclose(found, expected, rtol=1e-5, atol=1e-7)
