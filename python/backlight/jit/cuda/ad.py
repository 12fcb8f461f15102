"""The differentiable arrays of `cuda`."""

from .._backends import backend_module
from .._enums import JitBackend

__getattr__, __dir__ = backend_module(__name__, JitBackend.CUDA)
