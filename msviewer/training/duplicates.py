"""Finding near-duplicate pictures, which must share a fold where the patients are not known."""

import numpy as np
from scipy import ndimage
from skimage.transform import resize

_SIDE = 40
_LEAST_CORRELATION = 0.8
_BLOCK_ROWS = 1000


def thumbprint(image: np.ndarray) -> np.ndarray:
    """A (side, side) pattern of unit length that margins, size, brightness and JPEG hardly change.

    The coarse shape is taken out, since every head has the same.
    """
    content = image > 0.5 * image.mean()
    rows, columns = (np.flatnonzero(content.mean(axis=axis) > 0.02) for axis in (1, 0))
    if len(rows) and len(columns):
        image = image[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    small = resize(image, (_SIDE, _SIDE), order=1)
    detail = small - ndimage.gaussian_filter(small, 2)
    detail *= np.sqrt(np.outer(np.hanning(_SIDE), np.hanning(_SIDE)))
    return (detail / (np.linalg.norm(detail) or 1)).astype(np.float32)


def near_duplicates(thumbprints: np.ndarray) -> np.ndarray:
    """(pair, 2) indices of the (picture, side, side) thumbprints that match, also in a mirror."""
    flat, mirrored = (each.reshape(len(thumbprints), -1) for each in (thumbprints, thumbprints[:, :, ::-1]))
    pairs = []
    for start in range(0, len(flat), _BLOCK_ROWS):
        block = flat[start : start + _BLOCK_ROWS]
        pairs.append(
            np.argwhere(np.maximum(block @ flat.T, block @ mirrored.T) > _LEAST_CORRELATION) + (start, 0)
        )
    found = np.concatenate(pairs)
    return found[found[:, 0] < found[:, 1]]
