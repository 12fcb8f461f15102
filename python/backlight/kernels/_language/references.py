"""What can be read and assigned: a variable, an element of an array, or some part of either."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from .._ir import TRUE, Reg, constant, select
from .._types import Type, matrix, name_of, quaternion, vector
from .._value import Value, member_span
from .arrays import ZERO, as_index, checked
from .elements import Element, Picks
from .errors import WarpCodegenError, WarpCodegenTypeError, WarpCodegenValueError
from .objects import conform, describe, family_of, known_integer
from .program import program

SHAPED = ("vector", "matrix", "quaternion", "transform")


class Scope(Protocol):
    variables: dict[str, Any]


def _options(picks: Picks) -> Iterator[tuple[Reg, int]]:
    for shift in picks.shifts:
        yield (picks.shift.eq(shift) if len(picks.shifts) > 1 else TRUE) & picks.valid, shift


class Temporary:
    """A Value that has no name."""

    def __init__(self, value: Value) -> None:
        self._value = value

    def current(self) -> Value:
        return self._value

    def read(self, picks: Picks) -> list[Reg]:
        regs = self.current().regs
        found = [constant(regs[k].kind, 0) for k in picks.scalars]
        for chosen, shift in _options(picks):
            found = [
                select(chosen, regs[k + shift], other) for k, other in zip(picks.scalars, found, strict=True)
            ]
        return found

    def write(self, picks: Picks, regs: Sequence[Reg]) -> None:
        raise WarpCodegenError("Only variables, elements of arrays and their parts can be assigned")


class Variable(Temporary):
    """Assigning a part makes a new Value, so the gradient is right however often that is done."""

    def __init__(self, scope: Scope, name: str) -> None:
        self.scope, self.name = scope, name

    def current(self) -> Value:
        value: Value = self.scope.variables[self.name]
        return value

    def write(self, picks: Picks, regs: Sequence[Reg]) -> None:
        old = self.current()
        new = list(old.regs)
        for chosen, shift in _options(picks):
            for k, reg in zip(picks.scalars, regs, strict=True):
                new[k + shift] = select(chosen, reg, new[k + shift])
        self.scope.variables[self.name] = Value(old.type, new)


@dataclass(slots=True)
class Reference:
    holder: Temporary | Element
    type: Type
    picks: Picks
    is_slice: bool = False

    @staticmethod
    def to(holder: Temporary | Element, type_: Type) -> "Reference":
        return Reference(holder, type_, Picks(range(len(type_._layout_.kinds))))

    def read(self) -> Value:
        return Value(self.type, self.holder.read(self.picks))

    def write(self, held: Any) -> None:
        if isinstance(self.holder, Element):
            program().scatters.update(self.holder.through)
        self.holder.write(self.picks, self.conform(held).regs)

    def conform(self, held: Any) -> Value:
        if not self.is_slice:
            return conform(held, self.type, "What is assigned here")
        if isinstance(held, Value) and held.type is self.type._wp_scalar_type_:
            return Value(self.type, held.regs * len(self.picks.scalars))
        if not isinstance(held, Value) or held.type is not self.type:
            raise WarpCodegenValueError(f"This slice takes a {name_of(self.type)}, not {describe(held)}")
        return held

    def part(self, type_: Type, among: slice) -> "Reference":
        return Reference(self.holder, type_, self.picks._replace(scalars=self.picks.scalars[among]))

    def attribute(self, name: str) -> "Reference | None":
        type_, family = self.type, self.type._family_
        if name in getattr(type_, "_members_", ()):
            return self.part(type_._members_[name], member_span(type_, name))
        if family in ("vector", "quaternion") and name in list("xyzw")[: type_._shape_[0]]:
            k = "xyzw".index(name)
            return self.part(type_._wp_scalar_type_, slice(k, k + 1))
        if family == "transform" and name == "p":
            return self.part(vector(3, type_._wp_scalar_type_), slice(0, 3))
        if family == "transform" and name == "q":
            return self.part(quaternion(type_._wp_scalar_type_), slice(3, 7))
        return None

    def item(self, keys: Sequence[Any], name: str) -> "Reference":
        """A component, a row or a slice. An index may be known only at run time."""
        if self.type._family_ not in SHAPED or len(keys) > len(self.type._shape_):
            raise WarpCodegenTypeError(
                f"{name}, of type {name_of(self.type)}, cannot take {len(keys)} indices"
            )
        shape, picks = self.type._shape_, self.picks
        kept, steps = [], [*shape[1:], 1]
        entries: list[Sequence[int]] = []
        for extent, step, key in zip(shape, steps, [*keys, slice(None)], strict=False):
            if isinstance(key, slice):
                entries.append([k * step for k in range(extent)[known_slice(key)]])
                kept.append(len(entries[-1]))
                continue
            index, inside = checked(as_index(key), ZERO + extent, name)
            if index.number is not None and inside.number:
                entries.append([int(index.number) * step])
                continue
            entries.append([0])
            shifts = sorted({shift + k * step for shift in picks.shifts for k in range(extent)})
            picks = Picks(picks.scalars, picks.shift + index * step, shifts, picks.valid & inside)
        if len(picks.shifts) > len(self.picks.shifts) and self.is_slice:
            return Reference.to(Temporary(self.read()), self.type).item(keys, name)
        scalars = [picks.scalars[sum(parts)] for parts in itertools.product(*entries)]
        is_slice = any(isinstance(key, slice) for key in keys)
        return Reference(self.holder, _shaped(kept, self.type), picks._replace(scalars=scalars), is_slice)


def known_slice(key: slice) -> slice:
    parts = (key.start, key.stop, key.step)
    return slice(*[part and known_integer(part, "A bound of this slice") for part in parts])


def _shaped(shape: Sequence[int], like: Type) -> Type:
    dtype = like._wp_scalar_type_
    return (
        dtype
        if not shape
        else vector(shape[0], dtype)
        if len(shape) == 1
        else matrix((shape[0], shape[1]), dtype)
    )


def refer(held: Any) -> Any:
    """A Value as a reference, so that its parts can be named."""
    return Reference.to(Temporary(held), held.type) if family_of(held) else held
