import gc
import weakref

import numpy as np
import pytest
from backlight import jit as dr
from backlight.jit.auto.ad import Array3f, Complex2f, Float, TensorXf, UInt32


def attached(value):
    dr.enable_grad(value)
    return value


def test_backward_reaches_every_member_of_a_tree():
    tree = attached({"a": Float(1, 2), "b": [Array3f(1, 2, 3)], "n": UInt32(4), "k": 7})
    dr.backward(tree["a"] * dr.squared_norm(tree["b"][0]))
    gradients = dr.grad(tree)
    assert list(gradients["a"]) == [14, 14]
    assert np.array_equal(gradients["b"][0].numpy(), [[6], [12], [18]])
    assert list(gradients["n"]) == [0] and gradients["k"] == 0


def test_a_stored_gradient_seeds_backward_from_only():
    x = attached(Float(1, 2))
    y = x * x
    y.grad = [10, 100]
    dr.backward_from(y)
    assert list(x.grad) == [20, 400]
    z = x * 3
    dr.forward(x)
    assert list(z.grad) == [3, 3]
    z = x * 5
    z.grad = 7
    dr.backward(z)
    assert list(x.grad) == [5, 5]


def test_each_component_is_seeded_even_if_they_share_a_value():
    x = attached(Float(2))
    dr.backward(Array3f(x))
    assert list(x.grad) == [3]
    z = attached(Complex2f(1, 2))
    dr.backward(z * 2.0)
    assert np.array_equal(z.grad.numpy(), [2 + 2j])


def test_forward_to_and_backward_to_return_the_gradients():
    x, y = attached(Float(3)), attached(Float(5))
    dr.set_grad((x, y), (1, 10))
    assert list(dr.forward_to(x * y)) == [5 + 30]
    z = x * y
    dr.set_grad(z, 2)
    assert [list(g) for g in dr.backward_to(x, y)] == [[10], [6]]


def test_a_detached_value_is_refused_unless_allowed():
    with pytest.raises(RuntimeError, match="enable_grad"):
        dr.backward(Float(1))
    dr.backward(Float(1), flags=dr.ADFlag.Default | dr.ADFlag.AllowNoGrad)


def test_gradients_of_tensors_keep_their_shape():
    t = attached(TensorXf(np.arange(6, dtype=np.float32).reshape(2, 3)))
    dr.set_grad(t, 1)
    dr.accum_grad(t, np.eye(2, 3, dtype=np.float32))
    assert np.array_equal(t.grad.numpy(), 1 + np.eye(2, 3))
    dr.clear_grad(t)
    assert not t.grad.numpy().any()


def test_replace_grad_and_relative_grad():
    x = attached(Float(2, 0, 4))
    y = dr.replace_grad(7.0, x * x)
    dr.backward(y)
    assert list(y) == [7, 7, 7] and list(x.grad) == [4, 0, 8]
    dr.clear_grad(x)
    one = dr.relative_grad(x)
    dr.backward(one)
    assert list(one) == [1, 1, 1] and list(x.grad) == [0.5, 0, 0.25]


def test_scopes_suspend_and_resume_single_arrays():
    x, y = attached(Float(2)), attached(Float(3))
    with dr.suspend_grad():
        assert not dr.grad_enabled(x * y)
        with dr.resume_grad(y):
            z = x * y
    dr.backward(z)
    assert list(x.grad) == [0] and list(y.grad) == [2]


def test_isolation_holds_gradients_back_until_it_ends():
    x = attached(Float(3))
    y = x * x
    with dr.isolate_grad():
        dr.backward(y * 2)
        dr.backward(y * 5)
        assert list(x.grad) == [0]
    assert list(x.grad) == [42]


class Polar(dr.CustomOp):
    """The derivatives are ten times too large, which shows that they are the ones used."""

    def eval(self, radius, angle=0.0):
        self.radius, (self.sin, self.cos) = radius, dr.sincos(angle)
        return {"x": radius * self.cos, "y": radius * self.sin}

    def forward(self):
        along, around = self.grad_in("radius") * 10, self.grad_in("angle") * self.radius * 10
        self.set_grad_out(
            {"x": along * self.cos - around * self.sin, "y": along * self.sin + around * self.cos}
        )

    def backward(self):
        g = self.grad_out()
        self.set_grad_in("radius", 10 * (g["x"] * self.cos + g["y"] * self.sin))
        self.set_grad_in("angle", 10 * self.radius * (g["y"] * self.cos - g["x"] * self.sin))


def test_custom_op_in_both_directions():
    radius, angle = attached(Float(2, 3)), attached(Float(0.5))
    dr.backward(dr.custom(Polar, radius, angle=angle)["y"])
    assert np.allclose(radius.grad.numpy(), 10 * np.sin(0.5))
    assert np.allclose(angle.grad.numpy(), 50 * np.cos(0.5))
    dr.set_grad(radius, 1)
    assert list(dr.forward_to(dr.custom(Polar, radius)["x"])) == [10, 10]


def test_custom_op_without_a_rule_refuses_by_name():
    class Opaque(dr.CustomOp):
        def eval(self, x):
            return x * 2

    with pytest.raises(RuntimeError, match=r"Opaque.*backward"):
        dr.backward(dr.custom(Opaque, attached(Float(1))))


def test_custom_op_is_freed_with_its_result():
    made = []

    class Noted(dr.CustomOp):
        def eval(self, x):
            made.append(weakref.ref(self))
            return x + 1

    x = attached(Float(1))
    y = dr.custom(Noted, x)
    assert made[0]() is not None
    del y
    dr.eval(x + 1)
    gc.collect()
    assert made[0]() is None
