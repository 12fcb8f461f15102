"""Lazy arrays on an NVIDIA card. Where there is none, they run on the CPU, with a warning."""

from .._backends import backend_module
from .._enums import JitBackend

__getattr__, __dir__ = backend_module(__name__, JitBackend.CUDA)
