"""Where one scan's brain lies in another scan of the same head: rigid, then affine, by SimpleITK."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import SimpleITK
from scipy import ndimage

from msviewer.imaging.volume import Volume
from msviewer.progress import Progress, no_progress

_SHADING_MM = 12.0
_BRIGHTEST = 1.5  # times the tissue around, so that lesions, which change, weigh no more than anatomy
_NODS_DEGREES = (0, -25, 25)
_RISES_MM = (-20, 20)
_DETAIL_MM = (1.5, 6.0)


@dataclass(frozen=True)
class _Level:
    sigma_mm: float
    samples: int
    first_step_mm: float
    last_step_mm: float


_COARSE, _MIDDLE, _FINE = (
    _Level(4.0, 2000, 4.0, 0.2),
    _Level(2.0, 6000, 1.0, 0.05),
    _Level(1.0, 25000, 0.3, 0.01),
)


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
    still, moved = _Head.of(fixed, fixed_brain), _Head.of(moving, moving_brain)
    apart = moved.centre_mm - still.centre_mm
    starts = [(degrees, apart) for degrees in _NODS_DEGREES]
    # Where one scan holds only part of the brain, their centres are not the same place.
    starts += [(0, apart + np.array([0, 0, mm])) for mm in _RISES_MM]
    coarse, tries = _Fit(still, moved, _COARSE), []
    for done, (degrees, shift) in enumerate(starts):
        progress(0.1 + 0.04 * done)
        rigid = SimpleITK.Euler3DTransform(
            still.centre_mm.tolist(), np.radians(degrees), 0, 0, shift.tolist()
        )
        tries.append((coarse.improve(rigid), rigid))
    rigid = max(tries, key=lambda tried: tried[0])[1]
    progress(0.3)
    _Fit(still, moved, _MIDDLE).improve(rigid)
    progress(0.5)
    # Two scanners' millimetres differ by up to a few in a hundred.
    affine = SimpleITK.AffineTransform(rigid.GetMatrix(), rigid.GetTranslation(), rigid.GetCenter())
    _Fit(still, moved, _FINE).improve(affine)
    progress(0.9)
    return _judged(still, moved, _matrix(affine))


@dataclass(frozen=True, eq=False)
class _Head:
    """An image without its shading, and its brain mask."""

    image: Volume
    brain: Volume

    @classmethod
    def of(cls, image: Volume, brain: np.ndarray) -> "_Head":
        shading = np.maximum(image.local_mean(brain, _SHADING_MM), np.finfo(np.float32).tiny)
        return cls(
            image.holding(np.minimum(image.values, _BRIGHTEST * shading) / shading), image.holding(brain)
        )

    @property
    def centre_mm(self) -> np.ndarray:
        brain = self.brain.thinned(3.0)
        return (brain.affine @ [*ndimage.center_of_mass(brain.values), 1])[:3]

    def at(self, sigma_mm: float) -> tuple[Volume, Volume]:
        """The image and the mask, with no more voxels than that blur needs."""
        return self.image.blurred(sigma_mm).thinned(1.5 * sigma_mm), self.brain.thinned(1.5 * sigma_mm)


class _Fit:
    """The search at one level of blur."""

    def __init__(self, still: _Head, moved: _Head, level: _Level) -> None:
        (fixed, brain), (moving, _) = still.at(level.sigma_mm), moved.at(level.sigma_mm)
        self._fixed, self._moving, self._brain = _itk(fixed), _itk(moving), _itk(brain, np.uint8)
        self._level, self._share = level, min(1.0, level.samples / max(1, int(brain.values.sum())))

    def improve(self, transform: Any) -> float:
        """Change `transform` in place. Returns the squared correlation that it reaches."""
        method = SimpleITK.ImageRegistrationMethod()
        method.SetNumberOfWorkUnits(1)  # sums over several threads come out in a different order each time
        method.SetMetricAsCorrelation()
        method.SetMetricFixedMask(self._brain)
        method.SetMetricSamplingStrategy(method.RANDOM)
        method.SetMetricSamplingPercentage(self._share, seed=1)
        method.MetricUseFixedImageGradientFilterOff()
        method.MetricUseMovingImageGradientFilterOff()
        method.SetInterpolator(SimpleITK.sitkLinear)
        method.SetOptimizerAsRegularStepGradientDescent(
            self._level.first_step_mm, self._level.last_step_mm, 60, 0.6, gradientMagnitudeTolerance=1e-10
        )
        # A turn or a stretch moves the typical voxel about 45 times as far as a shift of the same number.
        method.SetOptimizerScales([45.0**2] * (len(transform.GetParameters()) - 3) + [1.0] * 3)
        method.SetInitialTransform(transform, inPlace=True)
        try:
            method.Execute(self._fixed, self._moving)
        except RuntimeError:  # the search left the image; the agreement will say so
            return 0.0
        return -method.GetMetricValue()


def _judged(still: _Head, moved: _Head, transform: np.ndarray) -> Registration:
    fine, broad = _DETAIL_MM
    (fixed, brain), (moving, _) = still.at(fine), moved.at(fine)
    both = brain.values & moved.brain.on(fixed, transform, order=0) & moving.covers(fixed, transform)
    overlap = float(both.sum() / max(1, brain.values.sum()))
    if both.sum() < 2:
        return Registration(transform, 0.0, overlap)
    pair = fixed, fixed.holding(moving.on(fixed, transform))
    first, second = ((image.values - image.local_mean(both, broad))[both].astype(float) for image in pair)
    agreement = first @ second / max(float(np.linalg.norm(first) * np.linalg.norm(second)), 1e-12)
    return Registration(transform, float(agreement), overlap)


def _itk(volume: Volume, kind: type = np.float32) -> Any:
    """In RAS+ like all else here: ITK only needs both images in one convention."""
    image = SimpleITK.GetImageFromArray(np.ascontiguousarray(volume.values, kind))
    steps = volume.affine[:3, 2::-1]  # ITK's first axis is the array's last
    sizes = np.linalg.norm(steps, axis=0)
    image.SetSpacing(sizes.tolist())
    image.SetDirection((steps / sizes).ravel().tolist())
    image.SetOrigin(volume.affine[:3, 3].tolist())
    return image


def _matrix(transform: Any) -> np.ndarray:
    matrix = np.eye(4)
    matrix[:3, :3] = np.reshape(transform.GetMatrix(), (3, 3))
    matrix[:3, 3] = transform.TransformPoint((0.0, 0.0, 0.0))
    return matrix
