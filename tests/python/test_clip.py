"""A value that has been clamped must be able to move back inside."""

from backlight import jit as dr
from backlight.jit.llvm.ad import Float


def test_clip_has_a_gradient_at_its_bounds_and_none_beyond():
    x = Float(-1, 0, 0.5, 1, 2)
    dr.enable_grad(x)
    y = dr.clip(x, 0, 1)
    dr.backward(y)
    assert list(y) == [0, 0, 0.5, 1, 1]
    assert list(dr.grad(x)) == [0, 1, 1, 1, 0]
