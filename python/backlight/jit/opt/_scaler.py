"""Scaling a loss, so that gradients which pass through halves neither vanish nor overflow."""

from typing import Any

from ... import jit
from .. import _tree
from .._base import ArrayBase
from ._optimizer import Optimizer, factor


class GradScaler:
    """Use `backward(scaler.scale(loss))` and `scaler.step(optimizer)`.

    A step whose gradients overflowed is skipped, and the scale is multiplied by `backoff_factor`. After
    `growth_interval` good steps in a row it is multiplied by `growth_factor`. `debug` prints each change.
    """

    def __init__(
        self,
        init_scale: float = 2.0**16,
        growth_factor: float = 2.0,
        backoff_factor: float = 0.5,
        growth_interval: int = 2000,
        debug: bool = False,
    ) -> None:
        if not (init_scale > 0 and growth_factor >= 1 and 0 < backoff_factor < 1):
            raise ValueError(
                "a GradScaler needs init_scale > 0, growth_factor >= 1 and 0 < backoff_factor < 1"
            )
        self.scale_factor = init_scale
        self.growth_factor, self.backoff_factor = growth_factor, backoff_factor
        self.growth_interval, self.debug = growth_interval, debug
        self._good_steps = 0

    def scale(self, arg: ArrayBase, /) -> Any:
        return _tree.map_leaves(lambda leaf: leaf * factor(leaf, self.scale_factor), arg)

    def unscale(self, arg: ArrayBase, /) -> Any:
        return _tree.map_leaves(lambda leaf: leaf * factor(leaf, 1 / self.scale_factor), arg)

    def step(self, optimizer: Optimizer, **options: Any) -> None:
        gradients = _tree.leaves(jit.grad([each.value for each in optimizer._parameters.values()]))
        jit.schedule(gradients)
        finite = all(jit.all(jit.isfinite(gradient)) for gradient in gradients)
        optimizer.step(grad_scale=1 / self.scale_factor, active=finite, **options)
        self._good_steps = self._good_steps + 1 if finite else 0
        if not finite or self._good_steps >= self.growth_interval:
            self.scale_factor *= self.growth_factor if finite else self.backoff_factor
            self._good_steps = 0
            if self.debug:
                print(f"GradScaler: the scale is now {self.scale_factor}")
