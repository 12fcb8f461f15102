"""Rewrites the `while` and `if` statements of a function so that they also take array conditions.

The statements stay in their frame and on their lines, so closures, `super()` and tracebacks are as written:

    with flow.loop(lambda: (i, x), ("x",)) as run:       with flow.branch(c, lambda: (x,), ("x",)) as run:
        while run.test(c):                                   if run.first():
            ...                                                  ...
                                                             if run.second():
                                                                 ...

The lambda is never called. Its closure holds the cells through which a run reads and replaces the
variables. The tuple lists what the statement may change, such as "x" or "self.rng".
"""

import ast
from collections.abc import Iterator
from typing import NoReturn

RUNTIME = "_backlight_flow_"

_HINTS = {
    ast.If: {"mode", "label", "strict"},
    ast.While: {"mode", "label", "strict", "compress", "max_iterations"},
}
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)


def _is_hint(node: ast.expr) -> bool:
    called = getattr(node, "func", None)
    return getattr(called, "attr", None) == "hint" or getattr(called, "id", None) == "hint"


def _path(node: ast.AST) -> str | None:
    """The `a.b` of `a.b[c].d`: a variable, and the attributes that follow it directly."""
    attributes: list[str] = []
    while isinstance(node, ast.Attribute | ast.Subscript):
        attributes = [node.attr, *attributes] if isinstance(node, ast.Attribute) else []
        node = node.value
    return ".".join([node.id, *attributes]) if isinstance(node, ast.Name) else None


def _names(statement: ast.stmt) -> tuple[set[str], set[str]]:
    """The names that a statement mentions, and the paths that it assigns to or calls methods of."""
    mentioned, changed, counters = set(), set(), set()
    for node in ast.walk(statement):
        if isinstance(node, ast.Name):
            mentioned.add(node.id)
        elif isinstance(node, ast.For):
            counters |= {name.id for name in ast.walk(node.target) if isinstance(name, ast.Name)}
        if isinstance(getattr(node, "ctx", None), ast.Store):
            changed.add(_path(node))
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            changed.add(_path(node.func.value) if isinstance(node.func.value, ast.Attribute) else None)
    # A `for` runs while tracing, so its target is Python's own.
    return mentioned - counters, {path for path in changed if path}


def _exits(node: ast.AST, in_loop: bool = False) -> Iterator[ast.stmt]:
    """The statements below `node` that would leave it early."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Return) or (isinstance(child, ast.Break | ast.Continue) and not in_loop):
            yield child
        elif not isinstance(child, _SCOPES):
            yield from _exits(child, in_loop or isinstance(child, ast.For | ast.While))


def _call(owner: str, method: str, *args: ast.expr, **keywords: ast.expr) -> ast.Call:
    function = ast.Attribute(ast.Name(owner, ast.Load()), method, ast.Load())
    return ast.Call(function, list(args), [ast.keyword(*item) for item in keywords.items()])


def _place(node: ast.AST, at: ast.expr) -> None:
    """Puts generated nodes on the condition, which is what a traceback should then show."""
    if not hasattr(node, "lineno"):
        ast.copy_location(node, at)
        for child in ast.iter_child_nodes(node):
            _place(child, at)


class Rewriter(ast.NodeTransformer):
    def __init__(self, filename: str, recursive: bool) -> None:
        self.filename = filename
        self.recursive = recursive
        self.count = 0

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        return self.generic_visit(node) if self.recursive else node

    def visit_AsyncFunctionDef(self, node: ast.AsyncFunctionDef) -> ast.AST:
        return node

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        for member in node.body:
            if isinstance(member, ast.FunctionDef):
                self.visit(member)
        return node

    def visit_If(self, node: ast.If) -> ast.AST:
        condition, hints = self._split_hints(node)
        if self._is_scalar(hints):
            return self.generic_visit(node)
        run, variables = self._prepare(node, hints)
        arms: list[ast.stmt] = [
            ast.If(_call(run, "first"), node.body, []),
            ast.If(_call(run, "second"), node.orelse or [ast.Pass()], []),
        ]
        return self._with(_call(RUNTIME, "branch", condition, *variables, **hints), run, arms, node.test)

    def visit_While(self, node: ast.While) -> ast.AST | list[ast.stmt]:
        condition, hints = self._split_hints(node)
        if self._is_scalar(hints):
            return self.generic_visit(node)
        run, variables = self._prepare(node, hints)
        loop = ast.While(_call(run, "test", condition), node.body, [])
        # With no `break`, an `else` always runs.
        return [self._with(_call(RUNTIME, "loop", *variables, **hints), run, [loop], node.test), *node.orelse]

    @staticmethod
    def _is_scalar(hints: dict[str, ast.expr]) -> bool:
        mode = hints.get("mode")
        return isinstance(mode, ast.Constant) and mode.value == "scalar"

    @staticmethod
    def _with(call: ast.Call, run: str, body: list[ast.stmt], at: ast.expr) -> ast.With:
        result = ast.With([ast.withitem(call, ast.Name(run, ast.Store()))], body)
        _place(result, at)
        return result

    def _fail(self, node: ast.stmt | ast.expr, message: str) -> NoReturn:
        raise SyntaxError(message, (self.filename, node.lineno, node.col_offset + 1, None))

    def _split_hints(self, node: ast.If | ast.While) -> tuple[ast.expr, dict[str, ast.expr]]:
        test = node.test
        if not isinstance(test, ast.Call) or not _is_hint(test):
            return test, {}
        if len(test.args) != 1:
            self._fail(test, "hint() takes one condition, and keywords")
        for keyword in test.keywords:
            if keyword.arg not in _HINTS[type(node)] | {"include", "exclude"}:
                self._fail(test, f"this statement takes no hint called {keyword.arg or '**'!r}")
        return test.args[0], {str(keyword.arg): keyword.value for keyword in test.keywords}

    def _listed(self, node: ast.expr | None) -> set[str]:
        if node is None:
            return set()
        if not isinstance(node, ast.List | ast.Tuple) or not all(isinstance(e, ast.Name) for e in node.elts):
            self._fail(node, "'include' and 'exclude' take a literal list of variables")
        return {str(_path(element)) for element in node.elts}

    def _prepare(self, node: ast.If | ast.While, hints: dict[str, ast.expr]) -> tuple[str, list[ast.expr]]:
        """Rewrites the inside of `node`. Returns a name for its run, and the arguments for its variables."""
        for leaving in _exits(node):
            self._fail(
                leaving,
                f"use of '{type(leaving).__name__.lower()}' inside a transformed 'while' loop or 'if' "
                "statement is currently not supported. Wrap a plain Python condition in "
                "hint(..., mode='scalar').",
            )
        mentioned, changed = _names(node)
        self._listed(hints.pop("include", None))  # mentioning them was enough
        mentioned -= self._listed(hints.pop("exclude", None))
        self.generic_visit(node)
        self.count += 1
        cells = ast.Tuple([ast.Name(name, ast.Load()) for name in sorted(mentioned)], ast.Load())
        paths = sorted(path for path in changed if path.partition(".")[0] in mentioned)
        targets = ast.Tuple([ast.Constant(path) for path in paths], ast.Load())
        holder = ast.Lambda(ast.arguments([], [], None, [], [], None, []), cells)
        return f"{RUNTIME}{self.count}", [holder, targets]
