"""Attaching PyTrees to the gradient tape, and reading and writing their gradients."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from .. import _native, jit
from . import _promote, _tree
from ._base import ArrayBase, Flat, Nested, Tensor

__all__ = [
    "accum_grad",
    "clear_grad",
    "detach",
    "disable_grad",
    "enable_grad",
    "grad",
    "grad_enabled",
    "relative_grad",
    "replace_grad",
    "set_grad",
    "set_grad_enabled",
]

T = TypeVar("T")


def enable_grad(*args: object) -> None:
    """Starts to track derivatives with respect to the arrays of floats in `args`."""
    for leaf in _tree.leaves(args):
        _native.grad_enable(leaf)


def disable_grad(*args: object) -> None:
    """Detaches the arrays in place."""
    for leaf in _tree.leaves(args):
        _native.assign(leaf, _native.grad_detach(leaf))


def set_grad_enabled(arg: object, value: bool, /) -> None:
    (enable_grad if value else disable_grad)(arg)


def grad_enabled(*args: object) -> bool:
    """Whether any of the arrays is attached, and not suspended."""
    return any(map(_native.grad_enabled, _tree.leaves(args)))


def _without_derivatives(leaf: Flat) -> Flat:
    plain: type[Flat] = jit.detached_t(type(leaf))
    return _native.cast(plain, leaf)


def detach(arg: T, preserve_type: bool = True) -> T:
    """A copy through which no derivative passes. Without `preserve_type` it has no `.ad` classes."""
    result: T = _tree.map_leaves(_native.grad_detach, arg)
    if not preserve_type:
        result = _tree.map_leaves(_without_derivatives, result)
    return result


def map_gradients(function: Callable[[Any], Any], tree: Any) -> Any:
    """A tree with `function(flat)` for each flat array, and zero for each Python number."""
    if isinstance(tree, Flat):
        return function(tree)
    if isinstance(tree, Tensor):
        return tree._of(function(tree._array), tree._shape)
    if isinstance(tree, Nested):
        return tree._of([map_gradients(function, item) for item in tree._items])
    if type(tree) in (bool, int, float):
        return type(tree)(0)
    members = _tree.children(tree)
    if members is None:
        return tree
    return _tree.rebuild(tree, {key: map_gradients(function, member) for key, member in members.items()})


def grad(arg: T, preserve_type: bool = True) -> T:
    """The gradients that `arg` holds, in its shape: zeros where it holds none."""
    result: T = map_gradients(_native.grad_get, arg)
    return result if preserve_type else detach(result, False)


def gradient_pairs(target: Any, source: Any) -> Iterator[tuple[Flat, Flat | None]]:
    """Each flat array of `target`, in order, with its part of `source`. None if it takes no gradient."""
    if source is None or (isinstance(target, ArrayBase) and not target._spec.diff):
        yield from ((leaf, None) for leaf in _tree.leaves(target))
    elif isinstance(target, Flat):
        source = source._array if isinstance(source, Tensor) else source
        yield target, source if type(source) is type(target) else type(target)(source)
    elif isinstance(target, Tensor):
        plain = isinstance(source, Flat | Tensor | int | float)
        yield from gradient_pairs(target._array, source if plain else type(target)(source))
    elif isinstance(target, Nested):
        parts = type(target)(source)._items
        for item, part in zip(target._items, parts * len(target) if len(parts) == 1 else parts, strict=True):
            yield from gradient_pairs(item, part)
    elif members := _tree.children(target):
        if _tree.children(source) is None:
            rows = {key: [member, source] for key, member in members.items()}
        else:
            rows = _tree.matching_children(target, [source]) or {}
        for member, part in rows.values():
            yield from gradient_pairs(member, part)


def set_grad(target: object, source: object) -> None:
    """Overwrites the gradients of the attached arrays in `target`. An empty array clears one."""
    for leaf, part in gradient_pairs(target, source):
        if part is not None and len(part):
            _native.grad_set(leaf, part)
        else:
            _native.grad_clear(leaf)


def accum_grad(target: object, source: object) -> None:
    """Adds to the gradients of the attached arrays in `target`."""
    for leaf, part in gradient_pairs(target, source):
        if part is not None and len(part):
            _native.grad_add(leaf, part)


def clear_grad(*args: object) -> None:
    for leaf in _tree.leaves(args):
        _native.grad_clear(leaf)


def _replace_flat(value: Flat, derivative: Flat) -> Flat:
    sizes = {len(value), len(derivative)}
    if len(sizes) > 1:
        if 1 not in sizes:
            raise RuntimeError(f"replace_grad(): incompatible input sizes {len(value)} and {len(derivative)}")
        [size] = sizes - {1}
        value, derivative = _native.resize(value, size), _native.resize(derivative, size)
    return _native.grad_replace(value, derivative)


def replace_grad(value: Any, derivative: Any, /) -> Any:
    """The value of the first argument, with the derivative of the second."""
    if not isinstance(value, ArrayBase) and not isinstance(derivative, ArrayBase):
        rows = _tree.matching_children(value, [derivative])
        if rows is None:
            return value
        return _tree.rebuild(value, {key: replace_grad(*row) for key, row in rows.items()})
    cls = _promote.common_type((value, derivative))
    value, derivative = _promote.coerce(cls, value), _promote.coerce(cls, derivative)
    if isinstance(value, Flat):
        return _replace_flat(value, derivative)
    # Selecting broadcasts the shapes, and takes nothing from the other side.
    if isinstance(value, Tensor) and value.shape != derivative.shape:
        value, derivative = jit.select(True, value, derivative), jit.select(True, derivative, value)
    return _tree.map_leaves(_replace_flat, value, derivative)


def _relative(leaf: Flat) -> Flat:
    value = _native.grad_detach(leaf)
    scale = _native.apply("select", value != 0, _native.apply("rcp", value), 0)
    ratio: Flat = leaf * scale
    return _native.grad_replace(_native.literal(type(leaf), 1, len(leaf)), ratio)


def relative_grad(x: T) -> T:
    """Ones, with the derivative of `x / detach(x)`. Where x is zero, so is that derivative."""
    result: T = _tree.map_leaves(_relative, x)
    return result
