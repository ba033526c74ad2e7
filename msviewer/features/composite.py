"""The 27 composite features: 22 wavelet energies, four GLCM features and the standard deviation."""

import numpy as np

from msviewer.features.glcm import ANGLES, LEVEL_COUNT, cooccurrence, glcm_features, quantise
from msviewer.features.wavelet import DIRECTIONS, subband_energies

_LEVELS = 7
ENERGY_NAMES = (
    f"approximation_{_LEVELS}",
    *(f"{direction}_{level}" for level in range(1, _LEVELS + 1) for direction in DIRECTIONS),
)
COMPOSITE_NAMES = (*ENERGY_NAMES, "correlation", "homogeneity", "contrast", "energy", "standard_deviation")
"""In the order of the paper's figure."""


def composite_features(image: np.ndarray) -> dict[str, float]:
    """Of a (row, column) image from 0 to 1.

    The GLCM is at 0 degrees. Its energy is the sum of squares, with no root, and its homogeneity is weighted
    by 1 / (1 + |i - j|): both differ from `glcm_features`.
    """
    matrix = cooccurrence(quantise(image, (0, 1)), LEVEL_COUNT)[ANGLES.index(0)]
    usual, levels = glcm_features(matrix), np.arange(LEVEL_COUNT)
    return {
        **subband_energies(image, _LEVELS),
        "correlation": float(usual["correlation"]),
        "homogeneity": float((matrix / (1 + np.abs(levels[:, None] - levels))).sum()),
        "contrast": float(usual["contrast"]),
        "energy": float((matrix**2).sum()),
        "standard_deviation": float(image.std()),
    }
