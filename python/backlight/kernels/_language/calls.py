"""Calls: of functions, which are inlined, and of built-ins and types."""

import ast
import builtins
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

from .._builtins import BUILTINS, Builtin, construct
from .._types import canonical, name_of
from .._value import Value, zero
from . import constants, gradients
from .errors import UnsupportedError, WarpCodegenError, WarpCodegenTypeError
from .expressions import Expressions
from .functions import Definition, Function, Resolved, grad, ref
from .objects import conform, describe
from .program import Role
from .references import Reference


class Calls(Expressions):
    statement_call: ast.AST | None = None  # a call whose result is dropped

    @abstractmethod
    def inline(self, definition: Definition, variables: dict[str, Any]) -> Any:
        """Gives the result, and leaves the parameters' last values in `variables`."""

    def expression_Call(self, node: ast.Call) -> Any:
        callee = self.reference(node.func)
        if callee is constants.static and len(node.args) == 1:
            return constants.evaluate(node.args[0], self)
        callee = _as_callable(callee, node)
        found = self.references(node.args)
        for keyword in node.keywords:
            if keyword.arg is None:
                raise WarpCodegenError("`**` in a call is not supported in kernels")
            found += self.references([keyword.value])
        # The callee changes an argument by assigning to the registers of this copy.
        given = [Value(held.type, held.regs) if isinstance(held, Value) else held for _, held in found]
        count = len(given) - len(node.keywords)
        kwargs = {str(keyword.arg): held for keyword, held in zip(node.keywords, given[count:], strict=True)}
        self.program.wants_result = node is not self.statement_call
        result = self.apply(callee, given[:count], kwargs)
        for (place, old), new in zip(found, given, strict=True):
            if isinstance(place, Reference) and new.regs is not old.regs:
                place.write(new)
        return result

    def apply(self, callee: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        if isinstance(callee, Builtin):
            return callee.expand(args, kwargs)
        if isinstance(callee, Function):
            return self._call(callee, args, kwargs)
        if isinstance(callee, grad):
            return gradients.derivative(lambda *values: self.apply(callee.function, values, {}), args)
        if callee is grad and len(args) == 1 and isinstance(args[0], Function | Builtin):
            return grad(args[0])
        if callee is builtins.type and len(args) == 1 and isinstance(args[0], Value):
            return args[0].type
        if hasattr(callee, "_members_"):
            return _construct_struct(callee, args, kwargs)
        if hasattr(callee, "_family_"):
            return construct(callee, args, kwargs)
        raise WarpCodegenTypeError(f"{name_of(callee)} cannot be called with {describe(tuple(args))}")

    def _call(self, function: Function, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        found = function.resolve(args, kwargs)
        if found is None and function.key in BUILTINS:
            return BUILTINS[function.key].expand(args, kwargs)
        if found is None:
            types = describe((*args, *kwargs.values()))
            raise WarpCodegenError(f"No overload of '{function.key}' takes {types}")
        if found.definition in self.program.calls:
            raise UnsupportedError(f"'{function.key}' is recursive, which kernels cannot be")
        self.program.calls.append(found.definition)
        try:
            return self._enter(found)
        finally:
            self.program.calls.pop()

    def _enter(self, found: Resolved) -> Any:
        definition, variables, variant = found.definition, found.arguments(), self.program.variant
        self.program.has_rules |= bool(definition.gradient or definition.replay)
        body = definition.replay if variant.replay and definition.replay else definition
        if definition.gradient and self.program.role is Role.DIFFERENTIATED:
            return gradients.call_with_rule(self.inline, body, definition.gradient, list(variables.values()))
        variables = dict(zip(body.types, variables.values(), strict=True))
        result = self.inline(body, variables)
        for (name, type_), last in zip(definition.types.items(), variables.values(), strict=True):
            if isinstance(type_, ref) and name in found.given:
                found.given[name].regs = last.regs
        return result


def _as_callable(callee: Any, node: ast.Call) -> Any:
    if isinstance(callee, Function | Builtin | grad) or callee in (grad, builtins.type):
        return callee
    if name := getattr(callee, "_builtin_", None):
        return BUILTINS[name]
    if isinstance(callee, type) and hasattr(canonical(callee), "_family_"):
        return canonical(callee)
    if refused := getattr(callee, "_refused_", None):
        raise UnsupportedError(f"Backlight does not support {refused}")
    name, module = getattr(callee, "__name__", ""), getattr(callee, "__module__", None) or ""
    if module.partition(".")[0] in ("builtins", "math", "backlight") and name in BUILTINS:
        return BUILTINS[name]
    written = ast.unparse(node.func)
    if module.startswith("backlight"):
        raise UnsupportedError(f"Backlight does not support calling `{written}` in a kernel")
    raise WarpCodegenError(f"`{written}` is neither a built-in nor marked with `wp.func`")


def _construct_struct(type_: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Value:
    members = type_._members_
    given = dict(zip(members, args, strict=False))
    if len(args) > len(members) or not kwargs.keys() <= members.keys() - given.keys():
        raise WarpCodegenTypeError(f"{name_of(type_)} has the fields {', '.join(members)}")
    given |= kwargs
    fields = [conform(given[k], t, f"Field '{k}'") if k in given else zero(t) for k, t in members.items()]
    return Value(type_, [reg for field in fields for reg in field.regs])
