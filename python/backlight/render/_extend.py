"""Plugins in C, compiled while the program runs."""

import os

from .. import _native
from ._objects.loading import unregister

__all__ = ["load_plugin"]


def load_plugin(path: str | os.PathLike[str]) -> str:
    """Compiles a plugin that is written like a built-in one, and gives the name by which scenes can use it.

    Loading it again after an edit replaces it in the scenes that are loaded from then on. It needs clang.
    """
    name = _native.load_plugin(path)
    unregister(name)  # one in Python of that name would hide it
    return name
