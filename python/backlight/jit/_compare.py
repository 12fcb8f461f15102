"""Comparing arrays within a tolerance."""

from math import prod
from typing import Any

from .. import _native, jit
from ._base import ArrayBase, Flat, Nested, Tensor
from ._enums import VarType
from ._promote import coerce, common_type, is_foreign
from ._spec import SPECIAL
from ._tree import map_leaves

__all__ = ["allclose", "assert_allclose"]

_TOLERANCES = {VarType.Float16: (1e-1, 1e-2), VarType.Float32: (1e-3, 1e-5), VarType.Float64: (1e-5, 1e-8)}
Pair = tuple[Any, Any]


def _is_list(value: Any) -> bool:
    return isinstance(value, (tuple, list))


def _pairs(a: Any, b: Any) -> list[Pair]:
    """Pairs of arrays of one class, or of numbers, that cover all the entries."""
    if isinstance(a, Flat) and _is_list(b) and any(isinstance(x, (tuple, list, ArrayBase)) for x in b):
        return [pair for x in b for pair in _pairs(a, x)]
    if isinstance(a, ArrayBase) or isinstance(b, ArrayBase):
        return [_agreeing(a, b)]
    if any(is_foreign(x) and x.shape for x in (a, b)):
        return [_by_leading_axes(jit.scalar.TensorXf64(a), jit.scalar.TensorXf64(b))]
    if not (_is_list(a) or _is_list(b)):
        return [(a.item() if is_foreign(a) else a, b.item() if is_foreign(b) else b)]
    left, right = (list(x) if _is_list(x) else [x] for x in (a, b))
    if 1 in (len(left), len(right)):
        left, right = left * len(right), right * len(left)
    if len(left) != len(right):
        raise RuntimeError(f"operands have incompatible sizes: {len(left)} and {len(right)}")
    return [pair for row in zip(left, right, strict=True) for pair in _pairs(*row)]


def _by_leading_axes(a: Any, b: Any) -> Pair:
    """Dr.Jit walks NumPy's arrays as nested lists, so (4, 4) meets (4, 4, 1) entry by entry."""
    if any(m != n for m, n in zip(a.shape, b.shape, strict=False)):
        return a, b
    a, b = (type(x)(x.array, x.shape + (1,) * (max(a.ndim, b.ndim) - x.ndim)) for x in (a, b))
    return a, b


def _agreeing(a: Any, b: Any) -> Pair:
    if all(isinstance(x, ArrayBase) for x in (a, b)):
        if any(isinstance(x, Tensor) for x in (a, b)):
            a, b = (jit.tensor_t(x)(x) for x in (a, b))
        elif a._spec.dims == b._spec.dims:
            a, b = (x.array for x in (a, b))
    cls = common_type((a, b))
    if not jit.is_float_v(cls):
        cls = jit.float64_array_t(cls)
    a, b = (map_leaves(_native.grad_detach, coerce(cls, x)) for x in (a, b))
    return (a.array, b.array) if cls._spec.kind in SPECIAL else (a, b)


def _lowest_precision(value: Any) -> VarType:
    if isinstance(value, ArrayBase):
        element = value._spec.type
    elif _is_list(value):
        element = min(map(_lowest_precision, value), key=lambda each: each.value, default=VarType.Float64)
    else:
        name = str(getattr(value, "dtype", "")).rpartition(".")[2]
        element = {"float16": VarType.Float16, "float32": VarType.Float32}.get(name, VarType.Float64)
    return element if element in _TOLERANCES else VarType.Float64


def _tolerances(a: Any, b: Any, rtol: float | None, atol: float | None) -> tuple[float, float]:
    relative, absolute = _TOLERANCES[_lowest_precision((a, b))]
    return relative if rtol is None else rtol, absolute if atol is None else atol


def _close(a: Any, b: Any, rtol: float, atol: float, equal_nan: bool) -> Any:
    close = (a == b) | ((abs(a - b) <= abs(b) * rtol + atol) & (abs(b) < jit.inf))
    return close | ((a != a) & (b != b)) if equal_nan else close


def allclose(
    a: Any, b: Any, rtol: float | None = None, atol: float | None = None, equal_nan: bool = False
) -> bool:
    """Whether |a - b| <= |b| rtol + atol everywhere.

    The defaults follow the less precise operand: 1e-5 and 1e-8 for doubles, 1e-3 and 1e-5 for floats, and
    1e-1 and 1e-2 for halves.
    """
    rtol, atol = _tolerances(a, b, rtol, atol)
    masks = [_close(x, y, rtol, atol, equal_nan) for x, y in _pairs(a, b)]
    return all(bool(jit.all(mask, axis=None)) for mask in masks)


def _entries(value: Any) -> list[Any]:
    if isinstance(value, Nested):
        value = jit.tensor_t(value)(value)
    if isinstance(value, Tensor):
        return list(value.array) if prod(value.shape) else []
    return list(value) if isinstance(value, ArrayBase) else [value]


def _indented(title: str, value: Any) -> str:
    return title + str(value).replace("\n", "\n" + " " * len(title))


def assert_allclose(
    actual: Any,
    desired: Any,
    rtol: float | None = None,
    atol: float | None = None,
    equal_nan: bool = False,
    err_msg: str = "",
) -> None:
    """Raises an AssertionError that sums up the differences, unless `allclose` holds."""
    if allclose(actual, desired, rtol, atol, equal_nan):
        return
    rtol, atol = _tolerances(actual, desired, rtol, atol)
    close, gaps, ratios = [], [], []
    for a, b in _pairs(actual, desired):
        close += _entries(_close(a, b, rtol, atol, equal_nan))
        gaps += _entries(jit.select(a == b, 0.0, abs(a - b)))
        ratios += _entries(jit.select(a == b, 0.0, abs(a - b) * jit.rcp(abs(b))))
    wrong = close.count(False)
    lines = [
        f"Arrays are not equal to tolerance rtol={rtol:g}, atol={atol:g}",
        f"Mismatched elements: {wrong} / {len(close)} ({100 * wrong / len(close):.3g}%)",
        f"Max absolute difference: {max(gaps):g}",
        f"Max relative difference: {max(ratios):g}",
        _indented(" ACTUAL: ", actual),
        _indented(" DESIRED: ", desired),
    ]
    raise AssertionError("\n".join([err_msg, *lines] if err_msg else lines))
