"""Gradients through `wrap`, judged by closed forms."""

import gc
import weakref

import numpy as np
import pytest
from backlight import jit as dr
from backlight.jit.auto.ad import Array3f, Float, Int, TensorXf

SHAPES = [(), (0,), (1,), (2, 3)]


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture(params=["torch", "jax"])
def framework(request):
    return pytest.importorskip(request.param)


def values(shape):
    return np.asarray(np.random.default_rng(0).uniform(1, 2, shape), np.float32)


def leaf(array):
    dr.enable_grad(array)
    return array


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("mode", ["forward", "backward"])
def test_calling_out(framework, shape, mode):
    x = leaf(TensorXf(values(shape)))
    y = dr.wrap(source=dr, target=framework)(lambda t: t * t * t)(x * 2)
    assert y.shape == shape and np.allclose(y, 8 * values(shape) ** 3)
    if x.array.numpy().size:
        dr.forward(x) if mode == "forward" else dr.backward(y)
        assert np.allclose((y if mode == "forward" else x).grad, 24 * values(shape) ** 2)


def test_trees_integers_and_unused_results_cross(framework):
    @dr.wrap(source="drjit", target=framework)
    def scale(points, *, by):
        return {"scaled": points[0] * by, "count": points[1] + 1, "unused": by * by}

    p, k = leaf(Array3f([1, 2], [3, 4], [5, 6])), leaf(Float(10))
    result = scale([p, Int(4)], by=k)
    dr.backward(result["scaled"])
    assert list(result["count"].array) == [5] and list(k.grad) == [21] and np.all(p.grad.numpy() == 10)


def test_a_models_own_parameters_get_gradients(torch):
    weight = torch.tensor(3.0, requires_grad=True)
    dr.backward(dr.wrap(source="drjit", target="torch")(lambda t: t * weight)(Float(1, 2, 4)))
    assert weight.grad == 7


@pytest.mark.parametrize("shape", SHAPES)
def test_calling_in_from_pytorch_twice_over(torch, shape):
    x = torch.tensor(values(shape), requires_grad=True)
    same, cube = dr.wrap_ad(source="torch", target="drjit")(lambda t: (t, t * t * t))(x)
    assert cube.shape == shape
    for passes in (1, 2):
        (5 * same + cube).sum().backward(retain_graph=True)
        assert x.grad.shape == shape and np.allclose(x.grad, passes * (5 + 3 * values(shape) ** 2))


def test_calling_in_from_jax():
    jax = pytest.importorskip("jax")
    cube = dr.wrap(source="jax", target="drjit")(lambda t, n: t * t * t * TensorXf(n))
    x, n = jax.numpy.asarray(values(3)), jax.numpy.array([2, 2, 2])
    assert np.allclose(jax.grad(lambda x: cube(x, n).sum())(x), 6 * values(3) ** 2)
    with pytest.raises(NotImplementedError, match="jit"):
        jax.jit(cube)(x, n)


def test_nested_calls_in_both_modes(torch):
    square = dr.wrap(source="drjit", target="torch")(lambda t: t * t)
    cube = dr.wrap(source="torch", target="drjit")(lambda t: t * square(t))
    x = torch.tensor([1.0, 2.0], requires_grad=True)
    cube(x).sum().backward()
    assert x.grad.tolist() == [3, 12]
    if torch.__version__ < "2":
        return
    forward = torch.autograd.forward_ad
    with forward.dual_level():
        dual = cube(forward.make_dual(x.detach(), torch.tensor([1.0, 10.0])))
        assert forward.unpack_dual(dual).tangent.tolist() == [3, 120]


def test_a_call_is_freed_with_its_result(torch):
    seen = []

    def double(t):
        seen.append(weakref.ref(t))
        return {"twice": 2 * t}

    y = dr.wrap(source="drjit", target="torch")(double)(leaf(Float(1, 2)))
    assert seen[0]() is not None
    del y
    gc.collect()
    assert seen[0]() is None


def test_unknown_frameworks_are_refused():
    with pytest.raises(ValueError, match="tensorflow"):
        dr.wrap(source="drjit", target="tensorflow")
    with pytest.raises(ValueError, match="one side"):
        dr.wrap(source="jax", target="torch")


def test_a_second_derivative_is_refused(torch):
    x = torch.full((2,), 2.0, requires_grad=True)
    y = dr.wrap(source="torch", target="drjit")(lambda t: t * t * t)(x)
    [slope] = torch.autograd.grad(y.sum(), x, create_graph=True)
    assert slope.tolist() == [12, 12]
    with pytest.raises(NotImplementedError, match="second derivatives"):
        (slope + x).sum().backward()
