"""Functions whose obvious formula would lose a gradient, or compile again and again."""

import numpy as np
from backlight import jit as dr
from backlight.jit.auto.ad import Float


def test_clip_has_a_gradient_at_its_bounds_and_none_beyond():
    x = Float(-1, 0, 0.5, 1, 2)
    dr.enable_grad(x)
    y = dr.clip(x, 0, 1)
    dr.backward(y)
    assert list(y) == [0, 0, 0.5, 1, 1]
    assert list(dr.grad(x)) == [0, 1, 1, 1, 0]


def test_a_changing_integer_power_is_one_kernel():
    values, hashes = np.linspace(-1.2, 1.3, 9, dtype=np.float32), set()
    for k in range(6, 20):
        x = Float(values)
        dr.enable_grad(x)
        dr.kernel_history_clear()
        with dr.scoped_set_flag(dr.JitFlag.KernelHistory, True):
            y = x**k
            dr.backward(y)
            slope = dr.grad(x)
            dr.eval(y, slope)
        hashes |= {launch["hash"] for launch in dr.kernel_history([dr.KernelType.JIT])}
        assert np.allclose(y.numpy(), values**k, rtol=1e-5)
        assert np.allclose(slope.numpy(), k * values ** (k - 1), rtol=1e-5)
    assert len(hashes) == 1
