"""The built-in functions of kernels. Importing this registers them.

None has derivative code. Each is written so that the compiler's derivative of it is right, and finite at
such points as a vector of length zero.
"""

from . import arithmetic, matrices, proximity, quaternions, sampling, scalars, transforms, vectors  # noqa: F401
from .constructors import construct
from .registry import BUILTINS, Builtin, Mismatch, builtin, of_family

__all__ = ["BUILTINS", "Builtin", "Mismatch", "builtin", "construct", "of_family"]
