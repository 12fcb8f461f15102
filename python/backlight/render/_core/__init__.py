"""What needs no scene: records, flags, transforms, distributions and the formulas of optics."""

# ruff: noqa: F403

from ...jit import Loop as Loop
from ...jit import while_loop as while_loop
from . import bounds, flags, frame, interaction, log, projection, random, ray, records, transform
from .bounds import *
from .flags import *
from .frame import *
from .interaction import *
from .log import *
from .projection import *
from .random import *
from .ray import *
from .records import *
from .transform import *

__all__ = ["Loop", "while_loop"]
for _module in (bounds, flags, frame, interaction, log, projection, random, ray, records, transform):
    __all__ += _module.__all__
