"""The built-in functions of kernels. Importing this registers them."""

from .basic import construct
from .registry import BUILTINS, Builtin, Mismatch, builtin, of_family

__all__ = ["BUILTINS", "Builtin", "Mismatch", "builtin", "construct", "of_family"]
