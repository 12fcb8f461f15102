"""DLPack on the card, with a second library that has streams of its own."""

import gc

import numpy as np
import other_library as other
import pytest
from backlight import _native
from backlight import jit as dr
from backlight.jit._interop import _Loan
from backlight.jit.auto.ad import Array3f, Float, TensorXf, UInt32

pytestmark = pytest.mark.cuda_only

VALUES = np.arange(1200, dtype=np.float32)


@pytest.fixture(params=["own", "legacy"])
def stream(request):
    return other.new_stream() if request.param == "own" else other.LEGACY


def pending():
    """Its kernel is queued, and has not been waited for."""
    x = dr.arange(Float, len(VALUES))
    dr.eval(x)
    return x


def reuse_the_pool():
    dr.eval([dr.arange(Float, len(VALUES)) * -k for k in range(1, 9)])
    dr.sync_thread()


def test_a_borrower_waits_for_our_kernel(stream):
    assert np.array_equal(other.from_dlpack(pending() * 3, stream).read(), 3 * VALUES)


def test_lending_copies_nothing():
    x = pending()
    used = _native.cuda_usage()[0]
    first, second = other.from_dlpack(x), other.from_dlpack(x)
    assert first.address == second.address and _native.cuda_usage()[0] == used


@pytest.mark.parametrize("size", [3, 1200])
@pytest.mark.parametrize("use", [list, lambda x: list(x * 1.5 / 1.5), lambda x: [x[0]] * len(x)])
@pytest.mark.parametrize("gives_back", [False, True])
def test_we_wait_for_a_borrowers_write(stream, size, use, gives_back):
    x = Float(VALUES[:size])
    borrowed = other.from_dlpack(x, stream)
    borrowed.fill(6)
    if gives_back:
        del borrowed
    assert use(x) == [6] * size


def test_a_borrowers_write_reaches_no_copy_and_no_pending_work(stream):
    x = pending()
    copy, earlier = Float(x), x * 2
    borrowed = other.from_dlpack(x, stream)
    borrowed.fill(5)
    later = x * 2
    borrowed.fill(6)
    assert set(borrowed.read()) == {6} and set(later) == {10}
    assert np.array_equal(copy, VALUES) and np.array_equal(earlier, 2 * VALUES)


def test_memory_is_not_reused_while_a_borrowers_read_is_queued(stream):
    clone = other.from_dlpack(pending(), stream).clone()
    gc.collect()
    reuse_the_pool()
    assert np.array_equal(clone.read(), VALUES)


@pytest.mark.parametrize("writable", [True, False])
def test_our_write_does_not_reach_a_borrowers_queued_read(stream, writable):
    x = pending()
    clone = other.from_dlpack(_Loan(x, writable, on_card=True), stream).clone()
    dr.scatter(x, -1, dr.arange(UInt32, len(x)))
    assert set(x) == {-1} and np.array_equal(clone.read(), VALUES)


def test_lent_memory_comes_back():
    gc.collect()
    used = _native.cuda_usage()[0]
    other.from_dlpack(pending())
    pending().__dlpack__()
    pending().__dlpack__(max_version=(1, 0))
    assert _native.cuda_usage()[0] == used


def test_nested_arrays_and_tensors_keep_their_shapes():
    grid = VALUES.reshape(3, 400)
    for cls in (Array3f, TensorXf):
        assert np.array_equal(other.from_dlpack(cls(grid)).read(), grid)
        assert np.array_equal(cls(other.tensor(grid)), grid)


@pytest.mark.parametrize("wrap", [lambda tensor: tensor, other.Interface])
@pytest.mark.parametrize("module", ["cuda", "llvm"])
@pytest.mark.parametrize("dense", [True, False])
def test_we_wait_for_a_lender_who_may_then_reuse_its_memory(stream, wrap, module, dense):
    grid = VALUES.reshape(2, 30, 20)
    source = other.tensor(grid, stream) if dense else other.tensor(grid.T, stream).transposed()
    found = getattr(dr, module).TensorXf(wrap(source))
    source.fill(other.SPOILED)
    source.read()
    assert np.array_equal(found, grid)


def test_an_interface_that_cannot_name_its_stream_is_waited_for():
    assert np.array_equal(Float(other.Interface(other.tensor(VALUES), version=2, stream=None)), VALUES)


@pytest.mark.parametrize(
    "change, error, words",
    [
        ({"shape": (2**24,)}, RuntimeError, "not within an allocation"),
        ({"data": (VALUES.ctypes.data, False)}, RuntimeError, "not within an allocation"),
        ({"strides": (6,)}, ValueError, "whole elements"),
        ({"typestr": ">f4"}, TypeError, "cannot hold"),
        ({"mask": 1}, TypeError, "mask"),
    ],
)
def test_a_wrong_description_is_refused_and_the_card_lives(change, error, words):
    with pytest.raises(error, match=words):
        Float(other.Interface(other.tensor(VALUES), **change))
    assert np.array_equal(pending(), VALUES)


def test_the_cpu_gets_a_copy_only_if_that_is_allowed():
    x = pending()
    x.numpy()[:] = 0
    assert np.array_equal(x, VALUES) and x.__dlpack_device__() == (2, 0)
    capsule = x.__dlpack__(dl_device=(1, 0), max_version=(1, 0))
    assert np.array_equal(_native.from_buffer(dr.llvm.Float, capsule)[0], VALUES)
    for options in ({"dl_device": (1, 0), "copy": False}, {"dl_device": (2, 1)}):
        with pytest.raises(BufferError):
            x.__dlpack__(**options)
    with pytest.raises(ValueError, match="no stream"):
        x.__dlpack__(stream=0)
