"""Control flow. A function called from Python runs as Python, which is the judge of its translation."""

import numpy as np
import pytest
from backlight import kernels as wp
from language_support import Doubles, Ints, assert_gradient_matches_differences, run


@wp.func
def collatz(n: int):
    steps = 0
    while n > 1:
        if n % 2 == 0:  # noqa: SIM108
            n = n // 2
        else:
            n = 3 * n + 1
        steps += 1
    return steps


@wp.func
def breaks_and_continues(n: int):
    total = 0
    for i in range(n):
        if i % 3 == 1:
            continue
        for j in range(i, 0, -2):
            if j == 5:
                break
            total += j
        if total > 150:
            break
        total += 1
    return total


@wp.func
def returns_from_nested_loops(n: int):
    if n < 4:
        return -n
    for a in range(2, n):
        b = a
        while True:
            if a * b == n:
                return 100 * a + b
            if a * b > n:
                break
            b += 1
    return 0


@wp.func
def returns_from_an_unrolled_loop(n: int):
    for k in range(5):
        if n % 7 == k:
            return k * k
        n += 2
    return n


@wp.func
def steps_known_late(n: int):
    total, step = 0, n % 7 - 3
    if step != 0:
        for k in range(n, 20, step):
            total = 3 * total % 1001 + k
        for k in reversed(range(2, n, step)):
            total = 5 * total % 1001 + k
    return total


@wp.func
def variables_outlive_their_region(n: int):
    if n > 10:
        first = n * 2
    elif 3 < n <= 6 or n == 9:
        first = 1
    else:
        first = n if n % 2 == 0 and not n == 2 else -n  # noqa: SIM201
    for k in range(n + 1):
        last = k * k
    return first + last


@wp.func
def swaps(n: int):
    a, b = 0, 1
    for _ in range(n):
        a, b = b, (a + b) % 1000
    for item in (a, 7, b):
        a += item
    return a


@pytest.mark.parametrize(
    "function",
    [
        collatz,
        breaks_and_continues,
        returns_from_nested_loops,
        returns_from_an_unrolled_loop,
        steps_known_late,
        variables_outlive_their_region,
        swaps,
    ],
    ids=lambda function: function.key,
)
def test_flow_agrees_with_python(function):
    @wp.kernel
    def apply(out: Ints):
        out[wp.tid()] = function(wp.tid())

    assert run(apply, 40, dtype=int).tolist() == [function(n) for n in range(40)]


def test_a_range_ends_although_its_next_index_would_overflow():
    @wp.kernel
    def count(stop: int, out: Ints):
        for _ in range(stop - 10, stop, 7):
            out[0] += 1

    assert run(count, 1, 2**31 - 1, dtype=int) == 2


def test_logic_does_not_evaluate_what_it_does_not_need():
    @wp.kernel
    def guarded(values: Ints, out: Ints):
        k = wp.tid()
        if k < len(values) and values[k] > 0:
            out[k] = 1
        if k >= len(values) or values[k] > 1:
            out[k] += 10

    assert run(guarded, 5, wp.array([0, 1, 2], dtype=int), dtype=int).tolist() == [0, 1, 11, 10, 10]


def test_a_state_that_a_built_in_changes_goes_round_a_loop():
    @wp.kernel
    def draw(count: int, out: wp.array2d[float]):
        looped, straight = wp.rand_init(3), wp.rand_init(3)
        for k in range(count):
            out[0, k] = wp.randf(looped)
        out[1, 0], out[1, 1], out[1, 2] = wp.randf(straight), wp.randf(straight), wp.randf(straight)

    looped, straight = run(draw, 1, 3, shape=(2, 3))
    assert len(set(looped)) == 3 and looped.tolist() == straight.tolist()


def test_a_variable_of_a_skipped_arm_still_exists():
    @wp.func
    def maybe(flag: bool, x: int):
        if flag:
            doubled = 2 * x
        return wp.where(flag, doubled, x)

    @wp.kernel
    def both(out: Ints):
        out[0], out[1] = maybe(True, 4), maybe(False, 4)

    assert run(both, 1, shape=2, dtype=int).tolist() == [8, 4]


def test_gradient_passes_every_way_out_of_a_loop():
    @wp.func
    def wander(x: Doubles, start: int):
        y = x[start]
        for k in range(len(x)):
            if k == start:
                continue
            y = wp.sin(y * x[k]) + x[k]
            if k == 2 * start:
                return y * y
            if k > start + 2:
                break
        return y

    @wp.kernel
    def each(x: Doubles, out: Doubles):
        out[wp.tid()] = wander(x, wp.tid())

    assert_gradient_matches_differences(each, 7, np.linspace(0.3, 1.4, 7), size=7)
