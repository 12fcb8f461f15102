"""What only the card has: a second device, memory of its own, and threads that run in no order."""

import gc
import pickle

import backlight
import numpy as np
import other_library
import pytest
from backlight import kernels as wp
from backlight.kernels._runtime.steps import Step

RNG = np.random.default_rng
GRID = np.arange(24, dtype=np.float32).reshape(4, 6)
cuda_only = pytest.mark.cuda_only


@wp.kernel
def square(x: wp.array[float], y: wp.array[float]):
    y[wp.tid()] = x[wp.tid()] * x[wp.tid()]


# --- Devices ---


def test_the_card_is_used_only_when_it_is_named(run_script, with_card):
    source = """
        import warp as wp
        print(wp.is_cuda_available(), wp.get_devices()[:2], wp.zeros(1).device, wp.get_preferred_device())
        with wp.ScopedDevice("cuda"):
            x = wp.ones(2)
        print(x.device, wp.clone(x).device, (x + x).numpy(), wp.zeros(1).device)
    """
    assert run_script(source).stdout == "True ['cpu', 'cuda:0'] cpu cpu\ncuda:0 cuda:0 [2. 2.] cpu\n"


def test_without_a_driver_there_is_only_the_cpu(run_script, without_card):
    source = """
        import warp as wp
        print(wp.is_cuda_available(), wp.get_devices(), wp.get_cuda_driver_version())
        wp.synchronize()
        wp.zeros(1, device="cuda")
    """
    done = run_script(source, status=1)
    assert done.stdout == "False ['cpu'] None\n" and "ValueError: Invalid device identifier" in done.stderr


@pytest.mark.stand_in_only
def test_a_process_uses_the_first_card_that_it_names(run_script, monkeypatch):
    monkeypatch.setenv("STAND_IN_CARDS", "2")
    source = """
        import warp as wp
        x = wp.ones(2, device="cuda:1")
        print(wp.get_cuda_device_count(), wp.get_device("cuda"), x.__dlpack_device__(), (x + x).numpy())
        wp.ones(2, device="cuda:0")
    """
    done = run_script(source, status=1)
    assert done.stdout == "2 cuda:1 (2, 1) [2. 2.]\n" and "NotImplementedError" in done.stderr


@cuda_only
@pytest.mark.parametrize(
    ("action", "error", "words"),
    [
        (
            lambda x, far: wp.launch(square, 3, [far, x]),
            RuntimeError,
            "device='cuda:0'.*'x' is on device=cpu",
        ),
        (
            lambda x, far: wp.launch(square, 3, [far, x], device="cpu"),
            RuntimeError,
            "'y' is on device=cuda:0",
        ),
        (lambda x, far: wp.launch(square, 3, [far.numpy(), x]), RuntimeError, "'x' is on device=cpu"),
        (lambda x, far: wp.launch(square, 3, [far, x], record_cmd=True), RuntimeError, "on device=cpu"),
        (lambda x, far: wp.launch(square, 3, [x, x], [], [far, x], adjoint=True), ValueError, "device"),
        (lambda x, far: setattr(x, "grad", far), ValueError, "expected device"),
        (lambda x, far: x[far.view(int)], RuntimeError, "same device"),
        (lambda x, far: wp.Mesh(x.view(wp.vec3), far.view(int)), RuntimeError, "same device"),
        (lambda x, far: wp.HashGrid(2, 2, 2).build(far.view(wp.vec3), 1), RuntimeError, "same device"),
        (lambda x, far: wp.utils.array_scan(far, x), RuntimeError, "same device"),
        (
            lambda x, far: wp.zeros((1, 3), wp.float16)[:, 1:].view(wp.vec2h).view(float),
            ValueError,
            "4 divides",
        ),
        (lambda x, far: np.asarray(x, copy=False), ValueError, "without a copy"),
        (lambda x, far: wp.zeros((1 << 20, 1 << 20)), MemoryError, "card"),
    ],
)
def test_mistakes_are_named_and_change_nothing(action, error, words):
    x, far = wp.array([1, 2, 3], dtype=float), wp.zeros(3, device="cpu")
    with pytest.raises(error, match=words):
        action(x, far)
    assert x.numpy().tolist() == [1, 2, 3]


@cuda_only
def test_the_id_of_a_mesh_is_good_only_on_its_device():
    @wp.kernel
    def corner(mesh: wp.uint64, out: wp.array[wp.vec3]):
        out[0] = wp.mesh_get_point(mesh, 1)

    meshes = {
        device: wp.Mesh(wp.array(np.eye(3), wp.vec3, device=device), wp.array([0, 1, 2], int, device=device))
        for device in ("cpu", "cuda")
    }
    for own, far in (("cpu", "cuda"), ("cuda", "cpu")):
        out = wp.zeros(1, wp.vec3, own)
        wp.launch(corner, 1, [meshes[own].id, out], device=own)
        assert out.numpy().tolist() == [[0, 1, 0]]
        with pytest.raises(IndexError, match="on this device"):
            wp.launch(corner, 1, [meshes[far].id, out], device=own)


# --- Memory ---


@cuda_only
@pytest.mark.parametrize("to", ["cpu", "cuda"])
@pytest.mark.parametrize("source", ["cpu", "cuda"])
@pytest.mark.parametrize("keys", [np.s_[:2, 2:], np.s_[::2, ::-2]])
def test_copies_between_any_views_and_devices(to, source, keys):
    x, y, expected = wp.array(GRID, device=source), wp.zeros(GRID.shape, device=to), np.zeros_like(GRID)
    wp.copy(y[keys[0]], x[keys[1]])
    expected[keys[0]] = GRID[keys[1]]
    assert np.array_equal(y.numpy(), expected)


@cuda_only
def test_numpy_is_a_copy_and_other_copies_stay_on_the_card():
    x = wp.array(GRID, requires_grad=True)
    x.numpy()[...] = 0
    host, twin = x.to("cpu"), pickle.loads(pickle.dumps(x))
    assert x.to("cuda") is x and host.device.is_cpu and host.requires_grad and twin.grad.device == "cuda:0"
    assert np.array_equal(host.numpy(), GRID) and np.array_equal(np.asarray(twin), GRID)
    picked = host[wp.array([3, 0], dtype=int, device="cpu")].to("cuda")
    assert picked.device.is_cuda and np.array_equal(picked.numpy(), GRID[[3, 0]])
    assert wp.zeros(1, device="cpu", pinned=True).pinned and not wp.zeros(1, pinned=True).pinned


@cuda_only
def test_a_gradient_follows_copies_between_devices_in_both_modes():
    x = wp.array([1, 2, 3, 4], dtype=float, device="cpu", requires_grad=True)
    with wp.Tape() as tape:
        there = x[::2].to("cuda")
        y = (there * there).to("cpu") * x[1::2]
    for _ in range(2):
        tape.zero()
        tape.backward(grads={y: wp.ones(2)})
        assert x.grad.numpy().tolist() == [4, 1, 24, 9]
    tape.forward({x: wp.ones(4)})
    assert y.grad.numpy().tolist() == [5, 33]


@pytest.mark.parametrize(
    "action", [lambda x, picked: picked.zero_(), lambda x, picked: wp.copy(x[:2], picked)]
)
def test_a_bad_index_in_a_copy_has_numpys_message_and_changes_nothing(action):
    x, y = wp.array([1, 2, 3], dtype=float), wp.array([4, 5, 6], dtype=float)
    assert y[wp.array([-1, 0], dtype=int)].list() == [6, 4]
    with pytest.raises(IndexError, match=r"^index 3 is out of bounds for axis 0 with size 3$"):
        action(x, y[wp.array([0, 3], dtype=int)])
    assert x.list() + y.list() == [1, 2, 3, 4, 5, 6]


@cuda_only
def test_an_optimiser_keeps_its_moments_when_a_parameter_moves():
    def fit(second_device):
        x = wp.ones(2, device="cpu")
        optimiser = wp.optim.Adam([x], lr=0.1)
        optimiser.step([wp.full_like(x, 5)])
        x = x.to(second_device)
        optimiser.set_params([x])
        optimiser.step([wp.full_like(x, -1)])
        return x.numpy()

    assert np.allclose(fit("cuda"), fit("cpu"))


def used():
    gc.collect()
    return wp.get_mempool_used_mem_current()


@cuda_only
def test_a_tape_keeps_rows_about_once_and_all_is_given_back():
    @wp.kernel
    def advance(path: wp.array2d[float], t: int):
        path[t + 1, wp.tid()] = path[t, wp.tid()] * path[t, wp.tid()]

    def differentiate():
        path = wp.full((9, 1 << 14), 1.01, requires_grad=True)
        before = used()
        with wp.Tape() as tape:
            for t in range(8):
                wp.launch(advance, 5, [path, t])
        assert path.capacity <= used() - before < 3 * path.capacity
        path.grad[8].fill_(1)
        tape.backward()
        assert np.allclose(path.grad.numpy()[0, :5], 256 * 1.01**255, rtol=1e-4)

    before = used()
    differentiate()
    assert used() == before


@pytest.mark.stand_in_only
def test_a_card_that_fills_up_under_a_tape_loses_nothing(run_script, monkeypatch):
    monkeypatch.setenv("STAND_IN_MEMORY_MB", "64")
    source = """
        import warp as wp
        wp.set_device("cuda")
        x = wp.full(1 << 20, 3.0, requires_grad=True)
        with wp.Tape() as tape:
            y = x[:2] * x[-2:] * wp.map(lambda v: v, x[::1 << 19])
        ballast = []
        try:
            while True:
                ballast.append(wp.empty(1 << 18))
        except MemoryError:
            pass
        try:
            x.zero_()
        except MemoryError:
            print("full", x[:1].numpy())
        del ballast
        x.zero_()
        tape.backward(grads={y: wp.ones(2)})
        print(x.grad.numpy().sum())
    """
    assert run_script(source).stdout == "full [3.]\n54.0\n"


@pytest.mark.stand_in_only
def test_any_call_of_the_driver_may_run_out_of_memory():
    def work():
        x = wp.array([1, 2, 3], dtype=float, requires_grad=True)
        with wp.Tape() as tape:
            wp.launch(square, 3, [x, x])
        tape.backward(grads={x: wp.ones(3)})
        return x.grad.numpy().tolist()

    fail_after = other_library.driver().stand_in_fail_after
    fail_after.argtypes, fail_after.restype = (
        (other_library.c_int64, other_library.c_int32),
        other_library.c_int64,
    )
    assert work() == [2, 4, 6]
    before, failures = used(), 0
    for calls in range(1000):
        fail_after(calls, 2)
        try:
            assert work() == [2, 4, 6]
        except MemoryError:
            failures += 1
        finally:
            left = fail_after(-1, 0)
        if left >= 0:
            break
    assert failures > 10 and left >= 0 and used() == before


# --- Order ---


def takes_turns(kernel, dim, *args, is_taped=False):
    step = Step(kernel, (dim,), args, wp.get_device(), is_taped)
    return step.call.translation.serial or (step._keeps_order and step.call.plan.shows_order)


@wp.kernel
def insert(keys: wp.array[int], table: wp.array[int], counts: wp.array[int]):
    key = keys[wp.tid()]
    slot = key % table.shape[0]
    while True:
        found = wp.atomic_cas(table, slot, 0, key)
        if found == 0 or found == key:
            break
        slot = (slot + 1) % table.shape[0]
    counts[slot] += 1


@cuda_only
def test_a_hash_table_is_filled_side_by_side():
    keys = RNG(0).integers(1, 100, 2000) * 64
    args = wp.array(keys, dtype=int), wp.zeros(128, dtype=int), wp.zeros(128, dtype=int)
    wp.launch(insert, len(keys), args)
    found = sorted((key, count) for key, count in zip(args[1].list(), args[2].list(), strict=True) if key)
    assert found == list(zip(*np.unique(keys, return_counts=True), strict=True))
    assert not takes_turns(insert, len(keys), *args)


@pytest.mark.parametrize(
    "dtype", [wp.int8, wp.uint16, wp.uint32, wp.int64, wp.float16, wp.float32, wp.float64, wp.vec3]
)
def test_no_thread_of_an_atomic_is_lost(dtype):
    @wp.kernel
    def contend(x: wp.array[dtype], out: wp.array[dtype], old: wp.array[dtype]):
        i = wp.tid()
        wp.atomic_min(out, i % 2, x[i])
        wp.atomic_max(out, 2, x[i])
        old[i] = wp.atomic_exch(out, 3, x[i])

    x = wp.array(
        RNG(1).integers(-100, 100, (600, *dtype._shape_)).astype(wp.dtype_to_numpy(dtype._wp_scalar_type_)),
        dtype,
    )
    out, old, values = wp.clone(x[:4]), wp.zeros_like(x), x.numpy()
    wp.launch(contend, len(x), [x, out, old])
    found = out.numpy()
    assert np.array_equal(found[:3], [values[::2].min(0), values[1::2].min(0), values.max(0)])
    assert np.array_equal(np.sort([*old.numpy(), found[3]], 0), np.sort([*values, values[3]], 0))
    assert takes_turns(contend, len(x), x, out, old) == x.device.is_cpu


@cuda_only
def test_threads_that_take_a_lock_take_turns():
    @wp.kernel
    def count(lock: wp.array[int], total: wp.array[int]):
        while wp.atomic_cas(lock, 0, 0, 1) == 1:
            pass
        total[0] = total[0] + 1
        wp.atomic_exch(lock, 0, 0)

    args = wp.zeros(1, dtype=int), wp.zeros(1, dtype=int)
    assert takes_turns(count, 300, *args)
    wp.launch(count, 300, args)
    assert args[1].list() == [300]


@cuda_only
def test_a_deterministic_sum_is_made_in_the_order_of_the_threads():
    @wp.kernel
    def add_up(x: wp.array[float], total: wp.array[float]):
        total[0] += x[wp.tid()]

    values, total = RNG(8).normal(size=2000).astype(np.float32), wp.zeros(1)
    backlight.set_deterministic(True)
    try:
        wp.launch(add_up, len(values), [wp.array(values), total])
    finally:
        backlight.set_deterministic(False)
    assert total.numpy()[0] == np.cumsum(values)[-1]


@wp.kernel
def append(x: wp.array[float], count: wp.array[int], out: wp.array[float]):
    out[wp.atomic_add(count, 0, 1)] = x[wp.tid()] * x[wp.tid()]


def test_the_slots_that_threads_claim_are_the_same_for_the_gradient():
    values = RNG(2).permutation(700) + 1
    x, out = wp.array(values, dtype=float, requires_grad=True), wp.zeros(700, requires_grad=True)
    with wp.Tape() as tape:
        wp.launch(append, 700, [x, wp.zeros(1, dtype=int), out])
    tape.backward(grads={out: out})
    assert np.allclose(x.grad.numpy(), 2.0 * values**3)


@cuda_only
def test_slots_that_were_claimed_in_no_order_have_no_gradient():
    args = [wp.ones(3), wp.zeros(1, dtype=int), wp.zeros(3)]
    assert not takes_turns(append, 3, *args)
    with pytest.raises(NotImplementedError, match=r"'append'.*order"):
        wp.launch(append, 3, args, adj_inputs=[wp.zeros(3), None, wp.ones(3)], adjoint=True)


# --- Trees and grids ---


@cuda_only
def test_a_refit_on_the_card_gives_the_hosts_tree_and_refuses_bad_indices():
    points, faces, groups = (
        RNG(3).normal(size=(50, 3)),
        RNG(4).integers(0, 50, 600),
        RNG(5).integers(0, 3, 200),
    )
    moved = np.where(np.arange(50)[:, None] == 7, np.nan, points[::-1])
    trees = []
    for device in ("cpu", "cuda"):
        with wp.ScopedDevice(device):
            given = wp.array(points, wp.vec3), wp.array(faces, int)
            mesh = wp.Mesh(*given, support_winding_number=True, groups=wp.array(groups, int))
            mesh.points = wp.array(moved, wp.vec3)
            mesh.indices[4:5].fill_(50)
            with pytest.raises(RuntimeError, match="triangle 1 uses point 50 of 50"):
                mesh.refit()
        trees.append(mesh._table[mesh._first + 1].numpy().view(np.uint32))
    differing = np.flatnonzero(trees[0] != trees[1][: len(trees[0])])
    assert differing.tolist() == [4]  # where the card's schedule is


@cuda_only
@pytest.mark.parametrize("dtype", [wp.vec3h, wp.vec3, wp.vec3d])
@pytest.mark.parametrize("count", [0, 300])
def test_a_grid_built_on_the_card_is_the_hosts(dtype, count):
    points, groups, built = RNG(6).normal(size=(2 * count, 3)), RNG(7).integers(-1, 2, count), []
    for device in ("cpu", "cuda"):
        with wp.ScopedDevice(device):
            grid = wp.HashGrid(3, 5, 4, dtype=dtype._wp_scalar_type_)
            grid.build(wp.array(points, dtype)[::2], 0.3, wp.array(groups, int))
        built.append(grid._table[grid._first + 1].numpy()[:-4])  # the end is padding
    assert np.array_equal(*built)
