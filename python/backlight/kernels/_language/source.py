"""A Python function as the translator reads it: its syntax, and the names that it can see."""

import ast
import contextlib
import functools
import inspect
import linecache
from collections.abc import Mapping, Sequence
from types import CodeType, FunctionType
from typing import Any

from .._types import Type, canonical
from .errors import WarpCodegenError

MISSING: Any = object()


class Syntax:
    def __init__(self, body: list[ast.stmt]) -> None:
        self.body = body
        self.last_read: dict[str, int] = {}  # the last line that mentions each name
        for statement in body:
            for node in ast.walk(statement):
                if isinstance(node, ast.Name):
                    self.last_read[node.id] = max(node.lineno, self.last_read.get(node.id, 0))


class Source:
    """Is quick to make, since most kernels of a large program are never launched."""

    def __init__(self, function: FunctionType) -> None:
        self.function = function = inspect.unwrap(function)
        code = function.__code__
        self.name, self.file = function.__name__, code.co_filename
        linecache.checkcache(self.file)
        self._lines = linecache.getlines(self.file, function.__globals__)
        # `static` sees names as they are now, and all else as they are at the first launch.
        names = (*code.co_names, *code.co_freevars) if "static" in code.co_names else ()
        self.early = {name: value for name in names if (value := self.find(name)) is not MISSING}

    def closure(self) -> dict[str, Any]:
        found = {}
        for name, cell in zip(
            self.function.__code__.co_freevars, self.function.__closure__ or (), strict=True
        ):
            with contextlib.suppress(ValueError):  # the cell is still empty
                found[name] = cell.cell_contents
        return found

    def find(self, name: str) -> Any:
        if name in self.function.__code__.co_freevars:
            return self.closure().get(name, MISSING)
        return self.function.__globals__.get(name, MISSING)

    def line(self, number: int) -> str:
        return self._lines[number - 1]

    @functools.cached_property
    def syntax(self) -> Syntax:
        code = self.function.__code__
        if len(self._lines) < code.co_firstlineno:
            raise WarpCodegenError(
                f"The source of '{self.name}' cannot be found: define it in a file or a notebook's cell"
            )
        if code.co_name == "<lambda>":
            return _parse_lambda(code, _parse_file("".join(self._lines)))
        return _parse_def(
            "".join(inspect.getblock(self._lines[code.co_firstlineno - 1 :])), code.co_firstlineno
        )


@functools.lru_cache(maxsize=256)
def _parse_def(text: str, first_line: int) -> Syntax:
    # Dedenting would change strings that span lines.
    indented = text[0].isspace()
    tree = ast.parse("if 1:\n" * indented + text)
    ast.increment_lineno(tree, first_line - 1 - indented)
    return Syntax(next(node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)).body)


_parse_file = functools.lru_cache(maxsize=2)(ast.parse)


def _parse_lambda(code: CodeType, tree: ast.AST) -> Syntax:
    """Of those that start on its line, it is the innermost whose body holds all of its instructions."""
    spots = [
        (line, column) for line, _, column, end in code.co_positions() if line and end and column is not None
    ]
    bodies = [
        body
        for node in ast.walk(tree)
        if isinstance(node, ast.Lambda) and node.lineno == code.co_firstlineno
        if (body := node.body) and _holds(body, spots)
    ]
    if not bodies:
        raise WarpCodegenError("The source of this lambda cannot be found: use a def")
    return Syntax([ast.copy_location(ast.Return(bodies[-1]), bodies[-1])])


def _holds(node: ast.expr, spots: Sequence[tuple[int, int]]) -> bool:
    start, end = (node.lineno, node.col_offset), (node.end_lineno or 0, node.end_col_offset or 0)
    return all(start <= spot <= end for spot in spots)


def annotations_of(owner: Any, outer: Mapping[str, Any]) -> dict[str, Type]:
    """Of a function or a class. Those in quotes may name what is in `outer`, the scope that defines it."""
    found = inspect.get_annotations(owner, locals=dict(outer), eval_str=True)
    return {name: canonical(annotation) for name, annotation in found.items()}


def callers_scope() -> Mapping[str, Any]:
    """The variables of the innermost caller outside this package."""
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
    return frame.f_locals if frame else {}
