"""Built-in functions: each a name with overloads, which take and give the values of kernels."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from .._types import name_of
from .._value import Value

Pattern = Callable[[Any], bool]
Definition = TypeVar("Definition", bound=Callable[..., Any])


class Mismatch(Exception):
    """An overload does not take these arguments. It raises this before it writes anything."""


class Overload(NamedTuple):
    define: Callable[..., Any]
    signature: inspect.Signature
    patterns: tuple[Pattern, ...]


class Builtin:
    def __init__(self, name: str) -> None:
        self.key = self.__name__ = name
        self.overloads: list[Overload] = []
        self.updates = False  # it may assign to the `regs` of its arguments

    def expand(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        """Writes the first overload that fits to the current builder. Raises Mismatch if none does."""
        reason = ""
        for define, signature, patterns in self.overloads:
            try:
                given = signature.bind(*args, **kwargs).arguments
            except TypeError:
                continue
            pairs = zip(signature.parameters, patterns, strict=False)
            if all(name not in given or fits(given[name]) for name, fits in pairs):
                try:
                    return define(*args, **kwargs)
                except Mismatch as mismatch:
                    reason = f": {mismatch}" if mismatch.args else reason
        types = ", ".join(name_of(getattr(arg, "type", arg)) for arg in [*args, *kwargs.values()])
        raise Mismatch(f"Couldn't find function overload for '{self.key}' that matched [{types}]{reason}")


BUILTINS: dict[str, Builtin] = {}


def builtin(*patterns: Pattern, name: str = "", updates: bool = False) -> Callable[[Definition], Definition]:
    """Adds an overload. The patterns test its first parameters, where those are given."""

    def register(define: Definition) -> Definition:
        key = name or define.__name__
        entry = BUILTINS.setdefault(key, Builtin(key))
        entry.overloads.append(Overload(define, inspect.signature(define), patterns))
        entry.updates |= updates
        return define

    return register


def of_family(*families: str) -> Pattern:
    return lambda argument: isinstance(argument, Value) and argument.type._family_ in families
