"""Tests that a sampling routine follows its density.

sample, pdf = mi.chi2.BSDFAdapter("diffuse", "")
assert mi.chi2.ChiSquareTest(mi.chi2.SphericalDomain(), sample, pdf, sample_dim=3).run()
"""

from ._adapters import BSDFAdapter, EmitterAdapter, MicrofacetAdapter, PhaseFunctionAdapter, SpectrumAdapter
from ._domains import LineDomain, PlanarDomain, SphericalDomain
from ._test import ChiSquareTest

__all__ = [
    "BSDFAdapter", "ChiSquareTest", "EmitterAdapter", "LineDomain", "MicrofacetAdapter",
    "PhaseFunctionAdapter", "PlanarDomain", "SpectrumAdapter", "SphericalDomain",
]  # fmt: skip


def __getattr__(name: str) -> object:
    raise AttributeError(f"Backlight does not support mitsuba.chi2.{name}")
