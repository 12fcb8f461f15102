"""The `@syntax` decorator: compiles a function again, with its control flow rewritten."""

import __future__

import functools
import itertools
import types
from collections.abc import Callable, Sequence
from typing import Any, Literal, TypeVar, cast, overload

from ._branch import BranchRun
from ._loop import LoopRun
from ._variables import FrameVariables

__all__ = ["hint", "syntax"]

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])


class _Runtime:
    """What rewritten code calls."""

    @staticmethod
    def loop(holder: types.FunctionType, changed: tuple[str, ...], **hints: Any) -> LoopRun:
        return LoopRun(FrameVariables(holder, changed), **hints)

    @staticmethod
    def branch(cond: object, holder: types.FunctionType, changed: tuple[str, ...], **hints: Any) -> BranchRun:
        return BranchRun(cond, FrameVariables(holder, changed), **hints)


def hint(
    arg: T,
    /,
    *,
    mode: Literal["scalar", "evaluated", "symbolic"] | None = None,
    max_iterations: int | None = None,
    label: str | None = None,
    include: Sequence[object] | None = None,
    exclude: Sequence[object] | None = None,
    strict: bool = True,
    compress: bool | None = None,
) -> T:
    """Returns `arg`. Around a condition under `@syntax`, it gives options to that `while` or `if`.

    A literal `mode="scalar"` leaves the statement to Python. `include` and `exclude` list variables to add
    to its state or keep out of it. The rest are those of `while_loop` and `if_stmt`.
    """
    return arg


def _inner_code(code: types.CodeType, name: str) -> types.CodeType:
    """The last, as lambdas in default arguments are compiled first."""
    return [c for c in code.co_consts if isinstance(c, types.CodeType) and c.co_name == name][-1]


def _owner(qualified_name: str) -> str:
    """The innermost class around a function, whose name Python puts into private names."""
    parts = qualified_name.split(".")
    classes = [a for a, b in itertools.pairwise(parts) if "<locals>" not in (a, b)]
    return classes[-1] if classes else "_"


@functools.lru_cache(maxsize=1024)
def _rewritten(
    code: types.CodeType, filename: str, owner: str, recursive: bool
) -> tuple[types.CodeType, Any]:
    """The new code and its tree. Equal code may come from two files, so the file is part of the key."""
    import ast
    import inspect

    from ._rewrite import RUNTIME, Rewriter

    try:
        lines, first = inspect.getsourcelines(code)
    except OSError as error:
        raise RuntimeError(
            f"@syntax needs the source of {code.co_name}(), which Python did not keep"
        ) from error
    # An indented function is parsed inside an `if`, which keeps its columns and its string literals.
    indented = lines[0][0].isspace()
    module = ast.parse("if 1:\n" * indented + "".join(lines))
    ast.increment_lineno(module, first - 1 - indented)
    function = next(node for node in ast.walk(module) if isinstance(node, ast.FunctionDef))
    function.decorator_list = [ast.copy_location(ast.Constant(None), d) for d in function.decorator_list[:1]]
    Rewriter(filename, recursive).generic_visit(function)

    # This is compiled but never run: it only makes the same names free as in the original.
    free = ", ".join({*code.co_freevars, RUNTIME})
    shell: Any = ast.parse(f"def outer({free}):\n global {owner}\n class {owner}: pass")
    if owner in code.co_freevars:
        del shell.body[0].body[0]
    shell.body[0].body[-1].body = [function]
    flags = code.co_flags & __future__.annotations.compiler_flag
    result = compile(shell, filename, "exec", flags, dont_inherit=True)
    for name in ("outer", owner, code.co_name):
        result = _inner_code(result, name)
    return result, function


def _apply(f: F, recursive: bool, print_ast: bool, print_code: bool) -> F:
    if hasattr(f, "__wrapped__"):
        raise RuntimeError(
            "the decorators are in the wrong order: @syntax must stand directly above the 'def'"
        )
    if not isinstance(f, types.FunctionType) or f.__name__ == "<lambda>":
        raise TypeError("@syntax takes a function made with 'def'")
    code, tree = _rewritten(f.__code__, f.__code__.co_filename, _owner(f.__qualname__), recursive)
    if print_ast or print_code:
        import ast

        print(*[ast.dump(tree, indent=2)] * print_ast, *[ast.unparse(tree)] * print_code, sep="\n")
    cells = dict(zip(f.__code__.co_freevars, f.__closure__ or (), strict=True))
    closure = tuple(cells[name] if name in cells else types.CellType(_Runtime) for name in code.co_freevars)
    result = types.FunctionType(code, f.__globals__, f.__name__, f.__defaults__, closure)
    result.__kwdefaults__ = f.__kwdefaults__
    functools.update_wrapper(result, f)
    del result.__dict__["__wrapped__"]
    return cast(F, result)


@overload
def syntax(f: F, *, recursive: bool = False, print_ast: bool = False, print_code: bool = False) -> F: ...
@overload
def syntax(
    f: None = None, *, recursive: bool = False, print_ast: bool = False, print_code: bool = False
) -> Callable[[F], F]: ...
def syntax(
    f: Any = None, *, recursive: bool = False, print_ast: bool = False, print_code: bool = False
) -> Any:
    """Lets the `while` and `if` statements of a function take arrays as conditions.

    They then act as `while_loop` and `if_stmt` on the variables that they mention. A variable first
    changed in a loop, or in only one arm of an `if`, does not exist afterwards. With `recursive`, nested
    functions are rewritten too.
    """
    if f is None:
        return lambda f: _apply(f, recursive, print_ast, print_code)
    return _apply(f, recursive, print_ast, print_code)
