"""Integrators, samplers and `render`."""

from .integrator import (
    AdjointIntegrator,
    CppADIntegrator,
    Integrator,
    MonteCarloIntegrator,
    SamplingIntegrator,
)
from .render import render
from .sampler import Sampler

__all__ = [
    "AdjointIntegrator",
    "CppADIntegrator",
    "Integrator",
    "MonteCarloIntegrator",
    "Sampler",
    "SamplingIntegrator",
    "render",
]
