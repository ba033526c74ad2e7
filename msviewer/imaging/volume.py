"""An image with its place in the world, and what is done to one: blur, crop, reslice, average."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import ndimage

from msviewer.scans.stack import SliceStack
from msviewer.separable import along_axis
from msviewer.threads import in_threads

Box = tuple[slice, ...]

_SIGMAS_KEPT = 3
_ROUNDING_MM = 1e-4
_SLAB = 8  # slices that a thread reslices at a time


@dataclass(frozen=True, eq=False)
class Volume:
    """3-D `values`, and the (4, 4) `affine` from their indices to RAS+ millimetres."""

    values: np.ndarray
    affine: np.ndarray

    @classmethod
    def of(cls, stack: SliceStack) -> "Volume":
        """A stack that has geometry, turned if need be so that air is dark."""
        assert stack.affine is not None
        return cls(stack.pixels.max() - stack.pixels if stack.scan.inverted else stack.pixels, stack.affine)

    @property
    def spacing_mm(self) -> np.ndarray:
        return np.linalg.norm(self.affine[:3, :3], axis=0)

    @property
    def voxel_mm3(self) -> float:
        return float(abs(np.linalg.det(self.affine[:3, :3])))

    def centre_of(self, mask: np.ndarray) -> np.ndarray:
        """(3,) RAS+ millimetres of the centre of a bool mask on this grid."""
        coarse = self.holding(mask).thinned(3.0)
        return (coarse.affine @ [*ndimage.center_of_mass(coarse.values), 1])[:3]

    def holding(self, values: np.ndarray) -> "Volume":
        """Other values on the same grid."""
        return Volume(values, self.affine)

    def cropped(self, box: Box) -> "Volume":
        """`box` may have steps."""
        inner = np.diag([*(part.step or 1 for part in box), 1.0])
        inner[:3, 3] = [part.start or 0 for part in box]
        return Volume(self.values[box], self.affine @ inner)

    def blurred(self, sigma_mm: float | np.ndarray) -> "Volume":
        """By a Gaussian, with one sigma or one for each axis."""
        values = self.values.astype(np.float32, copy=False)
        for axis, sigma in enumerate((sigma_mm / self.spacing_mm).tolist()):
            if _SIGMAS_KEPT * sigma >= 0.5:  # a narrower one reaches no neighbour
                values = along_axis(values, _gaussian_weights(values.shape[axis], sigma), axis)
        return self.holding(values)

    def thinned(self, mm: float) -> "Volume":
        """Every few voxels, so that they lie at most `mm` apart where they did before."""
        return self.cropped(tuple(slice(0, None, max(1, int(mm / size + 0.01))) for size in self.spacing_mm))

    def on(self, grid: "Volume", transform: np.ndarray | None = None, order: int = 1) -> np.ndarray:
        """The values at the voxels of `grid`; beyond the edge, those of the edge: see `covers`.

        `transform` is (4, 4), from the grid's millimetres to this volume's. With an `order` of 0 the
        values keep their type; otherwise they are float32.
        """
        values = self.values.astype(np.float32, copy=False) if order else self.values

        def resliced(first: int) -> np.ndarray:
            slab = grid.cropped(np.s_[first : first + _SLAB, :, :])
            matrix = self.indices_of(slab, transform)
            return ndimage.affine_transform(values, matrix, 0, slab.values.shape, order=order, mode="nearest")

        return np.concatenate(list(in_threads(resliced, range(0, len(grid.values), _SLAB))))

    def enlarged_to(self, grid: "Volume") -> np.ndarray:
        """As `on`, but many times faster, for few values and a grid with the same axes."""
        matrix, tents = self.indices_of(grid), []
        for axis, (new, old) in enumerate(zip(grid.values.shape, self.values.shape, strict=True)):
            at = np.clip(matrix[axis, 3] + matrix[axis, axis] * np.arange(new), 0, old - 1)
            tents.append(np.maximum(1 - np.abs(at[:, None] - np.arange(old)), 0))
        return _enlarged(self.values, tents)

    def covers(self, grid: "Volume", transform: np.ndarray | None = None) -> np.ndarray:
        """Which voxels of `grid` lie inside one of this volume's."""
        inside = np.ones(grid.values.shape, bool)
        for at, size in zip(self.positions_of(grid, transform), self.values.shape, strict=True):
            inside &= np.abs(at - (size - 1) / 2) <= size / 2
        return inside

    def indices_of(self, grid: "Volume", transform: np.ndarray | None = None) -> np.ndarray:
        """(4, 4), from the indices of `grid` to this volume's."""
        return np.linalg.inv(self.affine) @ (grid.affine if transform is None else transform @ grid.affine)

    def positions_of(self, grid: "Volume", transform: np.ndarray | None = None) -> Iterator[np.ndarray]:
        """For each of this volume's axes, the float32 index at which every voxel of `grid` lies."""
        first, second, third = np.ix_(*(np.arange(size, dtype=np.float32) for size in grid.values.shape))
        for row in self.indices_of(grid, transform)[:3].tolist():
            yield row[3] + row[0] * first + row[1] * second + row[2] * third

    def local_mean(self, where: np.ndarray, sigma_mm: float) -> np.ndarray:
        """At every voxel, the Gaussian-weighted mean of the values in the bool mask `where`.

        Far from the mask it tends to the mean of them all.
        """
        gathers, spreads = [], []
        for size, mm in zip(self.values.shape, self.spacing_mm, strict=True):
            # Worked out at knots half a sigma apart and interpolated: matrix products, for any voxel size.
            at = np.arange(size) * mm
            knots = np.arange(0, at[-1] + sigma_mm / 2, sigma_mm / 2)
            apart = np.abs(at - knots[:, None]) / sigma_mm
            gaussian = np.exp(-(apart**2) / 2) * (apart < 4)
            gathers.append(gaussian / gaussian.sum(1, keepdims=True))
            spreads.append(np.maximum(1 - 2 * apart.T, 0))
        weights, sums = (_gathered(part, gathers) for part in (where, self.values * where))
        overall, faint = float(self.values[where].mean()), 1e-3
        return _enlarged((sums + faint * overall) / (weights + faint), spreads)


def box_around(mask: np.ndarray, margins: Iterable[int]) -> Box:
    """Of a bool mask that is not empty, with `margins` more voxels each way. It may stop past the end."""
    box = []
    for axis, margin in zip(range(mask.ndim), margins, strict=True):
        held = np.flatnonzero(mask.any(tuple(other for other in range(mask.ndim) if other != axis)))
        box.append(slice(max(0, int(held[0]) - margin), int(held[-1]) + 1 + margin))
    return tuple(box)


def shifted(box: Box, steps: Iterable[int]) -> Box:
    """The box moved by so many voxels along each axis."""
    return tuple(slice(part.start + by, part.stop + by) for part, by in zip(box, steps, strict=True))


def distance_mm(mask: np.ndarray, spacing_mm: Iterable[float], reach_mm: float) -> np.ndarray:
    """How far each voxel is from a bool mask, as float32. Beyond `reach_mm` it may be given as infinite."""
    spacing, distances = list(spacing_mm), np.full(mask.shape, np.inf, np.float32)
    if mask.any():
        box = box_around(mask, [int(reach_mm / mm) + 1 for mm in spacing])
        distances[box] = ndimage.distance_transform_edt(~mask[box], spacing)
    return distances


def within_mm(mask: np.ndarray, spacing_mm: Iterable[float], reach_mm: float) -> np.ndarray:
    """Which voxels lie at most `reach_mm` from a bool mask.

    For a reach of a few voxels, trying every step is several times faster than `distance_mm`.
    """
    reach_mm += _ROUNDING_MM
    squares = np.where(mask, np.float32(0), np.float32(np.inf))
    for axis, mm in enumerate(spacing_mm):
        nearest = squares.copy()
        for steps, here, there in _steps_along(axis, int(reach_mm / mm)):
            np.minimum(nearest[here], squares[there] + np.float32(steps * mm) ** 2, out=nearest[here])
        squares = nearest
    return squares <= reach_mm**2


def dilated(mask: np.ndarray, reaches: Iterable[int]) -> np.ndarray:
    """A bool mask with so many more voxels each way along each axis. Many times faster than a filter."""
    for axis, reach in enumerate(reaches):
        wider = mask.copy()
        for _, here, there in _steps_along(axis, reach):
            wider[here] |= mask[there]
        mask = wider
    return mask


def _steps_along(axis: int, reach: int) -> Iterator[tuple[int, Box, Box]]:
    """Each number of steps up to `reach`, both ways, with the two parts of an array that lie so far apart."""
    before = (slice(None),) * axis
    for steps in range(1, reach + 1):
        first, last = (*before, slice(None, -steps)), (*before, slice(steps, None))
        yield steps, first, last
        yield steps, last, first


def _gathered(values: np.ndarray, matrices: list[np.ndarray]) -> np.ndarray:
    """float32, with each axis multiplied by its (new size, old size) matrix."""
    for axis, matrix in enumerate(matrices):
        values = along_axis(values, matrix, axis)
    return values


def _enlarged(values: np.ndarray, matrices: list[np.ndarray]) -> np.ndarray:
    """As `_gathered`, with the first axis last: it is the quickest, and so best done on the most values."""
    for axis in reversed(range(len(matrices))):
        values = along_axis(values, matrices[axis], axis)
    return values


@lru_cache(maxsize=32)
def _gaussian_weights(size: int, sigma: float) -> np.ndarray:
    """(size, size) float32, which blurs a line by `sigma` voxels. Its ends count on beyond it."""
    impulses = np.eye(size, dtype=np.float32)
    return ndimage.gaussian_filter1d(impulses, sigma, axis=0, mode="nearest", truncate=_SIGMAS_KEPT)
