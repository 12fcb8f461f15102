"""`dist.sum`."""

import builtins
import numbers
from typing import Any, NoReturn

from .. import jit as dr
from ..jit import _tree
from . import _arrays, _group
from ._classes import class_named

_WHAT = "dist.sum()"


class _WithoutDerivative(dr.CustomOp):
    def eval(self, own: Any, total: Any) -> Any:
        return total

    def backward(self) -> NoReturn:
        raise NotImplementedError(
            "dist.sum() has no derivative: call backward() inside the loop over split(), or use dist.render()"
        )

    forward = backward


def _plain(number: Any) -> float:
    return int(number) if isinstance(number, numbers.Integral) else float(number)


def _form(value: Any) -> dict[str, Any]:
    """What the other ranks need to know of it."""
    if isinstance(value, numbers.Real):
        return {"number": _plain(value)}
    if not (isinstance(value, dr.ArrayBase) and dr.is_jit_v(value) and not dr.is_mask_v(value)):
        raise TypeError(
            f"dist.sum() takes a number, or an array or tensor of them, not {type(value).__name__}"
        )
    return {"type": type(value).__name__, "shape": list(value.shape)}


def _sum_of_arrays(value: Any) -> Any:
    sums = iter(_arrays.add(_WHAT, _tree.leaves(value)))
    return dr.custom(_WithoutDerivative, value, _tree.map_leaves(lambda _: next(sums), value))


def sum(value: Any, /) -> Any:
    """The sum over all ranks of a number, an array or a tensor. It has no derivative.

    A number is repeated to the form of the other ranks' arrays, as is the 0 of a rank that had no views.
    """
    forms = _group.gather(_WHAT, _form(value))
    arrays = [(other, form) for other, form in enumerate(forms) if "type" in form]
    if not arrays:
        return builtins.sum(form["number"] for form in forms)
    first, model = arrays[0]
    for other, form in arrays:
        if form != model:
            raise RuntimeError(f"dist.sum() got {model} on rank {first}, and {form} on rank {other}")
    if isinstance(value, numbers.Real):
        value = dr.full(class_named(model["type"]), _plain(value), tuple(model["shape"]))
    return _sum_of_arrays(value)
