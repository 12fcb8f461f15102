"""Optimisers and their aids, and the bases of differentiable integrators written in Python."""

import sys
from typing import NoReturn

from . import integrators, largesteps, loaders, optimizers
from .integrators import common, prb
from .largesteps import LargeSteps
from .loaders import FlatSensor, RayDataLoader
from .optimizers import SGD, Adam, AdamW, GradScaler, Optimizer, RMSProp

__all__ = [
    "SGD",
    "Adam",
    "AdamW",
    "FlatSensor",
    "GradScaler",
    "LargeSteps",
    "Optimizer",
    "RMSProp",
    "RayDataLoader",
    "common",
    "integrators",
    "largesteps",
    "loaders",
    "optimizers",
    "prb",
]

sys.modules[__name__ + ".common"] = common


def __getattr__(name: str) -> NoReturn:
    raise AttributeError(f"Backlight does not support mitsuba.ad.{name}")
