"""The names of shaped types."""

from typing import Any

_SUFFIXES = {
    "int8": "b", "int16": "s", "int32": "i", "int64": "l", "uint8": "ub", "uint16": "us", "uint32": "ui",
    "uint64": "ul", "float16": "h", "float32": "f", "float64": "d",
}  # fmt: skip
_STEMS = {"vector": "vec", "matrix": "mat", "quaternion": "quat", "transform": "transform"}


def spelled(family: str, shape: tuple[Any, ...], dtype: Any) -> str:
    """`vec3f` where there is so short a name, and else `vector(length=5, dtype=float32)`."""
    stem, suffix = _STEMS[family], _SUFFIXES.get(dtype.__name__)
    extents = ["Any" if extent is Any else str(extent) for extent in shape]
    if family in ("quaternion", "transform"):
        return stem + suffix if suffix else f"{stem}(dtype={dtype.__name__})"
    if suffix and all(extent is not Any and extent <= 4 for extent in shape):
        return stem + "".join(extents) + suffix
    size = f"length={extents[0]}" if family == "vector" else f"shape=({', '.join(extents)})"
    return f"{family}({size}, dtype={dtype.__name__})"
