"""Pictures in memory and in files."""

import os
from base64 import b64encode
from collections.abc import Sequence
from math import inf
from typing import Any

from ... import _native
from ... import jit as dr
from .._types import SCALAR, family_of, types
from .layout import AlphaTransform, FileFormat, FilterBoundaryCondition, PixelFormat, Type, recognise
from .notes import note_value
from .pixels import Pixels
from .sources import array_pixels

_CLAMP = FilterBoundaryCondition.Clamp
_ROOT = "<root>"


class Bitmap(Pixels):
    """Pixels of named channels, all of one type. It is made in one of these ways:

    Bitmap(path or stream)
    Bitmap(array or tensor, pixel_format=None, channel_names=[])
    Bitmap(pixel_format, component_format, size, channel_count=0, channel_names=[])
    Bitmap(other)
    """

    def __init__(self, *args: Any, **options: Any) -> None:
        named = (options[key] for key in ("path", "stream", "array", "pixel_format") if key in options)
        first = args[0] if args else next(named, None)
        if isinstance(first, PixelFormat):
            self._allocate(*args, **options)
        elif isinstance(first, Bitmap):
            self._allocate_like(first, data=bytearray(first._data))
        elif isinstance(first, str | os.PathLike) or hasattr(first, "read"):
            self._read(first)
        else:
            self._copy_array(*args, **options)

    def _allocate_like(self, other: "Bitmap", data: bytearray | None = None, **changes: Any) -> "Bitmap":
        form: dict[str, Any] = {"pixel_format": other._format, "component_format": other._type}
        form |= {"size": other.size(), "channel_names": other._names(), **changes}
        self._allocate(**form, data=data)
        self._srgb, self._premultiplied = other._srgb, other._premultiplied
        self._metadata = dict(other._metadata)
        return self

    def _like(self, **changes: Any) -> "Bitmap":
        return object.__new__(Bitmap)._allocate_like(self, **changes)

    def _copy_array(self, array: Any, pixel_format: Any = None, channel_names: Sequence[str] = ()) -> None:
        data, component, (height, width, count) = array_pixels(array)
        if pixel_format is None:
            usual = PixelFormat(count - 1) if 1 <= count <= 4 else PixelFormat.MultiChannel
            named = recognise(channel_names)
            in_order = list(named.name) == list(channel_names)
            pixel_format = named if in_order else PixelFormat.MultiChannel if channel_names else usual
        self._allocate(pixel_format, component, (width, height), count, channel_names, data=data)

    def _read(self, source: Any) -> None:
        is_path = not hasattr(source, "read")
        pixels = _native.bitmap_read(os.fsencode(source) if is_path else source.read(), is_path)
        data, width, height, component, names, srgb, premultiplied, notes = pixels
        layers = {name.rpartition(".")[0] for name in names}
        letters = [name.rpartition(".")[2].upper() for name in names]
        found = recognise(letters) if len(layers) == 1 else PixelFormat.MultiChannel
        self._allocate(found, Type(component + 1), (width, height), len(names), names, data=data)
        self._srgb, self._premultiplied = bool(srgb), bool(premultiplied)
        self._metadata = {note[0]: note_value(note) for note in notes}

    # --- Pixels ---

    def convert(
        self,
        pixel_format: "PixelFormat | Bitmap | None" = None,
        component_format: Type | None = None,
        srgb_gamma: bool | None = None,
        alpha_transform: AlphaTransform = AlphaTransform.Empty,
        *,
        target: "Bitmap | None" = None,
    ) -> "Bitmap":
        """A copy with whichever of these are given. Given a bitmap instead, it fills that."""
        target = pixel_format if isinstance(pixel_format, Bitmap) else target
        if target is None:
            target = self._like(
                pixel_format=self._format if pixel_format is None else pixel_format,
                component_format=self._type if component_format is None else component_format,
            )
            target.set_srgb_gamma(self._srgb if srgb_gamma is None else srgb_gamma)
            if alpha_transform is not AlphaTransform.Empty:
                target.set_premultiplied_alpha(alpha_transform is AlphaTransform.Premultiply)
        _native.bitmap_convert(target._lend(), self._lend())
        return target

    def resample(
        self,
        res: Any = None,
        rfilter: Any = None,
        bc: Sequence[FilterBoundaryCondition] = (_CLAMP, _CLAMP),
        clamp: Sequence[float] = (-inf, inf),
        temp: "Bitmap | None" = None,
        *,
        target: "Bitmap | None" = None,
    ) -> "Bitmap":
        """Scales to the size `res`, or into a bitmap. The default filter is Lanczos's with two lobes."""
        target = target or (res if isinstance(res, Bitmap) else self._like(size=res))
        rfilter = rfilter or types.load_dict({"type": "lanczos", "lobes": 2})

        def weigh(distances: bytes) -> bytes:
            return bytes(rfilter._weights(family_of("llvm").Float(memoryview(distances).cast("f"))).memview())

        how = (rfilter.radius(), bc[0].value, bc[1].value, clamp[0], clamp[1])
        _native.bitmap_resample(target._lend(), self._lend(), weigh, how)
        return target

    def accumulate(self, bitmap: "Bitmap", *window: Any, **named: Any) -> None:
        """Adds a bitmap: whole, or at `target_offset`, or `source_offset, target_offset, size`."""
        parts = {"source_offset": 0, "target_offset": 0, "size": bitmap.size()}
        parts |= dict(
            zip(["target_offset"] if len(window) == 1 and not named else parts, window, strict=False)
        )
        parts |= named
        numbers = tuple(x for part in parts.values() for x in SCALAR.Vector2i(part))
        source = Bitmap(self) if bitmap is self else bitmap
        _native.bitmap_add(self._lend(), source._lend(), numbers)

    def split(self) -> list[tuple[str, "Bitmap"]]:
        """Each layer by its name, which is "<root>" for the channels without one."""
        if self._format is not PixelFormat.MultiChannel:
            return [(_ROOT, self)]
        layers: dict[str, list[str]] = {}
        for layer, _, letter in (name.rpartition(".") for name in self._names()):
            layers.setdefault(layer, []).append(letter)
        return [(layer or _ROOT, self._layer(layer, letters)) for layer, letters in sorted(layers.items())]

    def _layer(self, layer: str, letters: list[str]) -> "Bitmap":
        part = self._like(pixel_format=recognise(letters), channel_names=letters)
        part._metadata.clear()
        _native.bitmap_convert(
            part._lend([f"{layer}.{x}" if layer else x for x in part._names()]), self._lend()
        )
        return part

    def _floats(self) -> "memoryview[float]":
        return memoryview(self._data).cast("f")

    def _texels(self, raw: bool) -> Any:
        """A tensor of linear floats with one channel or three, for a texture."""
        lone = self.channel_count() == 1
        grey = lone or self._format is PixelFormat.YA
        texels = self._like(
            pixel_format=PixelFormat.Y if grey else PixelFormat.RGB, component_format=Type.Float32
        )
        texels.set_srgb_gamma(raw and self._srgb)
        _native.bitmap_convert(texels._lend(), self._lend("Y" if lone else ()))
        flat = family_of("llvm").Float(texels._floats())
        return dr.tensor_t(type(flat))(flat, (self._height, self._width, texels.channel_count()))

    # --- Files ---

    def write(
        self, path: Any = None, format: FileFormat = FileFormat.Auto, quality: int = -1, stream: Any = None
    ) -> None:
        """To a path or a stream. `quality` is a JPEG's; the other formats lose nothing."""
        target = path if stream is None else stream
        pixels, quality = self._lend(with_notes=True), min(max(quality, 0), 100)
        if hasattr(target, "write"):
            target.write(_native.bitmap_write(pixels, None, format.value, quality))
        else:
            _native.bitmap_write(pixels, os.fsencode(target), format.value, quality)

    write_async = write  # So the file is whole on return, and a failure is raised where it was caused.

    @staticmethod
    def detect_file_format(stream: Any) -> FileFormat:
        start = stream.tell()
        content = stream.read()
        stream.seek(start)
        return FileFormat(_native.bitmap_detect(content) or -1)

    def _repr_png_(self) -> bytes | None:
        if self._format is PixelFormat.MultiChannel or not self.pixel_count():
            return None
        shown = self.convert(PixelFormat.RGB, Type.UInt8, True)
        return _native.bitmap_write(shown._lend(), None, FileFormat.PNG.value, 0)

    def _repr_html_(self) -> str | None:
        png = self._repr_png_()
        return None if png is None else f'<img src="data:image/png;base64,{b64encode(png).decode()}">'


for _enum in (PixelFormat, FileFormat, AlphaTransform):
    setattr(Bitmap, _enum.__name__, _enum)
for _type in Type:
    setattr(Bitmap, _type.name, _type)
