"""The change network run over two matched scans."""

from functools import cache

import numpy as np

from msviewer.bundled import MODELS
from msviewer.imaging.volume import Volume
from msviewer.inference.network import Network
from msviewer.inference.planes import THIN_MM
from msviewer.inference.resampling import padded, resized
from msviewer.inference.windows import Window, windows_around
from msviewer.longitudinal.network_input import NEIGHBOUR_MM, PIXEL_MM, change_input
from msviewer.threads import in_threads

_WINDOW_MARGIN = 5  # pixels
_THIN_SLICE_BLUR_MM = 0.6  # the thinnest slices that it learnt from are 2 mm


def chances_of_change(before: Volume, after: Volume, where: np.ndarray, is_t2: bool) -> np.ndarray:
    """(2, slice, row, column) float32: the probability that a lesion grew at a voxel, and that one shrank.

    The images share a grid, and have white matter at 1. What lies far from the bool mask `where`
    is passed over.
    """
    count, rows, columns = after.values.shape
    slice_mm = float(after.spacing_mm[0])
    height, width = np.round(after.spacing_mm[1:] * (rows, columns) / PIXEL_MM).astype(int).tolist()
    if slice_mm < THIN_MM:
        before, after = (image.blurred(np.array([_THIN_SLICE_BLUR_MM, 0, 0])) for image in (before, after))
    first, second = (padded(resized(image.values, (height, width))) for image in (before, after))
    step = max(1, round(NEIGHBOUR_MM / slice_mm))

    def predict(window: Window) -> np.ndarray:
        index, down, across = window
        with_neighbours = np.clip([[index - step, index, index + step]], 0, count - 1)
        inputs = change_input(first[with_neighbours], second[with_neighbours], is_t2)
        maps = np.zeros((2, *first.shape[1:]), np.float32)
        maps[:, down, across] = network(inputs[..., down, across])[0][0]
        return resized(maps[:, :height, :width], (rows, columns))

    network = _network()
    windows = windows_around(resized(where, (height, width)) > 0, _WINDOW_MARGIN)
    chances = np.zeros((2, count, rows, columns), np.float32)
    for (index, _, _), maps in zip(windows, in_threads(predict, windows), strict=True):
        chances[:, index] = maps
    return chances


@cache
def _network() -> Network:
    return Network((MODELS / "change.onnx").read_bytes())
