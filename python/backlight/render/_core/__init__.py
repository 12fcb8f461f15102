"""What needs no scene: records, flags, transforms, the log and the formulas of optics."""

# ruff: noqa: F403

from ...jit import Loop as Loop
from ...jit import while_loop as while_loop
from . import (
    bounds,
    colour,
    flags,
    frame,
    interaction,
    log,
    microfacet,
    optics,
    projection,
    random,
    ray,
    records,
    stokes,
    thread,
    transform,
)
from .bounds import *
from .colour import *
from .flags import *
from .frame import *
from .interaction import *
from .log import *
from .microfacet import *
from .optics import *
from .projection import *
from .random import *
from .ray import *
from .records import *
from .stokes import *
from .thread import *
from .transform import *

__all__ = ["Loop", "while_loop"]
__all__ += bounds.__all__
__all__ += colour.__all__
__all__ += flags.__all__
__all__ += frame.__all__
__all__ += interaction.__all__
__all__ += log.__all__
__all__ += microfacet.__all__
__all__ += optics.__all__
__all__ += projection.__all__
__all__ += random.__all__
__all__ += ray.__all__
__all__ += records.__all__
__all__ += stokes.__all__
__all__ += thread.__all__
__all__ += transform.__all__
