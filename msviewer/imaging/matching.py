"""Two aligned scans made alike in sharpness, shading and contrast, so that what differs is the patient."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from msviewer.imaging.volume import Volume
from msviewer.threads import in_threads

_SHADING_MM = 12.0
_SHARPNESS_MM, _DENOISING_MM = 8.0, 0.8
_FITTED_SIGMA_MM, _FITTED_SIGMA = 1.2, 0.8  # the most blur that is fitted: whichever is more
_QUANTILES = (0.02, 0.1, 0.5, 0.95)
_LIKE_TISSUE = (0.75, 1.33)
_BOX_VARIANCE, _MEAN_INTERPOLATION_VARIANCE = 1 / 12, 1 / 6  # in squared voxels
_LEAST_SIGMA = 0.7  # in voxels: a narrower Gaussian, sampled, has less than its nominal variance


def equally_blurred(fixed: Volume, moving: Volume, transform: np.ndarray) -> tuple[Volume, Volume]:
    """Both on the fixed grid, each blurred to the coarser of the two along every axis.

    `transform` is (4, 4), from the fixed scan's millimetres to the moving scan's. A voxel is taken for the
    mean over its own extent. Interpolation blurs too, most half-way between two slices and not at all on
    one, so the fixed scan's blur varies from voxel to voxel.
    """
    to_moving = moving.indices_of(fixed, transform)
    # (fixed axis, moving axis): a squared moving voxel in squared fixed voxels.
    squares = np.linalg.inv(to_moving[:3, :3]) ** 2
    lacking = (to_moving[:3, :3] ** 2).sum(1) * _BOX_VARIANCE - _BOX_VARIANCE - _MEAN_INTERPOLATION_VARIANCE
    added = np.maximum(lacking, 0)
    resliced = moving.blurred(np.sqrt(added) * moving.spacing_mm).on(fixed, transform)

    phases = (at - np.floor(at) for at in moving.positions_of(fixed, transform))
    variances = [
        phase * (1 - phase) + float(_BOX_VARIANCE + more) for phase, more in zip(phases, added, strict=True)
    ]
    for axis, shares in enumerate(squares.tolist()):
        wanted = np.maximum(sum(map(np.multiply, shares, variances)) - _BOX_VARIANCE, 0, dtype=np.float32)
        sigma = max(float(wanted.max()) ** 0.5, _LEAST_SIGMA)
        fixed = _partly_blurred(fixed, axis, sigma, wanted / sigma**2)
    return fixed, fixed.holding(resliced)


def equally_sharp(first: Volume, second: Volume, healthy: np.ndarray) -> tuple[Volume, Volume]:
    """Two images with matched values on one grid, each blurred where it is still the sharper.

    Voxel sizes do not tell of a scanner's filters, or that a file was resampled before. So this blur is
    fitted, axis by axis, to the edges in the bool mask `healthy` nearby.
    """
    mean = first.holding((first.values + second.values) / 2).blurred(_DENOISING_MM)
    excess = first.holding(second.values - first.values).blurred(_DENOISING_MM).values
    for axis in np.argsort(-first.spacing_mm).tolist():
        sigma = max(_FITTED_SIGMA_MM / float(first.spacing_mm[axis]), _FITTED_SIGMA)
        effect = _blurring_adds(mean, axis, sigma)
        products = [first.holding(effect * part) for part in (excess, effect)]
        along, power = in_threads(lambda product: product.local_mean(healthy, _SHARPNESS_MM), products)
        # Where there are no edges, nothing is learnt and nothing done.
        share = np.clip(along / (power + 0.05 * power.mean() + np.finfo(np.float32).tiny), -1, 1)
        first = _partly_blurred(first, axis, sigma, np.maximum(share, 0))
        second = _partly_blurred(second, axis, sigma, np.maximum(-share, 0))
        excess = excess - share * effect
    return first, second


def _blurring_adds(image: Volume, axis: int, sigma: float) -> np.ndarray:
    """`sigma` is in voxels."""
    return image.blurred(sigma * image.spacing_mm * np.eye(3)[axis]).values - image.values


def _partly_blurred(image: Volume, axis: int, sigma: float, share: np.ndarray) -> Volume:
    """At each voxel, by that share of the Gaussian's variance."""
    return image.holding(image.values + share * _blurring_adds(image, axis, sigma))


@dataclass(frozen=True, eq=False)
class IntensityMatch:
    """From one scan's values to another's: a smooth `gain` for shading, then a curve for contrast."""

    gain: Volume
    knots: np.ndarray
    targets: np.ndarray

    @classmethod
    def fit(cls, source: Volume, target: Volume, healthy: np.ndarray) -> "IntensityMatch":
        """On one grid, with air at 0, from the bool mask `healthy` of brain that is lesion in neither."""
        level, wanted = (float(np.median(image.values[healthy])) for image in (source, target))
        tissue = healthy & (source.values > level / 2) & (target.values > wanted / 2)
        ratio = np.divide(target.values, source.values, out=np.zeros_like(target.values), where=tissue)
        gain = np.full_like(ratio, wanted / level)
        # The second round leaves out more of what changed, which would otherwise be matched away.
        for low, high in ((0.5, 2.0), _LIKE_TISSUE):
            alike = tissue & (ratio > low * gain) & (ratio < high * gain)
            gain = target.local_mean(alike, _SHADING_MM) / source.local_mean(alike, _SHADING_MM)

        knots, targets = (
            np.append(0, np.quantile(values[healthy], _QUANTILES))
            for values in (source.values * gain, target.values)
        )
        # Lesions are brighter than all that the curve was fitted on, so there it only keeps its offset.
        far = 100 * wanted
        return cls(
            target.holding(gain).thinned(_SHADING_MM / 3),
            np.append(knots, knots[-1] + far),
            np.append(targets, targets[-1] + far),
        )

    def __call__(self, source: Volume) -> np.ndarray:
        """float32, for the grid of the fit, or a larger part of the same stack."""
        evened = source.values * self.gain.enlarged_to(source)
        curve = partial(np.interp, xp=self.knots, fp=self.targets)
        for index, matched in enumerate(in_threads(curve, list(evened))):
            evened[index] = matched
        return evened
