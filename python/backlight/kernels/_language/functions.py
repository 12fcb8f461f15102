"""Functions that kernels call, with their overloads and their own gradients."""

import functools
import inspect
import typing
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, ParamSpec, TypeVar

from .._builtins import Builtin
from .._types import Type, canonical, is_generic, matches, type_of
from .._value import Value, scalar
from .errors import UnsupportedError, WarpCodegenError
from .objects import admit
from .source import Source, annotations_of, callers_scope

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


@dataclass(frozen=True)
class ref:
    """`ref[T]` marks a parameter whose changes reach the caller's variable."""

    type: Type

    def __class_getitem__(cls, type_: Any) -> "ref":
        return cls(canonical(type_))


class Definition:
    """One `def`."""

    def __init__(self, function: Any, untyped: bool = False) -> None:
        self.source = Source(function)
        self.signature = inspect.signature(function)
        found = annotations_of(function, callers_scope())
        self.result = found.get("return", Any)
        missing = [name for name in self.signature.parameters if name not in found]
        if missing and not untyped:
            raise WarpCodegenError(f"Parameter '{missing[0]}' of '{self.source.name}' needs a type")
        self.types = {name: found.get(name, Any) for name in self.signature.parameters}
        self.gradient: Definition | None = None
        self.replay: Definition | None = None

    @property
    def is_generic(self) -> bool:
        return any(map(is_generic, self.types.values()))

    def bind(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> dict[str, Any] | None:
        """The argument for each parameter, if they fit."""
        if not kwargs and len(args) == len(self.types):
            given = dict(zip(self.types, args, strict=True))
        else:
            try:
                given = self.signature.bind(*args, **kwargs).arguments
            except TypeError:
                return None
        return given if all(fits(self.types[name], held) for name, held in given.items()) else None


def fits(pattern: Any, held: Any) -> bool:
    """Takes the values of kernels and of the host alike."""
    if pattern is Any:
        return True
    if isinstance(pattern, ref):
        return fits(pattern.type, held)
    origin = typing.get_origin(pattern) or pattern
    if origin in (Function, Callable):
        return isinstance(held, Function | Builtin)
    if origin is tuple:
        parts = typing.get_args(pattern) or (Any, ...)
        if not isinstance(held, tuple):
            return False
        parts = parts[:1] * len(held) if parts[-1] is ... else parts
        return len(parts) == len(held) and all(map(fits, map(canonical, parts), held))
    type_ = held.type if isinstance(held, Value) else type_of(held)
    return isinstance(held, str) if pattern is str else type_ is not None and matches(pattern, type_)


class Resolved(NamedTuple):
    definition: Definition
    given: dict[str, Any]

    def arguments(self) -> dict[str, Any]:
        """With the defaults. These and literals are rounded to their parameter's type."""
        found = {}
        for name, parameter in self.definition.signature.parameters.items():
            found[name] = held = self.given[name] if name in self.given else admit(parameter.default)
            if isinstance(held, Value) and held.number is not None:
                layout = getattr(self.definition.types[name], "_layout_", held.type._layout_)
                found[name] = scalar(held.reg.cast(layout.kinds[0]))
        return found


class Function:
    """Is inlined into the kernels that call it. Called from Python, it runs as Python."""

    def __init__(self, func: Callable[..., Any], key: str | None = None, untyped: bool = False) -> None:
        self.func, self.key = func, key or func.__name__
        self.overloads = [Definition(func, untyped)]
        functools.update_wrapper(self, func)

    def __repr__(self) -> str:
        return f"<Function {self.key}>"

    def resolve(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Resolved | None:
        for definition in self.overloads:
            if (given := definition.bind(args, kwargs)) is not None:
                return Resolved(definition, given)
        return None

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if found := self.resolve(args, kwargs):
            return found.definition.source.function(*args, **kwargs)
        raise RuntimeError(f"No overload of '{self.key}' takes {(*args, *kwargs.values())}")

    def inherit(self, earlier: "Function") -> None:
        """Keeps the overloads that this one does not replace, with the concrete ones first."""
        own = list(self.overloads[0].types.values())
        kept = [other for other in earlier.overloads if list(other.types.values()) != own]
        self.overloads = sorted([*kept, *self.overloads], key=lambda definition: definition.is_generic)


@typing.overload
def func(f: Callable[Parameters, Result]) -> Callable[Parameters, Result]: ...
@typing.overload
def func(
    *, name: str | None = None, module: object = None
) -> Callable[[Callable[Parameters, Result]], Callable[Parameters, Result]]: ...
def func(f: Any = None, *, name: str | None = None, module: object = None) -> Any:
    """Marks a function that kernels can call. Another of the same name, in one scope, overloads it."""

    def define(function: Any) -> Function:
        made = Function(function, name)
        if isinstance(earlier := callers_scope().get(function.__name__), Function):
            made.inherit(earlier)
        return made

    return define if f is None else define(f)


@dataclass(frozen=True)
class _Snippet:
    _refused_: str

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        raise UnsupportedError(f"Backlight does not support {self._refused_}")


def func_native(*snippets: Any, **named: Any) -> Callable[[Any], Any]:
    """A function in C++ can be defined, but not called."""

    def define(function: Any) -> Any:
        return _Snippet(f"C++ snippets, such as `{function.__name__}`")

    return define


def _overload_for(forward: Function, custom: Definition, role: str) -> Definition:
    """The one whose parameters the custom function's begin with; of several, that with the most."""
    if not isinstance(forward, Function):
        raise TypeError(f"A custom {role} needs a function marked with `wp.func`, not {forward!r}")
    types = list(custom.types.values())
    found = [d for d in forward.overloads if list(d.types.values()) == types[: len(d.types)]]
    if not found:
        raise RuntimeError(
            f"No overload of '{forward.key}' has the parameters of its {role}, '{custom.source.name}'"
        )
    return max(found, key=lambda definition: len(definition.types))


def func_grad(forward_fn: Function) -> Callable[[Any], Any]:
    """Marks the reverse derivative of a function. It takes that function's parameters and then the adjoints
    of its results, and adds to `adjoint[parameter]`."""

    def define(function: Any) -> Any:
        custom = Definition(function)
        _overload_for(forward_fn, custom, "gradient").gradient = custom
        return function

    return define


def func_replay(forward_fn: Function) -> Callable[[Any], Any]:
    """Marks what runs in place of a function when a launch with `adjoint=True` repeats the kernel."""

    def define(function: Any) -> Any:
        custom = Definition(function)
        _overload_for(forward_fn, custom, "replay").replay = custom
        return function

    return define


class _Adjoint:
    def __getitem__(self, parameter: object) -> Any:
        raise RuntimeError("`wp.adjoint` can only be used in a function marked with `wp.func_grad`")


adjoint = _Adjoint()


@dataclass(frozen=True)
class grad:
    """In a kernel, `grad(f)(x, ...)` is the derivative of f's result by each of its arguments."""

    function: Function | Builtin

    def __call__(self, *args: Any) -> Any:
        raise RuntimeError("`wp.grad` can only be called in a kernel")
