"""Grey-level co-occurrence matrices at distance 1, and Haralick's features of them."""

import numpy as np

FEATURE_NAMES = ("contrast", "correlation", "entropy", "homogeneity", "energy")
ANGLES = (0, 45, 90, 135)
"""Degrees, anticlockwise on the screen as in Haralick's paper. scikit-image turns the other way."""
LEVEL_COUNT = 32

_EVERY, _BUT_FIRST, _BUT_LAST = slice(None), slice(1, None), slice(None, -1)
_PAIR_ENDS = {
    0: ((_EVERY, _BUT_LAST), (_EVERY, _BUT_FIRST)),
    45: ((_BUT_FIRST, _BUT_LAST), (_BUT_LAST, _BUT_FIRST)),
    90: ((_BUT_FIRST, _EVERY), (_BUT_LAST, _EVERY)),
    135: ((_BUT_FIRST, _BUT_FIRST), (_BUT_LAST, _BUT_LAST)),
}


def quantise(
    pixels: np.ndarray, value_range: tuple[float, float], level_count: int = LEVEL_COUNT
) -> np.ndarray:
    """Grey levels from 0 to `level_count` - 1, in equal steps over `value_range` (low, high)."""
    low, high = map(float, value_range)
    if high <= low:
        return np.zeros(pixels.shape, np.intp)
    steps = (np.asarray(pixels, np.float64) - low) * (level_count / (high - low))
    return np.clip(steps, 0, level_count - 1).astype(np.intp)


def neighbours(image: np.ndarray, angle: int) -> tuple[np.ndarray, np.ndarray]:
    """Two views of a (row, column) image that hold the two ends of every pair at `angle`."""
    first, second = _PAIR_ENDS[angle]
    return image[first], image[second]


def cooccurrence(levels_image: np.ndarray, level_count: int, mask: np.ndarray | None = None) -> np.ndarray:
    """(angle, level, level) symmetric probabilities, of the pairs with both ends in the bool `mask`.

    A matrix sums to 1, or is all zero where there is no pair at its angle.
    """
    levels_image = np.asarray(levels_image, np.intp)
    counts = np.empty((len(ANGLES), level_count, level_count))
    for matrix, angle in zip(counts, ANGLES, strict=True):
        first, second = neighbours(levels_image, angle)
        cells = first * level_count + second
        if mask is not None:
            cells = cells[np.logical_and(*neighbours(mask, angle))]
        matrix[:] = np.bincount(cells.ravel(), minlength=level_count**2).reshape(matrix.shape)
    counts = counts + counts.transpose(0, 2, 1)
    return counts / np.maximum(counts.sum(axis=(1, 2), keepdims=True), 1)


def glcm_features(matrices: np.ndarray) -> dict[str, np.ndarray]:
    """Each of `FEATURE_NAMES` for (..., level, level) symmetric probabilities, as an array of shape (...).

    The definitions are scikit-image's: entropy in nats, homogeneity weighted by 1 / (1 + (i - j)²), energy
    as the root of the sum of squares, and a correlation of 1 for a flat region.
    """
    levels = np.arange(matrices.shape[-1])
    squared_gap = (levels[:, None] - levels) ** 2
    cell_axes = (-2, -1)
    marginal = matrices.sum(axis=-1)
    variance = (marginal * (levels - (marginal @ levels)[..., None]) ** 2).sum(axis=-1)
    contrast = (matrices * squared_gap).sum(axis=cell_axes)
    return {
        "contrast": contrast,
        # In a symmetric matrix, contrast = 2 (variance - covariance).
        "correlation": 1 - contrast / np.maximum(2 * variance, 1e-12),
        "entropy": -(matrices * np.log(np.where(matrices > 0, matrices, 1))).sum(axis=cell_axes),
        "homogeneity": (matrices / (1 + squared_gap)).sum(axis=cell_axes),
        "energy": np.sqrt((matrices**2).sum(axis=cell_axes)),
    }
