"""Reconstruction filters."""

from collections.abc import Mapping
from math import ceil
from typing import Any

from .._calls import call
from .._objects import Object


class ReconstructionFilter(Object):
    """The weight of a sample in a pixel, along one axis. A subclass has `eval`, and a property `radius`."""

    _kind = "filter"

    def eval(self, x: Any, active: Any = True) -> Any:
        if self._is_plugin():
            raise NotImplementedError(f"{type(self).__name__} must define eval()")
        return call("filter.eval", x, on=self, active=active).float()

    def eval_discretized(self, x: Any, active: Any = True) -> Any:
        """The same, since no table is kept."""
        return self.eval(x, active)

    def radius(self) -> float:
        return float(self._numbers("radius")[0])

    def border_size(self) -> int:
        """How many pixels beyond its own a sample reaches."""
        return ceil(self.radius() - 0.5)

    def is_box_filter(self) -> bool:
        return self.class_name() == "box"

    def _weights(self, x: Any) -> Any:
        """As an array like `x`, also in a scalar variant."""
        return type(x)(call("filter.eval", x, on=self, arrays=True).float())

    def _traced(self) -> Mapping[str, Any]:
        return {"eval": lambda arguments: [self.eval(arguments.float(), True)]}
