"""The calls of include/backlight/array_call.h and extend.h."""

from collections.abc import Sequence
from os import PathLike
from typing import Any, TypeVar

from .arrays import Flat

_T = TypeVar("_T", bound=Flat)

def call(
    name: str,
    args: Sequence[Flat | float],
    mask: Flat | None,
    classes: tuple[type[Flat], ...],
    handle: Any = None,
    scene: Any = None,
    parts: str | None = None,
    published: str | None = None,
    in_picture: bool = False,
    variant: str | None = None,
    wavelengths: bool = False,
    /,
) -> list[Any]:
    """Each result gets the one of `classes` that has its type."""

def publish(handle: Any, /) -> int: ...
def focus_begin(scene: Any, /) -> int: ...
def focus_end(outer: int, /) -> None: ...
def published(kind: str, wanted: int, /) -> dict[int, Any]:
    """Handles by id: all, or unless `wanted` is 0 just that one."""

def of_objects(ids: _T, kind: str, what: str, /) -> _T: ...
def trace_begin(tracer: Any, method: str, /) -> None: ...
def trace_argument(tracer: Any, cls: type[_T], /) -> _T: ...
def trace_wavelength(tracer: Any, cls: type[_T], /) -> _T: ...
def trace_end(tracer: Any, results: Sequence[Flat], /) -> None: ...
def load_plugin(path: str | PathLike[str], /) -> str: ...
def c_load(path: str | PathLike[str], /) -> tuple[Any, list[str]]:
    """The file, and the names of its functions in their order."""

def c_call(
    file: Any, function: int, args: Sequence[Flat], classes: tuple[type[Flat], ...], /
) -> list[Any]: ...
