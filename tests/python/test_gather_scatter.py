"""Gathers, scatters and atomics, judged by NumPy."""

import dataclasses

import numpy as np
import pytest
from backlight import jit as dr
from backlight.jit import auto, scalar
from backlight.jit.auto.ad import Array3f, ArrayXf, Bool, Float, Int, Matrix2f, TensorXf, UInt32

RANDOM = np.random.default_rng(0)
TABLE = RANDOM.random(60, np.float32)
INDEX = RANDOM.integers(0, 15, 100, np.uint32)
ACTIVE = RANDOM.random(100) < 0.7


@dataclasses.dataclass
class Particle:
    place: Array3f
    age: UInt32


def test_idle_lanes_read_zero_whatever_their_index():
    index = UInt32(np.where(ACTIVE, INDEX, 10**9))
    found = dr.gather(Float, Float(TABLE), index, Bool(ACTIVE))
    assert np.array_equal(found.numpy(), TABLE[INDEX] * ACTIVE)


@pytest.mark.parametrize("dtype, sizes", [(Array3f, (3,)), (Matrix2f, (2, 2)), (ArrayXf, (4,))])
def test_a_nested_type_reads_and_writes_whole_records(dtype, sizes):
    records = TABLE.reshape(-1, *sizes)
    found = dr.gather(dtype, Float(TABLE), UInt32(INDEX), shape=(*sizes, 100))
    assert type(found) is dtype and np.array_equal(found.numpy(), np.moveaxis(records[INDEX], 0, -1))
    target, expected = dr.zeros(Float, 60), np.zeros_like(records)
    dr.scatter_add(target, found, UInt32(INDEX))
    np.add.at(expected, INDEX, records[INDEX])
    assert np.allclose(target.numpy(), expected.ravel())


def test_structs_are_read_and_written_member_by_member():
    source = Particle(Array3f(TABLE.reshape(3, 20)), dr.arange(UInt32, 20))
    chosen = dr.gather(Particle, source, UInt32(7, 2))
    dr.scatter(source, chosen, UInt32(0, 1))
    order = [7, 2, *range(2, 20)]
    assert list(source.age) == order and np.array_equal(source.place.numpy(), TABLE.reshape(3, 20)[:, order])


def test_the_highest_lane_wins_and_earlier_copies_keep_their_values():
    target, expected = dr.zeros(Int, 15), np.zeros(15)
    before = Int(target)
    dr.scatter(target, dr.arange(Int, 100), UInt32(INDEX))
    expected[INDEX] = np.arange(100)
    assert np.array_equal(target.numpy(), expected) and not before.numpy().any()


@pytest.mark.parametrize(
    "op, ufunc",
    [
        ("Add", np.add),
        ("Min", np.minimum),
        ("Max", np.maximum),
        ("And", np.bitwise_and),
        ("Or", np.bitwise_or),
    ],
)
def test_scatter_reductions(op, ufunc):
    values, expected = np.random.default_rng(1).integers(-999, 999, 100, np.int32), np.full(15, 341, np.int32)
    target = Int(expected)
    dr.scatter_reduce(dr.ReduceOp[op], target, Int(values), UInt32(INDEX), Bool(ACTIVE))
    ufunc.at(expected, INDEX[ACTIVE], values[ACTIVE])
    assert np.array_equal(target.numpy(), expected)


def test_counters_hand_out_each_ticket_once():
    counters = dr.zeros(UInt32, 15)
    tickets = dr.scatter_inc(counters, UInt32(INDEX)).numpy()
    for place, count in enumerate(counters):
        assert sorted(tickets[place == INDEX]) == list(range(count))


def test_exchanges_give_the_old_values():
    target = Float(1, 2, 0, 4)
    old, stored = dr.scatter_cas(
        target, Float(1, 9, -0.0, 0), 7, UInt32(0, 1, 2, 3), [True, True, True, False]
    )
    assert list(old) == [1, 2, 0, 0] and list(stored) == [True, False, False, False]
    assert list(dr.scatter_exch(target, Float(5, 6), UInt32(3, 0))) == [4, 7]
    assert list(target) == [6, 2, 0, 5]


def test_the_gradient_of_a_gather_counts_the_reads():
    table = Float(TABLE[:45])
    dr.enable_grad(table)
    dr.backward(dr.gather(Array3f, table, UInt32(INDEX), Bool(ACTIVE)))
    assert np.array_equal(dr.grad(table).numpy(), np.bincount(INDEX[ACTIVE], minlength=15).repeat(3))


def test_a_target_that_would_lose_a_gradient_is_refused():
    value = Float(1)
    dr.enable_grad(value)
    with pytest.raises(TypeError, match="gradient"):
        dr.scatter(dr.zeros(auto.Float, 2), value, 0)
    with pytest.raises(TypeError, match="gradient"):
        auto.Texture1f([1], 1).set_value(value)


def test_mismatched_trees_are_refused_before_any_write():
    target = [Float(1, 2), (Float(3, 4), Float(5, 6))]
    with pytest.raises(RuntimeError):
        dr.scatter(target, [Float(9), (Float(9),)], 0)
    assert list(target[0]) == [1, 2]


def test_tensors_and_other_element_types_are_refused():
    for dtype, source in ((TensorXf, TensorXf([1, 2])), (Int, Float(1, 2)), (str, Float(1, 2))):
        with pytest.raises(TypeError):
            dr.gather(dtype, source, 0)


def test_one_lane_is_a_scalar_array():
    lane = dr.slice({"v": Array3f([1, 2], [3, 4], 5), "n": Int(6, 7)}, 1)
    assert type(lane["v"]) is scalar.Array3f and list(lane["v"]) == [2, 4, 5] and lane["n"] == 7


@pytest.mark.parametrize("size", [2, 3, 16, 37])
def test_binary_search_agrees_with_searchsorted(size):
    table, wanted = np.sort(TABLE[:size]), np.linspace(-0.1, 1.1, 50, dtype=np.float32)
    found = dr.binary_search(0, size, lambda at: dr.gather(Float, Float(table), at) < Float(wanted))
    assert np.array_equal(found.numpy(), np.searchsorted(table, wanted))


@pytest.mark.parametrize(("cls", "index"), [(UInt32, 4_000_000_000), (Int, -3)])
def test_an_index_with_its_top_bit_set_is_named_as_it_was_written(cls, index):
    with pytest.raises(IndexError, match=str(index)):
        dr.gather(Float, Float(1, 2), cls(0, index)).numpy()


@pytest.mark.parametrize("size", [1 << k for k in range(6, 19, 2)])
def test_a_scatter_add_on_many_threads_is_whole_however_many_copies_its_target_allows(size):
    rng = np.random.default_rng(size)
    values, index = rng.integers(0, 9, 1 << 20).astype("f4"), rng.integers(0, size, 1 << 20, "u4")
    before = dr.thread_count()
    dr.set_thread_count(24)
    try:
        total = dr.zeros(Float, size)
        dr.scatter_add(total, Float(values), UInt32(index))
        assert np.array_equal(total, np.bincount(index, values, size))
    finally:
        dr.set_thread_count(before)
