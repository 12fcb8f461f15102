"""Backlight, a differentiable compiler and renderer."""

from importlib.metadata import version

__version__: str = version("backlight")
