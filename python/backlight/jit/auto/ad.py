"""The types of `llvm.ad`, or of what `set_backend` chose."""

from .._backends import auto_module

__getattr__, __dir__ = auto_module(__name__)
