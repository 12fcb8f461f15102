"""Branches on which each lane takes its own side."""

from collections.abc import Callable, Sequence
from typing import Any

from . import _state
from ._arms import Arms
from ._base import Flat, Tensor
from ._enums import JitFlag
from ._merge import Merger, Snapshot
from ._variables import Values, Variables, name_all

__all__ = ["if_stmt"]

_Snapshots = dict[str, Snapshot]


def _snapshots(variables: dict[str, Any]) -> _Snapshots:
    return {name: Snapshot(value) for name, value in variables.items()}


class BranchRun:
    """One execution of `with BranchRun(...) as run:`, around `if run.first():` and `if run.second():`.

    The arms work on the user's own objects, which are put back as they were in between.
    """

    _arms: Arms | None = None

    def __init__(
        self,
        cond: Any,
        variables: Variables,
        *,
        label: str | None = None,
        mode: _state.Mode = None,
        strict: bool = True,
    ) -> None:
        _state.check_mode(mode)
        if mode == "scalar" or not _state.is_traced(cond):
            self._taken = bool(cond)
            return
        mask = _state.lanes_of(cond)
        if len(mask) == 0:
            raise RuntimeError("the condition 'cond' cannot be empty")
        self._variables, self._label = variables, label
        self._width, self._strict = len(mask), strict
        self._shapes = [cond.shape] if isinstance(cond, Tensor) else []
        self._before = _snapshots(variables.read())
        self._outcomes: list[tuple[_Snapshots, _Snapshots]] = []
        symbolic = _state.is_symbolic(mode, JitFlag.SymbolicConditionals, "branch")
        self._arms = Arms([mask, ~mask], symbolic, exhaustive=True)

    def __enter__(self) -> "BranchRun":
        return self

    def first(self) -> bool:
        if self._arms is None:
            return self._taken
        self._arms.begin(0)
        return True

    def second(self) -> bool:
        if self._arms is None:
            return not self._taken
        self._end_arm(self._arms)
        self._arms.begin(1)
        return True

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if self._arms is None:
            return
        finished = False
        try:
            if error is None:
                self._end_arm(self._arms)
                self._join(self._arms)
                finished = True
        finally:
            if not finished:
                self._rewind()
            self._arms.close(finished)
        if error is not None:
            _state.blame("branch", self._label, error)

    def _rewind(self) -> None:
        self._variables.write({name: snapshot.restore() for name, snapshot in self._before.items()})

    def _end_arm(self, arms: Arms) -> None:
        """Notes what the objects from before hold now, and what the variables do, which may name others."""
        objects = {name: Snapshot(snapshot.node) for name, snapshot in self._before.items()}
        variables = {
            name: objects[name] if name in objects and objects[name].node is value else Snapshot(value)
            for name, value in self._variables.read().items()
        }
        self._outcomes.append((objects, variables))
        arms.end(self._new_values([*objects.values(), *variables.values()]))
        self._rewind()

    def _new_values(self, trees: list[Snapshot]) -> list[Flat]:
        """What the arm has computed. Scatters reach their targets by themselves."""
        old = [flat for tree in self._before.values() for flat in tree.flats()]
        known = {_state.identity(flat.node) for flat in old if flat.scattered}
        known |= {_state.identity(flat.value) for flat in old}
        flats = {id(flat): flat for tree in trees for flat in tree.flats()}.values()
        return [flat.value for flat in flats if _state.identity(flat.value) not in known]

    def _join(self, arms: Arms) -> None:
        (objects, variables), (other_objects, other_variables) = self._outcomes
        merger = Merger(self._width, self._strict, self._shapes, list(self._before.values()))
        results = {
            name: merger.merge(name, (snapshot, other_variables[name]))
            for name, snapshot in variables.items()
            if name in other_variables
        }
        for name, snapshot in objects.items():
            merger.merge(name, (snapshot, other_objects[name]))
        merger.finish(arms)
        self._variables.write(results)


def if_stmt(
    args: Sequence[Any],
    cond: Any,
    true_fn: Callable[..., Any],
    false_fn: Callable[..., Any],
    arg_labels: Sequence[str] = (),
    rv_labels: Sequence[str] = (),
    label: str | None = None,
    mode: _state.Mode = None,
    strict: bool = True,
) -> Any:
    """`true_fn(*args)` in the lanes where `cond` holds, and `false_fn(*args)` in the others.

    A plain condition calls one of them. An array calls both, and their scatters and their changes to `args`
    happen only in their own lanes. The results must agree in type and shape, and if `strict` in their plain
    Python values. The labels name things in errors; for `mode`, see `while_loop`.
    """

    def named(result: Any) -> dict[str, Any]:
        return name_all(result, rv_labels, "") if rv_labels else {"result": result}

    held = Values(name_all(args, arg_labels, "arg"))
    with BranchRun(cond, held, label=label, mode=mode, strict=strict) as run:
        if run.first():
            held.values = named(true_fn(*args))
        if run.second():
            held.values = named(false_fn(*args))
    return tuple(held.values.values()) if rv_labels else held.values["result"]
