"""Bringing images to a network's pixels, and its maps back."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from msviewer.separable import along_axis

SIZE_STEP = 16
"""Rows and columns of a network's input are a multiple of this."""


def resized(values: np.ndarray, shape: Sequence[int], box: Sequence[slice] | None = None) -> np.ndarray:
    """float32 over the same field of view, with the last axes brought to `shape`.

    Interpolation is linear, and averages where it shrinks. With a `box` in `shape`, only that part is made.
    """
    values = values.astype(np.float32, copy=False)
    for axis, size, part in zip(range(-len(shape), 0), shape, box or [slice(None)] * len(shape), strict=True):
        if values.shape[axis] == size:
            values = values.swapaxes(axis, -1)[..., part].swapaxes(axis, -1)
        else:
            values = along_axis(values, _linear_weights(values.shape[axis], size)[part], axis)
    return values


def nearest(labels: np.ndarray, shape: Sequence[int]) -> np.ndarray:
    """Labels over the same field of view, with all axes brought to `shape`."""
    for axis, (old, new) in enumerate(zip(labels.shape, shape, strict=True)):
        if old != new:
            labels = labels.take(((np.arange(new) + 0.5) * old / new).astype(int), axis)
    return labels


def padded(images: np.ndarray) -> np.ndarray:
    """Zeros added after the last row and column, up to a size that the networks take."""
    rows, columns = images.shape[-2:]
    larger = (*images.shape[:-2], rows + -rows % SIZE_STEP, columns + -columns % SIZE_STEP)
    result = np.zeros(larger, images.dtype)
    result[..., :rows, :columns] = images
    return result


@lru_cache(maxsize=32)
def _linear_weights(old: int, new: int) -> np.ndarray:
    """(new, old) float32."""
    scale = old / new
    centres = (np.arange(new) + 0.5) * scale - 0.5
    weights = np.maximum(1 - np.abs(centres[:, None] - np.arange(old)) / max(scale, 1), 0)
    return (weights / weights.sum(1, keepdims=True)).astype(np.float32)
