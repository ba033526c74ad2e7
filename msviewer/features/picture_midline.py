"""The line between the hemispheres on a slice whose file does not say how it lies in the patient."""

import numpy as np
from scipy import ndimage

from msviewer.anatomy.midline import Midline, plane_of_symmetry

_GRID_MM = 1.5
_BLUR_MM = 2.5
_DOWN, _ACROSS = 1, 2
# A sagittal slice is an oval too, so both its outline and what is inside must mirror.
_LEAST_OVERLAP = 0.935
_LEAST_CORRELATION = 0.6


def picture_midline(signal: np.ndarray, brain: np.ndarray, pixel_mm: tuple[float, float]) -> Midline | None:
    """The upright line of symmetry of a (row, column) `signal`; None unless it plainly has one.

    It is a plane through all slices, and does not tell which side is the patient's right.
    """
    step = max(1, round(_GRID_MM / min(pixel_mm)))
    image, inside = signal[None, ::step, ::step].astype(np.float32), brain[None, ::step, ::step]
    spacing_mm = (_GRID_MM, step * pixel_mm[0], step * pixel_mm[1])
    upright = plane_of_symmetry(image, inside, spacing_mm, _ACROSS)
    level = plane_of_symmetry(image, inside, spacing_mm, _DOWN)
    if upright is None or level is None:
        return None

    without_lesions = np.minimum(image, np.median(image[inside])) * inside
    blurred = ndimage.gaussian_filter(without_lesions, _BLUR_MM / np.array(spacing_mm))

    def correlation(midline: Midline) -> float:
        with np.errstate(invalid="ignore"):  # an even image has none, and fails each test below
            return float(np.corrcoef(blurred[inside], midline.mirrored(blurred, spacing_mm)[inside])[0, 1])

    overlap = upright.mirrored(inside.astype(np.uint8), spacing_mm)[inside].mean()
    likeness = correlation(upright)
    stands_upright = likeness > correlation(level)  # and does not lie on its side
    return (
        upright if stands_upright and likeness >= _LEAST_CORRELATION and overlap >= _LEAST_OVERLAP else None
    )
