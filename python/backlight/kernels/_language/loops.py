"""Loops: over a condition, a range, a tuple or a query."""

import ast
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

from .._ir import FALSE, Reg
from .._value import Value, literal, scalar
from .calls import Calls
from .errors import WarpCodegenError, WarpCodegenTypeError
from .frame import LOOPING
from .intrinsics import Range
from .objects import describe, family_of

LONGEST_UNROLLED, MOST_COPIES = 16, 512


class Loops(Calls):
    @abstractmethod
    def block(self, statements: Sequence[ast.stmt]) -> None: ...

    def statement_While(self, node: ast.While) -> None:
        def trip() -> Reg:
            condition = self.condition(node.test)
            self.branch(condition, lambda: self.block(node.body))
            return condition

        _refuse_else(node)
        self.repeat(node, trip)

    def statement_For(self, node: ast.For) -> None:
        _refuse_else(node)
        if not isinstance(node.target, ast.Name):
            raise WarpCodegenError("The target of a `for` must be one name")
        over, name = self.value(node.iter), node.target.id
        if isinstance(over, Range):
            if (
                family_of(self.variables.get(name)) != "scalar"
                or self.variables[name].reg.kind is not over.start.kind
            ):
                self.variables.pop(name, None)
            known = over.known()
            if known is not None and self._should_unroll(node, name, len(known)):
                self._unroll(node, name, [literal(k) for k in known])
            else:
                self._count(node, name, over)
        elif isinstance(over, tuple):
            self._unroll(node, name, over)
        elif isinstance(over, Value) and hasattr(over.type, "_next_"):
            self._query(node, name, over)
        else:
            raise WarpCodegenTypeError(
                f"A kernel can loop over a range, a tuple or a query, not {describe(over)}"
            )

    def _should_unroll(self, node: ast.For, name: str, trips: int) -> bool:
        inside = [inner for statement in node.body for inner in ast.walk(statement)]
        statics = [n for n in inside if isinstance(n, ast.Call) and last_name(n.func) == "static"]
        if any(isinstance(n, ast.Name) and n.id == name for call in statics for n in ast.walk(call)):
            return True
        is_short = 0 < trips <= LONGEST_UNROLLED and trips * self.program.copies <= MOST_COPIES
        return is_short and not any(isinstance(n, ast.Break | ast.Continue) for n in inside)

    def _unroll(self, node: ast.For, name: str, items: Sequence[Any]) -> None:
        def trip(item: Any) -> None:
            self.variables[name] = item
            self.block(node.body)

        copies = self.program.copies
        self.program.copies *= len(items)
        for item in items:
            self.resume(LOOPING, lambda: trip(item))  # noqa: B023
        self.program.copies = copies
        self.leave_loop()

    def _count(self, node: ast.For, name: str, over: Range) -> None:
        counter = f"<counter {self.program.loops}>"

        def trip() -> Reg:
            index: Reg = self.variables[counter].reg
            over.annotate(index)
            self.variables[name] = scalar(index)
            self.block(node.body)
            self.variables[counter] = scalar(index + over.step)
            return over.has_more(index, self.variables[counter].reg)

        def loop() -> None:
            self.variables[counter] = scalar(over.start)
            self.repeat(node, trip, [counter])
            del self.variables[counter]

        self.branch(over.contains(over.start) if over.known() != range(0) else _opaque(FALSE), loop)

    def _query(self, node: ast.For, name: str, query: Value) -> None:
        state = f"<query {self.program.loops}>"

        def trip() -> Reg:
            step: tuple[Reg, Value, Value] = query.type._next_(self.variables[state])
            found, item, self.variables[state] = step

            def body() -> None:
                self.bind(name, item)
                self.block(node.body)

            self.branch(found, body)
            return found

        self.variables[state] = query
        self.repeat(node, trip)
        del self.variables[state]


def _opaque(reg: Reg) -> Reg:
    """A constant whose branch is written all the same, so that its variables exist."""
    return Reg(reg.kind, reg.text)


def last_name(node: ast.expr) -> str:
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""


def _refuse_else(loop: ast.For | ast.While) -> None:
    if loop.orelse:
        raise WarpCodegenError("A loop in a kernel cannot have an `else`")
