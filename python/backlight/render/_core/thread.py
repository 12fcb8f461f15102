"""The old way to the logger and the file resolver, which all threads share."""

from typing import Any

from .._types import types
from . import log

__all__ = ["Thread"]


class Thread:
    logger = staticmethod(log.logger)
    set_logger = staticmethod(log.set_logger)

    @staticmethod
    def thread() -> "Thread":
        return Thread()

    @staticmethod
    def file_resolver() -> Any:
        return types.file_resolver()

    @staticmethod
    def set_file_resolver(resolver: Any) -> None:
        types.set_file_resolver(resolver)

    @staticmethod
    def wait_for_tasks() -> None:
        """There are none: a file is whole when the call that writes it returns."""
