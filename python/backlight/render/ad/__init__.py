"""Optimisers, and the bases of differentiable integrators written in Python."""

import sys
from typing import NoReturn

from . import integrators, optimizers
from .integrators import common, prb
from .optimizers import SGD, Adam, AdamW, GradScaler, Optimizer, RMSProp

__all__ = [
    "SGD",
    "Adam",
    "AdamW",
    "GradScaler",
    "Optimizer",
    "RMSProp",
    "common",
    "integrators",
    "optimizers",
    "prb",
]

sys.modules[__name__ + ".common"] = common


def __getattr__(name: str) -> NoReturn:
    raise AttributeError(f"Backlight does not support mitsuba.ad.{name}")
