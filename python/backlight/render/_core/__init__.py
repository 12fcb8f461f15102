"""What needs no scene: records, flags, transforms, distributions and the formulas of optics."""

# ruff: noqa: F403

from ...jit import Loop as Loop
from ...jit import while_loop as while_loop
from .flags import *
from .frame import *
from .interaction import *
from .ray import *
from .records import *

# isort: split
from . import flags, frame, interaction, ray, records

__all__ = ["Loop", "while_loop"]
for _module in (flags, frame, interaction, ray, records):
    __all__ += _module.__all__
