"""Participating media and their phase functions."""

from .flakes import SGGXPhaseFunctionParams, sggx_pdf, sggx_projected_area, sggx_sample
from .medium import Medium, MediumPtr
from .phase import PhaseFunction, PhaseFunctionPtr
from .records import MediumInteraction3f, PhaseFunctionContext, PhaseFunctionFlags

__all__ = [
    "Medium", "MediumInteraction3f", "MediumPtr", "PhaseFunction", "PhaseFunctionContext",
    "PhaseFunctionFlags", "PhaseFunctionPtr", "SGGXPhaseFunctionParams", "sggx_pdf", "sggx_projected_area",
    "sggx_sample",
]  # fmt: skip
