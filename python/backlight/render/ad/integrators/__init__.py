"""Integrators to derive from."""

from . import common, prb
from .common import ADIntegrator, RBIntegrator, mis_weight

__all__ = ["ADIntegrator", "RBIntegrator", "common", "mis_weight", "prb"]
