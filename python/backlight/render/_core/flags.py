"""The enumerations, with the numbers that programs written for Mitsuba expect."""

from enum import Enum, IntEnum
from typing import Any

__all__ = [
    "BSDFFlags", "EmitterFlags", "FilmFlags", "MicrofacetType", "RayFlags", "ShapeType", "TransportMode",
    "has_flag",
]  # fmt: skip


class BSDFFlags(IntEnum):
    Empty = 0
    Null = 0x1
    DiffuseReflection = 0x2
    DiffuseTransmission = 0x4
    GlossyReflection = 0x8
    GlossyTransmission = 0x10
    DeltaReflection = 0x20
    DeltaTransmission = 0x40
    Delta1DReflection = 0x80
    Delta1DTransmission = 0x100
    Anisotropic = 0x1000
    SpatiallyVarying = 0x2000
    NonSymmetric = 0x4000
    FrontSide = 0x8000
    BackSide = 0x10000
    NeedsDifferentials = 0x20000
    Reflection = DiffuseReflection | GlossyReflection | DeltaReflection | Delta1DReflection
    Transmission = Null | DiffuseTransmission | GlossyTransmission | DeltaTransmission | Delta1DTransmission
    Diffuse = DiffuseReflection | DiffuseTransmission
    Glossy = GlossyReflection | GlossyTransmission
    Smooth = Diffuse | Glossy
    Delta = Null | DeltaReflection | DeltaTransmission
    Delta1D = Delta1DReflection | Delta1DTransmission
    All = Smooth | Delta | Delta1D


class EmitterFlags(IntEnum):
    Empty = 0
    DeltaPosition = 0x1
    DeltaDirection = 0x2
    Infinite = 0x4
    Surface = 0x8
    SpatiallyVarying = 0x10
    Delta = DeltaPosition | DeltaDirection


class RayFlags(IntEnum):
    Empty = 0
    Minimal = 0x1
    UV = 0x2
    dPdUV = 0x4
    ShadingFrame = 0x8
    dNGdUV = 0x10
    dNSdUV = 0x20
    FollowShape = 0x80
    DetachShape = 0x100
    All = UV | dPdUV | ShadingFrame
    AllNonDifferentiable = All | DetachShape


class FilmFlags(IntEnum):
    Empty = 0
    Alpha = 0x1
    Spectral = 0x2
    Special = 0x4


class ShapeType(IntEnum):
    Invalid = 0
    Mesh = 0x1
    Rectangle = 0x2 | Mesh
    BSplineCurve = 0x4
    LinearCurve = 0x8
    Cylinder = 0x10
    Disk = 0x20
    SDFGrid = 0x40
    Sphere = 0x80
    Ellipsoids = 0x100
    EllipsoidsMesh = 0x200 | Mesh


class TransportMode(Enum):
    Radiance = 0
    Importance = 1


class MicrofacetType(IntEnum):
    Beckmann = 0
    GGX = 1


def has_flag(flags: Any, flag: int) -> Any:
    """Whether a number, or each lane of an array, has any bit of `flag`."""
    return (flags & int(flag)) != 0
