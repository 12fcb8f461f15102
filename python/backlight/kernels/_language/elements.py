"""An element of an array, once its indices are checked: where it lies, and the accesses to it."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from .. import _ir
from .._ir import HANDLE, I32, TRUE, Kind, Reg, branch, constant, when
from .._types import Type
from .errors import UnsupportedError
from .program import program


class Spot(NamedTuple):
    memory: Reg
    position: Reg  # in units of the element's alignment
    mask: Reg
    twin: Reg | None = None  # memory that is written alike
    stray: int | None = None  # the memory's flat argument, if other threads might have the same position


class Picks(NamedTuple):
    """Some of a value's scalars, moved along by `shift` of them if `valid`."""

    scalars: Sequence[int]
    shift: Reg = constant(I32, 0)
    shifts: Sequence[int] = (0,)  # those that can occur
    valid: Reg = TRUE


class _Run(NamedTuple):
    """Neighbours of one kind, which one access moves."""

    kind: Kind
    offset: int
    among: slice  # the picks


def smallest_scalar(dtype: Type) -> int:
    return int(min((kind.size for kind in dtype._layout_.kinds), default=1))


class Element:
    """It lies at no more than one of its spots. All but the first are rare, and stand behind a branch."""

    def __init__(
        self, type_: Type, spots: Sequence[Spot], through: Sequence[int] = (), is_fixed: bool = False
    ) -> None:
        self.type, self.spots, self.is_fixed = type_, spots, is_fixed
        self.through = through  # the flat arguments that are its indices

    def read(self, picks: Picks) -> list[Reg]:
        def load(memory: Reg, index: Reg, mask: Reg, run: _Run) -> list[Reg]:
            return _ir.load(memory, index, [run.kind] * (run.among.stop - run.among.start), mask)

        return self._fetch(picks, load)

    def write(self, picks: Picks, regs: Sequence[Reg]) -> None:
        self._send(picks, regs, _ir.store)
        if any(reg.kind.is_float for reg in regs):
            for spot in self.spots:
                self._note_stray(spot, picks)

    def add(self, picks: Picks, regs: Sequence[Reg]) -> None:
        self._send(picks, regs, _ir.accumulate)

    def fetch_add(self, picks: Picks, regs: Sequence[Reg]) -> list[Reg]:
        def exchange(memory: Reg, index: Reg, mask: Reg, run: _Run) -> list[Reg]:
            return [_ir.fetch_add(memory, index + k, reg, mask) for k, reg in enumerate(regs[run.among])]

        self._will_change()
        program().shows_order = True
        program().fetches_floats |= regs[0].kind.is_float
        if twins := [
            Spot(spot.twin, spot.position, spot.mask) for spot in self.spots if spot.twin is not None
        ]:
            Element(self.type, twins).add(picks, regs)
        return self._fetch(picks, exchange)

    def exchange(self, picks: Picks, swap: Callable[[Reg, Reg, Reg, int], Reg]) -> list[Reg]:
        """`swap(memory, index, mask, k)` changes pick k atomically, and gives what was there."""

        def each(memory: Reg, index: Reg, mask: Reg, run: _Run) -> list[Reg]:
            first, end = run.among.start, run.among.stop
            return [swap(memory, index + (k - first), mask, k) for k in range(first, end)]

        self._will_change()
        return self._fetch(picks, each)

    def _note_stray(self, spot: Spot, picks: Picks) -> None:
        if spot.stray is None:
            return
        program().strays.add(spot.stray)
        if program().variant.counts_stores:
            counts = program().extra("counts", spot.stray)
            for run, index in self._runs(spot, picks):
                ones = [constant(I32, 1)] * (run.among.stop - run.among.start)
                if run.kind.is_float:
                    first = index * (run.kind.size // smallest_scalar(self.type))
                    _ir.accumulate(counts, first, ones, spot.mask & picks.valid)

    def _will_change(self) -> None:
        if self.is_fixed:
            raise UnsupportedError("A kernel cannot change this array unless it is one of its arguments")
        p = program()
        for spot in self.spots:
            p.changes.setdefault(spot.memory.text, set()).add(p.place)

    def _fetch(self, picks: Picks, access: Callable[[Reg, Reg, Reg, _Run], list[Reg]]) -> list[Reg]:
        def at(spot: Spot) -> list[Reg]:
            mask = spot.mask & picks.valid
            return [
                reg for run, index in self._runs(spot, picks) for reg in access(spot.memory, index, mask, run)
            ]

        def instead(spot: Spot, others: list[Reg]) -> list[Reg]:
            return branch(spot.mask, lambda: at(spot), lambda: others)

        regs = at(self.spots[0])
        for spot in self.spots[1:]:
            regs = instead(spot, regs)
        return regs

    def _send(
        self, picks: Picks, regs: Sequence[Reg], access: Callable[[Reg, Reg, Sequence[Reg], Reg], None]
    ) -> None:
        self._will_change()
        for k, spot in enumerate(self.spots):
            mask = spot.mask & picks.valid
            with when(spot.mask if k else TRUE):
                for run, index in self._runs(spot, picks):
                    access(spot.memory, index, regs[run.among], mask)
                    if spot.twin is not None:
                        access(spot.twin, index, regs[run.among], mask)

    def _runs(self, spot: Spot, picks: Picks) -> Iterator[tuple[_Run, Reg]]:
        kinds, offsets, _, alignment = self.type._layout_
        runs: list[_Run] = []
        for k, scalar in enumerate(picks.scalars):
            kind, offset = kinds[scalar], offsets[scalar]
            if kind is HANDLE:
                raise UnsupportedError("Backlight does not support arrays inside the structs of an array")
            last = runs[-1] if runs else None
            if last and last.kind is kind and offset == last.offset + (k - last.among.start) * kind.size:
                runs[-1] = last._replace(among=slice(last.among.start, k + 1))
            else:
                runs.append(_Run(kind, offset, slice(k, k + 1)))
        for run in runs:
            yield (
                run,
                spot.position * (alignment // run.kind.size) + picks.shift + run.offset // run.kind.size,
            )
