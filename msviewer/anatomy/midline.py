"""The plane between the hemispheres. A scanner's x = 0 can lie centimetres from it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from msviewer.imports import Deferred
from msviewer.scans.stack import SliceStack

# Every `Findings` holds a `Midline`, and the window's first image does not wait for these.
ndimage, optimize = Deferred("scipy.ndimage"), Deferred("scipy.optimize")

_BOTH_HEMISPHERES_MM = 100.0
_GRID_MM = 2.5
_POINTS = 4000


@dataclass(frozen=True, eq=False)
class Midline:
    """A plane, by a point on it and its unit normal.

    Both are in millimetres along a grid's own three axes, from the centre of its first voxel.
    """

    point_mm: np.ndarray
    normal: np.ndarray

    def offset_mm(self, position_mm: np.ndarray) -> float:
        """How far a point lies from the plane, positive on the side of the normal."""
        return float((position_mm - self.point_mm) @ self.normal)

    def offsets_mm(self, shape: tuple[int, ...], spacing_mm: ArrayLike) -> np.ndarray:
        """`offset_mm` of every voxel of the grid, as float32."""
        steps = (self.normal * spacing_mm).tolist()
        first, second, third = np.ix_(*(np.arange(size, dtype=np.float32) for size in shape))
        return (steps[0] * first + self.offset_mm(np.zeros(3))) + steps[1] * second + steps[2] * third

    def mirrored(self, values: np.ndarray, spacing_mm: ArrayLike) -> np.ndarray:
        """The volume's mirror image, by nearest voxel."""
        spacing = np.asarray(spacing_mm)
        reflection = np.eye(3) - 2 * np.outer(self.normal, self.normal)
        shift_mm = 2 * (self.point_mm @ self.normal) * self.normal
        matrix = reflection * spacing / spacing[:, None]
        return ndimage.affine_transform(values, matrix, shift_mm / spacing, order=0, mode="nearest")

    def from_origin(self, origin_mm: ArrayLike) -> "Midline":
        """The same plane, on a grid with the same axes whose first voxel lies at `origin_mm`."""
        return Midline(self.point_mm - np.asarray(origin_mm), self.normal)


def prepare_midline_search() -> None:
    """Start the slow import that `find_midline` will need."""
    optimize.import_meanwhile()


def find_midline(stack: SliceStack, signal: np.ndarray, brain: np.ndarray) -> Midline | None:
    """A stack's midline, with its normal towards the patient's right.

    None where the file does not say which side is left, or sagittal slices do not cover both sides.
    """
    if stack.affine is None or stack.spacing_mm is None:
        return None
    across = 0 if stack.plane == "sagittal" else 2
    if across == 0 and brain.any((1, 2)).sum() * stack.spacing_mm[0] < _BOTH_HEMISPHERES_MM:
        return None
    midline = plane_of_symmetry(signal, brain, stack.spacing_mm, across)
    if midline is None:
        return None
    world_normal = np.linalg.inv(stack.affine[:3, :3]).T @ (midline.normal * stack.spacing_mm)
    return Midline(midline.point_mm, midline.normal * np.sign(world_normal[0]))


def plane_of_symmetry(
    signal: np.ndarray, brain: np.ndarray, spacing_mm: tuple[float, ...], across: int
) -> Midline | None:
    """The plane, roughly `across` that axis, about which the brain is most nearly its own mirror image."""
    steps = np.maximum(1, np.round(_GRID_MM / np.array(spacing_mm))).astype(int)
    coarse = tuple(slice(None, None, step) for step in steps)
    spacing = steps * spacing_mm
    inside, image = brain[coarse], signal[coarse]
    if not inside.any():
        return None
    capped = np.minimum(image, np.median(image[inside])) * inside
    image = ndimage.gaussian_filter(capped, _GRID_MM / spacing)

    voxels = np.argwhere(inside)
    centre = voxels.mean(0)
    voxels = voxels[:: max(1, len(voxels) // _POINTS)]
    values, offsets = image[tuple(voxels.T)], (voxels - centre) * spacing
    # A few slices cannot show a tilt against the slice axis.
    free = [axis for axis in range(3) if axis != across and np.ptp(offsets[:, axis]) > 30]

    def normal(plane: np.ndarray) -> np.ndarray:
        direction = np.eye(3)[across]
        direction[free] = plane[1:] / 100
        return direction / np.linalg.norm(direction)

    def asymmetry(plane: np.ndarray) -> float:
        mirrored = offsets - 2 * (offsets @ normal(plane) - plane[0])[:, None] * normal(plane)
        twins = ndimage.map_coordinates(image, (mirrored / spacing + centre).T, order=1, mode="nearest")
        return float(np.abs(twins - values).mean())

    start = np.zeros(1 + len(free))
    options = {
        "initial_simplex": np.vstack([start, np.diag([3.0, 12, 12][: len(start)])]),
        "xatol": 0.2,
        "fatol": np.inf,
    }
    plane = optimize.minimize(asymmetry, start, method="Nelder-Mead", options=options).x
    return Midline(centre * spacing + plane[0] * normal(plane), normal(plane))
