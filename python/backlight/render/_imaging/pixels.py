"""A bitmap's memory and its description."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from .._types import SCALAR
from .layout import Field, Flags, PixelFormat, Struct, Type, names_for
from .notes import pack_note

if TYPE_CHECKING:
    from ..._native.imaging import _Pixels


class Pixels:
    """The part of `Bitmap` that computes nothing. Other libraries share its memory, which never moves."""

    def _allocate(
        self,
        pixel_format: PixelFormat,
        component_format: Type,
        size: Any,
        channel_count: int = 0,
        channel_names: Sequence[str] = (),
        *,
        data: bytearray | None = None,
    ) -> None:
        self._format, self._type = PixelFormat(pixel_format), Type(component_format)
        self._width, self._height = SCALAR.Vector2i(size)
        if min(self._width, self._height) < 0 or self._type is Type.Invalid:
            raise RuntimeError(f"a bitmap cannot have {list(size)} pixels of the type {self._type.name}")
        names = names_for(self._format, channel_count, channel_names)
        self._struct = Struct([Field(name, self._type, i * self._type.size) for i, name in enumerate(names)])
        self._data = bytearray(self.buffer_size()) if data is None else data
        self._srgb, self._premultiplied = self._type is Type.UInt8, True
        self._metadata: dict[str, Any] = {}

    def _names(self) -> tuple[str, ...]:
        return tuple(field.name for field in self._struct)

    def _lend(self, names: Sequence[str] = (), with_notes: bool = False) -> "_Pixels":
        notes = tuple(pack_note(*item) for item in sorted(self._metadata.items())) if with_notes else ()
        return (
            *(self._data, self._width, self._height, self._type - 1),
            *(tuple(names) or self._names(), self._srgb, self._premultiplied, notes),
        )

    def pixel_format(self) -> PixelFormat:
        return self._format

    def component_format(self) -> Type:
        return self._type

    def size(self) -> Any:
        return SCALAR.Vector2u(self._width, self._height)

    def width(self) -> int:
        return int(self._width)

    def height(self) -> int:
        return int(self._height)

    def pixel_count(self) -> int:
        return self.width() * self.height()

    def channel_count(self) -> int:
        return len(self._struct)

    def has_alpha(self) -> bool:
        return "A" in self._format.name

    def bytes_per_pixel(self) -> int:
        return self.channel_count() * self._type.size

    def buffer_size(self) -> int:
        return self.pixel_count() * self.bytes_per_pixel()

    def srgb_gamma(self) -> bool:
        return self._srgb

    def set_srgb_gamma(self, value: bool) -> None:
        """Says how the values are meant, and leaves them as they are. So does `set_premultiplied_alpha`."""
        self._srgb = bool(value)

    def premultiplied_alpha(self) -> bool:
        return self._premultiplied

    def set_premultiplied_alpha(self, value: bool) -> None:
        self._premultiplied = bool(value)

    def metadata(self) -> dict[str, Any]:
        return self._metadata

    def struct_(self) -> Struct:
        colour = Flags(Flags.Gamma * self._srgb | Flags.PremultipliedAlpha * self._premultiplied)
        roles = {"W": Flags.Weight, **({"A": Flags.Alpha} if self.has_alpha() else {})}
        for field in self._struct:
            field.flags = roles.get(field.name, colour) | Flags.Normalized * (self._type < Type.Float16)
        return self._struct

    def clear(self) -> None:
        self._data[:] = bytes(len(self._data))

    def vflip(self) -> None:
        data, step = self._data, self._width * self.bytes_per_pixel()
        data[:] = b"".join(data[y * step : (y + 1) * step] for y in reversed(range(self._height)))

    @property
    def __array_interface__(self) -> dict[str, Any]:
        channels = (self.channel_count(),) if self.channel_count() > 1 else ()
        return {
            "shape": (self._height, self._width, *channels),
            "typestr": f"<{self._type.name[0].lower()}{self._type.size}",
            "data": self._data,
            "version": 3,
        }

    def __dlpack__(self, **options: Any) -> Any:
        import numpy

        return numpy.atleast_3d(numpy.asarray(self)).__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return 1, 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pixels) and self._lend(with_notes=True) == other._lend(with_notes=True)

    __hash__ = object.__hash__

    def __repr__(self) -> str:
        notes = "".join(f"\n  {name} => {value!r}," for name, value in self._metadata.items())
        members = {
            "pixel_format": self._format.name.lower(),
            "component_format": self._type.name.lower(),
            "size": [self._width, self._height],
            "srgb_gamma": int(self._srgb),
            "struct": self.struct_(),
            **({"metadata": "{" + notes + "\n}"} if notes else {}),
            "data": f"[ {self.buffer_size():,} bytes of image data ]",
        }
        return listing("Bitmap", members)


def listing(title: str, members: dict[str, Any]) -> str:
    rows = (f"  {name} = {value}".replace("\n", "\n  ") for name, value in members.items())
    return title + "[\n" + ",\n".join(rows) + "\n]"
