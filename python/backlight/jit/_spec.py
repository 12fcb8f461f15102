"""What tells one array class from another, and the names that follow from it."""

from enum import StrEnum
from typing import NamedTuple

from ._enums import JitBackend, VarType

__all__ = ["Dynamic"]

Dynamic = -1
"""The size of an axis whose length is not part of the type."""


class Kind(StrEnum):
    FLAT = "flat"
    VECTOR = "vector"
    MATRIX = "matrix"
    COMPLEX = "complex"
    QUATERNION = "quaternion"
    TENSOR = "tensor"


SPECIAL = frozenset({Kind.MATRIX, Kind.COMPLEX, Kind.QUATERNION})


class Element(NamedTuple):
    dtype: str
    flat_name: str
    suffix: str
    python: type
    size: int
    signed: bool


ELEMENTS = {
    VarType.Bool: Element("bool", "Bool", "b", bool, 1, False),
    VarType.Int8: Element("int8", "Int8", "i8", int, 1, True),
    VarType.UInt8: Element("uint8", "UInt8", "u8", int, 1, False),
    VarType.Int16: Element("int16", "Int16", "i16", int, 2, True),
    VarType.UInt16: Element("uint16", "UInt16", "u16", int, 2, False),
    VarType.Int32: Element("int32", "Int", "i", int, 4, True),
    VarType.UInt32: Element("uint32", "UInt", "u", int, 4, False),
    VarType.Int64: Element("int64", "Int64", "i64", int, 8, True),
    VarType.UInt64: Element("uint64", "UInt64", "u64", int, 8, False),
    VarType.Float16: Element("float16", "Float16", "f16", float, 2, True),
    VarType.Float32: Element("float32", "Float", "f", float, 4, True),
    VarType.Float64: Element("float64", "Float64", "f64", float, 8, True),
}


class Spec(NamedTuple):
    kind: Kind
    dims: tuple[int, ...]
    """The axes of components, outermost first. The lanes of a traced type are not among them."""
    type: VarType
    backend: JitBackend
    diff: bool

    @property
    def jit(self) -> bool:
        return self.backend is not JitBackend.Invalid

    @property
    def shape(self) -> tuple[int, ...]:
        return (*self.dims, Dynamic) if self.jit and self.kind is not Kind.TENSOR else self.dims

    def with_dims(self, dims: tuple[int, ...]) -> "Spec":
        """The plain array of these components."""
        return Spec(Kind.VECTOR if dims else Kind.FLAT, dims, self.type, self.backend, self.diff)

    def flat(self) -> "Spec":
        """The one-dimensional array of any length: `Float`, or `scalar.ArrayXf`."""
        return self.with_dims(() if self.jit else (Dynamic,))

    def name(self) -> str:
        element = ELEMENTS[self.type]
        if self.kind is Kind.FLAT:
            return element.flat_name
        if self.kind is Kind.TENSOR:
            return "TensorX" + element.suffix
        dims = self.dims[1:] if self.kind is Kind.MATRIX else self.dims
        stem = "Array" if self.kind is Kind.VECTOR else self.kind.value.title()
        return stem + "".join("X" if size == Dynamic else str(size) for size in dims) + element.suffix

    def module(self) -> str:
        backend = self.backend.name.lower() if self.jit else "scalar"
        return f"{__package__}.{backend}{'.ad' if self.diff else ''}"

    def meta(self) -> str:
        """The description that Dr.Jit keeps in `__meta__`, by which programs select types."""
        rows = [f"type={ELEMENTS[self.type].dtype}"]
        if self.jit:
            rows += [f"backend={self.backend.name.lower()}", "is_jit=1"]
        if self.kind is not Kind.FLAT:
            rows.append(f"is_{self.kind.value}=1")
        if self.diff:
            rows.append("is_diff=1")
        shape = () if self.dims == (0,) else self.shape
        rows.append(f"shape=({', '.join('*' if size == Dynamic else str(size) for size in shape)})")
        return "ArrayMeta[\n  " + ",\n  ".join(rows) + "\n]"
