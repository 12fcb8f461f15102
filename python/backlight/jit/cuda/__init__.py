"""Lazy arrays for programs that ask for CUDA. There is no CUDA back end, so they run on the CPU."""

from .._backends import backend_module
from .._enums import JitBackend

__getattr__, __dir__ = backend_module(__name__, JitBackend.CUDA)
