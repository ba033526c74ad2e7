"""The part of each slice that is worth showing to a network."""

import numpy as np
from scipy import ndimage

from msviewer.inference.resampling import SIZE_STEP

Window = tuple[int, slice, slice]
"""A slice's index, with rows and columns of it. They may stop past the end."""


def windows_around(mask: np.ndarray, margin: int) -> list[Window]:
    """A window for each slice that holds some of a (slice, row, column) bool mask, with `margin` pixels more.

    A window begins and ends on the network's coarsest grid, so that away from its edges the network
    answers just as it does for the whole slice.
    """
    rows = ndimage.maximum_filter1d(mask.any(2), 2 * margin + 1, mode="constant")
    columns = ndimage.maximum_filter1d(mask.any(1), 2 * margin + 1, mode="constant")
    wanted = np.flatnonzero(rows.any(1)).tolist()
    return [(index, _on_grid(rows[index]), _on_grid(columns[index])) for index in wanted]


def whole_slices(count: int) -> list[Window]:
    """Windows that leave nothing out."""
    return [(index, slice(None), slice(None)) for index in range(count)]


def _on_grid(wanted: np.ndarray) -> slice:
    first, last = np.flatnonzero(wanted)[[0, -1]].tolist()
    return slice(first // SIZE_STEP * SIZE_STEP, (last // SIZE_STEP + 1) * SIZE_STEP)
