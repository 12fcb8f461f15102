"""The state of a fit between two steps. It says nothing of the ranks, so any number can resume it.

Format 1, which every later version must go on reading, is this in an archive (see _archive.py):

    {"format": 1, "steps": how many are done, "state": the script's own dict,
     "optimizers": [{"start": LAYOUT, "types": {key: class name}, "saved": its state_dict()}]}

LAYOUT is the optimiser before step 0: {"the update rule": "Adam", "parameter 'key'": "TensorXf (4, 4, 3)"}.
A script that resumes must start alike, whatever it has since resized, added or removed.
"""

import copy
import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .. import jit as dr
from ..jit.opt import Optimizer
from . import _archive, _group
from ._classes import class_named
from ._lockstep import layout

FORMAT = 1

_READING = "reading the checkpoint"

_used: set[Path] = set()


def _restored(optimizer: Optimizer, stored: dict[str, Any]) -> Optimizer:
    own = layout(optimizer)
    for name in {**stored["start"], **own}:
        theirs, ours = stored["start"].get(name, "none"), own.get(name, "none")
        if theirs != ours:
            raise ValueError(f"its fit began with {theirs} as {name}, and this one begins with {ours}")
    result, classes = copy.copy(optimizer), [each.cls for each in optimizer._parameters.values()]
    result._parameters = {}
    for key, saved in stored["saved"]["parameters"].items():
        result._hold(key, dr.zeros(class_named(stored["types"][key], classes), tuple(saved["shape"])))
    result.load_state_dict(stored["saved"])
    return result


class Checkpoint:
    """All ranks call its methods. Rank 0 writes."""

    def __init__(self, path: Path, optimizers: Sequence[Optimizer], state: dict[str, Any]) -> None:
        self.path, self.optimizers, self.state = path.resolve(), optimizers, state
        self._starts = [layout(optimizer) for optimizer in optimizers]

    def _contents(self, steps: int) -> dict[str, Any]:
        optimizers = [
            {
                "start": start,
                "types": {key: parameter.cls.__name__ for key, parameter in optimizer._parameters.items()},
                "saved": optimizer.state_dict(),
            }
            for optimizer, start in zip(self.optimizers, self._starts, strict=True)
        ]
        return {"format": FORMAT, "steps": steps, "state": self.state, "optimizers": optimizers}

    def save(self, steps: int) -> None:
        """No rank goes on until it is on the disk."""

        def write() -> None:
            if _group.rank() == 0:
                _archive.write(self.path, self._contents(steps))

        _group.together("writing the checkpoint", write)
        if steps:
            _used.add(self.path)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except KeyError as error:
            raise ValueError(f"cannot resume from {self.path}: it lacks {error}") from error
        except (AttributeError, TypeError, ValueError) as error:
            raise ValueError(f"cannot resume from {self.path}: {error}") from error

    def _steps_on_disk(self) -> int:
        """-1 if this rank sees no file."""
        if not self.path.exists():
            return -1
        with self._explained():
            if self.path in _used:  # The second stage of a fit would skip as many steps as the first took.
                raise ValueError("an earlier loop of this process used it, and each needs a file of its own")
            contents = _archive.read(self.path, with_bytes=False)
            if contents["format"] != FORMAT:
                raise ValueError(
                    f"it has format {contents['format']!r}, and this version reads format {FORMAT}"
                )
            if type(contents["steps"]) is not int or contents["steps"] < 0:
                raise ValueError(f"{contents['steps']!r} is no number of steps")
            return contents["steps"]

    def _load(self, data: bytes, count: int) -> int:
        """Changes nothing unless all of it loads."""
        with self._explained():
            contents = _archive.read(io.BytesIO(data))
            steps, stored, state = int(contents["steps"]), contents["optimizers"], dict(contents["state"])
            if steps >= max(count, 1):
                raise ValueError(f"it is at step {steps}, and the loop ends before step {count}")
            if steps == 0:
                return 0
            if len(stored) != len(self.optimizers):
                raise ValueError(f"it has {len(stored)} optimisers, not {len(self.optimizers)}")
            restored = list(map(_restored, self.optimizers, stored))
        for optimizer, result in zip(self.optimizers, restored, strict=True):
            vars(optimizer).update(vars(result))
        self.state.clear()
        self.state.update(state)
        _used.add(self.path)
        return steps

    def resume(self, count: int) -> int:
        """Gives how many steps are done. Machines may have swapped ranks, so any rank's file counts."""
        found = _group.gather(_READING, _group.together(_READING, self._steps_on_disk))
        if max(found) < 0:
            return 0
        source = found.index(max(found))
        data = _group.together(_READING, lambda: self.path.read_bytes() if _group.rank() == source else b"")
        return self._load(_group.send_to_all(_READING, data, source), count)
