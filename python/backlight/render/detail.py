"""Callbacks that learn of each change of variant, as `callback(old, new)`."""

from collections.abc import Callable

from ._variants import callbacks

__all__ = ["add_variant_callback", "clear_variant_callbacks", "remove_variant_callback"]


def add_variant_callback(callback: Callable[[str | None, str], object]) -> None:
    if callback not in callbacks:
        callbacks.append(callback)


def remove_variant_callback(callback: Callable[[str | None, str], object]) -> None:
    callbacks.remove(callback)


def clear_variant_callbacks() -> None:
    callbacks.clear()
