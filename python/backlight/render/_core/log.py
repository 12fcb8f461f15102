"""The log, which takes the messages of Python and those of the C library."""

import atexit
import os
import sys
import time
from enum import IntEnum
from typing import Any

from ... import _native

__all__ = [
    "Appender", "DefaultFormatter", "Formatter", "Log", "LogLevel", "Logger", "log_level", "logger",
    "set_log_level", "set_logger",
]  # fmt: skip


class LogLevel(IntEnum):
    Trace = 0
    Debug = 100
    Info = 200
    Warn = 300
    Error = 400


class Formatter:
    """Makes a line of a message. A subclass may do it differently."""

    def format(self, level: LogLevel, cname: str | None, fname: str | None, line: int, msg: str) -> str:
        place = f"{os.path.basename(fname)}:{line}" if fname else cname
        return f"{time.strftime('%Y-%m-%d %H:%M:%S')} {level.name.upper():5} [{place}] {msg}"


DefaultFormatter = Formatter


class Appender:
    """Prints lines. A subclass may send them elsewhere."""

    def append(self, level: LogLevel, text: str) -> None:
        print(text, flush=True)

    def log_progress(self, progress: float, name: str, formatted: str, eta: str, ptr: Any = None) -> None:
        print(formatted, end="\r" if progress < 1 else "\n", flush=True)


class Logger:
    def __init__(self, level: LogLevel = LogLevel.Debug) -> None:
        self._level, self._error_level = LogLevel(level), LogLevel.Error
        self._formatter = Formatter()
        self._appenders: list[Appender] = []

    def log(self, level: LogLevel, cname: str | None, fname: str | None, line: int, msg: str) -> None:
        """Raises a RuntimeError from the error level up."""
        if level >= self._error_level:
            raise RuntimeError(msg)
        if level >= self._level:
            text = self._formatter.format(level, cname, fname, line, msg)
            for appender in self._appenders:
                appender.append(level, text)

    def log_progress(self, progress: float, name: str, formatted: str, eta: str, ptr: Any = None) -> None:
        for appender in self._appenders:
            appender.log_progress(progress, name, formatted, eta, ptr)

    def log_level(self) -> LogLevel:
        return self._level

    def set_log_level(self, level: LogLevel) -> None:
        self._level = LogLevel(level)

    def error_level(self) -> LogLevel:
        return self._error_level

    def set_error_level(self, level: LogLevel) -> None:
        self._error_level = LogLevel(level)

    def formatter(self) -> Formatter:
        return self._formatter

    def set_formatter(self, formatter: Formatter) -> None:
        self._formatter = formatter

    def appender(self, index: int) -> Appender:
        return self._appenders[index]

    def appender_count(self) -> int:
        return len(self._appenders)

    def add_appender(self, appender: Appender) -> None:
        self._appenders.append(appender)

    def remove_appender(self, appender: Appender) -> None:
        self._appenders.remove(appender)

    def clear_appenders(self) -> None:
        self._appenders.clear()


_logger = Logger(LogLevel.Warn)
_logger.add_appender(Appender())


def logger() -> Logger:
    return _logger


def set_logger(logger: Logger) -> None:
    global _logger
    _logger = logger


def log_level() -> LogLevel:
    return _logger.log_level()


def set_log_level(level: LogLevel) -> None:
    _logger.set_log_level(level)


def Log(level: LogLevel, msg: str) -> None:
    frame = sys._getframe(1)
    name = frame.f_code.co_name
    caller = name if name.startswith("<") else name + "()"
    _logger.log(LogLevel(level), None, frame.f_code.co_filename, frame.f_lineno, f"{caller}: {msg}")


def _from_library(level: int, message: str) -> None:
    _logger.log((LogLevel.Debug, LogLevel.Info, LogLevel.Warn)[level], "Backlight", None, 0, message)


_native.set_log(_from_library)
atexit.register(_native.flush_log)
