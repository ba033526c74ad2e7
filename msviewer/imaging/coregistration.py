"""Where a scan's head lies in another sequence of the same visit: rigid, by mutual information."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from skimage.filters import threshold_otsu

from msviewer.imaging.search import Level, Search, Similarity, as_matrix, rigid_start
from msviewer.imaging.volume import Volume, dilated, within_mm
from msviewer.progress import Progress, no_progress
from msviewer.threads import in_threads

_LEAST_AGREEMENT = 0.45  # one head's sequences reach over 0.5, and two people's 0.2 to 0.4
_LEAST_OVERLAP = 0.2
_WORKING_VOXEL_MM = 2.0
_SHADING_MM = 20.0
_BRIGHTEST_PERCENTILE = 99.5
_BRIGHTEST = 2.0  # times the tissue around, or fat would squeeze the brain into a few histogram bins
_NODS_DEGREES = (0, -20, 20)
_EDGE_MM = 1.5
_SCALP_MM = 14.0
_COARSE = Level(sigma_mm=4.0, samples=3000, first_step_mm=4.0, last_step_mm=0.3)
_MIDDLE = Level(sigma_mm=2.0, samples=8000, first_step_mm=1.0, last_step_mm=0.1)
_FINE = Level(sigma_mm=0.6, samples=25000, first_step_mm=0.3, last_step_mm=0.03)


@dataclass(frozen=True, eq=False)
class Coregistration:
    """How two sequences lie to each other, and how well that fits.

    Attributes:
        transform: (4, 4) rigid, RAS+ millimetres of the fixed scan to those of the moving scan.
        agreement: how parallel their edges run inside the head; 0 by chance, 1 for a scan and itself.
        overlap: the share of the fixed scan's head that the moving scan reaches.
    """

    transform: np.ndarray
    agreement: float
    overlap: float

    @property
    def fits(self) -> bool:
        """Whether it can be trusted. If not, the scans may be of different heads, or show too little."""
        return self.agreement >= _LEAST_AGREEMENT and self.overlap >= _LEAST_OVERLAP


def coregister(fixed: Volume, moving: Volume, progress: Progress = no_progress) -> Coregistration:
    """Align two images of one head, of any contrast, with air dark. It takes a second or two.

    The positions in the files are only one of its starts, so they may be off or in another frame.
    """
    (fixed, head), (moving, moving_head) = in_threads(_prepared, (fixed, moving))
    progress(0.1)
    inside = _under_scalp(fixed.holding(head))
    if not (inside.any() and moving_head.any()):
        return Coregistration(np.eye(4), 0.0, 0.0)

    def search(level: Level, mask: np.ndarray) -> Search:
        return Search(fixed, mask, moving, level, Similarity.MUTUAL_INFORMATION)

    centre = fixed.centre_of(head)
    apart = moving.centre_of(moving_head) - centre
    starts = [rigid_start(centre, np.zeros(3))]
    starts += [rigid_start(centre, apart, degrees) for degrees in _NODS_DEGREES]
    coarse = search(_COARSE, head)
    small_head = fixed.holding(head).thinned(3 * _WORKING_VOXEL_MM)
    merits = []
    for done, start in enumerate(starts):
        progress(0.2 + 0.05 * done)
        information = coarse.improve(start)
        # Few voxels in common can share much information by chance.
        overlap = moving.covers(small_head, as_matrix(start))[small_head.values].mean()
        merits.append(information * overlap)
    rigid = starts[int(np.argmax(merits))]
    progress(0.4)
    search(_MIDDLE, inside).improve(rigid)
    progress(0.6)
    search(_FINE, inside).improve(rigid)
    progress(0.9)
    return _judged(fixed, inside, moving, as_matrix(rigid))


def _prepared(image: Volume) -> tuple[Volume, np.ndarray]:
    """The image without its shading and with no more voxels than the search needs; and its head mask.

    Shading differs between sequences, and left in, it pulls the fit by half a millimetre.
    """
    small = image.blurred(_WORKING_VOXEL_MM / 4).thinned(_WORKING_VOXEL_MM)
    small = small.holding(small.values - small.values.min())
    clipped = np.minimum(small.values, np.percentile(small.values, _BRIGHTEST_PERCENTILE))
    tissue = clipped > threshold_otsu(clipped.ravel()) / 2
    if not tissue.any():
        return small, tissue
    relative = small.values / small.local_mean(tissue, _SHADING_MM)
    in_slice = np.zeros((3, 3, 3), bool)
    in_slice[1] = ndimage.generate_binary_structure(2, 1)
    return small.holding(np.minimum(relative, _BRIGHTEST)), ndimage.binary_fill_holes(tissue, in_slice)


def _under_scalp(head: Volume) -> np.ndarray:
    """A bool head mask without its outer layer.

    Each sequence shifts fat by its own amount, and the outlines of any two heads look alike.
    """
    half_widths = np.rint(_SCALP_MM / 3**0.5 / head.spacing_mm).astype(int)
    closed = ~dilated(~dilated(head.values, half_widths), half_widths)
    return ~within_mm(~closed, head.spacing_mm, _SCALP_MM)


def _judged(fixed: Volume, mask: np.ndarray, moving: Volume, transform: np.ndarray) -> Coregistration:
    small = fixed.blurred(_EDGE_MM).thinned(2 * _EDGE_MM)
    small_mask = fixed.holding(mask).thinned(2 * _EDGE_MM).values
    covered = moving.covers(small, transform)
    overlap = float((small_mask & covered).sum() / max(1, small_mask.sum()))
    inside = small_mask & ndimage.binary_erosion(covered)
    if not inside.any():
        return Coregistration(transform, 0.0, overlap)

    def edges(values: np.ndarray) -> np.ndarray:
        return np.stack([slope[inside] for slope in np.gradient(values, *small.spacing_mm)])

    first = edges(small.values)
    second = edges(moving.blurred(_EDGE_MM).on(small, transform))
    strengths = np.linalg.norm(first, axis=0) * np.linalg.norm(second, axis=0)
    squared_cosines = ((first * second).sum(axis=0) / np.maximum(strengths, 1e-12)) ** 2
    parallel = np.average(squared_cosines, weights=np.sqrt(strengths) + 1e-12)
    by_chance = 1 / 3
    return Coregistration(transform, float((parallel - by_chance) / (1 - by_chance)), overlap)
