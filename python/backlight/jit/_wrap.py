"""`wrap`: functions that are called from one framework and written in another, with their derivatives."""

import functools
from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import Any

__all__ = ["wrap", "wrap_ad"]

_Function = Callable[..., Any]
_OURS = ("drjit", "backlight", __package__)
_FOREIGN = ("torch", "jax")


def _framework(given: str | ModuleType) -> str:
    name = given if isinstance(given, str) else given.__name__
    if name not in (*_OURS, *_FOREIGN):
        raise ValueError(f"wrap() supports 'drjit', 'torch' and 'jax', not {name!r}")
    return name if name in _FOREIGN else "drjit"


def wrap(source: str | ModuleType, target: str | ModuleType) -> Callable[[_Function], _Function]:
    """A decorator for a function that is written in `target` and called from `source`.

    One of the two is "drjit", and the other "torch" or "jax". Arguments and results may be PyTrees, and
    their arrays cross as tensors. Forward mode runs a function written in PyTorch or JAX a second time.
    From JAX there is only reverse mode, outside `jax.jit` and `jax.vmap`.
    """
    source, target = _framework(source), _framework(target)
    if source == target:
        return lambda function: function
    if "drjit" not in (source, target):
        raise ValueError(f"wrap() cannot join {source} to {target}: one side must be 'drjit'")

    def decorate(function: _Function) -> _Function:
        @functools.wraps(function)
        def wrapped(*args: Any, **kwargs: Any) -> Any:
            bridge = import_module(f"._wrap_{target if source == 'drjit' else source}", __package__)
            return (bridge.call_out if source == "drjit" else bridge.call_in)(function, args, kwargs)

        return wrapped

    return decorate


wrap_ad = wrap
