"""Resizing and blurring as a matrix product along one axis at a time, many times faster than filtering."""

import math

import numpy as np

_BLOCK = 48


def along_axis(values: np.ndarray, weights: np.ndarray, axis: int) -> np.ndarray:
    """float32, with one axis of `values` multiplied by the (new size, old size) `weights`.

    Each block of rows skips the zeros far from the diagonal, so the time grows only as the values do.
    """
    axis %= values.ndim
    before, after = values.shape[:axis], values.shape[axis + 1 :]
    lines = np.ascontiguousarray(values, np.float32).reshape(math.prod(before), -1, math.prod(after))
    weights = weights.astype(np.float32, copy=False)
    result = np.empty((len(lines), len(weights), lines.shape[2]), np.float32)
    for first in range(0, len(weights), _BLOCK):
        new = slice(first, first + _BLOCK)
        used = np.count_nonzero(weights[new], axis=0) > 0
        old = slice(used.argmax(), len(used) - used[::-1].argmax())
        if after:
            np.matmul(weights[new, old], lines[:, old], out=result[:, new])
        else:  # one product for all lines, in place of one for each
            np.matmul(lines[:, old, 0], weights[new, old].T, out=result[:, new, 0])
    return result.reshape(*before, len(weights), *after)
