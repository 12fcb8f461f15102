"""Films: the size and channels of a picture, and the sums that it is developed from."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ... import jit as dr
from .._calls.reader import array_family
from .._core import FilmFlags, spectrum_to_srgb
from .._objects import Object
from .._types import SCALAR, types
from .bitmap import Bitmap
from .block import ImageBlock
from .layout import PixelFormat, Type

# In the order of hdrfilm.c's choices.
_CHANNELS = "RGB", "RGBA", "XYZ", "XYZA", "Y", "YA"
COMPONENTS = Type.Float16, Type.Float32
_EXTENSIONS = ".exr", ".exr", ".rgbe", ".pfm"

_COMMON = (
    "width",
    "height",
    "pixel_format",
    "component_format",
    "file_format",
    "crop_width",
    "crop_height",
    "crop_offset_x",
    "crop_offset_y",
    "sample_border",
)


class Film(Object):
    """It sums red, green, blue, any alpha, the weight, and then the AOVs.

    A subclass starts as an `hdrfilm`. Its methods serve the integrators that are written in Python.
    """

    _kind = "film"
    _aovs: Sequence[str] = ()
    _sums: ImageBlock | None = None
    _shown: Any = None
    """A developed picture, which stands for the sums until they are needed."""
    m_flags: int = FilmFlags.Empty

    def __init__(self, props: Any) -> None:
        common = {name: props[name] for name in _COMMON if name in props}
        common |= {name: props[name] for name, child in props.objects(False) if child._kind == "filter"}
        self._adopt(types.load_dict({"type": "hdrfilm", **common})._handle)._foreign = True

    @classmethod
    def _class_for(cls, about: Any) -> Any:
        from .specfilm import SpectralFilm

        return SpectralFilm if about.plugin == "specfilm" else Film

    # --- Its form ---

    def size(self) -> Any:
        return self._read("size", SCALAR.Vector2u)

    def crop_size(self) -> Any:
        return self._read("crop_size", SCALAR.Vector2u)

    def crop_offset(self) -> Any:
        return self._read("crop_offset", SCALAR.Point2u)

    def sample_border(self) -> bool:
        return bool(self._numbers("sample_border")[0])

    def rfilter(self) -> Any:
        return self._child("filter")

    def flags(self) -> int:
        return int(self.m_flags) | FilmFlags.Alpha * ("A" in self._channels())

    def base_channels_count(self) -> int:
        return len(self._channels())

    def sensor_response_function(self) -> None:
        """None: a `specfilm` keeps its responses apart."""

    def _channels(self) -> str:
        name: str = _CHANNELS[self._numbers("pixel_format")[0]]
        return name + "A" * bool(self.m_flags & FilmFlags.Alpha and "A" not in name)

    def _colours(self) -> str:
        return self._channels().removesuffix("A")

    def _raw_channels(self) -> list[str]:
        return [*("RGBAW" if "A" in self._channels() else "RGBW"), *self._aovs]

    # --- Samples ---

    def prepare(self, aovs: Sequence[str]) -> int:
        """Empties it, makes room for these AOVs, and gives the number of its sums a pixel."""
        if len({*"RGBAW", *aovs}) < 5 + len(aovs):
            raise RuntimeError(f"duplicate channel name among R, G, B, A, W and {list(aovs)}")
        self._aovs, self._shown = tuple(aovs), None
        self._sums = ImageBlock(self.crop_size(), self.crop_offset(), len(self._raw_channels()))
        return self._sums.channel_count()

    def create_block(self, size: Any = 0, normalize: bool = False, borders: bool = False) -> ImageBlock:
        """By default it covers the crop window."""
        window = (size, 0) if dr.any(SCALAR.Vector2u(size) != 0) else (self.crop_size(), self.crop_offset())
        return ImageBlock(*window, len(self._raw_channels()), self.rfilter(), borders, normalize)

    def prepare_sample(
        self,
        spec: Any,
        wavelengths: Any,
        nChannels: int,
        weight: Any = 1.0,
        alpha: Any = 1.0,
        active: Any = True,
    ) -> list[Any]:
        """A sample's value for each channel of a block. A film with `FilmFlags.Special` has its own."""
        values = [*spectrum_to_srgb(spec, wavelengths), *([alpha] if "A" in self._channels() else []), weight]
        return [types.Float(x) for x in values + [0] * (nChannels - len(values))]

    def put_block(self, block: ImageBlock) -> None:
        self._storage().put_block(block)
        self._shown = None

    def clear(self) -> None:
        if self._sums or self._shown is not None:
            Film.prepare(self, self._aovs)

    def schedule_storage(self) -> None:
        dr.schedule(self._storage().tensor())

    def _show(self, picture: Any, aovs: Sequence[str] | None = None) -> None:
        """Takes a picture that was developed elsewhere: with `aovs`, by a built-in integrator."""
        own = [
            x
            for x in ("create_block", "prepare_sample", "put_block", "develop")
            if getattr(type(self), x) is not getattr(Film, x)
        ]
        if aovs is not None and own and self._is_plugin():
            raise NotImplementedError(f"a built-in integrator cannot use {type(self).__name__}.{own[0]}()")
        self._sums, self._shown, self._aovs = None, picture, self._aovs if aovs is None else tuple(aovs)

    def _sums_of(self, picture: Any) -> ImageBlock:
        colours, rest = split_channels(picture, len(self._colours()))
        rgb = _recolour(colours, self._colours(), "RGB")
        rest.insert(int("A" in self._channels()), 1)
        return ImageBlock(join_channels(rgb + rest, picture.shape), self.crop_offset())

    def _storage(self) -> ImageBlock:
        if self._sums is None and self._shown is not None:
            self._sums = self._sums_of(self._shown)
        if self._sums is None:
            raise RuntimeError("the film is empty: render with it, or call prepare() first")
        return self._sums

    # --- The picture ---

    def develop(self, raw: bool = False) -> Any:
        """The weighted means by row, column and channel, or with `raw` the sums."""
        if self._shown is not None and not raw:
            return types.TensorXf(self._shown)
        sums = types.TensorXf(self._storage().tensor())
        return sums if raw else self._developed(sums)

    def _developed(self, sums: Any) -> Any:
        colours, rest = split_channels(sums, 3)
        weight = rest.pop(int("A" in self._channels()))
        colours = _recolour(colours, "RGB", self._colours())
        return join_channels([x / dr.select(weight == 0, 1, weight) for x in colours + rest], sums.shape)

    def bitmap(self, raw: bool = False) -> Bitmap:
        names = self._raw_channels() if raw else [*self._channels(), *self._aovs]
        picture = self.develop(raw)
        return Bitmap(picture, channel_names=names if len(names) == picture.shape[2] else ())

    def write(self, path: Any) -> None:
        """In its `file_format`, whose extension replaces the path's."""
        extension = _EXTENSIONS[self._numbers("file_format")[0]]
        component = COMPONENTS[self._numbers("component_format")[0]] if extension == ".exr" else None
        self.bitmap().convert(component_format=component).write(Path(path).with_suffix(extension))

    def _described(self) -> dict[str, Any]:
        window = {"size": self.size(), "crop_size": self.crop_size(), "crop_offset": self.crop_offset()}
        return window | super()._described()


def split_channels(tensor: Any, colours: int) -> tuple[list[Any], list[Any]]:
    """An array for each channel, as the colours and the rest."""
    height, width, count = tensor.shape
    Float, first = array_family().Float, dr.arange(array_family().UInt32, height * width) * count
    channels = [dr.gather(Float, Float(tensor.array), first + c) for c in range(count)]
    return channels[:colours], channels[colours:]


def join_channels(channels: list[Any], shape: Sequence[int]) -> Any:
    values = dr.ravel(array_family().ArrayXf(channels))
    return types.TensorXf(values, (*shape[:2], len(channels)))


def _recolour(colour: list[Any], source: str, target: str) -> list[Any]:
    """Between "RGB", "XYZ" and "Y", by the factors that a bitmap's conversion has."""
    if source == target:
        return colour
    primaries = SCALAR.TensorXf([[[float(x == y) for x in source] for y in source]])
    factors = Bitmap(primaries, PixelFormat[source]).convert(PixelFormat[target])._floats()
    return [sum(x * factors[i * len(target) + c] for i, x in enumerate(colour)) for c in range(len(target))]
