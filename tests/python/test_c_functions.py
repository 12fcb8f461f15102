"""C functions as operations on arrays, against NumPy and closed forms."""

import backlight
import numpy as np
import pytest
from backlight import jit as dr
from backlight.jit.auto.ad import Array3f, Float, Float64, Int, TensorXf

SOURCE = """\
#include <backlight/autodiff.h>
#include <math.h>
float look_up(const float *table, int i) { return table[i]; }
double power(double x, int n) { double r = 1; while (n-- > 0) r *= x; return r; }
float polynomial(float x, const float *c, int n) {
    float sum = 0;
    for (int i = n - 1; i >= 0; i--) sum = sum * x + look_up(c, i);
    return sum;
}
typedef struct { float x, y, z; } point;
typedef struct { float length; int octant; } summary;
summary summarise(point p) { return (summary){sqrtf(p.x * p.x + p.y * p.y + p.z * p.z), -(p.x < 0)}; }
void square_into(float *out, int i, float x) { out[i] = x * x; }
void copy(float *out, const float *in, int i) { out[i] = in[i]; }
double half_slope(double x) { return x * bl_detach(x); }
float elsewhere(float);
float incomplete(float x) { return elsewhere(x); }
"""


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("c") / "model.c"
    path.write_text(SOURCE)
    return backlight.c.load(path)


def attached(array):
    dr.enable_grad(array)
    return array


def test_a_loop_of_any_length_has_both_derivatives(model):
    values, n = np.linspace(0.5, 1.5, 37), np.arange(37, dtype=np.int32) % 9
    x = attached(Float64(values))
    y = model.power(x, Int(n))
    assert np.allclose(y, values**n)
    dr.backward(y)
    assert np.allclose(dr.grad(x), n * values ** (n - 1.0))
    x = attached(Float64(values))
    y = model.power(x, 3)
    dr.forward(x)
    assert np.allclose(dr.grad(y), 3 * values**2)


def test_a_pointer_is_a_whole_array_with_a_gradient(model):
    values, c = np.linspace(-1, 1, 100, dtype=np.float32), attached(TensorXf([1, 2, 3]))
    y = model.polynomial(Float(values), c, 3)
    assert np.allclose(y, np.polyval([3, 2, 1], values), atol=1e-5)
    dr.backward(y)
    assert np.allclose(dr.grad(c), [100, 0, np.sum(values**2)], atol=1e-3)


def test_structs_go_in_and_out_as_their_members(model):
    length, octant = model.summarise(Array3f([3, -2], [4, 3], [12, 6]))
    assert list(length) == [13, 7] and list(octant) == [0, -1]


def test_writing_through_a_pointer_is_a_differentiable_scatter(model):
    x, out = attached(Float(1, 2, 3)), dr.full(Float, 9, 4)
    before = Float(out)
    assert model.square_into(out, Int(3, 0, 1), x) is None
    assert list(out) == [4, 9, 9, 1] and list(before) == [9] * 4
    dr.backward(out * Float(1, 10, 100, 1000))
    assert list(dr.grad(x)) == [2000, 4, 60]


def test_it_fuses_and_runs_inside_a_symbolic_loop(model):
    c = attached(Float(0, 2))
    _, y = dr.while_loop(
        (Int(0, 1, 2), Float(1)), lambda i, y: i < 3, lambda i, y: (i + 1, model.polynomial(y, c, 2))
    )
    assert list(y) == [8, 4, 2]
    dr.backward(y)
    assert dr.grad(c)[1] == 3 * 4 + 2 * 2 + 1


def test_detach_stops_a_gradient(model):
    x = attached(Float64(3))
    dr.backward(model.half_slope(x))
    assert dr.grad(x)[0] == 3


def test_mistakes_are_named(model):
    table = Float(1, 2)
    with pytest.raises(IndexError, match=r"model\.c:3.*index 5"):
        dr.eval(model.look_up(table, Int(0, 5)))
    with pytest.raises(RuntimeError, match="argument 1 of look_up does not point to f64"):
        model.look_up(Float64(1, 2), 0)
    with pytest.raises(RuntimeError, match="takes 2 numbers and pointers, not 1"):
        model.look_up(table)
    with pytest.raises(RuntimeError, match="also argument 2"):
        model.copy(table, table, 0)
    with pytest.raises(NotImplementedError, match=r"model\.c:17.*elsewhere"):
        model.incomplete(table)
