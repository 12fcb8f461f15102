"""Lazy, differentiable arrays, with the API of Dr.Jit 1.5.

A gradient in five lines:

    from backlight import jit as dr
    from backlight.jit.llvm.ad import Float

    x = Float(1, 4, 9)
    dr.enable_grad(x)
    dr.backward(dr.sum(dr.sqrt(x)))
    print(dr.grad(x))  # [0.5, 0.25, 0.166667]
"""

# ruff: noqa: F403

from importlib import import_module
from types import ModuleType

# The base classes come first: they finish by importing the modules that their methods forward to.
from ._base import *

# isort: split
from ._axes import *
from ._backends import *
from ._branch import *
from ._compare import *
from ._complex import *
from ._constants import *
from ._create import *
from ._custom import *
from ._enums import *
from ._evaluate import *
from ._format import *
from ._formulas import *
from ._freeze import *
from ._gather import *
from ._grad import *
from ._indexing import *
from ._join import *
from ._layout import *
from ._local import *
from ._loop import *
from ._math import *
from ._matrix import *
from ._old_loop import *
from ._old_names import *
from ._print import *
from ._ravel import *
from ._reduce import *
from ._reduce_blocks import *
from ._reduce_moments import *
from ._repeat import *
from ._resample import *
from ._rotations import *
from ._scatter import *
from ._search import *
from ._settings import *
from ._slicing import *
from ._sort import *
from ._spec import *
from ._srgb import *
from ._switch import *
from ._syntax import *
from ._traits import *
from ._traverse import *
from ._tree import *
from ._upsample import *
from ._vectors import *
from ._wrap import *

# isort: split
from . import auto as auto
from . import detail as detail
from . import llvm as llvm
from . import opt as opt
from . import random as random
from . import scalar as scalar
from .random import rng as rng

__version__ = "1.5.0"
"""The version of Dr.Jit whose API this is, since programs test for it."""


def __getattr__(name: str) -> ModuleType:
    if name == "cuda":
        return import_module(".cuda", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
