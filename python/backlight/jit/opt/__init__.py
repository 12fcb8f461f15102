"""Optimisers that own their parameters and follow their gradients."""

from ._optimizer import Optimizer
from ._rules import SGD, Adam, AdamW, RMSProp
from ._scaler import GradScaler

__all__ = ["SGD", "Adam", "AdamW", "GradScaler", "Optimizer", "RMSProp"]
