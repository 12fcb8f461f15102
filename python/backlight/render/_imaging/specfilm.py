"""The film that has a channel for each of its spectral responses."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ... import _native
from ... import jit as dr
from .._core import FilmFlags, sample_shifted, unpolarized_spectrum
from .._objects import wrap
from .._types import types
from .bitmap import Bitmap
from .block import ImageBlock
from .film import COMPONENTS, Film, join_channels, split_channels


class SpectralFilm(Film):
    """It sums each band, and then the weight."""

    def _bands(self) -> dict[str, Any]:
        return {name: wrap(handle) for name, handle, _ in _native.object_members(self._handle) if name}

    def flags(self) -> int:
        return int(FilmFlags.Spectral | FilmFlags.Special)

    def base_channels_count(self) -> int:
        return len(self._bands())

    def _raw_channels(self) -> list[str]:
        return [*self._bands(), "W"]

    def _draw_wavelengths(self, sample: Any) -> tuple[Any, Any]:
        """From each band equally often, with one over their density."""
        bands = list(self._bands().values())
        u, si = sample_shifted(sample) * len(bands), types.SurfaceInteraction3f()
        for k, band in enumerate(bands):
            si.wavelengths = dr.select(u >= k, band._draw(dr.clip(u - k, 0, 1)), si.wavelengths)
        density = sum(band.pdf_spectrum(si) for band in bands) / len(bands)
        return si.wavelengths, dr.select(density > 0, 1 / density, 0)

    def prepare(self, aovs: Sequence[str]) -> int:
        if aovs:
            raise NotImplementedError('a "specfilm" has no room for AOVs')
        return super().prepare(aovs)

    def prepare_sample(
        self,
        spec: Any,
        wavelengths: Any,
        nChannels: int,
        weight: Any = 1.0,
        alpha: Any = 1.0,
        active: Any = True,
    ) -> list[Any]:
        si, light = types.SurfaceInteraction3f(wavelengths=wavelengths), unpolarized_spectrum(spec)
        responses = (
            dr.select(band.pdf_spectrum(si) > 0, band.eval(si), 0) for band in self._bands().values()
        )
        return [*(dr.mean(light * response) for response in responses), types.Float(weight)]

    def _sums_of(self, picture: Any) -> ImageBlock:
        return ImageBlock(
            join_channels([*split_channels(picture, 0)[1], 1], picture.shape), self.crop_offset()
        )

    def _developed(self, sums: Any) -> Any:
        *bands, weight = split_channels(sums, 0)[1]
        return join_channels([x / dr.select(weight == 0, 1, weight) for x in bands], sums.shape)

    def bitmap(self, raw: bool = False) -> Bitmap:
        return Bitmap(self.develop(raw), channel_names=self._raw_channels() if raw else [*self._bands()])

    def write(self, path: Any) -> None:
        component = COMPONENTS[self._numbers("component_format")[0]]
        self.bitmap().convert(component_format=component).write(Path(path).with_suffix(".exr"))
