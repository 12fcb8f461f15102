"""Where the time goes: `backlight.profile`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from . import _native


class StageTime(NamedTuple):
    """One stage of one kernel. Its time is on the wall clock, and is in no other row."""

    kernel: str
    stage: str
    runs: int
    elements: int
    seconds: float


class Compile(NamedTuple):
    kernel: str
    reason: str
    seconds: float


@dataclass(repr=False)
class Profile:
    """It is filled in when its block ends, and prints as tables."""

    seconds: float = 0.0
    stages: list[StageTime] = field(default_factory=list)
    """The longest first."""
    compiles: list[Compile] = field(default_factory=list)
    _text: str = "This profile is still being taken."

    def __repr__(self) -> str:
        return self._text


@contextmanager
def profile() -> Iterator[Profile]:
    """Times what all threads run within the block. Lazy work counts where it is evaluated.

    with backlight.profile() as taken:
        image = mi.render(scene)
    print(taken)
    """
    taken = Profile()
    _native.profile_start()
    try:
        yield taken
    finally:
        taken.seconds, stages, compiles, text = _native.profile_stop()
        taken.stages = list(map(StageTime._make, stages))
        taken.compiles = list(map(Compile._make, compiles))
        taken._text = text.rstrip("\n")
