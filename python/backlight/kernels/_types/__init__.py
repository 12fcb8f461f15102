"""The types of the kernel language, and their values on the host. `named` has those that users see."""

from .arrays import ArrayType
from .describe import (
    Type,
    canonical,
    dtype_from_numpy,
    dtype_to_numpy,
    is_generic,
    matches,
    name_of,
    scalars_of,
    type_of,
    value_from,
)  # fmt: skip
from .layout import Layout, record
from .scalars import FLOAT_TYPES, INT_TYPES, SCALAR_OF, Scalar, bool_, float32, int32
from .shaped import matrix, quaternion, transformation, vector
from .values import Shaped

__all__ = [
    "FLOAT_TYPES", "INT_TYPES", "SCALAR_OF", "ArrayType", "Layout", "Scalar", "Shaped", "Type", "bool_",
    "canonical", "dtype_from_numpy", "dtype_to_numpy", "float32", "int32", "is_generic", "matches", "matrix",
    "name_of", "quaternion", "record", "scalars_of", "transformation", "type_of", "value_from", "vector",
]  # fmt: skip
