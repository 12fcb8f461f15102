"""Calling the renderer's kernel C on arrays, and tracing plugins written in Python into it."""

from .call import call as call
from .pointers import Pointers as Pointers
from .reader import Reader as Reader
from .reader import pack_mueller as pack_mueller
from .reader import pack_spectrum as pack_spectrum
from .tracing import trace_methods as trace_methods

__all__: list[str] = []
