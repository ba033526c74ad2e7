"""The region map in MNI space, and its affine fit to a head."""

from pathlib import Path

import nibabel
import numpy as np
import SimpleITK as sitk
from nibabel.processing import resample_from_to
from scipy import ndimage
from skimage.morphology import disk

CSF, CORTEX, WHITE_AND_DEEP_GREY, VENTRICLES, INFRATENTORIAL = 1, 2, 3, 4, 5

GRID_SHAPE = (256, 256, 192)
GRID_AFFINE = np.array([[0, 0, -1, 96], [0, -1, 0, 123], [1, 0, 0, -150], [0, 0, 0, 1]], dtype=float)
"""A 1 mm axial stack in MNI space with room for a face and a neck."""
Z, Y, X = np.ogrid[-150:106, 123:-133:-1, 96:-96:-1]
"""MNI millimetres of the grid's slices, rows and columns."""
THIRD_VENTRICLE_ZONE = (abs(X) <= 6) & (Y > -40) & (Y < 2) & (Z < 9)

_LARGEST_BRAIN_MM3 = 2.2e6
SCALP_MM = 8
_FLAIR_LIKE = np.array([0, 0.5, 1.05, 1.0, 0.3, 1.0], dtype=np.float32)


def on_grid(path: Path) -> np.ndarray:
    """An image in MNI space on the grid, by nearest voxel."""
    image = resample_from_to(nibabel.load(path), (GRID_SHAPE, GRID_AFFINE), order=0)
    return np.asarray(image.dataobj)


def resampled(
    values: np.ndarray, to_source: np.ndarray, shape: tuple[int, ...], order: int = 0
) -> np.ndarray:
    """`values` on a grid of `shape`, whose indices the (4, 4) `to_source` takes to those of `values`."""
    return ndimage.affine_transform(values, to_source, output_shape=shape, order=order)


def is_stripped(pixels: np.ndarray, spacing_mm: tuple[float, ...]) -> bool:
    """Whether a whole volume holds a brain alone."""
    return bool(np.count_nonzero(pixels) * np.prod(spacing_mm) < _LARGEST_BRAIN_MM3)


def fit_to(regions: np.ndarray, pixels: np.ndarray, spacing_mm: tuple[float, ...]) -> np.ndarray:
    """(4, 4) from the grid's indices to those of an axial stack of a head, in which fluid is dark."""
    atlas = sitk.GetImageFromArray(ndimage.gaussian_filter(_FLAIR_LIKE[regions], 1))
    near_brain = sitk.GetImageFromArray(ndimage.maximum_filter(regions > 0, 15).astype(np.uint8))
    head = sitk.GetImageFromArray(_rough_brain(pixels, spacing_mm))
    head.SetSpacing(spacing_mm[::-1])

    centre = np.array(ndimage.center_of_mass(regions > 0))
    solid = pixels > pixels.mean()
    top = np.flatnonzero(solid.mean((1, 2)) > 0.02)[-1]
    solid[: max(0, top - round(110 / spacing_mm[0]))] = False  # a face and a neck would pull the start down
    start = np.array(ndimage.center_of_mass(solid)) * spacing_mm
    transform = sitk.AffineTransform(np.diag([0.9, 0.9, 0.88]).ravel(), (start - centre)[::-1], centre[::-1])

    method = sitk.ImageRegistrationMethod()
    method.SetMetricAsCorrelation()
    method.SetMetricFixedMask(near_brain)
    method.SetInterpolator(sitk.sitkLinear)
    method.SetOptimizerAsRegularStepGradientDescent(2.0, 0.03, 80, relaxationFactor=0.7)
    method.SetOptimizerScalesFromPhysicalShift()
    method.SetShrinkFactorsPerLevel([7, 4])
    method.SetSmoothingSigmasPerLevel([3, 1])
    method.SetInitialTransform(transform)
    method.SetNumberOfWorkUnits(1)  # sums in a fixed order, so that a seed gives the same model
    method.Execute(atlas, head)

    to_mm = np.eye(4)
    to_mm[:3, :3] = np.reshape(transform.GetMatrix(), (3, 3))[::-1, ::-1]
    to_mm[:3, 3] = transform.TransformPoint((0.0, 0.0, 0.0))[::-1]
    return np.diag([*(1 / np.array(spacing_mm)), 1]) @ to_mm


def _rough_brain(pixels: np.ndarray, spacing_mm: tuple[float, ...]) -> np.ndarray:
    """`pixels` with most of the head cut away: the atlas would otherwise swell to its outline."""
    pixels = np.minimum(pixels, np.percentile(pixels, 99)).astype(np.float32)
    if is_stripped(pixels, spacing_mm):
        return pixels
    depth = depth_mm(pixels, spacing_mm)
    level = np.median(pixels[(depth > 25) & (pixels > pixels.mean())])
    tissue = (pixels > 0.65 * level) & (pixels < 1.6 * level) & (depth > SCALP_MM)
    disc = disk(round(3 / spacing_mm[1]))[None]
    parts, _ = ndimage.label(ndimage.binary_erosion(tissue, disc))
    core = parts == np.bincount(parts.ravel())[1:].argmax() + 1
    closed = ndimage.binary_erosion(ndimage.binary_dilation(core, disc, iterations=3), disc)
    brain = np.stack([ndimage.binary_fill_holes(plane) for plane in closed])
    return np.minimum(pixels, 1.3 * level) * brain


def depth_mm(pixels: np.ndarray, spacing_mm: tuple[float, ...]) -> np.ndarray:
    """How far each voxel of an axial stack lies under the skin."""
    solid = np.pad(pixels > 0.5 * pixels.mean(), ((0, 0), (4, 4), (4, 4)))
    head = np.stack(
        [ndimage.binary_fill_holes(ndimage.binary_closing(plane, iterations=3)) for plane in solid]
    )
    return ndimage.distance_transform_edt(head, spacing_mm)[:, 4:-4, 4:-4]
