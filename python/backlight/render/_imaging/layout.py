"""What a bitmap's pixels consist of."""

import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, IntEnum, IntFlag


class Type(IntEnum):
    """One more than `bl_component`."""

    Invalid = 0
    Int8 = 1
    UInt8 = 2
    Int16 = 3
    UInt16 = 4
    Int32 = 5
    UInt32 = 6
    Int64 = 7
    UInt64 = 8
    Float16 = 9
    Float32 = 10
    Float64 = 11

    @property
    def code(self) -> str:
        """In the buffer protocol."""
        return "xbBhHiIqQefd"[self]

    @property
    def size(self) -> int:
        return struct.calcsize(self.code)


class Flags(IntFlag):
    Empty = 0
    Normalized = 1
    Gamma = 2
    Weight = 16
    Alpha = 32
    PremultipliedAlpha = 64


class PixelFormat(Enum):
    Y = 0
    YA = 1
    RGB = 2
    RGBA = 3
    RGBW = 4
    RGBAW = 5
    XYZ = 6
    XYZA = 7
    MultiChannel = 8


class FileFormat(Enum):
    """As `bl_file_format`."""

    Unknown = -1
    Auto = 0
    OpenEXR = 1
    PNG = 2
    JPEG = 3
    PFM = 4
    RGBE = 5
    PPM = 6
    BMP = 7
    TGA = 8


class AlphaTransform(Enum):
    Empty = 0
    Premultiply = 1
    Unpremultiply = 2


class FilterBoundaryCondition(Enum):
    """As `bl_edge`."""

    Clamp = 0
    Repeat = 1
    Mirror = 2
    Zero = 3
    One = 4


@dataclass
class Field:
    name: str
    type: Type
    offset: int
    flags: Flags = Flags.Empty

    def __repr__(self) -> str:
        words = [str(flag.name).lower().replace("dalpha", "d alpha") for flag in self.flags]
        return f"{self.type.name.lower()} {self.name}; // " + ", ".join([f"@{self.offset}", *words])


@dataclass
class Struct:
    """The channels of a pixel. Their names may be changed."""

    fields: list[Field]

    Type = Type
    Flags = Flags
    Field = Field

    def __len__(self) -> int:
        return len(self.fields)

    def __iter__(self) -> Iterator["_Field"]:
        return iter(self.fields)

    def __contains__(self, name: object) -> bool:
        return any(field.name == name for field in self)

    def __getitem__(self, key: int | str) -> "_Field":
        return {field.name: field for field in self}[key] if isinstance(key, str) else self.fields[key]

    def __repr__(self) -> str:
        return "Struct[\n" + "".join(f"  {field!r}\n" for field in self) + "]"

    field, has_field, field_count = __getitem__, __contains__, __len__


_Field = Field


def names_for(pixel_format: PixelFormat, count: int, given: Sequence[str]) -> list[str]:
    """The channels' names. `count` may be 0, and only `MultiChannel` uses those given."""
    if pixel_format is not PixelFormat.MultiChannel:
        names = list(pixel_format.name)
    else:
        names = list(given) or [f"ch{i:0{len(str(count - 1))}}" for i in range(count)]
    if not names or count not in (0, len(names)):
        raise RuntimeError(f"a bitmap of {count} channels cannot have the channels {names}")
    if len(set(names)) < len(names):
        raise RuntimeError(f"duplicate channel name among {names}")
    return names


def recognise(names: Sequence[str]) -> PixelFormat:
    """The format whose channels these are, in any order."""
    return next((f for f in PixelFormat if sorted(f.name) == sorted(names)), PixelFormat.MultiChannel)
