"""Planes in the patient, in millimetres, and the values of any volume on them."""

from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import product

import numpy as np

from msviewer.imports import Deferred
from msviewer.scans.stack import AXIS_CODES, Plane, SliceStack

# The worklist is shown without them.
affines = Deferred("nibabel.affines")
orientations = Deferred("nibabel.orientations")

_OBLIQUE_FROM_DEGREES = 0.5
_FINEST_PIXEL_MM = 0.6  # finer planes take longer to sample, and show no more across thick slices
_ON_VOXEL = 0.02  # how far from a voxel's centre, in voxels, still counts as on it
_SLICES_KEPT = 8
_GRIDS_KEPT = 4


@dataclass(frozen=True, eq=False)
class Grid:
    """Parallel planes of pixels, and where each pixel lies. It holds no values.

    Attributes:
        shape: the numbers of slices, rows and columns.
        affine: (4, 4), (slice, row, column) to RAS+ millimetres; None for a file without geometry.
        spacing_mm: between slices, rows and columns; None for a file without sizes.
        plane: the nearest anatomical plane; None without geometry.
    """

    shape: tuple[int, int, int]
    affine: np.ndarray | None
    spacing_mm: tuple[float, float, float] | None
    plane: Plane | None

    @classmethod
    def of(cls, stack: SliceStack) -> "Grid":
        """The stack's own slices."""
        slices, rows, columns = stack.pixels.shape
        return cls((slices, rows, columns), stack.affine, stack.spacing_mm, stack.plane)

    def __len__(self) -> int:
        return self.shape[0]

    @cached_property
    def is_oblique(self) -> bool:
        """Whether any of its axes is turned away from the patient's."""
        if self.affine is None:
            return False
        directions = self.affine[:3, :3] / _voxel_sizes(self.affine)
        cosines = np.abs(directions).max(axis=0)
        return bool(cosines.min() < np.cos(np.radians(_OBLIQUE_FROM_DEGREES)))

    def upright(self, plane: Plane) -> "Grid":
        """True axial, coronal or sagittal planes through all of this grid, which must have geometry.

        Unless this grid is oblique they are its own voxels, so that nothing needs interpolating.
        """
        wanted = orientations.axcodes2ornt(tuple(AXIS_CODES[plane]))
        reorder = orientations.ornt_transform(orientations.io_orientation(self.affine), wanted)
        affine = self.affine @ orientations.inv_ornt_aff(reorder, self.shape)
        shape = np.take(self.shape, np.argsort(reorder[:, 0]))
        if self.is_oblique:
            affine, shape = _straightened(affine, shape, wanted)
        return Grid(tuple(shape.tolist()), affine, tuple(_voxel_sizes(affine).tolist()), plane)

    def position_mm(self, index: float, row: float, column: float) -> np.ndarray | None:
        """(3,) RAS+ position of a point, with pixel centres at whole numbers; None without geometry."""
        return None if self.affine is None else affines.apply_affine(self.affine, (index, row, column))

    def indices_on(self, other: "Grid", points: np.ndarray | tuple[float, ...]) -> np.ndarray:
        """Where (..., 3) points of this grid lie on another, as fractional (slice, row, column)."""
        if other is self:
            return np.asarray(points, float)
        assert self.affine is not None
        assert other.affine is not None
        return affines.apply_affine(np.linalg.solve(other.affine, self.affine), points)

    def contains(self, indices: np.ndarray) -> np.ndarray:
        """Which of (..., 3) whole (slice, row, column) indices lie on the grid."""
        return np.asarray(((indices >= 0) & (indices < self.shape)).all(axis=-1))


class Sampler:
    """One volume's values on the slices of a grid.

    Where the grid's pixels are the volume's voxels, a slice is a view of them. Otherwise an image is
    interpolated linearly, with NaN where it does not reach; labels take the nearest voxel, or 0.
    """

    def __init__(
        self, values: np.ndarray, affine: np.ndarray | None, grid: Grid, labels: bool = False
    ) -> None:
        """`affine` is (4, 4), from the indices of `values` to the grid's millimetres.

        Without geometry, the values must be on the grid already.
        """
        has_geometry = affine is not None and grid.affine is not None
        to_voxels = np.linalg.solve(affine, grid.affine) if has_geometry else np.eye(4)  # type: ignore[arg-type]
        self._reordered = _reordered(values, to_voxels, grid.shape)
        sample = partial(_nearest if labels else _interpolated, values, to_voxels, grid.shape[1:])
        self._sampled = lru_cache(_SLICES_KEPT)(sample)

    def slice(self, index: int) -> np.ndarray:
        """(row, column) values. Asked again soon after, from any thread, it gives the same memory."""
        return self._sampled(index) if self._reordered is None else self._reordered[index]


class PlacedVolume:
    """A volume with its place in the patient, to be sampled on any grid. The arguments are a `Sampler`'s."""

    def __init__(self, values: np.ndarray, affine: np.ndarray | None, labels: bool = False) -> None:
        self._sampler_on = lru_cache(_GRIDS_KEPT)(partial(Sampler, values, affine, labels=labels))

    def slice(self, grid: Grid, index: int) -> np.ndarray:
        """(row, column) values on one slice of a grid."""
        return self._sampler_on(grid).slice(index)


def voxels_under(pixels: np.ndarray, grid: Grid, index: int, volume: Grid) -> np.ndarray:
    """The voxels of `volume` that some pixels of one slice of `grid` lie in.

    `pixels` is a (row, column) bool mask. The result is (n, 3) whole indices, which may repeat.
    """
    assert grid.spacing_mm
    assert volume.spacing_mm
    # Several points in each pixel, or a turned voxel could fall between two centres and be left out.
    count = int(np.ceil(2 * min(grid.spacing_mm[1:]) / min(volume.spacing_mm))) | 1
    across_pixel = (np.arange(count) - count // 2) / count
    offsets = np.array(list(product([0.0], across_pixel, across_pixel)))
    centres = np.insert(np.argwhere(pixels), 0, index, axis=1)
    points = (centres[:, None] + offsets).reshape(-1, 3)
    voxels = np.rint(grid.indices_on(volume, points)).astype(int)
    return voxels[volume.contains(voxels)]


def _interpolated(
    values: np.ndarray, to_voxels: np.ndarray, shape: tuple[int, ...], index: int
) -> np.ndarray:
    from scipy import ndimage  # would delay the first image

    first_pixel = affines.apply_affine(to_voxels, (index, 0, 0))
    image = ndimage.affine_transform(
        values, to_voxels[:3, :3], first_pixel, (1, *shape), np.float32, order=1, mode="nearest"
    )[0]
    # A voxel reaches half its size beyond its centre, which is far for a thick slice.
    _, inside = _nearest_voxels(values.shape, to_voxels, shape, index)
    image[~inside] = np.nan
    return image


def _nearest(values: np.ndarray, to_voxels: np.ndarray, shape: tuple[int, ...], index: int) -> np.ndarray:
    """Several times as quick as `ndimage.affine_transform` of order 0."""
    voxels, inside = _nearest_voxels(values.shape, to_voxels, shape, index)
    for along_axis in voxels:
        along_axis *= inside  # the first voxel stands in for those that are not there
    return values[tuple(voxels)] * inside


def _nearest_voxels(
    sizes: tuple[int, ...], to_voxels: np.ndarray, shape: tuple[int, ...], index: int
) -> tuple[list[np.ndarray], np.ndarray]:
    """For each pixel of a slice: its nearest voxel's index on each axis, and whether there is that voxel."""
    rows, columns = np.indices(shape, np.float32, sparse=True)
    voxels, inside = [], np.ones(shape, bool)
    for size, (through, down, across, first) in zip(sizes, to_voxels[:3].tolist(), strict=True):
        nearest = np.rint((first + through * index + down * rows) + across * columns).astype(np.int32)
        inside &= (nearest >= 0) & (nearest < size)
        voxels.append(nearest)
    return voxels, inside


def _voxel_sizes(affine: np.ndarray) -> np.ndarray:
    return np.linalg.norm(affine[:3, :3], axis=0)


def _straightened(affine: np.ndarray, shape: np.ndarray, axes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The affine and shape of a box around an oblique grid, along the patient's `axes` (an orientation)."""
    directions = np.eye(3)[:, axes[:, 0].astype(int)] * axes[:, 1]
    sizes = _voxel_sizes(affine)
    pixel_mm = max(sizes.min(), _FINEST_PIXEL_MM)
    spacing = np.array([sizes[0], pixel_mm, pixel_mm])

    corners = np.array(list(product(*((0, extent - 1) for extent in shape))))
    corners_along_axes = affines.apply_affine(affine, corners) @ directions
    low, high = corners_along_axes.min(axis=0), corners_along_axes.max(axis=0)
    new_shape = np.ceil((high - low) / spacing).astype(int) + 1
    first_pixel = (low + high) / 2 - spacing * (new_shape - 1) / 2

    straight = np.eye(4)
    straight[:3, :3] = directions * spacing
    straight[:3, 3] = directions @ first_pixel
    return straight, new_shape


def _reordered(values: np.ndarray, to_voxels: np.ndarray, shape: tuple[int, ...]) -> np.ndarray | None:
    """A view of `values` in a grid's order, if flips and transposes alone lead there."""
    whole = np.rint(to_voxels[:3])
    steps, first_voxel = whole[:, :3], whole[:, 3]
    drift = np.abs(to_voxels[:3] - whole) @ (*shape, 1)
    if drift.max() > _ON_VOXEL or not np.array_equal(steps.T @ steps, np.eye(3)):
        return None
    axes = np.abs(steps).argmax(axis=0)
    reversed_axes = steps.sum(axis=0) < 0
    expected_first = np.where(reversed_axes, np.subtract(shape, 1), 0)
    view = np.flip(values.transpose(axes), tuple(np.flatnonzero(reversed_axes)))
    fits = view.shape == shape and np.array_equal(first_voxel[axes], expected_first)
    return view if fits else None
