"""The saved state of an optimiser. It holds only Python's plain types, so pickle or torch.save can store it.

Format 1, which every later version must go on reading:

    {"format": 1, "rule": "Adam", "rate": RATE, "settings": {name: number or bool},
     "parameters": {key: {"shape": [int], "rate": RATE or None, "steps": int,
                          "value": [ARRAY for each component], "moments": [[ARRAY] for each component]}}}

An ARRAY is the bytes of little-endian doubles. A RATE is a float, or a list of one for each lane.
"""

import copy
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from .. import _tree
from .._base import ArrayBase
from ._parameter import Parameter, Rate, from_bytes, to_bytes

if TYPE_CHECKING:
    from ._optimizer import Optimizer

FORMAT = 1


def _save_rate(rate: Rate | None) -> Any:
    return list(_tree.leaves(rate)[0]) if isinstance(rate, ArrayBase) else rate


def _load_rate(saved: Any) -> Rate:
    if isinstance(saved, list):
        from ..llvm import Float64

        rate: Rate = Float64(saved)
        return rate
    return float(saved)


def _save_parameter(parameter: Parameter) -> dict[str, Any]:
    return {
        "shape": list(parameter.shape),
        "rate": _save_rate(parameter.rate),
        "steps": parameter.steps,
        "value": [to_bytes(leaf) for leaf in _tree.leaves(parameter.value)],
        "moments": [[to_bytes(moment) for moment in moments] for moments in parameter.moments],
    }


def _load_parameter(key: str, current: Parameter, saved: Mapping[str, Any], moment_count: int) -> Parameter:
    if tuple(saved["shape"]) != current.shape:
        raise ValueError(f"parameter {key!r} has shape {current.shape}, not {tuple(saved['shape'])}")
    result, leaves = copy.copy(current), _tree.leaves(current.value)
    result.install([from_bytes(*pair) for pair in zip(leaves, saved["value"], strict=True)])
    result.moments = [
        [from_bytes(leaf, data) for data in row] for leaf, row in zip(leaves, saved["moments"], strict=True)
    ]
    result.steps = int(saved["steps"])
    result.rate = None if saved["rate"] is None else _load_rate(saved["rate"])
    if result.steps < 0 or any(len(row) != moment_count for row in result.moments):
        raise ValueError(f"the history of parameter {key!r} does not fit the update rule")
    return result


def save(optimizer: "Optimizer") -> dict[str, Any]:
    return {
        "format": FORMAT,
        "rule": optimizer._rule,
        "rate": _save_rate(optimizer.lr),
        "settings": {name: getattr(optimizer, name) for name in optimizer._settings},
        "parameters": {key: _save_parameter(each) for key, each in optimizer._parameters.items()},
    }


def _loaded(optimizer: "Optimizer", saved: Mapping[str, Any]) -> "Optimizer":
    if saved["format"] != FORMAT:
        raise ValueError(f"it has format {saved['format']!r}, and this version reads format {FORMAT}")
    if saved["rule"] != optimizer._rule:
        raise ValueError(f"it is that of {saved['rule']}, not of {optimizer._rule}")
    if saved["parameters"].keys() != optimizer._parameters.keys():
        raise ValueError(f"it has the parameters {list(saved['parameters'])}, not {list(optimizer)}")
    result = copy.copy(optimizer)
    result.lr = _load_rate(saved["rate"])
    for name in optimizer._settings:
        setattr(result, name, saved["settings"][name])
    result._check_settings()
    result._parameters = {
        key: _load_parameter(key, each, saved["parameters"][key], result._moment_count())
        for key, each in optimizer._parameters.items()
    }
    return result


def load(optimizer: "Optimizer", saved: Mapping[str, Any]) -> None:
    """Changes nothing unless all of it loads."""
    try:
        loaded = _loaded(optimizer, saved)
    except KeyError as error:
        raise ValueError(f"cannot load the optimiser's state: it lacks {error}") from error
    except (AttributeError, TypeError, ValueError) as error:
        raise ValueError(f"cannot load the optimiser's state: {error}") from error
    vars(optimizer).update(vars(loaded))
