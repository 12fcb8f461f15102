"""Construction, promotion, indexing and traits of the array classes."""

import copy
import itertools
import operator
import pickle
from dataclasses import dataclass

import numpy as np
import pytest
from backlight import jit as dr
from backlight.jit import auto, scalar
from backlight.jit.auto import ad
from backlight.jit.auto.ad import Array3f, ArrayXf, Bool, Float, Int, Matrix2f, TensorXf, UInt
from devices import BACKEND


@pytest.mark.filterwarnings("ignore:the types of `cuda` run on the CPU")
def test_every_class_is_found_again_by_its_name_and_holds_its_default():
    for module in (scalar, dr.llvm, dr.llvm.ad, dr.cuda, dr.cuda.ad):
        classes = [cls for cls in map(module.__getattr__, module.__all__) if dr.is_array_v(cls)]
        assert len(classes) > 100
        for cls in classes:
            assert getattr(module, cls.__name__) is cls and cls.__module__ == module.__name__
            assert dr.is_mask_v(dr.mask_t(cls))
            assert not np.any(dr.zeros(cls).numpy())


def test_auto_follows_set_backend():
    try:
        dr.set_backend("scalar")
        assert dr.auto.Array3f is scalar.Array3f
    finally:
        dr.set_backend(BACKEND)
    assert dr.auto.ad.Float is Float


@pytest.mark.parametrize(
    "a, b, expected",
    [
        (Int(1), 2, Int),
        (Int(1), 2.5, Float),
        (Int(1), UInt(1), UInt),
        (ad.Float16(1), 2.5, ad.Float16),
        (Float(1), np.float64(2), Float),
        (Float(1), np.ones(1), ad.Float64),
        (auto.Float(1), Int(1), Float),
        (scalar.Array3i(1), Float(1), Array3f),
        (scalar.Array3i(1), (1, 2.0, 3), scalar.Array3f),
        (Array3f(1), ArrayXf(1), ArrayXf),
        (Float(1), 1j, ad.Complex2f),
        (TensorXf([[1]]), ad.Float64(1), ad.TensorXf64),
    ],
)
def test_mixed_operands_are_promoted(a, b, expected):
    assert type(a + b) is expected


@pytest.mark.parametrize(
    "a, b",
    [
        (Array3f(1), ad.Array4f(1)),
        (Array3f(1), TensorXf([1])),
        (Float(1, 2), Float(1, 2, 3)),
        (ArrayXf(1, 2), ArrayXf(1, 2, 3)),
        (TensorXf([1, 2]), TensorXf([1, 2, 3])),
    ],
)
def test_operands_that_cannot_agree_are_refused(a, b):
    with pytest.raises(RuntimeError, match="ncompatible"):
        a + b


@pytest.mark.filterwarnings("ignore:the types of `cuda` run on the CPU")
@pytest.mark.parametrize(
    "name, mix",
    [
        *itertools.product(
            ["Float", "Array3f", "TensorXf"],
            [operator.add, operator.lt, dr.maximum, dr.dot, lambda a, b: dr.select(a > 0, b, b)],
        ),
        ("UInt", lambda a, b: dr.gather(type(a), a, b)),
        ("UInt", lambda a, b: dr.gather(type(a), b, a)),
        ("UInt", lambda a, b: dr.gather(type(a), a, a - 1, b > 0)),
        ("UInt", lambda a, b: dr.scatter(a, b, a - 1)),
        ("UInt", lambda a, b: dr.scatter_inc(a, b - 1)),
        ("UInt", lambda a, b: a[b - 1]),
        ("UInt", lambda a, b: operator.setitem(a, a > 1, b)),
        ("UInt", operator.iadd),
    ],
)
def test_devices_do_not_mix(name, mix):
    here, there = (getattr(module, name)([1, 2, 3]) for module in (dr.llvm.ad, dr.cuda.ad))
    for a, b in ((here, there), (there, here)):
        with pytest.raises(RuntimeError, match=r"(llvm.*cuda|cuda.*llvm).*different devices"):
            mix(a, b)


def test_an_unknown_operand_gets_its_own_turn():
    class Shift:
        def __radd__(self, other):
            return "mine"

    assert Float(1) + Shift() == Array3f(1) + Shift() == "mine"
    with pytest.raises(TypeError):
        Int(1) / 2


def test_a_flat_array_broadcasts_and_a_list_is_unpacked():
    assert Array3f(Float(1, 2, 3)).numpy().tolist() == [[1, 2, 3]] * 3
    assert Array3f([1, 2, 3]).numpy().tolist() == [[1], [2], [3]]
    assert Matrix2f(5).numpy()[..., 0].tolist() == [[5, 0], [0, 5]]
    with pytest.raises(TypeError, match="3 components"):
        Array3f(1, 2)


@pytest.mark.parametrize("cls, shape", [(Array3f, (3, 5)), (Matrix2f, (2, 2, 5)), (scalar.Matrix3f, (3, 3))])
def test_nested_arrays_keep_their_shape_through_numpy_and_tensors(cls, shape):
    values = np.random.default_rng(0).random(shape, np.float32)
    tensor = dr.tensor_t(cls)
    for array in (cls(values), cls(values.T, flip_axes=True), cls(tensor(values))):
        np.testing.assert_array_equal(array.numpy(), values)
    np.testing.assert_array_equal(tensor(cls(values)).numpy(), values)
    np.testing.assert_array_equal(tensor(cls(values), flip_axes=True).numpy(), values.T)
    with pytest.raises(TypeError, match="shape"):
        cls(np.ones((5, 3)))


@pytest.mark.parametrize("left, right", [((2, 1, 3), (4, 1)), ((), (2, 2)), ((3, 0), (1,)), ((1, 1), (1,))])
def test_tensors_broadcast_as_numpy_does(left, right):
    rng = np.random.default_rng(1)
    a, b = rng.random(left, np.float32), rng.random(right, np.float32)
    np.testing.assert_array_equal((TensorXf(a) - TensorXf(b)).numpy(), a - b, strict=True)


def test_in_place_operators_reach_aliases_but_not_copies():
    v = Array3f(1, 2, 3)
    alias, y, duplicate = v, v.y, Array3f(v)
    v += Float(10, 20)
    assert alias is v and list(y) == [12, 22] and list(duplicate.y) == [2]
    i = j = Int(1)
    i += 0.5
    assert list(i) == [1.5] and list(j) == [1]


def test_components_never_share_a_cell():
    x = Float(1)
    for v in (Array3f(x), Array3f(x, x, x), dr.ones(Array3f), dr.select(True, Array3f(1), x)):
        v.x += 1
        assert [c[0] for c in v] == [2, 1, 1] and x[0] == 1


def test_masked_assignment_and_swizzles():
    v = Array3f([1, 2], [3, 4], [5, 6])
    v[Bool(True, False)] = 0
    v[v > 5] += 1
    assert v.numpy().tolist() == [[0, 2], [0, 4], [0, 7]]
    v.xz = v.zx
    assert v.zyx.numpy().tolist() == [[0, 2], [0, 4], [0, 7]]
    assert v[0, 1] == 7 and not hasattr(v, "w")
    with pytest.raises(IndexError):
        v[3]


def test_a_python_bool_is_a_mask():
    x = Int(6, 7)
    x[False] = 0
    assert list(x[True]) == list(x & True) == [6, 7]
    assert list(x & Bool(True, False)) == [6, 0] and list(x | Bool(True)) == [7, 7]


def test_scalar_entries_round_and_wrap_like_their_type():
    assert (scalar.Array1f(0.1) * 3)[0] == np.float32(0.1) * np.float32(3)
    assert list(scalar.Array2u8(250, 1) + 10) == [4, 11]
    assert list(scalar.Array2i(-7, 7) // 2) == [-3, 3]
    with pytest.raises(OverflowError):
        scalar.Array2u(-1)


def test_only_a_single_mask_is_true_or_false():
    assert Float(1) == 1 and not TensorXf(1) == 2  # noqa: SIM201
    with pytest.raises(RuntimeError, match="any"):
        bool(Float(1, 2) == 1)


def test_ramps_match_numpy():
    assert list(dr.arange(Int, 7, -3, -4)) == [7, 3, -1]
    assert list(dr.arange(UInt, 5, 0, -2)) == [5, 3, 1]
    assert len(dr.arange(Float, 0)) == 0
    for endpoint in (True, False):
        ours = dr.linspace(Float, -1, 2, 7, endpoint).numpy()
        np.testing.assert_allclose(ours, np.linspace(-1, 2, 7, endpoint), atol=1e-6)
    assert list(dr.linspace(Float, 3, 4, 1)) == [3]


class Ray:
    DRJIT_STRUCT = {"origin": Array3f, "length": Float}  # noqa: RUF012


@dataclass(frozen=True)
class Hit:
    ray: "Ray"
    depth: UInt


def test_structs_are_made_copied_and_selected_member_by_member():
    zero, one = dr.zeros(Hit, 2), dr.ones(Hit, 2)
    mixed = dr.select(Bool(True, False), zero, one)
    assert dr.width(mixed) == 2 and list(mixed.depth) == list(mixed.ray.origin.z) == [0, 1]
    duplicate = dr.copy({"hit": one})
    duplicate["hit"].ray.length += 1
    assert list(one.ray.length) == [1, 1]
    with pytest.raises(RuntimeError, match="ragged"):
        dr.width(mixed, Float(1, 2, 3))


@pytest.mark.parametrize(
    "array", [Float(1, 2), Array3f(1, [2, 3], 4), TensorXf([[1], [2]]), scalar.Matrix2f(3)]
)
def test_arrays_pickle_and_copy(array):
    for other in (pickle.loads(pickle.dumps(array)), copy.deepcopy(array)):
        assert type(other) is type(array)
        np.testing.assert_array_equal(other.numpy(), array.numpy(), strict=True)


def test_gradients_survive_conversions_and_a_numpy_factor_on_the_left():
    x = Float(1, 2)
    dr.enable_grad(x)
    v = Array3f(TensorXf(Array3f(x, 2 * x, 0), flip_axes=True), flip_axes=True)
    dr.backward(np.float32(3) * (v.x + v.y))
    assert list(x.grad) == [9, 9]


def test_states_and_history_tell_what_ran():
    x = dr.arange(Float, 5) * 2
    assert x.state is dr.VarState.Unevaluated and Float(1).state is dr.VarState.Literal
    with dr.scoped_set_flag(dr.JitFlag.KernelHistory):
        dr.kernel_history_clear()
        assert dr.eval(x) and not dr.eval(x)
        assert [launch["size"] for launch in dr.kernel_history([dr.KernelType.JIT])] == [5]
    assert x.state is dr.opaque(Float, 1).state is dr.VarState.Evaluated
    assert not dr.flag(dr.JitFlag.KernelHistory)


@pytest.mark.parametrize("name", ["add", "sub", "mul", "truediv", "lt", "eq"])
@pytest.mark.parametrize("cls", [Array3f, scalar.Array3f, ArrayXf, TensorXf])
def test_operators_match_numpy_in_either_order(cls, name):
    function, values = getattr(operator, name), np.float32([0.1, 0, 3])
    with np.errstate(all="ignore"):
        for other, theirs in ((cls(values[::-1]), values[::-1]), (3, 3), (0.1, 0.1)):
            np.testing.assert_array_equal(
                function(cls(values), other).numpy().ravel(), function(values, theirs)
            )
            np.testing.assert_array_equal(
                function(other, cls(values)).numpy().ravel(), function(theirs, values)
            )


def test_an_entry_of_a_matrix_of_vectors_counts_as_a_scaled_identity():
    matrix, entry = np.arange(64.0).reshape(4, 4, 4, 1), np.array([[1.0], [2], [3], [4]])
    assert np.array_equal(
        auto.Matrix44f(matrix) + auto.Array4f(entry), matrix + np.eye(4)[..., None, None] * entry
    )
    assert np.array_equal(auto.Matrix44f(matrix) * auto.Array4f(entry), matrix * entry)
    assert dr.allclose(auto.Matrix44f(2), auto.Array4f(2)) and not dr.allclose(
        auto.Matrix44f(matrix), auto.Array4f(entry)
    )
    with pytest.raises(RuntimeError, match="Incompatible"):
        auto.Matrix4f(1) + auto.Array4f(entry)
