"""Cuts the central slices of the ICBM152 tissue maps, on which `evaluate` paints its simulated brains."""

import numpy as np
from nilearn import datasets
from scipy import ndimage

from msviewer.bundled import TISSUE_MAPS

HEIGHTS_MM = np.arange(0, 40, 2)
"""MNI z of the slices: the lateral ventricles and the white matter above them."""
_PERCENT_STEP = 4  # Coarse shares make a small file.
_WIDEST_SULCUS_MM = 7


def main() -> None:
    shares = {}
    for name, template in (
        ("grey", datasets.load_mni152_gm_template()),
        ("white", datasets.load_mni152_wm_template()),
    ):
        indices = np.rint(HEIGHTS_MM - template.affine[2, 3]).astype(int)
        # From RAS+ at 1 mm to (slice, row, column), with the front at the top.
        shares[name] = template.get_fdata()[::-1, ::-1, indices].T
    inside = [_closed(tissue > 0.4) for tissue in shares["grey"] + shares["white"]]
    grey, white = (_percents(shares[name]) for name in ("grey", "white"))
    np.savez_compressed(TISSUE_MAPS, grey=grey, white=white, inside=inside)


def _closed(tissue: np.ndarray) -> np.ndarray:
    """A slice's tissue with its sulci and ventricles."""
    grown = ndimage.binary_fill_holes(ndimage.distance_transform_edt(~tissue) <= _WIDEST_SULCUS_MM)
    return ndimage.distance_transform_edt(grown) > _WIDEST_SULCUS_MM


def _percents(shares: np.ndarray) -> np.ndarray:
    return (_PERCENT_STEP * np.rint(100 * shares.clip(0, 1) / _PERCENT_STEP)).astype(np.uint8)


if __name__ == "__main__":
    main()
