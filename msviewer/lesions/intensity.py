"""Scanner units and picture sizes brought to the scales that the networks were trained on."""

import numpy as np
from scipy import ndimage

from msviewer.inference.resampling import nearest
from msviewer.scans.stack import SliceStack

_USUAL_FIELD_MM = 230.0
_HEAD_LENGTH_MM = (165.0, 205.0)
_MOST_ENLARGEMENT = 6.0
_FILLER_SHARE = 0.1
_LARGE_PICTURE_PIXELS = 2049


def signal(stack: SliceStack) -> np.ndarray:
    """(slice, row, column) float32 with air at 0 and more signal brighter, whatever the file's offset."""
    pixels = -stack.pixels if stack.scan.inverted else stack.pixels
    stride = 2 * (1 + max(pixels.shape[1:]) // _LARGE_PICTURE_PIXELS)
    sample = pixels[:, ::stride, ::stride]
    corner = max(sample[0][np.ix_((0, -1), (0, -1))].ravel(), key=lambda value: np.sum(sample[0] == value))
    air, filler = np.percentile(sample, 1), None
    if stack.spacing_mm is None and len(stack) == 1:
        filler = _panels(pixels[0], air)[None]
    elif _FILLER_SHARE < np.mean(sample == corner) < 1:
        # One value around the head is filler if it lies within the head's values, as around a z-scored
        # brain, or far below them, as a scanner's padding does.
        low, high = np.percentile(sample[sample != corner], (0.5, 99))
        if corner > low or corner < min(0, low - (high - low)):
            air, filler = low, ndimage.binary_opening(pixels == corner, np.ones((1, 2, 2)))
    above_air = pixels - np.float32(air)
    np.maximum(above_air, 0, out=above_air)
    if filler is not None:
        above_air[filler] = 0
    return above_air


def _panels(picture: np.ndarray, air: float) -> np.ndarray:
    """Flat areas along the edge that are brighter than air: a page's margin, or the frame of a viewer."""
    stride = 1 + max(picture.shape) // _LARGE_PICTURE_PIXELS
    if stride > 1:
        return nearest(_panels(picture[::stride, ::stride], air), picture.shape)
    step = (picture.max() - air) / 200
    flat = (ndimage.morphological_gradient(picture, 5) <= step) & (picture > air + 8 * step)
    parts, _ = ndimage.label(flat)
    on_edge = np.bincount(np.concatenate([parts[0], parts[-1], parts[:, 0], parts[:, -1]]))
    on_edge[0] = 0
    panels = np.isin(parts, np.flatnonzero(on_edge > min(picture.shape) / 2))
    return ndimage.maximum_filter(panels, 7)


def working_pixel_mm(stack: SliceStack, known_signal: np.ndarray | None = None) -> tuple[float, float]:
    """(row, column) size of a pixel; for a picture without sizes, a guess from its `signal`."""
    if stack.spacing_mm is not None:
        return stack.spacing_mm[1:]
    pixels = signal(stack) if known_signal is None else known_signal
    guess = picture_pixel_mm(pixels[len(stack) // 2])
    return guess, guess


def picture_pixel_mm(picture: np.ndarray) -> float:
    """A working guess at the pixel size of a (row, column) `signal`, from the head's length. Never shown."""
    step = max(1, max(picture.shape) // 128)
    small = picture[::step, ::step]
    # Opening drops burned-in text, rulers and frames.
    solid = ndimage.binary_opening(small > 0.5 * small.mean(), iterations=2)
    parts, count = ndimage.label(ndimage.binary_dilation(solid, iterations=2))
    usual = _USUAL_FIELD_MM / max(picture.shape)
    if count == 0:
        return usual
    head = solid & (parts == np.bincount(parts.ravel())[1:].argmax() + 1)
    length = step * (1 + max(int(np.ptp(indices)) for indices in np.nonzero(head)))
    return min(float(np.clip(length * usual, *_HEAD_LENGTH_MM)) / length, _MOST_ENLARGEMENT * usual)
