"""The variants: their names, which one is set, and who wants to know when that changes."""

import re
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import product
from typing import NamedTuple

from .. import _cuda
from ._types import Family, choose, family_of, types

_NAME = re.compile(r"(scalar|llvm|cuda|metal)(_ad)?_(rgb|mono|spectral)(_polarized)?(_double)?")


class Variant(NamedTuple):
    device: str
    ad: str
    colour: str
    polarized: str
    double: str

    def __str__(self) -> str:
        return f"{self.device}{self.ad}_{self.colour}{self.polarized}{self.double}"

    @property
    def obstacle(self) -> str | None:
        """Why it cannot run on the device that it names, if it cannot."""
        if self.device == "cuda":
            return _cuda.why_unavailable()
        return "Backlight does not support Metal" if self.device == "metal" else None

    @property
    def family(self) -> Family:
        backend = "scalar" if self.device == "scalar" else self.usable().device + (".ad" if self.ad else "")
        return family_of(backend, self.colour + self.polarized + self.double)

    def usable(self) -> "Variant":
        """Itself, or else its twin on the CPU."""
        return self._replace(device="llvm") if self.obstacle else self


def parse(name: object) -> Variant | None:
    match = _NAME.fullmatch(name) if isinstance(name, str) else None
    return Variant(*match.groups("")) if match else None


current: Variant | None = None
callbacks: list[Callable[[str | None, str], object]] = []
cached: set[str] = set()
"""The names whose meanings under the current variant the package holds as plain attributes."""
_warned = False


def variants() -> list[str]:
    """The variants that render, on the device that they name. `set_variant` takes the others too."""
    devices = ("scalar", "llvm", "llvm_ad", *(("cuda", "cuda_ad") if _cuda.available() else ()))
    parts = devices, ("_rgb", "_mono", "_spectral"), ("", "_polarized"), ("", "_double")
    return ["".join(each) for each in product(*parts)]


def variant() -> str | None:
    return str(current) if current else None


def enter(chosen: Variant | None) -> None:
    global current
    current = chosen
    choose(chosen.family if chosen else family_of("scalar"))
    members = vars(sys.modules[__package__])
    while cached:
        members.pop(cached.pop(), None)


def _first_usable(names: tuple[str, ...]) -> Variant:
    global _warned
    known = [found for found in map(parse, names) if found]
    if not known:
        raise ImportError(f"Requested an unsupported variant: {list(names)}. Backlight has {variants()}")
    chosen = next((found for found in known if not found.obstacle), known[0])
    if chosen.obstacle and not _warned:
        _warned = True
        message = f"no GPU is available for {chosen}, so {chosen.usable()} is used: {chosen.obstacle}"
        warnings.warn(message, stacklevel=3)
    return chosen.usable()


def set_variant(*names: str) -> None:
    """Chooses the first of these that can run here, or else the first one's twin on the CPU."""
    old, chosen = variant(), _first_usable(names)
    if chosen != current:
        enter(chosen)
        for callback in list(callbacks):
            callback(old, str(chosen))


@contextmanager
def variant_context(*names: str) -> Iterator[None]:
    """Sets a variant for the length of a `with` block."""
    old = current
    set_variant(*names)
    try:
        yield
    finally:
        if old:
            set_variant(str(old))
        else:
            enter(None)


@contextmanager
def with_light(light: str) -> Iterator[None]:
    """The current variant with other colours, for a block. No callback hears of it."""
    if types.light == light:
        yield
        return
    outer = current
    enter(parse(f"{outer.device}{outer.ad}_{light}" if outer else f"scalar_{light}"))
    try:
        yield
    finally:
        enter(outer)


def require_variant() -> None:
    if current is None:
        raise RuntimeError("call set_variant() first, with a name such as llvm_ad_rgb")
