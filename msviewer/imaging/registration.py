"""Where one scan's brain lies in a scan of the same sequence from another visit: rigid, then affine."""

from dataclasses import dataclass

import numpy as np

from msviewer.imaging.search import Level, Search, Similarity, as_affine, as_matrix, at_level, rigid_start
from msviewer.imaging.volume import Volume
from msviewer.progress import Progress, no_progress

_SHADING_MM = 12.0
_BRIGHTEST = 1.5  # times the tissue around, so that lesions, which change, weigh no more than anatomy
_NODS_DEGREES = (0, -25, 25)
_RISES_MM = (-20, 20)
_FINEST_DETAIL_MM, _BROADEST_DETAIL_MM = 1.5, 6.0
_COARSE = Level(sigma_mm=4.0, samples=2000, first_step_mm=4.0, last_step_mm=0.2)
_MIDDLE = Level(sigma_mm=2.0, samples=6000, first_step_mm=1.0, last_step_mm=0.05)
_FINE = Level(sigma_mm=1.0, samples=25000, first_step_mm=0.3, last_step_mm=0.01)


@dataclass(frozen=True, eq=False)
class Registration:
    """How two scans lie to each other, and how well that fits.

    Attributes:
        transform: (4, 4), RAS+ millimetres of the fixed scan to those of the moving scan.
        agreement: correlation of the two brains' fine detail, such as sulci; 1 for a scan and itself.
        overlap: the share of the fixed scan's brain that is brain in the moving scan too.
    """

    transform: np.ndarray
    agreement: float
    overlap: float

    @property
    def stretch(self) -> float:
        """The largest share by which any direction is lengthened or shortened."""
        return float(np.abs(np.linalg.svd(self.transform[:3, :3], compute_uv=False) - 1).max())


def register(
    fixed: Volume,
    fixed_brain: np.ndarray,
    moving: Volume,
    moving_brain: np.ndarray,
    progress: Progress = no_progress,
) -> Registration:
    """Align two images of like contrast, with air at 0, by what lies in their bool brain masks.

    The same images always give the same answer. It is the best fit found, which may be a poor one.
    """
    fixed = _without_shading(fixed, fixed_brain)
    moving = _without_shading(moving, moving_brain)

    def search(level: Level) -> Search:
        return Search(fixed, fixed_brain, moving, level, Similarity.CORRELATION)

    centre = fixed.centre_of(fixed_brain)
    apart = moving.centre_of(moving_brain) - centre
    starts = [rigid_start(centre, apart, degrees) for degrees in _NODS_DEGREES]
    # Where one scan holds only part of the brain, their centres are not the same place.
    starts += [rigid_start(centre, apart + np.array([0, 0, mm])) for mm in _RISES_MM]
    coarse = search(_COARSE)
    similarities = []
    for done, start in enumerate(starts):
        progress(0.1 + 0.04 * done)
        similarities.append(coarse.improve(start))
    rigid = starts[int(np.argmax(similarities))]
    progress(0.3)
    search(_MIDDLE).improve(rigid)
    progress(0.5)
    affine = as_affine(rigid)  # two scanners' millimetres differ by up to a few in a hundred
    search(_FINE).improve(affine)
    progress(0.9)
    return _judged(fixed, fixed_brain, moving, moving_brain, as_matrix(affine))


def _without_shading(image: Volume, brain: np.ndarray) -> Volume:
    shading = np.maximum(image.local_mean(brain, _SHADING_MM), np.finfo(np.float32).tiny)
    return image.holding(np.minimum(image.values, _BRIGHTEST * shading) / shading)


def _judged(
    fixed: Volume, fixed_brain: np.ndarray, moving: Volume, moving_brain: np.ndarray, transform: np.ndarray
) -> Registration:
    brain = at_level(fixed.holding(fixed_brain), _FINEST_DETAIL_MM).values
    first = at_level(fixed, _FINEST_DETAIL_MM)
    other = at_level(moving, _FINEST_DETAIL_MM)
    other_brain = moving.holding(moving_brain).on(first, transform, order=0)
    both = brain & other_brain & other.covers(first, transform)
    overlap = float(both.sum() / max(1, brain.sum()))
    if both.sum() < 2:
        return Registration(transform, 0.0, overlap)

    def detail(image: Volume) -> np.ndarray:
        return (image.values - image.local_mean(both, _BROADEST_DETAIL_MM))[both].astype(float)

    first_detail = detail(first)
    second_detail = detail(first.holding(other.on(first, transform)))
    lengths = float(np.linalg.norm(first_detail) * np.linalg.norm(second_detail))
    return Registration(transform, float(first_detail @ second_detail / max(lengths, 1e-12)), overlap)
