"""Expressions, but for calls."""

import ast
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from types import ModuleType
from typing import Any

from .._builtins import BUILTINS
from .._ir import FALSE, TRUE, Reg
from .._types import ArrayType, name_of, named
from .._value import Value, literal, scalar
from .arrays import ZERO, Array, as_index, checked
from .errors import (
    UnsupportedError,
    WarpCodegenAttributeError,
    WarpCodegenError,
    WarpCodegenIndexError,
    WarpCodegenKeyError,
    WarpCodegenTypeError,
    WarpCodegenValueError,
)
from .frame import Ambiguous, Frame
from .functions import Function, adjoint
from .objects import admit, choose, describe, family_of, truth
from .operators import BUILTIN_OF, compare
from .references import SHAPED, Reference, Variable, known_slice, refer
from .source import MISSING

_PYTHONS = {"int": int, "float": float, "type": type}
_BARE_NAMES = {name: each for name, each in vars(named).items() if hasattr(each, "_layout_")} | _PYTHONS


def adjoint_name(name: str) -> str:
    return f"<adjoint of {name}>"


class Expressions(Frame, ABC):
    @abstractmethod
    def apply(self, callee: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any: ...

    def reference(self, node: ast.expr) -> Any:
        """A Reference if the node names a place, so that only the part that is used is read."""
        translate = getattr(self, "expression_" + type(node).__name__, None)
        if translate is None:
            raise WarpCodegenError(f"Kernels have no `{type(node).__name__}` expressions")
        return translate(node)

    def value(self, node: ast.expr) -> Any:
        return self.read(self.reference(node))

    @staticmethod
    def read(found: Any) -> Any:
        return found.read() if isinstance(found, Reference) else admit(found)

    def condition(self, node: ast.expr) -> Reg:
        return truth(self.value(node))

    def references(self, nodes: Sequence[ast.expr]) -> list[tuple[Any, Any]]:
        """Each with its value, and with those that are starred spread out."""
        found = []
        for node in nodes:
            if isinstance(node, ast.Starred):
                found += [(item, item) for item in self.spread(node.value)]
            else:
                place = self.reference(node)
                found.append((place, self.read(place)))
        return found

    def spread(self, node: ast.expr) -> Sequence[Any]:
        """A slice of an array that has constant bounds is taken to fit, and each element is checked."""
        if not isinstance(node, ast.Subscript) or not isinstance(node.slice, ast.Slice):
            return self.items(self.value(node))
        base, key, name = self.value(node.value), self.value(node.slice), f"`{_brief(node.value)}`"
        if family_of(base) != "array":
            return self.items(self.read(self.subscript(base, [key], name)))
        known = known_slice(key)
        if known.stop is None or min(known.start or 0, known.stop, known.step or 0) < 0:
            raise WarpCodegenValueError(
                "To be unpacked, a slice of an array needs an end, and no negative part"
            )
        return [self.read(self.subscript(base, [literal(k)], name)) for k in range(known.stop)[known]]

    def items(self, held: Any) -> Sequence[Any]:
        if isinstance(held, tuple):
            return held
        length = held.type._shape_[0] if family_of(held) in SHAPED else None
        if family_of(held) == "array":
            length = Array.of(held).axes[0].length.number
        if length is None:
            raise WarpCodegenTypeError(
                f"{describe(held)} cannot be unpacked, since its length is not a constant"
            )
        return [self.read(self.subscript(held, [literal(k)], "the value")) for k in range(int(length))]

    # --- Names and their parts ---

    def expression_Constant(self, node: ast.Constant) -> Any:
        return admit(node.value)

    def expression_Name(self, node: ast.Name) -> Any:
        if node.id in self.variables:
            return self.variable(node.id)
        found = self.outer(node.id)
        if found is MISSING:
            found = BUILTINS.get(node.id) or _BARE_NAMES.get(node.id, MISSING)
        if found is MISSING:
            raise WarpCodegenKeyError(f"'{node.id}' is not defined")
        return found

    def outer(self, name: str) -> Any:
        return self.program.look_up(self.source, name, lambda: self.source.find(name))

    def variable(self, name: str) -> Any:
        held = self.variables[name]
        if held is Ambiguous:
            raise WarpCodegenTypeError(f"The branches above give '{name}' different types")
        return Reference.to(Variable(self, name), held.type) if isinstance(held, Value) else held

    def expression_Attribute(self, node: ast.Attribute) -> Any:
        return self.attribute(self.reference(node.value), node)

    def attribute(self, base: Any, node: ast.Attribute) -> Any:
        base, name = refer(base), node.attr
        if isinstance(base, Reference):
            if base.type._family_ == "array":
                found = _array_attribute(Array.of(base.read()), name)
            else:
                found = base.attribute(name) or _type_attribute(base.type, name)
        else:
            found = _type_attribute(base, name)
            if found is MISSING:
                found = self.program.look_up(base, name, lambda: getattr(base, name, MISSING))
        if found is not MISSING:
            return found
        if isinstance(base, ModuleType) and name in _PYTHONS:
            return _PYTHONS[name]  # `wp.float` and `wp.int` exist only in kernels
        kind = f", a {name_of(base.type)}," if isinstance(base, Reference) else ""
        raise WarpCodegenAttributeError(f"`{ast.unparse(node.value)}`{kind} has no `{name}`")

    def expression_Subscript(self, node: ast.Subscript) -> Any:
        base = self.reference(node.value)
        if base is adjoint:
            return self.adjoint(node.slice)
        keys = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        return self.subscript(base, [key for _, key in self.references(keys)], f"`{_brief(node.value)}`")

    def subscript(self, base: Any, keys: Sequence[Any], name: str) -> Any:
        base = refer(base if isinstance(base, Reference) else admit(base))
        if isinstance(base, tuple) and len(keys) == 1 and not isinstance(keys[0], slice):
            return _tuple_item(base, as_index(keys[0]), name)
        if not isinstance(base, Reference):
            raise WarpCodegenTypeError(
                f"{name} cannot be indexed in a kernel; `wp.static` can index Python's objects"
            )
        if base.type._family_ != "array":
            return base.item(keys, name)
        array = Array.of(base.read())
        if len(keys) < len(array.axes) or any(isinstance(key, slice) for key in keys):
            return array.view(keys, name)
        return Reference.to(array.element(keys, name), array.dtype)

    def adjoint(self, node: ast.expr) -> Any:
        if isinstance(node, ast.Attribute):
            return self.attribute(self.adjoint(node.value), node)
        if not isinstance(node, ast.Name) or adjoint_name(node.id) not in self.variables:
            raise WarpCodegenError("`wp.adjoint` takes a parameter of a function marked with `wp.func_grad`")
        return self.variable(adjoint_name(node.id))

    def expression_Slice(self, node: ast.Slice) -> slice:
        return slice(*[part and self.value(part) for part in (node.lower, node.upper, node.step)])

    def expression_Tuple(self, node: ast.Tuple) -> tuple[Any, ...]:
        return tuple(held for _, held in self.references(node.elts))

    def expression_List(self, node: ast.List) -> None:
        raise WarpCodegenError("Kernels have no lists: use a tuple, a vector, or `wp.zeros(shape, dtype)`")

    # --- Operators ---

    def operate(self, op: ast.AST, *operands: Any) -> Any:
        """A function with the name of the operator's built-in overloads it."""
        name = BUILTIN_OF[type(op)]
        own = self.outer(name)
        found = own.resolve(operands, {}) if isinstance(own, Function) else None
        if found and found.definition not in self.program.calls:
            return self.apply(own, operands, {})
        return BUILTINS[name].expand(operands, {})

    def expression_BinOp(self, node: ast.BinOp) -> Any:
        return self.operate(node.op, self.value(node.left), self.value(node.right))

    def expression_UnaryOp(self, node: ast.UnaryOp) -> Any:
        operand = self.value(node.operand)
        if isinstance(node.op, ast.USub) and family_of(operand) == "scalar" and operand.number is not None:
            return scalar(-operand.reg)
        return self.operate(node.op, operand)

    def expression_Compare(self, node: ast.Compare) -> Value:
        def chain(left: Any, k: int) -> Value:
            right = self.value(node.comparators[k])
            holds = compare(node.ops[k], left, right)
            if k + 1 == len(node.ops):
                return scalar(holds)
            result: Value = self.branch(holds, lambda: chain(right, k + 1), lambda: scalar(FALSE))
            return result

        return chain(self.value(node.left), 0)

    def expression_BoolOp(self, node: ast.BoolOp) -> Value:
        def chain(k: int) -> Value:
            holds = self.condition(node.values[k])
            if k + 1 == len(node.values):
                return scalar(holds)
            if isinstance(node.op, ast.And):
                result: Value = self.branch(holds, lambda: chain(k + 1), lambda: scalar(FALSE))
            else:
                result = self.branch(holds, lambda: scalar(TRUE), lambda: chain(k + 1))
            return result

        return chain(0)

    def expression_IfExp(self, node: ast.IfExp) -> Any:
        return self.branch(
            self.condition(node.test), lambda: self.value(node.body), lambda: self.value(node.orelse)
        )


def _brief(node: ast.expr) -> str:
    return node.id if isinstance(node, ast.Name) else ast.unparse(node)


def _array_attribute(array: Array, name: str) -> Any:
    """Extents and strides come in fours."""
    padding = (scalar(ZERO),) * (4 - len(array.axes))
    if name == "shape":
        return (*[scalar(axis.length) for axis in array.axes], *padding)
    if name == "strides":
        return (*[scalar(axis.stride * array.dtype._layout_.alignment) for axis in array.axes], *padding)
    if name == "ptr":
        return array.pointer()
    if name == "grad":
        raise UnsupportedError("Backlight does not support an array's `grad` in kernels")
    return {"ndim": len(array.axes), "dtype": array.dtype}.get(name, MISSING)


def _type_attribute(type_: Any, name: str) -> Any:
    if not isinstance(type_, type | ArrayType) or getattr(type_, "_family_", "") not in ("scalar", *SHAPED):
        return MISSING
    shaped: Any = type_
    known = {"dtype": shaped._wp_scalar_type_}
    if shaped._shape_:
        known |= {"length": len(shaped._layout_.kinds), "shape": shaped._shape_}
    return known.get(name, MISSING)


def _tuple_item(items: tuple[Any, ...], index: Reg, name: str) -> Any:
    if index.number is not None:
        if not -len(items) <= index.number < len(items):
            raise WarpCodegenIndexError(
                f"Index {index.number} is out of range for {name}, of length {len(items)}"
            )
        return items[int(index.number)]
    index, _ = checked(index, ZERO + len(items), name)
    found = items[0]
    for k in range(1, len(items)):
        found = choose(index.eq(k), items[k], found)
    return found
