"""Arrays on the host, judged by NumPy."""

import copy
import gc
import pickle

import numpy as np
import pytest
from backlight import kernels as wp
from devices import DEVICE, ON_CARD, REAL_CARD

needs_real_device = pytest.mark.skipif(ON_CARD and not REAL_CARD, reason="it would load the real driver")

GRID = np.arange(60, dtype=np.float32).reshape(3, 4, 5)


@wp.struct
class Particle:
    alive: wp.uint8
    position: wp.vec3
    mass: wp.float64


@wp.kernel
def double(x: wp.array2d[float]):
    i, j = wp.tid()
    x[i, j] = 2.0 * x[i, j]


@pytest.mark.parametrize("key", [np.s_[1], np.s_[:, -1], np.s_[::-1, 1::2, 3], np.s_[2, 4:4]])
def test_a_view_and_its_gradient_are_those_of_numpy(key):
    whole, expected = wp.array(GRID, requires_grad=True), GRID.copy()
    view = whole[key]
    wp.launch(double, view.shape, [view])
    view.grad.fill_(1)
    expected[key] *= 2
    assert np.array_equal(whole.numpy(), expected) and np.array_equal(view.numpy(), expected[key])
    assert whole.grad.numpy().sum() == whole.grad.numpy()[key].sum() == view.size


def test_reshaping_transposing_and_viewing_share_memory():
    whole = wp.array(GRID)
    assert np.array_equal(whole.reshape((-1, 6)).numpy(), GRID.reshape(-1, 6))
    assert np.array_equal(whole.transpose((1, 2, 0)).numpy(), GRID.transpose(1, 2, 0))
    assert np.array_equal(whole[:, ::-2].view(wp.uint32).numpy(), GRID[:, ::-2].view(np.uint32))
    rows = whole.view(wp.types.vector(5, float))
    assert rows.shape == (3, 4) and rows.view(float).shape == (3, 4, 5)
    rows[1].fill_([1, 2, 3, 4, 5])
    assert np.array_equal(whole.flatten().numpy()[20:40], np.tile([1, 2, 3, 4, 5], 4))


@pytest.mark.parametrize(
    ("shape", "dtype", "expected"),
    [((6,), wp.vec3, (2,)), ((2, 3), wp.vec3, (2,)), ((3,), wp.vec3, (1,)), ((5, 4), wp.mat22, (5,))],
)
def test_the_last_axes_of_the_data_become_elements(shape, dtype, expected):
    data = np.arange(np.prod(shape)).reshape(shape)
    made = wp.array(data, dtype=dtype)
    assert made.shape == expected and np.array_equal(made.numpy().ravel(), data.ravel())


def test_structs_survive_filling_cloning_and_listing():
    one = Particle()
    one.alive, one.position, one.mass = 1, wp.vec3(1, 2, 3), 0.1
    made = wp.array([Particle(), Particle(), Particle()], dtype=Particle)
    made[::2].fill_(one)
    assert [each.mass for each in wp.clone(made).list()] == [0.1, 0, 0.1]
    assert made.numpy()["position"].tolist() == [[1, 2, 3], [0, 0, 0], [1, 2, 3]]


def test_indexed_arrays_are_read_filled_and_copied():
    whole, expected = wp.array(GRID), GRID.copy()
    picked = whole[wp.array([2, 0], dtype=int), 1, wp.array([4, 1], dtype=int)]
    assert np.array_equal(picked.numpy(), GRID[:, 1][np.ix_([2, 0], [4, 1])])
    picked.assign([[1, 2], [3, 4]])
    expected[[2, 2, 0, 0], 1, [4, 1, 4, 1]] = 1, 2, 3, 4
    assert np.array_equal(whole.numpy(), expected)


def test_copies_take_offsets_and_may_overlap():
    x = wp.array(np.arange(6), dtype=int)
    wp.copy(x, x, dest_offset=2, count=4)
    assert x.numpy().tolist() == [0, 1, 0, 1, 2, 3]
    vectors = wp.zeros(2, dtype=wp.vec3i)
    wp.copy(vectors, x)
    assert vectors.numpy().tolist() == [[0, 1, 0], [1, 2, 3]]


def test_makers_infer_types_and_follow_their_model():
    assert wp.full(2, [[1.0, 2], [3, 4]]).dtype is wp.mat22 and wp.full(2, 7).dtype is wp.int32
    assert wp.from_numpy(GRID[0, :, :3]).dtype is wp.vec3
    like = wp.ones_like(wp.zeros((2, 1), dtype=wp.vec2d, requires_grad=True))
    assert like.requires_grad and np.array_equal(like.numpy(), np.ones((2, 1, 2)))
    twin = copy.deepcopy(like)
    assert twin.ptr != like.ptr and twin.requires_grad and np.array_equal(twin.numpy(), like.numpy())


@pytest.mark.cpu_only
def test_foreign_memory_is_given_back_after_its_last_view():
    memory, freed = np.arange(4, dtype=np.float32), []
    view = wp.array(ptr=memory.ctypes.data, dtype=float, shape=4, deleter=lambda *span: freed.append(span))[
        1:
    ]
    view.zero_()
    gc.collect()
    assert memory.tolist() == [0, 0, 0, 0] and not freed
    del view
    gc.collect()
    assert freed == [(memory.ctypes.data, 16)]


def test_dlpack_shares_memory_both_ways():
    x = wp.array(GRID[0, :, :3], dtype=wp.vec3)
    back = wp.from_dlpack(wp.to_dlpack(x))
    wp.launch(double, back.shape, [back])
    assert back.ptr == x.ptr and np.array_equal(np.from_dlpack(x.to("cpu")), 2 * GRID[0, :, :3])


@needs_real_device
def test_pytorch_shares_values_and_gradients():
    torch = pytest.importorskip("torch")
    tensor = torch.ones(4, 3, requires_grad=True, device=DEVICE)
    x = wp.from_torch(tensor, dtype=wp.vec3)
    x.grad.fill_(5)
    assert wp.to_torch(x).data_ptr() == tensor.data_ptr() and tensor.grad.sum() == 60


def test_jax_shares_values():
    jax = pytest.importorskip("jax")
    x = wp.from_jax(jax.numpy.arange(64.0))
    assert wp.to_jax(x).unsafe_buffer_pointer() == x.ptr and x.numpy()[63] == 63


@pytest.mark.parametrize(
    ("action", "error", "words"),
    [
        (lambda x: wp.zeros(3, device="cuda:99"), ValueError, "Invalid device"),
        (lambda x: wp.zeros((1,) * 5), RuntimeError, "1 to 4 dimensions"),
        (lambda x: wp.zeros(-1), ValueError, "non-negative"),
        (lambda x: wp.zeros(1, dtype=str), TypeError, "cannot hold"),
        (lambda x: wp.array([1, 2, 3, 4], dtype=wp.vec3), RuntimeError, "inner dimensions"),
        (lambda x: x[0], RuntimeError, "Item indexing"),
        (lambda x: x.reshape(2), RuntimeError, "cannot reshape"),
        (lambda x: x.view(wp.float64), TypeError, "do not fit"),
        (lambda x: x.fill_("one"), ValueError, "Failed to convert"),
        (lambda x: x.assign([1, 2, 3, 4]), RuntimeError, "exceeds the destination"),
        (lambda x: setattr(x, "grad", wp.zeros(4)), ValueError, "expected shape"),
        (lambda x: x[wp.array([0, 3], dtype=int)].zero_(), IndexError, "out of bounds"),
        (lambda x: wp.indexedarray(x, [x]), ValueError, "int32"),
        (lambda x: wp.Volume.allocate(), NotImplementedError, "warp.Volume.allocate"),
        (lambda x: wp.render.UsdRenderer("a.usd"), NotImplementedError, "warp.render.UsdRenderer"),
        (lambda x: wp.launch_tiled(double, 1), NotImplementedError, "launch_tiled"),
        (lambda x: setattr(wp.config, "verify_fp", True), NotImplementedError, "verify_fp"),
    ],
)
def test_mistakes_are_named_and_change_nothing(action, error, words):
    x = wp.array([1, 2, 3], dtype=float)
    with pytest.raises(error, match=words):
        action(x)
    assert x.numpy().tolist() == [1, 2, 3]


@pytest.mark.parametrize("dtype", [wp.bool, wp.float16, wp.uint64, wp.vec3, wp.mat22d, wp.transform])
def test_an_array_survives_pickling(dtype):
    given = wp.ones(3, dtype=dtype)
    found = pickle.loads(pickle.dumps(given))
    assert found.dtype is given.dtype and np.array_equal(found.numpy(), given.numpy())
