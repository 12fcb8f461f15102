"""The types of kernels and their values on the host, against NumPy."""

import copy
import ctypes
import pickle
from typing import Any, Literal

import backlight.kernels as wp
import numpy as np
import pytest

INTS = [wp.int8, wp.uint8, wp.int16, wp.uint16, wp.int32, wp.uint32, wp.int64, wp.uint64]
FLOATS = [wp.float16, wp.float32, wp.float64]


def test_equal_types_are_one_class():
    assert wp.types.vector(3, float) is wp.vec3 is wp.types.Vector[wp.float32, Literal[3]]
    assert wp.types.matrix((6, 6), wp.float64) is wp.spatial_matrixd
    assert wp.types.quaternion(float) is wp.quat is not wp.vec4

    class Colour(wp.vec3):
        pass

    assert wp.types.types_equal(Colour, wp.vec3)
    assert wp.length(Colour(3, 0, 4)) == 5


def test_predicates_and_sizes():
    types = wp.types
    assert types.type_is_vector(wp.vec2i) and not types.type_is_vector(wp.quat)
    assert types.is_matrix(wp.mat22()) and not types.is_matrix(wp.mat22)
    assert types.is_scalar(1) and types.is_value(True) and not types.is_scalar(True)
    assert (types.type_size(wp.transformh), types.type_size_in_bytes(wp.transformh)) == (7, 14)
    assert types.type_repr(types.vector(5, int)) == "vector(length=5, dtype=int32)"
    assert all(wp.dtype_from_numpy(wp.dtype_to_numpy(t)) is t for t in [*INTS, *FLOATS, wp.bool])


@pytest.mark.parametrize("dtype", INTS + FLOATS)
def test_values_round_and_wrap_as_numpy_does(dtype):
    as_numpy, vec = wp.dtype_to_numpy(dtype), wp.types.vector(3, dtype)
    numbers = [-123456789012, 77, 3] if dtype in INTS else [-0.1, 77.7, 3.3]
    a, v = np.array(numbers).astype(as_numpy), vec(numbers)
    assert np.array(v).dtype == as_numpy
    assert bytes(v) == a.tobytes()
    assert vec.from_ptr(a.ctypes.data) == v
    np.testing.assert_array_equal(np.array(v * dtype(5) - -v + dtype(1)), a * as_numpy(5) + a + as_numpy(1))
    assert ctypes.sizeof(wp.types.type_ctype(vec)) == a.nbytes


@pytest.mark.parametrize(
    "key", [1, -2, np.s_[1:], np.s_[::-1], (2, -1), np.s_[0, 1:4], np.s_[:, 3], np.s_[::2, 4:0:-2]], ids=str
)
def test_subscripts_are_numpys(key):
    a = np.arange(15).reshape(3, 5)
    m = wp.types.matrix((3, 5), int)(a)
    assert m[key] == a[key].tolist()
    m[key] = a[key] = a[key] * 7
    assert m == a
    m[key] = a[key] = -1
    assert m == a


def test_a_transform_has_parts():
    t = wp.transform(p=(1, 2, 3))
    assert (t.p, t.q, type(t.q)) == ((1, 2, 3), (0, 0, 0, 1), wp.quat)
    wp.transform_set_rotation(t, wp.quat(1, 0, 0, 0))
    t.p = wp.vec3(4)
    assert t == (4, 4, 4, 1, 0, 0, 0)


def test_copies_are_independent():
    v = wp.vec3h(1, 2, 3)
    copies = [copy.copy(v), copy.deepcopy(v), pickle.loads(pickle.dumps(v)), wp.vec3h(v)]
    v.x = 9
    assert all(type(each) is wp.vec3h and each == (1, 2, 3) for each in copies)
    assert pickle.loads(pickle.dumps(wp.uint8(3))) == 3


def test_bad_values_are_refused_and_change_nothing():
    v = wp.vec3i(1, 2, 3)
    for key, value, error in [(0, 1.5, TypeError), (3, 1, IndexError), (np.s_[:2], (4, "5"), TypeError)]:
        with pytest.raises(error):
            v[key] = value
    with pytest.raises(ValueError, match="shape"):
        v[:2] = (4, 5, 6)
    assert v == (1, 2, 3)
    with pytest.raises(ValueError, match="shape"):
        wp.mat22(1, 2, 3)
    with pytest.raises(TypeError, match="generic"):
        wp.types.vector(Any, float)()
    with pytest.raises(TypeError, match="vec3"):
        wp.length([1.0, 2.0])


def test_constructors_in_kernels():
    @wp.kernel
    def make(out: wp.array[wp.spatial_vectord], poses: wp.array[wp.transform]):
        out[0] = wp.spatial_vectord(wp.vec3d(0.1, 2, 3), wp.vec3d(wp.vector(4, 5, 6)))
        poses[0] = wp.transform(wp.vec3(7.0), wp.quat(wp.identity(3, dtype=float)[1], 0.5))
        poses[1] = wp.transform_identity()

    out, poses = wp.zeros(1, dtype=wp.spatial_vectord), wp.zeros(2, dtype=wp.transform)
    wp.launch(make, 1, [out, poses])
    assert out.numpy().tolist() == [[0.1, 2, 3, 4, 5, 6]]
    assert poses.numpy().tolist() == [[7, 7, 7, 0, 1, 0, 0.5], [0, 0, 0, 0, 0, 0, 1]]


def test_a_constructor_in_a_kernel_does_not_convert_variables():
    @wp.kernel
    def make(out: wp.array[wp.vec2]):
        out[0] = wp.vec2(wp.tid(), 1.0)

    with pytest.raises(RuntimeError, match="holds float32, but was given int32"):
        wp.launch(make, 1, [wp.zeros(1, dtype=wp.vec2)])
