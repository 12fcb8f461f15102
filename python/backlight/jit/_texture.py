"""Textures of one to three dimensions: a tensor of texels that is read at real positions."""

import math
import operator
import sys
from collections.abc import Sequence
from typing import Any, ClassVar

from backlight import jit as dr

from ._enums import FilterMode, WrapMode
from ._operands import converted
from ._texel_filters import wrapped_run
from ._texture_lookup import Lookup, coordinates, is_colour

__all__: list[str] = []


class Texture:
    """Texels of shape (depth, height, width, channels), which fill the unit cube of (x, y, z).

    Make one from a tensor, or from a shape and a number of channels, which starts at zero:

        Texture2f(tensor, use_accel=True, migrate=True, filter_mode=Linear, wrap_mode=Clamp, srgb=False)
        Texture2f(shape, channels, use_accel=True, filter_mode=Linear, wrap_mode=Clamp, writable=False,
                  srgb=False)

    Lookups are differentiable in the texels and the position, and give 0 where `active` is false. Bytes
    read as fractions of 255. No texture unit is used, so `use_accel` and `migrate` change no result.
    """

    IsTexture = True
    DRJIT_STRUCT: ClassVar[dict[str, Any]]
    _rank: ClassVar[int]
    _Tensor: ClassVar[Any]

    def __init_subclass__(cls, backend: str | None = None, rank: int = 0, tensor: str = "") -> None:
        if backend:
            cls._rank, cls._Tensor = rank, getattr(sys.modules[backend], tensor)
            switches = dict.fromkeys(("_use_accel", "_writable", "_srgb"), bool)
            cls.DRJIT_STRUCT = {"_tensor": cls._Tensor, "_filter": FilterMode, "_wrap": WrapMode, **switches}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        if not args and not kwargs:
            self._from_shape([1] * self._rank, 1)
        elif "channels" in kwargs or (len(args) > 1 and not isinstance(args[1], bool)):
            self._from_shape(*args, **kwargs)
        else:
            self._from_tensor(*args, **kwargs)

    def _from_shape(
        self,
        shape: Sequence[int],
        channels: int,
        use_accel: bool = True,
        filter_mode: FilterMode = FilterMode.Linear,
        wrap_mode: WrapMode = WrapMode.Clamp,
        writable: bool = False,
        srgb: bool = False,
    ) -> None:
        tensor = dr.zeros(self._Tensor, tuple(map(operator.index, (*shape, channels))))
        self._from_tensor(tensor, use_accel, False, filter_mode, wrap_mode, srgb)
        self._writable = writable

    def _from_tensor(
        self,
        tensor: Any,
        use_accel: bool = True,
        migrate: bool = True,
        filter_mode: FilterMode = FilterMode.Linear,
        wrap_mode: WrapMode = WrapMode.Clamp,
        srgb: bool = False,
    ) -> None:
        if srgb and dr.is_float_v(self._Tensor):
            raise RuntimeError("only a texture of bytes can be in sRGB")
        self._filter, self._wrap = FilterMode(filter_mode), WrapMode(wrap_mode)
        self._use_accel, self._writable, self._srgb = use_accel, False, srgb
        self.set_tensor(tensor)

    def _check(self, tensor: Any) -> None:
        shape = tensor.shape
        if len(shape) != self._rank + 1 or 0 in shape:
            raise RuntimeError(
                f"a {self._rank}D texture needs {self._rank + 1} axes, channels last, and no empty one: "
                f"the shape {shape} does not fit"
            )
        if math.prod(shape) != len(tensor.array):
            raise RuntimeError(f"{len(tensor.array)} values do not fill a texture of shape {shape}")

    def set_tensor(self, tensor: Any, migrate: bool = False) -> None:
        """Replaces the texels. The resolution and the number of channels may change."""
        tensor = converted(self._Tensor, tensor)
        self._check(tensor)
        self._tensor = tensor

    def set_value(self, value: Any, migrate: bool = False) -> None:
        """Replaces the texels from a flat array of the same size."""
        self.set_tensor(self._Tensor(converted(dr.array_t(self._Tensor), value), self.shape))

    def update_inplace(self, migrate: bool = False) -> None:
        """Checks the texels after a change to `tensor()`. Lookups see such a change at once."""
        self._check(self._tensor)

    def tensor(self) -> Any:
        return self._tensor

    def value(self) -> Any:
        return self._tensor.array

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self._tensor.shape)

    def channel_count(self) -> int:
        return self.shape[-1]

    def filter_mode(self) -> FilterMode:
        return self._filter

    def wrap_mode(self) -> WrapMode:
        return self._wrap

    def use_accel(self) -> bool:
        return self._use_accel

    def writable(self) -> bool:
        return self._writable

    def srgb(self) -> bool:
        return self._srgb

    def migrated(self) -> bool:
        """False: the texels always stay in an ordinary array."""
        return False

    def wrap(self, pos: Any) -> Any:
        """The texel that a vector of signed integers stands for."""
        signed = dr.int32_array_t(type(self.value()))
        axes = zip(coordinates(pos, self._rank), self.shape[-2::-1], strict=True)
        places = [wrapped_run(signed(part), 1, size, self._wrap)[0] for part, size in axes]
        return type(pos)(*(place if dr.is_jit_v(pos) else place[0] for place in places))

    def _lookup(self, pos: Any, active: Any, taps: int) -> Lookup:
        return Lookup(self._tensor, self._wrap, self._srgb, pos, active, taps)

    def eval(self, pos: Any, active: Any = True) -> Any:
        """The channels at `pos`, by the filter mode."""
        if self._filter is FilterMode.Nearest:
            lookup = self._lookup(pos, active, 1)
            return lookup.vector(texels[0] for texels in lookup.texels)
        lookup = self._lookup(pos, active, 2)
        return lookup.vector(lookup.linear())

    def eval_fetch(self, pos: Any, active: Any = True) -> tuple[Any, ...]:
        """The 2, 4 or 8 texels that linear filtering would blend, x varying fastest."""
        lookup = self._lookup(pos, active, 2)
        return tuple(lookup.vector(corner) for corner in zip(*lookup.texels, strict=True))

    def eval_cubic(self, pos: Any, active: Any = True, force_nonaccel: bool = False) -> Any:
        """The cubic B-spline that has the texels as control points."""
        lookup = self._lookup(pos, active, 4)
        return lookup.vector(lookup.spline())

    def eval_cubic_helper(self, pos: Any, active: Any = True) -> Any:
        """The same as `eval_cubic`."""
        return self.eval_cubic(pos, active)

    def eval_cubic_grad(self, pos: Any, active: Any = True) -> tuple[Any, list[Any]]:
        """The B-spline, and each channel's gradient in the position."""
        lookup = self._lookup(pos, active, 4)
        return lookup.vector(lookup.spline()), lookup.gradients()

    def eval_cubic_hessian(self, pos: Any, active: Any = True) -> tuple[Any, list[Any], list[Any]]:
        """The B-spline, and each channel's gradient and Hessian in the position."""
        lookup = self._lookup(pos, active, 4)
        return lookup.vector(lookup.spline()), lookup.gradients(), lookup.hessians()

    def write(self, pos: Any, value: Sequence[Any], active: Any = True) -> None:
        """Stores a value for each channel at integer positions. One outside the texture is an IndexError."""
        data, channels = self.value(), self.channel_count()
        if not self._writable:
            raise RuntimeError("this texture was not made with writable=True")
        if len(value) != channels:
            raise RuntimeError(f"got {len(value)} values for a texture of {channels} channels")
        unsigned = dr.uint32_array_t(type(data))
        start, stride, inside = unsigned(0), channels, True
        for part, size in zip(coordinates(pos, self._rank), self.shape[-2::-1], strict=True):
            place = unsigned(part)
            start, stride, inside = start + place * stride, stride * size, inside & (place < size)
        start = dr.select(inside, start, len(data))
        for channel, part in enumerate(value):
            dr.scatter(data, self._encode(part, channel), start + channel, True if active is None else active)

    def _encode(self, value: Any, channel: int) -> Any:
        storage = type(self.value())
        if dr.is_float_v(storage):
            return converted(storage, value)
        unit = dr.clip(dr.float32_array_t(storage)(value), 0, 1)
        return storage(
            dr.round(255 * (dr.linear_to_srgb(unit) if self._srgb and is_colour(channel) else unit))
        )
