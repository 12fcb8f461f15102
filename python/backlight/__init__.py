"""Backlight, a differentiable compiler and renderer."""
