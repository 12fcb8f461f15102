"""From a kernel's definition to its text, and what a launch needs beside that."""

import functools
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from .._ir import I32, Reg, loop
from .._types import Type
from .arguments import declare
from .arrays import ZERO
from .program import Check, Message, Program, Variant

Body = Callable[[dict[str, Any]], None]  # writes one thread, given the parameters


class Translation:
    def __init__(self, text: str, serial: bool) -> None:
        self.text, self.serial = text, serial
        self.native: Any = None  # the runtime's


# So that a kernel which is defined again and again is compiled once.
shared_translation = functools.lru_cache(maxsize=64)(Translation)


class Plan(NamedTuple):
    translation: Translation
    extras: list[tuple[str, int]]
    checks: list[Check]  # an extent that is a parameter is named "#position"
    messages: list[Message]
    scatters: set[int]
    strays: set[int]
    fetches_floats: bool
    shows_order: bool
    serves_in_reverse: bool


def translate(body: Body, types: Mapping[str, Type], variant: Variant, outer: dict[object, Any]) -> Plan:
    with Program(variant, outer) as program:
        forms = iter(variant.forms)
        variables = {name: declare(program, type_, forms) for name, type_ in types.items()}
        program.coordinates[0].is_ramp = True

        def thread() -> None:
            for axis, coordinate in enumerate(program.coordinates):
                coordinate.is_natural, coordinate.axes = True, 1 << axis
            body(variables)

        if variant.as_one_thread:
            _for_each_thread(program, variant.dimensions - 1, thread)
        else:
            thread()
    places = {text.partition(":")[0]: f"#{k}" for k, text in enumerate(program.parameters[4:])}
    checks = [Check(what, places.get(str(extent), extent)) for what, extent in program.checks]
    translation = shared_translation(program.text(), program.takes_turns())
    serves = not program.messages and not program.has_rules
    extras = list(program.extras)
    return Plan(
        translation,
        extras,
        checks,
        program.messages,
        program.scatters,
        program.strays,
        program.fetches_floats,
        program.shows_order,
        serves,
    )


def _for_each_thread(program: Program, axis: int, thread: Callable[[], None]) -> None:
    """Loops over the launch, so that reverse mode undoes threads that depend on each other last to first."""
    if axis < 0:
        return thread()
    extent = program.extra("extent", axis, I32)

    def trip(index: Reg) -> tuple[Reg, list[Reg]]:
        program.coordinates[axis] = index
        _for_each_thread(program, axis - 1, thread)
        following = index + 1
        return following < extent, [following]

    program.loops += 1
    loop([ZERO], trip)
    return None
