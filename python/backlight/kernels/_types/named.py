"""The types and constants that the package offers by name."""

import math

from .describe import dtype_from_numpy, dtype_to_numpy
from .scalars import (
    FLOAT_TYPES,
    bool_,
    float16,
    float32,
    float64,
    int8,
    int16,
    int32,
    int64,
    uint8,
    uint16,
    uint32,
    uint64,
)  # fmt: skip
from .shaped import Float, Int, Scalar, matrix, quaternion, transformation, vector

bool = bool_
handle = uint64  # the id of a mesh or a grid

vec2b, vec3b, vec4b = (vector(n, int8) for n in (2, 3, 4))
vec2ub, vec3ub, vec4ub = (vector(n, uint8) for n in (2, 3, 4))
vec2s, vec3s, vec4s = (vector(n, int16) for n in (2, 3, 4))
vec2us, vec3us, vec4us = (vector(n, uint16) for n in (2, 3, 4))
vec2i, vec3i, vec4i = (vector(n, int32) for n in (2, 3, 4))
vec2ui, vec3ui, vec4ui = (vector(n, uint32) for n in (2, 3, 4))
vec2l, vec3l, vec4l = (vector(n, int64) for n in (2, 3, 4))
vec2ul, vec3ul, vec4ul = (vector(n, uint64) for n in (2, 3, 4))
vec2h, vec3h, vec4h = (vector(n, float16) for n in (2, 3, 4))
vec2f, vec3f, vec4f = (vector(n, float32) for n in (2, 3, 4))
vec2d, vec3d, vec4d = (vector(n, float64) for n in (2, 3, 4))
mat22h, mat33h, mat44h = (matrix((n, n), float16) for n in (2, 3, 4))
mat22f, mat33f, mat44f = (matrix((n, n), float32) for n in (2, 3, 4))
mat22d, mat33d, mat44d = (matrix((n, n), float64) for n in (2, 3, 4))
quath, quatf, quatd = map(quaternion, FLOAT_TYPES)
transformh, transformf, transformd = map(transformation, FLOAT_TYPES)
spatial_vectorh, spatial_vectorf, spatial_vectord = (vector(6, dtype) for dtype in FLOAT_TYPES)
spatial_matrixh, spatial_matrixf, spatial_matrixd = (matrix((6, 6), dtype) for dtype in FLOAT_TYPES)

vec2, vec3, vec4 = vec2f, vec3f, vec4f
mat22, mat33, mat44 = mat22f, mat33f, mat44f
quat, transform = quatf, transformf
transform_expand = transformf  # from seven numbers
spatial_vector, spatial_matrix = spatial_vectorf, spatial_matrixf

E = e = math.e
LOG2E = log2e = math.log2(math.e)
LOG10E = log10e = math.log10(math.e)
LN2 = ln2 = math.log(2)
LN10 = ln10 = math.log(10)
PHI = phi = (1 + math.sqrt(5)) / 2
PI = pi = math.pi
HALF_PI = half_pi = math.pi / 2
TAU = tau = math.tau
INF = inf = math.inf
NAN = nan = math.nan

__all__ = [
    "HALF_PI", "INF", "LN2", "LN10", "LOG2E", "LOG10E", "NAN", "PHI", "PI", "TAU", "E", "Float", "Int",
    "Scalar", "bool", "dtype_from_numpy", "dtype_to_numpy", "e", "float16", "float32", "float64", "half_pi",
    "handle", "inf", "int8", "int16", "int32", "int64", "ln2", "ln10", "log2e", "log10e", "mat22", "mat22d",
    "mat22f", "mat22h", "mat33", "mat33d", "mat33f", "mat33h", "mat44", "mat44d", "mat44f", "mat44h", "nan",
    "phi", "pi", "quat", "quatd", "quatf", "quath", "spatial_matrix", "spatial_matrixd", "spatial_matrixf",
    "spatial_matrixh", "spatial_vector", "spatial_vectord", "spatial_vectorf", "spatial_vectorh", "tau",
    "transform", "transform_expand", "transformd", "transformf", "transformh", "uint8", "uint16", "uint32",
    "uint64", "vec2", "vec2b", "vec2d", "vec2f", "vec2h", "vec2i", "vec2l", "vec2s", "vec2ub", "vec2ui",
    "vec2ul", "vec2us", "vec3", "vec3b", "vec3d", "vec3f", "vec3h", "vec3i", "vec3l", "vec3s", "vec3ub",
    "vec3ui", "vec3ul", "vec3us", "vec4", "vec4b", "vec4d", "vec4f", "vec4h", "vec4i", "vec4l", "vec4s",
    "vec4ub", "vec4ui", "vec4ul", "vec4us",
]  # fmt: skip
