"""Finding near-duplicate pictures, which must share a fold where the patients are not known."""

import numpy as np
from scipy import ndimage
from skimage.transform import resize

_SIDE = 40
_LEAST_CORRELATION = 0.8
_BLOCK_ROWS = 1000


def thumbprint(image: np.ndarray) -> np.ndarray:
    """(2, side, side) patterns that size, brightness and JPEG hardly change.

    The first is of the whole picture. The second is of its content alone, for copies with other margins.
    """
    content = image > 0.5 * image.mean()
    rows, columns = (np.flatnonzero(content.mean(axis=axis) > 0.02) for axis in (1, 0))
    cropped = (
        image[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1] if len(rows) * len(columns) else image
    )
    return np.array([_pattern(image), _pattern(cropped)], np.float32)


def near_duplicates(thumbprints: np.ndarray) -> np.ndarray:
    """(pair, 2) indices of the pictures whose thumbprints match in either pattern, also in a mirror."""
    pairs = []
    for patterns in thumbprints.swapaxes(0, 1):
        flat, mirrored = (each.reshape(len(patterns), -1) for each in (patterns, patterns[:, :, ::-1]))
        for start in range(0, len(flat), _BLOCK_ROWS):
            block = flat[start : start + _BLOCK_ROWS]
            first, second = np.nonzero(np.maximum(block @ flat.T, block @ mirrored.T) > _LEAST_CORRELATION)
            pairs.append(np.column_stack([first + start, second]))
    found = np.concatenate(pairs)
    return np.unique(found[found[:, 0] < found[:, 1]], axis=0)


def _pattern(image: np.ndarray) -> np.ndarray:
    """Of unit length, and without the coarse shape, which every head has."""
    small = resize(image, (_SIDE, _SIDE), order=1)
    detail = (small - ndimage.gaussian_filter(small, 2)) * np.sqrt(np.outer(*[np.hanning(_SIDE)] * 2))
    return detail / (np.linalg.norm(detail) or 1)
