"""A scan turned the way a radiologist reads it. The screen and the models both work on this."""

from dataclasses import dataclass

import numpy as np

from msviewer.imports import Deferred
from msviewer.scans.scan import Coverage, Plane, Scan

orientations = Deferred("nibabel.orientations")  # the worklist is shown without it

# Where the slice, row and column indices run to. The patient's right is on the screen's left.
AXIS_CODES: dict[Plane, str] = {"axial": "SPL", "coronal": "AIL", "sagittal": "RIP"}
_PLANE_ACROSS: tuple[Plane, ...] = ("sagittal", "coronal", "axial")
_COLUMNS_AND_ROWS_SWAPPED = np.array([[2, 1], [1, 1], [0, 1]])
_SWAPPED_AND_ROWS_REVERSED = np.array([[2, 1], [1, -1], [0, 1]])
_THICK_SLICE_RATIO = 1.5
_SLAB_MM = 60.0


@dataclass(frozen=True, eq=False)
class SliceStack:
    """One frame of a scan as slices, by flips and transposes alone: nothing is resampled.

    Attributes:
        pixels: (slice, row, column) float32, row 0 at the top of the screen.
        affine: (4, 4), (slice, row, column) to RAS+ millimetres; None without geometry.
        spacing_mm: between slices, rows and columns; None for a picture with no sizes.
        plane: the nearest anatomical plane; None without geometry.
    """

    scan: Scan
    pixels: np.ndarray
    affine: np.ndarray | None
    spacing_mm: tuple[float, float, float] | None
    plane: Plane | None
    _turn: np.ndarray

    @classmethod
    def of(cls, scan: Scan, plane: Plane | None = None, frame: int = 0) -> "SliceStack":
        """Slices in `plane`, or in the plane that the scan is read in by default."""
        voxels = scan.voxels[..., frame] if scan.voxels.ndim == 4 else scan.voxels
        file_affine = scan.file_affine
        if file_affine is None:
            turn = _SWAPPED_AND_ROWS_REVERSED if scan.bottom_up else _COLUMNS_AND_ROWS_SWAPPED
        else:
            if plane is None or scan.affine is None:
                plane = _reading_plane(voxels.shape, file_affine, len(scan.filled_slices))
            wanted = orientations.axcodes2ornt(tuple(AXIS_CODES[plane]))
            turn = orientations.ornt_transform(orientations.io_orientation(file_affine), wanted)
        if scan.affine is None:
            plane = None
            affine = None
            sizes = None if scan.voxel_mm is None else tuple(np.take(scan.voxel_mm, np.argsort(turn[:, 0])))
        else:
            affine = scan.affine @ orientations.inv_ornt_aff(turn, voxels.shape)
            sizes = tuple(np.linalg.norm(affine[:3, :3], axis=0))
        pixels = np.ascontiguousarray(orientations.apply_orientation(voxels, turn), dtype=np.float32)
        spacing = None if sizes is None else (float(sizes[0]), float(sizes[1]), float(sizes[2]))
        return cls(scan, pixels, affine, spacing, plane, turn)

    def __len__(self) -> int:
        return len(self.pixels)

    @property
    def filled_slices(self) -> frozenset[int]:
        """The slices that fill a gap. Empty in a plane that cuts across the gaps: see `filled_mask`."""
        axis, direction = self._turn[2]
        if axis != 0:
            return frozenset()
        return frozenset(k if direction > 0 else len(self) - 1 - k for k in self.scan.filled_slices)

    def filled_mask(self) -> np.ndarray:
        """(slice, row, column) read-only booleans: the pixels that fill a gap, in any plane."""
        filled = np.isin(np.arange(self.scan.voxels.shape[2]), self.scan.filled_slices)
        return self.from_scan_grid(np.broadcast_to(filled, self.scan.voxels.shape[:3]))

    def from_scan_grid(self, array: np.ndarray) -> np.ndarray:
        """An (i, j, k) array on the scan's grid, as (slice, row, column)."""
        return orientations.apply_orientation(array, self._turn)

    def to_scan_grid(self, array: np.ndarray) -> np.ndarray:
        """A (slice, row, column) array, as (i, j, k) on the scan's grid."""
        in_scan_order = array.transpose(self._turn[:, 0].astype(int))
        return np.flip(in_scan_order, tuple(np.flatnonzero(self._turn[:, 1] < 0)))

    def position_mm(self, index: float, row: float, column: float) -> tuple[float, float, float] | None:
        """RAS+ position of a point, with pixel centres at whole numbers; None without geometry."""
        if self.affine is None:
            return None
        right, anterior, superior, _ = self.affine @ (index, row, column, 1.0)
        return float(right), float(anterior), float(superior)

    def slice_centre_mm(self, index: int) -> tuple[float, float, float] | None:
        _, rows, columns = self.pixels.shape
        return self.position_mm(index, (rows - 1) / 2, (columns - 1) / 2)


def reading_axis(shape: tuple[int, ...], affine: np.ndarray | None, filled: int = 0) -> int:
    """Which of a scan's (i, j, k) the slices of its default stack run along; `filled` k are gaps."""
    if affine is None:
        return 2
    across = _PLANE_ACROSS.index(_reading_plane(shape, affine, filled))
    return int(np.flatnonzero(orientations.io_orientation(affine)[:, 0] == across)[0])


def coverage_of(shape: tuple[int, ...], affine: np.ndarray | None, filled: int = 0) -> Coverage | None:
    """What an (i, j, k) grid spans; `filled` k are gaps. None without an affine."""
    if affine is None:
        return None
    sizes = np.linalg.norm(affine[:3, :3], axis=0)
    nearest_axes = np.argsort(orientations.io_orientation(affine)[:, 0])
    across, along, up = (sizes * shape)[nearest_axes].tolist()
    slice_mm = float(sizes[reading_axis(shape, affine, filled)])
    return Coverage(_reading_plane(shape, affine, filled), (across, along, up), slice_mm)


def _reading_plane(shape: tuple[int, ...], affine: np.ndarray, filled: int) -> Plane:
    """The acquired plane of thick slices or of a thin slab; axial for a whole head with even voxels."""
    sizes = np.linalg.norm(affine[:3, :3], axis=0)
    extents = sizes * shape
    sizes[2] *= shape[2] / max(1, shape[2] - filled)  # filling gaps makes no slice thinner
    if min(shape) == 1:
        across = np.argmin(shape)
    elif sizes.max() > _THICK_SLICE_RATIO * np.median(sizes):
        across = np.argmax(sizes)
    elif extents.min() < min(_SLAB_MM, np.median(extents) / 2):
        across = np.argmin(extents)
    else:
        return "axial"
    return _PLANE_ACROSS[int(orientations.io_orientation(affine)[across, 0])]
