"""The texture maps that can be laid over a slice. Importing this does not import scipy."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np


class TextureMap(NamedTuple):
    """One kind of map.

    Attributes:
        shows: what it shows, in one plain line.
        sign: 1 where lesions have more of it than normal white matter, -1 where they have less.
        skewed: it is a sum of squares, whose cube root is what is near normally distributed.
    """

    title: str
    shows: str
    sign: int = 1
    skewed: bool = False


WAVELET = "wavelet"
TEXTURE_MAPS = {
    WAVELET: TextureMap("Wavelet energy", "Spots and edges of one size, set by the level", skewed=True),
    "contrast": TextureMap("GLCM contrast", "Where the signal changes steeply, as at a rim", skewed=True),
    "entropy": TextureMap("GLCM entropy", "Where the signal is irregular"),
    "homogeneity": TextureMap("GLCM homogeneity", "Where neighbouring pixels are unlike", sign=-1),
    "energy": TextureMap("GLCM energy", "Where no one grey level prevails", sign=-1, skewed=True),
    "correlation": TextureMap("GLCM correlation", "Where the signal follows a slope, and not noise"),
}
"""By name, the best at telling lesion from normal white matter first: see benchmarks/overlays.py."""


@dataclass(frozen=True)
class Overlay:
    """One of `TEXTURE_MAPS`, or none, with its settings.

    An `angle` of None is the mean of four; a `direction` of None, the sum of three.
    """

    feature: str | None = None
    window: int = 7
    angle: int | None = None
    level: int = 3
    direction: str | None = None

    @property
    def kind(self) -> TextureMap:
        """Raises `ValueError` where no feature is chosen."""
        if self.feature is None:
            raise ValueError("No feature is chosen.")
        return TEXTURE_MAPS[self.feature]

    def map_of(self, pixels: np.ndarray, value_range: tuple[float, float]) -> np.ndarray:
        """The (row, column) map of one slice, whose grey levels span `value_range`."""
        from msviewer.features.glcm_maps import glcm_maps
        from msviewer.features.wavelet import wavelet_energy_map  # scipy would delay the first image

        if self.feature is None:
            raise ValueError("No feature is chosen.")
        if self.feature == WAVELET:
            low, high = value_range
            unit = (pixels - low) / (high - low)
            return wavelet_energy_map(unit, self.level, self.direction)  # type: ignore[arg-type]
        return glcm_maps(pixels, self.window, self.angle, value_range, [self.feature])[self.feature]
