"""Functions, structs, generics and what is decided while translating."""

import linecache
from typing import Any

import numpy as np
import pytest
from backlight import kernels as wp
from language_support import Doubles, Floats, Ints, assert_gradient_matches_differences, gradient, run


@wp.func
def size_of(x: Any):
    return wp.length(x)


@wp.func
def size_of(x: float, scale: float = 10.0):  # noqa: F811
    return wp.abs(x) * scale


def test_overloads_defaults_and_keywords_mean_the_same_in_kernels_and_python():
    @wp.kernel
    def sizes(out: Floats):
        out[0], out[1], out[2] = size_of(-2.0), size_of(scale=3.0, x=2.0), size_of(wp.vec2(3.0, 4.0))

    assert run(sizes, 1, shape=3).tolist() == [20, 6, 5]
    assert [size_of(-2.0), size_of(scale=3.0, x=2.0), size_of(wp.vec2(3.0, 4.0))] == [20, 6, 5]


def test_functions_take_functions_and_references_and_give_tuples():
    @wp.func
    def twice(f: wp.Function, x: float, calls: wp.ref[int]) -> tuple[float, float]:
        calls += 2
        return f(x), f(f(x))

    @wp.kernel
    def both(out: Floats):
        calls = 0
        out[0], out[1] = twice(wp.sqrt, 81.0, calls)
        out[2] = wp.vec2(*twice(size_of, 1.0, calls)).y
        out[3] = float(calls)

    assert run(both, 1, shape=4).tolist() == [9, 3, 100, 4]


@pytest.mark.parametrize("dtype", [wp.int8, wp.float16, wp.float64, wp.vec2])
def test_a_generic_kernel_follows_its_arguments(dtype):
    @wp.kernel
    def triple(x: wp.array[Any], out: wp.array[Any]):
        out[wp.tid()] = x[wp.tid()] * x.dtype.dtype(3)

    x = wp.array([[1, 2], [3, 4]] if dtype is wp.vec2 else [1, 2], dtype=dtype)
    np.testing.assert_array_equal(run(triple, 2, x, dtype=dtype), 3 * x.numpy())
    assert not wp.overload(triple, [wp.array[dtype]] * 2).is_generic and len(triple.overloads) == 1


@wp.struct
class Particle:
    tag: wp.uint8
    position: wp.vec2d
    alive: bool
    mass: wp.float16


@wp.struct
class Model:
    first: Particle
    weights: Doubles


def test_structs_lie_in_arrays_as_in_c():
    @wp.kernel
    def age(model: Model, out: wp.array[Particle]):
        k = wp.tid()
        out[k] = model.first
        out[k].position[1] += model.weights[k]
        out[k].alive = k == 1

    model = Model()
    model.first.tag, model.first.position, model.first.mass = 200, (1, 2), 0.5
    model.weights = wp.array([10, 20], dtype=wp.float64)
    found = run(age, 2, model, dtype=Particle)
    assert found.dtype == np.dtype(
        [("tag", "u1"), ("position", "f8", 2), ("alive", "?"), ("mass", "f2")], True
    )
    assert found["position"].tolist() == [[1, 12], [1, 22]] and found["alive"].tolist() == [False, True]
    assert found["tag"].tolist() == [200] * 2 and found["mass"].tolist() == [0.5] * 2


def test_a_struct_refuses_what_its_field_cannot_hold():
    model = Model()
    with pytest.raises(TypeError, match=r"'weights' must be .*float64.*, not .*float32"):
        model.weights = wp.zeros(1)
    with pytest.raises(TypeError, match="'position' must be a vec2d"):
        model.first.position = 1.0
    with pytest.raises(RuntimeError, match="weigths"):
        model.weigths = None


def test_gradient_through_a_struct_that_a_loop_changes():
    @wp.kernel
    def drift(x: Doubles, rounds: int, out: Doubles):
        model = Model(weights=x)
        for k in range(rounds):
            model.first.position.x += wp.cos(model.first.position.y) * model.weights[k]
            model.first.position.y = model.first.position.x * x[wp.tid()]
        out[wp.tid()] = model.first.position.y

    assert_gradient_matches_differences(drift, 4, np.linspace(0.4, 1.3, 4), 4, size=4)


def test_static_sees_names_as_they_were_and_unrolls_what_it_needs():
    steps, kernels = [wp.sqrt, size_of] * 9, []
    for count in (1, 18):

        @wp.kernel
        def chain(out: Floats):
            x = 4.0
            for k in range(wp.static(count)):  # noqa: B023
                if wp.static(k < 100):  # noqa: SIM108
                    x = wp.static(steps[k])(x)
                else:
                    x = wp.does_not_exist()
            out[0] = x

        kernels.append(chain)
    assert run(kernels[0], 1) == 2 and run(kernels[1], 1) == pytest.approx(100 * 0.04 ** (1 / 2**9))


def test_literals_keep_their_digits_for_a_cast():
    big = 0xFF51AFD7ED558CCD

    @wp.kernel
    def exact(whole: wp.array[wp.uint64], out: Doubles):
        whole[0], out[0] = wp.uint64(big), wp.float64(-0.1)

    whole = wp.zeros(1, dtype=wp.uint64)
    assert run(exact, 1, whole, dtype=wp.float64) == -0.1 and whole.numpy()[0] == big


def test_a_kernel_can_come_from_a_notebooks_cell(monkeypatch):
    cell = "@wp.kernel\ndef count(out: 'wp.array[int]'):\n    out[wp.tid()] = wp.tid()\n"
    monkeypatch.setitem(linecache.cache, "<cell 1>", (len(cell), None, cell.splitlines(True), "<cell 1>"))
    scope = {"wp": wp}
    exec(compile(cell, "<cell 1>", "exec"), scope)
    assert run(scope["count"], 3, dtype=int).tolist() == [0, 1, 2]


def test_values_and_sizes_never_cause_another_translation():
    def define():
        @wp.kernel
        def fill(value: int, out: Ints):
            out[wp.tid()] = value

        return fill

    calls = [define().bind([n, wp.zeros(n, dtype=int)], (n,)) for n in (1, 5, 1000)]
    assert calls[0].translation is calls[1].translation is calls[2].translation


def test_the_gradient_sees_the_outer_values_that_the_launch_saw(capsys):
    factor = 3.0

    @wp.kernel
    def scale(x: Floats, out: Floats):
        print(factor)  # so that going back needs a translation of its own
        out[0] = factor * x[0]

    assert run(scale, 1, wp.ones(1)) == 3
    factor = 5.0
    assert gradient(scale, 1, [1], weights=[1]) == 3


def test_a_pointer_gives_a_checked_view_of_the_same_bytes():
    @wp.kernel
    def pairs(x: wp.array2d[float], k: int, out: wp.array[wp.vec2]):
        out[0] = wp.array(ptr=x[1].ptr, shape=9, dtype=wp.vec2)[k]

    x = wp.array(np.arange(8, dtype=np.float32).reshape(2, 4))
    assert run(pairs, 1, x, 1, dtype=wp.vec2).tolist() == [[6, 7]]
    with pytest.raises(IndexError):
        run(pairs, 1, x, 2, dtype=wp.vec2)


def test_map_broadcasts_and_is_differentiable():
    a, b = np.arange(6, dtype=np.float32).reshape(2, 1, 3), np.array([[1], [2]], np.float32)
    x = wp.array(a, requires_grad=True)
    with wp.Tape() as tape:
        product, _ = wp.map(lambda p, q, r: (p * q * r, p - q), x, wp.array(b), 2.0)
    np.testing.assert_array_equal(product.numpy(), 2 * a * b)
    tape.backward(grads={product: wp.ones_like(product)})
    assert (x.grad.numpy() == 6).all()
    with pytest.raises(ValueError, match="do not broadcast"):
        wp.map(wp.add, x, wp.zeros(2))


# --- Gradients of one's own ---


@wp.func
def clipped(x: float, limit: float):
    return x * x


@wp.func_grad(clipped)
def _(x: float, limit: float, seed: float):
    wp.adjoint[x] += wp.clamp(wp.grad(wp.mul)(x, x + x)[0] * seed, -limit, limit)


def test_a_custom_gradient_need_not_be_linear_and_serves_in_a_loop():
    @wp.kernel
    def squares(x: Floats, rounds: int, out: Floats):
        for k in range(rounds):
            out[wp.tid()] += clipped(x[wp.tid()], float(5 * k + 5))

    assert gradient(squares, 3, [1, 2, -9], 2, weights=[1, 2, 1]).tolist() == [4, 13, -15]


def test_a_custom_gradient_reaches_the_adjoints_of_arrays():
    @wp.func
    def exponential(k: int, x: Floats, y: Floats):
        y[k] = wp.exp(x[k])

    @wp.func_grad(exponential)
    def _(k: int, x: Floats, y: Floats):
        wp.adjoint[x][k] += 100.0 * y[k] * wp.adjoint[y][k]

    @wp.kernel
    def each(x: Floats, out: Floats):
        exponential(wp.tid(), x, out)

    np.testing.assert_allclose(gradient(each, 2, [0, 1], weights=[2, 3]), [200, 300 * np.e], rtol=1e-6)


def test_a_loop_is_differentiated_as_it_ran_though_a_custom_gradient_writes_what_it_read():
    @wp.func
    def spoiling(x: float, factors: Floats):
        return x

    @wp.func_grad(spoiling)
    def _(x: float, factors: Floats, seed: float):
        factors[0] = 0.0
        wp.adjoint[x] += seed

    @wp.kernel
    def weigh(x: Floats, factors: Floats, out: Floats):
        for k in range(x.shape[0]):
            out[0] += factors[k] * spoiling(x[k], factors)

    assert gradient(weigh, 1, [1, 1, 1], wp.full(3, 2.0), weights=[1]).tolist() == [2, 2, 2]


def test_what_a_custom_gradient_writes_and_prints_lasts(capsys):
    @wp.func
    def watched(x: float, seen: Floats):
        return x

    @wp.func_grad(watched)
    def _(x: float, seen: Floats, seed: float):
        seen[wp.tid()] = seed
        print(seed)
        wp.adjoint[x] += seed

    @wp.kernel
    def triple(x: Floats, seen: Floats, out: Floats):
        out[wp.tid()] = 3.0 * watched(x[wp.tid()], seen)

    seen = wp.zeros(2)
    assert gradient(triple, 2, [1, 1], seen, weights=[1, 2]).tolist() == seen.numpy().tolist() == [3, 6]
    assert capsys.readouterr().out == "3\n6\n"


def test_grad_differentiates_a_loop_within_a_kernel():
    @wp.func
    def power(v: wp.vec2, n: int):
        product = v.y
        for _ in range(n):
            product *= v.x
        return product

    @wp.kernel
    def slopes(out: wp.array[wp.vec2]):
        out[wp.tid()], _ = wp.grad(power)(wp.vec2(2.0, 5.0), wp.tid())

    assert run(slopes, 12, dtype=wp.vec2).tolist() == [[5 * n * 2 ** (n - 1), 2**n] for n in range(12)]


@pytest.mark.parametrize("size", [3, 40_000])
def test_gradient_of_half_precision_memory(size):
    @wp.kernel
    def squares(x: wp.array[wp.float16], out: wp.array[wp.float16]):
        k = wp.tid()
        out[k] += x[k] * x[k] + x[k // 2]

    values = np.arange(size) % 7
    expected = 2 * values + np.bincount(np.arange(size) // 2, minlength=size)
    found = gradient(squares, size, values, weights=np.ones(size), dtype=wp.float16)
    np.testing.assert_array_equal(found, expected)


def test_a_custom_replay_serves_an_adjoint_launch():
    @wp.func
    def claim(counter: Ints, slots: Ints):
        slots[wp.tid()] = wp.atomic_add(counter, 0, 1)
        return slots[wp.tid()]

    @wp.func_replay(claim)
    def _(counter: Ints, slots: Ints):
        return slots[wp.tid()]

    @wp.kernel
    def append(x: Floats, counter: Ints, slots: Ints, out: Floats):
        out[claim(counter, slots)] = 3.0 * x[wp.tid()]

    x, out = wp.ones(3, requires_grad=True), wp.zeros(3, requires_grad=True)
    args = [x, wp.zeros(1, dtype=int), wp.zeros(3, dtype=int), out]
    wp.launch(append, 3, args)
    out.grad.assign([1, 2, 4])
    wp.launch(append, 3, args, adj_inputs=[None] * 4, adjoint=True)
    assert x.grad.numpy().tolist() == [3, 6, 12]
