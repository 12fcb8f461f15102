"""Questions about types (`*_v`) and types made from others (`*_t`). Each takes a type or an instance."""

from collections.abc import Sequence
from typing import Any

from ._base import ArrayBase
from ._classes import array_type, retyped
from ._enums import JitBackend, VarType
from ._promote import common_type
from ._spec import ELEMENTS, SPECIAL, Dynamic, Kind, Spec
from ._tree import fields

__all__ = [
    "array_t", "backend_v", "depth_v", "detached_t", "diff_array_t", "expr_t", "float16_array_t",
    "float32_array_t", "float64_array_t", "float_array_t", "int8_array_t", "int32_array_t", "int64_array_t",
    "int_array_t", "is_arithmetic_v", "is_array_v", "is_complex_v", "is_diff_v", "is_dynamic_v", "is_float_v",
    "is_half_v", "is_integral_v", "is_jit_v", "is_mask_v", "is_matrix_v", "is_quaternion_v", "is_signed_v",
    "is_special_v", "is_struct_v", "is_tensor_v", "is_unsigned_v", "is_vector_v", "itemsize_v", "leaf_t",
    "mask_t", "matrix_t", "reinterpret_array_t", "replace_shape_t", "replace_type_t", "scalar_t", "size_v",
    "tensor_t", "type_v", "uint8_array_t", "uint32_array_t", "uint64_array_t", "uint_array_t", "value_t",
]  # fmt: skip


def _class(arg: Any) -> Any:
    return arg if isinstance(arg, type) else type(arg)


def spec_of(arg: Any) -> Spec | None:
    spec = getattr(_class(arg), "_spec", None)
    return spec if type(spec) is Spec else None


def _kind(arg: Any) -> Kind | None:
    spec = spec_of(arg)
    return spec.kind if spec else None


def is_array_v(arg: Any = None, /) -> bool:
    return issubclass(_class(arg), ArrayBase)


def is_struct_v(arg: Any, /) -> bool:
    """Whether it has a `DRJIT_STRUCT` or is a dataclass."""
    return fields(_class(arg)) is not None


def is_vector_v(arg: Any, /) -> bool:
    return _kind(arg) is Kind.VECTOR


def is_matrix_v(arg: Any, /) -> bool:
    return _kind(arg) is Kind.MATRIX


def is_complex_v(arg: Any, /) -> bool:
    return _kind(arg) is Kind.COMPLEX


def is_quaternion_v(arg: Any, /) -> bool:
    return _kind(arg) is Kind.QUATERNION


def is_tensor_v(arg: Any, /) -> bool:
    return _kind(arg) is Kind.TENSOR


def is_special_v(arg: Any, /) -> bool:
    """Whether it has a product of its own: a matrix, a complex number or a quaternion."""
    return _kind(arg) in SPECIAL


def backend_v(arg: Any, /) -> JitBackend:
    spec = spec_of(arg)
    return spec.backend if spec else JitBackend.Invalid


def is_jit_v(arg: Any, /) -> bool:
    return backend_v(arg) is not JitBackend.Invalid


def is_diff_v(arg: Any, /) -> bool:
    spec = spec_of(arg)
    return spec.diff if spec else False


def is_dynamic_v(arg: Any, /) -> bool:
    """Whether the length of any axis is free."""
    spec = spec_of(arg)
    return spec is not None and (spec.kind is Kind.TENSOR or Dynamic in spec.shape) and spec.dims != (0,)


def type_v(arg: Any, /) -> VarType:
    spec = spec_of(arg)
    return spec.type if spec else VarType.Void


def is_mask_v(arg: Any, /) -> bool:
    return scalar_t(arg) is bool


def is_integral_v(arg: Any, /) -> bool:
    return scalar_t(arg) is int


def is_float_v(arg: Any, /) -> bool:
    return scalar_t(arg) is float


def is_half_v(arg: Any, /) -> bool:
    return type_v(arg) is VarType.Float16


def is_arithmetic_v(arg: Any, /) -> bool:
    return scalar_t(arg) in (int, float)


def is_signed_v(arg: Any, /) -> bool:
    spec = spec_of(arg)
    return ELEMENTS[spec.type].signed if spec else is_arithmetic_v(arg)


def is_unsigned_v(arg: Any, /) -> bool:
    spec = spec_of(arg)
    return not ELEMENTS[spec.type].signed if spec else is_mask_v(arg)


def itemsize_v(arg: Any, /) -> int:
    """The bytes of one entry."""
    spec = spec_of(arg)
    if spec is None:
        raise TypeError(f"itemsize_v() takes an array or its type, not {_class(arg).__name__}")
    return ELEMENTS[spec.type].size


def size_v(arg: Any, /) -> int:
    """The length of the outermost axis, or `Dynamic`. It is 1 for what is not an array."""
    spec = spec_of(arg)
    if spec is None:
        return 1
    return spec.shape[0] if spec.shape else 0


def depth_v(arg: Any, /) -> int:
    """How many axes the type has. A tensor's are not part of its type."""
    spec = spec_of(arg)
    return len(spec.shape) if spec else 0


def scalar_t(arg: Any, /) -> Any:
    """The Python type of one entry."""
    spec = spec_of(arg)
    return ELEMENTS[spec.type].python if spec else _class(arg)


def value_t(arg: Any, /) -> Any:
    """The type of `arg[0]`."""
    return arg._value if spec_of(arg) else _class(arg)


def mask_t(arg: Any, /) -> Any:
    """The type of `arg == arg`."""
    return arg._mask if spec_of(arg) else bool


def array_t(arg: Any, /) -> Any:
    """The type of `arg.array`."""
    spec = spec_of(arg)
    if spec and spec.kind is Kind.TENSOR:
        return arg._flat
    return array_type(spec.with_dims(spec.dims)) if spec and spec.kind in SPECIAL else _class(arg)


def leaf_t(arg: Any, /) -> Any:
    """The innermost type that is still an array."""
    cls = array_t(arg) if is_tensor_v(arg) else _class(arg)
    while is_array_v(value_t(cls)):
        cls = value_t(cls)
    return cls


def tensor_t(arg: Any, /) -> Any:
    spec = spec_of(arg)
    return array_type(spec._replace(kind=Kind.TENSOR, dims=())) if spec else None


def matrix_t(arg: Any, /) -> Any:
    """The matrix type that has this vector as its diagonal, or this array's shape; else None."""
    spec = spec_of(arg)
    if spec is None or not spec.dims:
        return None
    dims = spec.dims * 2 if len(spec.dims) == 1 else spec.dims
    if dims[0] < 2 or dims[0] != dims[1]:
        return None
    return array_type(spec._replace(kind=Kind.MATRIX, dims=dims))


def replace_type_t(arg: Any, element: VarType, /) -> Any:
    """The same shape with other entries."""
    return retyped(_class(arg), element) if spec_of(arg) else ELEMENTS[element].python


reinterpret_array_t = replace_type_t


def replace_shape_t(arg: Any, shape: Sequence[int], kind: str | None = None, /) -> Any:
    """The same entries in another shape. `kind` is "array", "matrix", "complex" or "quaternion"."""
    spec = spec_of(arg)
    if spec is None:
        raise TypeError(f"replace_shape_t() takes an array or its type, not {_class(arg).__name__}")
    if spec.jit and tuple(shape[-1:]) != (Dynamic,):
        raise TypeError(f"the last axis of a traced type is dynamic, so {tuple(shape)} is not its shape")
    plain = spec.with_dims(tuple(shape[:-1] if spec.jit else shape))
    if kind == "array" or (kind is None and spec.kind not in SPECIAL):
        return array_type(plain)
    return array_type(plain._replace(kind=Kind(kind or spec.kind)))


def _resized(arg: Any, by_size: dict[int, VarType]) -> Any:
    size = itemsize_v(arg) if spec_of(arg) else 4
    return replace_type_t(arg, by_size.get(size, by_size[4]))


def int_array_t(arg: Any, /) -> Any:
    """The same shape with signed entries of the same size."""
    return _resized(arg, {1: VarType.Int8, 2: VarType.Int16, 4: VarType.Int32, 8: VarType.Int64})


def uint_array_t(arg: Any, /) -> Any:
    return _resized(arg, {1: VarType.UInt8, 2: VarType.UInt16, 4: VarType.UInt32, 8: VarType.UInt64})


def float_array_t(arg: Any, /) -> Any:
    return _resized(arg, {2: VarType.Float16, 4: VarType.Float32, 8: VarType.Float64})


def int8_array_t(arg: Any, /) -> Any:
    return replace_type_t(arg, VarType.Int8)


def uint8_array_t(arg: Any, /) -> Any:
    return replace_type_t(arg, VarType.UInt8)


def int32_array_t(arg: Any, /) -> Any:
    return replace_type_t(arg, VarType.Int32)


def uint32_array_t(arg: Any, /) -> Any:
    return replace_type_t(arg, VarType.UInt32)


def int64_array_t(arg: Any, /) -> Any:
    return replace_type_t(arg, VarType.Int64)


def uint64_array_t(arg: Any, /) -> Any:
    return replace_type_t(arg, VarType.UInt64)


def float16_array_t(arg: Any, /) -> Any:
    return replace_type_t(arg, VarType.Float16)


def float32_array_t(arg: Any, /) -> Any:
    return replace_type_t(arg, VarType.Float32)


def float64_array_t(arg: Any, /) -> Any:
    return replace_type_t(arg, VarType.Float64)


def _with_diff(arg: Any, diff: bool) -> Any:
    spec = spec_of(arg)
    return array_type(spec._replace(diff=diff)) if spec and spec.jit and spec.diff != diff else _class(arg)


def detached_t(arg: Any, /) -> Any:
    """The type's twin outside the `ad` module."""
    return _with_diff(arg, False)


def diff_array_t(arg: Any, /) -> Any:
    """The type's twin in the `ad` module."""
    return _with_diff(arg, True)


def expr_t(*args: Any) -> Any:
    """The type of the sum of these arrays, numbers or types."""
    classes = {_class(arg) for arg in args}
    if len(classes) == 1:
        return classes.pop()
    try:
        return common_type([arg() if isinstance(arg, type) else arg for arg in args])
    except (RuntimeError, TypeError) as error:
        raise TypeError(f"expr_t(): incompatible types: {error}") from None
