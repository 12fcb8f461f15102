"""The built-ins that belong to the language itself: coordinates, ranges, choices and searches."""

from dataclasses import dataclass
from typing import Any

from .._builtins import BUILTINS, Mismatch, builtin, of_family
from .._ir import FALSE, U32, Reg, branch, loop, select
from .._value import Value, literal, scalar
from .arrays import ZERO, Array, as_index
from .objects import choose, conform, describe, family_of, truth
from .program import program
from .references import SHAPED

ARRAY = of_family("array")


@builtin()
def tid() -> Value | tuple[Value, ...]:
    """Axes that the launch lacks are zero."""
    p = program()
    axes = [*reversed(p.coordinates[: p.variant.dimensions]), ZERO, ZERO, ZERO]
    if p.tid_count > 4:
        raise Mismatch("a launch has at most 4 dimensions")
    return tuple(map(scalar, axes[: p.tid_count])) if p.tid_count else scalar(axes[0])


@builtin()
def block_dim() -> Value:
    return literal(1)


@dataclass(frozen=True, eq=False)
class Range:
    start: Reg
    stop: Reg
    step: Reg

    def known(self) -> range | None:
        start, stop, step = self.start.number, self.stop.number, self.step.number
        return None if start is None or stop is None or not step else range(int(start), int(stop), int(step))

    def contains(self, index: Reg) -> Reg:
        """With a step of zero it is empty."""
        if self.step.number:
            return index < self.stop if self.step.number > 0 else index > self.stop
        return select(self.step > 0, index < self.stop, (self.step < 0) & (index > self.stop))

    def has_more(self, index: Reg, following: Reg) -> Reg:
        if self.step.number in (1, -1):
            return self.contains(following)
        # By the distance that is left, since the following index may have overflowed.
        forward = self.step > 0
        left = select(forward, self.stop - index, index - self.stop)
        return select(forward, self.step, -self.step).cast(U32) < left.cast(U32)

    def annotate(self, index: Reg) -> None:
        """Says what is known of the counter, which spares checks."""
        if (self.step.number or 0) > 0 and self.start.is_natural:
            index.is_natural = True
            index.below = self.stop.text if self.start.number is not None else ""


@builtin(name="range")
def range_(*bounds: Value) -> Range:
    if not 1 <= len(bounds) <= 3:
        raise Mismatch("it takes 1 to 3 integers")
    regs = [ZERO] * (len(bounds) == 1) + [as_index(bound) for bound in bounds]
    return Range(regs[0], regs[1], regs[2] if len(regs) == 3 else ZERO + 1)


@builtin(lambda over: isinstance(over, Range), name="reversed")
def reversed_(over: Range) -> Range:
    sign = select(over.step > 0, ZERO + 1, -1)
    last = over.start + (over.stop - over.start - sign) / over.step * over.step
    return Range(select(over.contains(over.start), last, over.start - sign), over.start - sign, -over.step)


@builtin(name="len")
def length(a: Any) -> Value:
    if family_of(a) == "array":
        return scalar(Array.of(a).axes[0].length)
    if family_of(a) not in SHAPED and not isinstance(a, tuple):
        raise Mismatch(f"{describe(a)} has no length")
    return literal(len(a) if isinstance(a, tuple) else a.type._shape_[0])


@builtin(of_family("scalar", "array"))
def unot(a: Value) -> Value:
    return scalar(~truth(a))


@builtin()
def where(cond: Value, value_if_true: Any, value_if_false: Any) -> Any:
    return choose(truth(cond), value_if_true, value_if_false)


@builtin(name="select")
def select_(cond: Value, value_if_false: Any, value_if_true: Any) -> Any:
    return where(cond, value_if_true, value_if_false)


@builtin(ARRAY)
def lower_bound(arr: Value, value: Value) -> Value:
    return lower_bound_within(arr, literal(0), length(arr), value)


@builtin(ARRAY, name="lower_bound")
def lower_bound_within(arr: Value, arr_begin: Value, arr_end: Value, value: Value) -> Value:
    """The first index whose element is not less than the value; or, if there is none, the last."""
    array = Array.of(arr)
    wanted = conform(value, array.dtype, "The value sought").reg

    def halve(low: Reg, high: Reg) -> tuple[Reg, list[Reg]]:
        middle = low + ((high - low) >> 1)
        is_open = low < high
        (beyond,) = branch(is_open, lambda: [array.read(scalar(middle)).reg < wanted], lambda: [FALSE])
        low, high = select(beyond, middle + 1, low), select(beyond, high, middle)
        return low < high, [low, high]

    return scalar(loop([as_index(arr_begin), as_index(arr_end) - 1], halve)[0])


BUILTINS["len"].in_python = len
