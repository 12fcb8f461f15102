"""The gradient check, the memory report, the search for NaNs, and repeatable sums."""

import sys

import backlight
import numpy as np
import pytest
from backlight import jit as dr
from backlight.jit.auto.ad import Array2f, Float, Float16, Float64, TensorXf, UInt32


def next_line():
    return sys._getframe(1).f_lineno + 1


@pytest.mark.parametrize("cls", [Float, Float64])
def test_a_right_gradient_passes_and_the_inputs_are_left_alone(cls):
    x = cls(0, 0.5, -1, 2)
    worst = backlight.check_gradients(lambda a, b, n: [dr.sin(a) * b, dr.sum(a * a) * n], [x, cls(3), 2])
    assert worst.excess <= 1 and worst.gradient == pytest.approx(worst.difference, rel=1e-2)
    assert not dr.grad_enabled(x) and list(x) == [0, 0.5, -1, 2]


def test_the_wrong_entry_is_named():
    def leaky(tree):
        y = tree["p"].y
        return tree["t"].array * tree["p"].x * dr.select(y == 5, dr.detach(y), y)

    with pytest.raises(backlight.GradientError, match=r"inputs\[0\]\['p'\]\[1\]\[2\] is 0,"):
        backlight.check_gradients(leaky, {"t": TensorXf([1, 2, 3]), "p": Array2f([1, 2, 3], [3, 4, 5])})


def test_a_nan_or_a_missing_gradient_fails():
    for function in (lambda x: dr.replace_grad(x, dr.sqrt(-x)), dr.detach):
        with pytest.raises(backlight.GradientError):
            backlight.check_gradients(function, Float(1, 2))


def test_a_check_of_nothing_is_refused():
    with pytest.raises(ValueError, match="no entry"):
        backlight.check_gradients(Float, UInt32(1))


def test_memory_is_listed_by_the_line_that_made_it():
    line = next_line()
    kept = [Float(np.ones(100_000, np.float32)) for _ in range(3)]

    def mine():
        return [use for use in backlight.memory_report() if (use.file, use.line) == (__file__, line)]

    [use] = mine()
    assert use.buffers == 3 and 1_200_000 <= use.bytes < 1_700_000
    assert f"test_diagnostics.py:{line}" in str(backlight.memory_report())
    kept.clear()
    assert not mine()


@pytest.fixture
def finding_nans():
    backlight.find_nans(True)
    yield
    backlight.find_nans(False)


def test_the_first_nan_is_traced_to_its_line(finding_nans):
    with pytest.raises(RuntimeError) as error:
        line = next_line()
        y = dr.sqrt(Float(1, -1, 4))
        dr.eval(y * 2)
    assert f"test_diagnostics.py:{line}" in str(error.value)


@pytest.mark.parametrize("cls", [Float16, Float, Float64])
@pytest.mark.parametrize("combine", [dr.sum, dr.prod, dr.cumsum])
def test_a_nan_that_a_reduction_makes_is_traced_to_its_line(finding_nans, cls, combine):
    assert np.isnan(combine(cls(1, np.nan)).numpy()[-1])  # only passed on
    with pytest.raises(RuntimeError, match="NaN") as error:
        line = next_line()
        y = combine(cls(0, np.inf, -np.inf))
        dr.eval(y)
    assert f"test_diagnostics.py:{line}" in str(error.value)


def test_a_nan_of_the_backward_pass_is_traced_to_its_line(finding_nans):
    x = Float(0, 1)
    dr.enable_grad(x)
    line = next_line()
    y = dr.atan2(x, x * 2)
    dr.eval(y)
    with pytest.raises(RuntimeError, match=f"test_diagnostics.py:{line}"):
        dr.backward(y)
        dr.eval(x.grad)


@pytest.mark.cpu_only
def test_a_sum_keeps_its_bits_once_its_kernel_is_compiled():
    values, results = Float(np.random.default_rng(0).normal(size=256).astype("f4")), set()
    for _ in range(150):
        total = dr.zeros(Float, 2)
        dr.scatter_add(total, values, dr.select(dr.arange(UInt32, 256) < 1000, UInt32(0), UInt32(1)))
        results.add(total[0])
    assert len(results) == 1


def test_deterministic_sums_have_the_same_bits_at_any_thread_count():
    rng = np.random.default_rng(0)
    values, index = rng.normal(size=300_000).astype("f4"), rng.integers(0, 50, 300_000, "u4")
    before, results = dr.thread_count(), set()
    backlight.set_deterministic(True)
    try:
        for threads in (1, 2, 5):
            dr.set_thread_count(threads)
            total = dr.zeros(Float, 50)
            dr.scatter_add(total, Float(values), UInt32(index))
            results.add(total.numpy().tobytes())
    finally:
        backlight.set_deterministic(False)
        dr.set_thread_count(before)
    assert len(results) == 1 and np.allclose(total, np.bincount(index, values), atol=1e-2)
