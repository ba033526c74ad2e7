"""A slice as the whole-slice methods see it: one size, one intensity scale, and nothing but the brain."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from skimage.transform import resize

SIDE = 256
_FIELD_MM = 200.0
_WHITE_PER_MEDIAN = 2.0
_WHITE_PERCENTILE = 99.9


@dataclass(frozen=True, eq=False)
class Picture:
    """`image` is (SIDE, SIDE) float32 from 0 to 1, black outside the bool `mask`.

    `region` is the part of the mask that the reader asks about, if any.
    """

    image: np.ndarray
    mask: np.ndarray
    region: np.ndarray | None = None


def brain_picture(
    signal: np.ndarray, brain: np.ndarray, pixel_mm: tuple[float, float], region: np.ndarray | None = None
) -> Picture:
    """A 200 mm square about the brain's centre, with the brain's median at mid grey.

    Args:
        signal: (row, column), with air at 0.
        brain: bool of the same shape, not empty.
        region: bool of the same shape, drawn by the reader.
    """
    centre, step = ndimage.center_of_mass(brain), _FIELD_MM / SIDE / np.asarray(pixel_mm)
    image, mask = _resampled(signal, centre, step), _resampled(brain, centre, step) >= 0.5
    median = float(np.median(image[mask])) if mask.any() else 0.0
    drawn = None if region is None else mask & (_resampled(region, centre, step) >= 0.5)
    return Picture(_normalised(image * mask, _WHITE_PER_MEDIAN * median), mask, drawn)


def whole_picture(signal: np.ndarray) -> Picture:
    """All of a (row, column) image, squeezed to the square: for classes of any plane and sequence."""
    image = resize(signal, (SIDE, SIDE), order=1, preserve_range=True)
    return Picture(
        _normalised(image, float(np.percentile(image, _WHITE_PERCENTILE))), np.ones(image.shape, bool)
    )


def _normalised(image: np.ndarray, white: float) -> np.ndarray:
    return (np.clip(image / white, 0, 1) if white > 0 else np.zeros_like(image)).astype(np.float32)


def _resampled(image: np.ndarray, centre: tuple[float, float], step: np.ndarray) -> np.ndarray:
    smooth = ndimage.gaussian_filter(image.astype(np.float32), np.maximum(step - 1, 0) / 2)
    corner = centre - step * (SIDE - 1) / 2
    return ndimage.affine_transform(
        smooth, np.diag(step), corner, (SIDE, SIDE), order=1, mode="grid-constant"
    )
