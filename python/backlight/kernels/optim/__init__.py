"""Optimisers, which update arrays of floats, vectors or matrices in place."""

from .._unsupported import add_modules
from ._adam import Adam
from ._sgd import SGD

__all__ = ["SGD", "Adam"]

add_modules("optim.linear")
