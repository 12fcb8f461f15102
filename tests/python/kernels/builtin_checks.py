"""Runs a built-in on NumPy data, from Python and in a kernel, and differentiates it both ways."""

import backlight.kernels as wp
import numpy as np


def to_host(x, kind=None):
    """A NumPy value in double precision: a vector or a matrix by its shape, or else of that kind."""
    x = np.asarray(x, float)
    if kind:
        return kind(x)
    if x.ndim == 0:
        return wp.float64(float(x))
    return (wp.types.vector(len(x), wp.float64) if x.ndim == 1 else wp.types.matrix(x.shape, wp.float64))(x)


def to_numpy(value):
    if isinstance(value, tuple):
        return tuple(map(to_numpy, value))
    return np.array(value).reshape(value._shape_) if wp.types.is_composite(value) else np.array(float(value))


def _kernel(function, types, result):
    """Applies a function of up to three arguments; the arrays that it does not need are ignored."""
    count = len(types)
    first, second, third = (*types, float, float)[:3]

    @wp.kernel
    def apply(a: wp.array[first], b: wp.array[second], c: wp.array[third], out: wp.array[result]):
        if wp.static(count == 1):
            out[0] = function(a[0])
        elif wp.static(count == 2):
            out[0] = function(a[0], b[0])
        else:
            out[0] = function(a[0], b[0], c[0])

    return apply


class Launched:
    """A function of host values, as a kernel."""

    def __init__(self, function, args, result):
        self.types, self.result = [type(arg) for arg in args], result
        self.kernel = _kernel(function, self.types, result)
        self.point = [to_numpy(arg) for arg in args]

    def _run(self, point):
        inputs = [
            wp.array(x[None], dtype=t, requires_grad=True) for x, t in zip(point, self.types, strict=True)
        ]
        out = wp.zeros(1, dtype=self.result, requires_grad=True)
        with wp.Tape() as tape:
            wp.launch(self.kernel, 1, [*inputs, *[None] * (3 - len(inputs)), out])
        return inputs, out, tape

    def value(self, point=None):
        return self._run(point or self.point)[1].numpy()[0]

    def gradients(self, weights):
        inputs, out, tape = self._run(self.point)
        tape.backward(grads={out: wp.array(np.asarray(weights)[None], dtype=self.result)})
        return [x.grad.numpy()[0] for x in inputs]

    def check_gradients(self, step=1e-6, tolerance=1e-6):
        """Against central differences along a random direction, for each argument."""
        rng = np.random.default_rng(5)
        weights = rng.normal(size=self.value().shape)
        for k, gradient in enumerate(self.gradients(weights)):
            direction = rng.normal(size=gradient.shape)
            ahead, behind = (
                self.value([x + h * direction if j == k else x for j, x in enumerate(self.point)])
                for h in (step, -step)
            )
            expected = np.sum(weights * (ahead - behind)) / (2 * step)
            np.testing.assert_allclose(np.sum(gradient * direction), expected, rtol=tolerance, atol=tolerance)
