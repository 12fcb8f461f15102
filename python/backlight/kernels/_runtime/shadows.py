"""The memory that holds an argument's derivatives during a launch. It must be laid out as the argument is."""

from collections.abc import Sequence
from typing import Any

from .array import array
from .base import Array
from .copying import plain, write_array


class Shadows:
    """`given` has an adjoint for each argument, or is empty. None means the array's own `grad`."""

    def __init__(self, given: Sequence[Any]) -> None:
        self._given = given
        self._stand_ins: dict[array, array] = {}
        self._scratch: dict[array, array] = {}

    def find(self, memory: Any, is_seed: bool) -> array | None:
        """A seed is the adjoint of an array that an adjoint launch only writes, and would use up."""
        primal = memory.array
        if primal is None or not memory.size:
            return None
        shadow = self._given_for(memory.path) or primal.grad
        if shadow is None:
            return None
        primal._check_gradient(shadow, ("dtype", "shape"))
        is_own = primal.requires_grad and shadow.ptr == primal.grad.ptr
        if is_seed and not memory.is_adjoint and (primal.retain_grad or not is_own):
            return _laid_like(primal, shadow)
        if not shadow._data.flags.writeable:
            raise ValueError(f"the adjoint of {primal!r} is read-only")
        return shadow if shadow.strides == primal.strides else self._stand_in(primal, shadow)

    def scratch(self, memory: Any) -> array | None:
        """Zeros for an array with no gradient, so that a thread may read back what it has stored."""
        primal = memory.array
        if not memory.size or primal is None or memory.is_adjoint:
            return None
        if not any(kind.is_float for kind in primal.dtype._layout_.kinds):
            return None
        return self._scratch.setdefault(primal, primal._zeros_alike())

    def _given_for(self, path: tuple[Any, ...]) -> array | None:
        found = self._given[path[0]] if self._given else None
        for name in path[1:]:
            found = getattr(found, name, None)
        if found is not None and not isinstance(found, Array):
            raise TypeError(f"the adjoint of an array must be an array, not {type(found).__name__}")
        return plain(found) if found else None

    def _stand_in(self, primal: array, shadow: array) -> array:
        if 0 in primal.strides + shadow.strides:  # several entries would be one
            primal._check_gradient(shadow)
        return self._stand_ins.setdefault(shadow, _laid_like(primal, shadow))

    def write_back(self) -> None:
        for shadow, stand_in in self._stand_ins.items():
            write_array(shadow, stand_in)


def _laid_like(model: array, values: array) -> array:
    made = model._zeros_alike()
    write_array(made, values)
    return made
