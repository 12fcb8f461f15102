"""The variables of one call, and how they pass through branches and loops.

A variable is bound to registers, so the text needs no memory for it. The IR has no jumps: `break`, `continue`
and `return` clear flags, which are variables too, and what follows them runs only while those are set."""

import ast
from collections.abc import Callable, Iterable
from typing import Any

from .._ir import FALSE, HANDLE, MEM, TRUE, Reg, Region, close_loop, fresh, join
from .._value import scalar
from .errors import WarpCodegenTypeError
from .objects import alike, blank, describe, family_of, leaves, rebuilt
from .program import program
from .references import SHAPED
from .source import MISSING, Source

LIVE, LOOPING, RETURNED, RESULT, OUTCOME = "<live>", "<looping>", "<returned>", "<result>", "<outcome>"
YES, NO = scalar(TRUE), scalar(FALSE)
RUNNING = {LIVE: YES, LOOPING: YES, RETURNED: NO}

Variables = dict[str, Any]


class Ambiguous:
    """A variable to which two branches gave different types."""


class Frame:
    def __init__(self, source: Source, variables: Variables) -> None:
        self.source, self.program = source, program()
        self.variables = variables | RUNNING
        self.line = 0

    def flag(self, name: str) -> Reg:
        reg: Reg = self.variables[name].reg
        return reg

    def bind(self, name: str, held: Any) -> None:
        old = self.variables.get(name, Ambiguous)
        is_free = old is Ambiguous or name == "_" or family_of(old) == family_of(held) == "array"
        if not is_free and not alike(old, held):
            raise WarpCodegenTypeError(f"'{name}' is {describe(old)}, and cannot become {describe(held)}")
        self.variables[name] = held

    def is_wanted(self, name: str) -> bool:
        """Whether a variable that is new in a region has to outlast it."""
        return self.source.syntax.last_read.get(name, self.line) >= self.line and name != "_"

    # --- Branches ---

    def branch(
        self, condition: Reg, then: Callable[[], Any], otherwise: Callable[[], Any] = lambda: None
    ) -> Any:
        """Gives what the chosen arm gives."""
        if condition.number is not None:
            return then() if condition.number else otherwise()
        before = self.variables
        (first, a), (second, b) = self.arm(before, then), self.arm(before, otherwise)
        if not alike(a[OUTCOME], b[OUTCOME]):
            raise WarpCodegenTypeError(
                f"The two sides must be of one type, not {describe(a[OUTCOME])} and {describe(b[OUTCOME])}"
            )
        self.variables = dict(before)
        pairs: dict[str, tuple[Any, Any]] = {}
        for name in a | b:
            x, y = a.get(name, MISSING), b.get(name, MISSING)
            if x is y:
                self.variables[name] = x
            elif name in before or self.is_wanted(name):
                x, y = blank(y) if x is MISSING else x, blank(x) if y is MISSING else y
                self.variables[name] = Ambiguous
                pairs |= {name: (x, y)} if alike(x, y) else {}
        xs, ys = (leaves(tuple(pair[side] for pair in pairs.values())) for side in (0, 1))
        regs = iter(join(condition, first, xs, second, ys))
        self.variables |= {name: rebuilt(x, regs) for name, (x, _) in pairs.items()}
        return self.variables.pop(OUTCOME)

    def arm(self, before: Variables, write: Callable[[], Any]) -> tuple[Region, Variables]:
        self.variables = dict(before)
        with self.program.region() as lines:
            outcome = write()
        return lines, self.variables | {OUTCOME: outcome}

    def resume(self, flag: str, write: Callable[[], None]) -> None:
        """Goes on where that flag is set."""

        def running() -> None:
            self.variables |= RUNNING
            write()

        self.branch(self.flag(flag), running)

    # --- Loops ---

    def repeat(self, node: ast.stmt, trip: Callable[[], Reg], changing: Iterable[str] = ()) -> None:
        """A loop that runs at least once. `trip` writes its body, and gives whether to go on.

        The syntax tells most of what it changes. If it turns out to change more, it is written again."""
        hidden = (RESULT, *RUNNING, "_")
        before = {k: held for k, held in self.variables.items() if k not in hidden and held is not Ambiguous}
        carried = self.program.carried.setdefault(node, set())
        for name in before.keys() & {*changing, *self._assigned_in(node)}:
            carried |= {
                (name, k) for k, reg in enumerate(leaves(before[name])) if reg.kind not in (HANDLE, MEM)
            }
        self.program.loops += 1
        while True:
            start = {name: _with_parameters(name, held, carried) for name, held in before.items()}
            body, end = self.arm(start | RUNNING, lambda: scalar(trip() & self.flag(LOOPING)))
            changed = {(name, k) for name in start for k in _differences(name, start[name], end[name])}
            if changed <= carried:
                break
            carried |= changed
        self.program.loops -= 1
        self._close(before, start, body, end)
        self.leave_loop()

    def leave_loop(self) -> None:
        self.variables[LIVE] = self.variables[LOOPING] = scalar(~self.flag(RETURNED))

    def _close(self, before: Variables, start: Variables, body: Region, end: Variables) -> None:
        again = end.pop(OUTCOME).reg
        for name in end.keys() - before.keys():
            if name in (LIVE, LOOPING) or not self.is_wanted(name):
                del end[name]
        for name in [name for name in end if name not in before]:
            before[name] = blank(end[name])
            start[name] = rebuilt(
                end[name], (fresh([r.kind])[0] if r.number is None else r for r in leaves(end[name]))
            )
        firsts, parameters, lasts = (
            leaves(tuple(side[name] for name in end)) for side in (before, start, end)
        )
        moving = [k for k in range(len(lasts)) if firsts[k].text != parameters[k].text]
        columns = [[side[k] for k in moving] for side in (parameters, firsts, lasts)]
        for k, reg in zip(moving, close_loop(columns[0], columns[1], body, again, columns[2]), strict=True):
            lasts[k] = reg
        regs = iter(lasts)
        self.variables = {name: rebuilt(held, regs) for name, held in end.items()}

    def _assigned_in(self, loop: ast.stmt) -> Iterable[str]:
        for node in ast.walk(loop):
            if isinstance(getattr(node, "ctx", None), ast.Store):
                root = node
                while isinstance(root, ast.Subscript | ast.Attribute):
                    root = root.value
                if isinstance(root, ast.Name) and (
                    root is node or family_of(self.variables.get(root.id)) in SHAPED
                ):
                    yield root.id


def _with_parameters(name: str, held: Any, carried: set[tuple[str, int]]) -> Any:
    regs = (fresh([reg.kind])[0] if (name, k) in carried else reg for k, reg in enumerate(leaves(held)))
    return rebuilt(held, regs)


def _differences(name: str, a: Any, b: Any) -> list[int]:
    if not alike(a, b):
        raise WarpCodegenTypeError(f"This loop changes the type of '{name}'")
    pairs = () if a is b else zip(leaves(a), leaves(b), strict=True)
    return [k for k, (x, y) in enumerate(pairs) if x.text != y.text]
