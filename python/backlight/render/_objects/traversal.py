"""What an object's `traverse` method talks to."""

from enum import IntFlag
from typing import TYPE_CHECKING, Any

from . import base

if TYPE_CHECKING:
    from .fields import Field


class ParamFlags(IntFlag):
    Differentiable = 0
    NonDifferentiable = 1
    Discontinuous = 2
    ReadOnly = 4


class TraversalCallback:
    """A subclass overrides `put`, or else `put_object` and one of `put_value` and `put_parameter`."""

    def put(self, name: str, value: Any, flags: int = ParamFlags.Differentiable, cpptype: Any = None) -> None:
        if isinstance(value, base.Object):
            self.put_object(name, value, flags)
        elif type(self).put_parameter is TraversalCallback.put_parameter:
            self.put_value(name, value, flags, cpptype)
        else:
            self.put_parameter(name, value, flags)

    def put_parameter(self, name: str, value: Any, flags: int = ParamFlags.Differentiable) -> None:
        """The old name of `put`."""
        self.put(name, value, flags)

    def put_value(self, name: str, value: Any, flags: int, cpptype: Any = None) -> None:
        raise NotImplementedError(f"{type(self).__name__} has no put_value()")

    def put_object(self, name: str, obj: Any, flags: int = ParamFlags.Differentiable) -> None:
        raise NotImplementedError(f"{type(self).__name__} has no put_object()")

    def _put_field(self, name: str, field: "Field") -> None:
        self.put(name, field.get(), field.flags())


def get_property(value: Any, cpptype: Any = None, node: Any = None) -> Any:
    """A callback is given values here, where Mitsuba gives it pointers to look up with this."""
    return value
