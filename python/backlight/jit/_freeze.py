"""`@freeze` and `@func`, which save Dr.Jit tracing and compiling. Here the function runs at each call."""

from collections.abc import Callable
from typing import Any, TypeVar, overload

__all__ = ["freeze", "func"]

F = TypeVar("F", bound=Callable[..., Any])


@overload
def freeze(f: F, **options: Any) -> F: ...
@overload
def freeze(f: None = None, **options: Any) -> Callable[[F], F]: ...
def freeze(f: Any = None, **options: Any) -> Any:
    """Returns `f`. The options only tune replaying, which changes no result."""
    unknown = options.keys() - {"state_fn", "limit", "warn_after", "backend", "auto_opaque", "enabled"}
    if unknown:
        raise TypeError(f"freeze() has no option {min(unknown)!r}")
    return (lambda f: f) if f is None else f


@overload
def func(f: F, *, backend: object = None) -> F: ...
@overload
def func(f: None = None, *, backend: object = None) -> Callable[[F], F]: ...
def func(f: Any = None, *, backend: object = None) -> Any:
    """Returns `f`, which is inlined at each call. That changes no result."""
    return (lambda f: f) if f is None else f
