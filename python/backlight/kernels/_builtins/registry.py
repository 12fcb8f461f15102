"""Built-in functions: each a name with overloads, which take and give the values of kernels."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeVar

from .._types import name_of
from .._value import Value

Pattern = Callable[[Any], bool]
Definition = TypeVar("Definition", bound=Callable[..., Any])


class Mismatch(Exception):
    """An overload does not take these arguments. It raises this before it writes anything."""


class Overload:
    def __init__(self, define: Callable[..., Any], patterns: tuple[Pattern, ...]) -> None:
        self.define, self.patterns = define, patterns

    @cached_property
    def signature(self) -> inspect.Signature:
        return inspect.signature(self.define)

    def takes(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> bool:
        if not all(fits(arg) for fits, arg in zip(self.patterns, args, strict=False)):
            return False
        if not kwargs and len(args) == len(self.patterns) == len(self.signature.parameters):
            return True  # binding is slow, and every operator comes this way
        try:
            self.signature.bind(*args, **kwargs)
        except TypeError:
            return False
        pairs = zip(self.signature.parameters, self.patterns, strict=False)
        return all(fits(kwargs[name]) for name, fits in pairs if name in kwargs)


class Builtin:
    def __init__(self, name: str) -> None:
        self.key = self.__name__ = name
        self.overloads: list[Overload] = []
        self.updates = False  # it may assign to the `regs` of its arguments
        self.in_python: Callable[..., Any] | None = None  # stands in for it there, if it has effects

    def __repr__(self) -> str:
        return f"<built-in function {self.key} of kernels>"

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        from .host import evaluate  # which finds operators in this registry

        return self.in_python(*args, **kwargs) if self.in_python else evaluate(self, args, kwargs)

    def expand(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        """Writes the first overload that fits to the current builder. Raises Mismatch if none does."""
        reason = ""
        for overload in self.overloads:
            if overload.takes(args, kwargs):
                try:
                    return overload.define(*args, **kwargs)
                except Mismatch as mismatch:
                    reason = f": {mismatch}" if mismatch.args else reason
        types = ", ".join(name_of(getattr(arg, "type", arg)) for arg in [*args, *kwargs.values()])
        raise Mismatch(f"no overload of '{self.key}' takes ({types}){reason}")


BUILTINS: dict[str, Builtin] = {}


def builtin(*patterns: Pattern, name: str = "", updates: bool = False) -> Callable[[Definition], Definition]:
    """Adds an overload. The patterns test its first parameters, which must be positional, where given."""

    def register(define: Definition) -> Definition:
        key = name or define.__name__
        entry = BUILTINS.setdefault(key, Builtin(key))
        entry.overloads.append(Overload(define, patterns))
        entry.updates |= updates
        return define

    return register


def of_family(*families: str) -> Pattern:
    return lambda argument: isinstance(argument, Value) and argument.type._family_ in families
