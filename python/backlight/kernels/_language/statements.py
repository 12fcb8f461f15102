"""Statements, and with them whole functions."""

import ast
import contextlib
from collections.abc import Sequence
from typing import Any

from .._types import name_of
from .atomics import update
from .errors import WarpCodegenError, WarpCodegenTypeError, WarpCodegenValueError, placed
from .frame import LIVE, LOOPING, NO, RESULT, RETURNED, YES
from .functions import Definition, fits
from .loops import Loops, last_name
from .objects import alike, blank, describe, family_of
from .operators import BUILTIN_OF
from .printing import report_failure
from .references import Reference

KERNELS_RETURN_NOTHING = "A kernel cannot return a value: it stores its results in arrays"


def run_kernel(definition: Definition, variables: dict[str, Any]) -> None:
    if definition.result not in (Any, None, type(None)):
        raise WarpCodegenTypeError(f"{definition.source.name}: {KERNELS_RETURN_NOTHING}")
    run(definition, variables, is_kernel=True)


def run(definition: Definition, variables: dict[str, Any], is_kernel: bool = False) -> Any:
    """Writes a function's body. Gives its result, and leaves its parameters' last values in `variables`."""
    frame = Statements(definition, variables, is_kernel)
    frame.block(definition.source.syntax.body)
    variables |= {name: frame.variables[name] for name in variables}
    return frame.variables.get(RESULT)


class Statements(Loops):
    def __init__(self, definition: Definition, variables: dict[str, Any], is_kernel: bool) -> None:
        super().__init__(definition.source, variables)
        self.definition, self.is_kernel = definition, is_kernel
        self.results: list[Any] = []

    def inline(self, definition: Definition, variables: dict[str, Any]) -> Any:
        try:
            return run(definition, variables)
        except WarpCodegenError as error:
            error.is_placed = False  # the caller's line is quoted too
            raise
        finally:
            self.program.move_to(self.source.file, self.line)

    def block(self, statements: Sequence[ast.stmt]) -> None:
        for k, statement in enumerate(statements):
            if self.flag(LIVE).text != "true":
                return self.resume(LIVE, lambda: self.block(statements[k:]))  # noqa: B023
            self.statement(statement)
        return None

    def statement(self, node: ast.stmt) -> None:
        self.line = node.lineno
        self.program.move_to(self.source.file, node.lineno)
        try:
            translate = getattr(self, "statement_" + type(node).__name__, None)
            if translate is None:
                raise WarpCodegenError(f"Kernels have no `{type(node).__name__}` statements")
            translate(node)
        except Exception as error:
            if getattr(error, "is_placed", False):
                raise
            where = f"{self.source.file}:{node.lineno}, in {self.source.name}"
            raise placed(error, where, self.source.line(node.lineno)) from error.__cause__

    def statement_Pass(self, node: ast.Pass) -> None:
        pass

    def statement_Expr(self, node: ast.Expr) -> None:
        self.statement_call = node.value
        self.value(node.value)

    def statement_Assert(self, node: ast.Assert) -> None:
        if self.program.variant.debug:
            text = self.source.line(node.lineno).strip()
            where = f"{self.source.file}:{node.lineno}, in {self.source.name}"
            report_failure(~self.condition(node.test), f"Assertion failed at {where}: {text}")

    # --- Assignment ---

    def statement_Assign(self, node: ast.Assign) -> None:
        first = node.targets[0]
        self.program.tid_count = (
            len(first.elts) if isinstance(first, ast.Tuple) and _is_tid(node.value) else 0
        )
        held = self.value(node.value)
        self.program.tid_count = 0
        for target in node.targets:
            self.assign(target, held)

    def statement_AnnAssign(self, node: ast.AnnAssign) -> None:
        if node.value:
            self.assign(node.target, self.value(node.value))

    def assign(self, target: ast.expr, held: Any) -> None:
        if held is None:
            raise WarpCodegenTypeError("What is assigned here has no value")
        if isinstance(target, ast.Name):
            self.bind(target.id, held)
        elif isinstance(target, ast.Tuple):
            items = self.items(held)
            if len(items) != len(target.elts):
                raise WarpCodegenValueError(
                    f"{len(items)} values cannot be unpacked into {len(target.elts)} names"
                )
            for inner, item in zip(target.elts, items, strict=True):
                self.assign(inner, item)
        else:
            self.place(target).write(held)

    def place(self, target: ast.expr) -> Reference:
        found = self.reference(target)
        if not isinstance(found, Reference):
            hint = ": an element needs an index for each axis" if family_of(found) == "array" else ""
            raise WarpCodegenError(f"`{ast.unparse(target)}` cannot be assigned{hint}")
        return found

    def statement_AugAssign(self, node: ast.AugAssign) -> None:
        if isinstance(node.target, ast.Name):
            old = self.value(node.target)
            return self.bind(node.target.id, self.operate(node.op, old, self.value(node.value)))
        place, operand = self.place(node.target), self.value(node.value)
        if place.is_slice and not isinstance(node.op, ast.Mult | ast.Div):
            operand = place.conform(operand)
        if not update(place, BUILTIN_OF[type(node.op)], operand):
            place.write(self.operate(node.op, place.read(), operand))
        return None

    # --- Branches and ways out ---

    def statement_If(self, node: ast.If) -> None:
        condition = self.condition(node.test)
        self.branch(condition, lambda: self.block(node.body), lambda: self.block(node.orelse))
        if condition.number is not None:
            self._declare(node.orelse if condition.number else node.body, node.end_lineno or 0)

    def _declare(self, skipped: Sequence[ast.stmt], end: int) -> None:
        """Variables that only a skipped arm assigns still exist after it, if that arm makes sense."""
        names = {
            n.id
            for s in skipped
            for n in ast.walk(s)
            if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)
        }
        names = {name for name in names - self.variables.keys() if self.source.syntax.last_read[name] > end}
        if not names or self.flag(LIVE).number == 0:
            return
        before, results = self.variables, list(self.results)
        with self.program.attempt(), contextlib.suppress(WarpCodegenError):
            _, after = self.arm(before, lambda: self.block(skipped))
            before |= {name: blank(after[name]) for name in sorted(names & after.keys())}
        self.variables, self.results = before, results

    def statement_Continue(self, node: ast.Continue) -> None:
        self.variables[LIVE] = NO

    def statement_Break(self, node: ast.Break) -> None:
        self.variables |= {LIVE: NO, LOOPING: NO}

    def statement_Return(self, node: ast.Return) -> None:
        if node.value and self.is_kernel:
            raise WarpCodegenTypeError(KERNELS_RETURN_NOTHING)
        held = self.value(node.value) if node.value else None
        promised, name = self.definition.result, self.source.name
        if held is not None and not fits(promised, held):
            raise WarpCodegenError(f"`{name}` promises {name_of(promised)}, but returns {describe(held)}")
        if self.results and not alike(self.results[0], held):
            raise WarpCodegenTypeError(
                f"`{name}` returns both {describe(self.results[0])} and {describe(held)}"
            )
        self.results.append(held)
        self.variables |= {LIVE: NO, LOOPING: NO, RETURNED: YES, RESULT: held}


def _is_tid(node: ast.expr) -> bool:
    return isinstance(node, ast.Call) and last_name(node.func) == "tid"
