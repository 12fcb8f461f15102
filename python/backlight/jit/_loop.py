"""Loops whose lanes each make their own number of trips."""

from collections.abc import Callable, Sequence
from typing import Any

from .. import _native, jit
from . import _masks, _state
from ._base import ArrayBase, Tensor
from ._carried import Carried
from ._enums import JitFlag
from ._trips import Compressed, Masked, Traced, Trips
from ._variables import Values, Variables, name_all

__all__ = ["while_loop"]


class LoopRun:
    """One execution of `with LoopRun(...) as run: while run.test(condition): body`."""

    _trips: Trips | None = None
    _carried: Carried
    _scalar = False
    _checking = False

    def __init__(
        self,
        variables: Variables,
        *,
        label: str | None = None,
        mode: _state.Mode = None,
        strict: bool = True,
        compress: bool | None = None,
        max_iterations: int | None = None,
    ) -> None:
        # The tape of a loop grows as it runs, so `max_iterations` has nothing to bound.
        _state.check_mode(mode)
        self._variables, self._label, self._mode = variables, label, mode
        self._strict, self._compress = strict, compress

    def __enter__(self) -> "LoopRun":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self.abandon()
        if error is not None and not self._scalar and not self._checking:
            _state.blame("loop", self._label, error)

    def abandon(self) -> None:
        """Ends a loop that is under way, and puts its variables back as they were."""
        trips, self._trips = self._trips, None
        if trips is not None:
            trips.close(False)
            self._variables.write(self._carried.restore())

    def test(self, cond: Any) -> bool:
        """Whether to run the body (again)."""
        if self._trips is None and (self._mode == "scalar" or not _state.is_traced(cond)):
            self._scalar = True
            return bool(cond)
        self._scalar, self._checking = False, True
        if self._trips is None:
            self._trips = self._start(cond)
        else:
            self._end_trip(self._trips, cond)
        again = self._begin_trip(self._trips)
        self._checking = False
        return again

    def _start(self, cond: ArrayBase) -> Trips:
        active = _masks.restrict(_state.lanes_of(cond))
        symbolic = _state.is_symbolic(self._mode, JitFlag.SymbolicLoops, "loop")
        variables = self._variables.read()
        self._carried = Carried(variables, self._strict, [cond.shape] if isinstance(cond, Tensor) else [])
        values = [slot.start for slot in self._carried.lanes]
        if len(active) == 0:
            return Masked(active, values)
        if symbolic:
            return Traced(active, self._carried.lanes, self._variables.site)
        compress = jit.flag(JitFlag.CompressLoops) if self._compress is None else self._compress
        return (Compressed if compress else Masked)(active, values)

    def _end_trip(self, trips: Trips, cond: Any) -> None:
        mask = (
            _state.lanes_of(cond)
            if _state.is_traced(cond)
            else _native.literal(type(trips.active), bool(cond))
        )
        self._carried.leave(self._variables.read(), len(trips.active))
        trips.end(self._carried.lanes, mask)

    def _begin_trip(self, trips: Trips) -> bool:
        values = trips.begin()
        if values is not None:
            self._variables.write(self._carried.enter(values))
            return True
        self._variables.write(self._carried.commit(trips.values))
        self._trips = None
        trips.close(True)
        return False


def while_loop(
    state: Sequence[Any],
    cond: Callable[..., Any],
    body: Callable[..., Sequence[Any]],
    labels: Sequence[str] = (),
    label: str | None = None,
    mode: _state.Mode = None,
    strict: bool = True,
    compress: bool | None = None,
    max_iterations: int | None = None,
) -> tuple[Any, ...]:
    """Runs `state = body(*state)` in each lane while `cond(*state)` holds there, and returns the state.

    A plain condition makes a Python loop. An array makes a "symbolic" loop, traced once into a kernel, or by
    `mode` or `JitFlag.SymbolicLoops` an "evaluated" one, with a kernel for each trip. With `compress` that
    drops finished lanes from every array of the state that has the loop's width: keep tables out of it.

    The body must keep the types and shapes of the state, and if `strict` its plain Python values. `labels`
    and `label` name the state and the loop in errors. Gradients need no `max_iterations`.
    """
    held = Values(name_all(state, labels, "arg"), getattr(body, "__code__", type(body)))
    with LoopRun(held, label=label, mode=mode, strict=strict, compress=compress) as run:
        while run.test(cond(*held.values.values())):
            result = body(*held.values.values())
            if not isinstance(result, tuple | list) or len(result) != len(held.values):
                raise TypeError(f"the body must return a tuple of its {len(held.values)} state variables")
            held.values = dict(zip(held.values, result, strict=True))
    return tuple(held.values.values())
