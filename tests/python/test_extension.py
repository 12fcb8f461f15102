"""The flat type's fast paths, judged by NumPy, and the extension's own checks."""

import ast
import gc
import operator
import sys
import weakref
from pathlib import Path

import numpy as np
import pytest
from backlight import _native
from backlight import jit as dr
from backlight.jit.auto import Float as PlainFloat
from backlight.jit.auto.ad import Bool, Float, Float16, Float64, Int, Int8, Int64, UInt8, UInt32, UInt64

INTEGERS = {Int8: "i1", UInt8: "u1", Int: "i4", UInt32: "u4", Int64: "i8", UInt64: "u8"}
FLOATS = {Float16: "f2", Float: "f4", Float64: "f8"}
ORDER = ["lt", "le", "gt", "ge", "eq", "ne"]
CASES = [(cls, name) for cls in FLOATS for name in ["add", "sub", "mul", "truediv", *ORDER]] + [
    (cls, name)
    for cls in (UInt8, Int, UInt64)
    for name in ["add", "sub", "mul", "floordiv", "mod", "and", "or", "xor", "lshift", "rshift", *ORDER]
]


def test_the_stub_names_what_the_module_has():
    files = Path(_native.__file__).with_name("_native").glob("*.pyi")
    stub = [node for file in files for node in ast.parse(file.read_text()).body]
    declared = {node.name for node in stub if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    declared |= {node.target.id for node in stub if isinstance(node, ast.AnnAssign)}
    assert {n for n in declared if n[0] != "_"} == {n for n in dir(_native) if n[0] != "_"}


@pytest.mark.parametrize("cls, name", CASES)
def test_operators_agree_with_numpy(cls, name):
    a, b = np.random.default_rng(0).integers(1, 8, (2, 9)).astype({**INTEGERS, **FLOATS}[cls])
    run, three = getattr(operator, f"__{name}__"), a.dtype.type(3)
    assert list(run(cls(a), cls(b))) == run(a, b).tolist()
    assert list(run(cls(a), 3)) == run(a, three).tolist()
    assert list(run(3, cls(b))) == run(three, b).tolist()
    assert type(run(cls(a), cls(b))) is (Bool if name in ORDER else cls)
    if name not in ORDER:
        x = alias = cls(a)
        copy = cls(x)
        assert getattr(operator, f"__i{name}__")(x, cls(b)) is alias
        assert list(alias) == run(a, b).tolist() and list(copy) == a.tolist()


@pytest.mark.parametrize("cls", INTEGERS)
def test_the_extreme_integers_survive(cls):
    ends = [int(np.iinfo(INTEGERS[cls]).min), int(np.iinfo(INTEGERS[cls]).max)]
    x = cls(ends)
    assert list(x) == [x[0], x[-1]] == [cls(end)[0] for end in ends] == ends


def test_indexing_checks_its_range():
    x = Float(1, 2, 3)
    x[-1] = 7
    assert list(x) == [1, 2, 7]
    for index in (3, -4, 2**80):
        with pytest.raises(IndexError):
            x[index]
        with pytest.raises(IndexError):
            x[index] = 0
    with pytest.raises(TypeError):
        del x[0]


def test_iterating_does_not_mistake_a_kernels_error_for_the_end():
    with pytest.raises(IndexError):
        list(dr.gather(Float, Float(1, 2), UInt32(0, 5)))


def test_a_class_without_derivatives_holds_none():
    x = Float(1, 2)
    dr.enable_grad(x)
    assert _native.grad_enabled(Float64(x)) and not _native.grad_enabled(PlainFloat(x))
    with pytest.raises(TypeError, match="gradient"):
        _native.scatter(PlainFloat(0, 0), _native.REDUCE_NONE, x, UInt32(0, 1))


def test_a_subclass_needs_no_registering():
    class Metres(Float):
        pass

    assert list(Metres(1, 2) + Float(3)) == [4, 5]
    assert len(Metres.__new__(Metres)) == 0


@pytest.mark.parametrize("name", [name for name in dir(_native) if type(getattr(_native, name)) is type(len)])
def test_wrong_arguments_raise(name):
    for count in range(1, 7):
        with pytest.raises((TypeError, ValueError)):
            getattr(_native, name)(*[np.zeros((2, 2))] * count)


def test_operations_leak_no_references():
    x, index = Float(1, 2, 3), UInt32(2, 0)

    def work():
        (dr.gather(Float, dr.sin(x) * 2.5, index) > 0).numpy()
        Float([1, 2]), Float(np.ones(3)), x.__dlpack__(), list(x)
        with pytest.raises(RuntimeError):
            x + Float(1, 2)

    def counts():
        gc.collect()
        return np.array([sys.getallocatedblocks(), *map(sys.getrefcount, (x, index, Float, Bool))])

    for _ in range(20):
        work()
    before = counts()
    for _ in range(300):
        work()
    assert np.all(np.abs(counts() - before) < 100)


class Rule:
    def __call__(self, mode, inputs, outputs):
        raise ZeroDivisionError("from the rule")


def test_a_callbacks_exception_passes_through_and_the_callback_is_freed():
    x, y, rule = Float(1), Float(2), Rule()
    dr.enable_grad(x)
    _native.grad_attach_custom([y], [x], rule)
    alive = weakref.ref(rule)
    del rule
    assert alive()
    with pytest.raises(ZeroDivisionError, match="from the rule"):
        dr.backward(y)
    del y
    gc.collect()
    assert alive() is None


def test_a_long_chain_of_callbacks_is_freed_without_recursing():
    x, first = Float(1), Rule()
    alive = weakref.ref(first)
    dr.enable_grad(x)
    y, rule = x, first
    del first
    for _ in range(50_000):
        y, source = Float(2), y
        _native.grad_attach_custom([y], [source], rule)
        rule = Rule()
        rule.kept = y
    del y, source, rule
    assert alive() is None
