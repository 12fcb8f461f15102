"""What the card has its own code for, at sizes that take several levels and warps. NumPy is the judge."""

import backlight
import numpy as np
import pytest
from backlight import jit as dr
from backlight.jit import auto
from backlight.jit.auto.ad import Array3f, Bool, Float, UInt32

pytestmark = pytest.mark.cuda_only

Op = dr.ReduceOp
TYPES = {"u1": "UInt8", "i4": "Int", "u8": "UInt64", "f2": "Float16", "f4": "Float", "f8": "Float64"}
UFUNCS = {
    Op.Add: np.add, Op.Mul: np.multiply, Op.Min: np.minimum, Op.Max: np.maximum,
    Op.And: np.bitwise_and, Op.Or: np.bitwise_or,
}  # fmt: skip
CASES = [(op, dtype) for op in UFUNCS for dtype in TYPES if dtype[0] != "f" or op not in (Op.And, Op.Or)]


def ours(values):
    return getattr(auto, TYPES[values.dtype.str[1:]])(values)


def exact_values(op, dtype, size):
    """They combine to the same in any order."""
    random = np.random.default_rng(size)
    if op is Op.Mul:
        return random.choice([1, -1], size).astype(dtype)
    if op is Op.Add and dtype[0] == "f":
        return random.integers(-2, 3, size).astype(dtype)
    values = random.integers(-(2**63), 2**63, size) >> random.integers(0, 8, size)
    return (values % 4001 - 2000 if dtype[0] == "f" else values).astype(dtype)


def blocks_of(values, block):
    return np.split(values, range(block, len(values), block))


@pytest.fixture
def launches():
    with dr.scoped_set_flag(dr.JitFlag.KernelHistory, True):
        dr.kernel_history()
        yield dr.kernel_history


@pytest.mark.parametrize("op, dtype", CASES)
def test_reductions_and_scans(op, dtype):
    values, ufunc = exact_values(op, dtype, 4500), UFUNCS[op]
    for block in (3, 65, 4097):
        parts = blocks_of(values, block)
        assert list(dr.block_reduce(op, ours(values), block)) == [ufunc.reduce(p, dtype=dtype) for p in parts]
        for step in (1, -1):
            found = dr.block_prefix_reduce(op, ours(values), block, exclusive=False, reverse=step < 0)
            wanted = [ufunc.accumulate(part[::step], dtype=dtype)[::step] for part in parts]
            assert np.array_equal(found, np.concatenate(wanted))


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_reductions_and_scans_along_an_axis(axis):
    values = np.moveaxis(exact_values(Op.Add, "f4", 3 * 300 * 5).reshape(300, 3, 5), 0, axis)
    assert np.array_equal(dr.sum(auto.TensorXf(values), axis), values.sum(axis))
    assert np.array_equal(dr.cumsum(auto.TensorXf(values), axis), values.cumsum(axis))


@pytest.mark.parametrize("size", [1, 16, 17, 257, 70_000])
@pytest.mark.parametrize("share", [0, 0.3, 1])
def test_compression(size, share):
    mask = np.random.default_rng(0).random(size) < share
    assert np.array_equal(dr.compress(Bool(mask)), np.flatnonzero(mask))


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("shape", [(3, 128), (3, 129), (1, 5000)])
def test_sorting_is_stable(dtype, shape):
    values = exact_values(Op.Min, dtype, shape[0] * shape[1]).reshape(shape)
    values[:, 1::3] = values[:, :1]
    if dtype[0] == "f":
        values[:, 5:10] = np.nan, -np.inf, -np.nan, 0.0, -0.0
    order = dr.argsort(dr.tensor_t(type(ours(values[0])))(values))
    assert np.array_equal(order, np.argsort(values, kind="stable"))


def meeting_lanes(size=3000):
    """The first warps meet at one place, and the rest at several."""
    random = np.random.default_rng(1)
    index = random.integers(0, 37, size).astype("u4")
    index[:100] = 5
    return index, random.random(size) < 0.8


@pytest.mark.parametrize("op, dtype", CASES)
def test_atomics_lose_no_lane(op, dtype):
    (index, on), values, wanted = meeting_lanes(), exact_values(op, dtype, 3000), exact_values(op, dtype, 40)
    target = ours(wanted)
    dr.scatter_reduce(op, target, ours(values), UInt32(index), Bool(on))
    UFUNCS[op].at(wanted, index[on], values[on])
    assert np.array_equal(target, wanted)


@pytest.mark.parametrize("size", [20, 3000])
def test_the_highest_lane_stores_its_whole_packet_and_has_the_gradient(size):
    index, on = meeting_lanes(size)
    lanes, target = dr.arange(Float, size) + 1, dr.zeros(Float, 3 * 40)
    dr.enable_grad(lanes)
    dr.scatter(target, Array3f(lanes, -lanes, 2 * lanes), UInt32(index), Bool(on))
    winners = np.zeros(40, int)
    np.maximum.at(winners, index[on], np.flatnonzero(on) + 1)
    assert np.array_equal(target, np.outer(winners, [1, -1, 2]).ravel())
    dr.backward(target)
    assert np.array_equal(lanes.grad, 2 * np.isin(np.arange(size) + 1, winners))


def test_one_value_is_stored_in_one_launch(launches):
    index, on = meeting_lanes()
    target = dr.zeros(Float, 40)
    dr.scatter(target, 7, UInt32(index), Bool(on))
    assert np.array_equal(target, 7 * np.isin(range(40), index[on])) and len(launches()) == 1


def test_counters_give_each_number_once():
    index, on = meeting_lanes()
    counters = dr.zeros(UInt32, 40)
    found = dr.scatter_inc(counters, UInt32(index), Bool(on)).numpy()
    assert np.array_equal(counters, np.bincount(index[on], minlength=40))
    for place, count in enumerate(counters):
        assert sorted(found[on & (index == place)]) == list(range(count))


def test_exchanges_lose_no_value_and_one_lane_wins_a_swap():
    target, values = UInt32([0]), dr.arange(UInt32, 1000) + 1
    old = dr.scatter_exch(target, values, 0)
    assert sorted([*old, *target]) == list(range(1001))
    target = UInt32([0])
    _, stored = dr.scatter_cas(target, 0, values, 0)
    assert list(dr.compress(stored) + 1) == list(target)


def test_deterministic_additions_go_in_the_order_of_the_lanes():
    (index, _), values = meeting_lanes(), np.random.default_rng(2).normal(size=3000).astype("f4")
    target, wanted = dr.zeros(Float, 40), np.zeros(40, "f4")
    backlight.set_deterministic(True)
    try:
        dr.scatter_add(target, Float(values), UInt32(index))
        dr.eval(target)
    finally:
        backlight.set_deterministic(False)
    np.add.at(wanted, index, values)
    assert np.array_equal(target, wanted)


def in_a_loop(module, table, index):
    def body(turn, total):
        return turn + 1, total + dr.gather(type(table), table, index * turn)

    return dr.while_loop((module.UInt32(0), module.Float(0)), lambda turn, _: turn < 2, body)[1]


def written(op, value):
    def write(module, table, index):
        dr.scatter_reduce(op, table, value(module, index), index)
        return table

    return write


MISTAKES = {
    "gather": lambda module, table, index: dr.gather(module.Float, table, index),
    "gather of packets": lambda module, table, index: dr.gather(module.Array3f, table, index),
    "gather in a loop": in_a_loop,
    "store": written(Op.Identity, lambda module, index: dr.arange(module.Float, len(index))),
    "store of one value": written(Op.Identity, lambda module, index: 3),
    "store of packets": written(Op.Identity, lambda module, index: module.Array3f(index, 1, 2)),
    "add": written(Op.Add, lambda module, index: 1),
    "maximum": written(Op.Max, lambda module, index: module.Float(index)),
    "maximum of packets": written(Op.Max, lambda module, index: module.Array3f(index, 1, 2)),
}


@pytest.mark.parametrize("name", MISTAKES)
@pytest.mark.parametrize("bad", [60, 2**31, 2**32 - 1])
def test_a_bad_index_has_the_cpus_message_and_effect(name, bad):
    index = np.arange(1000, dtype="u4") % 20
    index[[700, 333, 999]] = bad

    def outcome(module):
        table = dr.arange(module.Float, 60) / 2
        with pytest.raises(IndexError, match=r"test_card_results.py:\d+.*element 333") as caught:
            dr.eval(MISTAKES[name](module, table, module.UInt32(index)))
        return str(caught.value), list(table)

    assert outcome(dr.cuda) == outcome(dr.llvm)


def test_a_fit_runs_nothing_on_the_cpu(launches):
    goal, order = dr.linspace(Float, 0, 1, 500), dr.argsort(dr.rng(0).random(Float, 500))
    adam = dr.opt.Adam(lr=0.1, params={"x": dr.zeros(Float, 500), "gain": Float(1)})
    for _ in range(2):
        start = (UInt32(0), dr.gather(Float, adam["x"], order))
        _, y = dr.while_loop(start, lambda turn, _: turn < 3, lambda turn, y: (turn + 1, dr.sin(y)))
        dr.backward(dr.mean(dr.square(dr.cumsum(y) * adam["gain"] - goal)) + dr.max(y))
        adam.step()
    assert len(dr.compress(adam["x"] != 0)) == 500
    assert {launch["backend"] for launch in launches()} == {dr.JitBackend.CUDA}


def test_a_conversion_carries_values_and_gradients_between_devices(launches):
    x = dr.llvm.ad.Float(np.arange(300))
    dr.enable_grad(x)
    there = dr.square(Float(x * 2))
    back = dr.llvm.ad.Float(there) * 3
    dr.backward(back)
    assert np.array_equal(back, 12 * np.arange(300) ** 2) and np.array_equal(x.grad, 24 * np.arange(300))
    assert {launch["backend"] for launch in launches()} == {dr.JitBackend.CUDA, dr.JitBackend.LLVM}
