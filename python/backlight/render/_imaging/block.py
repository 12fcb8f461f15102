"""Filtered samples into and out of a grid of pixels."""

from typing import Any

from ... import jit as dr
from .._calls.reader import array_family
from .._core import Log, LogLevel, spectrum_to_srgb
from .._types import SCALAR, types
from .footprint import Axis, fold
from .pixels import listing


class ImageBlock:
    """A rectangle of a picture, perhaps with a border as wide as its filter reaches. It is made by

        ImageBlock(size, offset, channel_count, rfilter=None, border=..., normalize=False, ...)
        ImageBlock(tensor, offset=(0, 0), rfilter=None, border=..., normalize=False, ...)

    With `normalize`, the weights of each sample sum to one. `coalesce` is kept, and changes nothing.
    """

    def __init__(self, *args: Any, **options: Any) -> None:
        from_tensor = "tensor" in options or (args and dr.is_tensor_v(args[0]))
        (self._from_tensor if from_tensor else self._from_size)(*args, **options)

    def _from_size(self, size: Any, offset: Any, channel_count: int, *args: Any, **options: Any) -> None:
        self._configure(offset, *args, **options)
        self._size, self._channels = SCALAR.Vector2u(size), channel_count
        self.clear()

    def _from_tensor(self, tensor: Any, offset: Any = 0, *args: Any, **options: Any) -> None:
        self._configure(offset, *args, **options)
        if tensor.ndim != 3 or min(tensor.shape[:2]) < 2 * self._border:
            raise RuntimeError(
                f"a tensor of shape {tensor.shape} is no picture with a border of {self._border}"
            )
        height, width, self._channels = tensor.shape
        self._size = SCALAR.Vector2u(width, height) - 2 * self._border
        self._tensor = self._types.TensorXf(tensor)

    def _configure(
        self,
        offset: Any,
        rfilter: Any = None,
        border: bool | None = None,
        normalize: bool = False,
        coalesce: bool | None = None,
        warn_negative: bool | None = None,
        warn_invalid: bool | None = None,
    ) -> None:
        def given(value: bool | None, default: bool) -> bool:
            return default if value is None else value

        self._types, self._arrays, scalar = types.family, array_family(), not types.jit
        self._offset = SCALAR.Point2i(offset)
        self._rfilter = None if rfilter is None or rfilter.is_box_filter() else rfilter
        self._border: int = rfilter.border_size() if self._rfilter and given(border, scalar) else 0
        self._normalize, self._coalesce = normalize, given(coalesce, not scalar)
        self._warn_negative, self._warn_invalid = given(warn_negative, scalar), given(warn_invalid, scalar)

    # --- Samples ---

    def put(self, pos: Any, *args: Any, **options: Any) -> None:
        """Adds samples at `pos`, in the picture's pixels. They are given by

        put(pos, values, active=True)
        put(pos, wavelengths, value, alpha=1, weight=1, active=True)
        """
        second = args[1] if len(args) > 1 else options.get("value", True)
        is_mask = isinstance(second, bool) or dr.is_mask_v(second)
        (self._put_values if is_mask else self._put_colour)(pos, *args, **options)

    def _put_colour(
        self, pos: Any, wavelengths: Any, value: Any, alpha: Any = 1.0, weight: Any = 1.0, active: Any = True
    ) -> None:
        rest = [alpha, weight] if self._channels == 5 else [weight]
        self._put_values(pos, [*spectrum_to_srgb(value, wavelengths), *rest], active)

    def _put_values(self, pos: Any, values: Any, active: Any = True) -> None:
        values = [self._arrays.Float(value) for value in values]
        if len(values) != self._channels:
            raise RuntimeError(f"a block of {self._channels} channels cannot take {len(values)} values")
        self._check(values, active)
        x, y = self._axes(pos)
        packet, target = self._arrays.ArrayXf(values), self._tensor.array
        if self._normalize and self._rfilter:
            packet *= _inverse(dr.detach(x.total() * y.total()))

        def add(state: None, pixel: Any, weight: Any, there: Any) -> None:
            dr.scatter_add(target, packet * weight, pixel, there)

        fold(x, y, active, None, add)

    def read(self, pos: Any, active: Any = True) -> list[Any]:
        """Each channel's filtered sum of the pixels round `pos`."""
        x, y = self._axes(pos)
        place = self._arrays.Point2f(pos) - SCALAR.Point2f(self._offset)
        active = dr.all((place >= 0) & (place < SCALAR.Point2f(self._size))) & active
        Float, source = self._arrays.Float, self._arrays.Float(self._tensor.array)

        def add(sums: list[Any], pixel: Any, weight: Any, there: Any) -> list[Any]:
            values = [
                dr.gather(Float, source, pixel * self._channels + c, there) for c in range(self._channels)
            ]
            return [
                total + value * weight for total, value in zip(sums, [*values, Float(there)], strict=True)
            ]

        *sums, weight = fold(x, y, active, [Float(0) for _ in range(self._channels + 1)], add)
        if self._normalize:
            sums = [total * _inverse(dr.detach(weight)) for total in sums]
        return sums if self._types.jit else [total[0] for total in sums]

    def _axes(self, pos: Any) -> tuple[Axis, Axis]:
        place = self._arrays.Point2f(pos) - SCALAR.Point2f(self._offset - self._border)
        height, width, _ = self._shape()
        return Axis(place.x, width, self._rfilter), Axis(place.y, height, self._rfilter)

    def _check(self, values: list[Any], active: Any) -> None:
        wrong = [value < -1e-5 for value in values if self._warn_negative]
        wrong += [~dr.isfinite(value) for value in values if self._warn_invalid]
        if wrong and dr.any(dr.any(wrong) & active):
            Log(LogLevel.Warn, f"Invalid sample value: {values}")

    # --- The whole block ---

    def _shape(self) -> tuple[int, int, int]:
        return self._size.y + 2 * self._border, self._size.x + 2 * self._border, self._channels

    def clear(self) -> None:
        self._tensor = dr.zeros(self._types.TensorXf, self._shape())

    def put_block(self, block: "ImageBlock") -> None:
        """Adds the part of another that overlaps this one, borders included."""
        if block._channels != self._channels:
            raise RuntimeError(f"a block of {self._channels} channels cannot take one of {block._channels}")
        x, y = (block._offset - block._border) - (self._offset - self._border)
        if (x, y) == (0, 0) and block._shape() == self._shape():
            self._tensor += block._tensor
            return
        own = [
            slice(max(shift, 0), min(shift + theirs, ours))
            for shift, theirs, ours in zip((y, x), block._shape(), self._shape(), strict=False)
        ]
        if all(part.start < part.stop for part in own):
            other = [
                slice(part.start - shift, part.stop - shift) for part, shift in zip(own, (y, x), strict=True)
            ]
            self._tensor[*own] += block._tensor[*other]

    def tensor(self) -> Any:
        return self._tensor

    def offset(self) -> Any:
        return SCALAR.Point2i(self._offset)

    def set_offset(self, offset: Any) -> None:
        self._offset = SCALAR.Point2i(offset)

    def size(self) -> Any:
        return SCALAR.Vector2u(self._size)

    def set_size(self, size: Any) -> None:
        """Another size clears it."""
        if dr.any(self._size != SCALAR.Vector2u(size)):
            self._size = SCALAR.Vector2u(size)
            self.clear()

    def width(self) -> int:
        return int(self._size.x)

    def height(self) -> int:
        return int(self._size.y)

    def channel_count(self) -> int:
        return self._channels

    def rfilter(self) -> Any:
        return self._rfilter

    def border_size(self) -> int:
        return self._border

    def has_border(self) -> bool:
        return self._border != 0

    def normalize(self) -> bool:
        return self._normalize

    def set_normalize(self, value: bool) -> None:
        self._normalize = value

    def coalesce(self) -> bool:
        return self._coalesce

    def set_coalesce(self, value: bool) -> None:
        self._coalesce = value

    def warn_negative(self) -> bool:
        return self._warn_negative

    def set_warn_negative(self, value: bool) -> None:
        self._warn_negative = value

    def warn_invalid(self) -> bool:
        return self._warn_invalid

    def set_warn_invalid(self, value: bool) -> None:
        self._warn_invalid = value

    def __repr__(self) -> str:
        names = "offset", "size", "channel_count", "border_size", "normalize", "coalesce", "rfilter"
        return listing("ImageBlock", {name: getattr(self, name)() for name in names})


def _inverse(total: Any) -> Any:
    return dr.select(total != 0, dr.rcp(total), 0)
