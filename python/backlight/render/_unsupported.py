"""Names that programs mention even when they do not use them. Using one for more is refused."""

from typing import Any, NoReturn

__all__ = ["OptixDenoiser"]


class OptixDenoiser:
    """It can stand in annotations and as a base class."""

    def __new__(cls, *args: Any, **options: Any) -> NoReturn:
        raise NotImplementedError("Backlight does not support mitsuba.OptixDenoiser")
