"""`backlight run`: runs a Python program in which the peers' names import Backlight."""

import os
import runpy
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from types import ModuleType, TracebackType

from . import compat
from ._profile import Profile, profile

USAGE = """\
Usage: backlight run [--profile] SCRIPT [ARGUMENT]...
       backlight run [--profile] -m MODULE [ARGUMENT]...
       backlight run [--profile] -c CODE [ARGUMENT]...

Runs a Python program in which `import drjit`, `mitsuba` and `warp` mean Backlight.
--profile shows at its end where the time went."""


def _search_first(folder: str) -> None:
    """Python put the launcher's folder first on the path. The program expects its own there."""
    if not sys.flags.safe_path:
        sys.path[0] = folder


def _run_script(path: str) -> None:
    if not os.path.exists(path):
        sys.exit(f"backlight: cannot run {path}: there is no such file")
    _search_first(os.path.dirname(os.path.realpath(path)))
    runpy.run_path(path, run_name="__main__")


def _run_module(name: str) -> None:
    _search_first(os.getcwd())
    runpy.run_module(name, run_name="__main__", alter_sys=True)


def _run_code(code: str) -> None:
    _search_first("")
    sys.argv[0] = "-c"
    module = sys.modules["__main__"] = ModuleType("__main__")
    exec(compile(code, "<string>", "exec"), vars(module))


@contextmanager
def _shown_profile() -> Iterator[None]:
    taken = Profile()
    try:
        with profile() as taken:
            yield
    finally:
        print(taken, file=sys.stderr)


def _without_launcher(trace: TracebackType | None) -> TracebackType | None:
    while trace and trace.tb_frame.f_globals.get("__name__") in (__name__, "runpy"):
        trace = trace.tb_next
    return trace


def main(arguments: list[str] | None = None) -> None:
    words = sys.argv[1:] if arguments is None else arguments
    if words[:1] in (["-h"], ["--help"]):
        print(USAGE)
        return
    profiled = words[:1] == ["--profile"]
    words = words[profiled:]
    run: Callable[[str], None]
    if words[:1] in (["-m"], ["-c"]):
        run, words = _run_module if words[0] == "-m" else _run_code, words[1:]
    elif words and words[0].startswith("-"):
        sys.exit(f"backlight: run has no option {words[0]}; the program's own come after its name")
    else:
        run = _run_script
    if not words:
        sys.exit(USAGE)
    sys.argv = list(words)
    compat.install()
    try:
        with _shown_profile() if profiled else nullcontext():
            run(words[0])
    except Exception as error:
        trace = _without_launcher(error.__traceback__)
        sys.excepthook(type(error), error.with_traceback(trace), trace)
        sys.exit(1)
