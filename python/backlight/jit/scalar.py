"""Types that hold one value each, as Python numbers do."""

from ._backends import backend_module
from ._enums import JitBackend

__getattr__, __dir__ = backend_module(__name__, JitBackend.Invalid)
