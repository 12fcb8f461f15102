from collections.abc import Callable

def set_log(listener: Callable[[int, str], object], /) -> None:
    """It gets the library's messages and their `bl_log_level`, on the main thread, soon after they arise."""

def flush_log() -> None:
    """Hands over the waiting messages now."""
