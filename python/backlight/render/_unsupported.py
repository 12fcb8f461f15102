"""Names that programs mention even when their scenes have no media. Using one for more is refused."""

from typing import Any, NoReturn

from ._calls import Pointers
from ._core import Interaction3f
from ._core.struct import field
from ._objects import Object

__all__ = [
    "Medium", "MediumInteraction3f", "MediumPtr", "OptixDenoiser", "PhaseFunction", "PhaseFunctionContext",
    "PhaseFunctionPtr",
]  # fmt: skip


class _Refused:
    """It can stand in annotations and as a base class."""

    def __new__(cls, *args: Any, **options: Any) -> NoReturn:
        name = next(base.__name__ for base in cls.__mro__ if base.__module__ == __name__)
        raise NotImplementedError(f"Backlight does not support mitsuba.{name}")


class Medium(Object):
    _kind = "medium"


class PhaseFunction(Object):
    _kind = "phase"


class PhaseFunctionContext(_Refused): ...


class OptixDenoiser(_Refused): ...


class MediumPtr(Pointers):
    """Every lane is null."""

    __slots__ = ()
    kind = "medium"


class PhaseFunctionPtr(Pointers):
    __slots__ = ()
    kind = "phase"


class MediumInteraction3f(Interaction3f):
    medium = field("MediumPtr")
    sh_frame = field("Frame3f")
    wi = field("Vector3f")
    sigma_s = field("Color3f")
    sigma_n = field("Color3f")
    sigma_t = field("Color3f")
    combined_extinction = field("Color3f")
    mint = field("Float")
