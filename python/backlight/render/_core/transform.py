"""Affine and projective transforms of the plane and of space.

A transform is its matrix and nothing else. The inverse is found when it is needed, so it is never stale, and
gradients reach the matrix through it.
"""

from array import array
from collections.abc import Callable, Sequence
from functools import partial, update_wrapper
from math import pi
from operator import mul
from typing import Any, ClassVar

from ... import jit as dr
from .._types import Family, family_like, family_of
from .struct import Struct, describe, field

__all__ = [
    "AffineTransform3d", "AffineTransform3f", "AffineTransform4d", "AffineTransform4f",
    "ProjectiveTransform3d", "ProjectiveTransform3f", "ProjectiveTransform4d", "ProjectiveTransform4f",
    "Transform", "Transform3d", "Transform3f", "Transform4d", "Transform4f",
]  # fmt: skip

Rows = Sequence[Sequence[Any]]


def _dot(a: Sequence[Any], b: Sequence[Any]) -> Any:
    return sum(map(mul, a, b))


def _affine(linear: Rows, shift: Sequence[Any] = (0, 0, 0)) -> Rows:
    return [*([*row, x] for row, x in zip(linear, shift, strict=False)), [0] * len(linear) + [1]]


def _diagonal(entries: Sequence[Any]) -> Rows:
    return [[x if i == j else 0 for j in range(len(entries))] for i, x in enumerate(entries)]


def _family(value: Any, least: Family) -> Family:
    """The family of a result, which is traced if an operand is."""
    if least.jit or not dr.is_jit_v(value):
        return least
    return family_like(value, least.light, dr.is_diff_v(value))


class _chained:
    """A method that may also be called on the class, and then starts from the identity."""

    def __init__(self, method: Callable[..., Any]) -> None:
        self.method = method

    def __get__(self, transform: Any, owner: type) -> Callable[..., Any]:
        if transform is None:
            return update_wrapper(partial(self.method, owner()), self.method)
        return partial(self.method, transform)


class Transform(Struct):
    """Made from a matrix or another transform. `a @ b` applies `b` first, and so does `a.scale(...)`."""

    matrix: Any
    _size: ClassVar[int]
    _entry: ClassVar[str] = "f"
    _projective: ClassVar[bool] = False

    def __init__(self, matrix: Any = None, inverse_transpose: Any = None) -> None:
        if isinstance(matrix, Transform):
            if matrix._size != self._size:
                raise TypeError(f"a {type(self).__name__} cannot be made from a {type(matrix).__name__}")
            matrix = matrix.matrix
        if matrix is not None:
            self.matrix = matrix

    def _like(self, rows: Rows, projective: bool = False, family: Family | None = None) -> Any:
        kind = "Projective" if projective or self._projective else "Affine"
        cls = getattr(family or self.types, f"{kind}Transform{len(rows)}{self._entry}")
        matrix = cls.DRJIT_STRUCT["matrix"]
        if cls.types.jit:
            return cls._of(matrix=matrix(rows))
        entry = "d" if cls.types.precision else self._entry
        return cls._of(matrix=matrix._of([matrix._value._of(array(entry, r).tolist()) for r in rows]))

    def _rows(self) -> Rows:
        rows = [row._items for row in self.matrix]
        return rows if self._projective else [*rows[:-1], [0] * (self._size - 1) + [1]]

    def _then(self, rows: Rows, projective: bool = False, family: Family | None = None) -> Any:
        if "matrix" in vars(self):
            columns = list(zip(*rows, strict=True))
            rows = [[_dot(row, column) for column in columns] for row in self._rows()]
        return self._like(rows, projective, family)

    def _vector(self, value: Any, role: str = "Vector", family: Family | None = None) -> Any:
        return getattr(family or self.types, f"{role}{self._size - 1}{self._entry}")(value)

    def _number(self, value: Any) -> Any:
        return (self.types.Float if self._entry == "f" else self.types.Float64)(value)

    def _turn(self, degrees: Any) -> tuple[Any, Any]:
        radians = self._number(degrees) * (pi / 180)
        return dr.sin(radians), dr.cos(radians)

    def _apply(self, value: Any) -> Any:
        role = getattr(value, "_role", "Point")
        role = role if role in ("Vector", "Normal") else "Point"
        family = _family(value, self.types)
        entries = self._vector(value, role, family)._items
        rows = self.inverse_transpose if role == "Normal" else self._rows()
        *image, w = (_dot(row, [*entries, int(role == "Point")]) for row in rows)
        result = self._vector(image, role, family)
        return result / w if self._projective and role == "Point" else result

    def __matmul__(self, other: Any) -> Any:
        """Points move, vectors only turn and stretch, and normals stay normal. Any other array is a point."""
        if dr.is_matrix_v(other) or getattr(other, "shape", None) == (self._size, self._size):
            other = type(self)(other)
        if isinstance(other, Transform):
            if other._size != self._size:
                return NotImplemented
            return self._then(other._rows(), other._projective, _family(other.matrix, self.types))
        if isinstance(other, Struct):
            ray: Any = other
            family = ray.types if ray.types.jit else family_of(self.types.backend, ray.types.light)
            plain = getattr(family, f"Ray{self._size - 1}f")
            return plain(self._apply(ray.o), self._apply(ray.d), ray.maxt, ray.time, ray.wavelengths)
        return self._apply(other)

    transform_affine = __matmul__

    def __mul__(self, other: Any) -> Any:
        raise RuntimeError("a transform is applied with the operator '@', not '*'")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Transform) or other._size != self._size:
            return NotImplemented
        return bool(dr.all(self.matrix == other.matrix, axis=None))

    def __repr__(self) -> str:
        return describe("Transform", matrix=self.matrix, inverse_transpose=self.inverse_transpose)

    def inverse(self) -> Any:
        if self._projective:
            return self._like([row._items for row in dr.inverse(self.matrix)])
        linear = dr.inverse(getattr(self.types, f"Matrix{self._size - 1}{self._entry}")(self.matrix))
        return self._like(_affine(linear, -(linear @ self.translation())))

    @property
    def inverse_transpose(self) -> Any:
        return self.inverse().matrix.T

    def update(self) -> Any:
        """Nothing is derived from the matrix ahead of time, so there is nothing to do."""
        return self

    def translation(self) -> Any:
        return self._vector([row[-1] for row in self._rows()[:-1]])

    def has_scale(self) -> Any:
        """Whether it changes lengths or angles."""
        rows = [row[:-1] for row in self._rows()[:-1]]
        found = self.types.Bool(False)
        for i, row in enumerate(rows):
            for j in range(i + 1):
                found |= abs(_dot(row, rows[j]) - int(i == j)) > 1e-3
        return found

    @_chained
    def translate(self, v: Any) -> Any:
        return self._then(_affine(_diagonal([1] * (self._size - 1)), self._vector(v)._items))

    @_chained
    def scale(self, v: Any) -> Any:
        return self._then(_diagonal([*self._vector(v), 1]))


class _OfPlane(Transform):
    _size = 3

    @_chained
    def rotate(self, angle: Any) -> Any:
        """Anticlockwise, in degrees."""
        s, c = self._turn(angle)
        return self._then(_affine([[c, -s], [s, c]]))


class _OfSpace(Transform):
    _size = 4

    @_chained
    def rotate(self, axis: Any, angle: Any) -> Any:
        """By degrees about an axis of length 1, after Rodrigues."""
        (s, c), a = self._turn(angle), self._vector(axis)._items
        x, y, z = (s * entry for entry in a)
        turn = [[c, -z, y], [z, c, -x], [-y, x, c]]
        return self._then(_affine([[turn[i][j] + (1 - c) * a[i] * a[j] for j in range(3)] for i in range(3)]))

    @_chained
    def look_at(self, origin: Any, target: Any, up: Any) -> Any:
        """From a camera's space, where z is ahead, y is up and x is to the left."""
        origin = self._vector(origin)
        ahead = dr.normalize(self._vector(target) - origin)
        left = dr.normalize(dr.cross(self._vector(up), ahead))
        return self._then(_affine(list(zip(left, dr.cross(ahead, left), ahead, strict=True)), origin))

    @_chained
    def to_frame(self, frame: Any) -> Any:
        """Takes the axes to those of the frame."""
        return self._then(_affine(list(zip(frame.s, frame.t, frame.n, strict=True))))

    @_chained
    def from_frame(self, frame: Any) -> Any:
        return self._then(_affine([frame.s, frame.t, frame.n]))

    @_chained
    def orthographic(self, near: Any, far: Any) -> Any:
        """Takes z from [near, far] to [0, 1]."""
        near, far = self._number(near), self._number(far)
        depth = dr.rcp(far - near)
        return self._then(_affine(_diagonal([1, 1, depth]), (0, 0, -near * depth)))

    @_chained
    def perspective(self, fov: Any, near: Any, far: Any) -> Any:
        """Takes a view of `fov` degrees to [-1, 1]², and z from [near, far] to [0, 1]."""
        near, far = self._number(near), self._number(far)
        s, c = self._turn(self._number(fov) * 0.5)
        zoom, depth = c * dr.rcp(s), far * dr.rcp(far - near)
        rows = [[zoom, 0, 0, 0], [0, zoom, 0, 0], [0, 0, depth, -near * depth], [0, 0, 1, 0]]
        return self._then(rows, projective=True)

    def extract(self) -> Any:
        """What it does to x and y, as a transform of the plane."""
        rows = self._rows()
        return self._like([[rows[i][j] for j in (0, 1, 3)] for i in (0, 1, 3)])


class AffineTransform3f(_OfPlane):
    matrix = field("Matrix3f", 1)


class AffineTransform3d(_OfPlane):
    matrix, _entry = field("Matrix3d", 1), "d"


class AffineTransform4f(_OfSpace):
    matrix = field("Matrix4f", 1)


class AffineTransform4d(_OfSpace):
    matrix, _entry = field("Matrix4d", 1), "d"


class ProjectiveTransform3f(AffineTransform3f):
    _projective = True


class ProjectiveTransform3d(AffineTransform3d):
    _projective = True


class ProjectiveTransform4f(AffineTransform4f):
    _projective = True


class ProjectiveTransform4d(AffineTransform4d):
    _projective = True


Transform3f, Transform3d = AffineTransform3f, AffineTransform3d
Transform4f, Transform4d = AffineTransform4f, AffineTransform4d
