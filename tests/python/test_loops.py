from dataclasses import dataclass

import numpy as np
import pytest
from backlight import jit as dr
from backlight.jit.auto.ad import PCG32, Array3f, Float, Float64, TensorXf, UInt32

modes = pytest.mark.parametrize("mode", ["symbolic", "evaluated"])


def collatz_steps(n):
    steps = 0
    while n != 1:
        n, steps = 3 * n + 1 if n % 2 else n // 2, steps + 1
    return steps


@pytest.mark.parametrize("options", [{}, {"mode": "evaluated"}, {"mode": "evaluated", "compress": True}])
def test_each_lane_makes_its_own_trips(options):
    visits = dr.zeros(UInt32, 2)

    def body(n, steps):
        dr.scatter_add(visits, 1, n & 1)
        return dr.select(n & 1 == 1, 3 * n + 1, n // 2), steps + 1

    _, steps = dr.while_loop((dr.arange(UInt32, 25) + 1, UInt32(0)), lambda n, _: n != 1, body, **options)
    expected = [collatz_steps(n) for n in range(1, 26)]
    assert list(steps) == expected and sum(visits) == sum(expected)


def test_a_plain_condition_makes_a_python_loop():
    assert dr.while_loop((0, "a"), lambda i, _: i < 3, lambda i, s: (i + 1, s * 2)) == (3, "a" * 8)


@modes
@dr.syntax
def test_aliases_see_changes_in_place_but_not_rebinding(mode):
    count, total = UInt32(0, 2), Float(1)
    count_alias, total_alias = count, total
    while dr.hint(count < 3, mode=mode):
        count += 1
        total = total * 2 + total_alias
    assert count_alias is count and list(count) == [3, 3]
    assert list(total) == [15, 3] and list(total_alias) == [1]


@dataclass
class Walker:
    position: Array3f
    rng: PCG32


@modes
@dr.syntax
def test_structs_and_generators_freeze_in_finished_lanes(mode):
    walker, left = Walker(Array3f(0), PCG32(3)), UInt32(0, 1, 4)
    while dr.hint(left > 0, mode=mode):
        walker.position.y += walker.rng.next_float32()
        left -= 1
    rng = PCG32(3)
    draws = np.array([rng.next_float32().numpy() for _ in range(5)])
    assert np.allclose(walker.position.y.numpy(), [0, draws[0, 1], draws[:4, 2].sum()])
    assert np.array_equal(walker.rng.next_float32().numpy(), draws[[0, 1, 4], [0, 1, 2]])


@modes
@dr.syntax
def test_a_change_that_only_shows_on_a_later_trip_is_carried(mode):
    a, b, c, i = Float(0), Float(0), Float(0), UInt32(0, 2)
    while dr.hint(i < 4, mode=mode):
        a, b, c = a + 1, a, b
        i += 1
    assert list(c) == [2, 0]


@pytest.mark.parametrize("outer, inner", [("symbolic", None), ("evaluated", "symbolic"), ("evaluated",) * 2])
@dr.syntax
def test_nested_loops_scatter_into_state_of_the_same_width(outer, inner):
    limit, counts, i = dr.arange(UInt32, 4), dr.zeros(UInt32, 4), UInt32(0)
    while dr.hint(i < limit, mode=outer):
        j = UInt32(0)
        while dr.hint(j <= i, mode=inner):
            dr.scatter_add(counts, 1, j)
            j += 1
        i += 1
    assert list(counts) == [6, 3, 1, 0]


@modes
@dr.syntax
def test_a_trip_reads_what_the_last_one_scattered(mode):
    powers, i = Float(1, 0, 0, 0), UInt32(0)
    while dr.hint(i < 3, mode=mode):
        dr.scatter(powers, 2 * dr.gather(Float, powers, i), i + 1)
        i += 1
    assert list(powers) == [1, 2, 4, 8]


def test_one_place_in_the_program_may_carry_different_things():
    def run(step, table):
        return dr.while_loop((UInt32(0, 1), table), lambda i, _: i < 2, lambda i, t: (i + 1, step(i, t)))[1]

    def mark(i, table):
        dr.scatter_add(table, 1, i)
        return table

    for _ in range(2):
        assert list(run(lambda i, t: t + 1, Float(0, 0))) == [2, 1]
        assert list(run(mark, Float(0, 0, 0))) == [1, 2, 0]


@modes
@dr.syntax
def test_a_tensor_grows_into_the_shape_of_the_condition(mode):
    x, trips = TensorXf([[1, 2, 4], [8, 16, 32]]), TensorXf(0)
    while dr.hint(x < 10, mode=mode):
        x *= 2
        trips += 1
    assert trips.numpy().tolist() == [[4, 3, 2], [1, 0, 0]]


@dr.syntax
def recurrence(x, table, mode):
    y, i = Float64(0.5), UInt32(0, 1, 3, 4)
    while dr.hint(i < 4, mode=mode):
        if y > 0.6:
            y = dr.sin(y * x)
        else:
            y += x * dr.gather(Float64, table, i)
        i += 1
    return y


@modes
@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_gradients_match_finite_differences(mode, direction):
    rng = np.random.default_rng(1)
    values, tangents = rng.uniform(0.3, 1, (2, 4)), rng.normal(size=(2, 4))
    ends = [recurrence(*map(Float64, values + h * tangents), mode).numpy().sum() for h in (1e-6, -1e-6)]
    inputs = [Float64(row) for row in values]
    dr.enable_grad(inputs)
    y = recurrence(*inputs, mode)
    if direction == "forward":
        dr.set_grad(inputs, list(tangents))
        slope = dr.forward_to(y).numpy().sum()
    else:
        dr.backward(y)
        slope = sum(x.grad.numpy() @ t for x, t in zip(inputs, tangents, strict=True))
    assert slope == pytest.approx((ends[0] - ends[1]) / 2e-6, rel=1e-6)


@modes
@dr.syntax
def test_state_parts_from_the_array_that_it_starts_as(mode):
    x = Float(2)
    dr.enable_grad(x)
    power, i = x, UInt32(0)
    while dr.hint(i < 3, mode=mode):
        power = power * x
        i += 1
    dr.backward(power)
    assert list(power) == [16] and list(x.grad) == [32]


@modes
@dr.syntax
def test_backward_in_the_body_counts_running_lanes_once(mode):
    root = Float(1, 2, 3)
    dr.enable_grad(root)
    table, i = root * root, UInt32(0, 1, 2, 3)
    with dr.suspend_grad():
        while dr.hint(i < 3, mode=mode):
            with dr.resume_grad():
                dr.backward(dr.gather(Float, table, i))
            i += 1
    assert list(root.grad) == [2 * 1, 4 * 2, 6 * 3]


@modes
@pytest.mark.parametrize(
    "start, step, complaint",
    [
        (UInt32(0), lambda x: x + 0.5, "type of state variable 'x'"),
        (Float(1, 2), lambda x: Float(1, 2, 3), "size of state variable 'x'"),
        (Float(1, 2, 3), lambda x: x + 1, "incompatible size 3"),
        (1, lambda x: x + 1, "non-array state variable 'x'"),
        ([Float(1)], lambda x: x * 2, "members of state variable 'x'"),
        (Float(1), lambda x: 1 // 0, "ZeroDivisionError"),
    ],
)
def test_a_bad_body_is_refused_and_changes_nothing(mode, start, step, complaint):
    held = [UInt32(0, 1)]
    first = held[0]

    def body(held, x):
        held[0] += 1
        return held, step(x)

    with pytest.raises(RuntimeError, match=complaint):
        dr.while_loop((held, start), lambda held, _: held[0] < 2, body, labels=("held", "x"), mode=mode)
    assert held[0] is first and list(first) == [0, 1]
    assert list(dr.gather(Float, Float(5, 6), first)) == [5, 6]


@pytest.mark.parametrize("record", [True, False])
def test_the_old_loop_object(record):
    class Holder:
        value = Float(1, 40, 500)

    holder, turns, limit = Holder(), UInt32(0), Float(100)
    with dr.scoped_set_flag(dr.JitFlag.LoopRecord, record):
        loop = dr.Loop("triple", lambda: (holder.value, turns))
        while loop(holder.value < limit):
            holder.value = holder.value * 3
            turns += 1
    assert list(holder.value) == [243, 120, 500] and list(turns) == [5, 1, 0]


def test_the_old_loop_object_refuses_state_that_it_cannot_assign():
    x = Float(1)
    with pytest.raises(TypeError, match="lists variables"):
        dr.Loop("bad", lambda: (x + 1,))


@modes
@dr.syntax
def test_local_memory_sorts_each_lane(mode):
    data = np.random.default_rng(2).random((5, 7), np.float32)
    row = dr.alloc_local(Float, 5)
    for k in range(5):
        row[k] = data[k]
    i = UInt32(0)
    while dr.hint(i < 16, mode=mode):
        j = i % 4
        if row[j] > row[j + 1]:
            row[j], row[j + 1] = row[j + 1], row[j]
        i += 1
    assert np.array_equal([row[k].numpy() for k in range(5)], np.sort(data, axis=0))


def test_local_memory_checks_its_indices():
    row = dr.alloc_local(Float, 3, Float(7))
    assert list(row.read(UInt32(2, 9), active=UInt32(2, 9) < 3)) == [7, 0]
    with pytest.raises(IndexError):
        dr.eval(row[UInt32(0, 3)])
    with pytest.raises(IndexError):
        row[3] = 1
