"""Launches, commands and graphs."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from backlight import jit as dr
from backlight import kernels as wp


@wp.kernel
def scale(x: wp.array[float], factor: float, y: wp.array[float]):
    y[wp.tid()] = factor * x[wp.tid()] * x[wp.tid()]


@wp.kernel
def count_down(left: wp.array[int]):
    left[0] -= 1


def floats(*values, **options):
    return wp.array(values, dtype=float, **options)


def test_an_adjoint_launch_takes_any_adjoints_and_leaves_the_arrays():
    x, y, dx, dy = floats(1, 2), floats(7, 7), floats(100, 0, 100)[::2], floats(10, 1)[::-1]
    wp.launch(scale, 2, [x, 3.0], [y], adj_inputs=[dx, 0.0], adj_outputs=[dy], adjoint=True)
    assert dx.numpy().tolist() == [106, 220] and dy.numpy().tolist() == [1, 10]
    assert x.numpy().tolist() == [1, 2] and y.numpy().tolist() == [7, 7]


@pytest.fixture
def four_threads():
    before = dr.thread_count()
    dr.set_thread_count(4)
    yield
    dr.set_thread_count(before)


@pytest.mark.parametrize("shift", [0, 1, 150])
def test_the_adjoint_of_a_large_stencil_loses_no_addition(four_threads, shift):
    @wp.kernel
    def stencil(x: wp.array2d[float], shift: int, y: wp.array2d[float]):
        i, j = wp.tid()
        y[i, j] = x[i - shift, j] * x[i, j - 1] + x[i, j]

    values, seed = np.random.default_rng(0).integers(-9, 9, (2, 601, 333)).astype(np.float32)
    x, y = wp.array(values, requires_grad=True), wp.zeros(values.shape, requires_grad=True)
    with wp.Tape() as tape:
        wp.launch(stencil, x.shape, [x, shift, y])
    tape.backward(grads={y: wp.array(seed)})
    above, left = np.roll(values, shift, 0), np.roll(values, 1, 1)
    assert np.array_equal(y.numpy(), above * left + values) and not y.grad.numpy().any()
    assert np.array_equal(
        x.grad.numpy(), np.roll(seed * left, -shift, 0) + np.roll(seed * above, -1, 1) + seed
    )


@pytest.mark.cpu_only
def test_numpy_arrays_are_worked_on_in_place():
    x = np.arange(6, dtype=np.float32)
    wp.launch(scale, 3, [x[1::2], 2.0, x[::2]])
    assert x.tolist() == [2, 1, 18, 3, 50, 5]


def test_a_command_runs_only_when_asked_and_can_be_changed():
    y = floats(0, 0)
    command = wp.launch(scale, 2, [floats(1, 2), 1.0, y], record_cmd=True)
    command.set_dim(1)
    command.set_param_by_name("factor", 5.0)
    assert not y.numpy().any()
    command.launch()
    assert y.numpy().tolist() == [5, 0]


def test_threads_have_tapes_of_their_own():
    def work(factor):
        x, y = wp.ones(20_000, requires_grad=True), wp.zeros(20_000, requires_grad=True)
        with wp.Tape() as tape:
            for _ in range(10):
                wp.launch(scale, len(x), [x, float(factor), y])
        tape.backward(grads={y: wp.ones_like(y)})
        return set(x.grad.numpy())

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(8))) == [{2 * factor} for factor in range(8)]


def test_a_graph_replays_a_tape_on_the_current_values():
    x, y, seed = floats(1, 2, requires_grad=True), floats(0, 0, requires_grad=True), floats(1, 1)
    with wp.ScopedCapture() as capture:
        with wp.Tape() as tape:
            wp.launch(scale, 2, [x, 1.0, y])
            wp.launch(scale, 2, [y, 1.0, y])
        tape.zero()
        tape.backward(grads={y: seed})
    assert not y.numpy().any()
    for values in np.array([[1, 2], [3, -1]]):
        x.assign(values)
        wp.capture_launch(capture.graph)
        assert np.array_equal(y.numpy(), values**4) and np.array_equal(x.grad.numpy(), 4 * values**3)


def test_conditions_in_a_graph_are_read_at_each_replay():
    left, y = wp.zeros(1, dtype=int), floats(2)

    def trip():
        wp.launch(scale, 1, [y, 1.0, y])
        wp.launch(count_down, 1, [left])

    with wp.ScopedCapture() as capture:
        wp.capture_if(left, on_false=lambda: y.fill_(3))
        wp.capture_while(left, trip)
    for trips, expected in ((2, 16), (0, 3), (1, 9)):
        left.fill_(trips)
        wp.capture_launch(capture.graph)
        assert y.numpy()[0] == expected


def test_timers_and_events_record(capsys):
    times, start = {}, wp.record_event()
    with wp.ScopedTimer("outer", dict=times) as timer, wp.ScopedStream(wp.Stream()) as stream:
        assert wp.get_stream() is stream
    assert times == {"outer": [timer.elapsed]} and capsys.readouterr().out.startswith("outer took")
    assert wp.get_event_elapsed_time(start, wp.record_event()) >= timer.elapsed


READ_ONLY = wp.array(np.frombuffer(bytes(8), np.float32), copy=False)


@pytest.mark.parametrize(
    ("change", "error", "words"),
    [
        ({"dim": -1}, ValueError, "from 0"),
        ({"dim": 1.5}, TypeError, "integer"),
        ({"dim": (1 << 16, 1 << 16)}, NotImplementedError, "at most"),
        ({"device": "gpu"}, ValueError, "Invalid device"),
        ({"kernel": len}, RuntimeError, "wp.kernel"),
        ({"outputs": []}, RuntimeError, "3 arguments, not 2"),
        ({"outputs": [wp.zeros(2, dtype=int)]}, RuntimeError, "'y'.*float32"),
        pytest.param({"outputs": [READ_ONLY]}, RuntimeError, "'y'.*read-only", marks=pytest.mark.cpu_only),
        ({"adjoint": True, "adj_outputs": [wp.zeros(1)]}, ValueError, "expected shape"),
        ({"adjoint": True, "adj_inputs": [None]}, RuntimeError, "2 adjoints for 3"),
    ],
)
def test_a_wrong_launch_is_named_and_does_not_run(change, error, words):
    y = floats(7, 7)
    with pytest.raises(error, match=words):
        wp.launch(**{"kernel": scale, "dim": 2, "inputs": [floats(1, 2), 1.0], "outputs": [y]} | change)
    assert y.numpy().tolist() == [7, 7]


@wp.kernel
def cube(x: wp.array[float], y: wp.array[float]):
    y[wp.tid()] = x[wp.tid()] * x[wp.tid()] * x[wp.tid()]


@pytest.mark.cpu_only
def test_adjoints_may_be_numpy_arrays():
    x, y, found, seed = (np.full(2, value, np.float32) for value in (2, 0, 0, 5))
    wp.launch(cube, 2, [x], [y], adj_inputs=[found], adj_outputs=[seed], adjoint=True)
    assert found.tolist() == [60, 60] and seed.tolist() == [5, 5]


@pytest.mark.cpu_only
def test_each_entry_of_an_expanded_tensor_has_its_own_gradient():
    torch = pytest.importorskip("torch")
    x, y = wp.from_torch(torch.tensor([2.0]).expand(3), requires_grad=True), wp.zeros(3, requires_grad=True)
    y.grad.fill_(1.0)
    wp.launch(cube, 3, [x], [y], adjoint=True)
    assert x.grad.numpy().tolist() == [12, 12, 12]


@pytest.mark.parametrize("aliased", [False, True])
def test_a_loop_reads_again_only_what_nothing_overwrites(aliased):
    @wp.kernel
    def powers(x: wp.array(dtype=float), y: wp.array(dtype=float), trips: int):
        i = wp.tid()
        for _ in range(trips):
            y[i] = x[i] * x[i]

    start = np.linspace(0.5, 1.1, 3000, dtype=np.float32)
    x = wp.array(start, requires_grad=True)
    y = x if aliased else wp.zeros_like(x)
    with wp.Tape() as tape:
        wp.launch(powers, dim=len(start), inputs=[x, y, 3])
    tape.backward(grads={y: wp.ones_like(x)})
    assert np.allclose(x.grad.numpy(), 8 * start**7 if aliased else 2 * start, rtol=1e-5)


def test_a_sum_over_pairs_has_its_gradient_at_any_count():
    @wp.kernel
    def energy(points: wp.array(dtype=wp.vec2), total: wp.array(dtype=float)):
        here, own = points[wp.tid()], wp.float32(0)
        for other in range(points.shape[0]):
            own += wp.length_sq(points[other] - here)
        wp.atomic_add(total, 0, own)

    start = np.random.default_rng(0).random((301, 2), np.float32)
    points, total = wp.array(start, dtype=wp.vec2, requires_grad=True), wp.zeros(1, requires_grad=True)
    with wp.Tape() as tape:
        wp.launch(energy, dim=len(start), inputs=[points, total])
    tape.backward(total)
    assert np.allclose(points.grad.numpy(), 4 * len(start) * (start - start.mean(axis=0)), atol=2e-3)
