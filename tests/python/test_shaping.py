"""Slicing, reshaping, joining and repeating, judged by NumPy."""

import numpy as np
import pytest
from backlight import jit as dr
from backlight.jit import scalar
from backlight.jit.auto.ad import Array3f, Float, Int, Matrix2f, TensorXf, UInt32

BLOCK = np.arange(60, dtype=np.float32).reshape(3, 4, 5)


def same(found, expected):
    return found.shape == expected.shape and np.array_equal(found.numpy(), expected)


def random_key(random):
    def end():
        return random.choice([None, *range(-6, 7)])

    key = [
        int(random.integers(-size, size))
        if random.random() < 0.3
        else slice(end(), end(), random.choice([1, 2, -1, -3]))
        for size in BLOCK.shape[: random.integers(4)]
    ]
    key.insert(random.integers(len(key) + 1), None)
    return tuple(key)


@pytest.mark.parametrize("tensor", [TensorXf, scalar.TensorXf])
def test_random_slices_read_and_write_as_in_numpy(tensor):
    random = np.random.default_rng(0)
    for _ in range(150):
        key, found, expected = random_key(random), tensor(BLOCK), BLOCK.copy()
        assert same(found[key], expected[key]), key
        found[key] = -found[key]
        expected[key] *= -1
        assert same(found, expected), key


def test_index_arrays_are_read_side_by_side():
    tensor = TensorXf(BLOCK)
    assert same(tensor[:, Int(-1, 0), UInt32(4, 2)], BLOCK[:, [-1, 0], [4, 2]])
    assert same(tensor[UInt32(2), :, [0, 3, 1]], BLOCK[[2], :, [0, 3, 1]])
    assert same(tensor[..., UInt32()], BLOCK[..., :0])


def test_an_assigned_value_is_broadcast():
    found, expected = TensorXf(BLOCK), BLOCK.copy()
    found[1:, :, 2] = expected[1:, :, 2] = np.array([[-1], [-2]], np.float32)
    assert same(found, expected)
    with pytest.raises(RuntimeError, match="shape"):
        found[0] = TensorXf([1, 2])


@pytest.mark.parametrize("index", [4, -5, [0, 4], [-5]])
def test_an_index_past_an_inner_axis_is_an_error(index):
    with pytest.raises(IndexError):
        TensorXf(BLOCK)[0, index].numpy()


@pytest.mark.parametrize(
    "name, args",
    [
        ("transpose", ()),
        ("transpose", ((1, 2, 0),)),
        ("swapaxes", (0, -1)),
        ("moveaxis", ((0, 1), (2, 0))),
        ("expand_dims", ((0, -1),)),
        ("reshape", ((5, -1),)),
        ("tile", ((2, 1, 1, 3),)),
        ("tile", (0,)),
        ("repeat", (2,)),
        ("repeat", (3, 1)),
        ("take", (2, 1)),
        ("take", ([3, 0, 3], -1)),
    ],
)
def test_functions_named_after_numpys(name, args):
    assert same(getattr(dr, name)(TensorXf(BLOCK), *args), getattr(np, name)(BLOCK, *args))


def test_functions_that_differ_from_numpys_in_spelling():
    tensor = TensorXf(BLOCK)
    assert same(dr.reverse(tensor, 1), BLOCK[:, ::-1])
    assert same(dr.squeeze(tensor[:1, :, :1]), BLOCK[0, :, 0])
    assert same(dr.repeat(tensor, UInt32(2, 0, 3), 0), BLOCK.repeat([2, 0, 3], 0))
    assert same(dr.reshape(tensor, (6, 10), order="F"), BLOCK.reshape(6, 10, order="F"))
    assert same(dr.take_interp(tensor, 2.25, 1), BLOCK[:, 2] + 1.25)
    assert same(dr.take_interp(tensor, Float(0.5, 3), 1), np.stack([BLOCK[:, 0] + 2.5, BLOCK[:, 3]], 1))


@pytest.mark.parametrize("name", ["stack", "vstack", "hstack", "dstack", "column_stack"])
@pytest.mark.parametrize("block", [BLOCK, BLOCK[0], BLOCK[0, 0]])
def test_stacking(name, block):
    assert same(getattr(dr, name)([TensorXf(block), TensorXf(-block)]), getattr(np, name)([block, -block]))


@pytest.mark.parametrize("axis", range(3))
def test_concat_undoes_split(axis):
    parts = dr.array_split(TensorXf(BLOCK), 4, axis)
    assert all(map(same, parts, np.array_split(BLOCK, 4, axis)))
    assert same(dr.concat(parts, axis), BLOCK)


def test_many_short_rows_are_joined_with_their_gradients():
    left, right = TensorXf(BLOCK.reshape(20, 3)), TensorXf(BLOCK[0].reshape(20, 1))
    dr.enable_grad(right)
    joined = dr.concat([left, left[:, :0], right, right], 1)
    assert same(joined, np.hstack([left.numpy(), right.numpy(), right.numpy()]))
    dr.backward(dr.sum(joined * TensorXf([1, 2, 3, 4, 5])))
    assert same(dr.grad(right), np.full((20, 1), 9))


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype, shape", [(Array3f, (3, 20)), (Matrix2f, (2, 2, 15)), (Array3f, (3, 0))])
def test_unravel_undoes_ravel(dtype, shape, order):
    values = BLOCK.ravel()[: np.prod(shape)]
    nested = dr.unravel(dtype, Float(values), order)
    assert same(nested, values.reshape(shape, order=order)) and same(dr.ravel(nested, order), values)


@pytest.mark.parametrize("indexing", ["xy", "ij"])
def test_meshgrid(indexing):
    axes = [1, 2], [3, 4, 5], [6, 7]
    found = dr.meshgrid(*map(Float, axes), indexing=indexing)
    assert [list(x) for x in found] == [list(x.ravel()) for x in np.meshgrid(*axes, indexing=indexing)]


def test_a_constant_component_repeats_with_the_others():
    assert same(dr.tile(Array3f([1, 2], 3, 4), 2), np.array([[1, 2, 1, 2], [3] * 4, [4] * 4]))


def test_gradients_flow_back_through_slices_and_joins():
    tensor = TensorXf(BLOCK)
    dr.enable_grad(tensor)
    joined = dr.concat([tensor[0], 2 * tensor[1, ::2]])
    joined[0] = 7
    dr.backward(dr.sum(joined))
    expected = np.zeros_like(BLOCK)
    expected[0, 1:], expected[1, ::2] = 1, 2
    assert same(dr.grad(tensor), expected)
