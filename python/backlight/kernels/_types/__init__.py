"""The types of the kernel language, and their values on the host."""

from .arrays import ArrayType
from .describe import Type, canonical, is_generic, matches, name_of, scalars_of, type_of, value_from
from .layout import Layout, record
from .scalars import SCALAR_OF, Scalar, bool_, float32, int32
from .shaped import Shaped, matrix, vector

__all__ = [
    "SCALAR_OF", "ArrayType", "Layout", "Scalar", "Shaped", "Type", "bool_", "canonical", "float32", "int32",
    "is_generic", "matches", "matrix", "name_of", "record", "scalars_of", "type_of", "value_from", "vector",
]  # fmt: skip
