"""The base classes of all arrays.

Every concrete class comes from `_classes.array_type(spec)`, keeps that `_spec.Spec` in `cls._spec`, and
derives from one of three:

Flat    `llvm.Float` and its like, and also `scalar.ArrayXf` and its like: a `_native.Flat`, so every call of
        the extension takes and gives them. It is a mutable cell that holds an immutable C array.
        `cls(x)` is a new cell, and `_native.assign` refills one.
Nested  Vectors, matrices, complex numbers and quaternions. `._items` is a list of `cls._value`: flat arrays,
        nested arrays, or for `scalar.Array3f` and its like Python numbers. `cls._of(items)` adopts a list
        without copying or checking it, so the items must be fresh: no two arrays may share a cell.
Tensor  A flat `.array`, in row-major order, and a `.shape`. `cls._of(array, shape)` adopts both.

`cls._flat` is the flat class of the same entries and back end, and `cls._mask` is what comparisons give.
`_promote` has `common_type(args)` and `coerce(cls, x)`, `_layout` goes between nested arrays and row-major
data, and `_tree` walks PyTrees.

The methods here only forward, to modules that are built on these classes and hence imported last.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import product
from types import GenericAlias
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from .. import _native, jit
from ._enums import VarState
from ._interop import Exports
from ._spec import Kind, Spec

__all__ = ["AnyArray", "ArrayBase"]

_N = TypeVar("_N", bound="Nested")
_T = TypeVar("_T", bound="Tensor")


def _unary(name: str) -> Callable[[Any], Any]:
    return lambda a: _operators.OPERATORS[name](a)


def _binary(name: str) -> Callable[[Any, Any], Any]:
    ways: dict[tuple[type, type], Callable[[Any, Any], Any]] = {}

    def method(a: Any, b: Any) -> Any:
        classes = type(a), type(b)
        if classes not in ways:
            ways[classes] = _shortcuts.choose(name, *classes, _operators.OPERATORS[name])
        return ways[classes](a, b)

    return method


def _arithmetic(name: str) -> tuple[Callable[[Any, Any], Any], ...]:
    """An operator, its reflection and its form in place."""
    method = _binary(name)
    return method, lambda a, b: method(b, a), lambda a, b: _operators.keep_in(a, method(a, b))


_equal, _unequal = _binary("eq"), _binary("ne")


def _swizzle(letters: str) -> Any:
    return property(
        lambda array: _indexing.get_swizzle(array, letters),
        lambda array, value: _indexing.set_swizzle(array, letters, value),
    )


class ArrayBase(Exports):
    """The base of every array class."""

    __slots__ = ()
    __meta__: ClassVar[str] = ""
    _spec: ClassVar[Spec]
    _value: ClassVar[Any]
    _flat: ClassVar[type[Flat]]
    _mask: ClassVar[Any]

    __add__, __radd__, __iadd__ = _arithmetic("add")
    __sub__, __rsub__, __isub__ = _arithmetic("sub")
    __mul__, __rmul__, __imul__ = _arithmetic("mul")
    __truediv__, __rtruediv__, __itruediv__ = _arithmetic("truediv")
    __floordiv__, __rfloordiv__, __ifloordiv__ = _arithmetic("floordiv")
    __mod__, __rmod__, __imod__ = _arithmetic("mod")
    __pow__, __rpow__, __ipow__ = _arithmetic("pow")
    __matmul__, __rmatmul__, __imatmul__ = _arithmetic("matmul")
    __lshift__, __rlshift__, __ilshift__ = _arithmetic("lshift")
    __rshift__, __rrshift__, __irshift__ = _arithmetic("rshift")
    __and__, __rand__, __iand__ = _arithmetic("and")
    __or__, __ror__, __ior__ = _arithmetic("or")
    __xor__, __rxor__, __ixor__ = _arithmetic("xor")
    __lt__, __le__, __gt__, __ge__ = _binary("lt"), _binary("le"), _binary("gt"), _binary("ge")
    __neg__, __pos__, __abs__, __invert__ = _unary("neg"), _unary("pos"), _unary("abs"), _unary("invert")
    __hash__ = object.__hash__

    x, y, z, w = _swizzle("x"), _swizzle("y"), _swizzle("z"), _swizzle("w")

    if TYPE_CHECKING:

        def __init__(self, *values: Any, **options: Any) -> None: ...
        def __len__(self) -> int: ...

    def __class_getitem__(cls, parameters: Any) -> GenericAlias:
        return GenericAlias(cls, parameters)

    def __eq__(self, other: Any) -> Any:
        return _equal(self, other)

    def __ne__(self, other: Any) -> Any:
        return _unequal(self, other)

    def __getitem__(self, key: Any) -> Any:
        return _indexing.get_item(self, key)

    def __setitem__(self, key: Any, value: Any) -> None:
        _indexing.set_item(self, key, value)

    def __iter__(self) -> Iterator[Any]:
        return (self[i] for i in range(len(self)))

    def __bool__(self) -> bool:
        return _layout.truth(self)

    def __repr__(self) -> str:
        return _repr.array_text(self)

    def __copy__(self) -> Any:
        return type(self)(self)

    def __deepcopy__(self, memo: dict[int, Any]) -> Any:
        """Unlike `copy`, it leaves the gradient behind, as pickling does."""
        return jit.detach(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (list(self),)

    def item(self) -> Any:
        """The only entry, as a Python number."""
        return _layout.only_entry(self)

    @property
    def shape(self) -> tuple[int, ...]:
        return _layout.shape(self)

    @property
    def ndim(self) -> int:
        return len(self._spec.shape)

    @property
    def array(self) -> Any:
        """The same entries without the algebra of matrices, complex numbers or quaternions."""
        plain = jit.array_t(self)
        return self if isinstance(self, plain) else plain(self)

    @property
    def real(self) -> Any:
        return jit.real(self)

    @real.setter
    def real(self, value: Any) -> None:
        _indexing.set_part(self, "real", value)

    @property
    def imag(self) -> Any:
        return jit.imag(self)

    @imag.setter
    def imag(self, value: Any) -> None:
        _indexing.set_part(self, "imag", value)

    @property
    def T(self) -> Any:
        """The transpose of a matrix, or of a tensor with two axes."""
        if isinstance(self, Tensor) and self.ndim != 2:
            raise TypeError(f".T is for matrices and 2-D tensors, not shape {self.shape}; see .mT")
        return self.mT

    @property
    def mT(self) -> Any:
        """The transpose of a matrix, or of a tensor's last two axes."""
        return _layout.transposed(self)

    @property
    def state(self) -> VarState:
        return _evaluate.state(self)

    @property
    def index(self) -> int:
        """A number that live flat arrays share only if they hold the same values."""
        return _evaluate.index(self)

    @property
    def index_ad(self) -> int:
        """The flat array's place on the gradient tape, or 0."""
        return _evaluate.index_ad(self)

    @property
    def label(self) -> str | None:
        return _evaluate.label(self)

    @label.setter
    def label(self, text: str) -> None:
        _evaluate.set_label(self, text)

    @property
    def grad(self) -> Any:
        return jit.grad(self)

    @grad.setter
    def grad(self, value: Any) -> None:
        jit.set_grad(self, value)

    @property
    def __array_priority__(self) -> float:
        # `ndarray * x` is NumPy's to compute, unless that would lose the gradient of x.
        return 100.0 if self._spec.diff and jit.grad_enabled(self) else -1e7


AnyArray = ArrayBase


class Flat(_native.Flat, ArrayBase):
    __slots__ = ()
    __hash__ = object.__hash__

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self),)


class Nested(ArrayBase):
    __slots__ = ("_items",)
    _item: ClassVar[Callable[[Any], Any]]
    """Makes a fresh item from anything that can become one."""
    _items: list[Any]

    def __init__(self, *values: Any, flip_axes: bool = False) -> None:
        self._items = _construct.nested_items(type(self), values, flip_axes)

    @classmethod
    def _of(cls: type[_N], items: list[Any]) -> _N:
        self = object.__new__(cls)
        self._items = items
        return self

    def __len__(self) -> int:
        return len(self._items)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._items)

    def __getattr__(self, name: str) -> Any:
        # Swizzles of up to four letters are properties, which can also be assigned to.
        if name.strip("xyzw"):
            raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")
        return _indexing.get_swizzle(self, name)


for _length in (2, 3, 4):
    for _letters in map("".join, product("xyzw", repeat=_length)):
        setattr(Nested, _letters, _swizzle(_letters))


class Tensor(ArrayBase):
    __slots__ = ("_array", "_shape")
    _array: Flat
    _shape: tuple[int, ...]

    def __init__(self, array: Any = None, shape: Any = None, flip_axes: bool = False) -> None:
        self._array, self._shape = _construct.tensor_parts(type(self), array, shape, flip_axes)

    @classmethod
    def _of(cls: type[_T], array: Flat, shape: tuple[int, ...]) -> _T:
        self = object.__new__(cls)
        self._array = array
        self._shape = shape
        return self

    def __len__(self) -> int:
        return self._shape[0] if self._shape else 0

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._array, self._shape)

    @property
    def array(self) -> Any:
        """The entries in row-major order. Writing to it changes the tensor."""
        return self._array

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    @property
    def ndim(self) -> int:
        return len(self._shape)


def base_of(spec: Spec) -> type[ArrayBase]:
    if spec.kind is Kind.TENSOR:
        return Tensor
    return Flat if spec == spec.flat() else Nested


from . import _construct, _evaluate, _indexing, _layout, _operators, _repr, _shortcuts  # noqa: E402

_native.set_hooks(
    operate=_operators.operate,
    construct=_construct.flat,
    get_item=_indexing.get_item,
    set_item=_indexing.set_item,
)
