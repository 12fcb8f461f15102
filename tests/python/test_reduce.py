"""Reductions, prefix reductions and sorting, judged by NumPy and by finite differences."""

import itertools
import math

import numpy as np
import pytest
from backlight import jit as dr
from backlight.jit import scalar
from backlight.jit.auto.ad import (
    Array2f,
    Array3f,
    Bool,
    Complex2f,
    Float,
    Float16,
    Float64,
    Int,
    Matrix2f,
    TensorXb,
    TensorXf,
    TensorXf64,
    TensorXi,
    UInt,
)

Op = dr.ReduceOp
UFUNCS = {Op.Add: np.add, Op.Mul: np.multiply, Op.Min: np.minimum, Op.Max: np.maximum}
BITWISE = {Op.And: np.bitwise_and, Op.Or: np.bitwise_or}
SHAPE = (3, 4, 5)
AXES = [None, 0, -1, [0, -1], *(axes for n in range(4) for axes in itertools.combinations(range(3), n))]


def uniform(*shape):
    return np.random.default_rng(1).uniform(0.5, 1.5, shape)


def same(got, wanted):
    assert np.shape(got.numpy()) == np.shape(wanted)
    np.testing.assert_allclose(got.numpy(), wanted, rtol=1e-6)


def for_numpy(axis):
    return tuple(axis) if isinstance(axis, list) else axis


@pytest.mark.parametrize("name", ["sum", "prod", "min", "max", "mean", "var", "std"])
@pytest.mark.parametrize("keepdims", [False, True])
def test_tensors_reduce_along_any_axes(name, keepdims):
    data = uniform(*SHAPE)
    for axis in AXES:
        wanted = getattr(np, name)(data, axis=for_numpy(axis), keepdims=keepdims)
        same(getattr(dr, name)(TensorXf64(data), axis=axis, keepdims=keepdims), wanted)


def test_masks_reduce_along_any_axes():
    data = uniform(*SHAPE) > 0.7
    for axis in AXES:
        same(dr.all(TensorXb(data), axis), data.all(for_numpy(axis)))
        same(dr.none(TensorXb(~data), axis), data.all(for_numpy(axis)))
        same(dr.any(TensorXb(data), axis), data.any(for_numpy(axis)))
        same(dr.count(TensorXb(data), axis), data.sum(for_numpy(axis)))


def test_the_default_axis_is_the_outermost_but_for_tensors():
    vector = Array3f([1, 2], [3, 4], 5)
    assert type(dr.sum(vector)) is Float and list(dr.sum(vector)) == [9, 11]
    assert list(dr.sum(vector, axis=None)) == list(dr.sum_nested(vector)) == [20]
    same(dr.mean(vector, axis=1), [[1.5], [3.5], [5]])
    assert dr.sum(TensorXf(np.ones((2, 3)))).shape == ()
    assert dr.sum(scalar.Array3f(1, 2, 3)) == dr.sum(scalar.ArrayXf(1, 2, 3)) == 6.0


def test_special_types_reduce_as_plain_components():
    rows = dr.prod(Matrix2f(1, 2, 3, 4), axis=1)
    assert type(rows) is Array2f
    same(rows, [[2], [12]])
    assert list(dr.prod(Complex2f(2, 3))) == [6]
    assert list(dr.max(scalar.Matrix2f(1, 2, 3, 4), axis=0)) == [3, 4]


def test_python_sequences_and_numbers():
    assert dr.sum(x for x in (1, 2, 3)) == 6 and dr.max(2.5) == 2.5 and dr.var([1, 3]) == 1
    assert dr.sum([[1, 2], [3, 4]]) == [4, 6] and dr.sum([[1], [3, 4]], axis=None) == 8
    assert dr.all(()) is True and dr.none([False]) is True and dr.count([True, False, True]) == 2
    assert dr.cumsum((1, 2, 3)) == [1, 3, 6] and dr.prefix_sum([1, 2, 3], reverse=True) == [5, 3, 0]
    assert dr.median([3, 1, 2, 4], return_index=True) == (2, 2)
    assert dr.sum(np.ones((2, 3)), axis=None) == 6


def test_no_entries_give_the_identity():
    assert dr.sum(Float())[0] == 0 and dr.max(Float())[0] == -math.inf and dr.min(Int())[0] == 2**31 - 1
    assert dr.all(Bool()) and not dr.any(Bool()) and math.isnan(dr.mean(Float())[0])
    same(dr.prod(dr.zeros(TensorXf, (0, 3)), axis=0), np.ones(3))
    same(dr.sum(dr.zeros(TensorXf, (0, 3)), axis=1), np.ones(0))
    assert len(dr.cumsum(Float())) == len(dr.sort(Float())) == len(dr.block_sum(Float(), 2)) == 0


def test_results_share_nothing_with_their_input():
    x = Float(1, 2)
    for result in (dr.sum([x]), dr.sum(x, axis=()), dr.cumsum([x])[0], dr.block_sum(x, 1), dr.sort(x)):
        result += 1
    assert list(x) == [1, 2]


def test_long_sums_keep_their_digits():
    tenths = Float(np.full(1 << 21, 0.1, np.float32))
    assert dr.sum(tenths)[0] == pytest.approx(0.1 * (1 << 21), rel=1e-4)
    assert dr.cumsum(tenths)[-1] == pytest.approx(0.1 * (1 << 21), rel=1e-7)
    assert dr.mean(dr.ones(Float16, 100_000))[0] == 1


def test_extremes_pass_over_nan():
    x = Float(2, math.nan, 1, 1, 2)
    assert (dr.min(x)[0], dr.max(x)[0], dr.argmin(x)[0], dr.argmax(x)[0]) == (1, 2, 2, 0)


@pytest.mark.parametrize("op", [*UFUNCS, *BITWISE])
def test_blocks_and_prefixes(op):
    ufunc = (UFUNCS | BITWISE)[op]
    data = np.random.default_rng(2).integers(-9, 9, SHAPE, dtype=np.int32)
    flat = data.ravel()
    same(dr.block_reduce(op, {"x": Int(flat)}, 7)["x"], ufunc.reduceat(flat, range(0, 60, 7), dtype=np.int32))
    wanted = np.concatenate([ufunc.accumulate(flat[i : i + 7], dtype=np.int32) for i in range(0, 60, 7)])
    same(dr.block_prefix_reduce(op, Int(flat), 7, exclusive=False), wanted)
    for axis in range(3):
        wanted = np.flip(ufunc.accumulate(np.flip(data, axis), axis, dtype=np.int32), axis)
        same(dr.prefix_reduce(op, TensorXi(data), axis, exclusive=False, reverse=True), wanted)


def test_prefixes_of_vectors():
    vector = Array3f([1, 2], [3, 4], [5, 6])
    same(dr.prefix_sum(vector), [[0, 0], [1, 2], [4, 6]])
    same(dr.cumsum(vector, axis=1), [[1, 3], [3, 7], [5, 11]])
    assert list(dr.prefix_reduce(Op.Min, scalar.Array3i(3, 1, 2))) == [2**31 - 1, 3, 1]


def test_compress():
    mask = uniform(1000) > 1.2
    same(dr.compress(Bool(mask)), np.flatnonzero(mask))


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_order_along_an_axis(axis):
    data = np.floor(uniform(*SHAPE) * 4)
    tensor = TensorXf(data)
    same(dr.sort(tensor, axis), np.sort(data, axis))
    same(dr.argsort(tensor, axis, descending=True), np.argsort(-data, axis, kind="stable"))
    same(dr.argmin(tensor, axis), data.argmin(axis))
    same(dr.argmax(tensor, axis, keepdims=True), data.argmax(axis, keepdims=True))
    same(dr.median(tensor, (axis, 1)), np.quantile(data, 0.5, tuple({axis, 1}), method="lower"))
    value, position = dr.median(tensor, axis, keepdims=True, return_index=True)
    same(value, np.take_along_axis(data, position.numpy(), axis))


DIFFERENTIABLE = {
    **{
        f"{op.name} {axis}": lambda t, op=op, axis=axis: dr.reduce(op, t, axis)
        for op in UFUNCS
        for axis in (None, 0)
    },
    **{f"blocks {op.name}": lambda t, op=op: dr.block_reduce(op, t, 5) for op in UFUNCS},
    "cumsum": lambda t: dr.cumsum(t, 0),
    "prefix_sum": lambda t: dr.prefix_sum(t, (0, 1), reverse=True),
    "block_prefix_sum": lambda t: dr.block_prefix_sum(t, 5),
    "std": lambda t: dr.std(t, 1, ddof=1),
    "sort": lambda t: dr.sort(t, 0),
    "median": lambda t: dr.median(t, 0),
}


@pytest.mark.parametrize("name", DIFFERENTIABLE)
def test_gradients_match_finite_differences(name):
    def loss(tensor):
        result = DIFFERENTIABLE[name](tensor).array
        return dr.sum(result * dr.linspace(Float64, 1, 2, len(result) + 1)[1:])

    data, h = uniform(3, 4), 1e-6
    data[1, 2] = 0
    steps = np.eye(12).reshape(12, 3, 4) * h
    wanted = [(loss(TensorXf64(data + s))[0] - loss(TensorXf64(data - s))[0]) / (2 * h) for s in steps]
    x = TensorXf64(data)
    dr.enable_grad(x)
    dr.backward(loss(x))
    np.testing.assert_allclose(x.grad.array.numpy(), wanted, atol=1e-6)

    direction = uniform(12) - 0.8
    dr.set_grad(x, TensorXf64(direction.reshape(3, 4)))
    assert dr.forward_to(loss(x))[0] == pytest.approx(np.dot(wanted, direction), abs=1e-6)


def test_a_loop_can_sum_its_lanes_for_later():
    totals = []

    def body(i):
        totals.append(dr.sum(i, mode="symbolic"))
        return (i + 1,)

    dr.while_loop((UInt(0, 1, 2),), lambda i: i < 3, body)
    assert totals[-1][0] == (0 + 1 + 2) + (1 + 2) + 2


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: dr.sum(Float(1), axis=1), "out-of-bounds axis"),
        (lambda: dr.sum(Float(1), mode="fast"), "mode"),
        (lambda: dr.sum(Array3f(1), keepdims=True), "keepdims"),
        (lambda: dr.sum([[1]], axis=1), "0 or None"),
        (lambda: dr.all(Int(1)), "mask"),
        (lambda: dr.reduce(Op.Identity, Float(1)), "no reduction"),
        (lambda: dr.block_sum(Float(1), 0), "at least 1"),
        (lambda: dr.cumsum(Float(1), None), "axes named"),
        (lambda: dr.mean(Int(1)), "floats"),
        (lambda: dr.sort(Array3f(1)), "flat arrays and tensors"),
        (lambda: dr.argmin(Float()), "empty"),
    ],
)
def test_bad_requests_say_why(call, words):
    with pytest.raises((RuntimeError, TypeError), match=words):
        call()
