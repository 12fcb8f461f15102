import numpy as np
import pytest
from backlight import jit as dr
from backlight.jit.auto.ad import Array2f, Bool, Float, UInt32

pytestmark = pytest.mark.parametrize("mode", ["symbolic", "evaluated"])


def test_each_arm_starts_from_the_arguments_and_runs_once(mode):
    calls = []

    def arm(amount):
        def run(v, kept):
            calls.append(amount)
            v.x += amount
            return v.x * v.y, kept

        return run

    v, kept = Array2f([1, 2], [10, 20]), Float(1, 2, 3)
    product, returned = dr.if_stmt((v, kept), Bool(True, False), arm(1), arm(100), mode=mode)
    assert list(product) == [20, 2040] and list(v.x) == [2, 102]
    assert list(returned) == [1, 2, 3] and returned is kept and calls == [1, 100]


@dr.syntax
def test_scatters_and_gathers_happen_only_in_their_lanes(mode):
    index, table, hits = UInt32(0, 1, 900), Float(5, 6), dr.zeros(UInt32, 3)
    if dr.hint(index < 2, mode=mode):
        found = dr.gather(Float, table, index)
        dr.scatter_add(hits, 1, 2)
    else:
        found = Float(-1)
        dr.scatter_add(hits, 10, 0)
    assert list(found) == [5, 6, -1] and list(hits) == [10, 0, 2]


@dr.syntax
def test_the_idle_side_does_not_poison_the_gradient(mode):
    x = Float(-1, 0, 4)
    dr.enable_grad(x)
    if dr.hint(x > 0, mode=mode):
        y = dr.sqrt(x)
    elif dr.hint(x < 0, mode=mode):
        y = 1 / x
    else:
        y = 3 * x
    dr.backward(y)
    assert list(y) == [-1, 0, 2] and list(x.grad) == [-1, 3, 0.25]


@dr.syntax
def test_backward_in_both_arms(mode):
    x = Float(1, 2, 3)
    dr.enable_grad(x)
    y = x * x
    if dr.hint(x < 2, mode=mode):
        dr.backward(y * 10)
    else:
        dr.backward(y * 100)
    assert list(x.grad) == [20, 400, 600]


def test_arms_that_disagree_are_refused_and_change_nothing(mode):
    def first(x):
        x += 1
        return 1

    x = Float(1, 2)
    with pytest.raises(RuntimeError, match="'result' of type 'int'"):
        dr.if_stmt((x,), x > 1, first, lambda x: 2, mode=mode)
    assert list(x) == [1, 2]


def test_switch_routes_lanes_and_gradients(mode):
    def double(x, active):
        x *= 2
        return {"y": x}

    x = Float(1, 2, 3, 4)
    dr.enable_grad(x)
    targets = [double, lambda x, active: {"y": x * x}, lambda x, active: {"y": Float(9)}]
    y = dr.switch(UInt32(1, 0, 77, 2), targets, x, active=Bool(True, True, False, True), mode=mode)["y"]
    dr.backward(y)
    assert list(y) == [1, 4, 0, 9] and list(x.grad) == [2, 2, 0, 0] and list(x) == [1, 2, 3, 4]


@pytest.mark.parametrize("count", [1, 3])
def test_switch_refuses_an_index_past_the_end(mode, count):
    with pytest.raises(IndexError):
        dr.eval(dr.switch(UInt32(0, count), [lambda x: x + 1] * count, Float(1), mode=mode))


def test_switch_over_no_lanes(mode):
    assert len(dr.switch(UInt32(), [lambda x: x + 1], Float(), mode=mode)) == 0


def test_dispatch_calls_each_lanes_instance(mode):
    class Gains:
        def instances(self):
            return UInt32(1, 0, 1), [2.0, 5.0]

    y = dr.dispatch(Gains(), lambda gain, x: gain * x, Float(1, 2, 3), mode=mode)
    assert np.array_equal(y.numpy(), [5, 4, 15])
