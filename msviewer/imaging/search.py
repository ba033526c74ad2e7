"""SimpleITK's search for the transform between two volumes."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

import numpy as np
import SimpleITK

from msviewer.imaging.volume import Volume
from msviewer.threads import in_threads

_MOST_STEPS = 60
_STEP_SHRINKS_BY = 0.6
_HISTOGRAM_BINS = 32
_TYPICAL_RADIUS_MM = 45.0  # a turn or a stretch moves a voxel this many times as far as an equal shift


class Similarity(Enum):
    """What the search makes as great as it can."""

    CORRELATION = auto()  # for two images of like contrast
    MUTUAL_INFORMATION = auto()  # for any two


@dataclass(frozen=True)
class Level:
    """How closely one round of the search looks: the blur, the voxels drawn, and its step lengths."""

    sigma_mm: float
    samples: int
    first_step_mm: float
    last_step_mm: float


class Search:
    """Gradient descent at one level. The same images and start always give the same answer."""

    def __init__(
        self, fixed: Volume, mask: np.ndarray, moving: Volume, level: Level, similarity: Similarity
    ) -> None:
        """Only the voxels of `fixed` in the bool `mask` are compared."""
        small_mask = at_level(fixed.holding(mask), level.sigma_mm)
        self._fixed, self._moving = in_threads(
            lambda volume: _itk_image(at_level(volume, level.sigma_mm)), (fixed, moving)
        )
        self._mask = _itk_image(small_mask, np.uint8)
        self._level, self._similarity = level, similarity
        self._share = min(1.0, level.samples / max(1, int(small_mask.values.sum())))

    def improve(self, transform: Any) -> float:
        """Change a SimpleITK `transform` in place. Returns the similarity reached; more is better."""
        method = SimpleITK.ImageRegistrationMethod()
        method.SetNumberOfWorkUnits(1)  # sums over several threads come out in a different order each time
        if self._similarity is Similarity.CORRELATION:
            method.SetMetricAsCorrelation()
        else:
            method.SetMetricAsMattesMutualInformation(_HISTOGRAM_BINS)
        method.SetMetricFixedMask(self._mask)
        method.SetMetricSamplingStrategy(method.RANDOM)
        method.SetMetricSamplingPercentage(self._share, seed=1)
        method.MetricUseFixedImageGradientFilterOff()
        method.MetricUseMovingImageGradientFilterOff()
        method.SetInterpolator(SimpleITK.sitkLinear)
        method.SetOptimizerAsRegularStepGradientDescent(
            self._level.first_step_mm,
            self._level.last_step_mm,
            _MOST_STEPS,
            _STEP_SHRINKS_BY,
            gradientMagnitudeTolerance=1e-10,
        )
        scales = np.full(len(transform.GetParameters()), _TYPICAL_RADIUS_MM**2)
        scales[-3:] = 1.0  # the shift
        method.SetOptimizerScales(scales.tolist())
        method.SetInitialTransform(transform, inPlace=True)
        try:
            method.Execute(self._fixed, self._moving)
        except RuntimeError:  # the search left the image; the caller's check of the fit will say so
            return 0.0
        return -method.GetMetricValue()


def at_level(volume: Volume, sigma_mm: float) -> Volume:
    """An image blurred, or a bool mask as it is, with no more voxels than that blur needs."""
    if volume.values.dtype != bool:
        volume = volume.blurred(sigma_mm)
    return volume.thinned(1.5 * sigma_mm)


def rigid_start(centre_mm: np.ndarray, shift_mm: np.ndarray, nod_degrees: float = 0.0) -> Any:
    """A SimpleITK transform that nods the head about `centre_mm`, and shifts it."""
    return SimpleITK.Euler3DTransform(centre_mm.tolist(), np.radians(nod_degrees), 0, 0, shift_mm.tolist())


def as_affine(rigid: Any) -> Any:
    """The same SimpleITK transform, now free to stretch and shear."""
    return SimpleITK.AffineTransform(rigid.GetMatrix(), rigid.GetTranslation(), rigid.GetCenter())


def as_matrix(transform: Any) -> np.ndarray:
    """A SimpleITK transform as (4, 4)."""
    matrix = np.eye(4)
    matrix[:3, :3] = np.reshape(transform.GetMatrix(), (3, 3))
    matrix[:3, 3] = transform.TransformPoint((0.0, 0.0, 0.0))
    return matrix


def _itk_image(volume: Volume, kind: type = np.float32) -> Any:
    """In RAS+ like all else here: ITK only needs both images in one convention."""
    image = SimpleITK.GetImageFromArray(np.ascontiguousarray(volume.values, kind))
    steps = volume.affine[:3, 2::-1]  # ITK's first axis is the array's last
    sizes = np.linalg.norm(steps, axis=0)
    image.SetSpacing(sizes.tolist())
    image.SetDirection((steps / sizes).ravel().tolist())
    image.SetOrigin(volume.affine[:3, 3].tolist())
    return image
