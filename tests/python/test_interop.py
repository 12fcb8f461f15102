"""Values to and from other libraries, and who may see whose writes."""

import array
import gc

import numpy as np
import pytest
from backlight import _native
from backlight import jit as dr
from backlight.jit.auto.ad import Array3f, Bool, Complex2f, Float, Float64, Matrix2f, TensorXf, TensorXf64

CUBE = np.arange(24.0).reshape(2, 3, 4)
LAYOUTS = {
    "dense": CUBE,
    "transposed": CUBE.T,
    "reversed": CUBE[::-1, :, ::-2],
    "repeated": np.broadcast_to(CUBE[0, :, :1], (2, 3, 5)),
    "rows": CUBE[:, 1:],
    "single": np.array(3.0),
    "empty": CUBE[:, :0],
}


class OnlyDLPack:
    def __init__(self, source):
        self.__dlpack__ = source.__dlpack__


def address(values):
    return values.__array_interface__["data"][0]


@pytest.mark.parametrize("name", LAYOUTS)
def test_any_strides_come_in(name):
    source = LAYOUTS[name]
    for given in [source, OnlyDLPack(source)] if source.flags.writeable else [source]:
        found = TensorXf64(given).numpy()
        assert found.shape == source.shape and np.array_equal(found, source)


@pytest.mark.parametrize("dtype", ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"])
def test_any_dtype_comes_in(dtype):
    source = np.array([0, 1, 7, 100, 3, 0]).astype(dtype)[::2]
    assert list(Float(source)) == source.astype("f4").tolist()
    if dtype != "?" or np.lib.NumpyVersion(np.__version__) >= "1.25.0":
        assert list(Float(OnlyDLPack(source))) == list(Float(source))


def test_a_bool_is_any_byte_but_zero():
    assert list(~Bool(np.array([0, 1, 2], "u1").view("?"))) == [True, False, False]


def test_what_has_no_element_type_is_refused():
    for source in (np.array(["a"]), np.array([None]), np.ones(2, np.dtype("f4").newbyteorder())):
        with pytest.raises(TypeError):
            _native.from_buffer(Float, source)


def test_memory_views_go_both_ways():
    assert Float(memoryview(array.array("h", [4, -5]))).memview().tolist() == [4, -5]


def test_nested_arrays_put_their_lanes_last():
    assert Array3f([1, 2], 3, [4, 5]).numpy().tolist() == [[1, 2], [3, 3], [4, 5]]
    assert np.array_equal(Matrix2f(CUBE[:, :2]).numpy(), CUBE[:, :2])
    numbers = np.array([1 + 2j, 3 - 4j, 5j], np.complex64)
    assert np.array_equal(Complex2f(numbers).numpy(), numbers)


def test_later_writes_to_a_source_are_not_seen():
    source = np.ones(3, np.float32)
    x = Float(source)
    source[:] = 5
    assert list(x) == [1, 1, 1]


@pytest.mark.cpu_only
def test_an_export_copies_nothing():
    x = dr.arange(Float, 1000) * 2
    view = x.numpy()
    assert address(view) == address(np.asarray(x)) == address(np.from_dlpack(x))
    assert address(view) != address(np.array(x)) and view[999] == 1998


@pytest.mark.cpu_only
def test_a_write_to_a_view_reaches_only_its_own_array():
    x = Float(1, 2, 3)
    copy, earlier = Float(x), x * 2
    view = x.numpy()
    view[0] = 10
    later = x * 2
    view[1] = 20
    assert (list(copy), list(earlier), list(later)) == ([1, 2, 3], [2, 4, 6], [20, 4, 6])


def test_a_write_to_the_array_leaves_its_view_alone():
    x = Float(1, 2, 3)
    view = x.numpy()
    x[0] = 9
    assert view.tolist() == [1, 2, 3] and list(x) == [9, 2, 3]


def test_a_write_to_a_view_does_not_reach_the_tape():
    x = Float(1, 2, 3)
    dr.enable_grad(x)
    y = x * x
    x.numpy()[:] = 50
    dr.backward(y)
    assert list(x.grad) == [2, 4, 6]


@pytest.mark.cpu_only
def test_a_view_outlives_its_array():
    views = [export(dr.arange(Float, 5000) + k) for k in range(4) for export in (np.asarray, np.from_dlpack)]
    gc.collect()
    dr.eval([dr.arange(Float, 5000) * -k for k in range(8)])
    assert [view[5] for view in views] == [5, 5, 6, 6, 7, 7, 8, 8]


def test_pytorch_round_trip():
    torch = pytest.importorskip("torch")
    source = torch.arange(24.0).reshape(2, 3, 4).permute(2, 0, 1)[::2]
    assert torch.equal(TensorXf(source).torch(), source)
    assert Float64().torch().shape == (0,)
    with pytest.warns(UserWarning, match="gradient"):
        assert list(Float(torch.ones(2, requires_grad=True))) == [1, 1]


def test_jax_round_trip():
    jnp = pytest.importorskip("jax.numpy")
    assert np.array_equal(TensorXf(jnp.asarray(CUBE)).jax(), CUBE)
