"""The kinds of scalar: the IR's types, with the signedness that it leaves to its operations."""

import math
import struct
from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class Kind:
    name: str
    ir: str
    size: int  # in memory
    code: str  # of the `struct` module
    is_float: bool = False
    is_int: bool = False
    is_signed: bool = False

    def fit(self, number: float) -> float:
        """The number as this kind holds it: rounded, or truncated and wrapped."""
        if self.is_float:
            try:
                return float(struct.unpack(self.code, struct.pack(self.code, number))[0])
            except OverflowError:
                return math.copysign(math.inf, number)
        if not self.is_int:
            return bool(number)
        half = 1 << (8 * self.size - 1)
        return (int(number) + half) % (2 * half) - half if self.is_signed else int(number) % (2 * half)

    def bits(self, number: float) -> int:
        if self.is_int:
            return int(number) % (1 << 8 * self.size)
        return int.from_bytes(struct.pack("<" + self.code, self.fit(number)), "little")

    def __repr__(self) -> str:
        return self.name


BOOL = Kind("bool", "bool", 1, "?")
I8 = Kind("int8", "i8", 1, "b", is_int=True, is_signed=True)
I16 = Kind("int16", "i16", 2, "h", is_int=True, is_signed=True)
I32 = Kind("int32", "i32", 4, "i", is_int=True, is_signed=True)
I64 = Kind("int64", "i64", 8, "q", is_int=True, is_signed=True)
U8 = Kind("uint8", "i8", 1, "B", is_int=True)
U16 = Kind("uint16", "i16", 2, "H", is_int=True)
U32 = Kind("uint32", "i32", 4, "I", is_int=True)
U64 = Kind("uint64", "i64", 8, "Q", is_int=True)
F16 = Kind("float16", "f16", 2, "e", is_float=True, is_signed=True)
F32 = Kind("float32", "f32", 4, "f", is_float=True, is_signed=True)
F64 = Kind("float64", "f64", 8, "d", is_float=True, is_signed=True)
MEM = Kind("mem", "mem", 4, "I", is_int=True)

# Stands for one of a kernel's memories by number, since a `mem` itself cannot be chosen at run time.
HANDLE = Kind("handle", "i32", 4, "i", is_int=True, is_signed=True)
