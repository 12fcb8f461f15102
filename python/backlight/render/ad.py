"""The optimisers, under the renderer's names."""

from typing import NoReturn

from ..jit.opt import SGD, Adam, AdamW, GradScaler, Optimizer, RMSProp

__all__ = ["SGD", "Adam", "AdamW", "GradScaler", "Optimizer", "RMSProp"]


def __getattr__(name: str) -> NoReturn:
    raise AttributeError(f"Backlight does not support mitsuba.ad.{name} yet: only the optimisers")
