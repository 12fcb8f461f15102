"""The card's memory between kernels and another library, whose work is pending on a stream of its own."""

import gc

import numpy as np
import other_library as other
import pytest
from backlight import jit as dr
from backlight import kernels as wp
from backlight.jit import cuda

pytestmark = pytest.mark.cuda_only

VALUES = np.arange(12, dtype=np.float32).reshape(4, 3)


@wp.kernel
def double(x: wp.array2d[float]):
    i, j = wp.tid()
    x[i, j] = 2.0 * x[i, j]


TAKE = {
    "dlpack": wp.from_dlpack,
    "interface": lambda tensor: wp.array(other.Interface(tensor), copy=False),
}


@pytest.mark.parametrize("how", TAKE)
def test_what_is_taken_is_waited_for_and_shared(how):
    tensor = other.tensor(VALUES)
    x = TAKE[how](tensor.transposed())
    assert x.ptr == tensor.address and x.device == "cuda:0" and np.array_equal(x.numpy(), VALUES.T)
    wp.launch(double, x.shape, [x])
    assert np.array_equal(tensor.read(), 2 * VALUES)


@pytest.mark.parametrize("wrap", [lambda tensor: tensor, other.Interface])
def test_a_launch_takes_a_tensor_in_place(wrap):
    tensor = other.tensor(VALUES)
    wp.launch(double, VALUES.shape, [wrap(tensor)])
    assert np.array_equal(tensor.read(), 2 * VALUES)


@pytest.mark.parametrize("how", TAKE)
def test_a_tensor_is_given_back_after_its_last_view_and_our_last_read(how):
    view, out = TAKE[how](other.tensor(VALUES))[1:], wp.zeros((3, 3))
    gc.collect()
    wp.copy(out, view)
    del view
    gc.collect()
    assert not other.loans and np.array_equal(out.numpy(), VALUES[1:])


@pytest.mark.parametrize("take", [other.from_dlpack, other.from_interface])
def test_what_is_given_is_ready_and_shared(take):
    x = wp.zeros(4, dtype=wp.vec3)
    x.assign(VALUES)
    tensor = take(x[::2])
    assert tensor.address == x.ptr and np.array_equal(tensor.read(), VALUES[::2])


def test_an_empty_array_crosses_with_no_address():
    assert other.from_dlpack(wp.zeros((0, 3))).address == 0
    assert wp.from_dlpack(wp.zeros((0, 3))).numpy().shape == (0, 3)


def test_what_was_given_is_not_used_again_while_the_taker_still_reads_it():
    tensor = other.from_dlpack(wp.array(VALUES))
    pending = tensor.clone()
    del tensor
    gc.collect()
    again = [wp.full(VALUES.shape, 9.0) for _ in range(4)]
    assert again[0].numpy().max() == 9 and np.array_equal(pending.read(), VALUES)


@pytest.mark.parametrize("is_default", [True, False])
def test_later_work_on_shared_memory_takes_turns_with_the_current_stream(is_default):
    """Unless another is current, that is the legacy default stream, which is PyTorch's."""
    handle = other.LEGACY if is_default else other.new_stream()
    tensor = other.tensor(VALUES, handle)
    x = wp.from_dlpack(tensor)
    with wp.ScopedStream(None if is_default else wp.Stream(cuda_stream=handle)):
        tensor.fill(3)
        wp.launch(double, x.shape, [x])
        doubled = tensor.clone()
        x.fill_(5)
    assert (doubled.read() == 6).all() and (tensor.read() == 5).all()


@pytest.mark.parametrize("how", ["argument", "wait_stream", "event", "synchronize"])
def test_every_way_to_wait_for_another_stream(how):
    tensor = other.tensor(VALUES)
    x, stream = wp.from_dlpack(tensor), wp.Stream(cuda_stream=tensor.stream)
    tensor.fill(3)
    if how == "wait_stream":
        wp.wait_stream(stream)
    elif how == "event":
        wp.wait_event(stream.record_event())
    elif how == "synchronize":
        wp.synchronize()
    wp.launch(double, x.shape, [x], stream=stream if how == "argument" else None)
    assert (x.numpy() == 6).all()


def test_an_address_is_used_in_place_and_given_back_after_our_work():
    tensor, seen = other.tensor(VALUES), []
    tensor.read()
    x = wp.array(ptr=tensor.address, dtype=wp.vec3, shape=4, deleter=lambda *_: seen.append(tensor.read()))
    x.zero_()
    del x
    gc.collect()
    assert len(seen) == 1 and not seen[0].any()


def test_memory_that_is_not_the_cards_is_refused():
    tensor = other.tensor(VALUES)
    for make in (
        lambda: wp.array(ptr=VALUES.ctypes.data, dtype=float, shape=12),
        lambda: wp.array(ptr=tensor.address, dtype=float, shape=1 << 28),
        lambda: wp.array(ptr=tensor.address + 2, dtype=float, shape=2),
        lambda: wp.from_dlpack(other.Tensor(tensor.address, (4, 3), (1 << 26, 1), tensor.stream)),
        lambda: wp.launch(double, 1, [other.Interface(tensor, data=(4096, False))]),
    ):
        with pytest.raises(ValueError, match="card"):
            make()
    gc.collect()
    assert np.array_equal(wp.from_dlpack(tensor).numpy(), VALUES)


def test_memory_that_its_owner_has_freed_is_an_error_and_not_an_illegal_address():
    address = other.c_uint64()
    other.call("cuMemAlloc_v2", other.byref(address), 1 << 22)
    x = wp.array(ptr=address.value, dtype=float, shape=(4, 3))
    wp.launch(double, x.shape, [x])
    other.call("cuMemFree_v2", address)
    for use in (x.zero_, x.numpy, lambda: wp.launch(double, x.shape, [x])):
        with pytest.raises(RuntimeError, match="card"):
            use()
    assert wp.ones(2).numpy().tolist() == [1, 1]


def test_read_only_memory_is_not_written():
    tensor = other.tensor(VALUES)
    x = wp.array(other.Interface(tensor, data=(tensor.address, True)), copy=False)
    with pytest.raises(RuntimeError, match="read-only"):
        wp.launch(double, x.shape, [x])
    with pytest.raises(ValueError, match="read-only"):
        x.zero_()
    assert np.array_equal(x.numpy(), VALUES)


def test_a_tensor_is_copied_as_any_elements_to_either_device():
    source = other.Interface(other.tensor(VALUES.T).transposed())
    for options in ({"dtype": wp.vec3}, {"dtype": wp.vec3d}, {"shape": 12}, {"device": "cpu"}):
        made = wp.array(source, **options)
        assert made.ptr != source.tensor.address and np.array_equal(made.numpy().ravel(), VALUES.ravel())


def test_arrays_of_jit_lend_their_memory_and_cross_without_leaving_the_card():
    y = dr.arange(cuda.Float, 6) * 2
    lent = wp.from_dlpack(y)
    assert lent.ptr == other.from_dlpack(y).address and lent.numpy().tolist() == [0, 2, 4, 6, 8, 10]
    points = wp.from_jit(cuda.Array3f(VALUES.T))
    assert points.device.is_cuda and points.dtype is wp.vec3 and np.array_equal(points.numpy(), VALUES)
    back = wp.to_jit(points[::-1])
    assert type(back) is cuda.ad.TensorXf and np.array_equal(back.numpy(), VALUES[::-1])
