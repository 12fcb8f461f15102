"""Branches and loops."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from .builder import Region, current
from .registers import Reg, defining, fresh, listed


def join(condition: Reg, then: Region, a: Sequence[Reg], otherwise: Region, b: Sequence[Reg]) -> list[Reg]:
    """Writes an `if` of two finished regions, and gives `a` or `b`. What both share stays as it is."""
    builder, results, differing = current(), list(a), []
    for k, (x, y) in enumerate(zip(a, b, strict=True)):
        if (x.text, y.text) == ("true", "false"):
            results[k] = condition
        elif (x.text, y.text) == ("false", "true"):
            results[k] = ~condition
        elif x.text != y.text:
            differing.append(k)
    for k, reg in zip(differing, fresh([a[k].kind for k in differing]), strict=True):
        reg.is_natural = a[k].is_natural and b[k].is_natural
        results[k] = reg
    if then or otherwise or differing:
        builder.lines.append(
            f"{defining([results[k] for k in differing])}if {condition.text}{builder.place} {{"
        )
        builder.lines += [*then, f"yield {listed([a[k] for k in differing])}", "} else {"]
        builder.lines += [*otherwise, f"yield {listed([b[k] for k in differing])}", "}"]
    return results


def branch(
    condition: Reg, then: Callable[[], Sequence[Reg]], otherwise: Callable[[], Sequence[Reg]]
) -> list[Reg]:
    if condition.number is not None:
        return list(then() if condition.number else otherwise())
    with current().region() as first:
        a = then()
    with current().region() as second:
        b = otherwise()
    return join(condition, first, a, second, b)


@contextmanager
def when(condition: Reg) -> Iterator[None]:
    """An `if` for its effects alone."""
    with current().region() as lines:
        yield
    if condition.number is None:
        join(condition, lines, (), [], ())
    elif condition.number:
        current().lines += lines


def close_loop(
    parameters: Sequence[Reg], first: Sequence[Reg], body: Region, again: Reg, following: Sequence[Reg]
) -> list[Reg]:
    """Writes a loop of a finished region, and gives the last of the values `following`."""
    builder, results = current(), fresh([reg.kind for reg in parameters])
    starts = ", ".join(f"{p.text}: {p.kind.ir} = {v.text}" for p, v in zip(parameters, first, strict=True))
    builder.lines.append(f"{defining(results)}loop ({starts}){builder.place} {{")
    builder.lines += [*body, f"yield {listed([again, *following])}", "}"]
    return results


def loop(first: Sequence[Reg], trip: Callable[..., tuple[Reg, Sequence[Reg]]]) -> list[Reg]:
    """Runs `trip(*values) -> (again, next values)` at least once, and gives the last values."""
    parameters = fresh([reg.kind for reg in first])
    with current().region() as body:
        again, following = trip(*parameters)
    return close_loop(parameters, first, body, again, following)
