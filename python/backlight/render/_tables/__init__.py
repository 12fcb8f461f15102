"""Distributions that are given by tables of values."""

# ruff: noqa: F403

from . import line, plane
from .line import *
from .plane import *

__all__ = [*line.__all__, *plane.__all__]
